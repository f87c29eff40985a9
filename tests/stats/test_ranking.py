"""The ROC counts, the rules that cut them and the metrics over them, against brute force and scikit-learn."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn import metrics as sk

from reportgen.stats import ranking
from reportgen.stats.cuts import (
    Budget,
    MetricRule,
    MinSensitivity,
    cases_to_guarantee,
    cut_at,
    guaranteed_target,
)
from reportgen.stats.logistic import LogisticModel
from reportgen.stats.roc_counts import Piece, RocCounts, Sorted

RANDOM = np.random.default_rng(0)
POSITIVE = RANDOM.random(300) < 0.3
SCORES = (RANDOM.normal(size=300) + POSITIVE).round(1)
WEIGHTS = RANDOM.integers(1, 5, 300).astype(float)
TOTALS = np.bincount(POSITIVE, WEIGHTS)
ROC = RocCounts.of(
    [Piece(*(Sorted.of(-SCORES[rows], WEIGHTS[rows]) for rows in (~POSITIVE, POSITIVE)))], np.zeros(2), TOTALS
)
CUTS = np.unique(SCORES) - 0.05


def cut_by(rule):
    return -cut_at(rule.best(ROC.points(rule.candidates(ROC)), TOTALS), SCORES.dtype, False)


def test_the_metrics_over_all_cuts():
    given = {"y_true": POSITIVE, "y_score": SCORES, "sample_weight": WEIGHTS}

    assert ranking.roc_auc(ROC.steps) == pytest.approx(sk.roc_auc_score(**given))
    assert ranking.partial_auc(ROC.steps, 0.2) == pytest.approx(sk.roc_auc_score(**given, max_fpr=0.2))
    assert ranking.average_precision(ROC.steps) == pytest.approx(sk.average_precision_score(**given))


def test_the_best_cut_is_the_best_of_all():
    best = max(CUTS, key=lambda cut: sk.f1_score(POSITIVE, cut < SCORES, sample_weight=WEIGHTS))

    assert cut_by(MetricRule("f1")) == pytest.approx(best)


def test_a_floor_and_a_budget_flag_no_more_than_they_must_or_may():
    enough = [cut for cut in CUTS if WEIGHTS[POSITIVE & (cut < SCORES)].sum() >= 0.9 * TOTALS[1]]
    affordable = [cut for cut in CUTS if WEIGHTS[cut < SCORES].sum() <= 100]

    assert (cut_by(MinSensitivity(0.9)), cut_by(Budget(100))) == pytest.approx((max(enough), min(affordable)))


def test_a_chosen_cut_has_no_residue_of_arithmetic():
    points = ROC.points(-np.unique(SCORES)[1:])
    cuts = [cut_at(points.take([place]), SCORES.dtype, False) for place in range(len(points.tp))]

    assert cuts == [round(cut, 2) for cut in cuts]


@pytest.mark.parametrize("cases", [29, 200, 3 * 10**9])
def test_a_guarantee_allows_as_many_misses_as_wilks_does(cases):
    misses = round(cases * (1 - guaranteed_target(cases, 0.9, 0.95)))

    assert stats.binom.cdf(misses, cases, 0.1) <= 0.05 < stats.binom.cdf(misses + 1, cases, 0.1)
    assert cases_to_guarantee(0.9, 0.95) == 29


def test_a_logistic_fit():
    model = LogisticModel(0, 1, slope_is_free=True)
    found = model.fit(
        lambda at: model.terms(at, SCORES, WEIGHTS * POSITIVE, WEIGHTS), np.array([9.0, -9]), 1e-6
    )

    fitted = sm.GLM(POSITIVE, sm.add_constant(SCORES), sm.families.Binomial(), var_weights=WEIGHTS).fit()
    assert found == pytest.approx(fitted.params)
