"""Real datasets against R's caret and pROC. tests/cases/README.md says how the values were made."""

import csv
from pathlib import Path

import pytest

import reportgen
from reportgen.results.rows import Key

CASES = sorted(path.parent for path in (Path(__file__).parents[1] / "cases").glob("*/expected.csv"))


def test_every_case_is_found():
    assert len(CASES) == 12


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_figures_match_r(case):
    results = reportgen.evaluate(case / "spec.yaml")
    assert len(results.by_key) == len(results.rows)

    with (case / "expected.csv").open(encoding="utf-8", newline="") as file:
        for wanted in csv.DictReader(file):
            key = Key(*(wanted[field.removesuffix("_name")] or None for field in Key._fields))
            row = results.by_key[key]
            for field in ("value", "lower", "upper", "p_value"):
                if wanted[field] == "null":
                    assert getattr(row, field) is None, key
                    assert row.note, key
                elif wanted[field]:
                    is_loose = field == "p_value" or row.metric.startswith("calibration")
                    relative = 1e-6 if is_loose else 1e-9
                    absolute = 0 if field == "p_value" else relative / 1000
                    assert getattr(row, field) == pytest.approx(float(wanted[field]), relative, absolute), key
