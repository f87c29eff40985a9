"""Measuring three or more classes, of which each case has one."""

from collections.abc import Iterator

import numpy as np

from reportgen.measure.cases import Cases
from reportgen.measure.contrasts import baselines
from reportgen.measure.contrasts.disagreements import disagreement_rows
from reportgen.measure.contrasts.leads import Lead, leads_in_accuracy
from reportgen.measure.curves.class_curves import class_curves, confusion_of
from reportgen.measure.curves.winning_probability import calibration_of_winner
from reportgen.measure.engine import Measured, Sums
from reportgen.measure.estimates import NO_PROBABILITIES, NO_SCORES, Estimate
from reportgen.measure.fields import Fields, joined
from reportgen.measure.figures import Figures
from reportgen.measure.groups.grouped_cases import GroupedCases
from reportgen.measure.sums.many_classes import ManyClassSums
from reportgen.measure.tasks.evaluator import Evaluator
from reportgen.results.curves import Curves
from reportgen.stats.arrays import FloatArray
from reportgen.stats.metrics import Wanted


class ManyClasses(Evaluator):
    def sums(
        self, dataset: str, labelled: GroupedCases, everyone: GroupedCases | None, model: str, metrics: Wanted
    ) -> Sums:
        return ManyClassSums(labelled, self.plan, model, metrics)

    def whole(self, measured: Measured) -> tuple[dict[str, Figures], Fields]:
        plan, dataset, cases = self.plan, measured.rows.name, measured.rows.labelled
        figures, charts = {}, list[Fields]()
        for model in plan.spec.models:
            figures[model], sums = measured.figures(model).of_group(0), measured.sums(model)
            assert isinstance(sums, ManyClassSums)
            if cases:
                error, calibration = self._calibration(dataset, cases, model)
                figures[model].overall.append(error)
                curves = [*class_curves(dataset, model, sums.curves, plan, cases), *calibration]
                charts.append({"confusions": [confusion_of(dataset, model, cases)], "curves": curves})
        if cases:
            charts.append({"rows": list(disagreement_rows(dataset, cases, plan, {}))})
        return figures, joined(charts)

    def _calibration(self, dataset: str, cases: Cases, model: str) -> tuple[Estimate, list[Curves]]:
        plan, metric = self.plan, self.plan.metrics["ece"]
        if model not in plan.inputs.probability_models:
            return Estimate(metric, np.nan, note=NO_PROBABILITIES if model in plan.targets else NO_SCORES), []
        error, curves = calibration_of_winner(cases, plan, dataset, model)
        return Estimate(metric, error), [curves]

    def baselines(
        self, class_weights: FloatArray, labelled: GroupedCases | None = None
    ) -> baselines.Baselines:
        return baselines.of_many_classes(class_weights, self.plan)

    def leads(self, figures: Figures) -> Iterator[Lead]:
        return leads_in_accuracy({None: figures.overall})
