"""Intervals from other intervals, against statsmodels and SciPy."""

import numpy as np
import pytest
from scipy import optimize, stats
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from reportgen.stats.classical import clopper_pearson
from reportgen.stats.cross_validation import mean_over_folds
from reportgen.stats.disparity import disparities
from reportgen.stats.intervals import Interval, Likelihood, z_for


def wilson(hits, cases):
    return Interval(
        np.divide(hits, cases), *map(np.asarray, proportion_confint(hits, cases, method="wilson"))
    )


def by_likelihood(hits, cases, z):
    def excess(share):
        return (
            2 * (stats.binom.logpmf(hits, cases, hits / cases) - stats.binom.logpmf(hits, cases, share))
            - z**2
        )

    ends = (optimize.brentq(excess, hits / cases, end) for end in (1e-12, 1 - 1e-12))
    return Interval(np.array(hits / cases), *map(np.array, ends))


def test_a_difference_is_newcombes():
    found = wilson(56, 70) - wilson(48, 80)

    assert (found.lower, found.upper) == pytest.approx(
        confint_proportions_2indep(56, 70, 48, 80, method="newcomb")
    )


def test_an_interval_is_carried_to_a_stricter_level():
    found, expected = Likelihood((0, 1), 1.96).at(by_likelihood(9, 200, 1.96), 4), by_likelihood(9, 200, 4)

    assert (found.lower, found.upper) == pytest.approx(np.array([expected.lower, expected.upper]), abs=1e-4)


def test_two_shares_are_compared_by_the_likelihood_ratio():
    z = Likelihood((0, 1), 1.96).z_of_excess(by_likelihood(30, 100, 1.96), by_likelihood(40, 400, 1.96))

    test = stats.chi2_contingency([[30, 70], [40, 360]], correction=False, lambda_="log-likelihood")
    assert z**2 == pytest.approx(test.statistic)


def test_unbounded_figures_are_compared_as_normal_ones():
    first, second = (Interval(*np.array([centre, centre - 1.96, centre + 1.96])) for centre in (3.0, 0.0))

    assert Likelihood((-np.inf, np.inf), 1.96).z_of_excess(first, second) == pytest.approx(3 / np.sqrt(2))


def test_the_gap_among_equal_groups_is_seldom_established():
    hits = np.random.default_rng(0).binomial(200, 0.3, (400, 10))
    gap, ratio = disparities(wilson(hits, 200), (0, 1), 0.95)

    assert gap.value == pytest.approx(np.ptp(hits, axis=1) / 200)
    assert max(np.mean(gap.lower > 0), np.mean(ratio.upper < 1)) <= 0.06


def test_looks_share_the_error_rate():
    assert z_for(0.95, looks=10) == pytest.approx(stats.norm.isf(0.0025))


@pytest.mark.parametrize("hits", [0, 7, 20])
def test_the_exact_interval(hits):
    found = clopper_pearson(hits, 20, 0.9)

    assert (found.lower, found.upper) == pytest.approx(tuple(stats.binomtest(hits, 20).proportion_ci(0.9)))


def test_repeating_folds_does_not_shrink_the_interval_to_nothing():
    values = np.tile([1.0, 2, 3, 4, 5], 200)
    mean, _, upper = mean_over_folds(values, 5, (-np.inf, np.inf), 0.95)

    assert upper - mean == pytest.approx(1.96 * values.std() / 2, rel=0.01)
