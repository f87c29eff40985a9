"""Checks on slices, gaps and periods, and the keys that they rest on."""

import pandas as pd
import pytest

from reportgen.spec.period_names import count_periods, period_name, read_period

GROUPS = """\
slices: [Race, {column: age, bands: [25, 45]}, [race, sex], R&D]
time: {column: at, baseline: 2026-q1}
"""


def check(load, keys, more=GROUPS):
    return load(f"checks: [{{{keys}}}]\n{more}").spec.checks[0]


@pytest.mark.parametrize(
    ("keys", "settled"),
    [
        ("metric: fpr, gap: RACE, max: 0.05", {"gap": "Race", "threshold": "0.5"}),
        (
            "metric: selection_rate, ratio: sex&race, min: 0.8",
            {"ratio": "Race & sex", "metric": "detection_prevalence"},
        ),
        ("metric: f1, slice: race = *, min: 0.7", {"slice": "Race=*"}),
        ("metric: f1, slice: sex & race=*, min: 0.7", {"slice": "Race & sex=*"}),
        ("metric: f1, slice: race=* & sex=*, min: 0.7", {"slice": "Race & sex=*"}),
        ("metric: f1, slice: sex=F&race=A & B, min: 0.7", {"slice": "Race=A & B & sex=F"}),
        ("metric: f1, slice: r&d=a=b, min: 0.7", {"slice": "R&D=a=b"}),
        ("metric: f1, slice: age=Under 25, versus: old, min: -0.1", {"slice": "age=under 25"}),
        ("metric: auc, period: 2026-3, min: 0.8", {"period": "2026-03", "since": None, "threshold": None}),
        ("metric: auc, since: Baseline, min: -0.03, judge: alarm", {"period": "latest", "since": "baseline"}),
        ("metric: psi, since: train, max: 0.1, judge: estimate", {"period": None, "since": "train"}),
        ("metric: rows, period: latest, min: 1000", {"judge": "estimate", "threshold": None}),
        ("metric: labelled_share, min: 50%, judge: alarm", {"judge": "alarm"}),
        ("metric: broken, versus: old, max: 5, judge: estimate", {"threshold": "0.5"}),
    ],
)
def test_checks_are_settled(load, keys, settled):
    assert check(load, keys).model_dump().items() >= settled.items()


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("metric: fpr, gap: rce, max: 0.1", 'Did you mean "Race"?'),
        ("metric: fpr, gap: sex, max: 0.1", "under `slices`"),
        ("metric: fpr, gap: race, max: -0.1", "range of a gap"),
        ("metric: fpr, ratio: race, min: 80", "write 0.8"),
        ("metric: mcc, ratio: race, min: 0.8", "negative"),
        ("metric: fpr, gap: race, ratio: race, max: 0.1", "cannot be combined"),
        ("metric: fpr, gap: race, period: latest, max: 0.1", "cannot be combined"),
        ("metric: fpr, versus: old, since: previous, max: 0.1", "cannot be combined"),
        ("metric: fpr, slice: age=25-45, max: 0.1", '"25 to 45"'),
        ("metric: fpr, slice: race=* & sex=F, max: 0.1", "Race & sex=*"),
        ("metric: fpr, slice: race=A & age=under 25, max: 0.1", "not crossed"),
        ("metric: fpr, period: 2026-03-14, max: 0.1", "a month such as 2026-03"),
        ("metric: fpr, period: 2026-13, max: 0.1", "not one of the periods"),
        ("metric: fpr, period: latest, dataset: val, max: 0.1", "headline's dataset"),
        ("metric: fpr, since: basline, max: 0.1", 'Did you mean "baseline"?'),
        ("metric: fpr, since: test, max: 0.1", "itself"),
        ("metric: fpr, since: train, period: latest, max: 0.1", "`baseline`"),
        ("metric: psi, max: 0.1, judge: estimate", "`since"),
        ("metric: psi, since: train, max: 0.1", "`judge: estimate`"),
        ("metric: psi, since: train, model: rule, max: 0.1, judge: alarm", "needs scores"),
        ("metric: fixed, min: 1, judge: estimate", "`versus"),
        ("metric: fixed, versus: old, slice: race=*, min: 1, judge: estimate", "whole dataset"),
        ("metric: tp, since: previous, min: 0, judge: estimate", "not given for tp"),
        ("metric: answered_share, model: rule, class: sick, min: 0.5, judge: estimate", "`abstain`"),
        ("metric: partial_auc, min: 0.5", "`max_fpr"),
    ],
)
def test_checks_that_could_never_be_judged(refusal, keys, words):
    problems = refusal(f"checks: [{{{keys}}}]\n{GROUPS}")

    assert all(problem.startswith("spec.yaml:8: ") and words in problem for problem in problems)


def test_periods_need_a_column_or_a_history(load, refusal):
    keys = "metric: auc, since: previous, period: 2026-03-14, min: 0"

    assert "no periods" in refusal(f"checks: [{{{keys}}}]")[0]
    assert check(load, keys, "history: true").period == "2026-03-14"
    assert "headline's model" in refusal(f"checks: [{{{keys}, model: old}}]\nhistory: true")[0]


@pytest.mark.parametrize(
    ("time", "baseline"),
    [
        ("{column: at, baseline: 2026-q1}", "2026-03"),
        ("{column: at, by: week, baseline: 2026-03-14}", "2026-W11"),
        ("{baseline: 2026-02}\nhistory: true", "2026-02-28"),
        ("{baseline: train}", "train"),
    ],
)
def test_the_baseline_is_named_as_the_periods_are(load, time, baseline):
    assert load(f"time: {time}").spec.time.baseline == baseline


def test_margins_are_keyed_by_id(load):
    assert load("margins: {AUC: 3%, recall: 0.1}").spec.margins == {"roc_auc": 0.03, "sensitivity": 0.1}


@pytest.mark.parametrize(
    ("by", "frequency"), {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}.items()
)
def test_periods_are_those_of_pandas(by, frequency):
    days = pd.date_range("2020-12-20", "2022-01-10", freq="5D")

    for day, period in zip(days.date, days.to_period(frequency), strict=True):
        assert read_period(period_name(day, by)) == (by, period.start_time.date(), period.end_time.date())
        assert count_periods(days.date[0], day, by) == len(pd.period_range(days[0], day, freq=frequency))


@pytest.mark.parametrize("time", ["{column: at, labels_after: 7}", "{labels_after: 7}\nhistory: true"])
def test_labels_that_take_time_may_be_blank(load, time):
    assert load(f"time: {time}").spec.missing == "pending"
    assert load(f"time: {time}\nmissing: drop").spec.missing == "drop"
