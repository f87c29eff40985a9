"""History keeps each distinct run, and any of them opens again without its data."""

import datetime
import gzip
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import reportgen
from reportgen.publish import run_digest

DAY = 86_400


@pytest.fixture
def build(project, drawn, monkeypatch):
    project.spec(more="history: true\n")

    def on_day(day, caught, *options):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(day * DAY))
        project.data(caught=caught)
        return project.run("build", "fraud.yaml", *options)

    return on_day


def runs(project):
    return sorted(project.folder.glob("history/fraud/*.json.gz"))


def sensitivities(path):
    history = reportgen.load(path).history
    return [row.value for run in history for row in run.metrics if row.metric == "sensitivity"]


def test_a_run_is_kept_when_it_differs_from_the_one_before(project, build):
    for day, caught in enumerate([8, 8, 5, 8]):
        build(day, caught)

    assert [path.name for path in runs(project)] == [
        "00001-1970-01-01.json.gz",
        "00002-1970-01-03.json.gz",
        "00003-1970-01-04.json.gz",
    ]
    assert sensitivities("out/fraud/results.json") == [0.8, 0.5, 0.8]


def test_runs_at_one_moment_or_with_the_clock_set_back_are_all_kept(project, build):
    for day, caught in [(5, 1), (5, 2), (3, 3)]:
        build(day, caught)

    assert sensitivities("out/fraud/results.json") == [0.1, 0.2, 0.3]


def test_a_run_is_dated_by_as_of_and_stays_stored_when_it_is_restated(project, build):
    for date, caught in [("2026-03-01", 8), ("2026-03-02", 8), ("2026-03-02", 8), ("2026-03-01", 5)]:
        assert build(0, caught, "--as-of", date, "--force").status == 0

    assert [path.name.removesuffix(".json.gz") for path in runs(project)] == [
        "00001-2026-03-01",
        "00002-2026-03-02",
        "00003-2026-03-01",
    ]
    assert reportgen.load("out/fraud/results.json").as_of == "2026-03-01"


@pytest.mark.parametrize("options", [[], ["--as-of", "1970-01-01"]])
def test_a_run_restated_with_a_late_label_is_published_once(project, drawn, monkeypatch, options):
    project.spec(more="history: true\nmissing: pending\n")
    rows = project.read("fraud.csv")
    for day, late_row, dated in [(0, ",0.9", options), (0, "fraud,0.9", options), (1, "legit,0.9", [])]:
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(day * DAY))
        project.write("fraud.csv", rows + late_row)
        project.run("build", "fraud.yaml", *dated)
        assert len(reportgen.load("out/fraud/results.json").history) == day + 1

    assert len(runs(project)) == 3
    assert sensitivities("out/fraud/results.json") == [9 / 11, 8 / 10]


def test_the_option_overrides_the_specs_date_and_neither_may_be_after_tomorrow(project):
    tomorrow = datetime.datetime.now(datetime.UTC).date() + datetime.timedelta(1)
    project.spec(more="as_of: 2026-03-01\n")

    assert reportgen.evaluate("fraud.yaml").as_of == "2026-03-01"
    assert reportgen.evaluate("fraud.yaml", as_of=tomorrow).as_of == tomorrow.isoformat()
    with pytest.raises(reportgen.InputError, match="in the future"):
        reportgen.evaluate("fraud.yaml", as_of=tomorrow + datetime.timedelta(2))
    with pytest.raises(reportgen.InputError, match=r"fraud.yaml:7: .*2962-03-01 is in the future"):
        reportgen.evaluate(project.spec(more="as_of: 2962-03-01\n"))


@pytest.mark.parametrize(
    "given", ["2026-03-01", "20260301", "2026-03-01T00:30+09:00", datetime.date(2026, 3, 1)]
)
def test_as_of_is_the_date_as_written(project, given):
    assert reportgen.evaluate("fraud.yaml", as_of=given).as_of == "2026-03-01"


