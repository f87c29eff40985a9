"""Slices of one column or a cross: their figures, their differences, and the gaps between them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.measure.dataset_rows import DatasetRows
from reportgen.measure.estimates import Estimate, RowFields, make_rows
from reportgen.measure.evaluators import Evaluator
from reportgen.measure.groups.breakdown import Breakdown, Parts, Sums
from reportgen.measure.groups.grouping import Coder, Pooling, pool_small
from reportgen.measure.measure import Keys, group_differences
from reportgen.measure.plan import Plan
from reportgen.results import Results
from reportgen.results.groups import BLANK, REST, SMALL, SliceInfo
from reportgen.spec.names import value_key
from reportgen.stats.arrays import IntArray, distinct
from reportgen.stats.classical import Inference
from reportgen.stats.disparity import disparities
from reportgen.stats.group_resampling import Rest
from reportgen.stats.intervals import Interval

TOO_FEW_SLICES = "fewer than two slices have it"


@dataclass(frozen=True)
class Slices:
    pooling: Pooling
    # By group.
    infos: list[SliceInfo]

    @property
    def keys(self) -> Keys:
        return [info.key for info in self.infos]


def slices_of(rows: DatasetRows, plan: Plan) -> dict[str, Slices]:
    """By the slicing's name. A dataset with too few rows to show any has none."""
    if not rows.table.slice_values or rows.everyone.rows < rows.fewest * rows.repeats:
        return {}
    slicings = plan.spec.slicings
    single = {names[0]: _by_column(rows, plan, names[0]) for names in slicings.values() if len(names) == 1}
    return {
        name: single[columns[0]] if len(columns) == 1 else _crossed(rows, plan, name, single)
        for name, columns in slicings.items()
    }


def add_slices(results: Results, evaluator: Evaluator, rows: DatasetRows, slices: Slices) -> None:
    plan, infos, keys = evaluator.plan, slices.infos, slices.keys
    breakdown, maker = Breakdown(rows, slices.pooling.grouping, plan), plan.row_maker
    sizes = breakdown.class_rows.round().astype(int).tolist(), breakdown.class_weights.tolist()
    for info, class_rows, class_weights in zip(infos, *sizes, strict=True):
        info.rows, info.class_rows, info.class_weights = sum(class_rows), class_rows, class_weights
    results.slices += infos
    shown = [key if info.rows else None for key, info in zip(keys, infos, strict=True)]
    charlatan = next(evaluator.baselines(breakdown.class_weights))
    results.baselines += maker.rows(charlatan[1], shown, dataset=rows.name, model=charlatan[0])

    reference = next((index for index, info in enumerate(infos) if info.is_reference), None)
    named = np.flatnonzero(
        [info.value not in (SMALL, BLANK) and not {SMALL, BLANK} & {*info.crossed.values()} for info in infos]
    )
    labelled = slices.pooling.labelled_by_group / rows.repeats if rows.pending else None

    def contrast(model: str, sums: Sums, parts: Parts) -> None:
        rest = breakdown.measure(sums, Rest(), labelled) if reference is None and len(infos) > 1 else None
        for part, own in parts.items():
            where = {"dataset": rows.name, "model": model, **part._asdict()}
            if reference is not None:
                others = [estimate.of_group([reference]) for estimate in own]
                found = group_differences(own, others, "(in the reference slice)", paired=True)
                apart = [None if key == keys[reference] else key for key in keys]
                results.slice_differences += maker.rows(found, apart, versus=keys[reference], **where)
            elif rest:
                found = group_differences(own, rest.estimates(part), "(in the other slices)", paired=True)
                results.slice_differences += maker.rows(found, keys, versus=REST, **where)
            gaps, ratios = _disparities([e for e in own if e.metric.kind != "count"], named, plan.confidence)
            results.slice_gaps += make_rows(gaps, slice=infos[0].column, **where)
            results.slice_ratios += make_rows(ratios, slice=infos[0].column, **where)

    breakdown.add_rows(results, evaluator, keys, labelled, contrast)
    evaluator.add_paired_tests(results, rows, slices.pooling.grouping, infos)


