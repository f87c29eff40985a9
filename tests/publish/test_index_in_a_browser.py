"""The site's index in Chromium, served under a sub-path by a server that names no charset."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on PATH")

LONG = "a_very_long_name_without_a_break_" * 3
CHECKS = {"passing": 0.2, "inconclusive": 0.75, "failing": 0.99, "broken": 0.2}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(project, drawn, browser):
    """An index of every kind of report, which must make no error and no request elsewhere."""
    for name, least in CHECKS.items():
        project.spec(f"{name}.yaml", f"checks: [{{metric: sensitivity, min: {least}}}]\n", name.capitalize())
    project.write("failing.yaml", project.read("failing.yaml").replace("detector", LONG))
    project.spec(title=f"Unchecked – {LONG}")
    project.spec("unbuilt.yaml", data="absent.csv")
    project.run("build", ".", "--as-of", "2026-03-14")
    project.run("build", "broken.yaml", "--data", "test=absent.csv")

    files = partial(SimpleHTTPRequestHandler, directory=project.folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as server, browser.new_page() as opened:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        site, mishaps = f"http://127.0.0.1:{server.server_port}/out/", []
        opened.on("request", lambda request: request.url.startswith(site) or mishaps.append(request.url))
        opened.on("console", lambda message: mishaps.append(message.text))
        opened.goto(site)
        yield opened
        server.shutdown()
    assert not mishaps


def test_each_kind_of_report_is_told_apart_and_those_in_trouble_come_first(page):
    broken, unbuilt, failing, inconclusive, unchecked, passing = page.locator("article").all_inner_texts()

    assert page.locator(".tally li").all_inner_texts() == [
        *("6 reports", "2 failed builds", "1 failing", "1 inconclusive", "1 passing", "1 without checks")
    ]
    assert "This is the last good report" in broken
    assert "There is no earlier report" in unbuilt
    assert "19.0 points below" in failing
    assert "Inconclusive: Sensitivity is 80.0%" in inconclusive
    assert "No checks" in unchecked
    assert "1 check passed" in passing
    colours = page.locator(".verdict.pass").evaluate_all("all => all.map(one => getComputedStyle(one).color)")
    assert len(set(colours)) == 2


def test_it_fits_every_screen_and_is_accessible(page):
    for width in (1280, 390, 360):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    found = Axe().run(page)

    assert found.violations_count == 0, found.generate_report()


def test_the_keyboard_reaches_a_summary_which_arrives_intact_under_its_own_name(project, page):
    for _ in range(page.locator("a").count()):
        page.keyboard.press("Tab")
        if page.locator(":focus").get_attribute("href") == "fraud/summary.md":
            break
    with page.expect_download() as download:
        page.keyboard.press("Enter")

    assert download.value.suggested_filename == "fraud-2026-03-14.md"
    assert "Unchecked – " in Path(download.value.path()).read_text("utf-8")
