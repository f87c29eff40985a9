"""Measuring two classes, of which one is positive."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from reportgen.judge.checks import names_slice
from reportgen.measure.binary import Ranked, measure_models, paired_test, rank_models
from reportgen.measure.contrasts import baselines
from reportgen.measure.contrasts.disagreements import disagreement_rows
from reportgen.measure.contrasts.leads import Lead, leads_of_two_classes
from reportgen.measure.curves.chart_points import cuts_and_curves
from reportgen.measure.curves.other_prevalences import prevalence_curves
from reportgen.measure.cuts.thresholds import budgets_for, cuts_for, rules_for
from reportgen.measure.dataset_rows import DatasetRows, subset
from reportgen.measure.engine import Measured
from reportgen.measure.fields import Fields
from reportgen.measure.figures import Figures
from reportgen.measure.groups.grouped_cases import GroupedCases
from reportgen.measure.groups.grouping import Grouping, Recoded
from reportgen.measure.plan import Plan
from reportgen.measure.sums.calls import GroupCalls
from reportgen.measure.sums.two_classes import TwoClassSums
from reportgen.measure.tasks.evaluator import Evaluator, Sums
from reportgen.results.groups import SliceInfo
from reportgen.results.rows import Row
from reportgen.stats.arrays import FloatArray
from reportgen.stats.metrics import Wanted


class TwoClasses(Evaluator):
    def __init__(self, plan: Plan, datasets: Mapping[str, DatasetRows]) -> None:
        """A cut chosen on one dataset applies to all, so all are ranked before any is measured."""
        super().__init__(plan, datasets)
        self._ranked: dict[str, Ranked] = {}
        everyone = {}
        for name, rows in datasets.items():
            if rows.labelled:
                rules = rules_for(name, rows.labelled, plan)
                self._ranked[name] = rank_models(rows.labelled, plan, rules, self.duplicates[name])
            if rows.pending and (budgets := budgets_for(rows.everyone, plan)):
                everyone[name] = rank_models(rows.everyone, plan, budgets, compare=False)
        self.cuts = {name: cuts_for(name, plan, self._ranked, everyone.get(name)) for name in datasets}

    def sums(
        self, dataset: str, labelled: GroupedCases, everyone: GroupedCases | None, model: str, metrics: Wanted
    ) -> Sums:
        return TwoClassSums(labelled, everyone, self.plan, model, self.cuts[dataset].get(model, {}), metrics)

    def whole(self, measured: Measured) -> tuple[dict[str, Figures], Fields]:
        rows = measured.rows
        plan, ranked, cuts = self.plan, self._ranked.get(rows.name, Ranked()), self.cuts[rows.name]
        figures = measure_models(rows.name, rows.labelled, plan, ranked, cuts) if rows.labelled else {}
        for model, own in figures.items() if rows.pending else ():
            calls = GroupCalls.of(measured.everyone, plan, model, cuts[model])
            for threshold, counts in calls.counts()[0].items():
                own.calls[threshold] = own.calls[threshold]._replace(everyone=counts[0])
        figures = {m: figures.get(m) or measured.figures(m).of_group(0) for m in plan.spec.models}
        if not rows.labelled:
            return figures, {}
        for model in figures.keys() - {plan.reference}:
            figures[model].references.append(paired_test(plan, ranked, model))
        charts = cuts_and_curves(rows.name, rows.labelled, plan, figures, cuts)
        return figures, charts | {"rows": list(disagreement_rows(rows.name, rows.labelled, plan, cuts))}

    def baselines(self, class_weights: FloatArray) -> baselines.Baselines:
        return baselines.of_two_classes(class_weights, self.plan)

    def leads(self, figures: Figures) -> Iterator[Lead]:
        return leads_of_two_classes(figures, self.plan)

    def at_other_prevalences(self, dataset: str, figures: Mapping[str, Figures]) -> Fields:
        plan, maker, deployment = self.plan, self.plan.row_maker, []
        if (prevalence := plan.spec.deployment_prevalence) is not None:
            for model, own in figures.items():
                for threshold, calls in own.calls.items():
                    where = {"dataset": dataset, "model": model, "threshold": threshold}
                    deployment += maker.rows(calls.estimates(prevalence), **where)
            for model, estimates in self.baselines(np.array([1 - prevalence, prevalence])):
                deployment += maker.rows(estimates, dataset=dataset, model=model)
        curves = (prevalence_curves(dataset, model, plan, own) for model, own in figures.items())
        return {"prevalence_curves": list(filter(None, curves)), "deployment": deployment}

    def paired_tests(self, rows: DatasetRows, grouping: Grouping, infos: Sequence[SliceInfo]) -> list[Row]:
        """Each takes passes of its own, so a slice gets DeLong's paired test only where a check asks."""
        plan, found = self.plan, list[Row]()
        checks = [
            c for c in plan.spec.checks if (c.metric, c.dataset) == ("roc_auc_delong", rows.name) and c.versus
        ]
        for index, info in enumerate(infos):
            if rows.labelled and info.rows and any(names_slice(check.slice, info) for check in checks):
                is_inside = Recoded(grouping.of_labelled, np.arange(len(infos)) == index)
                ranked = rank_models(
                    subset(rows.labelled, plan, is_inside), plan, {}, self.duplicates[rows.name]
                )
                for model in dict.fromkeys(str(check.model) for check in checks):
                    test = Figures(references=[paired_test(plan, ranked, model)])
                    found += test.classical_rows(dataset=rows.name, model=model, slice=info.key)
        return found
