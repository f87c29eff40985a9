"""One evaluator for each task: all that differs between measuring two classes and measuring many."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from reportgen.judge.checks import names_slice
from reportgen.measure import baselines
from reportgen.measure.baseline_differences import Lead, leads_of_many_classes, leads_of_two_classes
from reportgen.measure.binary import Ranked, measure_models, paired_test, rank_models
from reportgen.measure.cases import Cases
from reportgen.measure.chart_points import add_cuts_and_curves
from reportgen.measure.class_curves import class_curves, confusion_of
from reportgen.measure.dataset_rows import DatasetRows, subset
from reportgen.measure.disagreements import disagreement_rows
from reportgen.measure.estimates import NO_PROBABILITIES, NO_SCORES, Estimate
from reportgen.measure.groups.breakdown import Breakdown, Sums
from reportgen.measure.groups.group_calls import GroupCalls
from reportgen.measure.groups.grouped_cases import GroupedCases
from reportgen.measure.groups.grouping import WHOLE, Grouping, Recoded, as_one
from reportgen.measure.groups.many_classes import ManyClassSums
from reportgen.measure.groups.two_classes import TwoClassSums
from reportgen.measure.measure import Measure
from reportgen.measure.other_prevalences import prevalence_curves
from reportgen.measure.plan import Plan
from reportgen.measure.thresholds import budgets_for, cuts_for, rules_for
from reportgen.measure.twins import twins_of
from reportgen.measure.winning_probability import calibration_of_winner
from reportgen.results import Results
from reportgen.results.groups import SliceInfo
from reportgen.stats.arrays import FloatArray


class Evaluator:
    def __init__(self, plan: Plan, datasets: Mapping[str, DatasetRows]) -> None:
        self.plan = plan
        # As keys, by dataset, model and threshold.
        self.cuts: dict[str, dict[str, dict[str, float]]] = {name: {} for name in datasets}
        # By dataset, the models that give the reference's scores or calls.
        self.twins = {name: twins_of(rows.everyone, plan) for name, rows in datasets.items()}

    def sums(self, dataset: str, labelled: GroupedCases, everyone: GroupedCases | None, model: str) -> Sums:
        """What a model's figures by group are made from. `everyone` has the pending rows too, if any."""
        raise NotImplementedError

    def measure(self, results: Results, rows: DatasetRows) -> dict[str, Measure]:
        """Each model on a whole dataset. Adds what its charts are drawn from."""
        raise NotImplementedError

    def baselines(self, class_weights: FloatArray) -> baselines.Baselines:
        raise NotImplementedError

    def leads(self, measure: Measure) -> Iterator[Lead]:
        raise NotImplementedError

    def add_disagreements(self, results: Results, rows: DatasetRows) -> None:
        if rows.labelled:
            results.rows.extend(disagreement_rows(rows.name, rows.labelled, self.plan, self.cuts[rows.name]))

    def add_other_prevalences(self, results: Results, dataset: str, measures: Mapping[str, Measure]) -> None:
        """Only two classes have a prevalence."""

    def add_paired_tests(
        self, results: Results, rows: DatasetRows, grouping: Grouping, infos: Sequence[SliceInfo]
    ) -> None:
        """Only two classes have DeLong's test."""


