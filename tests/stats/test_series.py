"""The spread between periods, against textbook values and known truths."""

import numpy as np
import pytest
from scipy import stats

from reportgen.stats.alarm import Stretch, Watch, _falls
from reportgen.stats.intervals import Interval
from reportgen.stats.series import Mean, Series

Z = 1.96


def series(values, error, blocks=None):
    """`values` are (figure, period), each with this standard error."""
    count = values.shape[1]
    own = Interval(values, values - Z * error, values + Z * error)
    return Series(
        own, Z, np.ones_like(values), np.ones(count), np.arange(count) if blocks is None else blocks
    )


def test_the_spread_is_the_variance_less_that_of_sampling():
    values = np.array([[0.80, 0.84, 0.77, 0.83, 0.76]])
    spread = series(values, 0.01).with_spread(np.ones(5, bool)).spread.between_blocks

    assert (spread.variance[0], spread.freedom[0]) == pytest.approx((values.var(ddof=1) - 0.01**2, 4))


def test_days_and_weeks_each_get_their_own_spread():
    random, weeks = np.random.default_rng(0), np.arange(84) // 7
    values = 0.01 * random.normal(size=(2000, 12))[:, weeks] + np.hypot(0.02, 0.015) * random.normal(
        size=(2000, 84)
    )
    spread = series(values, 0.015, weeks).with_spread(np.ones(84, bool)).spread

    assert np.sqrt([each.variance.mean() for each in spread[:2]]) == pytest.approx([0.02, 0.01], rel=0.06)


def test_a_change_covers_the_truth_though_periods_differ_by_three_times_their_error():
    values, members = (
        np.hypot(0.03, 0.01) * np.random.default_rng(1).normal(size=(4000, 13)),
        np.arange(13) < 12,
    )
    own = series(values, 0.01).with_spread(members)
    change = (own.each()[:, -1:] - own.only(members).whole()).interval(Z)

    assert np.mean((change.lower < 0) & (change.upper > 0)) == pytest.approx(0.95, abs=0.015)


def test_one_outage_in_the_baseline_hardly_widens_the_spread():
    values = 0.8 + 0.01 * np.random.default_rng(2).normal(size=(1, 12))
    values[0, 5] = 0.5

    assert series(values, 0.01).with_spread(np.ones(12, bool)).spread.between_blocks.variance[0] < 0.015**2


@pytest.mark.parametrize("freedom", [5, 11, 40])
def test_an_estimated_spread_gives_students_t(freedom):
    mean = Mean(*np.array([0, 1, 1, 1 / freedom]))

    assert mean.interval(2.5).upper == pytest.approx(stats.t.isf(stats.norm.sf(2.5), freedom), rel=0.04)


def test_steps_and_ramps_explain_what_least_squares_says():
    random, places = np.random.default_rng(3), np.arange(9)
    values, precisions = random.normal(size=9) - places, random.uniform(1, 3, 9)

    def left(*columns):
        weighted = np.column_stack([np.ones(9), *columns]) * np.sqrt(precisions)[:, None]
        return np.linalg.lstsq(weighted, values * np.sqrt(precisions))[1][0]

    steps, *_, ramps = _falls(values, precisions)
    assert steps[1:] == pytest.approx([left() - left(places >= start) for start in places[1:]])
    assert ramps[1:] == pytest.approx([left() - left((places - start + 1).clip(0)) for start in places[1:]])


@pytest.mark.parametrize(
    ("days", "room", "reach"),
    [
        (30, 0, stats.norm.isf(0.025 / 6)),
        (7, 0, stats.norm.isf(0.025 / 52)),
        (1, 0, stats.norm.isf(0.025 / 365)),
        (7, 1, stats.norm.isf(0.025 / 52) - 0.75),
        (7, 9, Z),
    ],
)
def test_an_alarms_interval_is_the_wider_the_shorter_its_periods_and_the_less_its_room(days, room, reach):
    no_baseline, lengths = Mean(*np.zeros(4)), np.full(3, days)
    watch = Watch(series(np.zeros((1, 3)), 1), no_baseline, -room, 0.95, lengths, lengths > 0, room=room)

    assert watch.change(Stretch(2, 2)).upper == pytest.approx(reach)
