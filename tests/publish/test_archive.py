"""Earlier runs keep their pages, up to `archive`."""

import json
import re

import pytest

import reportgen
from reportgen.present import renderer
from reportgen.problems import Problem


@pytest.fixture
def night(project):
    project.spec(more="history: true\narchive: 2\n")

    def build(day, caught):
        project.data(caught=caught)
        assert project.run("build", "fraud.yaml", "--no-pdf", "--as-of", f"2026-03-0{day}").status == 0

    return build


def pages(project):
    """The true positives that each earlier run's page shows, by its day."""
    return {
        int(name[8:10]): next(row["value"] for row in json.loads(page)["metrics"] if row["metric"] == "tp")
        for name, page in project.snapshot("out/fraud/runs").items()
    }


def test_the_newest_earlier_runs_keep_a_page_that_is_drawn_once(project, drawn, night):
    for day in range(1, 6):
        night(day, caught=day)

    assert pages(project) == {3: 3, 4: 4}
    assert len(drawn) == 5 + 4
    assert [run.has_page for run in drawn[-1].history] == [False, False, True, True, False]
    assert project.read("out/index.html").count("<article") == 1


def test_a_restated_run_replaces_its_page(project, drawn, night):
    for day, caught in [(1, 1), (2, 2), (3, 3), (1, 9)]:
        night(day, caught)
    assert pages(project) == {2: 2, 3: 3}

    night(3, 3)
    assert pages(project) == {1: 9, 2: 2}


def test_pages_come_back_from_the_history_and_go_with_the_key(project, drawn, night):
    for day in (1, 2, 3):
        night(day, caught=day)
    (project.folder / "out/fraud/runs/2026-03-01/index.html").unlink()
    night(3, 3)
    (project.folder / "out/fraud/.reportgen.json").unlink()
    night(3, 3)
    assert project.run("render", "out/fraud/results.json").status == 0
    assert pages(project) == {1: 1, 2: 2}

    project.spec(more="history: true\n")
    night(3, 3)
    assert not (project.folder / "out/fraud/runs").exists()


def test_pages_are_not_written_through_a_link(project, drawn, night, tmp_path):
    night(1, 1)
    (tmp_path / "mine").mkdir()
    (project.folder / "out/fraud/runs").symlink_to(tmp_path / "mine")

    assert project.run("build", "fraud.yaml", "--as-of", "2026-03-02").status == 2
    assert not list((tmp_path / "mine").iterdir())


def test_an_earlier_run_that_cannot_be_drawn_does_not_stop_tonights_report(
    project, drawn, night, monkeypatch
):
    def refuse(*arguments):
        raise reportgen.InputError(Problem("the template failed"))

    night(1, 1)
    monkeypatch.setattr(renderer.Renderer, "screen_page", refuse)
    project.data(caught=2)
    ran = project.run("build", "fraud.yaml", "--as-of", "2026-03-02")

    assert (ran.status, pages(project)) == (0, {})
    assert "2026-03-01 was not drawn: the template failed" in ran.err


def test_an_archive_needs_a_history(project):
    with pytest.raises(reportgen.InputError, match="history: true"):
        reportgen.evaluate(project.spec(more="archive: 3\n"))


def test_every_link_of_the_real_pages_leads_somewhere_and_a_failure_shows_on_top(project, night):
    night(1, 5)
    night(2, 8)
    project.run("render", "out/fraud/results.json", "--no-pdf", "--out", "elsewhere")
    project.run("build", "fraud.yaml", "--no-pdf", "--data", "test=absent.csv")
    latest, earlier = (
        project.read("out/fraud/index.html"),
        project.read("out/fraud/runs/2026-03-01/index.html"),
    )

    assert 'href="runs/2026-03-01/index.html"' in latest.partition("<main")[2]
    assert re.search(r'<main[^>]*><p id="failed-build"', latest)
    assert "This is an earlier run, of 1 March 2026." in earlier
    for page in project.folder.rglob("index.html"):
        for link in re.findall(r'<a [^>]*href="([^"#]+)"', page.read_text("utf-8")):
            assert (page.parent / link).is_file(), (page, link)
