"""The charts, sliders and switches of the published page, in Chromium."""

import re
import shutil
from functools import cache

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright
from sklearn.metrics import roc_auc_score

from reportgen.present.colours import GREY, model_colours
from tests.present.figure_cases import CASES, evaluated

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="module")
def rendered(press):
    return cache(lambda name: press.render(evaluated(name)).files["index.html"])


@pytest.fixture
def visit(browser, rendered, tmp_path):
    """Opens a hard case's page, which must make no request, error or dialog."""
    mishaps, pages = [], []

    def open_page(name, width=1280, height=800, **options):
        path = tmp_path / "index.html"
        path.write_bytes(rendered(name))
        page = browser.new_page(viewport={"width": width, "height": height}, **options)
        pages.append(page)
        page.on("request", lambda request: request.url == path.as_uri() or mishaps.append(request.url))
        page.on("console", lambda message: mishaps.append(message.text))
        page.on("pageerror", lambda error: mishaps.append(error))
        page.on("dialog", lambda dialog: (mishaps.append(dialog.message), dialog.dismiss()))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not mishaps


def counts(page):
    return [int(text.replace(",", "")) for text in page.locator("#slider-threshold td").all_inner_texts()]


def counts_of(frame, is_flagged):
    """TP, FN, FP and TN."""
    return [
        ((frame.y == name) & side).sum() for name in ("fraud", "legit") for side in (is_flagged, ~is_flagged)
    ]


def middle(element):
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def dots(page, colour):
    return page.locator(f'#figure-roc path[stroke="white"][fill="{colour}"]:visible')


def choose(page, section, **choices):
    for kind, name in choices.items():
        page.select_option(f"#{section} [data-choice={kind}]", label=name)


LOWEST_POINT = """path => Array.from({length: 400}, (_, step) => {
  const point = path.getPointAtLength(step * path.getTotalLength() / 400);
  const {x, y} = point.matrixTransform(path.getScreenCTM());
  return [x, y];
}).sort((a, b) => b[1] - a[1])[0]"""
EVERY_STOP = """input => Array.from({length: +input.max + 1}, (_, stop) => {
  input.value = stop;
  input.dispatchEvent(new Event("input"));
  return [...input.closest(".slider").querySelectorAll("output, td")].map((cell) => cell.textContent);
})"""


@pytest.mark.parametrize(("model", "dataset", "column"), [("new", "april", "p0"), ("low", "march", "risk")])
def test_each_stop_prints_a_cut_that_gives_its_counts_and_cuts_rise_to_the_right(
    visit, model, dataset, column
):
    page, frame = visit("mixed"), CASES["mixed"]()[1][dataset]
    choose(page, "ranking", model=model, dataset=dataset)
    first, *stops, last = page.eval_on_selector("#threshold-input", EVERY_STOP)
    cuts = []
    for rule, *shown in stops:
        side, cut = re.fullmatch(r"flag scores (above|below) (.+)", rule).groups()
        cuts.append(float(cut.replace("−", "-")))
        is_flagged = frame[column] > cuts[-1] if side == "above" else frame[column] < cuts[-1]
        assert list(map(int, shown)) == counts_of(frame, is_flagged)
    assert len(cuts) > 20
    assert cuts == sorted(set(cuts))
    ends = [["flag every case", "100", "0", "900", "0"], ["flag no case", "0", "100", "0", "900"]]
    assert [first, last] == (ends if model == "new" else ends[::-1])
    assert page.locator("#slider-threshold .ends > :not(.stops)").all_inner_texts() == [first[0], last[0]]


def test_a_named_cut_has_a_mark_and_a_button_that_takes_the_marker_to_its_dot(visit):
    page, frame = visit("mixed"), CASES["mixed"]()[1]["april"]
    assert counts(page) == counts_of(frame, frame.p0.rank(ascending=False) <= 50)
    assert page.locator("#slider-threshold .notch").count() == 2
    page.click("#slider-threshold button >> text=many")
    assert counts(page) == counts_of(frame, frame.p0.rank(ascending=False) <= 300)
    assert middle(page.locator("#figure-roc .slid")) == pytest.approx(
        middle(dots(page, "#0b5394").first), abs=1.5
    )

    before = middle(page.locator("#figure-cuts .slid"))[0]
    page.press("#threshold-input", "PageUp")
    assert middle(page.locator("#figure-cuts .slid"))[0] > before


