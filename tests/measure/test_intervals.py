"""Intervals against textbook ones. Their coverage is measured at length in benchmarks/intervals."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

import reportgen
from reportgen.measure import figures
from tests.measure.samples import BINARY_SPEC, assert_same_figures, evaluate, find, patients, scored


def width(row):
    return row.upper - row.lower


@pytest.mark.parametrize(("caught", "missed"), [(27, 0), (27, 2), (0, 5), (460, 40)])
@pytest.mark.parametrize("published", [True, False])
def test_a_proportion_gets_its_jeffreys_interval(caught, missed, published):
    if published:
        table = {"test": {"counts": {"tp": caught, "fn": missed, "fp": 3, "tn": 20}}}
        results = reportgen.evaluate({"datasets": table, "bootstrap": {"resamples": 20_000}})
    else:
        frame = scored([1] * (caught + missed) + [0], np.repeat(["sick", "well"], [caught, missed + 1]))
        results = evaluate(frame, resamples=20_000, models={"model": {"prediction": "p"}})
    row = find(results, "sensitivity", model="model")

    lower, upper = proportion_confint(caught, caught + missed, method="jeffreys")
    expected = (min(lower, row.value), max(upper, row.value))
    assert (row.lower, row.upper) == pytest.approx(expected, abs=0.04 * (upper - lower))


def test_the_percentile_method_is_the_textbook_one():
    frame = patients(300)
    sick, flagged = frame.y == "sick", frame.p > 0.5
    textbook = stats.bootstrap((sick == flagged,), np.mean, method="percentile", rng=0).confidence_interval
    row = find(evaluate(frame, resamples=5000, bootstrap={"method": "percentile"}), "accuracy", "0.5")

    assert (row.lower, row.upper) == pytest.approx(tuple(textbook), abs=0.005)
    assert row.method == "percentile bootstrap"


@pytest.mark.parametrize("confidence", [0.8, 0.95])
def test_with_many_errors_the_widths_are_the_classical_ones_even_in_a_sorted_file(confidence):
    frame = patients(150_000, decimals=6).sort_values(["y", "p"])
    results = evaluate(
        frame, resamples=2000, models={"m": "p", "rival": "q"}, bootstrap={"confidence": confidence}
    )

    for resampled, classical, where in [
        ("accuracy", "accuracy_exact", {"threshold": "0.5"}),
        ("roc_auc", "roc_auc_delong", {}),
        ("roc_auc", "roc_auc_delong", {"model": "rival", "versus": "m"}),
    ]:
        assert width(find(results, resampled, **where)) == pytest.approx(
            width(find(results, classical, **where)), 0.1
        )


@pytest.mark.parametrize("rows", [300, 6000])
def test_copies_of_a_row_in_one_cluster_add_no_certainty(rows):
    frame = patients(rows).assign(person=range(rows))
    single, copied = (
        evaluate(frame, resamples=2000),
        evaluate(pd.concat([frame] * 9), resamples=2000, cluster="person"),
    )

    assert copied.datasets[0].clusters == rows
    for row in single.rows:
        if row.method == "smoothed bootstrap":
            assert width(copied.by_key[row.key]) == pytest.approx(width(row), rel=0.15), row.metric


def test_very_many_clusters_are_counted_closely():
    frame = patients(200_000).assign(person=np.arange(200_000) // 2)

    assert evaluate(frame, cluster="person").datasets[0].clusters == pytest.approx(100_000, rel=0.02)


def test_the_seed_fixes_the_intervals():
    first, again, other = (
        find(evaluate(patients(), bootstrap={"seed": seed}), "roc_auc") for seed in (1, 1, 2)
    )

    assert first == again
    assert (first.value, first.lower) != (other.value, other.lower)


def test_models_are_paired_but_datasets_are_independent():
    frame = patients(1500)
    spec = BINARY_SPEC | {"models": {"m": "p", "copy": "p"}, "datasets": {"train": {"role": "train"}}}
    results = reportgen.evaluate(spec, data={"train": frame, "test": frame})
    alone = width(find(results, "roc_auc"))
    gap = next(row for row in results.gaps if row.metric == "roc_auc")

    assert width(find(results, "roc_auc", model="copy", versus="m")) < alone / 5
    assert (gap.value, width(gap)) == (0, pytest.approx(alone * np.sqrt(2), rel=0.1))


def test_the_band_is_as_wide_as_the_roc_curve_varies():
    def height(seed):
        frame = patients(1000, seed=seed, decimals=6)
        sick = frame.y == "sick"
        return np.mean(frame.p[sick] > frame.p[~sick].quantile(0.75))

    band = evaluate(patients(1000, decimals=6), resamples=2000).curves[0].band
    place = band.fpr.index(0.25)

    assert band.lower[place] < height(0) < band.upper[place]
    spread = np.std([height(seed) for seed in range(200)])
    assert band.upper[place] - band.lower[place] == pytest.approx(2 * 1.96 * spread, rel=0.3)


def test_clusters_that_do_not_matter_cost_little():
    frame = patients(30_000, decimals=6).assign(clinic=np.arange(30_000) % 30)
    plain, clustered = (
        evaluate(frame, resamples=1000, thresholds=[0.5, 0.9], **more) for more in ({}, {"cluster": "clinic"})
    )

    for row in plain.rows:
        if row.method == "smoothed bootstrap":
            assert width(clustered.by_key[row.key]) < 2 * width(row), row.key


def test_a_few_clusters_get_students_interval():
    random = np.random.default_rng(0)
    clinic = np.arange(40_000) % 8
    frame = scored(random.random(len(clinic)) < 0.4 + clinic / 100, random.random(len(clinic)), clinic=clinic)
    shares = (frame.y == "sick").groupby(clinic).mean()
    row = find(evaluate(frame, resamples=4000, cluster="clinic"), "prevalence", "0.5")

    assert width(row) == pytest.approx(np.ptp(stats.t.interval(0.95, 7, scale=shares.sem())), rel=0.12)


def test_a_budget_fixes_its_share_and_its_precision_varies_as_on_new_data():
    def precision(seed):
        frame = patients(2000, seed=seed, decimals=8)
        return (frame.y[frame.p.nlargest(1000).index] == "sick").mean()

    results = evaluate(
        patients(2000, decimals=8),
        resamples=2000,
        thresholds=[{"name": "half", "top": 1000}, {"name": "some", "top_share": 0.1}],
    )
    spread = np.std([precision(seed) for seed in range(300)])

    assert width(find(results, "detection_prevalence", "some")) == 0
    assert width(find(results, "precision", "half")) == pytest.approx(2 * 1.96 * spread, rel=0.15)


@pytest.mark.parametrize("copy", [lambda p: p, lambda p: p.astype("float32"), lambda p: p.round(6)])
def test_a_model_differs_from_its_copy_by_nothing(copy):
    frame = patients(200, decimals=12).assign(q=lambda rows: copy(rows.p))
    check = {"metric": "roc_auc", "model": "copy", "versus": "m", "min": 0}
    results = evaluate(frame, models={"m": "p", "copy": "q"}, slices=["region"], checks=[check])
    differences = [row for row in results.rows if row.versus and row.lower is not None]

    assert {(row.value, row.lower, row.upper) for row in differences} == {(0, 0, 0)}
    assert any(row.slice for row in differences)
    assert results.verdict == "pass"


def test_scores_that_are_merely_small_or_cut_elsewhere_are_no_copy():
    frame = patients(decimals=6)
    tiny = evaluate(frame.assign(p=frame.p / 1e9, q=frame.q / 1e9), models={"m": "p", "rival": "q"})
    cut = {"name": "own", "value": {"m": 0.5, "rival": 0.3}}
    moved = evaluate(frame, models={"m": "p", "rival": "p"}, thresholds=[cut])

    assert find(tiny, "roc_auc", model="rival", versus="m").upper < 0
    assert find(moved, "sensitivity", "own", model="rival", versus="m").lower > 0


def test_replicates_that_are_made_again_are_the_same(monkeypatch):
    spec = {"models": {"m": "p", "rival": "q"}, "thresholds": [0.2, 0.5, {"name": "few", "top": 50}, 0.7]}
    whole = evaluate(patients(), **spec)
    monkeypatch.setattr(figures, "KEPT_CALLS", 0)

    assert_same_figures(evaluate(patients(), **spec), whole, tolerance=1e-4)
