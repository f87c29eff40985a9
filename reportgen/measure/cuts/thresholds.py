"""Where each threshold's cut falls for each model and dataset, and how it came out there."""

from collections.abc import Iterator, Mapping
from typing import Literal

import numpy as np

from reportgen.measure.cases import Cases
from reportgen.measure.cuts.ranked_models import Ranked, rank_models
from reportgen.measure.estimates import UNREACHABLE
from reportgen.measure.figures import ClassicalResult, Figures
from reportgen.measure.plan import FLOORS, Plan, metric_of
from reportgen.problems import InputError, Problem
from reportgen.results.context import CutInfo
from reportgen.spec.keys.thresholds import Threshold
from reportgen.stats.arrays import ratio
from reportgen.stats.classical import Inference
from reportgen.stats.cuts import (
    TOLERANCE,
    Budget,
    MetricRule,
    MinSensitivity,
    Rule,
    cases_to_guarantee,
    cut_at,
    guaranteed_target,
)
from reportgen.stats.metrics import BINARY

CUTOFF = BINARY["cutoff"]
LOGGED = "the decisions are those that were logged, whatever the cut was at the time"


def budgets_for(cases: Cases, plan: Plan) -> dict[str, Rule]:
    """The rules that look at no labels, and so find their cut anew on every dataset."""
    rules: dict[str, Rule] = {}
    for threshold in plan.spec.thresholds:
        if threshold.top is not None:
            rules[threshold.name] = Budget(threshold.top)
        elif threshold.top_share is not None:
            rules[threshold.name] = Budget(threshold.top_share * cases.class_weights.sum())
    return rules


def rules_for(dataset: str, cases: Cases, plan: Plan) -> dict[str, Rule]:
    """The rules that find their cut on this dataset, but for those that weigh each row by its cost."""
    rules = budgets_for(cases, plan)
    for threshold in plan.spec.thresholds:
        if threshold.chosen_on != dataset or not (metric := metric_of(threshold)):
            continue
        if metric == "cost" and plan.has_cost_columns:
            continue
        floor = getattr(threshold, threshold.rule) if threshold.rule in FLOORS else None
        if floor and threshold.confidence is not None:
            floor = _floor_to_guarantee(threshold, floor, threshold.confidence, cases)
        if metric == "sensitivity" and floor is not None:
            rules[threshold.name] = MinSensitivity(floor)
        else:
            rules[threshold.name] = MetricRule(metric, floor, plan.prevalence_for(threshold), **plan.costs)
    return rules


def rank_dataset(dataset: str, cases: Cases, plan: Plan) -> Ranked:
    """The dataset's models in order, with the best place for every rule that finds its cut here."""
    ranked = rank_models(cases, plan, rules_for(dataset, cases, plan))
    cheapest = [t.name for t in plan.spec.thresholds if (t.chosen_on, t.minimize) == (dataset, "cost")]
    if cheapest and plan.has_cost_columns:
        # Once each row weighs what its error costs, the cheapest cut is the one with the fewest errors.
        prevalence, factors = plan.spec.deployment_prevalence, np.ones(2)
        if prevalence is not None:
            factors = np.nan_to_num(ratio([1 - prevalence, prevalence], cases.class_weights))
        rule = MetricRule("cost", fp_cost=factors[0], fn_cost=factors[1])
        priced = rank_models(cases.viewed(plan.priced), plan, dict.fromkeys(cheapest, rule), compare=False)
        for model, order in priced.orders.items():
            ranked.orders[model].best.update(order.best)
    return ranked


