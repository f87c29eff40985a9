"""Every scored model of a dataset put in order, which chooses its cuts and outlines its curves."""

from collections.abc import Mapping
from typing import NamedTuple

from reportgen.measure.cases import Cases
from reportgen.measure.cuts.ordering import Order, Questions, auc_gain, order_scores
from reportgen.measure.plan import Plan
from reportgen.stats.cuts import Rule
from reportgen.workers import Handle


class Ranked(NamedTuple):
    orders: dict[str, Order]
    # For a simple sample: each one's AUC minus the reference's, and DeLong's variance of that.
    auc_gains: dict[str, tuple[float, float]]


def rank_models(cases: Cases, plan: Plan, rules: Mapping[str, Rule], *, compare: bool = True) -> Ranked:
    paired = compare and cases.is_simple_sample and plan.reference in plan.targets and len(plan.targets) > 1
    questions = Questions(rules=rules, placements=paired, tenths=True)
    ranked, reference = Ranked({}, {}), list[Handle]()
    if target := plan.targets.get(plan.reference):
        ranked.orders[plan.reference], reference = order_scores(cases, target, questions)

    def rank(model: str) -> None:
        ranked.orders[model], placements = order_scores(cases, plan.targets[model], questions)
        if paired:
            ranked.auc_gains[model] = auc_gain(cases, placements, reference)

    cases.side_by_side(rank, [model for model in plan.targets if model != plan.reference])
    return ranked
