"""A dataset under one grouping: each model measured for all the groups at once."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Protocol

import numpy as np

from reportgen.measure.dataset_rows import DatasetRows
from reportgen.measure.estimates import Estimate
from reportgen.measure.groups.grouped_cases import GroupedCases
from reportgen.measure.groups.grouping import Grouping
from reportgen.measure.measure import Keys, Measure, Part, model_differences
from reportgen.measure.plan import Plan
from reportgen.results import Results
from reportgen.stats.arrays import FloatArray, Values
from reportgen.stats.group_resampling import EACH, Pool
from reportgen.stats.metrics import BINARY

if TYPE_CHECKING:
    from reportgen.measure.evaluators import Evaluator

ALL_CONTRASTED = 24
"""With more pairs of model and threshold, groups are contrasted only along the headline's, and for checks."""


class Sums(Protocol):
    def measure(self, pool: Pool = EACH) -> Measure: ...


Parts = dict[Part, list[Estimate]]
Contrast = Callable[[str, Sums, Parts], None]
"""Takes a model, its sums, and the estimates to contrast its groups on, with their limits."""


class Breakdown:
    def __init__(self, rows: DatasetRows, grouping: Grouping, plan: Plan) -> None:
        self.rows, self.plan = rows, plan
        self.everyone = GroupedCases.of(rows.everyone, plan, grouping.of_everyone, grouping.count)
        # Without any label, the rows pass for labelled ones, and what needs a label is blanked afterwards.
        self.labelled = self.everyone
        if rows.pending and rows.labelled:
            self.labelled = GroupedCases.of(rows.labelled, plan, grouping.of_labelled, grouping.count)
        # (group, class)
        self.class_rows = self.labelled.class_rows * bool(rows.labelled) / rows.repeats
        self.class_weights = self.labelled.class_weights * bool(rows.labelled)

    def sums(self, evaluator: "Evaluator", model: str) -> Sums:
        return evaluator.sums(
            self.rows.name, self.labelled, self.everyone if self.rows.pending else None, model
        )

    def measure(self, sums: Sums, pool: Pool = EACH, labelled_rows: FloatArray | None = None) -> Measure:
        """`labelled_rows` are each group's own, where too few were moved to another."""
        measure = sums.measure(pool)
        labelled = self.class_rows.sum(axis=1)
        measure.lacks_labels = pool.add_up(labelled) == 0
        labelled = pool.add_up(labelled if labelled_rows is None else labelled_rows)
        everyone = pool.add_up(self.everyone.class_rows.sum(axis=1)) / self.rows.repeats
        measure.overall += volume(labelled, np.maximum(everyone - labelled, 0))
        return measure

    def add_rows(
        self,
        results: Results,
        evaluator: "Evaluator",
        keys: Keys,
        labelled_rows: FloatArray | None = None,
        contrast: Contrast | None = None,
    ) -> None:
        """Adds each model's rows, and hands the model to `contrast` before the next is measured."""
        plan, maker, dataset = self.plan, self.plan.row_maker, self.rows.name
        reference = None
        for model in sorted(plan.spec.models, key=lambda name: name != plan.reference):
            sums = self.sums(evaluator, model)
            is_wanted = partial(self._is_contrasted, model) if contrast else None
            measure, kept = self.measure(sums, labelled_rows=labelled_rows), {}
            for part in measure.parts():
                estimates = maker.with_limits(measure.estimates(part))
                results.rows += maker.rows(estimates, keys, dataset=dataset, model=model, **part._asdict())
                if is_wanted and is_wanted(part):
                    kept[part] = estimates
            results.rows.extend(measure.classical_rows(keys, dataset=dataset, model=model))
            reference = reference or measure
            if measure is not reference:
                where = {"dataset": dataset, "model": model, "versus": plan.reference}
                is_twin = model in evaluator.twins[dataset]
                for part, found in model_differences(measure, reference, is_twin, is_wanted):
                    results.rows += maker.rows(found, keys, **part._asdict(), **where)
            if contrast:
                contrast(model, sums, kept)

    def _is_contrasted(self, model: str, part: Part) -> bool:
        spec = self.plan.spec
        return (
            len(spec.models) * len(spec.thresholds) <= ALL_CONTRASTED
            or model == spec.headline.model
            or part.threshold in (None, spec.headline.threshold)
            or any((check.model, check.threshold) == (model, part.threshold) for check in spec.checks)
        )


def volume(labelled: Values, pending: Values, dropped: Values = 0) -> list[Estimate]:
    """A row that was dropped is no row, but it does lack a usable label."""
    rows, share = BINARY["rows"], BINARY["labelled_share"]
    return [
        Estimate(rows, rows.compute(labelled, pending)),
        Estimate(share, share.compute(labelled, pending + dropped)[()]),
    ]