def _floor_to_guarantee(threshold: Threshold, target: float, confidence: float, cases: Cases) -> float:
    """What the cut must reach on these cases, to be that sure of the target on new ones."""
    metric = FLOORS[threshold.rule]
    kind, found = (
        ("positive", cases.class_rows[1]) if metric == "sensitivity" else ("negative", cases.class_rows[0])
    )
    promise = f"threshold {threshold.name!r} cannot promise a {metric} of {target:g}"
    if not cases.is_simple_sample:
        cause = f"the rows of {threshold.chosen_on!r} are weighted, clustered or repeated"
        mend = "Choose it on independent rows of equal weight, or remove `confidence`."
        raise InputError(Problem(f"{promise}: {cause}", mend))
    if target == 1:
        raise InputError(
            Problem(f"{promise}: no number of cases can", "Lower the target, or remove `confidence`.")
        )
    if found < (needed := cases_to_guarantee(target, confidence)):
        cause = f"that needs {needed:,} {kind} cases, and {threshold.chosen_on!r} has {found:,}"
        mend = "Choose it on more data, or lower the target or `confidence`."
        raise InputError(Problem(f"{promise} with confidence {confidence:g}: {cause}", mend))
    return guaranteed_target(int(found), target, confidence)


def cuts_for(
    dataset: str, plan: Plan, ranked: Mapping[str, Ranked], everyone: Ranked | None = None
) -> dict[str, dict[str, float]]:
    """As keys, by model and threshold: -inf flags none, inf flags all, and NaN is unreachable or logged.

    If some labels have yet to arrive, budgets are spent on `everyone`.
    """

    def cut(model: str, threshold: Threshold) -> float:
        if threshold.flagged:
            return np.nan
        value = threshold.value
        if value is not None:
            return plan.targets[model].sign * (value[model] if isinstance(value, dict) else value)
        source = (
            ranked.get(threshold.chosen_on or dataset)
            if metric_of(threshold)
            else everyone or ranked[dataset]
        )
        if source is None:
            return np.nan
        order = source.orders[model]
        return cut_at(order.best[threshold.name], order.precision, plan.inclusive)

    return {model: {t.name: cut(model, t) for t in plan.spec.thresholds} for model in plan.targets}


def cutoff_references(model: str, plan: Plan, cuts: Mapping[str, float]) -> Iterator[ClassicalResult]:
    for name, cut in cuts.items():
        found = Inference(CUTOFF.compute(cut * plan.targets[model].sign))
        note = LOGGED if name in plan.logged else UNREACHABLE if np.isnan(cut) else None
        yield ClassicalResult(CUTOFF, found, name, note)


def cut_infos(
    dataset: str,
    model: str,
    plan: Plan,
    measure: Figures,
    cuts: Mapping[str, float],
    rows_on_cut: Mapping[str, int],
) -> Iterator[CutInfo]:
    for threshold in plan.spec.thresholds:
        cut = cuts[threshold.name]
        yield CutInfo(
            dataset=dataset,
            model=model,
            threshold=threshold.name,
            flags="as_logged" if threshold.flagged else _what_is_flagged(cut),
            cutoff=cut * plan.targets[model].sign + 0.0 if np.isfinite(cut) else None,
            rows_on_cut=0 if threshold.flagged else rows_on_cut[threshold.name],
            optimistic=metric_of(threshold) is not None
            and _are_same_rows(dataset, threshold.chosen_on, plan),
            target_held=_target_held(threshold, plan, measure),
        )


def _are_same_rows(dataset: str, other: str | None, plan: Plan) -> bool:
    originals = {name: table.copy_of or name for name, table in plan.inputs.tables.items()}
    return other in originals and originals[dataset] == originals[other]


def _what_is_flagged(cut: float) -> Literal["by_score", "all", "none", "unreachable"]:
    if np.isnan(cut):
        return "unreachable"
    if np.isinf(cut):
        return "all" if cut > 0 else "none"
    return "by_score"


def _target_held(threshold: Threshold, plan: Plan, measure: Figures) -> bool | None:
    if threshold.rule not in FLOORS:
        return None
    calls = measure.calls[threshold.name]._replace(metrics=[BINARY[FLOORS[threshold.rule]]])
    value = calls.estimates(plan.prevalence_for(threshold))[0].value
    return None if np.isnan(value) else bool(value >= getattr(threshold, threshold.rule) - TOLERANCE)
