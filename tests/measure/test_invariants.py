"""What must hold for every declared metric, so that a new one arrives tested."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.stats.metrics import BINARY, MULTICLASS
from reportgen.stats.tasks import TASKS
from tests.measure.samples import (
    BINARY_SPEC,
    CLASS_SPEC,
    CLASSES,
    assert_same_figures,
    evaluate,
    patients,
    scored,
    specimens,
)

THRESHOLDS = [
    0.5,
    {"name": "f1", "maximize": "f1", "chosen_on": "test"},
    {"name": "screen", "min_sensitivity": 0.9, "chosen_on": "test"},
    {"name": "cheap", "minimize": "cost", "chosen_on": "test"},
    {"name": "budget", "top": 40},
]
COSTS = {"false_positive": 1, "false_negative": 4}
TWO = BINARY_SPEC | {
    "models": {"m": "p", "rival": "q"},
    "thresholds": THRESHOLDS,
    "costs": COSTS,
    "max_fpr": 0.2,
}
BOTH_TASKS = pytest.mark.parametrize(
    ("frame", "spec", "declared"),
    [(patients(), TWO, BINARY), (specimens(), CLASS_SPEC | {"top_k": 2}, MULTICLASS)],
    ids=["two", "many"],
)


# These need a second model or dataset, or abstentions.
IN_CONTEXT = ("fixed", "broken", "psi", "data_age", "answered_share")


def metric_of(row, results):
    return TASKS[results.task].metric(row.metric, row.class_name)


def assert_sound(results):
    tables = (results.baselines, results.deployment, results.leads, results.gaps, results.slice_differences)
    for row in itertools.chain(results.rows, *tables):
        metric = metric_of(row, results)
        low, high = metric.bounds
        if row.value is None:
            assert row.note, row
            assert (row.lower, row.upper, row.p_value) == (None, None, None), row
        elif row.lower is not None:
            assert row.lower <= row.value <= row.upper, row
            assert (
                low <= row.lower and row.upper <= high if not row.versus else abs(row.value) <= high - low
            ), row
    for row in results.rows:
        if row.value is not None and row.metric != "roc_auc_delong":
            assert (row.lower is not None) == metric_of(row, results).has_interval, row


@BOTH_TASKS
def test_every_metric_is_reported_in_range_and_inside_its_interval(frame, spec, declared):
    results = evaluate(frame, spec)

    assert {row.metric for row in results.rows if row.value is not None} >= set(declared) - {*IN_CONTEXT}
    assert_sound(results)


@BOTH_TASKS
def test_row_order_changes_neither_estimate_nor_interval(frame, spec, declared):
    assert_same_figures(evaluate(frame, spec), evaluate(frame.sample(frac=1, random_state=0), spec))


@BOTH_TASKS
def test_whole_weights_equal_repeated_rows(frame, spec, declared):
    weighted, repeated = (
        evaluate(frame, spec, weight="w"),
        evaluate(frame.loc[frame.index.repeat(frame.w)], spec),
    )

    for row, other in zip(
        weighted.rows + weighted.baselines, repeated.rows + repeated.baselines, strict=True
    ):
        if metric_of(row, weighted).kind not in ("classical", "data") and other.value is not None:
            assert (row.key, row.value) == (other.key, pytest.approx(other.value, rel=1e-8, abs=1e-12))


@BOTH_TASKS
@pytest.mark.parametrize("factor", [1e-14, 1e14])
def test_the_scale_of_the_weights_changes_only_the_counts(frame, spec, declared, factor):
    spec = spec | ({"thresholds": THRESHOLDS[:-1]} if "thresholds" in spec else {})
    plain, scaled = (evaluate(frame.assign(w=frame.w * times), spec, weight="w") for times in (1, factor))

    for row, other in zip(plain.rows, scaled.rows, strict=True):
        if metric_of(row, plain).kind != "count" and row.lower is not None:
            assert (other.value, other.upper) == pytest.approx((row.value, row.upper), rel=1e-3, abs=1e-6), (
                row
            )


# What a metric becomes when the other class is called positive and given the probability 1 - p.
MIRRORED = {"tp": "tn", "fp": "fn", "sensitivity": "specificity", "precision": "npv", "fpr": "fnr"}
MIRRORED |= {after: before for before, after in MIRRORED.items()}
TRANSFORMED = {
    "prevalence": lambda rows: 1 - rows["prevalence"],
    "detection_prevalence": lambda rows: 1 - rows["detection_prevalence"],
    "cleared_share": lambda rows: 1 - rows["cleared_share"],
    "lift": lambda rows: rows["npv"] / (1 - rows["prevalence"]),
    "detection_rate": lambda rows: rows["accuracy"] - rows["detection_rate"],
    "lr_positive": lambda rows: 1 / rows["lr_negative"],
    "lr_negative": lambda rows: 1 / rows["lr_positive"],
    "calibration_intercept": lambda rows: -rows["calibration_intercept"],
}
ABOUT_ONE_CLASS = (
    "f1",
    "average_precision",
    "observed_expected",
    "partial_auc",
    "ece",
    "net_benefit",
    *IN_CONTEXT,
)


@pytest.fixture(scope="module")
def both_ways():
    frame = patients().query("p != 0.5")
    swapped = {
        "positive_class": "well",
        "negative_class": "sick",
        "costs": {"false_positive": 4, "false_negative": 1},
    }
    runs = evaluate(frame, costs=COSTS), evaluate(frame.assign(p=1 - frame.p), **swapped)
    return [{row.metric: row.value for row in results.rows} for results in runs]


@pytest.mark.parametrize("name", [name for name in BINARY if name not in ABOUT_ONE_CLASS])
def test_swapping_the_classes_mirrors_the_metric(name, both_ways):
    before, after = both_ways
    expected = TRANSFORMED[name](before) if name in TRANSFORMED else before[MIRRORED.get(name, name)]

    assert after[name] == pytest.approx(expected)


def test_the_names_of_two_classes_do_not_matter():
    frame = patients()
    renamed = frame.assign(y=frame.y.map({"sick": "well", "well": "sick"}))

    assert_same_figures(
        evaluate(frame, TWO), evaluate(renamed, TWO, positive_class="well", negative_class="sick")
    )


def test_the_order_of_many_classes_does_not_matter():
    plain, turned = (evaluate(specimens(), CLASS_SPEC, classes=order) for order in (CLASSES, CLASSES[::-1]))

    assert {key: row.value for key, row in turned.by_key.items()} == pytest.approx(
        {key: row.value for key, row in plain.by_key.items()}
    )


def test_lower_is_the_mirror_image_of_higher():
    frame = patients()
    higher = evaluate(
        frame, TWO, models={"m": {"score": "p", "probability": False}}, thresholds=THRESHOLDS[1:]
    )
    lower = evaluate(
        frame.assign(p=-frame.p),
        TWO,
        models={"m": {"score": "p", "direction": "lower"}},
        thresholds=THRESHOLDS[1:],
    )

    for row, other in zip(higher.rows, lower.rows, strict=True):
        assert other.value == pytest.approx(-row.value if row.metric == "cutoff" else row.value)


ROWS = st.tuples(
    st.booleans(),
    st.sampled_from([0, 1, 0.5, 1e-300, 1 - 1e-16]) | st.floats(0, 1),
    st.sampled_from([1, 0.001, 2.5, 1000]),
    st.integers(0, 2),
)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    rows=st.lists(ROWS, min_size=1, max_size=12),
    design=st.sampled_from([{}, {"weight": "w"}, {"cluster": "group"}, {"deployment_prevalence": 0.01}]),
    method=st.sampled_from(["smoothed", "percentile"]),
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_few_rows_give_sound_figures(rows, design, method):
    labels, scores, weights, groups = zip(*rows, strict=True)
    frame = scored(labels, np.array(scores, float), q=np.array(scores[::-1], float), w=weights, group=groups)

    assert_sound(
        evaluate(frame, TWO, slices=["group"], min_slice_rows=2, bootstrap={"method": method}, **design)
    )


@settings(max_examples=25, deadline=None, derandomize=True)
@given(rows=st.integers(1, 12), seed=st.integers(0, 99), method=st.sampled_from(["smoothed", "percentile"]))
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_few_rows_of_many_classes_give_sound_figures(rows, seed, method):
    frame = specimens(rows, seed).assign(guess="a")
    models = CLASS_SPEC["models"] | {"rule": {"prediction": "guess"}}

    assert_sound(
        evaluate(
            frame, CLASS_SPEC, models=models, slices=["w"], min_slice_rows=2, bootstrap={"method": method}
        )
    )
