"""A recalibrated model, against scikit-learn's logistic regression."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss

import reportgen


def overconfident(seed, rows=400):
    random = np.random.default_rng(seed)
    risk = random.normal(-1, 1, rows)
    labels = (random.random(rows) < expit(risk)).astype(int)
    return pd.DataFrame({"y": labels, "p": expit(2 * risk + 1.5), "w": random.integers(1, 5, rows)})


VALIDATION, TEST = overconfident(0), overconfident(1)


def spec_for(validation=VALIDATION, test=TEST, raw="p", **keys):
    return {
        "label": "y",
        "positive_class": 1,
        "models": {"raw": raw, "mended": {"recalibrate": "raw", "fitted_on": "validation"}},
        "datasets": {"validation": {"path": validation, "role": "validation"}, "test": test},
        "bootstrap": {"resamples": 50},
    } | keys


def reference(inputs, labels, weights=None):
    fitted = LogisticRegression(C=np.inf, tol=1e-12, solver="newton-cholesky")
    fitted.fit(np.c_[inputs], labels, weights)
    return pytest.approx((fitted.intercept_[0], fitted.coef_[0, 0]), rel=1e-6)


@pytest.mark.parametrize("key", [None, "weight", "count"])
def test_the_two_numbers_give_the_reported_figures(key):
    results = reportgen.evaluate(spec_for(**{key: "w"} if key else {}))
    (fit,) = results.recalibrations
    brier = results.metrics.query(
        "dataset == 'test' and model == 'mended' and metric == 'brier' and versus.isna()"
    )
    scores = expit(fit.intercept + fit.slope * logit(TEST.p))

    assert (fit.intercept, fit.slope) == reference(logit(VALIDATION.p), VALIDATION.y, key and VALIDATION.w)
    assert brier.value.item() == pytest.approx(brier_score_loss(TEST.y, scores, sample_weight=key and TEST.w))


def test_points_become_probabilities():
    validation, test = (rows.assign(p=600 - 40 * logit(rows.p)) for rows in (VALIDATION, TEST))
    cuts = [{"name": "live", "value": {"raw": 550, "mended": 0.5}}]
    spec = spec_for(validation, test, {"score": "p", "direction": "lower"}, thresholds=cuts)
    (fit,) = reportgen.evaluate(spec).recalibrations

    assert (fit.intercept, fit.slope) == reference(validation.p, validation.y)


def test_scores_of_0_and_1_are_moved_halfway_to_the_next_and_pending_rows_are_left_out():
    votes = VALIDATION.assign(p=VALIDATION.p.round(1), y=VALIDATION.y.mask(VALIDATION.w == 1))
    (fit,) = reportgen.evaluate(spec_for(votes, missing="pending")).recalibrations
    known = votes.dropna()

    assert (fit.floor, fit.ceiling) == (0.05, 0.95)
    assert (fit.intercept, fit.slope) == reference(logit(known.p.clip(0.05, 0.95)), known.y)


@pytest.mark.parametrize("changed", [{"y": 0}, {"p": 0.3}, {"y": (VALIDATION.p > 0.5).astype(int)}])
def test_rows_that_fix_no_line_are_refused(changed):
    with pytest.raises(reportgen.InputError, match="no intercept and slope can be fitted"):
        reportgen.evaluate(spec_for(VALIDATION.assign(**changed)))


def test_the_page_gives_the_numbers_and_says_when_they_flatter(tmp_path):
    spec = spec_for(name="r", headline={"dataset": "validation"})
    results = reportgen.build(spec, tmp_path, pdf=False)
    page = " ".join((tmp_path / "r" / "index.html").read_text().split())

    assert f"slope of {results.recalibrations[0].slope:.6g}" in page
    assert "These rows fitted it" in page
    assert results.finding("optimistic").answer == "yes"


def test_a_check_on_the_rows_that_fitted_it_is_refused():
    with pytest.raises(reportgen.InputError, match="optimistic"):
        reportgen.evaluate(spec_for(checks=[{"metric": "brier", "max": 0.3, "dataset": "validation"}]))


def test_a_recalibrated_model_is_known_to_rank_as_its_source_does():
    check = {"metric": "roc_auc", "model": "mended", "versus": "raw", "dataset": "test", "min": -0.001}
    results = reportgen.evaluate(spec_for(test=TEST[:40], checks=[check]))
    difference = results.metrics.query("dataset == 'test' and metric == 'roc_auc' and versus == 'raw'")

    assert difference[["value", "lower", "upper"]].to_numpy() == pytest.approx(np.zeros((1, 3)), abs=1e-6)
    assert results.verdict == "pass"
