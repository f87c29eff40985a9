"""Metrics over all the labels, where a case may have several. Labels lie along the last axis.

They are those of Zhang and Zhou (2014). A label without a value is left out of a mean, not taken for 0.
"""

from dataclasses import dataclass
from functools import partial

from reportgen.stats import counts as binary
from reportgen.stats.arrays import FloatArray, ratio
from reportgen.stats.counts import Counts
from reportgen.stats.multiclass import mean_of_defined
from reportgen.stats.registry import MULTILABEL


@dataclass(frozen=True)
class LabelCalls:
    counts: Counts
    # The share of cases with every label right.
    all_right: FloatArray

    @property
    def decisions(self) -> Counts:
        """The labels' cells added up: one decision for each case and label."""
        counts = self.counts
        return Counts(*(cell.sum(axis=-1) for cell in (counts.tp, counts.fp, counts.fn, counts.tn)))


@dataclass(frozen=True)
class LabelRanks:
    roc_auc: FloatArray
    average_precision: FloatArray


metric = partial(MULTILABEL.declare, "threshold", better="higher", display="percent")
ranking = partial(MULTILABEL.declare, "ranking", better="higher")

NEVER_GIVEN = "no label occurs or is given"
NEVER_VARIES = "every label is on all cases or none"


@metric(label="Accuracy", formula="right decisions / (n · labels)", shown=("summary", "imbalance"))
def accuracy(calls: LabelCalls) -> FloatArray:
    """Share of the decisions, one for each case and label, that the model gets right."""
    return binary.accuracy(calls.decisions)


@metric(
    label="Balanced accuracy",
    formula="mean of the labels' balanced accuracies",
    display="number",
    undefined_when=NEVER_VARIES,
    mean_of="balanced_accuracy",
    shown=("summary", "imbalance", "comparison", "datasets", "groups", "trend"),
)
def balanced_accuracy(calls: LabelCalls) -> FloatArray:
    """Accuracy if every label were on half of the cases. Any rule that ignores the case gets 0.5."""
    return mean_of_defined(binary.balanced_accuracy(calls.counts))


@metric(
    label="Macro F1",
    formula="mean of the labels' F1",
    undefined_when=NEVER_GIVEN,
    mean_of="f1",
    shown=("summary", "imbalance", "comparison", "datasets", "groups", "trend"),
)
def f1_macro(calls: LabelCalls) -> FloatArray:
    """F1 averaged over the labels that occur or are given, each counting the same."""
    return mean_of_defined(binary.f1(calls.counts))


@metric(
    label="Micro F1",
    formula="F1 of the labels' summed TP, FP and FN",
    undefined_when=NEVER_GIVEN,
    shown=("summary", "imbalance", "comparison", "groups", "trend"),
)
def f1_micro(calls: LabelCalls) -> FloatArray:
    """F1 over all the decisions, so that common labels count most."""
    return binary.f1(calls.decisions)


@metric(
    label="Exact match",
    formula="cases with every label right / n",
    other_names=("subset accuracy",),
    shown=("summary", "imbalance", "comparison"),
)
def exact_match(calls: LabelCalls) -> FloatArray:
    """Share of the cases that get all their labels and no other."""
    return calls.all_right


@metric(label="Hamming loss", formula="wrong decisions / (n · labels)", better="lower", shown=("comparison",))
def hamming_loss(calls: LabelCalls) -> FloatArray:
    """Share of the decisions, one for each case and label, that the model gets wrong."""
    return binary.error_rate(calls.decisions)


@metric(label="No-information rate", formula="absent labels / (n · labels)", better=None, of_labels=True)
def no_information_rate(calls: LabelCalls) -> FloatArray:
    """Accuracy of giving no case any label."""
    return ratio(calls.decisions.negatives, calls.decisions.total)


@ranking(
    label="Macro AUC",
    formula="mean of the labels' AUC",
    undefined_when=NEVER_VARIES,
    mean_of="roc_auc",
    shown=("imbalance", "comparison", "datasets", "groups", "trend"),
)
def roc_auc_macro(ranks: LabelRanks) -> FloatArray:
    """AUC averaged over the labels that occur. Chance gets 0.5."""
    return mean_of_defined(ranks.roc_auc)


@ranking(
    label="Macro average precision",
    formula="mean of the labels' average precision",
    undefined_when="no label occurs",
    mean_of="average_precision",
    other_names=("mAP",),
    shown=("imbalance", "comparison"),
)
def average_precision_macro(ranks: LabelRanks) -> FloatArray:
    """Average precision averaged over the labels that occur. Chance gets their mean prevalence."""
    return mean_of_defined(ranks.average_precision)
