"""The findings on skill, costs, targets, training and classes, where each is true and where it is not."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen

FEW = {"bootstrap": {"resamples": 200}}


def counted(tp, fp, fn, tn, **keys):
    spec = {"datasets": {"test": {"counts": {"tp": tp, "fp": fp, "fn": fn, "tn": tn}}}}
    return reportgen.evaluate(spec | FEW | keys)


def verdict(results, id):
    finding = results.finding(id)
    return finding and (finding.answer, finding.reason)


def scores(rng, separation, rows=600, prevalence=0.2):
    y = rng.random(rows) < prevalence
    return pd.DataFrame({"y": y.astype(int), "s": rng.normal(size=rows) + separation * y})


def of_scores(data, **keys):
    spec = {"label": "y", "positive_class": 1, "models": {"m": {"score": "s"}}, "thresholds": [0.5]}
    return reportgen.evaluate(spec | FEW | keys, data=data)


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((90, 50, 10, 850), ("yes", None)),
        ((0, 0, 100, 900), ("no", "same_answers")),
        ((900, 100, 0, 0), ("no", "same_answers")),
        ((10, 600, 90, 300), ("no", "worse_than_chance")),
        # Sensitivity is 15%. With few false alarms, accuracy is above the charlatan's 90%; with more, below.
        ((150, 10, 850, 8990), ("yes", "mostly_imbalance")),
        ((150, 400, 850, 8600), ("yes", "less_accurate")),
        ((400, 100, 600, 8900), ("yes", "partly_imbalance")),
        ((510_000, 490_000, 490_000, 510_000), ("no", "tiny")),
        ((6, 5, 4, 5), ("not_established", None)),
        ((0, 3, 0, 97), ("not_established", "one_class")),
    ],
)
def test_beats_chance(counts, expected):
    assert verdict(counted(*counts), "beats_chance") == expected


@pytest.mark.parametrize(
    ("counts", "keys", "expected", "flags_all"),
    [
        # A miss costs 10 false alarms, so flagging none costs 500 and flagging all 950.
        ((45, 50, 5, 900), {}, ("yes", None), False),
        ((30, 600, 20, 350), {}, ("no", "costs_more"), False),
        ((30, 290, 20, 660), {}, ("not_established", None), False),
        ((45, 50, 5, 900), {"deployment_prevalence": 0.001}, ("no", "costs_more"), False),
        ((300, 50, 200, 450), {}, ("no", "costs_more"), True),
    ],
)
def test_pays_costs(counts, keys, expected, flags_all):
    results = counted(*counts, costs={"false_positive": 1, "false_negative": 10}, **keys)
    assert verdict(results, "pays_costs") == expected
    assert results.finding("pays_costs").details["flags_all"] is flags_all


def test_a_question_that_does_not_apply_is_absent():
    assert [finding.id for finding in counted(90, 50, 10, 850).findings] == ["beats_chance"]
    assert counted(3, 50, 1, 850).finding("few_cases").details == {"cases": 4}


@pytest.mark.parametrize(
    ("separation", "expected"), [(1.5, ("yes", None)), (-1.5, ("no", "backwards")), (0.25, ("yes", "slight"))]
)
def test_separates_classes(separation, expected):
    data = {"test": scores(np.random.default_rng(0), separation, 10_000)}
    assert verdict(of_scores(data), "separates_classes") == expected


def test_noise_is_seldom_taken_for_skill_or_for_a_fall():
    rng, said = np.random.default_rng(0), Counter()
    for _ in range(20):
        results = of_scores(
            {"train": scores(rng, 0), "test": scores(rng, 0)}, datasets={"train": {"role": "train"}}
        )
        said.update(finding.id for finding in results.findings if finding.answer == "yes")
    # Each is wrong once in 40 on average.
    assert max(said.values(), default=0) <= 2


def test_a_fall_from_training_is_found_and_a_copy_cannot_rule_one_out():
    rng, train = np.random.default_rng(0), {"train": {"role": "train"}}
    seen = scores(rng, 2.5)
    assert verdict(
        of_scores({"train": seen, "test": scores(rng, 1)}, datasets=train), "worse_than_training"
    ) == ("yes", None)
    copied = of_scores({"train": seen, "test": seen.copy()}, datasets=train)
    assert copied.finding("worse_than_training") is None
    assert verdict(copied, "optimistic") == ("yes", "trained")


@pytest.mark.parametrize(("separation", "answer"), [(3, "yes"), (2, "not_established"), (1, "no")])
def test_meets_target(separation, answer):
    rng = np.random.default_rng(0)
    results = of_scores(
        {"tuning": scores(rng, 2, 5000), "test": scores(rng, separation)},
        datasets={"tuning": {"role": "validation"}},
        thresholds=[{"name": "safe", "min_sensitivity": 0.8, "chosen_on": "tuning"}],
    )
    assert results.finding("meets_target").answer == answer


def classified(rng, sensitivities, each=80):
    actual = np.repeat(np.arange(len(sensitivities)), each)
    is_right = rng.random(len(actual)) < np.repeat(sensitivities, each)
    frame = pd.DataFrame({"y": actual, "says": np.where(is_right, actual, (actual + 1) % len(sensitivities))})
    spec = {"label": "y", "models": {"m": {"prediction": "says"}}}
    return reportgen.evaluate(spec | FEW, data={"test": frame}).finding("weak_class")


def test_a_weak_class_is_named_and_equal_ones_seldom_are():
    rng = np.random.default_rng(0)
    finding = classified(rng, [0.8, 0.8, 0.4, 0.8, 0.8])
    assert (finding.answer, finding.subjects, finding.details["taken_for"]) == ("yes", ["2"], "3")
    assert sum(classified(rng, [0.8] * 10).answer == "yes" for _ in range(15)) <= 2


def test_results_stored_without_findings_get_them():
    results = reportgen.load(Path(__file__).parents[1] / "publish/format_1.json")
    assert verdict(results, "beats_chance") == ("yes", None)
    assert verdict(results, "pays_costs") == ("not_established", None)
