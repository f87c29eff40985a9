"""From validated inputs to figures: whole datasets first, then their folds, slices and periods."""

from reportgen.columns.chunk import Inputs
from reportgen.measure.contrasts.datasets import dataset_gaps
from reportgen.measure.dataset_rows import DatasetRows
from reportgen.measure.describe import description_of
from reportgen.measure.features.profiles import measure_profiles
from reportgen.measure.features.segments import measure_segments
from reportgen.measure.fields import joined
from reportgen.measure.groups.folds import measure_folds
from reportgen.measure.groups.grouping import Grouping
from reportgen.measure.groups.slices import measure_slices, slices_of
from reportgen.measure.groups.whole import measure_whole
from reportgen.measure.overlap import measure_overlap
from reportgen.measure.plan import Plan
from reportgen.measure.promises import with_promises
from reportgen.measure.selective_labels import settle_labels
from reportgen.measure.tasks.evaluator import Evaluator
from reportgen.measure.tasks.many_classes import ManyClasses
from reportgen.measure.tasks.several_labels import SeveralLabels
from reportgen.measure.tasks.two_classes import TwoClasses
from reportgen.measure.time.period_calendar import calendar_of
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
    spec = plan.spec
    report("Ordering the scores")
    datasets = {name: DatasetRows.of(name, plan, workers) for name in plan.inputs.tables}
    evaluator = EVALUATORS[plan.task.name](plan, datasets)
    datasets, selective = settle_labels(datasets, plan, evaluator.cuts)
    if any(each.set_aside for each in selective):
        evaluator = EVALUATORS[plan.task.name](plan, datasets)

    parts = [
        description_of(loaded, plan, datasets.get(str(spec.headline.dataset))),
        {"selective_labels": selective},
    ]
    figures, slices, calendar = {}, {}, None
    for name in spec.datasets:
        report(f"Measuring {name}")
        rows = datasets.get(name)
        whole = measure_whole(evaluator, name, rows)
        figures[name] = whole.figures
        parts.append(whole.fields)
        if rows is None:
            continue
        # The groupings that are published so far. No later one may leave a few rows alone beside them.
        settled: list[Grouping] = []
        if rows.table.folds and rows.labelled:
            folds, settled = measure_folds(evaluator, rows, whole)
            parts.append(folds)
        if spec.time and spec.time.column and name == spec.headline.dataset:
            calendar = calendar_of(rows, plan, settled)
            settled = [*settled, calendar.pooling.grouping]
        rows, shown, overlap = measure_overlap(evaluator, rows, datasets, settled)
        datasets[name], settled = rows, [*settled, *shown]
        parts.append(overlap)
        slices[name] = slices_of(rows, plan, settled)
        for slicing, each in slices[name].items():
            report(f"Measuring {name} by {slicing}")
            parts.append(measure_slices(evaluator, rows, each))
        if name == spec.headline.dataset and spec.features:
            settled += [each.pooling.grouping for each in slices[name].values()]
            parts.append(measure_segments(evaluator, rows, settled))
    parts.append(measure_profiles(plan, datasets))
    parts.append({"gaps": list(dataset_gaps(plan, datasets, figures))})
    if calendar:
        report(f"Measuring {spec.headline.dataset} by {calendar.timeline.by}")
        own_slices = slices[str(spec.headline.dataset)]
        parts.append(measure_periods(evaluator, datasets, calendar, own_slices, joined(parts)["rows"]))
    results = Results(**joined(parts))

    headline = results.headline
    if rows := datasets.get(headline.dataset):
        if plan.task.has_positive_class:
            results.slices = with_promises(results, rows, slices[rows.name].values())
        if headline.model in plan.targets and (rows.pending or spec.history):
            results.score_distribution = score_distribution(
                rows, plan, headline.model, results.headline_sweep().get("cutoff", [])
            )
    return results