def test_a_choice_moves_the_curves_the_slider_and_the_matrices_together(visit):
    page, frame = visit("mixed"), CASES["mixed"]()[1]["march"]
    colours = model_colours(evaluated("mixed"))
    choose(page, "thresholds", model="low", dataset="march")
    expected = counts_of(frame, frame.risk.rank() <= 50)

    def matrix():
        cells = page.locator("#thresholds .matrix").first.locator("td:has(small)").all_inner_texts()
        return [int(text.split()[0]) for text in cells]

    assert counts(page) == matrix() == expected
    assert f"{roc_auc_score(frame.y == 'fraud', -frame.risk):.3f}" in page.inner_text(
        "#figure-roc figcaption"
    )
    assert (dots(page, colours["low"]).count(), dots(page, colours["new"]).count()) == (2, 0)

    # A model without scores has a matrix but no curves, so those stay as they are.
    choose(page, "thresholds", model="rule")
    assert (matrix(), counts(page)) == (counts_of(frame, frame.says == "fraud"), expected)
    assert page.inner_text("#ranking [data-choice=model] :checked") == "low"
    ids = page.eval_on_selector_all("[id]", "elements => elements.map((element) => element.id)")
    assert len(ids) == len(set(ids))


def test_a_choice_turns_every_sentence_table_and_chart_of_its_section(visit):
    page, frame = visit("mixed"), CASES["mixed"]()[1]["march"]
    assert page.locator("#ranking .choices:visible").count() == 1
    choose(page, "ranking", model="low", dataset="march")
    auc = roc_auc_score(frame.y == "fraud", -frame.risk)
    tp, fn, _, _ = counts_of(frame, frame.risk.rank() <= 50)

    assert f"low puts them in the right order {auc:.1%} of the time" in page.inner_text("#ranking")
    for figure in ("scores", "cuts"):
        assert "of low" in page.inner_text(f"#figure-{figure} .remark")
    assert page.inner_text("#thresholds .switch >> nth=0").count("Model low calls") == 1
    assert "Metrics of low on march" in page.inner_text("#thresholds")
    assert f"{tp}/{tp + fn}" in page.inner_text("#thresholds")


def test_a_choice_of_dataset_turns_every_class(visit):
    page, frames = visit("classes_twice"), CASES["classes_twice"]()[1]
    for name, frame in frames.items():
        choose(page, "classes", dataset=name)
        line = page.locator("#classes .table tbody tr").first.locator("th, td").all_inner_texts()
        assert line[:2] == ["cat", str((frame.y == "cat").sum())]
        assert f"actual class of {name}" in page.inner_text("#classes .matrix")


def test_on_a_phone_whatever_takes_the_focus_can_be_seen(visit):
    page = visit("review", 390, 664)
    is_seen = """async () => {
      await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
      const focused = document.activeElement, box = focused.getClientRects()[0];
      const y = Math.min(box.bottom, innerHeight) - 4;
      const seen = focused.contains(document.elementFromPoint(box.left + box.width / 2, y));
      return seen || focused.outerHTML.slice(0, 120);
    }"""
    for start in ("#summary a", "#imbalance a", "#ranking select"):
        page.locator(start).first.focus()
        while page.locator(f"{start.split()[0]} :focus").count():
            assert page.evaluate(is_seen) is True
            page.keyboard.press("Tab")


def test_a_tap_beside_a_dot_gives_the_dot_and_not_the_guide_under_the_finger(visit):
    page = visit("mixed", 390, 664, has_touch=True)
    dot = dots(page, GREY)
    dot.evaluate("dot => dot.scrollIntoView({block: 'center'})")
    x, y = middle(dot)
    # The diagonal starts at the charlatan's dot.
    page.touchscreen.tap(x + 9, y - 6)
    assert not page.inner_text("#figure-roc .tip").startswith("guessing")


def test_the_prevalence_slider_works_by_keyboard_and_follows_bayes_rule(visit):
    page, frame = visit("mixed"), CASES["mixed"]()[1]["april"]
    tp, fn, fp, tn = counts_of(frame, frame.p0.rank(ascending=False) <= 50)
    for key in ("Home", "ArrowRight", "End"):
        page.press("#prevalence-input", key)
        share = float(page.inner_text("#slider-prevalence output").removesuffix("%")) / 100
        caught, alarms = share * tp / (tp + fn), (1 - share) * fp / (fp + tn)
        precision = page.inner_text("#slider-prevalence dl div:has-text('Precision') dd")
        assert float(precision.removesuffix("%")) / 100 == pytest.approx(caught / (caught + alarms), abs=6e-4)
    assert share == 0.99


