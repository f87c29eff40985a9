"""How much the rows of a weighted or clustered sample tell. A unit is what is drawn: a row or a cluster.

Arrays are (..., class), so leading axes can hold any groups. Effective sizes and the correlation within
clusters are Kish's (1965), and Student's t for few clusters is advised by Cameron and Miller (2015).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from reportgen.stats.arrays import FloatArray, ratio

FEWEST_UNITS = 3
"""Fewer are widened as if they were this many. Their pseudo-rows, a whole unit each, do the rest."""


@dataclass(frozen=True)
class Units:
    """Sums over each class's rows."""

    rows: FloatArray
    weights: FloatArray
    # Of each row's squared weight, and of each cluster's. Without clusters the two are equal.
    row_squares: FloatArray
    cluster_squares: FloatArray
    row_cubes: FloatArray

    @classmethod
    def plain(cls, rows: FloatArray) -> Self:
        return cls(rows, rows, rows, rows, rows)

    @property
    def effective_rows(self) -> FloatArray:
        """How many rows of equal weight would tell as much (Kish 1965)."""
        return np.nan_to_num(ratio(self.weights**2, self.row_squares))

    @property
    def effective_clusters(self) -> FloatArray:
        return np.nan_to_num(ratio(self.weights**2, self.cluster_squares))

    def sizes(self, correlation: ArrayLike = 1.0) -> FloatArray:
        """The weight of a pseudo-row: a heavy row's, rising to a cluster's as its rows become alike.

        Rows count by their squared weight, as they do in a variance, because the errors that a sample has
        not shown matter most among its heavy rows. An absent class takes the largest of the others' sizes.
        """
        mean = ratio(self.weights, self.rows)
        tail = ratio(self.row_cubes, self.row_squares * mean)
        # A class whose weights vary may just have missed such heavy rows as another class shows.
        tail = np.minimum(np.fmax.reduce(tail, axis=-1, keepdims=True), tail**2)
        in_company = ratio(self.cluster_squares - self.row_squares, self.weights)
        sizes = np.minimum(mean * tail, self.weights) + np.multiply(correlation, in_company)
        return np.where(self.weights > 0, sizes, np.fmax.reduce(sizes, axis=-1, keepdims=True))

    def widening(self, confidence: float) -> FloatArray:
        """What `widened` takes. It is 1 for plain rows, whose pseudo-rows already allow for being few."""
        if np.array_equal(self.effective_clusters, self.rows):
            return np.ones(self.rows.shape)
        units, rows = (_shortfall(count, confidence) for count in (self.effective_clusters, self.rows))
        return np.where(units > 1.001 * rows, units / rows, 1)

    def correlation(self, tally: FloatArray) -> FloatArray:
        """How alike a cluster's rows rank within their class, from 0 to 1.

        `tally` is (bucket, ..., class, bin), with bins in the order of the scores; right and wrong will do.
        A class that cannot tell, as when it has no errors, takes the highest of the others', or else 1.
        """
        by_bin = tally.sum(axis=0)
        shares = np.nan_to_num(ratio(by_bin, by_bin.sum(axis=-1, keepdims=True)))
        ranks = shares.cumsum(axis=-1) - shares / 2 - 1 / 2
        variance = np.vecdot(shares, ranks**2)
        clusters = self.effective_clusters
        between = np.square(np.vecdot(tally, ranks)).sum(axis=0) * ratio(clusters, clusters - 1)
        found = ratio(ratio(between, variance) - self.row_squares, self.cluster_squares - self.row_squares)
        found = np.where((variance > 1e-12) & (clusters >= FEWEST_UNITS - 1 / 2), found.clip(0, 1), np.nan)
        others = np.fmax.reduce(found, axis=-1, keepdims=True)
        return np.nan_to_num(np.where(np.isnan(found), others, found), nan=1)


def widened(observed: FloatArray, replicates: FloatArray, widening: FloatArray) -> FloatArray:
    """Replicates of sums, that many times as far from `observed` on the log scale, so none turns negative.

    Apply it before adding pseudo-rows. The other two arguments broadcast against `replicates`.
    """
    if (widening == 1).all():
        return replicates
    observed, widening = observed.astype(replicates.dtype), widening.astype(replicates.dtype)
    return observed * (replicates / np.where(observed > 0, observed, 1)) ** widening


def _shortfall(units: FloatArray, confidence: float) -> FloatArray:
    """Student's t, enlarged as the Bayesian bootstrap's variance is (n − 1) / (n + 1) of the true one."""
    # Imported late: SciPy is slow to load.
    from scipy.special import stdtrit

    units = np.maximum(units, FEWEST_UNITS)
    return stdtrit(units - 1, (1 + confidence) / 2) * np.sqrt((units + 1) / (units - 1))
