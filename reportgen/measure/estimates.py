"""Estimates with their replicates or intervals: how two are contrasted, and how they become rows."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from reportgen.results.curves import Series
from reportgen.results.rows import Row
from reportgen.stats.arrays import FloatArray, Values, cache_sized
from reportgen.stats.bootstrap import percentile_interval
from reportgen.stats.classical import Inference
from reportgen.stats.intervals import Bounds, Interval
from reportgen.stats.metrics import Metric
from reportgen.workers import Workers

T = TypeVar("T")

NOT_A_SIMPLE_SAMPLE = "it would ignore the weights, clusters or repeats"
NO_SCORES = "the model gives no scores"
NO_PROBABILITIES = "the scores are not probabilities"
UNREACHABLE = "no cut meets the rule"
NO_LABELS = "too few rows have a label yet"
OF_THE_REFERENCE = "(for the reference model)"


class Estimate(NamedTuple):
    """A metric of one set of cases, or of each group. Replicates lie along a last axis of their own."""

    metric: Metric
    value: Values
    replicates: FloatArray | None = None
    # Why it is undefined, if not for the metric's usual reason; or a remark on a defined value. Text, or
    # an array with text or None for each group.
    note: Any = None
    # The lower and upper limit, once they are known.
    limits: tuple[Values, Values] | None = None
    # Of a difference that was tested.
    p_value: Values = math.nan

    @property
    def interval(self) -> Interval:
        return Interval(self.value, *(self.limits or np.full((2, *np.shape(self.value)), np.nan)))

    def of_group(self, index: Any) -> "Estimate":
        return Estimate(
            self.metric,
            self.value[index],
            None if self.replicates is None else self.replicates[index],
            self.note[index] if isinstance(self.note, np.ndarray) else self.note,
            self.limits and (self.limits[0][index], self.limits[1][index]),
        )


def side_by_side(function: Callable[[Any], T], items: Sequence[Any], size: int) -> list[T]:
    """On every core, if the arrays that it works on are of a size that repays starting threads."""
    return Workers().map(function, items) if size > 100_000 else list(map(function, items))


def estimate_of(metric: Metric, values: FloatArray, note: Any = None) -> Estimate:
    """From values whose last axis holds the estimate and then any replicates."""
    value = values[..., 0].copy()[()]
    if not metric.has_interval or values.shape[-1] == 1:
        return Estimate(metric, value, note=note)
    return Estimate(metric, value, values[..., 1:] if values.ndim == 1 else _compact(values[..., 1:]), note)


def _compact(replicates: Any) -> FloatArray:
    """Single precision takes half the memory and sorts twice as fast, but a ratio can be beyond its range."""
    with np.errstate(over="ignore"):
        single = np.asarray(replicates, np.float32)
    return np.asarray(replicates, float) if np.isinf(single).any() else single


def measured(metrics: Iterable[Metric], evidence: Any, note: Any = None) -> list[Estimate]:
    return [estimate_of(m, (m.compute_resampled or m.compute)(evidence), note) for m in metrics]


def undefined(metrics: Iterable[Metric], note: Any, groups: int | None = None) -> list[Estimate]:
    return [
        Estimate(metric, math.nan if groups is None else np.full(groups, np.nan), note=note)
        for metric in metrics
    ]


def note_where(condition: Values, note: Any, otherwise: Any = None) -> Any:
    """A note for those groups, or for the one set of cases."""
    if not np.any(condition):
        return otherwise
    return np.where(condition, np.asarray(note, object), np.asarray(otherwise, object))[()]


def explained(estimates: Iterable[Estimate], note: Any) -> list[Estimate]:
    """The same estimates, with this reason for those that are undefined and have none of their own."""
    return [
        e._replace(
            note=note_where(np.isnan(e.value) & ~np.asarray(e.note, object).astype(bool), note, e.note)
        )
        for e in estimates
    ]


def with_classes_covered(mean: Estimate, by_class: ArrayLike, noun: str = "classes") -> Estimate:
    """A mean of values by (class, group), with a note where it leaves some classes out."""
    is_defined = np.isfinite(by_class)
    covered, count = is_defined.sum(axis=0), len(is_defined)
    notes = [f"the mean over {own} of {count} {noun}" for own in covered.tolist()]
    return mean._replace(note=note_where((covered < count) & np.isfinite(mean.value), notes, mean.note))


def contrast(own: Estimate, other: Estimate, whose: str, *, paired: bool) -> Estimate:
    """One estimate minus another, be they of models, datasets, groups or runs.

    Paired replicates come from the same random weights on the same dataset. Estimates that are not paired
    are independent, and must have their limits. `whose` ends the note where only the other is undefined.
    """
    value, replicates, limits = own.value - other.value, None, None
    if not paired and own.limits and other.limits:
        difference = own.interval - other.interval
        limits = (difference.lower, difference.upper)
    elif paired and own.replicates is not None and other.replicates is not None:
        replicates = own.replicates - other.replicates
    note = own.note
    if (only_other := np.isnan(other.value) & ~np.isnan(own.value)).any():
        reasons = explained([other], other.metric.undefined_when)[0].note
        note = note_where(only_other, np.frompyfunc(f"{{}} {whose}".format, 1, 1)(reasons), note)
    return Estimate(own.metric, value, replicates, note, limits)


@dataclass(frozen=True)
class RowMaker:
    confidence: float
    method: str

    def with_limits(self, estimates: Sequence[Estimate]) -> list[Estimate]:
        """Percentiles of the replicates, for those that have no limits yet."""
        settled = list(estimates)

        def settle(batch: list[int]) -> None:
            values = np.array([estimates[i].value for i in batch])
            replicates = _compact([estimates[i].replicates for i in batch])
            for i, *ends in zip(
                batch, *percentile_interval(values, replicates, self.confidence), strict=True
            ):
                settled[i] = estimates[i]._replace(limits=tuple(ends))

        waiting = {
            i: e.replicates.shape
            for i, e in enumerate(estimates)
            if e.replicates is not None and not e.limits
        }
        # A call costs more than sorting a few thousand replicates, so estimates of one shape share it.
        for shape in set(waiting.values()):
            alike, size = [i for i, own in waiting.items() if own == shape], max(math.prod(shape), 1)
            batches = [alike[block] for block in cache_sized(len(alike), max(500_000 // size, 1))]
            side_by_side(settle, batches, size * len(alike))
        return settled

    def rows(
        self, estimates: Sequence[Estimate], slices: Sequence[str | None] | None = None, **where: str | None
    ) -> list[Row]:
        """With `slices`, the estimates are by group, and a group whose key is None has no rows."""
        found = [
            RowFields(
                e.metric,
                Inference(e.value, *(e.limits or ()))._replace(p_value=e.p_value),
                e.limits and self.method,
                e.note,
            )
            for e in self.with_limits(estimates)
        ]
        return make_rows(found, slices, **where)


class RowFields(NamedTuple):
    """What the rows of one metric hold."""

    metric: Metric
    found: Inference
    method: str | None
    note: Any = None
    # If not the metric's own range, or with `versus` that of a difference.
    bounds: Bounds | None = None


def make_rows(
    figures: Sequence[RowFields], slices: Sequence[str | None] | None = None, **where: str | None
) -> list[Row]:
    """By group, then metric. There can be 100,000, so they are made a column at a time."""
    if not figures:
        return []
    keys = [where.get("slice")] if slices is None else slices
    # (value or lower or upper or p-value, metric, group)
    numbers, notes = np.empty((4, len(figures), len(keys))), np.empty((len(figures), len(keys)), object)
    for index, figure in enumerate(figures):
        notes[index] = figure.note
        for field, values in enumerate(figure.found):
            numbers[field, index] = values
    ranges = [
        f.bounds or (f.metric.difference_bounds if where.get("versus") else f.metric.bounds) for f in figures
    ]
    is_defined = np.isfinite(numbers[0])
    # Thirds of a case, from three repeats, must add up to whole cases.
    whole, is_count = numbers[0].round(), np.array([[figure.metric.display == "count"] for figure in figures])
    numbers[0] = np.where(is_count & (np.abs(numbers[0] - whole) < whole * 1e-13), whole, numbers[0])
    # Rounding and shifted replicates can stray past the ends of the range. Adding zero turns -0.0 into 0.0.
    numbers[:3] = np.clip(numbers[:3], *np.transpose(ranges)[..., None]) + 0.0

    def by_metric(values: Iterable[str | None]) -> Any:
        return np.array(list(values), object)[:, None]

    reasons = np.where(
        is_defined | notes.astype(bool), notes, by_metric(f.metric.undefined_when for f in figures)
    )
    nothing = np.array(None)
    methods = np.where(is_defined, by_metric(f.method for f in figures), nothing)
    cells = np.where(np.isfinite(numbers) & is_defined, numbers, nothing)
    shown = [index for index, key in enumerate(keys) if slices is None or key is not None]
    return list(
        map(
            Row,
            *(repeat(where.get(name)) for name in ("dataset", "model", "versus")),
            np.array(keys, object)[shown].repeat(len(figures)).tolist(),
            *(repeat(where.get(name)) for name in ("threshold", "class_name")),
            [figure.metric.id for figure in figures] * len(shown),
            *(column.T[shown].ravel().tolist() for column in (*cells, methods, reasons)),
        )
    )


def series(values: FloatArray) -> Series:
    """For a chart. Twelve digits hold any count, and drop the residue of arithmetic."""
    return [float(f"{value:.12g}") if math.isfinite(value) else None for value in values.tolist()]
