"""Slices of one column or a cross: which there are, and their figures."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.measure.contrasts.slices import slice_contrasts
from reportgen.measure.dataset_rows import DatasetRows
from reportgen.measure.engine import measure
from reportgen.measure.fields import Fields, joined
from reportgen.measure.figures import Keys
from reportgen.measure.groups.grouping import Grouping, GroupOf, Pooling, pool_small
from reportgen.measure.plan import Plan
from reportgen.measure.tasks.evaluator import Evaluator
from reportgen.results.groups import SMALL, SliceInfo
from reportgen.spec.names import value_key
from reportgen.stats.arrays import IntArray, distinct


@dataclass(frozen=True)
class Slices:
    pooling: Pooling
    # By group.
    infos: list[SliceInfo]

    @property
    def keys(self) -> Keys:
        return [info.key for info in self.infos]


def slices_of(rows: DatasetRows, plan: Plan, beside: Sequence[Grouping] = ()) -> dict[str, Slices]:
    """By the slicing's name. Each gives way to the groupings `beside` it, and a cross to its columns."""
    if not rows.table.slice_values or rows.everyone.rows < rows.fewest * rows.repeats:
        return {}
    slicings, settled, single = plan.spec.slicings, list(beside), dict[str, Slices]()
    for column in (names[0] for names in slicings.values() if len(names) == 1):
        single[column] = _by_column(rows, plan, column, settled)
        settled.append(single[column].pooling.grouping)
    found = {}
    for name, columns in slicings.items():
        if len(columns) == 1:
            found[name] = single[columns[0]]
        else:
            found[name] = _crossed(rows, plan, name, single, settled)
            settled.append(found[name].pooling.grouping)
    return found


def measure_slices(evaluator: Evaluator, rows: DatasetRows, slices: Slices) -> Fields:
    keys, pooling = slices.keys, slices.pooling
    labelled = pooling.labelled_by_group / rows.repeats if rows.pending else None
    measured = measure(evaluator, rows, pooling.grouping, labelled_rows=labelled)
    sizes = (
        measured.sizes.round().astype(int).tolist(),
        measured.class_rows.round().astype(int).tolist(),
        measured.class_weights.tolist(),
    )
    infos = [
        info.model_copy(update={"rows": size, "class_rows": counts, "class_weights": weights})
        for info, size, counts, weights in zip(slices.infos, *sizes, strict=True)
    ]
    shown = [key if info.rows else None for key, info in zip(keys, infos, strict=True)]
    charlatan, blind = next(evaluator.baselines(measured.class_weights, measured.labelled))
    baselines = evaluator.plan.row_maker.rows(blind, shown, dataset=rows.name, model=charlatan)
    parts: list[Fields] = [{"slices": infos, "baselines": baselines}]
    for model, own_rows, estimates in measured.by_model(keys):
        parts += [{"rows": own_rows}, *slice_contrasts(measured, infos, model, estimates)]
        for baseline, threshold, found in evaluator.leads_in_groups(measured.figures(model)):
            where = {"dataset": rows.name, "model": model, "versus": baseline, "threshold": threshold}
            parts.append({"leads": evaluator.plan.row_maker.rows(found, shown, **where)})
    return joined([*parts, {"rows": evaluator.paired_tests(rows, pooling.grouping, infos)}])


def _by_column(rows: DatasetRows, plan: Plan, column: str, beside: Sequence[Grouping]) -> Slices:
    values, spec = rows.table.slice_values[column], plan.spec
    cluster = spec.datasets[rows.name].cluster or spec.cluster or ""
    pooling = pool_small(
        rows,
        partial(_codes, column=column),
        len(values),
        beside=tuple(beside),
        counts_clusters=value_key(cluster) != value_key(column),
        is_unnamed=np.array([value == SMALL for value in values]),
    )
    reference = spec.slice_columns[column].reference
    infos = [_info(rows, column, [*values, SMALL][value], pooling, value) for value in pooling.values]
    for info in infos:
        info.is_reference = reference is not None and value_key(info.value) == value_key(reference)
    return Slices(pooling, infos)


def _crossed(
    rows: DatasetRows, plan: Plan, name: str, single: Mapping[str, Slices], beside: Sequence[Grouping]
) -> Slices:
    """A column that is also shown alone is crossed as shown, or its totals would give away what it hides."""
    columns = plan.spec.slicings[name]
    lookups = [
        single[c].pooling.grouping.of_everyone if c in single else partial(_codes, column=c) for c in columns
    ]
    values = [
        [i.value for i in single[c].infos] if c in single else rows.table.slice_values[c] for c in columns
    ]
    shape = tuple(map(len, values))
    cases = rows.everyone
    cells = cases.workers.total(partial(_cells_in, cross=_Cross(lookups, shape)), np.union1d, cases.chunks)
    places = np.array(np.unravel_index(cells, shape))
    elsewhere = [set(other) & set(columns) for key, other in plan.spec.slicings.items() if key != name]
    margins = [
        np.unique(places[[column in shared for column in columns]], axis=1, return_inverse=True)[1].ravel()
        for shared in elsewhere
        if shared and len(shared) < len(columns)
    ]
    pooling = pool_small(
        rows, _Cross(lookups, shape, cells), len(cells), beside=tuple(beside), margins=margins
    )
    references = [plan.spec.slice_columns[column].reference for column in columns]

    def infos() -> Iterator[SliceInfo]:
        for cell in pooling.values:
            if cell == len(cells):
                yield _info(rows, name, SMALL, pooling, cell)
                continue
            own = [names[place] for names, place in zip(values, places[:, cell], strict=True)]
            info = _info(rows, name, " & ".join(own), pooling, cell)
            info.crossed = dict(zip(columns, own, strict=True))
            info.is_reference = all(
                r and value_key(r) == value_key(v) for r, v in zip(references, own, strict=True)
            )
            yield info

    return Slices(pooling, list(infos()))


def _info(rows: DatasetRows, column: str, value: str, pooling: Pooling, code: int) -> SliceInfo:
    return SliceInfo(
        dataset=rows.name,
        column=column,
        value=value,
        rows=0,
        class_rows=[],
        pooled=pooling.pooled_into(code),
        moved=pooling.moved[bisect_left(pooling.values, code)],
    )


def _codes(chunk: Chunk, column: str) -> IntArray:
    return chunk.slices[column]


@dataclass(frozen=True)
class _Cross:
    lookups: list[GroupOf]
    shape: tuple[int, ...]
    # Once they are known: the cells that occur, ascending, by whose places rows are then numbered.
    cells: IntArray | None = None

    def __call__(self, chunk: Chunk) -> IntArray:
        codes = np.ravel_multi_index([group_of(chunk) for group_of in self.lookups], self.shape)
        return codes if self.cells is None else np.searchsorted(self.cells, codes)


def _cells_in(chunk: Chunk, cross: _Cross) -> IntArray:
    return distinct(cross(chunk))
