"""The examples give the figures that their sources print, to the digits printed."""

import runpy
from functools import cache
from pathlib import Path
from statistics import mean

import pandas as pd
import pytest
import yaml
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen.results.rows import Key

SPECS = Path(__file__).parents[1] / "specs"


@cache
def example(name):
    return reportgen.evaluate(SPECS / f"{name}.yaml")


def rows(name, dataset, model, threshold=None):
    by_key = example(name).by_key
    return lambda metric: by_key[Key(metric, dataset, model, threshold)]


def counts(row):
    return [row(cell).value for cell in ("tp", "fp", "fn", "tn")]


@pytest.mark.parametrize("name", sorted(path.stem for path in SPECS.glob("*.yaml")))
def test_every_check_passes(name):
    assert example(name).verdict in (None, "pass")


def test_iris():
    row = rows("iris", "flowers", "probit", "0.5")
    printed = {
        "precision": 0.9583,
        "sensitivity": 0.92,
        "specificity": 0.98,
        "f1": 0.9388,
        "balanced_accuracy": 0.95,
    }

    assert counts(row) == [46, 2, 4, 98]
    assert {metric: round(row(metric).value, 4) for metric in printed} == printed
    assert rows("iris", "flowers", "probit")("roc_auc").value == pytest.approx(0.9902)
    assert rows("iris", "flowers", "probit", "catch 90%")("fpr").value == pytest.approx(0.01)
    assert rows("iris", "flowers", "probit", "catch all")("fpr").value == pytest.approx(0.22)


def test_cimp_has_the_true_counts():
    train, test = (rows("cimp", dataset, "model") for dataset in ("train", "test"))

    assert (counts(train), counts(test)) == ([65, 2, 0, 63], [27, 2, 0, 25])
    assert test("sensitivity").lower < test("sensitivity").value == 1


def test_cimp_as_printed():
    row = rows("cimp_as_printed", "test", "model")
    exact = row("accuracy_exact")
    printed = {"kappa": 0.9259, "no_information_rate": 0.537, "sensitivity": 0.931, "specificity": 1}
    printed |= {"precision": 1, "npv": 0.9259, "detection_rate": 0.5, "balanced_accuracy": 0.9655}

    assert [round(part, 4) for part in (exact.value, exact.lower, exact.upper)] == [0.963, 0.8725, 0.9955]
    assert {metric: round(row(metric).value, 4) for metric in printed} == printed
    assert f"{row('accuracy_vs_nir').p_value:.4g}" == "2.924e-12"
    assert round(row("mcnemar").p_value, 4) == 0.4795


def test_the_charlatan_is_more_accurate_and_of_no_use():
    constant, screening = (rows("charlatan", "patients", model) for model in ("always no", "screening"))

    assert (constant("accuracy").value, constant("balanced_accuracy").value) == (0.99, 0.5)
    assert screening("accuracy").value == pytest.approx((45 + 4554) / 5000)
    assert screening("balanced_accuracy").value == pytest.approx((0.9 + 0.92) / 2)


def test_the_reversed_charlatan_also_fools_f1():
    row = rows("charlatan_reversed", "patients", "always yes")

    assert counts(row) == [90, 10, 0, 0]
    assert (row("accuracy").value, row("balanced_accuracy").value, round(row("f1").value, 2)) == (
        0.9,
        0.5,
        0.95,
    )


def test_cells_and_jobs_agree_with_r():
    assert rows("cells", "train", "knn")("roc_auc").value == pytest.approx(0.920917851181142)
    assert rows("jobs", "folds", "lda")("kappa").value == pytest.approx(0.508248428444457)


def test_derived_files_are_what_their_script_writes(tmp_path):
    runpy.run_path(str(SPECS / "data/derive.py"))["derive"](tmp_path)
    written = {path.name: path.read_text() for path in tmp_path.iterdir()}

    assert len(written) == 4
    assert written == {name: (SPECS / "data" / name).read_text() for name in written}


def test_the_mortgage_checks_would_fail_at_a_lower_cut():
    spec = yaml.safe_load((SPECS / "mortgages.yaml").read_text(encoding="utf-8"))
    spec["thresholds"] = [0.2]
    spec["datasets"] = {"applications": str(SPECS / "data/mortgages.csv")}
    false_alarms, _, four_fifths = reportgen.evaluate(spec).checks
    frame = pd.read_csv(SPECS / "data/mortgages.csv").assign(flagged=lambda f: f.p_denied > 0.2)
    wrongly = frame[frame.outcome == "approved"].groupby("race").flagged.mean()
    cleared = 1 - frame.groupby("race").flagged.mean()

    assert (false_alarms.verdict, four_fifths.verdict) == ("fail", "fail")
    assert false_alarms.row.value == pytest.approx(wrongly["Black"] - wrongly["other"])
    assert four_fifths.row.value == pytest.approx(cleared["Black"] / cleared["other"])


def test_flights_by_month_agree_with_scikit_learn():
    frame = pd.read_csv(SPECS / "data/flights.csv").dropna()
    found = example("flights").period_rows()

    for month, flights in frame.groupby(frame.date.str[:7]):
        expected = roc_auc_score(flights.arrival == "late", flights.p_late)
        assert found[f"date={month}", "roc_auc"].value == pytest.approx(expected)


def test_tumours_count_once_and_their_folds_agree_with_scikit_learn():
    folds = pd.read_csv(SPECS / "data/tumours.csv").groupby(["repeat", "fold"])
    aucs = [roc_auc_score(fold.diagnosis == "malignant", fold.p_regression) for _, fold in folds]

    assert example("tumours").reported[Key("roc_auc", "folds", "regression")].value == pytest.approx(
        mean(aucs)
    )
    assert sum(counts(rows("tumours", "folds", "regression", "0.5"))) == pytest.approx(569)


def test_the_workers_example_goes_from_a_failed_check_to_a_segment_and_a_mend():
    results, men = example("workers"), pd.read_csv(SPECS / "data/workers.csv")
    for condition in results.segments[0].conditions:
        above, up_to = condition.above or -99, condition.up_to or 99
        men = men[men[condition.column].between(above, up_to, inclusive="right")]
    first, mended = (roc_auc_score(men.hours == "part-time", men[p]) for p in ("p_first", "p_mended"))

    assert [check.verdict for check in results.checks] == ["fail", "pass"]
    assert first < 0.5 < 0.7 < mended
