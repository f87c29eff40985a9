"""The one way from rows to estimates: `measure`, for any grouping. It changes nothing."""

from collections.abc import Collection, Iterator
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from reportgen.measure.dataset_rows import DatasetRows
from reportgen.measure.estimates import Estimate
from reportgen.measure.figures import Figures, Keys, Part, model_differences
from reportgen.measure.groups.grouped_cases import GroupedCases
from reportgen.measure.groups.grouping import Grouping
from reportgen.measure.plan import Plan
from reportgen.results.rows import Row
from reportgen.spec.names import value_key
from reportgen.stats.arrays import FloatArray, Values
from reportgen.stats.group_resampling import EACH, Pool
from reportgen.stats.metrics import BINARY, Wanted

ALL_CONTRASTED = 24
"""With more pairs of model and threshold, groups are contrasted only along the headline's, and for checks."""
ALL_CLASSES_SHOWN = 20
"""With more, a class has rows only in the groups that hold enough cases of it, and for checks."""

Parts = dict[Part, list[Estimate]]


class Sums(Protocol):
    """One model's passes over grouped rows."""

    def figures(self, pool: Pool = EACH) -> Figures: ...


class Summing(Protocol):
    """What measuring needs of a task's `Evaluator`."""

    plan: Plan
    duplicates: dict[str, set[str]]

    def sums(
        self, dataset: str, labelled: GroupedCases, everyone: GroupedCases | None, model: str, metrics: Wanted
    ) -> Sums: ...

    def class_sizes(self, grouped: GroupedCases) -> FloatArray: ...


def measure(
    evaluator: Summing,
    rows: DatasetRows,
    grouping: Grouping,
    metrics: Collection[str] | None = None,
    labelled_rows: FloatArray | None = None,
) -> "Measured":
    """Estimates of these metrics, or of all, for each group. A model is measured when it is first asked for.

    `labelled_rows` counts each group's own labels, where too few to show were measured in another group.
    """
    return Measured(evaluator, rows, grouping, Wanted(metrics), labelled_rows)


class ModelRows(NamedTuple):
    model: str
    # Its own figures in each group, and their differences from the reference model's.
    rows: list[Row]
    # The estimates to set the groups against each other on, with their limits.
    contrasted: Parts


