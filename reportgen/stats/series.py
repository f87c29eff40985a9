"""Figures through time, with intervals that allow for real days differing by more than sampling explains.

This is a random-effects model with two levels, days within blocks, where a block is a period or else a week.
Its variances are estimated from the baseline by the method of moments (DerSimonian and Laird 1986).
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reportgen.stats.arrays import BoolArray, FloatArray, IntArray, Values, ratio
from reportgen.stats.intervals import Interval

FEWEST_FREEDOM = 4
"""With fewer, Student's t is so wide that nothing could ever be established."""
FEWEST_TO_TRIM = 6
OUTLYING = 4.0
"""Standard deviations beyond which a value counts as no further out, so that one outage deafens no alarm."""
FEWEST_STEPS = 12
MOST_FRESH_IF_OVERLAPPING = 0.22
"""Independent periods give about 0.52."""


class Excess(NamedTuple):
    """By figure: a variance beyond that of sampling, and the degrees of freedom of its estimate."""

    variance: FloatArray
    freedom: FloatArray


class Spread(NamedTuple):
    between_days: Excess
    between_blocks: Excess
    # The share of a period's rows that the one before lacks. Stored runs may cover a rolling window.
    fresh: float = 1.0


@dataclass(frozen=True)
class Mean:
    """Estimates with their errors, from which an interval of any level can be made."""

    value: FloatArray
    # Variances, for the lower limit and the upper one.
    below: FloatArray
    above: FloatArray
    # Satterthwaite's (1946) sum of each estimated variance's square over its degrees of freedom.
    doubt: FloatArray

    @classmethod
    def of(cls, interval: Interval, z: float) -> "Mean":
        """A figure without an interval has no sampling error."""
        below, above = (np.square(np.nan_to_num(side) / z) for side in (interval.below, interval.above))
        return cls(interval.value, below, above, np.zeros_like(below))

    def __sub__(self, other: "Mean") -> "Mean":
        # Both rest on the same estimate of the spread, so their doubts add up in step.
        doubt = np.square(np.sqrt(self.doubt) + np.sqrt(other.doubt))
        return Mean(self.value - other.value, self.below + other.above, self.above + other.below, doubt)

    def __neg__(self) -> "Mean":
        return Mean(-self.value, self.above, self.below, self.doubt)

    def __getitem__(self, index: object) -> "Mean":
        return Mean(*(values[index] for values in vars(self).values()))

    def interval(self, z: Values) -> Interval:
        """At a normal quantile, widened to Student's t where the spread is itself uncertain."""

        def reach(variance: FloatArray) -> FloatArray:
            inverse = np.minimum(np.nan_to_num(ratio(self.doubt, variance**2)), 1 / FEWEST_FREEDOM)
            # Fisher's (1925) expansion of t in powers of one over the degrees of freedom.
            t = z + (z**3 + z) / 4 * inverse + (5 * z**5 + 16 * z**3 + 3 * z) / 96 * inverse**2
            return t * np.sqrt(variance)

        return Interval(self.value, self.value - reach(self.below), self.value + reach(self.above))


