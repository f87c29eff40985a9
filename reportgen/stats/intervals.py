"""Arithmetic on estimates that come with an interval and nothing more, as stored rows do.

Each side of an interval is read as that of a likelihood for the metric's range: binomial between two ends,
Poisson above one, normal with none. That gives the interval at any other level, also far out in its tails,
by Wilks's (1938) likelihood ratio.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any

import numpy as np

from reportgen.stats.arrays import FloatArray, Values, ratio

Bounds = tuple[float, float]


def z_for(confidence: float, looks: int = 1) -> float:
    """The normal quantile at which this many two-sided intervals all hold (Bonferroni)."""
    return -NormalDist().inv_cdf((1 - confidence) / 2 / max(looks, 1))


@dataclass(frozen=True)
class Interval:
    """Arrays of any one shape, with NaN for an undefined estimate."""

    value: FloatArray
    lower: FloatArray
    upper: FloatArray

    def __getitem__(self, index: Any) -> "Interval":
        return Interval(self.value[index], self.lower[index], self.upper[index])

    def __neg__(self) -> "Interval":
        return Interval(-self.value, -self.upper, -self.lower)

    def __sub__(self, other: "Interval") -> "Interval":
        """For independent estimates, by Newcombe's (1998) square-and-add."""
        value = self.value - other.value
        return Interval(
            value, value - np.hypot(self.below, other.above), value + np.hypot(self.above, other.below)
        )

    def __truediv__(self, other: "Interval") -> "Interval":
        """For independent estimates that cannot be negative (Donner and Zou 2012)."""
        with np.errstate(all="ignore"):
            return Interval(
                self.value / other.value, _least_ratio(self, other), 1 / _least_ratio(other, self)
            )

    @property
    def below(self) -> FloatArray:
        return self.value - self.lower

    @property
    def above(self) -> FloatArray:
        return self.upper - self.value

    def mean(self, weights: FloatArray, add_up: Callable[[FloatArray], FloatArray]) -> "Interval":
        """The weighted mean of the defined ones among independent estimates, over what `add_up` adds."""
        weights = weights * np.isfinite(self.below)
        total = add_up(weights)
        value = ratio(add_up(np.nan_to_num(self.value) * weights), total)
        below, above = (
            ratio(np.sqrt(add_up(np.square(np.nan_to_num(side) * weights))), total)
            for side in (self.below, self.above)
        )
        return Interval(value, value - below, value + above)


def _least_ratio(top: Interval, bottom: Interval) -> FloatArray:
    product, low = top.value * bottom.value, top.lower * (2 * top.value - top.lower)
    root = np.sqrt(np.maximum(product**2 - low * bottom.upper * (2 * bottom.value - bottom.upper), 0))
    return np.where((low == 0) & np.isfinite(product), 0, low / (product + root))


@dataclass(frozen=True)
class Likelihood:
    """How to read intervals that were made at the normal quantile `z`."""

    # The metric's range, or arrays of several metrics' that broadcast against the intervals.
    bounds: tuple[Values, Values]
    z: float

    def z_of_excess(self, first: Interval, second: Interval) -> FloatArray:
        """The likelihood-ratio statistic for the first being above the second: negative if it is below."""
        is_above = first.value > second.value
        own = self._size(first.value, np.where(is_above, first.lower, first.upper))
        other = self._size(second.value, np.where(is_above, second.upper, second.lower))
        common = (own * first.value + other * second.value) / (own + other)
        deviance = own * self._deviance(first.value, common) + other * self._deviance(second.value, common)
        return np.sqrt(deviance) * np.sign(first.value - second.value)

    def at(self, interval: Interval, z: Values) -> Interval:
        """The same estimates, with limits at a quantile that is no smaller."""
        if np.all(z <= self.z):
            return interval
        value, ends = interval.value, np.stack([interval.lower, interval.upper])
        target = self._deviance(value, ends) * (z / self.z) ** 2
        # No deviance grows more slowly than the distance, so the limit lies within this reach.
        near, far = ends, np.clip(value + (ends - value) * (z / self.z) ** 2, *self.bounds)
        for _ in range(12):
            middle = (near + far) / 2
            is_inside = self._deviance(value, middle) < target
            near, far = np.where(is_inside, middle, near), np.where(is_inside, far, middle)
        return replace(interval, lower=far[0], upper=far[1])

    def _size(self, value: FloatArray, end: FloatArray) -> FloatArray:
        """The number of cases that would put a limit at this end."""
        return self.z**2 / np.clip(self._deviance(value, end), 1e-18, 1e18)

    def _deviance(self, value: FloatArray, truth: FloatArray) -> FloatArray:
        deviance, is_bounded = np.zeros(()), np.False_
        with np.errstate(all="ignore"):
            for end in self.bounds:
                if (is_end := np.isfinite(end)).any():
                    seen, due = np.abs(value - end), np.abs(truth - end)
                    term = (
                        np.where(seen > 0, seen * np.log(seen / np.maximum(due, seen * 1e-9)), 0) - seen + due
                    )
                    deviance, is_bounded = deviance + np.where(is_end, term, 0), is_bounded | is_end
        return np.where(is_bounded, 2 * np.maximum(deviance, 0), np.square(value - truth))
