"""Which check failed, by how much and since when, from checks whose figures are set here."""

from dataclasses import replace

import pytest

from reportgen.judge.watching import ASKED_NIGHTLY
from reportgen.present.summary import summary_markdown
from reportgen.present.text import plain, sentence_of
from reportgen.present.wording import Wording
from reportgen.results.checks import CheckResult
from reportgen.results.context import Look
from reportgen.results.rows import Row
from reportgen.results.timeline import Timeline
from tests.present.hard_cases import evaluated
from tests.present.reading import page_html, text_of


def check(metric, figures, verdict="fail", judge="interval", slice=None, versus=None, note=None, **fields):
    value, lower, upper = figures
    if slice and slice.startswith("at="):
        fields["period"] = "latest"
    row = Row("test", "model", versus, slice, None, None, metric, value, lower, upper, note=note)
    return CheckResult(row=row, verdict=verdict, judge=judge, **fields)


def with_checks(*checks):
    timeline = Timeline(column="at", by="month", periods=[])
    update = {"checks": list(checks), "verdict": "fail", "timeline": timeline, "look": Look(omit=["trend"])}
    return evaluated("hard_labels").model_copy(update=update)


def said(*checks):
    reasons = Wording(with_checks(*checks)).opening.reasons
    return [plain(sentence_of(words)).replace("\u00a0", " ") for words in reasons]


@pytest.mark.parametrize(
    ("result", "sentence"),
    [
        (
            check("sensitivity", (0.62, 0.55, 0.68), min=0.7, slice="age>=65=yes"),
            "Sensitivity in age>=65 = yes is 62.0% (55.0 to 68.0), 8.0 points below the 70% required.",
        ),
        (
            check("f1", (0.5, 0.4, 0.6), min=0.7, slice="race=White & sex=Female"),
            "F1 in race = White and sex = Female is 50.0% (40.0 to 60.0), 20.0 points below the 70% "
            "required.",
        ),
        (
            check("fpr", (0.14, 0.09, 0.2), max=0.01, slice="race", table="slice_gaps"),
            "Largest gap by race in false positive rate is 14.0 points (9.0 to 20.0), 13.0 points above the "
            "1 point allowed.",
        ),
        (
            check("cleared_share", (0.7, 0.65, 0.75), min=0.8, slice="race", table="slice_ratios"),
            "Ratio by race of lowest to highest cleared share is 0.700 (0.650 to 0.750), 0.100 below the 0.8 "
            "required.",
        ),
        (
            check("roc_auc", (0.7, 0.65, 0.75), min=0.8, slice="at=2026-Q4", since="at=2026-Q2"),
            "AUC in Q4 2026 is 0.700 (0.650 to 0.750), 0.100 below the 0.8 required. It has failed since "
            "Q2 2026.",
        ),
        (
            check(
                "accuracy",
                (-0.09, -0.13, -0.05),
                "fail",
                "alarm",
                "at=2026-W07",
                "baseline",
                min=-0.03,
                table="changes",
            ),
            "Accuracy in week 7 of 2026 is 9.0 points below the baseline (difference −13.0 to −5.0), where "
            "at most 3 points is allowed.",
        ),
        (
            check("roc_auc", (0.01, 0.0, 0.02), versus="old", min=0.05),
            "AUC minus old is +0.010 (0.000 to +0.020), 0.040 below the 0.05 required.",
        ),
        (
            check("psi", (0.31, None, None), "fail", "estimate", versus="train", max=0.1, table="gaps"),
            "PSI against train is 0.310, 0.210 above the 0.1 allowed.",
        ),
        (
            check("rows", (40, None, None), "fail", "estimate", "at=2026-03-14", min=1000),
            "Rows on 14 March 2026 is 40, 960 below the 1,000 required.",
        ),
        (
            check("roc_auc", (0.79999, 0.75, 0.85), "inconclusive", min=0.8),
            "AUC is 0.79999 (0.750 to 0.850), which does not settle whether it is at least 0.8.",
        ),
        (
            check("precision", (None, None, None), "inconclusive", min=0.5, note="no case is flagged"),
            "Precision cannot be judged: no case is flagged.",
        ),
        (
            check("f1", (0.5, 0.4, 0.6), "inconclusive", min=0.45, rows_to_settle=1200, name="<b>Goal"),
            "<b>Goal: F1 is 50.0% (40.0 to 60.0), which does not settle whether it is at least 45%. About "
            "1,200 rows in all would probably settle it, if the estimate holds.",
        ),
        (
            check("data_age", (0, None, None), "fail", "estimate", min=1),
            "The newest row is 0 days old, where the check asks for at least 1.",
        ),
        (
            check("fpr", (0.2, 0.15, 0.3), max=0.1, slice="g", table="slice_gaps", left_out=["g=(small)"]),
            "Largest gap by g in false positive rate is 20.0 points (15.0 to 30.0), 10.0 points above the "
            "10 points allowed. It leaves out g = (small).",
        ),
        (
            check("data_age", (3, None, None), "fail", "estimate", max=2),
            "The newest row is 3 days old, where the check asks for at most 2. Check the export.",
        ),
    ],
)
def test_sentences(result, sentence):
    assert said(result) == [sentence]


