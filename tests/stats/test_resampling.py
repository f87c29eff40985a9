"""Replicates have the distributions that their methods promise."""

import numpy as np
import pytest
from scipy import stats

from reportgen.stats.bootstrap import Resampler, percentile_interval
from reportgen.stats.group_resampling import GroupResampler, Rest, Together
from reportgen.stats.units import Units


def replicates(tally, **options):
    out = np.empty((*tally.shape[:-1], 5000))
    Resampler(5000, seed=0, **options).add_up_into(tally, out)
    return out


def test_a_share_of_the_bayesian_bootstrap_is_beta():
    hits, misses = replicates(np.repeat(np.eye(2), [7, 13], axis=1), smoothed=True)

    assert stats.kstest(hits / (hits + misses), stats.beta(7, 13).cdf).statistic < 0.03


def test_a_count_of_the_percentile_bootstrap_is_binomial():
    hits, misses = replicates(np.repeat(np.eye(2), [7, 13], axis=1), smoothed=False)

    assert hits + misses == pytest.approx(20)
    assert (hits.mean(), hits.var()) == pytest.approx(stats.binom(20, 0.35).stats(), rel=0.06)


@pytest.mark.parametrize("smoothed", [True, False])
def test_the_fixed_bucket_and_the_total_of_the_others_do_not_vary(smoothed):
    others, fixed = replicates(
        np.repeat(np.eye(2), [50, 1], axis=1), smoothed=smoothed, has_fixed_bucket=True
    )

    assert (others, fixed) == (pytest.approx(50, rel=1e-5), pytest.approx(1))


def test_percentiles_leave_out_undefined_replicates_and_hold_the_estimate():
    draws = np.random.default_rng(0).normal(size=999)
    lower, upper = percentile_interval(np.array([0.0, 9.0]), np.tile(np.append(draws, np.nan), (2, 1)), 0.9)

    assert (lower[0], upper[0]) == pytest.approx(np.quantile(draws, [0.05, 0.95], method="weibull"))
    assert upper[1] == 9


def test_groups_have_pseudo_rows_of_their_own():
    resampling = GroupResampler(Resampler(5000, 0, True), Units.plain(np.ones((2, 2))), 0.95, (0,))
    first, second = resampling.pseudo_rows(np.array([0.5]), (0,))[:, 0]

    assert stats.kstest(first, stats.gamma(0.5).cdf).statistic < 0.03
    assert abs(stats.pearsonr(first, second).statistic) < 0.05


def test_pools_add_up_groups():
    values = np.array([1e20, 1, 2])

    assert Rest().add_up(values).tolist() == [3, 1e20, 1e20]
    assert Together(members=np.array([False, True, True])).add_up(values).tolist() == [3]


def test_the_effective_number_of_rows_is_kishs():
    weights = np.array([[1.0], [1], [4]])
    units = Units(*((weights**power).sum(axis=0) for power in (0, 1, 2, 2, 3)))

    assert units.effective_rows == pytest.approx(2)
