"""Metrics over all thresholds, as functions of the steps of the ROC curve.

All but KS are a mean over the positive cases, of a placement that each has by its rank. For
AUC those are DeLong's (Hanley and McNeil 1982; DeLong et al. 1988). Partial AUC is McClish's (1989).
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np

from reportgen.stats.arrays import BoolArray, FloatArray, ratio
from reportgen.stats.counts import NO_POSITIVES, ONE_CLASS
from reportgen.stats.registry import BINARY


@dataclass(frozen=True)
class Steps:
    """Steps along the last axis, highest scores first. They may be one stretch of the scale."""

    # Each class's weight in the step, and in it and all the steps above.
    positive: FloatArray
    negative: FloatArray
    tp: FloatArray
    fp: FloatArray
    # Each class's weight over the whole scale. A `Placement` takes it with the steps' axis, a metric not.
    positives: FloatArray | float
    negatives: FloatArray | float
    # For bins of scores: which hold one repeated score. None if each step is one distinct score.
    tied: BoolArray | None = None

    def with_totals_by_step(self) -> "Steps":
        positives, negatives = (
            np.asarray(total, self.tp.dtype)[..., None] for total in (self.positives, self.negatives)
        )
        return replace(self, positives=positives, negatives=negatives)


class Gradient(NamedTuple):
    """How a step's placement changes with one more negative above, positive above, or negative at all."""

    by_fp: FloatArray | float
    by_tp: FloatArray | float
    by_negatives: FloatArray | float
    # How far a case with the same score counts as being above.
    tie_share: FloatArray | float


@dataclass(frozen=True)
class Placement:
    """From 0 to 1, for a positive case in each step."""

    # Whether it goes by the share of the negatives that are above, and not by their number.
    IS_BY_SHARE: ClassVar[bool] = True
    # Multiplies the weight of a group's pseudo-rows.
    SMOOTHING: ClassVar[float] = 1

    def of(self, steps: Steps) -> FloatArray:
        raise NotImplementedError

    def gradient(self, steps: Steps, placement: FloatArray) -> Gradient:
        raise NotImplementedError

    def scale(self) -> tuple[float, float]:
        """The metric's value when every placement is 0, and when every placement is 1."""
        return 0, 1

    def scaled(self, mean: FloatArray) -> FloatArray:
        low, high = self.scale()
        return low + (high - low) * mean

    def unscaled(self) -> "Placement":
        """The same placement, perhaps on another scale."""
        return self

    def mean(self, steps: Steps) -> FloatArray:
        """The metric, or these steps' part of it."""
        low, high = self.scale()
        earned = (high - low) * np.vecdot(steps.positive, self.of(steps.with_totals_by_step()))
        return ratio(earned + low * steps.positive.sum(axis=-1) if low else earned, steps.positives)


@dataclass(frozen=True)
class Outranked(Placement):
    """The share of negative cases that it outscores."""

    def of(self, steps: Steps) -> FloatArray:
        return 1 - (steps.fp - steps.negative / 2) * ratio(1, steps.negatives)

    def gradient(self, steps: Steps, placement: FloatArray) -> Gradient:
        each = ratio(1, steps.negatives)
        return Gradient(-each, 0, (1 - placement) * each, tie_share=1 / 2)


@dataclass(frozen=True)
class NetOutranked(Outranked):
    """The same, less the share that outscore it."""

    def scale(self) -> tuple[float, float]:
        return -1, 1

    def unscaled(self) -> Placement:
        return Outranked()


