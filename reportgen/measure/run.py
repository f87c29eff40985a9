"""From validated inputs to figures: whole datasets first, then their slices, folds and periods."""

from collections.abc import Callable, Mapping

import numpy as np

from reportgen.columns.chunk import Inputs
from reportgen.measure.binary import measure_table
from reportgen.measure.dataset_rows import DatasetRows
from reportgen.measure.describe import dataset_info, empty_results, published_info
from reportgen.measure.estimates import make_rows
from reportgen.measure.evaluators import Evaluator, ManyClasses, TwoClasses
from reportgen.measure.groups.breakdown import volume
from reportgen.measure.groups.folds import add_folds
from reportgen.measure.groups.slices import add_slices, slices_of
from reportgen.measure.measure import Measure, group_differences, model_differences, rows_of
from reportgen.measure.plan import Plan
from reportgen.measure.time.periods import add_periods
from reportgen.measure.time.score_drift import Scale, score_distribution
from reportgen.results import Results
from reportgen.spec.load import LoadedSpec
from reportgen.workers import Workers, one_blas_thread

Measures = Mapping[str, Mapping[str, Measure]]
"""By dataset and model."""


def evaluate_inputs(
    loaded: LoadedSpec, inputs: Inputs, workers: Workers, progress: Callable[[str], None] | None = None
) -> Results:
    """The figures. `conclude` judges them."""
    # The passes use the cores themselves. BLAS's own threads would spin beside them,
    # and make an interval's last digits depend on the number of cores.
    with one_blas_thread():
        return _evaluate(loaded, Plan(loaded.spec, inputs), workers, progress or (lambda stage: None))


def _evaluate(loaded: LoadedSpec, plan: Plan, workers: Workers, report: Callable[[str], None]) -> Results:
    spec, results = plan.spec, empty_results(loaded, plan)
    report("Ordering the scores")
    datasets = {name: DatasetRows.of(name, plan, workers) for name in plan.inputs.tables}
    evaluator = (ManyClasses if spec.is_multiclass else TwoClasses)(plan, datasets)

    measures, slices = {}, {}
    for name in spec.datasets:
        report(f"Measuring {name}")
        measures[name] = _add_whole(results, evaluator, name, datasets.get(name))
        if rows := datasets.get(name):
            if rows.table.folds and rows.labelled:
                add_folds(results, evaluator, rows)
            slices[name] = slices_of(rows, plan)
            for slicing, each in slices[name].items():
                report(f"Measuring {name} by {slicing}")
                add_slices(results, evaluator, rows, each)
    _add_gaps(results, plan, datasets, measures)

    headline = results.headline
    if rows := datasets.get(headline.dataset):
        if spec.time and spec.time.column:
            report(f"Measuring {rows.name} by {spec.time.by}")
            add_periods(results, evaluator, datasets, measures, slices[rows.name])
        if headline.model in plan.targets and (rows.pending or (spec.history and spec.is_multiclass)):
            # Otherwise the curves already tell how the scores lie.
            results.score_distribution = score_distribution(
                rows, plan, headline.model, results.headline_sweep().get("cutoff", [])
            )
    return results


def _add_whole(
    results: Results, evaluator: Evaluator, name: str, rows: DatasetRows | None
) -> dict[str, Measure]:
    """A dataset without rows is a published table."""
    plan, maker = evaluator.plan, evaluator.plan.row_maker
    if rows:
        info, measures = dataset_info(rows, plan), evaluator.measure(results, rows)
    else:
        table = plan.spec.datasets[name].counts
        assert table
        info = published_info(name, table, plan)
        measures = {model: measure_table(table, plan, model) for model in plan.spec.models}
    results.datasets.append(info)
    for measure in measures.values():
        measure.overall += volume(*np.array([info.rows, info.pending, info.dropped], float))
    results.rows.extend(rows_of(measures, maker, dataset=name))
    if not info.rows:
        return measures

    for model, measure in measures.items():
        where = {"dataset": name, "model": model}
        if model != plan.reference:
            is_twin = model in evaluator.twins.get(name, ())
            for part, found in model_differences(measure, measures[plan.reference], is_twin):
                results.rows += maker.rows(found, versus=plan.reference, **part._asdict(), **where)
        for baseline, threshold, found in evaluator.leads(measure):
            results.leads += maker.rows(found, versus=baseline, threshold=threshold, **where)
        results.worst_cases += maker.rows(measure.worst_case, **where)
    if rows:
        evaluator.add_disagreements(results, rows)
    for baseline, found in evaluator.baselines(np.array(info.class_weights)):
        results.baselines += maker.rows(found, dataset=name, model=baseline)
    evaluator.add_other_prevalences(results, name, measures)
    return measures


def _add_gaps(results: Results, plan: Plan, datasets: Mapping[str, DatasetRows], measures: Measures) -> None:
    """Each dataset minus the training dataset, and minus any other that a check or `time` names."""
    spec, maker = plan.spec, plan.row_maker
    training = [name for name, dataset in spec.datasets.items() if dataset.role == "train"][:1]
    named = [check.since for check in spec.checks] + [spec.time and spec.time.baseline]
    for other in dict.fromkeys([*training, *(name for name in named if name in spec.datasets)]):
        whose = "(in the training data)" if other in training else "(in the dataset that it is set against)"
        for model, earlier in measures[other].items():
            before = {part: maker.with_limits(earlier.estimates(part)) for part in earlier.parts()}
            later = [name for name in spec.datasets if name != other]
            for name in later:
                measure, where = measures[name][model], {"dataset": name, "model": model, "versus": other}
                for part in dict.fromkeys((*measure.parts(), *before)):
                    others = before.get(part) or maker.with_limits(earlier.estimates(part))
                    found = group_differences(
                        maker.with_limits(measure.estimates(part)), others, whose, paired=False
                    )
                    results.gaps += maker.rows(found, **part._asdict(), **where)
            if other in datasets and model in plan.targets:
                scale = Scale.of(datasets[other].everyone, plan, model)
                expected = scale.spread_of_all(datasets[other].everyone)
                for name in filter(datasets.__contains__, later):
                    moved = scale.spread_of_all(datasets[name].everyone).against(expected, plan.confidence)
                    results.gaps += make_rows([moved], dataset=name, model=model, versus=other)
