"""A report is skipped when, and only when, nothing that it is made from has changed."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pandas as pd
import pytest

from reportgen import pipeline

LOGO = '<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{0}"/>'


@pytest.fixture
def built(project, drawn):
    project.data("parts/a.csv")
    project.write("logo.svg", LOGO.format(10))
    project.write("mine/extra.css", "")
    project.spec(data="parts/*.csv", more="history: true\ntheme: {logo: logo.svg, templates: mine}\n")
    assert project.run("build", "fraud.yaml").status == 0
    return project


def same_size_and_time(project):
    before = (project.folder / "parts/a.csv").stat()
    path = project.data("parts/a.csv", caught=7)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


CHANGES = {
    "data of the same size and time": same_size_and_time,
    "a new file that matches the glob": lambda p: p.data("parts/b.csv"),
    "a renamed data file": lambda p: (p.folder / "parts/a.csv").rename(p.folder / "parts/b.csv"),
    "the spec": lambda p: p.write("fraud.yaml", p.read("fraud.yaml") + "thresholds: [0.8]\n"),
    "the logo": lambda p: p.write("logo.svg", LOGO.format(20)),
    "a template": lambda p: p.write("mine/extra.css", "p {}"),
    "a new template": lambda p: p.write("mine/sections/new.html", ""),
    "a missing output": lambda p: (p.folder / "out/fraud/report.pdf").unlink(),
    "an altered output": lambda p: p.write("out/fraud/metrics.csv", "edited"),
    "a deleted run": lambda p: next(p.folder.glob("history/fraud/0*.json.gz")).unlink(),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_built_once(built, drawn, change):
    CHANGES[change](built)

    assert "Wrote" in built.run("build", "fraud.yaml").out
    assert "Up to date" in built.run("build", "fraud.yaml").out
    assert len(drawn) == 2


@pytest.mark.parametrize(
    "option",
    [
        ["--force"],
        ["--no-pdf"],
        ["--data", "test=fraud.csv"],
        ["--as-of", "2026-03-01"],
        ["--figures", "svg"],
    ],
)
def test_options_rebuild(built, drawn, option):
    assert built.run("build", "fraud.yaml", *option).status == 0
    assert len(drawn) == 2


@pytest.mark.parametrize(
    ("more", "builds"), [("", 1), ("history: true", 2), ("history: true\nas_of: 2026-03-01", 1)]
)
def test_only_a_report_that_follows_the_date_is_built_again_on_a_later_day(
    project, drawn, monkeypatch, more, builds
):
    project.spec(more=more)
    for moment in ("2026-03-01T06:00", "2026-03-01T23:00", "2026-03-02T06:00"):
        monkeypatch.setattr("reportgen.clock.now", lambda moment=moment: f"{moment}:00+00:00")
        project.run("build", "fraud.yaml")

    assert len(drawn) == builds


def test_another_date_or_release_rebuilds(built, drawn, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    built.run("build", "fraud.yaml")
    monkeypatch.setattr("reportgen.publish.build_inputs.program_hash", lambda: "the next release")
    built.run("build", "fraud.yaml")

    assert len(drawn) == 3


@pytest.mark.parametrize("join", ["scores.csv", "[{path: scores.csv}]"])
def test_a_joined_file_counts(project, drawn, join):
    project.write("labels.csv", "id,outcome\n1,fraud\n2,legit\n")
    project.spec(data=f"{{path: labels.csv, join: {join}, key: id}}")
    for scores in ("1,0.9\n2,0.1", "1,0.9\n2,0.1", "1,0.1\n2,0.9"):
        project.write("scores.csv", f"id,p\n{scores}\n")
        project.run("build", "fraud.yaml")

    assert [r.metrics.query("metric == 'roc_auc'").value.item() for r in drawn] == [1, 0]


def to_sqlite(frame):
    with closing(sqlite3.connect("scores.db")) as connection:
        frame.to_sql("scored", connection, if_exists="replace")


def to_delta(frame):
    pytest.importorskip("deltalake").write_deltalake("lake", frame, mode="overwrite")


@pytest.mark.parametrize(
    ("dataset", "write"),
    [('{database: "sqlite:///scores.db", query: "select * from scored"}', to_sqlite), ("lake", to_delta)],
)
def test_a_source_without_a_hash_is_read_every_time_and_stored_when_it_changes(
    project, drawn, dataset, write
):
    project.spec(data=dataset, more="history: true\n")
    for caught in (8, 8, 3):
        write(pd.read_csv(project.data(caught=caught)))
        assert project.run("build", "fraud.yaml").status == 0

    assert [results.metrics.query("metric == 'tp'").value.item() for results in drawn] == [8, 8, 3]
    assert len(list(project.folder.glob("history/fraud/0*.json.gz"))) == 2


def test_data_that_changes_between_its_hash_and_its_reading_is_not_taken_for_built(
    project, drawn, monkeypatch
):
    measure = pipeline.measure
    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "measure", lambda *arguments: project.data(caught=3) and measure(*arguments))
        project.run("build", "fraud.yaml")
    project.data(caught=8)
    project.run("build", "fraud.yaml")

    assert [results.metrics.query("metric == 'tp'").value.item() for results in drawn] == [3, 8]


def test_a_deleted_data_file_fails_the_build(built):
    (built.folder / "parts/a.csv").unlink()

    assert built.run("build", "fraud.yaml").status == 2


def test_touched_files_are_skipped_and_nothing_is_written(built, drawn):
    def times():
        return {path: path.stat().st_mtime_ns for path in (built.folder / "out").rglob("*")}

    before = times()
    built.data("parts/a.csv")

    assert built.run("build", "fraud.yaml").status == 0
    assert len(drawn) == 1
    assert times() == before


def test_a_skipped_report_keeps_its_exit_status(project, drawn):
    project.spec(more="checks: [{metric: sensitivity, min: 0.99}]\n")

    assert [project.run("build", "fraud.yaml").status for _ in range(2)] == [1, 1]
    assert len(drawn) == 1


def test_skipping_imports_nothing_slow(built):
    command = [sys.executable, "-X", "importtime", "-m", "reportgen", "build", "fraud.yaml"]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in ran.stderr.splitlines()}

    assert "Up to date" in ran.stdout
    assert "ruamel.yaml" in imported
    assert not imported & {
        "numpy",
        "reportgen.results",
        "pyarrow",
        "jinja2",
        "rich",
        "filelock",
        "reportgen.present.page",
    }