@dataclass(frozen=True)
class OutrankedAtTop(Placement):
    """The share that it outscores of the highest `max_fpr` of negative cases."""

    # So few negatives count that with less, it is covered too seldom in small groups.
    SMOOTHING: ClassVar[float] = 2
    max_fpr: float = 1

    def of(self, steps: Steps) -> FloatArray:
        start, end, share = self._span(steps)
        return share * (1 - (start + end) / 2)

    def gradient(self, steps: Steps, placement: FloatArray) -> Gradient:
        start, end, share = self._span(steps)
        each = share * ratio(1, steps.negatives)
        return Gradient(-each / self.max_fpr, 0, each * (start + end) / 2, tie_share=share / 2)

    def scale(self) -> tuple[float, float]:
        return (1 - self.max_fpr) / (2 - self.max_fpr), 1

    def _span(self, steps: Steps) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Where each step starts and ends on the way to the limit, from 0 to 1, and its share within it.

        A tie is a slanted stretch of the curve, which the limit may cut short.
        """
        each = ratio(1 / self.max_fpr, steps.negatives)
        start, end = (steps.fp - steps.negative) * each, steps.fp * each
        share = np.where(end <= 1, 1, np.maximum(1 - start, 0) / np.maximum(end - start, 1e-30))
        return np.minimum(start, 1), np.minimum(end, 1), share


@dataclass(frozen=True)
class PrecisionThere(Placement):
    """The precision of the cut that just flags it."""

    IS_BY_SHARE: ClassVar[bool] = False

    def of(self, steps: Steps) -> FloatArray:
        tiny = np.finfo(steps.tp.dtype).tiny
        flagged = np.maximum(steps.tp + steps.fp, tiny)
        precision = steps.tp / flagged
        if steps.tied is None:
            return precision
        # Precision at the end of a bin is biased upward, so average it along the bin.
        size = np.maximum(steps.positive + steps.negative, tiny)
        inside = steps.positive / size
        growth = np.clip(size / flagged, 1e-6, 1 - 1e-6)
        along = inside + (precision - inside) * -np.log1p(-growth) / growth
        return np.where(steps.tied, precision, along)

    def gradient(self, steps: Steps, placement: FloatArray) -> Gradient:
        each = ratio(1, steps.tp + steps.fp)
        return Gradient(-placement * each, (1 - placement) * each, 0, tie_share=1)


metric = partial(BINARY.declare, "ranking", better="higher")


@metric(
    label="AUC",
    formula="P(positive outscores negative) + P(tie) / 2",
    undefined_when=ONE_CLASS,
    other_names=("area under the ROC curve", "c-statistic"),
    placement=Outranked(),
    shown=("imbalance", "comparison", "datasets", "groups", "trend"),
)
def roc_auc(steps: Steps) -> FloatArray:
    """Chance that a random positive case is ranked above a random negative one. Chance gets 0.5."""
    return Outranked().mean(steps)


@metric(
    label="Gini",
    formula="2 · AUC − 1",
    bounds=(-1, 1),
    undefined_when=ONE_CLASS,
    other_names=("accuracy ratio", "Somers' D"),
    placement=NetOutranked(),
)
def gini(steps: Steps) -> FloatArray:
    """AUC on a scale where chance gets 0."""
    return NetOutranked().mean(steps)


@metric(
    label="Partial AUC",
    formula="area up to max_fpr, standardised as by McClish",
    undefined_when=ONE_CLASS,
    needs="max_fpr",
    placement=OutrankedAtTop(),
    shown=("comparison",),
)
def partial_auc(steps: Steps, max_fpr: float = 1) -> FloatArray:
    """AUC over the cuts that give few false positives, scaled so that chance still gets 0.5."""
    return OutrankedAtTop(max_fpr).mean(steps)


@metric(
    label="Average precision",
    formula="Σ precision × gain in sensitivity",
    undefined_when=NO_POSITIVES,
    other_names=("area under the precision-recall curve",),
    placement=PrecisionThere(),
    shown=("imbalance", "comparison", "trend"),
)
def average_precision(steps: Steps) -> FloatArray:
    """Precision averaged over the positive cases, down the ranking. Chance gets the prevalence."""
    return PrecisionThere().mean(steps)


@metric(
    label="KS",
    formula="max |sensitivity − false positive rate|",
    undefined_when=ONE_CLASS,
    other_names=("Kolmogorov-Smirnov statistic",),
    # It is a maximum, and bootstrap intervals for a maximum cover far too seldom.
    has_interval=False,
)
def ks(steps: Steps) -> FloatArray:
    """Largest gap between the two classes' score distributions."""
    return separation(steps.with_totals_by_step()).max(axis=-1)


def delong_placements(steps: Steps) -> tuple[FloatArray, FloatArray]:
    """DeLong's components: the share of its pairs that a (negative, positive) case has in order."""
    return (steps.tp - steps.positive / 2) * ratio(1, steps.positives), Outranked().of(steps)


def separation(steps: Steps) -> FloatArray:
    """Between sensitivity and the false positive rate, at the end of each step."""
    return np.abs(steps.tp * ratio(1, steps.positives) - steps.fp * ratio(1, steps.negatives))
