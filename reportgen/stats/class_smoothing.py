"""Pseudo-rows for three or more classes. Sums are (..., right or missed or wrongly given, class).

A class on its own is smoothed as two classes are. For figures over all classes that would swamp the data,
as each class's bias adds up while its noise averages out; there the classes share two classes' worth.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.stats.arrays import FloatArray, ratio
from reportgen.stats.counts import Counts
from reportgen.stats.multiclass import one_against_rest
from reportgen.stats.smoothing import CALL_MASS, FORECAST_MASS, Smoother


@dataclass(frozen=True)
class ClassSmoother:
    smoother: Smoother
    class_weights: FloatArray

    @cached_property
    def sizes(self) -> FloatArray:
        """Each class's effective number of independent cases."""
        return self.class_weights / self.smoother.unit_sizes

    @cached_property
    def shares(self) -> FloatArray:
        """Each class's part of the pseudo-rows. Small classes, which make a mean uncertain, get most."""
        noise = np.nan_to_num(ratio(1, self.sizes))
        return np.minimum(2 * noise / noise.sum(), 1)

    def counts_for_each_class(self, observed: FloatArray, replicates: FloatArray) -> Counts:
        """Estimate, then replicates."""
        counts = one_against_rest(*_stacked(observed, replicates))
        own = self.smoother.unit_sizes
        rest = own @ self.class_weights - own * self.class_weights
        rest = np.where(rest > 0, ratio(rest, self.class_weights.sum() - self.class_weights), own)
        tp, fn, fp, tn = self._draws(np.outer(CALL_MASS, np.ones(len(own))), stream=3)
        return Counts(
            counts.tp + tp * own, counts.fp + fp * rest, counts.fn + fn * own, counts.tn + tn * rest
        )

    def counts_for_all(self, observed: FloatArray, replicates: FloatArray) -> Counts:
        right, missed, wrongly_given = _stacked(observed, replicates)
        more_right, more_missed = (
            self._draws(np.outer(CALL_MASS[1], self.shares), stream=4) * self.smoother.unit_sizes
        )
        # A missed pseudo-row is given to the other classes that occur, in equal parts.
        present = self.class_weights > 0
        elsewhere = (
            (more_missed.sum(axis=-1, keepdims=True) - more_missed) * present / max(present.sum() - 1, 1)
        )
        return one_against_rest(right + more_right, missed + more_missed, wrongly_given + elsewhere)

    def pseudo_losses(self, worst: float) -> FloatArray:
        """(replicate, loss or weight) of a wrong row with this loss and a right one with none."""
        unit = self.smoother.unit_sizes @ self.class_weights / self.class_weights.sum()
        wrong, right = self._draws(FORECAST_MASS.sum(axis=0), stream=5)[:, 1:] * unit
        return np.column_stack([wrong * worst, wrong + right])

    def corrected_mean(
        self, estimate: float, replicates: FloatArray, unsmoothed: FloatArray | None
    ) -> FloatArray:
        """Replicates of a mean over classes, without two small-sample errors that do not average out."""
        if not self.smoother.resampler.smoothed:
            return replicates
        # A ratio such as F1 is biased, and its replicates by as much again.
        bias = 0 if unsmoothed is None else np.nanmean(unsmoothed) - estimate
        # The Bayesian bootstrap's variance for a class of n is (n - 1) / (n + 1) of the true one.
        sizes = np.maximum(self.sizes[self.sizes > 0], 2)
        stretch = np.sqrt(np.average((sizes + 1) / (sizes - 1), weights=1 / sizes))
        return estimate + (replicates - estimate - 2 * bias) * stretch

    def _draws(self, mass: FloatArray, stream: int) -> FloatArray:
        """(first axis of mass, estimate then replicates, ...). The estimate has no pseudo-rows."""
        draws = self.smoother.resampler.pseudo_rows(mass, *self.smoother.stream, stream)
        return np.moveaxis(np.concatenate([np.zeros_like(draws[:1]), draws]), 1, 0)


def _stacked(observed: FloatArray, replicates: FloatArray) -> FloatArray:
    return np.moveaxis(np.concatenate([observed[None], replicates]), 1, 0)
