"""results.json and metrics.csv."""

import csv
import io
import json
from pathlib import Path

import pytest

import reportgen
from reportgen.results import FORMAT

SAMPLE = Path(__file__).with_name("format_1.json")
NUMBERS = ("value", "lower", "upper", "p_value")


def is_within(stored, again):
    """Later releases may add keys, and may change nothing."""
    if isinstance(stored, dict):
        return all(key in again and is_within(value, again[key]) for key, value in stored.items())
    if isinstance(stored, list):
        return len(stored) == len(again) and all(map(is_within, stored, again))
    return stored == again


EVERY_FORMAT = pytest.mark.parametrize("number", range(1, FORMAT + 1))


@EVERY_FORMAT
def test_a_released_format_opens_whole_and_has_findings(number):
    sample = SAMPLE.with_stem(f"format_{number}")
    results = reportgen.load(sample)

    stored = json.loads(sample.read_bytes()) | {"format": FORMAT}

    assert is_within(
        {key: value for key, value in stored.items() if value != []}, json.loads(results.model_dump_json())
    )
    assert results.finding("uneven_errors") is not None
    assert {finding.severity for finding in results.findings} > {"none"}
    assert all(check.message for check in results.checks)


@EVERY_FORMAT
def test_a_released_format_is_drawn(project, number):
    assert project.run("render", SAMPLE.with_stem(f"format_{number}"), "--no-pdf").status == 0
    assert "Stored sample" in project.read(f"out/format_{number}/index.html")


def test_a_restated_run_that_format_2_published_is_dropped(project):
    stored = json.loads(SAMPLE.with_stem("format_2").read_bytes())
    dated = [("2026-03-01", 1), ("2026-03-02", 2), ("2026-03-01", 3)]
    stored["history"] = [stored["history"][0] | {"as_of": day, "rows": rows} for day, rows in dated]
    for period, run in zip(stored["timeline"]["periods"], (2, 1), strict=False):
        period["run"] = run
    results = reportgen.load(project.write("results.json", json.dumps(stored)))

    assert [run.rows for run in results.history] == [2, 3]
    assert [results.history[period.run].rows for period in results.timeline.periods[:2]] == [3, 2]


def changed(**keys):
    return json.dumps(json.loads(SAMPLE.read_bytes()) | keys).encode()


DAMAGE = {
    "empty": (lambda: b"", "damaged"),
    "cut short": (lambda: SAMPLE.read_bytes()[:5000], "damaged"),
    "binary": (lambda: b"%PDF-\xff\xfe\x80", "not JSON"),
    "nested": (lambda: b"[" * 200_000, "damaged"),
    "a list": (lambda: b"[1]", "not a results file"),
    "newer": (lambda: changed(format=99), "Upgrade"),
    "wrong type": (lambda: changed(verdict="fine"), "verdict"),
    "no date": (lambda: changed(created="yesterday"), "created"),
    "no as-of date": (lambda: changed(as_of="March"), "as_of"),
    "no rows": (lambda: changed(metrics=[]), "damaged"),
    "no curves": (lambda: changed(curves=None), "damaged"),
    "NaN": (
        lambda: changed(gaps=[{"dataset": "", "model": "", "metric": "", "value": float("nan")}]),
        "gaps",
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_or_newer_file_is_refused(project, drawn, damage):
    content, cause = DAMAGE[damage]
    (project.folder / "results.json").write_bytes(content())
    ran = project.run("render", "results.json")

    assert ran.status == 2
    assert ran.err.startswith("results.json: ")
    assert cause in ran.err
    assert not (project.folder / "out").exists()


def table(project):
    content = (project.folder / "out/fraud/metrics.csv").read_bytes()
    return content, list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_json_is_strict_and_csv_holds_the_same_rows(project, drawn):
    project.data(caught=0)
    project.spec(more="thresholds: [0.5, 0.95]\n")
    project.run("build", "fraud.yaml")
    rows = json.loads(project.read("out/fraud/results.json"), parse_constant=pytest.fail)["metrics"]

    assert any(row["value"] is None for row in rows)
    assert any((row["value"] or 0) < 0 for row in rows)
    assert rows == [
        {key: (float if key in NUMBERS else str)(cell) if cell else None for key, cell in row.items()}
        for row in table(project)[1]
    ]


def test_csv_has_no_live_formula_and_excel_reads_its_accents(project, drawn):
    cells = {"=1+1": "'=1+1", "@SUM(A1)": "'@SUM(A1)", "-2+3": "'-2+3", "+a": "'+a", "a;=1": "a;'=1"}
    cells |= {"-1.5": "-1.5", "modèle": "modèle", 'a, "null"': 'a, "null"'}
    models = json.dumps(dict.fromkeys(cells, "p"))
    project.write("fraud.yaml", project.read("fraud.yaml").replace("{detector: p}", models))
    project.run("build", "fraud.yaml")
    content, rows = table(project)

    assert {row["model"] for row in rows} == set(cells.values())
    assert content.startswith(b"\xef\xbb\xbf")