def test_an_export_that_has_stopped_is_noticed(build):
    errors = [build(0, 8, "--as-of", f"2026-03-0{day}", "--quiet").err for day in (1, 1, 2)]

    assert errors[:2] == ["", ""]
    assert "the data for 2026-03-02 is exactly that of 2026-03-01" in errors[2]


def test_edited_checks_are_stored_once_and_the_run_is_not_its_own_past(project, build):
    build(0, 7)
    build(1, 8)
    project.spec(more="history: true\nchecks: [{metric: sensitivity, period: latest, min: 0.1}]\n")
    for day in (2, 3):
        build(day, 8)
        assert sensitivities("out/fraud/results.json") == [0.7, 0.8]
    build(4, 9)

    assert len(runs(project)) == 4
    assert sensitivities("out/fraud/results.json") == [0.7, 0.8, 0.9]


def test_evaluate_reads_the_history_and_writes_nothing(project, build):
    build(0, 8)
    shutil.rmtree("history/fraud/.digest")
    project.data(caught=5)
    before = project.snapshot(".")

    assert len(reportgen.evaluate("fraud.yaml").history) == 2
    assert project.snapshot(".") == before


@pytest.mark.parametrize("number", [1, 2])
def test_a_run_of_an_earlier_format_takes_part(project, build, number):
    sample = Path(__file__).with_name(f"format_{number}.json").read_text("utf-8")
    project.write("history/fraud/00001-1970-01-01.json", sample)

    assert build(30_000, 8).err == ""
    assert reportgen.load("out/fraud/results.json").history[0].created == json.loads(sample)["created"]
    assert project.read("history/fraud/00001-1970-01-01.json") == sample


@pytest.fixture
def parsed(project, build, monkeypatch):
    """With two runs stored, lists the numbers of the runs that are parsed in full from then on."""
    build(0, 8)
    build(1, 7)
    numbers, read = [], run_digest.read_results
    monkeypatch.setattr(
        run_digest, "read_results", lambda file: numbers.append(int(file.name[:5])) or read(file)
    )
    return numbers


def test_the_digest_spares_a_fresh_clone_from_parsing_runs(project, build, parsed):
    for name, content in project.snapshot("history").items():
        (project.folder / "history" / name).unlink()
        (project.folder / "history" / name).write_bytes(content)
    build(2, 6)

    assert parsed == [3]
    assert sensitivities("out/fraud/results.json") == [0.8, 0.7, 0.6]


def test_the_digest_notices_a_replaced_or_deleted_run(project, build, parsed):
    first, second = runs(project)
    second.replace(first)
    build(2, 6)

    assert sensitivities("out/fraud/results.json") == [0.7, 0.6]
    assert len(project.snapshot("history/fraud/.digest")) == 2


@pytest.mark.parametrize("damage", [lambda text: text[:50], lambda text: text.replace(":0.8,", ":0.1,")])
def test_a_damaged_digest_is_made_again(project, build, parsed, damage):
    entry = "history/fraud/.digest/00001-1970-01-01.run"
    whole = project.read(entry)
    project.write(entry, damage(whole))

    assert build(2, 6).err == ""
    assert (parsed, project.read(entry)) == ([1, 3], whole)


def test_another_release_makes_the_digest_again(build, parsed, monkeypatch):
    monkeypatch.setattr(run_digest, "program_hash", lambda: "the next release")
    build(2, 6)
    build(3, 5)

    assert parsed == [1, 2, 3, 4]


def test_a_new_title_is_not_a_new_run(project, build):
    build(0, 8)
    project.spec(more="history: true\n", title="Renamed")
    build(1, 8)

    assert len(runs(project)) == 1


