"""The largest gap and the smallest ratio among groups, which lie along the last axis.

Resampling the largest minus the smallest never reaches zero, however alike the groups. So the limit towards
parity is that of the pair that is most surely apart, allowing for all the pairs, and the other limit is that
of the pair that may be furthest apart. That is Tukey's (1953) reasoning, with Bonferroni's allowance.
"""

import numpy as np

from reportgen.stats.arrays import FloatArray, Values, ratio
from reportgen.stats.intervals import Interval, Likelihood, z_for

CONTENDERS = 16
"""Only pairs of the highest and the lowest few groups can give a limit."""


def disparities(
    groups: Interval, bounds: tuple[Values, Values], confidence: float
) -> tuple[Interval, Interval]:
    """The gap and the ratio, from (metric, group). Undefined groups are left out, and it takes two others."""
    count = np.isfinite(groups.value).sum(axis=-1)
    z = np.array([[z_for(confidence, defined * (defined - 1) // 2)] for defined in count.tolist()])
    strict = Likelihood(bounds, z_for(confidence)).at(groups, z)
    high, low = _pairs(strict, strict.lower, strict.upper)
    least_gap, greatest_ratio = _greatest((high - low).lower), -_greatest(-(low / high).upper)
    high, low = _pairs(groups, groups.upper, groups.lower)
    greatest_gap, least_ratio = _greatest((high - low).upper), -_greatest(-(low / high).lower)
    highest, lowest = np.where(count > 1, _greatest(groups.value), np.nan), -_greatest(-groups.value)
    return (
        _holding(highest - lowest, np.maximum(least_gap, 0), greatest_gap),
        _holding(ratio(lowest, highest), least_ratio, np.minimum(greatest_ratio, 1)),
    )


def _pairs(groups: Interval, as_high: FloatArray, as_low: FloatArray) -> tuple[Interval, Interval]:
    """(metric, pair)"""
    high, low = (np.argsort(order)[:, :CONTENDERS] for order in (-as_high, as_low))
    high, low = np.repeat(high, low.shape[1], axis=1), np.tile(low, high.shape[1])
    metrics = np.arange(len(high))[:, None]
    first = groups[metrics, high]
    return Interval(np.where(high == low, np.nan, first.value), first.lower, first.upper), groups[
        metrics, low
    ]


def _greatest(values: FloatArray) -> FloatArray:
    return np.fmax.reduce(values, axis=-1)


def _holding(value: FloatArray, lower: FloatArray, upper: FloatArray) -> Interval:
    return Interval(value, np.minimum(lower, value), np.maximum(upper, value))
