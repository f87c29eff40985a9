"""Measuring several labels to a case. Each label is two classes with its own cut, on the same buckets."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.measure.contrasts import baselines
from reportgen.measure.contrasts.disagreements import disagreement_rows
from reportgen.measure.contrasts.leads import Lead, leads_in_accuracy
from reportgen.measure.curves.class_curves import label_curve
from reportgen.measure.cuts.caller import Caller
from reportgen.measure.dataset_rows import DatasetRows
from reportgen.measure.engine import Measured, Sums
from reportgen.measure.fields import Fields, joined
from reportgen.measure.figures import Figures
from reportgen.measure.groups.grouped_cases import GroupedCases
from reportgen.measure.plan import Plan
from reportgen.measure.sums.several_labels import LabelFigures, LabelSums, one_label
from reportgen.measure.sums.two_classes import TwoClassSums
from reportgen.measure.tasks.evaluator import Evaluator
from reportgen.measure.tasks.two_classes import TwoClasses
from reportgen.results.rows import Key, Row
from reportgen.stats.arrays import FloatArray, IntArray
from reportgen.stats.metrics import Wanted
from reportgen.stats.tasks import TWO_CLASSES


class SeveralLabels(Evaluator):
    def __init__(self, plan: Plan, datasets: Mapping[str, DatasetRows]) -> None:
        super().__init__(plan, datasets)
        label_plan = replace(plan, task=TWO_CLASSES)

        def of_label(index: int) -> tuple[TwoClasses, dict[str, DatasetRows]]:
            own = {name: rows.viewed(partial(one_label, index=index)) for name, rows in datasets.items()}
            return TwoClasses(label_plan, own), own

        first = next(iter(datasets.values())).everyone
        self._labels, self._datasets = zip(
            *first.side_by_side(of_label, range(len(plan.inputs.classes))), strict=True
        )

    def sums(
        self, dataset: str, labelled: GroupedCases, everyone: GroupedCases | None, model: str, metrics: Wanted
    ) -> Sums:
        def sums_of(index: int, wanted: Wanted) -> TwoClassSums:
            view = partial(one_label, index=index)
            return self._labels[index].sums(
                dataset, labelled.viewed(view), everyone and everyone.viewed(view), model, wanted
            )

        plan = self.plan
        thresholds = (
            [threshold.name for threshold in plan.spec.thresholds] if model in plan.targets else [None]
        )
        callers = {
            name: [Caller.of(plan, model, name, own.cuts[dataset]) for own in self._labels]
            for name in thresholds
        }
        return LabelSums(labelled, plan, model, metrics, sums_of, callers)

    def class_sizes(self, grouped: GroupedCases) -> FloatArray:
        return grouped.total(_label_sizes)

    def whole(self, measured: Measured) -> tuple[dict[str, Figures], Fields]:
        plan, dataset = self.plan, measured.rows.name
        figures = {model: measured.figures(model).of_group(0) for model in plan.spec.models}
        if not measured.rows.labelled:
            return figures, {}
        parts = measured.rows.labelled.side_by_side(
            partial(self._completed, dataset, figures), range(len(self._labels))
        )
        fields = joined(parts)
        fields["rows"] += _summed_over_labels(fields["rows"])
        return figures, fields

    def _completed(self, dataset: str, figures: Mapping[str, Figures], index: int) -> Fields:
        """Gives one label's figures their cuts and paired tests, and returns what else is reported of it."""
        name, evaluator, cases = (
            self.plan.inputs.classes[index],
            self._labels[index],
            self._datasets[index][dataset].labelled,
        )
        disagreements = disagreement_rows(dataset, cases, evaluator.plan, evaluator.cuts[dataset])
        fields: Fields = {
            "rows": [replace(row, class_name=name) for row in disagreements],
            "cuts": [],
            "curves": [],
        }
        for model, own in figures.items():
            assert isinstance(own, LabelFigures)
            infos, curves = evaluator.complete(own.labels[name], dataset, cases, model)
            fields["cuts"] += [info.model_copy(update={"class_name": name}) for info in infos]
            if curves and cases.class_rows.all():
                fields["curves"].append(label_curve(dataset, model, name, curves.scores.order.knots))
        return fields

    def baselines(
        self, class_weights: FloatArray, labelled: GroupedCases | None = None
    ) -> baselines.Baselines:
        assert labelled
        by_number = labelled.class_weights.reshape(*class_weights.shape[:-1], -1)
        return baselines.of_several_labels(
            class_weights, by_number.sum(axis=-1), by_number[..., 0], self.plan
        )

    def leads(self, figures: Figures) -> Iterator[Lead]:
        assert isinstance(figures, LabelFigures)
        return leads_in_accuracy(figures.at_cuts)


def _label_sizes(chunk: Chunk, cells: IntArray, shape: tuple[int, int]) -> FloatArray:
    """(rows or weight, group, label), of the cases that have the label."""
    groups, sizes = cells // shape[1], np.empty((2, shape[0], len(chunk.label)))
    for index, label in enumerate(chunk.label):
        rows = np.flatnonzero(label)
        for total, each in zip(sizes, (chunk.count, chunk.weight), strict=True):
            total[:, index] = np.bincount(groups[rows], None if each is None else each[rows], shape[0])
    return sizes


def _summed_over_labels(rows: list[Row]) -> list[Row]:
    """The decisions that each model fixed and broke, from those of each label."""
    totals: dict[Key, Row] = {}
    for row in rows:
        total = totals.setdefault(row.key._replace(class_name=None), replace(row, class_name=None, value=0.0))
        if row.value is None:
            total.value, total.note = None, row.note
        elif total.value is not None:
            total.value += row.value
    return list(totals.values())