def test_the_trend_has_prevalence_and_intervals(project, build):
    build(0, 8)
    (run,) = reportgen.load("out/fraud/results.json").history
    prevalence = next(row for row in run.metrics if row.metric == "prevalence")

    assert prevalence.lower < prevalence.value == 0.25 < prevalence.upper


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(b'{"format": 3}')[:-9], "damaged"),
        (b"{}", "damaged"),
        (gzip.compress(b'{"format": 99}'), "newer"),
    ],
)
def test_an_unreadable_run_is_reported_every_time_and_left_untouched(project, build, content, cause):
    build(0, 8)
    build(1, 7)
    broken = runs(project)[-1]
    broken.write_bytes(content)

    for _ in range(2):
        ran = build(1, 6)
        assert ran.status == 0
        assert broken.name in ran.err
        assert cause in ran.err
    assert broken.read_bytes() == content
    assert sensitivities("out/fraud/results.json") == [0.8, 0.6]


def test_history_may_be_elsewhere_but_not_under_out(project, drawn):
    project.spec(more="history: ../runs\n")
    assert project.run("build", "fraud.yaml").status == 0
    assert len(list(project.folder.glob("../runs/fraud/*.json.gz"))) == 1

    project.spec(more="history: out/runs\n")
    ran = project.run("build", "fraud.yaml")
    assert ran.status == 2
    assert ran.err.startswith("fraud.yaml:7: history")


def test_evaluate_and_validate_store_nothing(project, build):
    before = project.snapshot(".")
    reportgen.evaluate("fraud.yaml")

    assert project.run("validate", "fraud.yaml").status == 0
    assert project.snapshot(".") == before


def test_a_stored_run_is_drawn_as_it_was_and_beside_the_current_report(project, build):
    build(0, 8)
    build(1, 7)
    second = project.read("out/fraud/index.html")
    build(2, 6)
    current = project.snapshot("out/fraud")
    (project.folder / "fraud.csv").unlink()

    assert project.run("render", runs(project)[1]).status == 0
    assert project.read("out/fraud-1970-01-02-000000/index.html") == second
    assert project.snapshot("out/fraud") == current
    assert project.run("render", runs(project)[1], "--out", "then").status == 0
    assert project.read("then/fraud/index.html") == second


def test_render_in_place_keeps_the_results_and_their_owner(project, drawn, monkeypatch):
    project.run("build", "fraud.yaml", "--out", "site")
    stored = json.dumps(json.loads(project.read("site/fraud/results.json")) | {"from_a_later_release": 1})
    project.write("site/fraud/results.json", stored)
    (project.folder / "site/fraud/index.html").unlink()
    monkeypatch.chdir("site/fraud")

    assert project.run("render", "results.json").status == 0
    assert project.read("site/fraud/results.json") == stored
    assert (project.folder / "site/fraud/index.html").exists()
    rival = project.spec("rival.yaml", title="Rival", more="name: fraud\n")
    assert project.run("build", rival, "--out", project.folder / "site").status == 2


def test_a_stored_name_cannot_lead_out_of_the_output_folder(project, drawn):
    project.run("build", "fraud.yaml")
    project.write(
        "sent.json", json.dumps(json.loads(project.read("out/fraud/results.json")) | {"name": "../x"})
    )

    assert project.run("render", "sent.json", "--out", "site").status == 0
    assert (project.folder / "site/report/index.html").exists()


@pytest.mark.parametrize("time", ["", "time: {column: at, by: day}\n"], ids=["runs", "column"])
def test_a_stalled_export_is_new_once_and_then_stands(project, drawn, monkeypatch, time):
    pd.read_csv("fraud.csv").assign(at="1970-01-01").to_csv("fraud.csv", index=False)
    project.spec(more=f"history: true\n{time}checks: [{{metric: data_age, max: 1.5, level: warning}}]\n")
    mails = []
    for day in range(5):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(day * DAY))
        mails.append(project.run("build", "fraud.yaml", "--quiet").err)

    assert ["Warning (new)" in mail for mail in mails] == [False, False, True, False, False]
    assert mails[3:] == ["", ""]
