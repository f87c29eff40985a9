import numpy as np
import pandas as pd
import pytest
from scipy import stats

import reportgen
from tests.measure.samples import evaluate, patients


def judged(*checks, tp=90, fn=10):
    """The Jeffreys interval for 90 of 100 is 0.83 to 0.95."""
    table = {"test": {"counts": {"tp": tp, "fn": fn, "fp": 0, "tn": 50}}}
    return reportgen.evaluate(
        {"datasets": table, "checks": [{"metric": "recall"} | check for check in checks]}
    )


@pytest.mark.parametrize(
    ("check", "verdict"),
    [
        ({"min": 0.8}, "pass"),
        ({"min": 0.86}, "inconclusive"),
        ({"min": 0.93}, "inconclusive"),
        ({"min": 0.97}, "fail"),
        ({"max": 0.97}, "pass"),
        ({"max": 0.8}, "fail"),
        ({"min": 0.8, "max": 0.92}, "inconclusive"),
        ({"min": 0.9, "judge": "estimate"}, "pass"),
        ({"min": 0.91, "judge": "estimate"}, "fail"),
        ({"min": 0.93, "judge": "alarm"}, "pass"),
        ({"min": 0.97, "judge": "alarm"}, "fail"),
        ({"metric": "rows", "min": 151}, "fail"),
        ({"metric": "lr_positive", "min": 1}, "inconclusive"),
    ],
)
def test_a_check_is_judged_by_its_whole_interval(check, verdict):
    assert judged(check).verdict == verdict


def test_the_verdict_is_the_worst_check():
    assert judged().verdict is None
    assert judged({"min": 0.8}, {"min": 0.86}).verdict == "inconclusive"
    assert judged({"min": 0.86}, {"min": 0.97}, {"min": 0.8}).verdict == "fail"


@pytest.mark.parametrize(
    ("tp", "fn", "bound"), [(90, 10, 0.87), (90, 10, 0.93), (30, 20, 0.5), (400, 100, 0.82)]
)
def test_the_rows_that_it_suggests_settle_it_about_four_times_in_five(tp, fn, bound):
    suggested = judged({"min": bound}, tp=tp, fn=fn).checks[0].rows_to_settle
    positives = round(suggested * (tp + fn) / (tp + fn + 50))
    caught = np.arange(positives + 1)
    below = stats.beta.cdf(bound, caught + 0.5, positives - caught + 0.5)

    assert 0.72 < stats.binom.pmf(caught, positives, tp / (tp + fn)) @ (np.abs(below - 0.5) > 0.475) < 0.92


def test_the_rows_are_given_however_many_unless_no_number_would_do():
    # (1.96 + 0.84)² × 0.9 × 0.1 / 0.0001² positives, which are two thirds of the rows.
    assert judged({"min": 0.8999}).checks[0].rows_to_settle == pytest.approx(1.06e8, rel=0.5)
    assert judged({"min": 0.9}).checks[0].rows_to_settle is None


def test_a_warning_is_judged_and_leaves_the_verdict_alone():
    results = judged({"min": 0.97, "level": "warning", "name": "Stretch", "note": "Ask"}, {"min": 0.8})
    check = results.checks[0]

    assert (results.verdict, check.verdict, check.name, check.note) == ("pass", "fail", "Stretch", "Ask")
    assert check.message.startswith("Stretch: Sensitivity is 90.0%")


@pytest.mark.parametrize(("blank_rate", "verdict"), [(0.1, "pass"), (0.6, "inconclusive")])
def test_a_gap_cannot_pass_by_leaving_out_the_rows_with_no_group(blank_rate, verdict):
    place = np.arange(6000)
    race = np.array(["a", "b", None])[place % 3]
    is_flagged = place // 6 % 10 < 10 * np.where(place % 3 == 2, blank_rate, 0.1)
    frame = pd.DataFrame({"y": place // 3 % 2, "says": is_flagged * 1, "race": race})
    spec = {"label": "y", "positive_class": 1, "models": {"m": {"prediction": "says"}}, "slices": ["race"]}
    checks = [
        {"metric": "fpr", "gap": "race", "max": 0.1},
        {"metric": "specificity", "ratio": "race", "min": 0.8},
    ]
    results = reportgen.evaluate(spec | {"checks": checks}, data={"test": frame})

    assert [(check.verdict, check.left_out) for check in results.checks] == [(verdict, ["race=(blank)"])] * 2


def test_every_class_can_be_checked_at_once():
    label = np.arange(900) % 3
    frame = pd.DataFrame({"y": label, "says": np.where((label == 2) & (np.arange(900) % 2 == 0), 0, label)})
    spec = {"label": "y", "models": {"m": {"prediction": "says"}}}
    checks = [{"metric": "sensitivity", "class": "*", "min": 0.8}]
    results = reportgen.evaluate(spec | {"checks": checks}, data={"test": frame})

    assert [(check.row.class_name, check.row.value, check.verdict) for check in results.checks] == [
        ("0", 1, "pass"),
        ("1", 1, "pass"),
        ("2", 0.5, "fail"),
    ]


def test_a_slice_is_matched_like_a_class_and_an_absent_one_is_inconclusive():
    alarm = {"metric": "auc", "min": 0.6, "judge": "alarm"}
    checks = [alarm | {"slice": f"region={value}"} for value in (" WEST", "east")]
    results = evaluate(patients(), slices=["region"], checks=checks)

    assert [(check.row.slice, check.verdict) for check in results.checks] == [
        ("region=west", "pass"),
        ("region=east", "inconclusive"),
    ]


def test_models_can_be_compared_within_a_slice():
    check = {"metric": "auc", "model": "m", "versus": "rival", "slice": "region=west", "min": 0}
    results = evaluate(patients(3000), models={"rival": "q", "m": "p"}, slices=["region"], checks=[check])

    assert results.verdict == "pass"


def test_a_check_cannot_pass_on_a_handful_of_replicates():
    with pytest.raises(reportgen.InputError, match="Ask for 39"):
        evaluate(patients(), resamples=38, checks=[{"metric": "auc", "min": 0.6}])
