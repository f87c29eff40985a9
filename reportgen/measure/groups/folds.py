"""Cross-validation: each fold's figures, and their mean over the folds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.measure.dataset_rows import DatasetRows
from reportgen.measure.engine import measure
from reportgen.measure.fields import Fields
from reportgen.measure.figures import Keys
from reportgen.measure.groups.grouping import Grouping, pool_small
from reportgen.measure.groups.whole import Whole
from reportgen.measure.plan import Plan
from reportgen.measure.tasks.evaluator import Evaluator
from reportgen.results.groups import Folds
from reportgen.results.rows import Key, Row
from reportgen.spec.groupings import folds_of
from reportgen.stats.arrays import IntArray
from reportgen.stats.cross_validation import mean_over_folds

MOST_FOLDS = 1000
BIASED_IN_SMALL_FOLDS = ("calibration_slope", "ece")
"""With fewer cases of the rarest class in a fold than FEW_CASES, every fold overstates them."""
FEW_CASES = 100
POOLED = "the folds are too small for it, so they are pooled"


def measure_folds(evaluator: Evaluator, rows: DatasetRows, whole: Whole) -> tuple[Fields, list[Grouping]]:
    """Also the folds' grouping, if each fold's own figures are published."""
    plan, count = evaluator.plan, len(rows.table.folds)
    pooled = [row for row in whole.fields["rows"] if plan.task.metric(row.metric, row.class_name).is_averaged]
    info = Folds(
        dataset=rows.name,
        folds=max(round(count / rows.repeats), 2),
        repeats=rows.repeats,
        cases=whole.info.rows,
    )
    by_fold: dict[Key, list[Row]] = {}
    published, groupings = list[Row](), list[Grouping]()
    if count <= MOST_FOLDS and rows.everyone.rows >= 2 * count:
        # A fold on its own is a plain sample.
        plain = (
            rows
            if rows.repeats == 1
            else DatasetRows.of(rows.name, plan, rows.everyone.workers, counts_repeats_once=False)
        )
        pooling, keys = pool_small(replace(plain, fewest=1), _folds, count), list(_keys(rows, evaluator))
        info.folds = max(round(len(pooling.values) / rows.repeats), 2)
        shown: Keys = [keys[value] for value in pooling.values]
        by_model = measure(evaluator, plain, pooling.grouping).by_model(shown, every_contrast=True)
        own_rows = [row for model in by_model for row in model.rows]
        for row in own_rows:
            by_fold.setdefault(row.key._replace(slice=None), []).append(row)
        if (
            pool_small(plain, _folds, count).homes == np.arange(count)
        ).all() and pooling.labelled.min() >= rows.fewest:
            info.keys = [keys[value] for value in pooling.values]
            published, groupings = own_rows, [pooling.grouping]
    rarest = min(whole.info.class_rows) / info.folds
    means = [_mean(row, by_fold.get(row.key, ()), info, rarest, plan) for row in pooled]
    info.pooled_metrics = list(dict.fromkeys(row.metric for row in means if row.note == POOLED))
    return {"rows": published, "fold_means": means, "folds": [info]}, groupings


def _mean(pooled: Row, folds: Sequence[Row], info: Folds, rarest: float, plan: Plan) -> Row:
    """`rarest` is the cases of the rarest class in an average fold."""
    values = np.array([row.value for row in folds], float)
    if pooled.value is None:
        return replace(pooled)
    if (
        len(values) < 2
        or np.isnan(values).any()
        or (pooled.metric in BIASED_IN_SMALL_FOLDS and rarest < FEW_CASES)
    ):
        return replace(pooled, note=POOLED)
    metric = plan.task.metric(pooled.metric, pooled.class_name)
    bounds = metric.difference_bounds if pooled.versus else metric.bounds
    mean, lower, upper = mean_over_folds(values, info.folds, bounds, plan.confidence)
    if pooled.lower is None or pooled.upper is None:
        return replace(pooled, value=mean)
    # Folds can agree by chance, as when none has an error. The rows' own uncertainty remains.
    lower = max(min(lower, mean - pooled.value + pooled.lower), bounds[0])
    upper = min(max(upper, mean - pooled.value + pooled.upper), bounds[1])
    return replace(pooled, value=mean, lower=lower, upper=upper, method="Nadeau-Bengio")


def _keys(rows: DatasetRows, evaluator: Evaluator) -> Iterator[str]:
    spec = evaluator.plan.spec
    design = folds_of(spec, rows.name)
    assert design
    # The column may be sliced by as well, and two rows may not share a key.
    fold = f"{design.fold} (fold)" if design.fold in spec.slice_columns else design.fold
    for repeat, name in rows.table.folds:
        yield (f"{fold}={name}" if repeat is None else f"{design.repeat}={repeat} & {fold}={name}")


def _folds(chunk: Chunk) -> IntArray:
    assert chunk.fold is not None
    return chunk.fold
