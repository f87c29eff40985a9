"""Measuring two classes, of which one is positive."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from reportgen.measure.cases import Cases
from reportgen.measure.contrasts import baselines
from reportgen.measure.contrasts.delong import paired_test
from reportgen.measure.contrasts.disagreements import disagreement_rows
from reportgen.measure.contrasts.leads import Lead, leads_of_two_classes, leads_over_flagging_all
from reportgen.measure.curves.model_curves import ModelCurves
from reportgen.measure.curves.net_benefit import Benefit, benefit_of_calls, decision_curves, risks_around
from reportgen.measure.curves.other_prevalences import headline_threshold, prevalence_curves
from reportgen.measure.cuts.budgets import Budgets
from reportgen.measure.cuts.ranked_models import Ranked, rank_models
from reportgen.measure.cuts.thresholds import (
    budgets_for,
    cut_infos,
    cutoff_references,
    cuts_for,
    rank_dataset,
)
from reportgen.measure.dataset_rows import DatasetRows, subset
from reportgen.measure.engine import Measured
from reportgen.measure.fields import Fields, joined
from reportgen.measure.figures import Calls, CallsByThreshold, Figures, model_differences
from reportgen.measure.groups.grouped_cases import GroupedCases
from reportgen.measure.groups.grouping import Grouping, Recoded
from reportgen.measure.plan import Plan
from reportgen.measure.sums.two_classes import TwoClassSums
from reportgen.measure.tasks.evaluator import Evaluator
from reportgen.results.context import CutInfo
from reportgen.results.groups import SliceInfo
from reportgen.results.rows import Row
from reportgen.spec.check_scope import names_slice
from reportgen.stats.arrays import FloatArray
from reportgen.stats.metrics import BINARY, Wanted

KNOTS_FOR_CLUSTERS = 12


class _WholeModel(NamedTuple):
    figures: Figures
    charts: Fields
    benefit: Benefit | None


class TwoClasses(Evaluator):
    def __init__(self, plan: Plan, datasets: Mapping[str, DatasetRows]) -> None:
        """A cut chosen on one dataset applies to all, so all are ranked before any is measured."""
        super().__init__(plan, datasets)
        self._ranked: dict[str, Ranked] = {}
        everyone = {}
        for name, rows in datasets.items():
            if rows.labelled:
                self._ranked[name] = rank_dataset(name, rows.labelled, plan)
            if rows.pending and (budgets := budgets_for(rows.everyone, plan)):
                everyone[name] = rank_models(rows.everyone, plan, budgets, compare=False)
        self.cuts = {name: cuts_for(name, plan, self._ranked, everyone.get(name)) for name in datasets}

    def sums(
        self, dataset: str, labelled: GroupedCases, everyone: GroupedCases | None, model: str, metrics: Wanted
    ) -> TwoClassSums:
        knots = None
        if dataset in self._ranked and (order := self._ranked[dataset].orders.get(model)):
            knots = order.knots.last[:: max(len(order.knots.last) // KNOTS_FOR_CLUSTERS, 1)]
        cuts = self.cuts[dataset].get(model, {})
        return TwoClassSums(labelled, everyone, self.plan, model, cuts, metrics, knots)

    def whole(self, measured: Measured) -> tuple[dict[str, Figures], Fields]:
        plan, name, cases = self.plan, measured.rows.name, measured.rows.labelled
        models = list(plan.spec.models)
        if cases is None:
            return {model: measured.figures(model).of_group(0) for model in models}, {}
        found = dict(
            zip(models, cases.side_by_side(partial(self._of_model, measured, cases), models), strict=True)
        )
        parts = [own.charts for own in found.values()]
        parts.append({"rows": list(disagreement_rows(name, cases, plan, self.cuts[name]))})
        if cases.class_rows.all():
            benefits = {model: own.benefit for model, own in found.items() if own.benefit}
            parts.append({"decisions": [decision_curves(name, cases.class_weights, benefits)]})
        return {model: own.figures for model, own in found.items()}, joined(parts)

    def complete(
        self, figures: Figures, dataset: str, cases: Cases, model: str
    ) -> tuple[list[CutInfo], ModelCurves | None]:
        """Adds to a whole dataset's figures what takes sorted scores: cuts, budgets and the paired test."""
        plan, ranked = self.plan, self._ranked[dataset]
        if model != plan.reference:
            figures.references.append(paired_test(plan, ranked.auc_gains, model, self.duplicates[dataset]))
        if model not in plan.targets:
            return [], None
        cuts = self.cuts[dataset][model]
        curves = ModelCurves(cases, plan, model, ranked.orders[model], cuts)
        if ranked.orders[model].budgets and (
            budgets := Budgets.of(curves.scores, cuts, plan.inclusive, curves.resampling)
        ):
            figures.calls = CallsByThreshold(figures.calls, partial(_respent, figures.calls, budgets))
        figures.references.extend(cutoff_references(model, plan, cuts))
        return list(cut_infos(dataset, model, plan, figures, cuts, curves.rows_on_cut)), curves

    def _of_model(self, measured: Measured, cases: Cases, model: str) -> _WholeModel:
        plan, name, figures = self.plan, measured.rows.name, measured.figures(model).of_group(0)
        infos, curves = self.complete(figures, name, cases, model)
        charts = {"cuts": infos, "curves": [curves.curves(name)] if curves else []}
        benefit = curves.benefit() if curves else None
        if benefit is None and cases.class_rows.all():
            counts = figures.calls[headline_threshold(figures, plan)].counts
            benefit = benefit_of_calls(counts, risks_around(cases.class_weights), plan.confidence)
        return _WholeModel(figures, charts, benefit)

    def baselines(
        self, class_weights: FloatArray, labelled: GroupedCases | None = None
    ) -> baselines.Baselines:
        amounts = None
        if labelled and self.plan.has_cost_columns:
            amounts = labelled.viewed(self.plan.priced).class_weights.reshape(class_weights.shape)
        return baselines.of_two_classes(class_weights, self.plan, amounts)

    def leads_in_groups(self, figures: Figures) -> Iterator[Lead]:
        return leads_over_flagging_all(figures)

    def leads(self, figures: Figures) -> Iterator[Lead]:
        return leads_of_two_classes(figures, self.plan)

    def at_other_prevalences(self, dataset: str, figures: Mapping[str, Figures]) -> Fields:
        plan, maker, deployment = self.plan, self.plan.row_maker, []
        if (prevalence := plan.spec.deployment_prevalence) is not None:
            for model, own in figures.items():
                for threshold, calls in own.calls.items():
                    where = {"dataset": dataset, "model": model, "threshold": threshold}
                    deployment += maker.rows(calls.estimates(prevalence), **where)
                if model != plan.reference and plan.spec.costs:
                    deployment += self._cost_differences(dataset, model, figures, prevalence)
            shares, amounts = np.array([1 - prevalence, prevalence]), None
            counts = next(iter(figures[plan.reference].calls.values())).counts[0].at_prevalence(prevalence)
            if counts.amounts:
                amounts = np.array([counts.amounts.negatives, counts.amounts.positives])
            for model, estimates in baselines.of_two_classes(shares, plan, amounts):
                deployment += maker.rows(estimates, dataset=dataset, model=model)
        curves = (prevalence_curves(dataset, model, plan, own) for model, own in figures.items())
        return {"prevalence_curves": list(filter(None, curves)), "deployment": deployment}

    def _cost_differences(
        self, dataset: str, model: str, figures: Mapping[str, Figures], prevalence: float
    ) -> Iterator[Row]:
        """A model's cost minus the reference's, at that prevalence."""

        def costs_of(own: Figures) -> Figures:
            calls = {
                threshold: Calls(each.counts.at_prevalence(prevalence), [BINARY["cost"]], each.note)
                for threshold, each in own.calls.items()
            }
            return Figures(calls)

        reference, maker = self.plan.reference, self.plan.row_maker
        pair = costs_of(figures[model]), costs_of(figures[reference])
        for part, found in model_differences(*pair, is_duplicate=False):
            yield from maker.rows(
                found, dataset=dataset, model=model, versus=reference, threshold=part.threshold
            )

    def paired_tests(self, rows: DatasetRows, grouping: Grouping, infos: Sequence[SliceInfo]) -> list[Row]:
        """Each takes passes of its own, so a slice gets DeLong's paired test only where a check asks."""
        plan, found = self.plan, list[Row]()
        checks = [
            c for c in plan.spec.checks if (c.metric, c.dataset) == ("roc_auc_delong", rows.name) and c.versus
        ]
        for index, info in enumerate(infos):
            if rows.labelled and info.rows and any(names_slice(check.slice, info) for check in checks):
                is_inside = Recoded(grouping.of_labelled, np.arange(len(infos)) == index)
                ranked = rank_models(subset(rows.labelled, plan, is_inside), plan, {})
                for model in dict.fromkeys(str(check.model) for check in checks):
                    test = Figures(
                        references=[paired_test(plan, ranked.auc_gains, model, self.duplicates[rows.name])]
                    )
                    found += test.classical_rows(dataset=rows.name, model=model, slice=info.key)
        return found


def _respent(by_threshold: Mapping[str | None, Calls], budgets: Budgets, threshold: str | None) -> Calls:
    calls = by_threshold[threshold]
    return calls._replace(counts=budgets.respent(threshold, calls.counts))
