"""Chosen cuts against a search of every possible cut in exact arithmetic."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import reportgen
from tests.measure.samples import BINARY_SPEC, cells, evaluate, find, patients, scored


def share(part, whole):
    return Fraction(part) / whole if whole else None


def signed_square_of_mcc(tp, fp, fn, tn):
    return share((tp * tn - fp * fn) * abs(tp * tn - fp * fn), (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))


def at_least(value, floor, merit):
    return merit if value is not None and value >= Fraction(floor) else None


RULES = {
    ("min_sensitivity", "0.75"): lambda tp, fp, fn, tn: at_least(share(tp, tp + fn), "0.75", 0),
    ("min_specificity", "0.6"): lambda tp, fp, fn, tn: at_least(share(tn, tn + fp), "0.6", tp),
    ("min_precision", "0.7"): lambda tp, fp, fn, tn: at_least(share(tp, tp + fp), "0.7", tp),
    ("maximize", "youden_j"): lambda tp, fp, fn, tn: share(tp, tp + fn) + share(tn, tn + fp),
    ("maximize", "balanced_accuracy"): lambda tp, fp, fn, tn: share(tp, tp + fn) + share(tn, tn + fp),
    ("maximize", "f1"): lambda tp, fp, fn, tn: share(2 * tp, 2 * tp + fp + fn),
    ("maximize", "mcc"): signed_square_of_mcc,
    ("minimize", "cost"): lambda tp, fp, fn, tn: -(2 * fp + 3 * fn),
    ("top", "5"): lambda tp, fp, fn, tn: tp + fp if tp + fp <= 5 else None,
    ("top_share", "0.3"): lambda tp, fp, fn, tn: at_least(share(fn + tn, tp + fp + fn + tn), "0.7", tp + fp),
}
THRESHOLDS = [
    {"name": f"{key} {value}", key: value} | ({} if key.startswith("top") else {"chosen_on": "test"})
    for key, value in RULES
]


def search(rows, merit, at_prevalence):
    """(cut, cells) of the best cut, the first from the top among equals; None if there is none."""
    levels = sorted({score for _, score, _ in rows}, reverse=True)
    options = []
    for flagged in range(len(levels) + 1):
        table = [
            sum(w for y, score, w in rows if (y, score in levels[:flagged]) == cell)
            for cell in ((True, True), (False, True), (True, False), (False, False))
        ]
        cut = (levels[flagged - 1] + levels[flagged]) / 2 if 0 < flagged < len(levels) else None
        tp, fp, fn, tn = table
        positive, negative = (
            (Fraction(1, 5 * (tp + fn)), Fraction(4, 5 * (fp + tn))) if at_prevalence else (1, 1)
        )
        if (value := merit(tp * positive, fp * negative, fn * positive, tn * negative)) is not None:
            options.append((value, -flagged, cut, table))
    return max(options)[2:] if options else (None, [None] * 4)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    rows=st.lists(
        st.tuples(st.booleans(), st.integers(0, 12), st.integers(1, 3)), min_size=2, max_size=20
    ).filter(lambda rows: len({label for label, _, _ in rows}) == 2),
    deployed=st.booleans(),
    at_threshold=st.sampled_from(["negative", "positive"]),
)
def test_every_rule_finds_the_best_cut(rows, deployed, at_threshold):
    labels, scores, weights = zip(*rows, strict=True)
    results = evaluate(
        scored(labels, scores, w=weights),
        weight="w",
        thresholds=THRESHOLDS,
        at_threshold=at_threshold,
        costs={"false_positive": 2, "false_negative": 3},
        **({"deployment_prevalence": 0.2} if deployed else {}),
    )

    for (key, value), merit in RULES.items():
        moves_with_prevalence = key == "min_precision" or value in ("f1", "mcc", "cost")
        name = f"{key} {value}"
        found = find(results, "cutoff", name).value, cells(results, name)
        assert found == search(rows, merit, deployed and moves_with_prevalence), name


@pytest.mark.parametrize("precision", [np.float32, np.float64])
@pytest.mark.parametrize("at_threshold", ["negative", "positive"])
@pytest.mark.parametrize("low", [0.3, 0.7])
def test_a_cut_between_neighbouring_floats_still_parts_them(precision, at_threshold, low):
    scores = np.array([np.nextafter(precision(low), precision(1)), low], dtype=precision)
    rule = {"name": "best", "maximize": "youden_j", "chosen_on": "test"}

    assert cells(evaluate(scored([1, 0], scores), thresholds=[rule], at_threshold=at_threshold), "best") == [
        1,
        0,
        0,
        1,
    ]


def test_a_cut_is_carried_to_other_datasets_but_a_budget_is_spent_on_each():
    spec = BINARY_SPEC | {
        "thresholds": [
            {"name": "screen", "min_sensitivity": 1, "chosen_on": "validation"},
            {"name": "budget", "top": 1},
        ]
    }
    data = {
        "validation": scored([1, 1, 0], [0.875, 0.75, 0.25]),
        "test": scored([1, 1, 0], [0.625, 0.5, 0.125]),
    }
    results = reportgen.evaluate(spec, data=data)

    outcomes = {
        (c.dataset, c.threshold): (c.cutoff, c.rows_on_cut, c.optimistic, c.target_held) for c in results.cuts
    }
    assert outcomes == {
        ("validation", "screen"): (0.5, 0, True, True),
        ("test", "screen"): (0.5, 1, False, False),
        ("validation", "budget"): (0.8125, 0, False, None),
        ("test", "budget"): (0.5625, 0, False, None),
    }


def test_flagging_all_has_no_cut_and_is_certain_to_catch_all():
    rule = {"name": "all", "min_sensitivity": 1, "chosen_on": "test"}
    results = evaluate(scored([0, 1, 1], [0.9, 0.5, 0.1]), thresholds=[rule])

    assert (results.cuts[0].flags, find(results, "cutoff", "all").value) == ("all", None)
    assert cells(results, "all") == [2, 1, 0, 0]
    assert find(results, "sensitivity", "all").lower == 1


def test_an_unreachable_target_says_so():
    rule = {"name": "sure", "min_precision": 0.9, "chosen_on": "test"}
    results = evaluate(scored([0, 1, 1], [0.9, 0.5, 0.1]), thresholds=[rule])

    assert results.cuts[0].flags == "unreachable"
    assert {(row.value, row.note) for row in results.rows if row.threshold} == {
        (None, "no cut meets the rule")
    }


@pytest.mark.parametrize("weight", [0.1, 0.3])
def test_equal_fractional_weights_on_many_rows_move_no_cut(weight):
    # Every target falls exactly on a row, so the least drift in a sum of weights shows.
    rows = 1_000_000
    sick = np.arange(rows) % 5 > 0
    scores = np.random.default_rng(0).normal(size=rows) + sick
    thresholds = [
        {"name": "most", "min_sensitivity": 0.9, "chosen_on": "test"},
        {"name": "every", "min_sensitivity": 1, "chosen_on": "test"},
        {"name": "half", "top_share": 0.5},
        {"name": "all", "top_share": 1},
    ]
    results = evaluate(scored(sick, scores, w=weight), resamples=2, weight="w", thresholds=thresholds)

    def rows_in(name):
        return [round(cell / weight) for cell in cells(results, name)]

    assert rows_in("most")[0] == 720_000
    assert rows_in("every")[0] == 800_000
    assert sum(rows_in("half")[:2]) == 500_000
    assert rows_in("all") == [800_000, 200_000, 0, 0]


def guaranteed(rule, target=0.9):
    return [{"name": "safe", rule: target, "confidence": 0.95, "chosen_on": "test"}]


@pytest.mark.parametrize("cases", [29, 45, 46, 500])
@pytest.mark.parametrize(("rule", "error"), [("min_sensitivity", "fn"), ("min_specificity", "fp")])
def test_a_guaranteed_cut_allows_as_many_errors_as_a_tolerance_limit_does(rule, error, cases):
    # The classes alternate, so every error that is allowed is worth making.
    labels = np.arange(2 * cases) % 2 == 0
    results = evaluate(scored(labels, np.arange(2 * cases)), thresholds=guaranteed(rule))
    # The share of a population below its sample's k-th lowest value is Beta(k, n + 1 - k).
    ranks = np.arange(1, cases + 1)
    sure_enough = ranks[stats.beta.cdf(0.1, ranks, cases + 1 - ranks) >= 0.95]

    assert find(results, error, "safe").value == sure_enough.max() - 1


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"thresholds": guaranteed("min_sensitivity")}, "needs 29 positive cases, and 'test' has 28"),
        ({"thresholds": guaranteed("min_specificity", 0.99)}, "needs 299 negative cases, and 'test' has 72"),
        ({"thresholds": guaranteed("min_sensitivity", 0.5), "cluster": "ward"}, "cluster"),
        ({"thresholds": guaranteed("min_sensitivity", 0.5), "weight": "ward"}, "weight"),
    ],
)
def test_a_promise_that_cannot_be_kept_is_refused(spec, message):
    frame = scored(np.arange(100) < 28, np.arange(100), ward=np.arange(100) % 9 + 1)

    with pytest.raises(reportgen.InputError, match=message):
        evaluate(frame, **spec)


def test_a_cut_is_optimistic_on_a_copy_of_the_rows_that_chose_it():
    spec = BINARY_SPEC | {"thresholds": [{"name": "best", "maximize": "f1", "chosen_on": "validation"}]}
    frame = patients()
    data = {"validation": frame, "again": frame[::-1], "test": patients(seed=1)}

    assert {cut.dataset: cut.optimistic for cut in reportgen.evaluate(spec, data=data).cuts} == {
        "validation": True,
        "again": True,
        "test": False,
    }


def test_a_budget_is_spent_on_unlabelled_rows_too():
    frame = scored([1, 0, 1, 0, 0], [0.9, 0.8, 0.7, 0.2, 0.1]).assign(
        y=lambda rows: rows.y.mask(rows.p == 0.8)
    )
    results = evaluate(frame, missing="pending", thresholds=[{"name": "two", "top": 2}])

    assert (results.cuts[0].cutoff, cells(results, "two")) == (0.75, [1, 0, 1, 2])
