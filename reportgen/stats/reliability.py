"""The share of positives among cases of similar score: its interval, and its test against a forecast.

Jeffreys's interval is as in Brown, Cai and DasGupta (2001). Tests are combined after Fisher (1925) or
Simes (1986).
"""

from typing import NamedTuple, Self

import numpy as np

from reportgen.stats.arrays import FloatArray, ratio
from reportgen.stats.units import Units

FEW_CASES = 5
"""With fewer of a class, a window's own spread between clusters says little."""


class Shares(NamedTuple):
    """For each window of the scale."""

    weights: FloatArray
    observed: FloatArray
    # How many independent rows of equal weight would tell as much (Korn and Graubard 1998).
    effective_rows: FloatArray

    @classmethod
    def of(cls, tally: FloatArray, windows: FloatArray, units: Units, confidence: float) -> Self:
        """`tally` is (bucket, class, bin), and `windows` (bin, window) says how much each bin counts."""
        by_bin = tally.sum(axis=0)
        negative, positive = by_bin @ windows
        weights = negative + positive
        observed = positive / weights
        # Each class's rows add to the variance in proportion to the other class's share.
        mix = np.stack([observed, 1 - observed])
        even = weights**2 / (by_bin.sum(axis=0) @ windows**2)
        independent = even / (units.sizes(0) @ mix)
        if np.array_equal(units.cluster_squares, units.row_squares):
            return cls(weights, observed, independent)
        residuals = tally[:, 1] @ windows - observed * (tally.sum(axis=1) @ windows)
        variance = np.square(residuals).sum(axis=0) * units.widening(confidence).max() ** 2
        clustered = np.fmin(independent, ratio(positive * negative, variance))
        cautious = np.fmin(clustered, even / (units.sizes(units.correlation(tally)) @ mix))
        return cls(weights, observed, np.where(mix.min(axis=0) * clustered < FEW_CASES, cautious, clustered))

    def interval(self, confidence: float) -> tuple[FloatArray, FloatArray]:
        """Jeffreys's interval. It reaches the range's end where less than one case speaks against that."""
        # Imported late: SciPy is slow to load.
        from scipy.special import betaincinv

        positives, negatives = self.effective_rows * self.observed, self.effective_rows * (1 - self.observed)
        lower, upper = (
            betaincinv(positives + 1 / 2, negatives + 1 / 2, (1 + side * confidence) / 2) for side in (-1, 1)
        )
        return np.where(positives < 0.99, 0, lower), np.where(negatives < 0.99, 1, upper)


def binomial_p_values(observed: FloatArray, predicted: FloatArray, rows: FloatArray) -> FloatArray:
    """Exact two-sided p-values of shares. They are cautious where a group's probabilities differ."""
    from scipy.special import betainc

    positives, negatives = rows * observed, rows * (1 - observed)
    as_many = np.where(positives > 0, betainc(positives, negatives + 1, predicted), 1)
    as_few = np.where(negatives > 0, betainc(negatives, positives + 1, 1 - predicted), 1)
    return np.minimum(2 * np.minimum(as_many, as_few), 1)


def combined_p_value(p_values: FloatArray, independent: bool) -> float:
    """Fisher's method, which adds up weak evidence, or else Simes's, which allows for dependence."""
    from scipy.special import chdtrc

    if independent:
        return float(chdtrc(2 * len(p_values), -2 * np.log(np.maximum(p_values, 1e-300)).sum()))
    return float((np.sort(p_values) * len(p_values) / np.arange(1, len(p_values) + 1)).min())
