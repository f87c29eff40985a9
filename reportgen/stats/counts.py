"""The confusion matrix of two classes, and every metric that is a function of it.

Kappa is Cohen's (1960), MCC Matthews's (1975) and J Youden's (1950). Altman and Bland (1994) give the rates.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from reportgen.stats.arrays import FloatArray, ratio
from reportgen.stats.bootstrap import largest_share
from reportgen.stats.registry import BINARY, NON_NEGATIVE, UNBOUNDED


@dataclass(frozen=True)
class Counts:
    """Cells of any one shape: an estimate, its replicates, a sweep over cuts. Floats cannot overflow."""

    tp: FloatArray
    fp: FloatArray
    fn: FloatArray
    tn: FloatArray
    fp_cost: float = np.nan
    fn_cost: float = np.nan
    # Where costs differ from row to row: what getting all of each cell's cases wrong would cost.
    amounts: "Counts | None" = None
    # The probability at which the cases were cut, if they were.
    risk: float | FloatArray = np.nan

    @classmethod
    def of(cls, cells: FloatArray, **more: Any) -> Self:
        """From (class, flagged or cleared, ...)."""
        (fp, tn), (tp, fn) = cells
        return cls(tp, fp, fn, tn, **more)

    def with_cells(self, cells: FloatArray) -> Self:
        (fp, tn), (tp, fn) = cells
        return replace(self, tp=tp, fp=fp, fn=fn, tn=tn)

    @cached_property
    def positives(self) -> FloatArray:
        return self.tp + self.fn

    @cached_property
    def negatives(self) -> FloatArray:
        return self.fp + self.tn

    @cached_property
    def flagged(self) -> FloatArray:
        return self.tp + self.fp

    @cached_property
    def cleared(self) -> FloatArray:
        return self.fn + self.tn

    @cached_property
    def total(self) -> FloatArray:
        return self.positives + self.negatives

    def __getitem__(self, index: Any) -> Self:
        cells = {name: getattr(self, name)[index] for name in ("tp", "fp", "fn", "tn")}
        return replace(self, **cells, amounts=self.amounts and self.amounts[index])

    def at_prevalence(self, share: float | FloatArray) -> Self:
        """Shares of one case, with the same sensitivity and specificity at another prevalence."""
        return self._scaled(ratio(share, self.positives), ratio(1 - share, self.negatives))

    def at_random(self, rate: float | FloatArray) -> Self:
        """The same cases under a rule that ignores them, and flags this share."""
        positives, negatives = self.positives, self.negatives
        return replace(
            self,
            tp=positives * rate,
            fp=negatives * rate,
            fn=positives * (1 - rate),
            tn=negatives * (1 - rate),
            amounts=self.amounts and self.amounts.at_random(rate),
        )

    def _scaled(self, per_positive: FloatArray, per_negative: FloatArray) -> Self:
        return replace(
            self,
            tp=self.tp * per_positive,
            fn=self.fn * per_positive,
            fp=self.fp * per_negative,
            tn=self.tn * per_negative,
            amounts=self.amounts and self.amounts._scaled(per_positive, per_negative),
        )


count = partial(BINARY.declare, "count", bounds=NON_NEGATIVE, display="count", has_interval=False)
metric = partial(BINARY.declare, "threshold")
share = partial(metric, display="percent")

NO_POSITIVES = "there are no positive cases"
NO_NEGATIVES = "there are no negative cases"
ONE_CLASS = "only one class occurs"


@count(label="True positives", formula="TP", better="higher", other_names=("hits",))
def tp(counts: Counts) -> FloatArray:
    """Positive cases that the model flags."""
    return counts.tp


@count(label="False positives", formula="FP", better="lower", other_names=("false alarms", "Type I errors"))
def fp(counts: Counts) -> FloatArray:
    """Negative cases that the model flags."""
    return counts.fp


@count(label="False negatives", formula="FN", better="lower", other_names=("misses", "Type II errors"))
def fn(counts: Counts) -> FloatArray:
    """Positive cases that the model does not flag."""
    return counts.fn


@count(label="True negatives", formula="TN", better="higher", other_names=("correct rejections",))
def tn(counts: Counts) -> FloatArray:
    """Negative cases that the model does not flag."""
    return counts.tn


@BINARY.declare(
    "count",
    label="Cut",
    formula="",
    bounds=UNBOUNDED,
    display="score",
    has_interval=False,
    undefined_when="the rule flags every row or none",
    other_names=("threshold",),
)
def cutoff(score: float) -> float:
    """The score that separates flagged cases from the others."""
    return score if np.isfinite(score) else np.nan


@share(
    label="Accuracy",
    formula="(TP + TN) / n",
    better="higher",
    shown=("matrix", "summary", "imbalance", "slider", "comparison", "groups", "trend"),
)
def accuracy(counts: Counts) -> FloatArray:
    """Share of all cases that the model gets right."""
    return ratio(counts.tp + counts.tn, counts.total)


@share(
    label="Error rate",
    formula="(FP + FN) / n",
    better="lower",
    other_names=("misclassification rate",),
    shown=("datasets",),
)
def error_rate(counts: Counts) -> FloatArray:
    """Share of all cases that the model gets wrong."""
    return ratio(counts.fp + counts.fn, counts.total)


@metric(
    label="Balanced accuracy",
    formula="(sensitivity + specificity) / 2",
    better="higher",
    undefined_when=ONE_CLASS,
    shown=("matrix", "summary", "imbalance", "cuts", "slider", "comparison", "datasets", "groups", "trend"),
)
def balanced_accuracy(counts: Counts) -> FloatArray:
    """Accuracy if both classes were equally common. Any rule that ignores the case gets 0.5."""
    return (sensitivity(counts) + specificity(counts)) / 2


@metric(
    label="Kappa",
    formula="(accuracy − chance) / (1 − chance)",
    better="higher",
    bounds=(-1, 1),
    undefined_when="labels and predictions are all one class",
    other_names=("Cohen's kappa",),
    shown=(
        "matrix",
        "imbalance",
    ),
)
def kappa(counts: Counts) -> FloatArray:
    """Accuracy beyond what the same number of flags would get by chance: 0 is chance, 1 is perfect."""
    chance_errors = counts.flagged * counts.negatives + counts.cleared * counts.positives
    return ratio(2 * (counts.tp * counts.tn - counts.fp * counts.fn), chance_errors)


@metric(
    label="MCC",
    formula="(TP·TN − FP·FN) / √((TP+FP)(TP+FN)(TN+FP)(TN+FN))",
    better="higher",
    bounds=(-1, 1),
    undefined_when="labels or predictions are all one class",
    other_names=("Matthews correlation", "phi"),
    shown=("matrix", "imbalance", "comparison"),
)
def mcc(counts: Counts) -> FloatArray:
    """Correlation between the predicted and the actual class."""
    margins = (counts.flagged * counts.positives) * (counts.cleared * counts.negatives)
    return ratio(counts.tp * counts.tn - counts.fp * counts.fn, np.sqrt(margins))


@share(
    label="Sensitivity",
    formula="TP / (TP + FN)",
    better="higher",
    undefined_when=NO_POSITIVES,
    other_names=("recall", "true positive rate", "power"),
    shown=("matrix", "summary", "imbalance", "cuts", "slider", "comparison", "datasets", "trend"),
)
def sensitivity(counts: Counts) -> FloatArray:
    """Share of positive cases that the model flags."""
    return ratio(counts.tp, counts.positives)


@share(
    label="Specificity",
    formula="TN / (TN + FP)",
    better="higher",
    undefined_when=NO_NEGATIVES,
    other_names=("true negative rate",),
    shown=("matrix", "imbalance", "cuts", "slider", "comparison", "datasets", "trend"),
)
def specificity(counts: Counts) -> FloatArray:
    """Share of negative cases that the model leaves alone."""
    return ratio(counts.tn, counts.negatives)


@share(
    label="Precision",
    formula="TP / (TP + FP)",
    better="higher",
    undefined_when="no case is flagged",
    other_names=("positive predictive value", "PPV"),
    shown=("matrix", "summary", "imbalance", "cuts", "slider", "comparison", "groups", "trend"),
)
def precision(counts: Counts) -> FloatArray:
    """Share of flagged cases that are positive. It moves with prevalence: resampled data distorts it."""
    return ratio(counts.tp, counts.flagged)


@share(
    label="Negative predictive value",
    formula="TN / (TN + FN)",
    better="higher",
    undefined_when="every case is flagged",
    other_names=("NPV",),
    shown=("matrix",),
)
def npv(counts: Counts) -> FloatArray:
    """Share of unflagged cases that are negative."""
    return ratio(counts.tn, counts.cleared)


@share(
    label="False positive rate",
    formula="FP / (FP + TN)",
    better="lower",
    undefined_when=NO_NEGATIVES,
    other_names=("Type I error rate", "fall-out"),
    shown=("groups",),
)
def fpr(counts: Counts) -> FloatArray:
    """Share of negative cases that the model flags."""
    return ratio(counts.fp, counts.negatives)


@share(
    label="False negative rate",
    formula="FN / (FN + TP)",
    better="lower",
    undefined_when=NO_POSITIVES,
    other_names=("Type II error rate", "miss rate"),
    shown=("groups",),
)
def fnr(counts: Counts) -> FloatArray:
    """Share of positive cases that the model misses."""
    return ratio(counts.fn, counts.positives)


@share(
    label="F1",
    formula="2·TP / (2·TP + FP + FN)",
    better="higher",
    undefined_when="no case is positive or flagged",
    other_names=("F-measure",),
    shown=("matrix", "imbalance", "slider", "comparison"),
)
def f1(counts: Counts) -> FloatArray:
    """Harmonic mean of precision and sensitivity. It ignores true negatives."""
    return ratio(2 * counts.tp, 2 * counts.tp + counts.fp + counts.fn)


@metric(
    label="Youden's J",
    formula="sensitivity + specificity − 1",
    better="higher",
    bounds=(-1, 1),
    undefined_when=ONE_CLASS,
    other_names=("informedness",),
    shown=("matrix",),
)
def youden_j(counts: Counts) -> FloatArray:
    """How much more often positive cases are flagged than negative ones."""
    return sensitivity(counts) - fpr(counts)


@metric(
    label="Positive likelihood ratio",
    formula="sensitivity / (1 − specificity)",
    better="higher",
    bounds=NON_NEGATIVE,
    undefined_when="there are no false positives, or only one class occurs",
    other_names=("LR+",),
    shown=("matrix",),
)
def lr_positive(counts: Counts) -> FloatArray:
    """Factor by which a flag multiplies the odds that a case is positive."""
    return ratio(sensitivity(counts), fpr(counts))


@metric(
    label="Negative likelihood ratio",
    formula="(1 − sensitivity) / specificity",
    better="lower",
    bounds=NON_NEGATIVE,
    undefined_when="there are no true negatives, or only one class occurs",
    other_names=("LR−",),
    shown=("matrix",),
)
def lr_negative(counts: Counts) -> FloatArray:
    """Factor by which the lack of a flag multiplies the odds that a case is positive."""
    return ratio(fnr(counts), specificity(counts))


@share(
    label="Prevalence",
    formula="(TP + FN) / n",
    of_labels=True,
    other_names=("base rate",),
    shown=("groups", "trend"),
)
def prevalence(counts: Counts) -> FloatArray:
    """Share of all cases that are positive."""
    return ratio(counts.positives, counts.total)


@share(label="Detection rate", formula="TP / n", better="higher")
def detection_rate(counts: Counts) -> FloatArray:
    """Share of all cases that are positive and flagged."""
    return ratio(counts.tp, counts.total)


@share(
    label="Detection prevalence",
    formula="(TP + FP) / n",
    other_names=("flag rate", "selection rate"),
    needs_labels=False,
    shown=(
        "matrix",
        "trend",
    ),
)
def detection_prevalence(counts: Counts) -> FloatArray:
    """Share of all cases that the model flags."""
    return ratio(counts.flagged, counts.total)


@share(label="Cleared share", formula="(TN + FN) / n", other_names=("approval rate",), needs_labels=False)
def cleared_share(counts: Counts) -> FloatArray:
    """Share of all cases that the model does not flag."""
    return ratio(counts.cleared, counts.total)


@metric(
    label="Lift",
    formula="precision / prevalence",
    better="higher",
    bounds=NON_NEGATIVE,
    undefined_when="no case is flagged, or none is positive",
)
def lift(counts: Counts) -> FloatArray:
    """How many times commoner positive cases are among the flagged than among all. Chance gets 1."""
    return ratio(sensitivity(counts), detection_prevalence(counts))


@share(
    label="No-information rate",
    formula="max(prevalence, 1 − prevalence)",
    bounds=(0.5, 1),
    of_labels=True,
    other_names=("NIR",),
    compute_resampled=lambda counts: largest_share(
        np.moveaxis(np.array([counts.negatives, counts.positives]), 0, -1)
    ),
)
def no_information_rate(counts: Counts) -> FloatArray:
    """Accuracy of always answering with the commoner class."""
    return ratio(np.maximum(counts.positives, counts.negatives), counts.total)


@metric(
    label="Cost per case",
    formula="(FP · cost of FP + FN · cost of FN) / n",
    better="lower",
    bounds=NON_NEGATIVE,
    needs="costs",
    shown=("matrix", "slider", "comparison"),
)
def cost(counts: Counts) -> FloatArray:
    """Mean cost of the errors, in the units of the spec's costs."""
    if counts.amounts:
        return ratio(counts.amounts.fp + counts.amounts.fn, counts.total)
    return ratio(counts.fp * counts.fp_cost + counts.fn * counts.fn_cost, counts.total)


@metric(
    label="Net benefit",
    formula="(TP − FP · t / (1 − t)) / n, at a cut t",
    better="higher",
    bounds=(-np.inf, 1),
    undefined_when="the cut is not a probability below 1",
)
def net_benefit(counts: Counts) -> FloatArray:
    """True positives per case, less the false ones weighed by the odds at the cut. Flagging none gets 0."""
    # Vickers and Elkin (2006).
    risk = np.where(np.greater_equal(counts.risk, 0) & np.less(counts.risk, 1), counts.risk, np.nan)
    return ratio(counts.tp - counts.fp * (risk / (1 - risk)), counts.total)