def _disparities(
    estimates: Sequence[Estimate], named: IntArray, confidence: float
) -> tuple[list[RowFields], list[RowFields]]:
    found: dict[str, tuple[Inference, ...]] = {}
    for bounds in {estimate.metric.bounds for estimate in estimates} if len(named) else ():
        alike = [estimate for estimate in estimates if estimate.metric.bounds == bounds]
        groups = np.array([list(vars(estimate.interval).values()) for estimate in alike])[..., named]
        both = disparities(Interval(*np.moveaxis(groups, 1, 0)), bounds, confidence)
        for index, estimate in enumerate(alike):
            found[estimate.metric.id] = tuple(Inference(*vars(each[index]).values()) for each in both)
    gaps, ratios = [], []
    for metric, _, _, note, limits_ in estimates:
        gap, ratio = found.get(metric.id, (Inference(), Inference()))
        method = "simultaneous over pairs" if limits_ else None
        reason = (note if isinstance(note, str) else TOO_FEW_SLICES) if np.isnan(gap.value) else None
        gaps.append(RowFields(metric, gap, method, reason, (0, metric.difference_bounds[1])))
        if metric.bounds[0] >= 0:
            reason = reason or ("it is 0 in every slice" if np.isnan(ratio.value) else None)
            ratios.append(RowFields(metric, ratio, method, reason, (0, 1)))
    return gaps, ratios


def _by_column(rows: DatasetRows, plan: Plan, column: str) -> Slices:
    values, spec = rows.table.slice_values[column], plan.spec
    cluster = spec.datasets[rows.name].cluster or spec.cluster or ""
    pooling = pool_small(
        rows,
        partial(_codes, column=column),
        len(values),
        counts_clusters=value_key(cluster) != value_key(column),
        is_unnamed=np.array([value == SMALL for value in values]),
    )
    reference = spec.slice_columns[column].reference
    infos = [_info(rows, column, [*values, SMALL][value], pooling, value) for value in pooling.values]
    for info in infos:
        info.is_reference = reference is not None and value_key(info.value) == value_key(reference)
    return Slices(pooling, infos)


def _crossed(rows: DatasetRows, plan: Plan, name: str, single: Mapping[str, Slices]) -> Slices:
    """A column that is also shown alone is crossed as shown, or its totals would give away what it hides."""
    columns = plan.spec.slicings[name]
    coders = [
        single[c].pooling.grouping.of_everyone if c in single else partial(_codes, column=c) for c in columns
    ]
    values = [
        [i.value for i in single[c].infos] if c in single else rows.table.slice_values[c] for c in columns
    ]
    shape = tuple(map(len, values))
    cases = rows.everyone
    cells = cases.workers.total(partial(_cells_in, cross=_Cross(coders, shape)), np.union1d, cases.chunks)
    places = np.array(np.unravel_index(cells, shape))
    elsewhere = [set(other) & set(columns) for key, other in plan.spec.slicings.items() if key != name]
    margins = [
        np.unique(places[[column in shared for column in columns]], axis=1, return_inverse=True)[1].ravel()
        for shared in elsewhere
        if shared and len(shared) < len(columns)
    ]
    pooling = pool_small(rows, _Cross(coders, shape, cells), len(cells), margins=margins)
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
        dataset=rows.name, column=column, value=value, rows=0, class_rows=[], pooled=pooling.pooled_into(code)
    )


def _codes(chunk: Chunk, column: str) -> IntArray:
    return chunk.slices[column]


@dataclass(frozen=True)
class _Cross:
    coders: list[Coder]
    shape: tuple[int, ...]
    # Once they are known: the cells that occur, ascending, by whose places rows are then numbered.
    cells: IntArray | None = None

    def __call__(self, chunk: Chunk) -> IntArray:
        codes = np.ravel_multi_index([coder(chunk) for coder in self.coders], self.shape)
        return codes if self.cells is None else np.searchsorted(self.cells, codes)


def _cells_in(chunk: Chunk, cross: _Cross) -> IntArray:
    return distinct(cross(chunk))