@dataclass(frozen=True)
class Series:
    # (figure, period), with limits at the normal quantile `z`.
    own: Interval
    z: float
    # (figure, period): the cases that each value rests on.
    cases: FloatArray
    # (period): how many days of equal size its rows amount to, and its block's number, rising by ones.
    days: FloatArray
    blocks: IntArray
    spread: Spread | None = None

    def __len__(self) -> int:
        return len(self.days)

    def __neg__(self) -> "Series":
        return replace(self, own=-self.own)

    def only(self, is_kept: BoolArray) -> "Series":
        """With no weight on the other periods."""
        return replace(self, cases=self.cases * is_kept)

    @cached_property
    def weights(self) -> FloatArray:
        return np.where(np.isfinite(self.own.value), np.nan_to_num(self.cases), 0.0)

    def each(self) -> Mean:
        places = np.arange(len(self))
        return self.mean(places, places)

    def whole(self) -> Mean:
        """(figure, 1): the mean of all the periods that have weight."""
        used = np.flatnonzero(self.weights.any(axis=0))
        return self.mean(used[:1], used[-1:]) if len(used) else self.mean(np.array([0]), np.array([0]))

    def mean(self, first: IntArray, last: IntArray) -> Mean:
        """(figure, *stretches): over each stretch of periods, with both its ends."""
        total, count, value, squares, by_day, even, below, above = (
            sums[:, last + 1] - sums[:, first] for sums in self._running_sums
        )
        total = np.where(count > 0, total, np.nan)
        share, even = squares / total**2, even / total**2
        # The more periods, the less lopsided the interval of their mean.
        below, above = (
            np.square(np.sqrt(even) + (np.sqrt(side) / total - np.sqrt(even)) * np.sqrt(share))
            for side in (below, above)
        )
        if self.spread is None:
            return Mean(value / total, below, above, np.zeros_like(below))
        overlap = count / (1 + (count - 1).clip(0) * self.spread.fresh)
        blocks = np.maximum(share, 1 / (self.blocks[last] - self.blocks[first] + 1).clip(1))
        extra = doubt = np.zeros_like(below)
        for excess, factor in (
            (self.spread.between_days, by_day / total**2),
            (self.spread.between_blocks, blocks),
        ):
            variance, freedom = (np.reshape(values, (-1, *[1] * np.ndim(last))) for values in excess)
            extra = extra + variance * factor
            doubt = doubt + np.square(variance * factor) / np.maximum(freedom, 1)
        return Mean(value / total, below * overlap + extra, above * overlap + extra, doubt)

    def as_reference(self, pooled: Interval) -> Mean:
        """(figure, 1): these periods' pooled figure, with the spread that so many leave in it."""
        own, sampling = Mean.of(pooled, self.z), replace(self, spread=None).whole()
        whole = self.whole()
        extra = np.nan_to_num(np.maximum(whole.below - sampling.below, 0))
        return Mean(own.value, own.below + extra, own.above + extra, np.nan_to_num(whole.doubt))

    def with_spread(
        self, members: BoolArray, between_days: Excess | None = None, fresh: float = 1.0
    ) -> "Series":
        """With the spread that its `members` show. `between_days` is that within them, where it is known."""
        weights, variances = self.weights[:, members], self._variances[:, members]
        values, days = _trimmed(self.own.value[:, members], variances, weights), self.days[members]
        in_block = self.blocks[members][:, None] == np.unique(self.blocks[members])
        if (in_block.sum(axis=0) > 1).any():
            between_days = _excess(values, variances, weights, in_block)
        known = between_days or Excess(*np.zeros((2, len(values))))
        variances = variances + known.variance[:, None] / days

        block_weights = weights @ in_block
        between_blocks = _excess(
            ratio((values * weights) @ in_block, block_weights),
            ratio((variances * weights**2) @ in_block, block_weights**2),
            block_weights,
            np.ones((in_block.shape[1], 1), bool),
        )
        if len(days):
            # Where days were not measured, the spread may all be theirs, and larger in part of a period.
            is_unknown, usual = known.freedom == 0, np.median(days)
            as_days = Excess(between_blocks.variance * usual, between_blocks.freedom)
            if usual > 1:
                known = Excess(*np.where(is_unknown, as_days, known))
                between_blocks = between_blocks._replace(variance=between_blocks.variance * ~is_unknown)
        return replace(self, spread=Spread(known, between_blocks, fresh))

    def excess_around(self, centres: FloatArray) -> Excess:
        """Of a series of days: how far each lies from the figure of its block, beyond sampling."""
        weights = self.weights * np.isfinite(centres)
        distances = _trimmed(self.own.value - centres, self._variances, weights)
        in_block = self.blocks[:, None] == np.unique(self.blocks)
        return _excess(distances, self._variances, weights, in_block, is_centred=True)

    def fresh_share(self) -> float:
        """The share of new rows in each period, where figures move far less than sampling makes them."""
        values = np.where(self.weights > 0, self.own.value, np.nan)
        steps = ratio(np.diff(values) ** 2, self._variances[:, 1:] + self._variances[:, :-1])
        steps = steps[np.isfinite(steps)]
        if len(steps) < FEWEST_STEPS:
            return 1.0
        # The largest steps may be real ones.
        share = float(steps.clip(max=1).mean())
        # A mean of overlapping windows gains about half as much as their steps suggest.
        return share / 2 if share < MOST_FRESH_IF_OVERLAPPING else 1.0

    @cached_property
    def _variances(self) -> FloatArray:
        return np.square(np.nan_to_num(self.own.upper - self.own.lower) / (2 * self.z))

    @cached_property
    def _running_sums(self) -> FloatArray:
        weights, own = self.weights, Mean.of(self.own, self.z)
        squared = (1, 1 / self.days, self._variances, own.below, own.above)
        terms = [weights, weights > 0, weights * np.nan_to_num(own.value), *(weights**2 * x for x in squared)]
        return np.pad(np.cumsum(terms, axis=-1), ((0, 0), (0, 0), (1, 0)))


def _trimmed(values: FloatArray, variances: FloatArray, weights: FloatArray) -> FloatArray:
    """The values drawn in towards their median, and zero where they have no weight."""
    is_used = weights > 0
    has_many = is_used.sum(axis=1) >= FEWEST_TO_TRIM
    values = np.where(is_used, values, np.nan)
    if has_many.any():
        some = values[has_many]
        middle = _median(some)
        scale = np.maximum(1.4826 * _median(np.abs(some - middle)), np.sqrt(variances[has_many]))
        values[has_many] = np.clip(some, middle - OUTLYING * scale, middle + OUTLYING * scale)
    return np.nan_to_num(values)


def _median(values: FloatArray) -> FloatArray:
    """(figure, 1), of the defined values. NumPy's own is slow on many short rows."""
    ordered, count = np.sort(values, axis=1), np.isfinite(values).sum(axis=1, keepdims=True)
    return np.take_along_axis(ordered, np.hstack([(count - 1) // 2, count // 2]), 1).mean(
        axis=1, keepdims=True
    )


def _excess(
    values: FloatArray,
    variances: FloatArray,
    weights: FloatArray,
    in_group: BoolArray,
    is_centred: bool = False,
) -> Excess:
    """The variance of values within their groups, less that of sampling. `in_group` is (value, group)."""
    values, variances, totals = np.nan_to_num(values), np.nan_to_num(variances), weights @ in_group
    shares = np.nan_to_num(ratio(weights, totals @ in_group.T))
    distances = values if is_centred else values - (values * shares) @ in_group @ in_group.T
    beyond = (weights * (distances**2 - variances * (1 - shares))).sum(axis=1)
    freedom = (weights > 0).sum(axis=1) - (totals > 0).sum(axis=1)
    variance = np.nan_to_num(ratio(beyond, (weights * (1 - shares)).sum(axis=1))).clip(0)
    return Excess(np.where(freedom > 0, variance, 0.0), freedom.astype(float))
