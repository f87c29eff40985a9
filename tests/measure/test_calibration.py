"""Calibration: its error, fits and curve against direct calculation, and what is concluded from them."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit

from tests.measure.samples import CLASS_SPEC, CLASSES, evaluate, find, patients, scored, specimens


def forecasts(rows, distort=lambda risk: risk, centre=-1, seed=0):
    """Outcomes that follow a true risk, and a forecast made from that risk."""
    random = np.random.default_rng(seed)
    risk = expit(random.normal(centre, 1.5, rows))
    return scored(random.random(rows) < risk, distort(risk))


def error_over_tenths(outcome, probability, weight):
    """Each tenth flags as much as its share allows, and splits no tie."""
    level = np.unique(-probability, return_inverse=True)[1]
    share = np.bincount(level, weight).cumsum() / weight.sum()
    tenth = np.ceil(share * 10 - 1e-9).astype(int)[level]
    return np.abs(np.bincount(tenth, weight * (outcome - probability))).sum() / weight.sum()


@pytest.mark.parametrize(("rows", "decimals"), [(23, 6), (500, 1), (3000, 3)])
def test_ece_is_over_the_tenths(rows, decimals):
    frame = patients(rows, decimals=decimals)

    assert find(evaluate(frame, weight="w"), "ece").value == pytest.approx(
        error_over_tenths(frame.y == "sick", frame.p, frame.w), rel=1e-10
    )


def test_with_several_classes_it_is_of_the_winning_probability():
    frame = specimens(600)
    scores = frame[[f"p_{name}" for name in CLASSES]].to_numpy()
    right = np.array(CLASSES)[scores.argmax(axis=1)] == frame.y
    results = evaluate(frame, CLASS_SPEC, weight="w")

    assert find(results, "ece").value == pytest.approx(error_over_tenths(right, scores.max(axis=1), frame.w))
    assert results.finding("miscalibrated").details["observed"] == pytest.approx(frame.w[right].sum())


@pytest.mark.parametrize("stretch", [0.001, 1, 8])
def test_a_wrong_certainty_costs_the_log_loss_but_not_the_fits(stretch):
    frame = forecasts(40_000, lambda risk: expit(stretch * logit(risk)))
    frame.loc[0] = ["sick", 0.0]
    rest = frame[(frame.p > 0) & (frame.p < 1)]
    fitted = sm.GLM(rest.y == "sick", sm.add_constant(logit(rest.p)), sm.families.Binomial()).fit(tol=1e-12)
    results = evaluate(frame, resamples=20)
    slope = find(results, "calibration_slope")

    assert slope.value == pytest.approx(fitted.params.iloc[1], rel=1e-7)
    assert "exactly 0 or 1" in slope.note
    assert find(results, "log_loss").value is None
    assert results.curves[0].certain_and_wrong == 1 + ((frame.p == 1) & (frame.y == "well")).sum()


def test_the_smooth_curve_follows_a_bend():
    def truth(probability):
        return probability + 0.1 * np.sin(2 * np.pi * probability)

    random = np.random.default_rng(0)
    p = random.random(20_000)
    curve = evaluate(scored(random.random(len(p)) < truth(p), p)).curves[0].smooth
    expected = truth(np.array(curve.predicted))

    assert np.ptp(curve.predicted) > 0.95
    assert curve.observed == pytest.approx(expected, abs=0.04)
    assert np.mean((curve.lower <= expected) & (expected <= curve.upper)) > 0.8


@pytest.mark.parametrize(
    ("rows", "centre", "distort", "answer", "reason"),
    [
        (60, -1, lambda risk: risk, "not_established", None),
        (30_000, -1, lambda risk: risk, "no", None),
        (200_000, -1, lambda risk: expit(logit(risk) + 0.06), "no", "tiny"),
        (3000, -1, lambda risk: expit(logit(risk) + 0.6), "yes", "too_high"),
        (30_000, -6, lambda risk: risk / 2, "yes", "too_low"),
        (3000, 0, lambda risk: expit(2 * logit(risk)), "yes", "too_extreme"),
        (3000, 0, lambda risk: expit(logit(risk) / 2), "yes", "too_timid"),
        (3000, 0, lambda risk: 1 - risk, "yes", "reversed"),
        (5000, 0, lambda risk: risk + 0.075 * np.sin(4 * np.pi * risk), "yes", "bent"),
    ],
)
def test_the_finding(rows, centre, distort, answer, reason):
    finding = evaluate(forecasts(rows, distort, centre)).finding("miscalibrated")

    assert (finding.answer, finding.reason) == (answer, reason)


def test_a_spec_says_what_error_matters():
    frame = forecasts(3000, lambda risk: expit(logit(risk) + 0.6))
    finding = evaluate(frame, margins={"ece": 0.2}).finding("miscalibrated")

    assert (finding.answer, finding.reason) == ("no", "tiny")


def test_copies_in_a_cluster_establish_nothing():
    frame = forecasts(150).assign(person=range(150))
    copies = frame.loc[frame.index.repeat(40)]

    assert evaluate(copies).finding("miscalibrated").answer == "yes"
    assert evaluate(copies, cluster="person").finding("miscalibrated").answer == "not_established"
