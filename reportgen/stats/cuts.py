"""Rules that choose a cut. Each gives a merit to places on the ROC curve; the first of the best wins."""

import math
from bisect import bisect_right
from dataclasses import dataclass, replace

import numpy as np

from reportgen.stats.arrays import BoolArray, FloatArray, ratio
from reportgen.stats.counts import Counts, sensitivity
from reportgen.stats.metrics import BINARY
from reportgen.stats.roc_counts import Points, RocCounts

# Merits are of order 1. Without this, rounding would break ties and turn 45/50 into less than 0.9.
TOLERANCE = 1e-12


@dataclass(frozen=True)
class Rule:
    def candidates(self, roc: RocCounts) -> FloatArray:
        return roc.corners

    def merit(self, counts: Counts) -> FloatArray:
        """Higher is better. NaN marks a place that the rule does not allow."""
        raise NotImplementedError

    def best(self, points: Points, totals: FloatArray) -> Points:
        """The best of points given in order, so the one that flags fewest among equals. It may be none."""
        merit = self.merit(points.counts(totals))
        top = np.fmax.reduce(merit, initial=-np.inf)
        return points.take(np.flatnonzero(merit >= top - TOLERANCE)[:1])


@dataclass(frozen=True)
class MinSensitivity(Rule):
    target: float

    def candidates(self, roc: RocCounts) -> FloatArray:
        # The last positive stands in should rounding leave the running sum just short of the total.
        level = min((self.target - TOLERANCE) * roc.totals[1], roc.positive.end)
        return roc.positive.key_reaching(np.array([level]))

    def merit(self, counts: Counts) -> FloatArray:
        return np.where(sensitivity(counts) >= self.target - TOLERANCE, 0.0, np.nan)


@dataclass(frozen=True)
class Budget(Rule):
    """Flag as much as possible, up to a weight, without splitting tied scores."""

    limit: float

    @property
    def ceiling(self) -> float:
        return self.limit * (1 + TOLERANCE)

    def candidates(self, roc: RocCounts) -> FloatArray:
        beyond = roc.first_beyond(np.array([self.ceiling]))
        return roc.ends[1:] if np.isnan(beyond[0]) else roc.previous(beyond)

    def merit(self, counts: Counts) -> FloatArray:
        return np.where(counts.flagged <= self.ceiling, counts.flagged / counts.total, np.nan)


@dataclass(frozen=True)
class MetricRule(Rule):
    """The best value of a metric or, given a floor for it, the highest sensitivity that the floor allows."""

    metric: str
    floor: float | None = None
    prevalence: float | None = None
    fp_cost: float = 1
    fn_cost: float = 1

    def merit(self, counts: Counts) -> FloatArray:
        dearest = max(self.fp_cost, self.fn_cost) or 1
        counts = replace(counts, fp_cost=self.fp_cost / dearest, fn_cost=self.fn_cost / dearest)
        metric = BINARY[self.metric]
        value = metric.compute(counts if self.prevalence is None else counts.at_prevalence(self.prevalence))
        if self.floor is not None:
            return np.where(value >= self.floor - TOLERANCE, sensitivity(counts), np.nan)
        return value if metric.better == "higher" else -value


def cut_at(best: Points, precision: np.dtype[np.floating], inclusive: bool) -> float:
    """The key midway between the scores on either side, or NaN if the rule found no place."""
    if not len(best.tp):
        return np.nan
    cut, last, following = float(best.midpoints[0]), float(best.last[0]), float(best.next[0])
    # Halving leaves a residue such as 0.028272190500000002.
    if last < (rounded := float(f"{cut:.15g}")) < following:
        cut = rounded
    # Between neighbouring floats the midpoint rounds to one of them, which may be on the wrong side.
    if np.isfinite(cut) and precision.type(cut) in (last, following):
        return last if inclusive else following
    return cut


def cases_to_guarantee(target: float, confidence: float) -> int:
    """The fewest cases of a class with which even the most cautious cut is that sure to meet the target."""
    return max(math.ceil(math.log1p(-confidence) / math.log(target) - 1e-9), 1) if target else 1


def guaranteed_target(cases: int, target: float, confidence: float) -> float:
    """The share of these cases that a cut must get right, to be that sure of `target` on new ones.

    The cut at the k-th worst case fails on new data as often as fewer than k of the cases fall among the
    population's worst 1 − target, whatever the scores' distribution (Wilks 1941).
    """
    from scipy.special import betainc

    allowed = bisect_right(
        range(cases),
        (1 - confidence) * (1 + 1e-9),
        key=lambda errors: float(betainc(cases - errors, errors + 1, target)),
    )
    return 1 - max(allowed - 1, 0) / cases


def cells_within_budgets(sums: FloatArray, tied: BoolArray, shares: FloatArray) -> FloatArray:
    """(replicate, class, flagged or not, budget), with each replicate's own cut for each share of its cases.

    `sums` is (replicate, class, bin). The cut may fall inside a bin, unless that holds one tied score.
    """
    running = np.pad(sums.cumsum(axis=-1), [(0, 0), (0, 0), (1, 0)])
    flagged = ratio(running.sum(axis=1), running[..., -1:].sum(axis=1))
    last = np.column_stack([np.count_nonzero(flagged[:, 1:-1] <= share, axis=-1) for share in shares])
    start, end = (np.take_along_axis(flagged, last + side, axis=-1) for side in (0, 1))
    part = np.where(tied[last], 0, np.nan_to_num(ratio(shares - start, end - start)))[:, None]
    above, inside = (np.take_along_axis(values, last[:, None], axis=-1) for values in (running, sums))
    within = above + part * inside
    return np.stack([within, np.maximum(running[..., -1:] - within, 0)], axis=2)
