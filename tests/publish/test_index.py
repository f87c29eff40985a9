"""The site's index."""

import json
import re
import shutil
from html import unescape
from urllib.parse import unquote

import pytest

import reportgen
from reportgen.present.wording import Wording

pytestmark = pytest.mark.usefixtures("drawn")


def articles(project):
    """The text of each entry."""
    found = re.findall(r"<article.*?>(.*?)</article>", project.read("out/index.html"), re.DOTALL)
    return [" ".join(unescape(re.sub(r"<.*?>", " ", article)).split()) for article in found]


def test_an_entry_has_verdict_date_figures_and_trend(project, monkeypatch):
    project.spec(more="history: true\nchecks: [{metric: sensitivity, min: 0.2}]\n")
    for day, caught in enumerate([6, 8]):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(86_400 * day))
        project.data(caught=caught)
        project.run("build", "fraud.yaml")
    (entry,) = articles(project)

    assert entry.startswith("Card fraud Pass 1 check passed ")
    assert "2 January 1970 · fraud" in entry
    # 35 of 40 are right, against the charlatan's 30. The AUC is 1 - 3 * missed / 300.
    assert re.search(r"Accuracy 87\.5% [\d.]+ to [\d.]+ 75\.0%", entry)
    assert "AUC over 2 runs since 1 January 1970: from 0.960 to 0.980" in entry


def test_a_failed_check_is_told_with_its_amount_and_since_when(project):
    project.spec(more="history: true\nchecks: [{metric: sensitivity, min: 0.75, judge: estimate}]\n")
    for day, caught in enumerate([8, 5, 4], 1):
        project.data(caught=caught)
        ran = project.run("build", "fraud.yaml", "--as-of", f"2026-03-0{day}", "--quiet")
        assert (ran.out, ran.err == "") == ("", day == 1)
    skipped = project.run("build", "fraud.yaml", "--as-of", "2026-03-03")

    assert "Up to date" in skipped.out
    assert "As of 3 March 2026 , built" in articles(project)[0]
    for told in (articles(project)[0], ran.err, skipped.out):
        assert re.search(
            r"Failed \(standing\): Sensitivity is 40.0% .*35.0 points below .*since 2 March 2026", told
        )


def test_it_says_when_labels_lag_behind(project):
    project.spec(more="history: true\nmissing: pending\n")
    project.run("build", "fraud.yaml", "--as-of", "2026-03-01")
    project.write("fraud.csv", "outcome,p\n" + ",0.9\n,0.1\n" * 20)
    ran = project.run("build", "fraud.yaml", "--as-of", "2026-03-02")

    for told in (articles(project)[0], ran.out):
        assert "none has a label yet" in told
        assert "undefined" not in told


def test_a_concern_lifts_a_report_and_is_told_in_the_same_words_everywhere(project):
    project.write("blind.csv", "outcome,p\n" + "fraud,0.9\nlegit,0.9\nfraud,0.1\nlegit,0.1\n" * 50)
    project.spec("useless.yaml", title="Useless", data="blind.csv")
    project.write("fraud.csv", "outcome,p\n" + "fraud,9\nlegit,-1\n" * 50)
    project.spec(more="thresholds: [0]\n")
    ran = project.run("build", "useless.yaml", "fraud.yaml", "--summary", "job.md")
    results = reportgen.load("out/useless/results.json")
    concern = Wording(results).opening.statements[0]

    assert results.finding(concern.id).severity == "concern"
    assert "2 without checks" in project.read("out/index.html")
    for told in (articles(project)[0], ran.out, project.read("job.md")):
        assert told.lower().index("no checks") < told.index(concern.statement.striptags())


@pytest.mark.parametrize("key", ["card", "entry"])
def test_a_report_of_an_earlier_release_is_listed_and_stays_its_specs(project, key):
    project.run("build", "fraud.yaml")
    manifest = json.loads(project.read("out/fraud/.reportgen.json"))
    brief = manifest.pop("brief")
    entry = {key: brief[key] for key in ("title", "created", "verdict", "figures", "confidence", "trend")}
    entry |= {"checks": "", "model": "detector", "dataset": "test", "cases": "40 cases", "caveats": []}
    if key == "card":
        manifest["owner"] = {"route": manifest["owner"]["route"], "text": "0" * 64}
    else:
        entry |= {"unmet": [["fail", "AUC is low."]], "concerns": [["Is it fair?", "No.", "It errs."]]}
    project.write("out/fraud/.reportgen.json", json.dumps(manifest | {key: entry}))

    assert project.run("build", project.spec("rival.yaml", "name: fraud\n")).status == 2
    assert project.run("build", project.spec("second.yaml")).status == 0
    assert all("Accuracy 87.5%" in article for article in articles(project))
    assert ("Is it fair? No. It errs." in articles(project)[0]) == (key == "entry")
    assert project.run("build", project.spec(title="Edited")).status == 0


def test_it_keeps_earlier_reports_and_its_links_are_relative(project):
    project.spec("é #1%.yaml", title="'<script>alert(1)</script>'")
    project.run("build", "é #1%.yaml", "--no-pdf")
    project.run("build", "fraud.yaml")
    page = project.read("out/index.html")
    links = set(re.findall(r'<a href="(.*?)"', page))

    assert len(links) == 9
    assert all("#" not in link and (project.folder / "out" / unquote(link)).is_file() for link in links)
    assert not any(link.startswith("/") for link in links)
    assert "<script>" not in page


def test_it_is_mended_even_when_every_report_is_skipped(project):
    project.spec("second.yaml")
    project.run("build", ".")
    (project.folder / "out/index.html").unlink()
    project.run("build", "fraud.yaml")
    assert len(articles(project)) == 2

    shutil.rmtree(project.folder / "out/second")
    project.run("build", "fraud.yaml")
    assert len(articles(project)) == 1


FAULTS = {
    "bad data": lambda project: project.write("fraud.csv", "outcome,p\nfraud,secret\n"),
    "bad YAML": lambda project: project.write("fraud.yaml", "name: [\n"),
    "no spec": lambda project: (project.folder / "fraud.yaml").unlink(),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failed_build_shows_beside_the_last_good_report_until_it_is_mended(project, monkeypatch, fault):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    project.spec(more="name: cards\n")
    project.run("build", "fraud.yaml")
    before = project.snapshot("out/cards")
    page = before.pop("index.html")
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    FAULTS[fault](project)

    assert [project.run("build", "fraud.yaml").status for _ in range(2)] == [2, 2]
    (entry,) = articles(project)
    assert "2 January 1970, 00:00 UTC, failed. This is the last good report, of 1 January 1970." in entry
    assert "secret" not in entry
    after = project.snapshot("out/cards")
    assert after.pop("index.html").count(b"The latest build failed") == 1
    assert after == before

    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    project.data()
    project.spec(more="name: cards\n")
    assert project.run("build", "fraud.yaml").status == 0
    assert "failed" not in articles(project)[0]
    assert project.snapshot("out/cards")["index.html"] == page


def test_a_spec_that_never_built_is_listed_first_until_it_is_deleted(project):
    broken = project.spec("new.yaml", data="absent.csv")
    project.run("build", ".")
    assert "There is no earlier report" in articles(project)[0]

    broken.unlink()
    project.run("build", ".")
    assert len(articles(project)) == 1