class Measured:
    """A dataset under one grouping. Every estimate has the groups on its first axis."""

    def __init__(
        self,
        evaluator: Summing,
        rows: DatasetRows,
        grouping: Grouping,
        metrics: Wanted,
        labelled_rows: FloatArray | None,
    ) -> None:
        self.evaluator, self.plan, self.rows, self.metrics = evaluator, evaluator.plan, rows, metrics
        self.everyone = GroupedCases.of(rows.everyone, self.plan, grouping.of_everyone, grouping.count)
        # Without any label, the rows pass for labelled ones, and what needs a label is blanked afterwards.
        self.labelled = self.everyone
        if rows.pending and rows.labelled:
            self.labelled = GroupedCases.of(rows.labelled, self.plan, grouping.of_labelled, grouping.count)
        by_class, sizes = evaluator.class_sizes(self.labelled), self.labelled.class_rows.sum(axis=1)
        if not rows.labelled:
            by_class, sizes = np.zeros_like(by_class), np.zeros_like(sizes)
        # (group, class), and (group) the labelled rows. With several labels, classes do not add up to those.
        self.class_rows, self.class_weights = by_class[0] / rows.repeats, by_class[1]
        self.sizes = sizes / rows.repeats
        self._labelled_rows = labelled_rows
        self._latest: tuple[str, Sums, Figures] | None = None

    def sums(self, model: str) -> Sums:
        """The passes over the rows. Only the latest model's are kept, so ask for one model at a time."""
        return self._of_model(model)[1]

    def figures(self, model: str, pool: Pool = EACH) -> Figures:
        """A model's estimates for each group, or for the groups that `pool` adds up."""
        _, sums, each = self._of_model(model)
        return each if pool is EACH else self._pooled(sums, pool)

    def _of_model(self, model: str) -> tuple[str, Sums, Figures]:
        latest = self._latest
        if latest is None or latest[0] != model:
            everyone = self.everyone if self.rows.pending else None
            sums = self.evaluator.sums(self.rows.name, self.labelled, everyone, model, self.metrics)
            self._latest = latest = model, sums, self._pooled(sums, EACH)
        return latest

    def _pooled(self, sums: Sums, pool: Pool) -> Figures:
        figures = sums.figures(pool)
        labelled = self.sizes
        figures.lacks_labels = pool.add_up(labelled) == 0
        labelled = pool.add_up(labelled if self._labelled_rows is None else self._labelled_rows)
        everyone = pool.add_up(self.everyone.class_rows.sum(axis=1)) / self.rows.repeats
        sizes = volume(labelled, np.maximum(everyone - labelled, 0))
        figures.volume = [estimate for estimate in sizes if estimate.metric.id in self.metrics]
        return figures

    def estimate(
        self,
        metric: str,
        model: str | None = None,
        threshold: str | None = None,
        class_name: str | None = None,
        pool: Pool = EACH,
    ) -> Estimate:
        """One metric, with its limits. The model and the threshold default to the headline's."""
        headline = self.plan.spec.headline
        figures = self.figures(model or str(headline.model), pool)
        parts = Part(threshold or headline.threshold, class_name), Part(None, class_name)
        found = next(each for part in parts for each in figures.estimates(part) if each.metric.id == metric)
        return self.plan.row_maker.with_limits([found])[0]

    def by_model(self, keys: Keys, *, every_contrast: bool = False) -> Iterator[ModelRows]:
        """The rows of the groups that have a key, the reference model first.

        With `every_contrast` nothing is left out to save room, as a mean over folds needs.
        """
        plan, maker, dataset = self.plan, self.plan.row_maker, self.rows.name
        reference = None
        for model in sorted(plan.spec.models, key=lambda name: name != plan.reference):
            is_wanted = None if every_contrast else partial(self._is_contrasted, model)
            figures, found = self.figures(model), ModelRows(model, [], {})
            for part in figures.parts():
                shown = keys if every_contrast else self.keys_for(part, keys)
                if not any(shown):
                    continue
                estimates = maker.with_limits(figures.estimates(part))
                found.rows.extend(
                    maker.rows(estimates, shown, dataset=dataset, model=model, **part._asdict())
                )
                if is_wanted and is_wanted(part):
                    found.contrasted[part] = self._worth_contrasting(part, estimates)
            found.rows.extend(figures.classical_rows(keys, dataset=dataset, model=model))
            reference = reference or figures
            if figures is not reference:
                where = {"dataset": dataset, "model": model, "versus": plan.reference}
                is_duplicate = model in self.evaluator.duplicates[dataset]
                for part, differences in model_differences(figures, reference, is_duplicate, is_wanted):
                    shown = keys if every_contrast else self.keys_for(part, keys)
                    found.rows.extend(maker.rows(differences, shown, **part._asdict(), **where))
            yield found

    def keys_for(self, part: Part, keys: Keys) -> Keys:
        """The keys of the groups that have rows of this part."""
        classes = self.plan.inputs.classes
        if part.class_name is None or len(classes) <= ALL_CLASSES_SHOWN or self._checked(part):
            return keys
        is_enough = self.class_rows[:, classes.index(part.class_name)] >= self.rows.fewest
        return [key if shown else None for key, shown in zip(keys, is_enough.tolist(), strict=True)]

    def _worth_contrasting(self, part: Part, estimates: list[Estimate]) -> list[Estimate]:
        if part.class_name is None or len(self.plan.inputs.classes) <= ALL_CLASSES_SHOWN:
            return estimates
        return [
            estimate for estimate in estimates if estimate.metric.id in ("sensitivity", *self._checked(part))
        ]

    def _checked(self, part: Part) -> list[str]:
        """The metrics that checks ask for of this class, in groups."""
        return [
            check.metric
            for check in self.plan.spec.checks
            if check.class_name is not None
            and value_key(check.class_name) in ("*", value_key(str(part.class_name)))
            and (check.slice or check.gap or check.ratio or check.period)
        ]

    def _is_contrasted(self, model: str, part: Part) -> bool:
        spec = self.plan.spec
        return (
            len(spec.models) * len(spec.thresholds) <= ALL_CONTRASTED
            or model == spec.headline.model
            or part.threshold in (None, spec.headline.threshold)
            or any((check.model, check.threshold) == (model, part.threshold) for check in spec.checks)
        )


def volume(labelled: Values, pending: Values, dropped: Values = 0) -> list[Estimate]:
    """`rows` and `labelled_share`. A row that was dropped is no row, but it does lack a usable label."""
    rows, share = BINARY["rows"], BINARY["labelled_share"]
    return [
        Estimate(rows, rows.compute(labelled, pending)),
        Estimate(share, share.compute(labelled, pending + dropped)[()]),
    ]
