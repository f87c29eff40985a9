"""The rows of a dataset that the model has met before, and its figures on the others: `overlap=new`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import add
from typing import Literal, NamedTuple

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.columns.copies import DatasetPair, has_label
from reportgen.measure.dataset_rows import DatasetRows
from reportgen.measure.engine import measure
from reportgen.measure.fields import Fields
from reportgen.measure.groups.grouping import Grouping, pool_small
from reportgen.measure.plan import Plan, metric_of
from reportgen.measure.tasks.evaluator import Evaluator
from reportgen.results.trust import Overlap
from reportgen.stats.arrays import BoolArray, HashArray, IntArray, distinct
from reportgen.stats.intervals import z_for

LEAST_LEAD = 0.02
"""By how much the model must do better on the clusters that it has met."""
NEW, SHARED = 0, 1

RowHash = Callable[[Chunk], HashArray]


class MeasuredOverlap(NamedTuple):
    # The dataset with its shared rows marked. Later groupings must be of these, to be settled beside it.
    rows: DatasetRows
    groupings: list[Grouping]
    fields: Fields


def measure_overlap(
    evaluator: Evaluator, rows: DatasetRows, datasets: Mapping[str, DatasetRows], beside: Sequence[Grouping]
) -> MeasuredOverlap:
    """Changes nothing for a dataset that shares no rows. `beside` are its groupings so far."""
    plan, workers = evaluator.plan, rows.everyone.workers
    found: list[Overlap] = []
    for overlap, row_hash in _candidates(rows, datasets, plan):
        known = workers.map(partial(_hashes, row_hash=row_hash), datasets[overlap.source].table.chunks)
        mark = partial(_marked, row_hash=row_hash, name=_mark_of(overlap))
        chunks = workers.map(mark, rows.table.chunks, [known] * len(rows.table.chunks))
        is_shared = _IsShared((_mark_of(overlap),))
        new, shared = workers.total(partial(_labelled_rows, is_shared=is_shared), add, chunks) / rows.repeats
        if shared < rows.fewest or (overlap.by == "clusters" and new < rows.fewest):
            continue
        marked = rows.with_chunks(chunks, plan)
        if overlap.by == "rows" or _does_better_where(is_shared, evaluator, marked):
            rows = marked
            found.append(overlap.model_copy(update={"rows": round(shared)}))
    if not found:
        return MeasuredOverlap(rows, [], {})

    pooling = pool_small(rows, _IsShared(tuple(map(_mark_of, found))), 2, beside=beside)
    for overlap in found:
        overlap.new_rows = round(pooling.labelled[NEW] / rows.repeats)
    if pooling.values != [NEW, SHARED] or pooling.labelled_homes.tolist() != [NEW, SHARED]:
        return MeasuredOverlap(rows, [], {"overlaps": found})
    # The spec may slice by a column of that name, and two rows may not share a key.
    key = "overlap (seen before)=new" if "overlap" in plan.spec.slice_columns else "overlap=new"
    for overlap in found:
        overlap.new_slice = key
    by_model = measure(evaluator, rows, pooling.grouping).by_model([key, None], every_contrast=True)
    figures = [row for model in by_model for row in model.rows]
    return MeasuredOverlap(rows, [pooling.grouping], {"overlaps": found, "rows": figures})


def _candidates(
    rows: DatasetRows, datasets: Mapping[str, DatasetRows], plan: Plan
) -> Iterator[tuple[Overlap, RowHash]]:
    """Each dataset that shaped the model and has rows of this one, or may have its clusters."""
    spec = plan.spec
    if not rows.labelled or spec.datasets[rows.name].role == "train":
        return
    for name, source in datasets.items():
        trained = spec.datasets[name].role == "train"
        thresholds = [each.name for each in spec.thresholds if each.chosen_on == name and metric_of(each)]
        models = [model for model, each in spec.models.items() if each.fitted_on == name]
        if name == rows.name or not source.labelled or not (trained or thresholds or models):
            continue

        ways: dict[Literal["rows", "clusters"], RowHash] = {}
        pair = DatasetPair.of(rows.everyone.workers, rows.table.chunks, source.table.chunks)
        is_copy = (rows.table.copy_of or rows.name) == (source.table.copy_of or name)
        if is_copy or any(map(pair.shares_rows, spec.models)):
            ways["rows"] = pair.fingerprint
        if rows.everyone.clusters and source.everyone.clusters and not is_copy:
            ways["clusters"] = _cluster
        for by, row_hash in ways.items():
            overlap = Overlap(
                dataset=rows.name, source=name, by=by, trained=trained, thresholds=thresholds, models=models
            )
            yield overlap, row_hash


@dataclass(frozen=True)
class _IsShared:
    marks: tuple[str, ...]

    def __call__(self, chunk: Chunk) -> IntArray:
        return np.max([chunk.slices[mark] for mark in self.marks], axis=0)


def _does_better_where(is_shared: _IsShared, evaluator: Evaluator, rows: DatasetRows) -> bool:
    """Whether any model clearly does. A simple one may have learnt too little to show the leak."""
    plan = evaluator.plan
    stretch = z_for(plan.confidence, len(plan.spec.models)) / z_for(plan.confidence)
    for model in plan.spec.models:
        metric = plan.task.separation(model in plan.targets).id
        measured = measure(evaluator, rows, Grouping(2, is_shared, is_shared), [metric])
        figures = measured.estimate(metric, model).interval
        lead = figures[SHARED] - figures[NEW]
        if lead.value > lead.below * stretch and lead.value >= LEAST_LEAD:
            return True
    return False


def _mark_of(overlap: Overlap) -> str:
    """Its name among a chunk's slices, which no column can have."""
    return f"\0{overlap.by} of {overlap.source}"


def _cluster(chunk: Chunk) -> HashArray:
    assert chunk.cluster is not None
    return chunk.cluster


def _hashes(chunk: Chunk, row_hash: RowHash) -> HashArray:
    return distinct(row_hash(chunk)[has_label(chunk)])


def _marked(chunk: Chunk, known: Sequence[HashArray], row_hash: RowHash, name: str) -> Chunk:
    hashes = row_hash(chunk)
    is_known: BoolArray = np.any([np.isin(hashes, part) for part in known], axis=0)
    return replace(chunk, slices={**chunk.slices, name: is_known.astype(np.int8)})


def _labelled_rows(chunk: Chunk, is_shared: _IsShared) -> IntArray:
    is_labelled = has_label(chunk)
    count = None if chunk.count is None else chunk.count[is_labelled]
    return np.bincount(is_shared(chunk)[is_labelled], count, 2)
