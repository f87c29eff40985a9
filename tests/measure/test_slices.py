"""Slices, bands and crosses: their own figures, and their differences, gaps and ratios."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics as sk
from statsmodels.stats.proportion import confint_proportions_2indep

from reportgen.results.rows import Key, by_key
from reportgen.stats.disparity import disparities
from reportgen.stats.intervals import Interval
from tests.measure.samples import CLASS_SPEC, evaluate, find, patients, scored, specimens

FRAME = patients(1500)


def row_of(table, metric, slice, threshold="0.5", versus=None):
    return by_key(table)[Key(metric, "test", "m", threshold, versus, slice)]


def false_alarms(frame):
    flagged = frame.query("y == 'well'").p > 0.5
    return flagged.sum(), len(flagged)


@pytest.mark.parametrize(
    ("frame", "spec"),
    [
        (patients(), {"max_fpr": 0.2}),
        (patients(decimals=9), {"weight": "w", "max_fpr": 0.2}),
        (patients(decimals=1), {"weight": "w"}),
        (patients().assign(p=lambda f: f.p.mask(f.index % 40 == 0, 0)), {}),
        (specimens().assign(region=["west", "east"] * 200), {"base": CLASS_SPEC, "weight": "w", "top_k": 2}),
    ],
    ids=["plain", "weights", "ties", "certain and wrong", "many classes"],
)
def test_a_slice_has_the_figures_of_its_rows_alone(frame, spec):
    sliced, alone = (
        evaluate(frame, slices=["region"], **spec),
        evaluate(frame.query("region == 'west'"), **spec),
    )
    whole_only = ("cutoff", "ece") if "base" in spec else ("cutoff",)

    def values(rows, part):
        return {
            r.key._replace(slice=None): r.value
            for r in rows
            if r.slice == part and r.metric not in whole_only
        }

    assert values(sliced.rows, "region=west") == pytest.approx(values(alone.rows, None))
    charlatan = [row for row in alone.baselines if row.model == "charlatan"]
    assert values(sliced.baselines, "region=west") == pytest.approx(values(charlatan, None))


def test_a_large_slice_has_about_the_intervals_of_its_rows_alone():
    frame = patients(6000, decimals=6)
    sliced = evaluate(frame, resamples=2000, slices=["region"])
    for row in evaluate(frame.query("region == 'west'"), resamples=2000).rows:
        if row.lower is not None:
            own = sliced.by_key[row.key._replace(slice="region=west")]
            assert own.upper - own.lower == pytest.approx(row.upper - row.lower, rel=0.2), row.metric


def test_a_slice_with_one_class_says_so():
    frame = patients().assign(region=lambda f: f.region.mask((f.y == "well") & (f.ward < 5), "island"))

    assert (
        find(evaluate(frame, slices=["region"]), "roc_auc", slice="region=island").note
        == "only one class occurs"
    )


def test_bands_and_crosses_hold_the_rows_that_their_keys_name():
    results = evaluate(FRAME, slices=[{"column": "ward", "bands": [50, 100]}, ["ward", "region"]])
    rows = FRAME.query("50 <= ward < 100 and region == 'west'")

    assert [info.value for info in results.slices[:3]] == ["under 50", "50 to 100", "100 and over"]
    assert find(results, "roc_auc", slice="ward=50 to 100 & region=west").value == pytest.approx(
        sk.roc_auc_score(rows.y == "sick", rows.p)
    )


def test_the_rest_pools_counts_but_averages_rankings():
    table = evaluate(FRAME, resamples=4000, slices=["region"]).slice_differences
    own, rest = FRAME.query("region == 'west'"), FRAME.query("region != 'west'")
    aucs = {name: sk.roc_auc_score(rows.y == "sick", rows.p) for name, rows in FRAME.groupby("region")}
    positives = rest.query("y == 'sick'").region.value_counts()
    (first, n), (second, m) = false_alarms(own), false_alarms(rest)

    row = row_of(table, "fpr", "region=west", versus="rest")
    assert row.value == pytest.approx(first / n - second / m)
    assert (row.lower, row.upper) == pytest.approx(confint_proportions_2indep(first, n, second, m), abs=0.007)
    assert row_of(table, "roc_auc", "region=west", None, "rest").value == pytest.approx(
        aucs["west"] - np.average([aucs[name] for name in positives.index], weights=positives)
    )


def test_a_reference_is_contrasted_beside_the_rest():
    table = evaluate(FRAME, slices=[{"column": "region", "reference": "NORTH"}]).slice_differences

    assert {(row.slice, row.versus) for row in table} == {
        ("region=south", "region=north"),
        ("region=west", "region=north"),
        *((f"region={name}", "rest") for name in ("north", "south", "west")),
    }


def test_clusters_that_span_slices_pair_them():
    rows = patients(300).assign(person=range(300))
    twice = pd.concat([rows.assign(eye="left"), rows.assign(eye="right")])

    def width(**design):
        row = row_of(
            evaluate(twice, slices=["eye"], **design).slice_differences, "accuracy", "eye=left", versus="rest"
        )
        return row.upper - row.lower

    assert width(cluster="person") < width() / 3


def test_gaps_and_ratios_leave_out_blank_slices():
    frame = FRAME.assign(region=FRAME.region.mask((FRAME.p > 0.8) & (FRAME.ward < 60), ""))
    results = evaluate(frame, slices=["region"])
    rates = [np.divide(*false_alarms(rows)) for name, rows in frame.groupby("region") if name]

    assert row_of(results.slice_gaps, "fpr", "region").value == pytest.approx(max(rates) - min(rates))
    assert row_of(results.slice_ratios, "fpr", "region").value == pytest.approx(min(rates) / max(rates))


@pytest.mark.parametrize(
    ("rates", "size"), [([0.2] * 2, 100), ([0.2] * 50, 100), ([0.03] * 20, 40), ([0.1, 0.2, 0.3, 0.3], 200)]
)
def test_the_gap_and_the_ratio_are_covered_even_when_there_is_none(rates, size):
    hits = np.random.default_rng(0).binomial(size, rates, (1000, len(rates)))
    lower, upper = (stats.beta.ppf(tail, hits + 0.5, size - hits + 0.5) for tail in (0.025, 0.975))
    gap, ratio = disparities(Interval(hits / size, lower * (hits > 0), upper), (0, 1), 0.95)

    for found, truth in ((gap, max(rates) - min(rates)), (ratio, min(rates) / max(rates))):
        assert np.mean((found.lower <= truth) & (truth <= found.upper)) >= 0.93


def test_checks_take_gaps_ratios_and_every_slice():
    frame = FRAME.assign(p=FRAME.p.mask(FRAME.region == "west", FRAME.p**0.3))
    checks = [
        {"metric": "fpr", "gap": "region", "max": 0.05},
        {"metric": "cleared_share", "ratio": "region", "min": 0.1},
        {"metric": "specificity", "slice": "region=*", "min": 0.7},
    ]

    assert [
        (c.table, c.row.slice, c.verdict) for c in evaluate(frame, slices=["region"], checks=checks).checks
    ] == [
        ("slice_gaps", "region", "fail"),
        ("slice_ratios", "region", "pass"),
        ("metrics", "region=north", "pass"),
        ("metrics", "region=south", "pass"),
        ("metrics", "region=west", "fail"),
    ]


def test_models_are_compared_within_every_slice_and_by_delong_where_a_check_asks():
    spec = {"models": {"rival": "q", "m": "p"}}
    check = {"metric": "roc_auc_delong", "versus": "rival", "slice": "region=west", "min": -1}
    sliced = evaluate(FRAME, slices=["region"], checks=[check], **spec)
    alone = evaluate(FRAME.query("region == 'west'"), **spec)

    for metric in ("roc_auc", "roc_auc_delong"):
        own, expected = (
            find(sliced, metric, versus="rival", slice="region=west"),
            find(alone, metric, versus="rival"),
        )
        assert (own.value, own.p_value) == pytest.approx((expected.value, expected.p_value))


def test_groups_whose_weights_differ_by_many_digits_keep_their_own():
    frame = scored(
        FRAME.y == "sick", FRAME.p, region=FRAME.region, w=np.where(FRAME.region == "north", 1e9, 0.1)
    )
    rows = FRAME.query("region == 'west'")

    assert find(
        evaluate(frame, slices=["region"], weight="w"), "roc_auc", slice="region=west"
    ).value == pytest.approx(sk.roc_auc_score(rows.y == "sick", rows.p), rel=1e-9)


def test_a_slice_far_below_the_rest_has_the_p_value_of_the_likelihood_ratio_test():
    caught = np.repeat([1, 0, 1, 0], [60, 40, 850, 150])
    frame = scored(np.ones(1100), caught * 0.9, site=np.repeat(["weak", "usual"], [100, 1000]))
    table = evaluate(frame, resamples=20_000, slices=["site"]).slice_differences

    row = next(r for r in table if (r.metric, r.slice) == ("sensitivity", "site=weak"))
    expected = stats.chi2_contingency(
        [[60, 40], [850, 150]], correction=False, lambda_="log-likelihood"
    ).pvalue
    assert stats.norm.isf(row.p_value / 2) == pytest.approx(stats.norm.isf(expected / 2), rel=0.04)


def test_of_very_many_classes_a_slice_shows_those_that_it_has_enough_of_or_that_a_check_names():
    actual = np.r_[np.zeros(60, int), np.arange(25).repeat(4)]
    frame = pd.DataFrame({"y": actual, "said": actual, "site": np.tile(["a", "b"], 80)})
    spec = {"label": "y", "models": {"m": {"prediction": "said"}}, "slices": ["site"]}
    check = {"metric": "f1", "class": 7, "slice": "site=a", "min": 0.1, "judge": "estimate"}

    for checks, expected in (([], {"0"}), ([check], {"0", "7"})):
        rows = evaluate(frame, spec, checks=checks).rows
        assert {row.class_name for row in rows if row.slice and row.class_name} == expected
        assert len({row.class_name for row in rows if row.class_name}) == 25
