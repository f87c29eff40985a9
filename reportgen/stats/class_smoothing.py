"""Pseudo-rows for three or more classes. Arrays are (group, class, ..., estimate then replicates).

A class on its own is smoothed as two classes are. For figures over all classes that would swamp the data,
as each class's bias adds up while its noise averages out; there the classes share two classes' worth.
That is our own rule, set by the coverage study. The correction for bias is Efron and Tibshirani's (1993).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.stats.arrays import FloatArray, ratio
from reportgen.stats.counts import Counts
from reportgen.stats.group_resampling import GroupResampler, Stream
from reportgen.stats.multiclass import one_against_rest
from reportgen.stats.pseudo_rows import CALL_MASS, RANKING_MASS


def class_counts(sums: FloatArray) -> Counts:
    """From (group, class, right or missed or wrongly given, replicate) to (group, replicate, class)."""
    return one_against_rest(*sums.transpose(2, 0, 3, 1))


@dataclass(frozen=True)
class ClassSmoother:
    resampling: GroupResampler
    # (group, class): the weight of a pseudo-row.
    sizes: FloatArray
    stream: Stream

    @property
    def weights(self) -> FloatArray:
        return self.resampling.units.weights

    @cached_property
    def cases(self) -> FloatArray:
        """Each class's effective number of independent cases."""
        return np.nan_to_num(ratio(self.weights, self.sizes))

    @cached_property
    def shares(self) -> FloatArray:
        """Each class's part of the pseudo-rows. Small classes, which make a mean uncertain, get most."""
        noise = np.nan_to_num(ratio(1, self.cases))
        return np.minimum(np.nan_to_num(ratio(2 * noise, noise.sum(axis=1, keepdims=True))), 1)

    @cached_property
    def typical_size(self) -> FloatArray:
        """(group)"""
        return np.nan_to_num(ratio(np.vecdot(self.sizes, self.weights), self.weights.sum(axis=1)))

    def two_class_sizes(self, factors: FloatArray | float = 1) -> FloatArray:
        """(group, class, the rest or itself), with each class's weight multiplied by its factor."""
        weights, own = self.weights * factors, self.sizes * factors
        others, squares = (values.sum(axis=1, keepdims=True) - values for values in (weights, own * weights))
        return np.stack([np.where(others > 1e-9 * weights, ratio(squares, others), own), own], axis=-1)

    def counts_for_each_class(self, sums: FloatArray) -> Counts:
        counts = class_counts(sums)
        mass = np.broadcast_to(CALL_MASS, (sums.shape[1], 2, 2))
        pseudo = (
            self.resampling.pseudo_rows(mass, (*self.stream, 0)) * self.two_class_sizes()[..., None, None]
        )
        (fp, tn), (tp, fn) = _with_estimate(pseudo).transpose(2, 3, 0, 4, 1)
        return Counts(counts.tp + tp, counts.fp + fp, counts.fn + fn, counts.tn + tn)

    def counts_for_all(self, sums: FloatArray) -> Counts:
        right, missed = np.moveaxis(self.light_pseudo_rows(CALL_MASS[1], 1), 2, 0)
        # A missed pseudo-row is given to the other classes that occur, in equal parts.
        present = self.weights > 0
        parts = present / np.maximum(present.sum(axis=1, keepdims=True) - 1, 1)
        elsewhere = (missed.sum(axis=1, keepdims=True) - missed) * parts[..., None]
        return class_counts(sums + np.stack([right, missed, elsewhere], axis=2))

    def light_pseudo_rows(self, mass: FloatArray, stream: int) -> FloatArray:
        """(group, class, kind, estimate then replicates): each class's share of one of each kind."""
        draws = self.resampling.uneven_pseudo_rows(self.shares[..., None] * mass, (*self.stream, stream))
        return _with_estimate(draws * self.sizes[..., None, None])

    def ranking_pseudo_rows(self, index: int) -> tuple[FloatArray, FloatArray]:
        """(group, class, end, replicate), of weight 1: for a class's own AUC, and for a mean over classes."""
        # An error lowers two classes' AUCs, so their mean takes half the share.
        light = self.shares[:, index, None, None] * RANKING_MASS / 2
        return (
            self.resampling.pseudo_rows(RANKING_MASS, (*self.stream, 2, index)),
            self.resampling.uneven_pseudo_rows(light, (*self.stream, 3, index)),
        )

    def pseudo_cases(self, mass: float, stream: int) -> FloatArray:
        """(wrong or right, group, estimate then replicates), for a sum over the cases of every class."""
        draws = self.resampling.pseudo_rows(np.full(2, mass), (*self.stream, stream))
        return np.moveaxis(_with_estimate(draws * self.typical_size[:, None, None]), 1, 0)

    def corrected_mean(self, values: FloatArray, unsmoothed: FloatArray | None = None) -> FloatArray:
        """A mean over classes, with replicates rid of two small-sample errors that do not average out."""
        if not self.resampling.resampler.smoothed:
            return values
        estimate, bias = values[:, :1], np.zeros((len(values), 1))
        if unsmoothed is not None:
            # A ratio such as F1 is biased, and its replicates by as much again.
            bias = unsmoothed[:, 1:].mean(axis=1, keepdims=True) - estimate
        # The Bayesian bootstrap's variance for a class of n is (n - 1) / (n + 1) of the true one.
        cases = np.maximum(self.cases, 2)
        noise = (self.cases > 0) / cases
        stretch = np.sqrt(ratio(np.vecdot((cases + 1) / (cases - 1), noise), noise.sum(axis=1)))
        return np.hstack([estimate, estimate + (values[:, 1:] - estimate - 2 * bias) * stretch[:, None]])


def _with_estimate(pseudo: FloatArray) -> FloatArray:
    """The estimate has no pseudo-rows."""
    return np.concatenate([np.zeros_like(pseudo[..., :1]), pseudo], axis=-1)