class TwoClasses(Evaluator):
    def __init__(self, plan: Plan, datasets: Mapping[str, DatasetRows]) -> None:
        """A cut chosen on one dataset applies to all, so all are ranked before any is measured."""
        super().__init__(plan, datasets)
        self._ranked: dict[str, Ranked] = {}
        everyone = {}
        for name, rows in datasets.items():
            if rows.labelled:
                rules = rules_for(name, rows.labelled, plan)
                self._ranked[name] = rank_models(rows.labelled, plan, rules, self.twins[name])
            if rows.pending and (budgets := budgets_for(rows.everyone, plan)):
                everyone[name] = rank_models(rows.everyone, plan, budgets, compare=False)
        self.cuts = {name: cuts_for(name, plan, self._ranked, everyone.get(name)) for name in datasets}

    def sums(self, dataset: str, labelled: GroupedCases, everyone: GroupedCases | None, model: str) -> Sums:
        return TwoClassSums(labelled, everyone, self.plan, model, self.cuts[dataset].get(model, {}))

    def measure(self, results: Results, rows: DatasetRows) -> dict[str, Measure]:
        """A scored model's whole curve is resampled. Any other is measured as a single group."""
        plan, ranked, cuts = self.plan, self._ranked.get(rows.name, Ranked()), self.cuts[rows.name]
        measures = measure_models(rows.name, rows.labelled, plan, ranked, cuts) if rows.labelled else {}
        if rows.pending:
            everyone = GroupedCases.of(rows.everyone, plan, as_one, 1)
            for model, measure in measures.items():
                for threshold, counts in (
                    GroupCalls.of(everyone, plan, model, cuts[model]).counts()[0].items()
                ):
                    measure.calls[threshold] = measure.calls[threshold]._replace(everyone=counts[0])
        if others := [model for model in plan.spec.models if model not in measures]:
            whole = Breakdown(rows, WHOLE, plan)
            for model in others:
                measures[model] = replace(
                    whole.sums(self, model).measure().of_group(0), lacks_labels=not rows.labelled
                )
        measures = {model: measures[model] for model in plan.spec.models}
        if rows.labelled:
            for model in measures.keys() - {plan.reference}:
                measures[model].references.append(paired_test(plan, ranked, model))
            add_cuts_and_curves(results, rows.name, rows.labelled, plan, measures, cuts)
        return measures

    def baselines(self, class_weights: FloatArray) -> baselines.Baselines:
        return baselines.of_two_classes(class_weights, self.plan)

    def leads(self, measure: Measure) -> Iterator[Lead]:
        return leads_of_two_classes(measure, self.plan)

    def add_other_prevalences(self, results: Results, dataset: str, measures: Mapping[str, Measure]) -> None:
        plan, maker = self.plan, self.plan.row_maker
        for model, measure in measures.items():
            if swept := prevalence_curves(dataset, model, plan, measure):
                results.prevalence_curves.append(swept)
        if (prevalence := plan.spec.deployment_prevalence) is None:
            return
        for model, measure in measures.items():
            for threshold, calls in measure.calls.items():
                results.deployment += maker.rows(
                    calls.figures(prevalence), dataset=dataset, model=model, threshold=threshold
                )
        for model, estimates in self.baselines(np.array([1 - prevalence, prevalence])):
            results.deployment += maker.rows(estimates, dataset=dataset, model=model)

    def add_paired_tests(
        self, results: Results, rows: DatasetRows, grouping: Grouping, infos: Sequence[SliceInfo]
    ) -> None:
        """Each takes passes of its own, so a slice gets DeLong's paired test only where a check asks."""
        plan = self.plan
        checks = [
            c for c in plan.spec.checks if (c.metric, c.dataset) == ("roc_auc_delong", rows.name) and c.versus
        ]
        for index, info in enumerate(infos):
            if rows.labelled and info.rows and any(names_slice(check.slice, info) for check in checks):
                cases = subset(
                    rows.labelled, plan, Recoded(grouping.of_labelled, np.arange(len(infos)) == index)
                )
                ranked = rank_models(cases, plan, {}, self.twins[rows.name])
                for model in dict.fromkeys(str(check.model) for check in checks):
                    test = Measure(references=[paired_test(plan, ranked, model)])
                    results.rows.extend(test.classical_rows(dataset=rows.name, model=model, slice=info.key))


class ManyClasses(Evaluator):
    def sums(self, dataset: str, labelled: GroupedCases, everyone: GroupedCases | None, model: str) -> Sums:
        return ManyClassSums(labelled, self.plan, model)

    def measure(self, results: Results, rows: DatasetRows) -> dict[str, Measure]:
        plan, measures = self.plan, {}
        whole = GroupedCases.of(rows.labelled or rows.everyone, plan, as_one, 1)
        for model in plan.spec.models:
            sums = ManyClassSums(whole, plan, model)
            measures[model] = replace(sums.measure().of_group(0), lacks_labels=not rows.labelled)
            if rows.labelled:
                results.confusions.append(confusion_of(rows.name, model, rows.labelled))
                results.curves.extend(class_curves(rows.name, model, sums.curves, plan, rows.labelled))
                measures[model].overall.append(self._calibration(results, rows.name, rows.labelled, model))
        return measures

    def _calibration(self, results: Results, dataset: str, cases: Cases, model: str) -> Estimate:
        """Gives `ece`, and adds the curves."""
        plan = self.plan
        if model not in plan.inputs.probability_models:
            return Estimate(
                plan.metrics["ece"], np.nan, note=NO_PROBABILITIES if model in plan.targets else NO_SCORES
            )
        ece, curves = calibration_of_winner(cases, plan, dataset, model)
        results.curves.append(curves)
        return Estimate(plan.metrics["ece"], ece)

    def baselines(self, class_weights: FloatArray) -> baselines.Baselines:
        return baselines.of_many_classes(class_weights, self.plan)

    def leads(self, measure: Measure) -> Iterator[Lead]:
        return leads_of_many_classes(measure)
