"""The published page, in Chromium."""

import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from tests.render.hard_cases import evaluated

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, press, tmp_path):
    """Opens a hard case's page, which must make no request, error or dialog."""
    mishaps, pages = [], []

    def open_page(name, width=1280, **options):
        path = tmp_path / "index.html"
        path.write_bytes(press.render(evaluated(name)).files["index.html"])
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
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


def readings(page, slider):
    texts = page.locator(f"#slider-{slider} :is(td, dd)").all_inner_texts()
    return [float(text.replace(",", "").removesuffix("%")) / (100 if "%" in text else 1) for text in texts]


def test_the_threshold_slider_moves_the_matrix_the_metrics_and_the_point(visit):
    page, [curves] = visit("typical"), evaluated("typical").curves
    start = curves.cut_positions["0.05"]
    assert page.input_value("#threshold-input") == str(start)
    for position in (start, start // 2, len(curves.sweep["tp"]) - 1):
        page.fill("#threshold-input", str(position))
        shown = (
            "tp",
            "fn",
            "fp",
            "tn",
            "sensitivity",
            "specificity",
            "precision",
            "accuracy",
            "balanced_accuracy",
            "f1",
        )
        assert readings(page, "threshold") == pytest.approx(
            [curves.sweep[key][position] for key in shown], abs=6e-4
        )

    page.fill("#threshold-input", str(start))
    marker = page.locator("#figure-roc .slid").bounding_box()
    dot = page.locator('#figure-roc path[stroke="white"][fill="#0b5394"]').bounding_box()
    for edge, size in (("x", "width"), ("y", "height")):
        assert marker[edge] + marker[size] / 2 == pytest.approx(dot[edge] + dot[size] / 2, abs=1.5)


def test_the_prevalence_slider_works_by_keyboard_and_leaves_balanced_accuracy_alone(visit):
    page, [curves] = visit("typical"), evaluated("typical").prevalence_curves
    seen = []
    for key, position in (("Home", 0), ("ArrowRight", 1), ("End", -1)):
        page.press("#prevalence-input", key)
        seen.append(readings(page, "prevalence"))
        shown = ("accuracy", "precision", "f1", "balanced_accuracy")
        assert seen[-1] == pytest.approx([curves.sweep[metric][position] for metric in shown], abs=6e-4)
    assert seen[0][1] < 0.1 < 0.9 < seen[-1][1]
    assert seen[0][3] == seen[-1][3]


def test_hovering_on_a_cut_gives_its_values(visit):
    page = visit("typical")
    page.locator('#figure-roc path[stroke="white"][fill="#0b5394"]').hover(force=True)
    sensitivity = evaluated("typical").metrics.set_index("metric").value["sensitivity"]
    assert f"Cut 0.05: sensitivity {sensitivity:.1%}" in page.inner_text("#figure-roc .tip")


@pytest.mark.parametrize("name", ["review", "long_names", "thirty_classes", "balanced"])
def test_a_phone_needs_no_sideways_scrolling_and_axe_finds_nothing(visit, name):
    page = visit(name, width=375)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert [finding["id"] for finding in Axe().run(page).response["violations"]] == []


def test_links_lead_to_every_section_and_download(visit):
    page = visit("review")
    links = page.eval_on_selector_all("nav .sections a", "links => links.map(link => link.hash.slice(1))")
    assert links == page.eval_on_selector_all("main > section", "sections => sections.map(one => one.id)")
    assert page.locator("nav a[download]").all_inner_texts() == ["metrics.csv", "results.json", "summary.md"]


def test_without_javascript_only_the_sliders_are_missing(visit):
    page = visit("typical", java_script_enabled=False)
    assert page.locator("figure svg:visible").count() == 7
    assert page.locator(".slider:visible").count() == 0


@pytest.mark.parametrize("name", ["hostile", "scripts"])
def test_names_stay_text(visit, name):
    page, results = visit(name), evaluated(name)
    assert page.inner_text("h1") == results.title
    assert results.classes[1] in page.inner_text(".scope")
    assert results.classes[1][:10] in page.inner_text("#figure-scores")
    assert page.locator("img, a[href^=javascript]").count() == 0
    assert page.locator("script").count() == 1
