"""Metrics over all thresholds, as functions of the steps of the ROC curve."""

from dataclasses import dataclass
from functools import partial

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
    # Each class's weight over the whole scale.
    positives: FloatArray | float
    negatives: FloatArray | float
    # For bins of scores: which hold one repeated score. None if each step is one distinct score.
    tied: BoolArray | None = None


metric = partial(BINARY.declare, "ranking", better="higher")


@metric(
    label="AUC",
    formula="P(positive outscores negative) + P(tie) / 2",
    undefined_when=ONE_CLASS,
    other_names=("area under the ROC curve", "c-statistic"),
)
def roc_auc(steps: Steps) -> FloatArray:
    """Chance that a random positive case is ranked above a random negative one. Guessing gets 0.5."""
    wins = np.vecdot(steps.negative, steps.tp) - np.vecdot(steps.negative, steps.positive) / 2
    return ratio(wins, steps.positives * steps.negatives)


@metric(
    label="Average precision",
    formula="Σ precision × gain in sensitivity",
    undefined_when=NO_POSITIVES,
    other_names=("area under the precision-recall curve",),
)
def average_precision(steps: Steps) -> FloatArray:
    """Precision averaged over the positive cases, down the ranking. Guessing gets the prevalence."""
    tiny = np.finfo(steps.tp.dtype).tiny
    flagged = np.maximum(steps.tp + steps.fp, tiny)
    precision = steps.tp / flagged
    if steps.tied is not None:
        # Precision at the end of a bin is biased upward, so average it along the bin.
        size = np.maximum(steps.positive + steps.negative, tiny)
        inside = steps.positive / size
        growth = np.clip(size / flagged, 1e-6, 1 - 1e-6)
        along = inside + (precision - inside) * -np.log1p(-growth) / growth
        precision = np.where(steps.tied, precision, along)
    return ratio(np.vecdot(steps.positive, precision), steps.positives)


@metric(
    label="KS",
    formula="max |sensitivity − false positive rate|",
    undefined_when=ONE_CLASS,
    other_names=("Kolmogorov-Smirnov statistic",),
    # It is a maximum, and bootstrap intervals for a maximum cover far too seldom.
    has_interval=False,
    combine=np.max,
)
def ks(steps: Steps) -> FloatArray:
    """Largest gap between the two classes' score distributions."""
    gaps = np.abs(steps.tp * steps.negatives - steps.fp * steps.positives)
    return ratio(gaps.max(axis=-1), steps.positives * steps.negatives)
