"""Textbook intervals and tests, as R's caret and pROC print them, for independent, unweighted rows."""

import math
from functools import partial
from statistics import NormalDist
from typing import NamedTuple

from reportgen.stats.counts import ONE_CLASS, Counts, no_information_rate
from reportgen.stats.registry import BINARY


class Inference(NamedTuple):
    value: float = math.nan
    lower: float = math.nan
    upper: float = math.nan
    p_value: float = math.nan


metric = partial(BINARY.declare, "classical")
test = partial(metric, display="p_value", has_interval=False)


def clopper_pearson(right: float, total: float, confidence: float) -> Inference:
    # Imported late: SciPy is slow to load, and checking a spec needs only the metrics' names.
    from scipy.special import betaincinv

    if not total:
        return Inference()
    tail = (1 - confidence) / 2
    lower = betaincinv(right, total - right + 1, tail) if right else 0
    upper = betaincinv(right + 1, total - right, 1 - tail) if right < total else 1
    return Inference(right / total, float(lower), float(upper))


@metric(
    label="Accuracy, exact interval",
    formula="Clopper-Pearson",
    method="Clopper-Pearson",
    better="higher",
    display="percent",
)
def accuracy_exact(counts: Counts, confidence: float) -> Inference:
    """Accuracy with the exact binomial interval that caret prints."""
    return clopper_pearson(float(counts.tp + counts.tn), float(counts.total), confidence)


@test(
    label="Accuracy above the no-information rate",
    formula="one-sided exact binomial test",
    method="exact binomial",
)
def accuracy_vs_nir(counts: Counts, confidence: float) -> Inference:
    """Chance of an accuracy this high from a rule that is right as often as the commoner class occurs."""
    from scipy.special import betainc

    right, wrong = float(counts.tp + counts.tn), float(counts.fp + counts.fn)
    p_value = float(betainc(right, wrong + 1, no_information_rate(counts))) if right else 1.0
    return Inference(p_value, p_value=p_value)


@test(
    label="McNemar's test",
    method="McNemar",
    formula="χ² = (|FP − FN| − 1)² / (FP + FN)",
    undefined_when="there are no errors",
)
def mcnemar(counts: Counts, confidence: float) -> Inference:
    """Whether one kind of error outnumbers the other. It sets FP against FN; it does not compare models."""
    errors = float(counts.fp + counts.fn)
    if not errors:
        return Inference()
    p_value = two_sided(max(abs(float(counts.fp - counts.fn)) - 1, 0) / math.sqrt(errors))
    return Inference(p_value, p_value=p_value)


@metric(
    label="AUC, DeLong's interval",
    method="DeLong",
    formula="AUC ± z · √(var(V₁)/P + var(V₀)/N)",
    better="higher",
    undefined_when=ONE_CLASS,
)
def roc_auc_delong(auc: float, variance: float, confidence: float, paired: bool = False) -> Inference:
    """AUC with the normal interval that pROC prints; between two models, DeLong's paired test."""
    error = math.sqrt(variance)
    if math.isnan(error):
        return Inference(auc)
    margin = error * NormalDist().inv_cdf((1 + confidence) / 2)
    if not paired:
        return Inference(auc, max(auc - margin, 0), min(auc + margin, 1))
    # pROC also gives 1 for two models that rank alike.
    p_value = two_sided(auc / error) if error else float(auc == 0)
    return Inference(auc, max(auc - margin, -1), min(auc + margin, 1), p_value)


def two_sided(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))
