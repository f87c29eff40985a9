"""DeLong's paired test of each model's AUC against the reference's (DeLong et al. 1988)."""

from collections.abc import Collection, Mapping

import numpy as np

from reportgen.measure.contrasts.duplicates import SAME_AUC
from reportgen.measure.estimates import NO_SCORES, NOT_A_SIMPLE_SAMPLE, OF_THE_REFERENCE, note_where
from reportgen.measure.figures import ClassicalResult
from reportgen.measure.plan import Plan
from reportgen.stats.classical import Inference
from reportgen.stats.metrics import BINARY

DELONG = BINARY["roc_auc_delong"]
NO_VARIANCE = "its interval needs at least two cases of each class"


def paired_test(
    plan: Plan, gains: Mapping[str, tuple[float, float]], model: str, duplicates: Collection[str]
) -> ClassicalResult:
    """`gains` are each model's AUC minus the reference's, with its variance, in a simple sample."""
    if model not in plan.targets:
        note = NO_SCORES
    elif plan.reference not in plan.targets:
        note = f"{NO_SCORES} {OF_THE_REFERENCE}"
    elif model not in gains:
        note = NOT_A_SIMPLE_SAMPLE
    else:
        gain, variance = gains[model]
        if model in duplicates and abs(gain) <= SAME_AUC:
            gain, variance = 0, 0
        return delong_result(DELONG.compute(gain, variance, plan.confidence, paired=True), plan.reference)
    return ClassicalResult(DELONG, Inference(), note=note, versus=plan.reference)


def delong_result(found: Inference, versus: str | None = None) -> ClassicalResult:
    lacks_interval = np.isfinite(found.value) & np.isnan(found.lower)
    return ClassicalResult(DELONG, found, note=note_where(lacks_interval, NO_VARIANCE), versus=versus)
