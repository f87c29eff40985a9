"""From validated inputs to figures: whole datasets first, then their folds, slices and periods."""

from collections.abc import Mapping
from typing import NamedTuple

from reportgen.columns.chunk import Inputs
from reportgen.measure.contrasts.datasets import dataset_gaps
from reportgen.measure.dataset_rows import DatasetRows
from reportgen.measure.describe import description_of
from reportgen.measure.features.profiles import measure_profiles
from reportgen.measure.features.segments import measure_segments
from reportgen.measure.fields import Fields, joined
from reportgen.measure.groups.folds import measure_folds
from reportgen.measure.groups.grouping import Grouping
from reportgen.measure.groups.slices import Slices, measure_slices, slices_of
from reportgen.measure.groups.whole import Whole, measure_whole
from reportgen.measure.overlap import measure_overlap
from reportgen.measure.plan import Plan
from reportgen.measure.promises import with_promises
from reportgen.measure.selective_labels import settle_labels
from reportgen.measure.tasks.evaluator import Evaluator
from reportgen.measure.tasks.many_classes import ManyClasses
from reportgen.measure.tasks.several_labels import SeveralLabels
from reportgen.measure.tasks.two_classes import TwoClasses
from reportgen.measure.time.period_calendar import Calendar, calendar_of
from reportgen.measure.time.periods import measure_periods
from reportgen.measure.time.score_drift import score_distribution
from reportgen.results import Results
from reportgen.spec.load import LoadedSpec
from reportgen.workers import Progress, Workers, one_blas_thread

EVALUATORS: dict[str, type[Evaluator]] = {
    "binary": TwoClasses,
    "multiclass": ManyClasses,
    "multilabel": SeveralLabels,
}


def evaluate_inputs(
    loaded: LoadedSpec, inputs: Inputs, workers: Workers, progress: Progress | None = None
) -> Results:
    """The figures. `conclude` judges them."""
    # The passes use the cores themselves. BLAS's own threads would spin beside them,
    # and make an interval's last digits depend on the number of cores.
    with one_blas_thread():
        return _evaluate(loaded, Plan.of(loaded.spec, inputs), workers, progress or (lambda stage: None))


def _evaluate(loaded: LoadedSpec, plan: Plan, workers: Workers, report: Progress) -> Results:
    spec, headline = plan.spec, str(plan.spec.headline.dataset)
    report("Ordering the scores")
    datasets = {name: DatasetRows.of(name, plan, workers) for name in plan.inputs.tables}
    evaluator = EVALUATORS[plan.task.name](plan, datasets)
    datasets, selective = settle_labels(datasets, plan, evaluator.cuts)
    if any(each.set_aside for each in selective):
        evaluator = EVALUATORS[plan.task.name](plan, datasets)

    parts = [description_of(loaded, plan, datasets.get(headline)), {"selective_labels": selective}]
    figures, groups = {}, dict[str, _Groups]()
    for name in spec.datasets:
        report(f"Measuring {name}")
        whole = measure_whole(evaluator, name, datasets.get(name))
        figures[name] = whole.figures
        parts.append(whole.fields)
        if name in datasets:
            groups[name] = _measure_groups(evaluator, datasets, whole, report)
            datasets[name] = groups[name].rows
            parts += groups[name].parts
    parts += [measure_profiles(plan, datasets), {"gaps": list(dataset_gaps(plan, datasets, figures))}]
    if headline not in groups:
        return Results(**joined(parts))
    own = groups[headline]
    if own.calendar:
        report(f"Measuring {headline} by {own.calendar.timeline.by}")
        parts.append(measure_periods(evaluator, datasets, own.calendar, own.slices, joined(parts)["rows"]))
    results = Results(**joined(parts))
    return results.model_copy(update=_at_published_cuts(results, plan, own))


class _Groups(NamedTuple):
    """One dataset, with its groupings and what was measured of them."""

    rows: DatasetRows
    calendar: Calendar | None
    slices: dict[str, Slices]
    parts: list[Fields]


def _measure_groups(
    evaluator: Evaluator, datasets: Mapping[str, DatasetRows], whole: Whole, report: Progress
) -> _Groups:
    """Groupings are settled in this order. None may leave a few rows alone beside an earlier one."""
    plan, rows, calendar = evaluator.plan, datasets[whole.info.name], None
    spec, parts, settled = plan.spec, list[Fields](), list[Grouping]()
    if rows.table.folds and rows.labelled:
        folds, settled = measure_folds(evaluator, rows, whole)
        parts.append(folds)
    if spec.time and spec.time.column and rows.name == spec.headline.dataset:
        calendar = calendar_of(rows, plan, settled)
        settled = [*settled, calendar.pooling.grouping]
    rows, shown, overlap = measure_overlap(evaluator, rows, datasets, settled)
    parts.append(overlap)
    slices = slices_of(rows, plan, [*settled, *shown])
    for slicing, each in slices.items():
        report(f"Measuring {rows.name} by {slicing}")
        parts.append(measure_slices(evaluator, rows, each))
    if spec.features and rows.name == spec.headline.dataset:
        settled = [*settled, *shown, *(each.pooling.grouping for each in slices.values())]
        parts.append(measure_segments(evaluator, rows, settled))
    return _Groups(rows, calendar, slices, parts)


def _at_published_cuts(results: Results, plan: Plan, headline: _Groups) -> Fields:
    """What is binned at the cuts of the headline's curves, since any other cut could show a person."""
    model, rows, fields = results.headline.model, headline.rows, Fields()
    if plan.task.has_positive_class:
        fields["slices"] = with_promises(results, rows, headline.slices.values())
    if model in plan.targets and (rows.pending or plan.spec.history):
        cuts = results.headline_sweep().get("cutoff", [])
        fields["score_distribution"] = score_distribution(rows, plan, model, cuts)
    return fields
