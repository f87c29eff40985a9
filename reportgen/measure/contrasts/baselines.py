"""Rules that ignore the case. Their figures follow exactly from the weights by (..., class)."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from reportgen.measure.estimates import Estimate, measured
from reportgen.measure.plan import Plan
from reportgen.stats.arrays import FloatArray, Values, ratio, remainder
from reportgen.stats.counts import Counts
from reportgen.stats.multiclass import ClassLosses, ClassRanks, one_against_rest
from reportgen.stats.multilabel import LabelCalls, LabelRanks
from reportgen.stats.probability import Forecasts
from reportgen.stats.ranking import Steps

Baselines = Iterator[tuple[str, list[Estimate]]]
"""By name, the charlatan first."""


def flag_rates(negatives: Values, positives: Values) -> dict[str, Values]:
    """The share of cases that each baseline flags."""
    mostly_positive = np.greater(positives, negatives).astype(float)
    return {
        "charlatan": mostly_positive,
        "contrarian": 1 - mostly_positive,
        "coin": ratio(positives, negatives + positives),
    }


def base_rate_squared_error(negatives: FloatArray, positives: FloatArray) -> FloatArray:
    return negatives * ratio(positives, negatives + positives)


def of_two_classes(
    class_weights: FloatArray, plan: Plan, class_amounts: FloatArray | None = None
) -> Baselines:
    """With costs that are columns, `class_amounts` is what getting all of a class wrong costs."""
    negatives, positives = class_weights[..., :1], class_weights[..., 1:]
    tp, fp = positives[..., None], negatives[..., None]
    one_step = Steps(tp, fp, tp, fp, positives, negatives)
    ranking = measured(plan.metrics.of_kind("ranking"), one_step)
    amounts = None if class_amounts is None else _none_flagged(class_amounts)
    counts = _none_flagged(class_weights, amounts=amounts, **plan.costs)
    for model, rate in flag_rates(negatives, positives).items():
        estimates = measured(plan.call_metrics, counts.at_random(rate))
        yield model, [_without_residue(estimate) for estimate in estimates + ranking]
    forecasts = Forecasts(
        cases=negatives + positives,
        observed=positives,
        expected=positives,
        squared_error=base_rate_squared_error(negatives, positives),
        surprise=_surprise(class_weights),
        slope=np.full_like(positives, np.nan),
        intercept=np.where(negatives * positives > 0, 0, np.nan),
        discrepancy=np.zeros_like(positives),
    )
    yield "base_rate", ranking + measured(plan.metrics.of_kind("probability"), forecasts)


def _none_flagged(by_class: FloatArray, **more: Any) -> Counts:
    negatives, positives = by_class[..., :1], by_class[..., 1:]
    return Counts(np.zeros_like(positives), np.zeros_like(negatives), positives, negatives, **more)


def of_many_classes(class_weights: FloatArray, plan: Plan) -> Baselines:
    weights = class_weights[..., None, :]
    total, present = weights.sum(axis=-1, keepdims=True), weights > 0
    shares = ratio(weights, total)
    halves = np.where(present & (present.sum(axis=-1, keepdims=True) > 1), 0.5, np.nan)
    # Allowed several answers, the charlatan names the commonest classes.
    in_top = np.sort(shares)[..., -(plan.spec.top_k or 1) :].sum(axis=-1)
    ranking = measured(plan.metrics.of_kind("ranking"), ClassRanks(halves, halves, in_top))
    commonest = np.arange(weights.shape[-1]) == weights.argmax(axis=-1, keepdims=True)
    for model, rates in (("charlatan", commonest.astype(float)), ("coin", shares)):
        counts = one_against_rest(weights * rates, weights * (1 - rates), (total - weights) * rates)
        estimates = [_without_residue(e) for e in measured(plan.metrics.of_kind("threshold"), counts)]
        yield model, estimates + [e for e in ranking if e.metric.mean_of or model == "charlatan"]
    losses = ClassLosses(total[..., 0], _surprise(class_weights), np.vecdot(weights, 1 - shares))
    yield "base_rate", ranking + measured(plan.metrics.of_kind("probability"), losses)


def of_several_labels(
    label_weights: FloatArray, total: FloatArray, unlabelled: FloatArray, plan: Plan
) -> Baselines:
    """The charlatan gives no label. `total` weighs all the cases, and `unlabelled` those that have none."""
    positives, total = label_weights[..., None, :], np.asarray(total)[..., None, None]
    negatives, nothing = remainder(total, positives), np.zeros_like(positives)
    calls = LabelCalls(
        Counts(nothing, nothing, positives, negatives),
        ratio(np.asarray(unlabelled)[..., None], total[..., 0]),
    )
    ranks = LabelRanks(
        np.where(positives * negatives > 0, 0.5, np.nan),
        np.where(positives > 0, ratio(positives, total), np.nan),
    )
    yield (
        "charlatan",
        measured(plan.metrics.of_kind("threshold"), calls) + measured(plan.metrics.of_kind("ranking"), ranks),
    )


def _surprise(class_weights: FloatArray) -> FloatArray:
    rarity = np.nan_to_num(ratio(class_weights.sum(axis=-1, keepdims=True), class_weights), nan=1)
    return np.vecdot(class_weights, np.log(rarity))[..., None]


def _without_residue(estimate: Estimate) -> Estimate:
    """A coin's kappa is exactly 0, not 1e-17."""
    if estimate.metric.bounds[0] >= 0:
        return estimate
    return estimate._replace(value=np.where(np.abs(estimate.value) < 1e-12, 0.0, estimate.value)[()])
