"""Getting about a published report, in Chromium."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright

from tests.present.hard_cases import evaluated

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on PATH")
REPORTS = ("everything", "thirty_classes")


@pytest.fixture(scope="module")
def site(press, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "index.html").write_text("<h1>The index</h1>")
    for name in (*REPORTS, "inconclusive"):
        (folder / name).mkdir()
        for file, content in press.render(evaluated(name)).files.items():
            (folder / name / file).write_bytes(content)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def visit(site):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()

        def open_report(name="everything", width=1280):
            page.set_viewport_size({"width": width, "height": 800})
            page.goto("about:blank")
            page.goto(f"{site}/{name}/")
            return page

        yield open_report


def test_downloads_are_named_after_the_report_and_a_link_leads_home(visit):
    page = visit()
    with page.expect_download() as download:
        page.click("nav >> text=summary.md")
    assert (
        download.value.suggested_filename == f"everything-{evaluated('everything').created[:10]}-summary.md"
    )
    page.click("text=All reports")
    assert page.inner_text("h1") == "The index"


def test_the_first_key_press_offers_to_skip_the_navigation(visit):
    page = visit()
    page.keyboard.press("Tab")
    assert page.inner_text(":focus") == "Skip to the report"
    assert page.locator(":focus").bounding_box()["y"] >= 0
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    assert page.locator("main :focus").count() == 1


def test_terms_lead_to_a_sorted_glossary(visit):
    page = visit(width=390)
    labels = page.locator(".glossary b").all_inner_texts()
    assert labels == sorted(labels, key=str.lower)
    assert {"Charlatan", "Slice", "Interval", "PSI"} <= set(labels)
    targets = page.eval_on_selector_all(
        "a.term", "links => links.map(a => document.querySelector(a.hash)?.id)"
    )
    assert all(targets)
    page.click("#summary a.term:text-is('charlatan')")
    assert page.inner_text(":target").startswith("Charlatan.")
    strip = page.locator("nav .sections").bounding_box()
    assert strip["y"] == 0
    assert strip["height"] <= page.locator(":target").bounding_box()["y"] < 800


def test_a_term_leads_to_its_own_entry_and_not_to_a_shorter_one(visit):
    links = visit().eval_on_selector_all(
        "a.term", "links => links.map(a => [a.innerText.toLowerCase(), a.hash.slice('#term-'.length)])"
    )
    assert {id for text, id in links if text in ("false positive rate", "false alarm rate")} == {"fpr"}
    assert ["false positive rate", "fpr"] in links


@pytest.mark.parametrize("width", [390, 1280])
def test_an_inconclusive_check_says_why_and_what_would_settle_it_in_the_verdict(visit, width):
    box = visit("inconclusive", width).locator(".verdict.is-inconclusive")
    [check] = evaluated("inconclusive").checks
    assert check.row.lower < 0.85 < check.row.upper
    assert "Verdict: inconclusive" in box.inner_text()
    assert "does not settle" in box.inner_text()
    assert f"{check.rows_to_settle:,}" in box.inner_text()
    assert box.evaluate("box => box.scrollWidth <= box.clientWidth")


@pytest.mark.parametrize("width", [360, 390])
@pytest.mark.parametrize("name", REPORTS)
def test_on_a_phone_page_one_is_whole_and_swiped_tables_keep_their_first_column(visit, name, width):
    page = visit(name, width)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    hidden = "frames => frames.map(frame => frame.scrollWidth - frame.clientWidth)"
    assert set(page.eval_on_selector_all("#summary .scroll", hidden)) <= {0}
    assert page.eval_on_selector("#summary", "page => page.scrollWidth <= page.clientWidth")
    shifts = page.eval_on_selector_all(
        ".scroll",
        """frames => frames.filter(frame => frame.scrollWidth > frame.clientWidth).map(frame => {
            frame.scrollLeft = frame.scrollWidth;
            const head = frame.querySelector("tbody th[scope=row]");
            return Math.round(head.getBoundingClientRect().left - frame.getBoundingClientRect().left);
        })""",
    )
    assert set(shifts) == {0}
