import pytest

import reportgen
from tests.evaluation.samples import evaluate, patients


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
        ({"metric": "lr_positive", "min": 1}, "inconclusive"),
    ],
)
def test_a_check_is_judged_by_its_whole_interval(check, verdict):
    assert judged(check).verdict == verdict


def test_the_verdict_is_the_worst_check():
    assert judged().verdict is None
    assert judged({"min": 0.8}, {"min": 0.86}).verdict == "inconclusive"
    assert judged({"min": 0.86}, {"min": 0.97}, {"min": 0.8}).verdict == "fail"


@pytest.mark.parametrize(("tp", "fn", "bound"), [(90, 10, 0.87), (90, 10, 0.93), (100, 0, 0.995)])
def test_about_as_many_rows_as_it_says_would_settle_it(tp, fn, bound):
    times = judged({"min": bound}, tp=tp, fn=fn).checks[0].rows_to_settle / (tp + fn + 50)

    def verdict_with(factor):
        return judged({"min": bound}, tp=round(tp * times * factor), fn=round(fn * times * factor)).verdict

    assert verdict_with(0.4) == "inconclusive"
    assert verdict_with(1.5) != "inconclusive"


def test_a_slice_is_matched_like_a_class_and_an_absent_one_is_inconclusive():
    checks = [{"metric": "auc", "min": 0.6, "slice": f"region={value}"} for value in (" WEST", "east")]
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
