"""A dataset made ready for passes, with and without the rows whose label has yet to arrive."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from reportgen.columns.chunk import Chunk, LoadedTable
from reportgen.columns.copies import has_label
from reportgen.measure.cases import STANDARD_ORDER_ROWS, Cases, prepare
from reportgen.measure.counted_rows import case_count, weighted_by_count, written_out
from reportgen.measure.plan import Plan
from reportgen.measure.reshape import View, take
from reportgen.spec.groupings import folds_of
from reportgen.stats.arrays import HashArray, distinct
from reportgen.workers import Handle, Workers


@dataclass(frozen=True)
class DatasetRows:
    name: str
    table: LoadedTable
    # None if no row has a label.
    labelled: Cases | None
    # If some labels are pending, all rows as though they were of the first class. Otherwise `labelled`.
    everyone: Cases
    # The fewest cases that a group may show.
    fewest: int

    @classmethod
    def of(cls, name: str, plan: Plan, workers: Workers, *, counts_repeats_once: bool = True) -> Self:
        table = plan.inputs.tables[name]
        chunks, repeats = table.chunks, _repeats(name, plan, workers) if counts_repeats_once else 1
        if plan.spec.datasets[name].count or plan.spec.count:
            # A few cases then get the very intervals that a file of them would.
            are_few = sum(workers.collect(case_count, chunks)) <= STANDARD_ORDER_ROWS
            chunks = workers.map(written_out if are_few else weighted_by_count, chunks)
        if repeats > 1:
            chunks = workers.map(partial(_shared_out, repeats=repeats), chunks)

        def ready(chunks: list[Handle]) -> Cases:
            # See `class_of`.
            classes = 3 if plan.task.has_several_labels else len(plan.inputs.classes)
            return prepare(workers, chunks, classes, plan.resampler.seed, repeats=repeats)

        pending = labelled = 0
        if plan.spec.missing == "pending" or (plan.spec.time and plan.spec.time.labels_after):
            pending, labelled = np.sum(workers.collect(_count_pending, chunks), axis=0)
        fewest = max(plan.spec.min_slice_rows, 1)
        if not pending:
            cases = ready(chunks)
            return cls(name, table, cases, cases, fewest)
        everyone = ready(workers.map(_without_labels, chunks))
        return cls(name, table, ready(workers.map(_labelled, chunks)) if labelled else None, everyone, fewest)

    def with_chunks(self, chunks: list[Handle], plan: Plan) -> Self:
        """The same dataset, made ready anew from altered chunks of its table."""
        inputs = replace(plan.inputs, tables={self.name: replace(self.table, chunks=chunks)})
        return self.of(self.name, replace(plan, inputs=inputs), self.everyone.workers)

    def viewed(self, view: View) -> Self:
        """The same rows in the same buckets, as two classes."""
        everyone = self.everyone.viewed(view)
        labelled = self.labelled and (self.labelled.viewed(view) if self.pending else everyone)
        return replace(self, labelled=labelled, everyone=everyone)

    @property
    def pending(self) -> int:
        return self.everyone.rows - (self.labelled.rows if self.labelled else 0)

    @property
    def repeats(self) -> int:
        """How often cross-validation has scored each case."""
        return self.everyone.repeats


def subset(cases: Cases, plan: Plan, is_kept: Callable[[Chunk], Any]) -> Cases:
    """Some of the rows, as a dataset of their own."""
    chunks = cases.workers.map(partial(_kept, is_kept=is_kept), cases.chunks)
    return prepare(cases.workers, chunks, len(cases.class_rows), plan.resampler.seed, repeats=cases.repeats)


def _kept(chunk: Chunk, is_kept: Callable[[Chunk], Any]) -> Chunk:
    return take(chunk, np.flatnonzero(is_kept(chunk)))


def _repeats(name: str, plan: Plan, workers: Workers) -> int:
    table, design = plan.inputs.tables[name], folds_of(plan.spec, name)
    if not design or not table.folds:
        return 1
    if design.repeat or not design.case:
        return len({repeat for repeat, _ in table.folds})
    cases = workers.total(_cases, lambda first, second: distinct(np.append(first, second)), table.chunks)
    return round(sum(workers.collect(len, table.chunks)) / len(cases))


def _cases(chunk: Chunk) -> HashArray:
    assert chunk.case is not None
    return distinct(chunk.case)


def _shared_out(chunk: Chunk, repeats: int) -> Chunk:
    """Each case then counts once."""
    return replace(chunk, weight=(np.ones(len(chunk)) if chunk.weight is None else chunk.weight) / repeats)


def _count_pending(chunk: Chunk) -> tuple[int, int]:
    is_labelled = has_label(chunk) if chunk.weight is None else has_label(chunk)[chunk.weight > 0]
    labelled = int(np.count_nonzero(is_labelled))
    return len(is_labelled) - labelled, labelled


def _labelled(chunk: Chunk) -> Chunk:
    return take(chunk, np.flatnonzero(has_label(chunk)))


def _without_labels(chunk: Chunk) -> Chunk:
    return replace(chunk, label=np.zeros_like(chunk.label))
