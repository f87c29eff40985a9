"""Replicates of one model's whole ROC curve, in bins: for the bands of charts, and for cuts that move."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.stats.arrays import FloatArray, ratio
from reportgen.stats.bootstrap import Resampler
from reportgen.stats.units import widened


@dataclass(frozen=True)
class CurveResampler:
    resampler: Resampler
    # Models have pseudo-rows of their own, or two that happened to agree would seem certain to.
    stream: int
    # By class: the weight of a pseudo-row, and the allowance for few units. See `Units`.
    sizes: FloatArray
    widening: FloatArray

    def map(
        self, tally: FloatArray, mass: FloatArray, function: Callable[[FloatArray], FloatArray]
    ) -> FloatArray:
        """`function` of each replicate's sums by (replicate, class, bin), with pseudo-rows in two end bins.

        `tally` is (bucket, class, bin), likeliest positive first.
        """
        observed = tally.sum(axis=0, dtype=float)
        scale = observed.sum()
        pseudo = self.resampler.pseudo_rows(mass, self.stream) * self.sizes[:, None]

        def of_block(sums: FloatArray, which: slice) -> FloatArray:
            sums = widened(observed, sums.astype(float) * scale, self.widening[:, None])
            return function(np.concatenate([pseudo[which, :, :1], sums, pseudo[which, :, 1:]], axis=-1))

        return self.resampler.map(tally / scale, of_block)


def sensitivity_at(rates: FloatArray, bins: FloatArray) -> FloatArray:
    """Each ROC curve's height at these false positive rates, from (curve, class, bin) to (curve, rate)."""
    running = bins.cumsum(axis=-1)
    across, up = np.moveaxis(running * ratio(1, running[..., -1:]), 1, 0)
    across = np.nan_to_num(across)
    # Laid side by side, all the curves take one call to interpolate.
    offsets = 2.0 * np.arange(len(across))[:, None]
    heights = np.interp(rates + offsets, (across + offsets).ravel(), up.ravel())
    return np.where(rates < across[:, :1], up[:, :1], heights)