def shops(count):
    """Shops 7 and 30 fail, and shop 30 by more."""
    values = [{7: 0.5, 30: 0.4}.get(number, 0.9) for number in range(count)]
    return [
        check(
            "f1",
            (value, value - 0.05, value + 0.05),
            "pass" if value > 0.7 else "fail",
            slice=f"shop={number}",
            min=0.7,
        )
        for number, value in enumerate(values)
    ]


def test_a_check_of_every_slice_is_one_sentence_on_the_worst():
    assert said(*shops(50)) == [
        "F1 in shop = 30 is 40.0% (35.0 to 45.0), 30.0 points below the 70% required. The check fails in 2 "
        "of 50 slices of shop; this is the worst."
    ]


def test_a_failure_in_one_slice_does_not_imply_that_the_others_pass():
    unsettled = check("f1", (0.71, 0.66, 0.76), "inconclusive", slice="shop=new", min=0.7)
    assert said(*shops(10), unsettled)[0].endswith("1 of 11 slices of shop. It is inconclusive in 1 more.")


def test_the_table_sets_a_name_off_and_calls_a_warning_one():
    warning = check("f1", (0.5, 0.4, 0.6), min=0.7, name="Goal", level="warning")
    assert "Goal: F1 at least 70% 50.0% (40.0 to 60.0) Warning fails by 20.0 points" in text_of(
        page_html(with_checks(warning))
    )


@pytest.mark.parametrize(("method", "is_wider"), [(ASKED_NIGHTLY, True), ("non-central χ²", False)])
def test_an_alarm_says_that_its_interval_is_wider_only_if_it_is(method, is_wider):
    alarm = check("roc_auc", (0.8, 0.7, 0.9), "pass", "alarm", "at=2026-03", min=0.75)
    alarm = alarm.model_copy(update={"row": replace(alarm.row, method=method)})
    assert ("its interval is wider" in text_of(page_html(with_checks(alarm)))) == is_wider


def test_failures_come_first_and_passes_are_silent():
    unsettled = check("roc_auc", (0.8, 0.75, 0.85), "inconclusive", min=0.8)
    passed = check("accuracy", (0.8, 0.75, 0.85), "pass", min=0.5)
    failed = check("f1", (0.5, 0.4, 0.6), min=0.7)
    assert [words.split()[0] for words in said(unsettled, passed, failed)] == ["F1", "AUC"]
    assert "- F1 is 50.0%" in summary_markdown(with_checks(unsettled, passed, failed))


def test_of_very_many_checks_the_list_keeps_those_that_fail():
    text = text_of(page_html(with_checks(*reversed(shops(500))))).partition("The 60 checks that fare worst")[
        2
    ]
    assert text.count("at least 70%") == 60
    assert text.count("Fail by") == 2
