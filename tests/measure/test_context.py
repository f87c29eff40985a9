"""Baselines, and the tables that charts are drawn from, against direct calculation."""

import numpy as np
import pytest
from sklearn import metrics as sk

from reportgen import InputError
from tests.measure.samples import CLASS_SPEC, CLASSES, evaluate, patients, scored, specimens

FRAME = patients(3000, decimals=4).query("w > 0")
y, p, w = (FRAME.y == "sick").to_numpy(), FRAME.p.to_numpy(), FRAME.w.to_numpy()


@pytest.fixture(scope="module")
def results():
    return evaluate(
        FRAME, weight="w", deployment_prevalence=0.02, costs={"false_positive": 1, "false_negative": 9}
    )


def baselines(results):
    return {(row.model, row.metric): row.value for row in results.baselines}


@pytest.mark.parametrize(("sick", "sensitivity"), [(1, 0), (50, 0), (90, 1)])
def test_the_charlatan_names_the_commoner_class(sick, sensitivity):
    found = baselines(evaluate(scored(np.arange(100) < sick, 0.5)))
    share = sick / 100

    assert found["charlatan", "accuracy"] == max(sick, 100 - sick) / 100
    assert (found["charlatan", "sensitivity"], found["contrarian", "sensitivity"]) == (
        sensitivity,
        1 - sensitivity,
    )
    assert found["charlatan", "mcc"] is None
    assert found["coin", "accuracy"] == pytest.approx(share**2 + (1 - share) ** 2)
    for model in ("charlatan", "contrarian", "coin"):
        assert found[model, "balanced_accuracy"] == pytest.approx(0.5)
        assert found[model, "kappa"] == 0


def test_the_base_rate_forecast(results):
    constant = np.full(len(y), np.average(y, weights=w))

    for metric, score in [
        ("brier", sk.brier_score_loss),
        ("log_loss", sk.log_loss),
        ("average_precision", sk.average_precision_score),
    ]:
        assert baselines(results)["base_rate", metric] == pytest.approx(score(y, constant, sample_weight=w))


def test_many_classes_have_a_charlatan_at_one_in_k_and_their_confusion_matrix():
    frame = specimens()
    results = evaluate(frame, CLASS_SPEC)
    matrix = sk.confusion_matrix(
        frame.y, np.array(CLASSES)[frame.filter(like="p_").to_numpy().argmax(axis=1)]
    )

    assert baselines(results)["charlatan", "balanced_accuracy"] == 0.25
    assert baselines(results)["charlatan", "accuracy"] == np.mean(frame.y == "a")
    assert results.confusions[0].cells == [(*cell, count) for cell, count in np.ndenumerate(matrix) if count]


def test_figures_at_the_deployment_prevalence_are_those_of_reweighted_rows(results):
    reweighted = w * np.where(y, 0.02 / w[y].sum(), 0.98 / w[~y].sum())
    precision = sk.precision_score(y, p > 0.5, sample_weight=reweighted)
    rows = {row.metric: row.value for row in results.deployment if row.model == "m"}
    curves = results.prevalence_curves[0]

    assert rows["precision"] == pytest.approx(precision)
    assert rows["cost"] == pytest.approx(reweighted @ (9 * (y & (p <= 0.5)) + (~y & (p > 0.5))))
    assert curves.sweep["precision"][curves.deployment_position] == pytest.approx(precision)
    assert np.ptp(curves.sweep["balanced_accuracy"]) < 1e-9


def test_a_lead_over_a_baseline_is_paired():
    frame = patients(4000, prevalence=0.05, decimals=4).assign(p=lambda rows: rows.p / 5)
    sick, flagged = frame.y == "sick", frame.p > 0.1
    results = evaluate(
        frame, resamples=2000, thresholds=[0.1], costs={"false_positive": 1, "false_negative": 9}
    )
    leads = {(row.metric, row.versus): row for row in results.leads}
    costs = 9 * (sick & ~flagged) + (~sick & flagged)

    for key, by_row in {
        ("brier", "base_rate"): (frame.p - sick) ** 2 - (sick.mean() - sick) ** 2,
        ("accuracy", "charlatan"): 1 * (sick == flagged) - ~sick,
        ("cost", "charlatan"): costs - 9 * sick,
        ("cost", "contrarian"): costs - ~sick,
    }.items():
        assert leads[key].value == pytest.approx(by_row.mean())
        assert leads[key].upper - leads[key].lower == pytest.approx(2 * 1.96 * by_row.sem(), rel=0.1)


def test_weights_so_small_that_products_would_vanish_are_refused():
    with pytest.raises(InputError, match="below 1e-15"):
        evaluate(FRAME.assign(w=1e-90), weight="w")
