"""Metrics of three or more classes. Counts are each class against the rest, along the last axis.

MCC is Gorodkin's (2004), the AUC over pairs Hand and Till's (2001), and the Brier score Brier's (1950) own.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.stats import counts as binary
from reportgen.stats.arrays import FloatArray, ratio, remainder
from reportgen.stats.bootstrap import largest_share
from reportgen.stats.classical import Inference, clopper_pearson
from reportgen.stats.counts import ONE_CLASS, Counts
from reportgen.stats.registry import BINARY, MULTICLASS, NON_NEGATIVE


@dataclass(frozen=True)
class ClassRanks:
    # Each class's AUC along the last axis: against the rest as they occur, and equally weighted.
    against_rest: FloatArray
    against_each: FloatArray
    # The share of cases whose class is among the `top_k` with the highest scores.
    in_top: FloatArray


@dataclass(frozen=True)
class ClassLosses:
    """Weighted sums over the cases, of any one shape."""

    cases: FloatArray
    surprise: FloatArray
    squared_error: FloatArray
    # Σ |right − expected to be right| over the tenths of the winning probability.
    discrepancy: FloatArray | float = 0


metric = partial(MULTICLASS.declare, "threshold", better="higher")
ranking = partial(MULTICLASS.declare, "ranking", better="higher", undefined_when=ONE_CLASS, mean_of="roc_auc")


def one_against_rest(right: FloatArray, missed: FloatArray, wrongly_given: FloatArray) -> Counts:
    total = (right + missed).sum(axis=-1, keepdims=True)
    return Counts(tp=right, fp=wrongly_given, fn=missed, tn=remainder(total, right + missed + wrongly_given))


def mean_of_defined(values: FloatArray, at_least: int = 1) -> FloatArray:
    defined = np.isfinite(values).sum(axis=-1)
    return ratio(np.nansum(values, axis=-1), np.where(defined >= at_least, defined, 0))


@metric(
    label="Accuracy",
    formula="right / n",
    display="percent",
    shown=("summary", "imbalance", "comparison", "datasets", "groups", "trend"),
)
def accuracy(counts: Counts) -> FloatArray:
    """Share of all cases that get their own class."""
    return ratio(counts.tp.sum(axis=-1), counts.positives.sum(axis=-1))


@metric(
    label="Balanced accuracy",
    formula="mean of the classes' sensitivities",
    undefined_when=ONE_CLASS,
    mean_of="sensitivity",
    shown=("summary", "imbalance", "comparison", "datasets", "groups", "trend"),
)
def balanced_accuracy(counts: Counts) -> FloatArray:
    """Accuracy if the K classes that occur were equally common. Any rule that ignores the case gets 1/K."""
    return mean_of_defined(binary.sensitivity(counts), at_least=2)


def _agreement(counts: Counts) -> FloatArray:
    return (counts.tp * counts.tn - counts.fp * counts.fn).sum(axis=-1)


@metric(
    label="Kappa",
    formula="(accuracy − chance) / (1 − chance)",
    bounds=(-1, 1),
    undefined_when=BINARY["kappa"].undefined_when,
    other_names=("Cohen's kappa",),
    shown=("summary", "imbalance", "comparison"),
)
def kappa(counts: Counts) -> FloatArray:
    """Accuracy beyond what the same mix of answers would get by chance: 0 is chance, 1 is perfect."""
    return ratio(_agreement(counts), np.vecdot(counts.flagged, counts.negatives))


@metric(
    label="MCC",
    formula="Gorodkin's R_K",
    bounds=(-1, 1),
    undefined_when=BINARY["mcc"].undefined_when,
    other_names=("Matthews correlation",),
    shown=("imbalance", "comparison"),
)
def mcc(counts: Counts) -> FloatArray:
    """Correlation between the predicted and the actual class."""
    spreads = np.vecdot(counts.flagged, counts.cleared) * np.vecdot(counts.positives, counts.negatives)
    return ratio(_agreement(counts), np.sqrt(spreads))


@metric(
    label="No-information rate",
    formula="share of the commonest class",
    better=None,
    display="percent",
    of_labels=True,
    other_names=("NIR",),
    compute_resampled=lambda counts: largest_share(counts.positives),
)
def no_information_rate(counts: Counts) -> FloatArray:
    """Accuracy of always answering with the commonest class."""
    return ratio(counts.positives.max(axis=-1), counts.positives.sum(axis=-1))


@metric(
    label="Macro F1",
    formula="mean of the classes' F1",
    display="percent",
    mean_of="f1",
    shown=("summary", "imbalance", "comparison", "datasets", "trend"),
)
def f1_macro(counts: Counts) -> FloatArray:
    """F1 averaged over the classes that occur or are predicted, each counting the same."""
    return mean_of_defined(binary.f1(counts))


@metric(label="Weighted F1", formula="Σ class share × class F1", display="percent", mean_of="f1")
def f1_weighted(counts: Counts) -> FloatArray:
    """F1 averaged over the classes, each counting as often as it occurs."""
    return ratio(np.nansum(binary.f1(counts) * counts.positives, axis=-1), counts.positives.sum(axis=-1))


@ranking(
    label="Macro AUC",
    formula="mean of the classes' AUC against the rest",
    shown=("imbalance", "comparison", "datasets", "groups", "trend"),
)
def roc_auc_macro(aucs: ClassRanks) -> FloatArray:
    """One-against-the-rest AUC, averaged over the classes that occur."""
    return mean_of_defined(aucs.against_rest)


@ranking(label="Hand and Till's AUC", formula="mean AUC over all ordered pairs of classes")
def roc_auc_hand_till(aucs: ClassRanks) -> FloatArray:
    """AUC between two classes, averaged over every pair, so that class sizes do not matter."""
    return mean_of_defined(aucs.against_each)


@MULTICLASS.declare(
    "ranking",
    label="Top-k accuracy",
    formula="share of cases whose class is among the top_k highest scores",
    better="higher",
    display="percent",
    needs="top_k",
    shown=("comparison",),
)
def top_k_accuracy(ranks: ClassRanks) -> FloatArray:
    """Accuracy if the model may name several classes."""
    return ranks.in_top


@MULTICLASS.declare(
    "probability",
    label="Brier score",
    formula="mean of Σ (p − outcome)² over the classes",
    better="lower",
    bounds=(0, 2),
    shown=("comparison",),
)
def brier(losses: ClassLosses) -> FloatArray:
    """Mean squared error of the probabilities, summed over the classes."""
    return ratio(losses.squared_error, losses.cases)


@MULTICLASS.declare(
    "probability",
    label="Log loss",
    formula="mean of −ln(p given to the actual class)",
    better="lower",
    bounds=NON_NEGATIVE,
    undefined_when="an actual class was given a probability of exactly 0",
    other_names=("cross-entropy",),
    shown=("comparison",),
)
def log_loss(losses: ClassLosses) -> FloatArray:
    """Mean surprise at the actual class. It punishes confident mistakes hardest."""
    return ratio(losses.surprise, losses.cases)


@MULTICLASS.declare(
    "probability",
    label="Calibration error",
    formula="Σ |right − expected to be right| / n over the tenths of the winning probability",
    better="lower",
    has_interval=False,
    other_names=("ECE",),
)
def ece(losses: ClassLosses) -> FloatArray:
    """How far the model's confidence in its answer is, on average, from how often it is right."""
    return ratio(losses.discrepancy, losses.cases)


@MULTICLASS.declare(
    "classical",
    label="Accuracy, exact interval",
    formula="Clopper-Pearson",
    method="Clopper-Pearson",
    better="higher",
    display="percent",
)
def accuracy_exact(counts: Counts, confidence: float) -> Inference:
    """Accuracy with the exact binomial interval that caret prints."""
    return clopper_pearson(counts.tp.sum(axis=-1), counts.positives.sum(axis=-1), confidence)
