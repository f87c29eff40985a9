"""Whether having a label depends on the model's output, and which periods are still getting theirs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.stats.arrays import FloatArray, ratio, remainder

LEVEL_WITHIN = 0.02
"""A period whose labelled share is this close to that of the oldest periods has filled up."""


@dataclass(frozen=True)
class ShareGap:
    """The labelled share of some rows minus that of the rest, within strata (Mantel and Haenszel 1959).

    Strata are dates. Otherwise a rise in the scores would pass for dependence whenever labels are late.
    """

    # (stratum, rest or these, pending or labelled): the rows' weights, and the sum of their squares.
    weights: FloatArray
    squares: FloatArray

    def __getitem__(self, strata: slice) -> "ShareGap":
        return ShareGap(self.weights[strata], self.squares[strata])

    @property
    def shares(self) -> FloatArray:
        """The labelled share of the rest, and of these rows."""
        return ratio(self.weights[..., 1].sum(axis=0), self.weights.sum(axis=(0, 2)))

    @cached_property
    def value(self) -> float:
        side, labelled = self._centred
        return float(ratio((self.weights * side * labelled).sum(), self._spread))

    @property
    def influence(self) -> FloatArray:
        """Of a row of weight 1 in each cell, were there no gap."""
        side, labelled = self._centred
        return ratio(side * labelled, self._spread)

    @property
    def z(self) -> float:
        """How far the gap is from none, for independent rows.

        Where few rows on a small side lack a label, their count is skewed, and the normal tail is far too
        thin. So it takes the tail of a Poisson count with the same skew (Bennett 1962).
        """
        side, labelled = self._centred
        total = self.weights.sum(axis=(1, 2))
        one_row = ratio(self.squares.sum(axis=(1, 2)), total)

        def moment(power: int) -> float:
            of_labels = ratio((self.weights * labelled**power).sum(axis=(1, 2)), remainder(total, one_row))
            of_sides = (self.squares * side**power).sum(axis=(1, 2)) * one_row ** (power - 2)
            return float(ratio(np.nansum(of_labels * of_sides), self._spread**power))

        variance = moment(2)
        # As a multiple of the count that is expected.
        excess = ratio(self.value * moment(3), variance**2)
        thinning = 2 * ((1 + excess) * np.log1p(excess) - excess) / excess**2 if excess > 1e-3 else 1
        return float(np.sqrt(ratio(self.value**2 * thinning, variance)))

    @cached_property
    def _centred(self) -> tuple[FloatArray, FloatArray]:
        """Each cell's side and whether it is labelled, less their means in the stratum."""
        total = self.weights.sum(axis=(1, 2))
        these, labelled = (
            np.nan_to_num(ratio(part.sum(axis=1), total))[:, None, None]
            for part in (self.weights[:, 1], self.weights[:, :, 1])
        )
        return np.arange(2)[:, None] - these, np.arange(2) - labelled

    @cached_property
    def _spread(self) -> float:
        return float((self.weights * self._centred[0] ** 2).sum())


def first_filling_up(weights: FloatArray) -> int:
    """The first of the last periods that fall short of the labelled share of the oldest third.

    `weights` is (period, side, pending or labelled), and each side is held to its own share. If no period
    falls short, it gives their number.
    """
    oldest = max(len(weights) // 3, 1)
    level = np.nan_to_num(ratio(weights[:oldest, :, 1].sum(axis=0), weights[:oldest].sum(axis=(0, 2))))
    shortfall = weights.sum(axis=2) * (level - LEVEL_WITHIN) - weights[..., 1]
    from_the_end = np.cumsum(np.vstack([np.zeros(2), shortfall[oldest:][::-1]]), axis=0)
    return len(weights) - int(from_the_end.argmax(axis=0).max())