def test_hovering_gives_the_values_of_what_is_under_the_pointer(visit):
    page, frame = visit("mixed"), CASES["mixed"]()[1]["april"]
    colours = model_colours(evaluated("mixed"))

    def tip(figure, x, y):
        page.mouse.move(x, y)
        return page.inner_text(f"#figure-{figure} .tip")

    tp = counts_of(frame, frame.says == "fraud")[0]
    assert tip("roc", *middle(dots(page, colours["rule"]))).startswith(f"rule: sensitivity {tp}.0%")
    assert tip("roc", *middle(dots(page, GREY))).startswith("charlatan: sensitivity 0.0%")
    assert tip("roc", *middle(page.locator('#figure-roc path[stroke-dasharray="5,3"]'))).startswith(
        "guessing"
    )

    # The charlatan's line is lowest where the classes are even.
    line = page.locator(f'#figure-prevalence path[stroke="{GREY}"]')
    line.scroll_into_view_if_needed()
    lowest = line.evaluate(LOWEST_POINT)
    assert tip("prevalence", *lowest) == "charlatan’s accuracy 50.0% at a prevalence of 50.0%"

    choose(page, "ranking", model="low")
    tp = counts_of(frame, frame.risk.rank() <= 300)[0]
    assert re.match(
        rf"low: Cut .* \(many\): sensitivity {tp}.0%", tip("roc", *middle(dots(page, colours["low"]).first))
    )


def test_a_chart_takes_the_focus_and_reads_out_its_values_by_arrow_keys(visit):
    page = visit("months")
    page.keyboard.press("Tab")
    page.focus("#figure-periods-roc_auc .picture")
    heard = []
    for key in ("ArrowDown", "Home", "ArrowRight", "End"):
        page.keyboard.press(key)
        heard.append(page.text_content("#figure-periods-roc_auc [role=status]"))
        assert page.inner_text("#figure-periods-roc_auc .tip") == heard[-1]
    assert [text.partition(":")[0] for text in heard[1:]] == [
        "January 2026",
        "February 2026",
        "September 2026",
    ]
    assert heard[-1].endswith("some check fails")
    page.keyboard.press("Escape")
    assert page.locator(".tip:visible").count() == 0


@pytest.mark.parametrize(("width", "height"), [(360, 640), (390, 664)])
def test_a_slider_and_each_of_its_charts_fit_one_phone_screen(visit, width, height):
    page = visit("review", width, height)
    for slider, figure in (
        ("threshold", "roc"),
        ("threshold", "precision-recall"),
        ("prevalence", "prevalence"),
    ):
        picture = page.locator(f"#figure-{figure} .picture")
        picture.evaluate(
            "picture => scrollBy({top: picture.getBoundingClientRect().top - 100, behavior: 'instant'})"
        )
        chart, controls = picture.bounding_box(), page.locator(f"#slider-{slider}").bounding_box()
        assert chart["y"] + chart["height"] <= controls["y"]
        assert controls["y"] + controls["height"] <= height + 1


@pytest.mark.parametrize("scheme", ["dark", "light"])
def test_in_high_contrast_axis_text_has_the_colour_of_the_pages(visit, scheme):
    page = visit("mixed", forced_colors="active", color_scheme=scheme)
    fills = page.eval_on_selector_all("svg text", "texts => texts.map((text) => getComputedStyle(text).fill)")
    assert set(fills) == {page.eval_on_selector("h1", "heading => getComputedStyle(heading).color")}


@pytest.mark.parametrize("name", ["review", "long_names", "thirty_classes", "months"])
def test_a_phone_needs_no_sideways_scrolling_and_axe_finds_nothing(visit, name):
    page = visit(name, width=375)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert [finding["id"] for finding in Axe().run(page).response["violations"]] == []


def test_links_lead_to_every_section_and_download(visit):
    page = visit("review")
    links = page.eval_on_selector_all("nav .sections a", "links => links.map(link => link.hash.slice(1))")
    sections = page.eval_on_selector_all(
        "main > section:not(#description)", "sections => sections.map(one => one.id)"
    )
    assert links == [*sections, "glossary"]
    assert page.locator("nav a[download]").all_inner_texts() == ["metrics.csv", "results.json", "summary.md"]


def test_without_javascript_only_the_controls_are_missing(visit):
    page = visit("mixed", java_script_enabled=False)
    assert page.locator("figure svg:visible").count() == page.locator("figure[id]").count() > 6
    assert page.locator(".slider:visible, select:visible").count() == 0


@pytest.mark.parametrize("name", ["hostile", "scripts"])
def test_names_stay_text(visit, name):
    page, results = visit(name), evaluated(name)
    assert page.inner_text("h1") == results.title
    assert results.classes[1] in page.inner_text(".scope")
    assert results.classes[1][:10] in page.inner_text("#figure-scores")
    assert page.locator("img, a[href^=javascript]").count() == 0
    assert page.locator("script").count() == 1
