"""Textbook intervals and tests, as R's caret and pROC print them, for independent, unweighted rows.

Clopper and Pearson (1934); McNemar (1947), with Edwards's (1948) correction; DeLong et al. (1988).
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from reportgen.stats.arrays import Values, ratio
from reportgen.stats.counts import ONE_CLASS, Counts, no_information_rate
from reportgen.stats.intervals import z_for
from reportgen.stats.registry import BINARY


class Inference(NamedTuple):
    value: Values = math.nan
    lower: Values = math.nan
    upper: Values = math.nan
    p_value: Values = math.nan


metric = partial(BINARY.declare, "classical")
test = partial(metric, display="p_value", has_interval=False)


def clopper_pearson(right: Values, total: Values, confidence: float) -> Inference:
    # Imported late: SciPy is slow to load, and checking a spec needs only the metrics' names.
    from scipy.special import betaincinv

    tail = (1 - confidence) / 2
    lower = np.where(right > 0, betaincinv(right, total - right + 1, tail), 0)
    upper = np.where(right < total, betaincinv(right + 1, total - right, 1 - tail), 1)
    return Inference(ratio(right, total), lower, upper)


@metric(
    label="Accuracy, exact interval",
    formula="Clopper-Pearson",
    method="Clopper-Pearson",
    better="higher",
    display="percent",
)
def accuracy_exact(counts: Counts, confidence: float) -> Inference:
    """Accuracy with the exact binomial interval that caret prints."""
    return clopper_pearson(counts.tp + counts.tn, counts.total, confidence)


@test(
    label="Accuracy above the no-information rate",
    formula="one-sided exact binomial test",
    method="exact binomial",
)
def accuracy_vs_nir(counts: Counts, confidence: float) -> Inference:
    """Chance of an accuracy this high from a rule that is right as often as the commoner class occurs."""
    from scipy.special import betainc

    right, wrong, rate = counts.tp + counts.tn, counts.fp + counts.fn, no_information_rate(counts)
    p_value = np.select([np.isnan(rate), right > 0], [np.nan, betainc(right, wrong + 1, rate)], 1)
    return Inference(p_value, p_value=p_value)


@test(
    label="McNemar's test",
    method="McNemar",
    formula="χ² = (|FP − FN| − 1)² / (FP + FN)",
    undefined_when="there are no errors",
)
def mcnemar(counts: Counts, confidence: float) -> Inference:
    """Whether one kind of error outnumbers the other. It sets FP against FN; it does not compare models."""
    excess = np.maximum(np.abs(counts.fp - counts.fn) - 1, 0)
    p_value = two_sided(ratio(excess, np.sqrt(counts.fp + counts.fn)))
    return Inference(p_value, p_value=p_value)


@metric(
    label="AUC, DeLong's interval",
    method="DeLong",
    formula="AUC ± z · √(var(V₁)/P + var(V₀)/N)",
    better="higher",
    undefined_when=ONE_CLASS,
)
def roc_auc_delong(auc: Values, variance: Values, confidence: float, paired: bool = False) -> Inference:
    """AUC with the normal interval that pROC prints; between two models, DeLong's paired test."""
    error = np.sqrt(variance)
    margin = error * z_for(confidence)
    if not paired:
        return Inference(auc, np.maximum(auc - margin, 0), np.minimum(auc + margin, 1))
    # pROC also gives 1 for two models that rank alike.
    p_value = np.where(error == 0, auc == 0, two_sided(ratio(auc, error)))
    return Inference(auc, np.maximum(auc - margin, -1), np.minimum(auc + margin, 1), p_value)


def two_sided(z: Values) -> Values:
    return np.vectorize(math.erfc, otypes=[float])(np.abs(z) / math.sqrt(2))
