"""Columns that say how much a row counts: its cases, its weight, its cluster and what its errors cost."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.columns.block_rows import COUNT, BlockRows, Parsed, Slot
from reportgen.columns.dates.role import last_day_due
from reportgen.columns.labels.role import not_due
from reportgen.columns.role import Column, Role, own_or_shared
from reportgen.read.values.numbers import widen
from reportgen.spec import limits
from reportgen.spec.keys.thresholds import CostColumn
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.names import quoted, value_key
from reportgen.stats.arrays import FloatArray, HashArray

_LEAST_WEIGHT = 1e-15


def _checked(rows: BlockRows, column: str, values: FloatArray, noun: str, meaning: str) -> FloatArray:
    """The values, which must lie from zero to the limit. `meaning` is the mend for a negative one."""
    rows.refuse(column, values < 0, f"is a negative {noun}", meaning)
    too_large = (values > limits.COUNT) & (values < np.inf)
    rows.refuse(column, too_large, f"is above the limit of {limits.COUNT:.0e}", f"Scale the {noun}s down.")
    return values


class Count(Role[FloatArray, list[float]]):
    """A row stands for that many cases, so one with a count of 0 is no row at all."""

    @classmethod
    def declared(cls, spec: Spec, dataset: str) -> Iterator[Self]:
        column, place = own_or_shared(spec, dataset, "count")
        if column:
            yield cls(COUNT, [Column(column, "numbers", place)])

    def nothing_seen(self) -> list[float]:
        return []

    def read(self, rows: BlockRows, seen: list[float]) -> FloatArray:
        rows.leave_out(rows.numbers(self.column) == 0, "uncounted")
        meaning = "A count says how many cases a row stands for."
        counts = _checked(rows, self.column, rows.numbers(self.column), "count", meaning)
        mend = "A count is a number of cases. For sampling weights, write `weight` in place of `count`."
        rows.refuse(self.column, np.floor(counts) < counts, "is not a whole number", mend)
        # A faulty count must not upset the sums that come before the refusal.
        return np.where((counts >= 1) & (counts <= limits.COUNT), counts, 1).astype(np.float64)

    def record(self, values: FloatArray, block: Parsed, seen: list[float]) -> None:
        seen.append(float(values.sum()))

    def why_useless(self, seen: Sequence[list[float]]) -> tuple[str, str] | None:
        if sum(map(sum, seen)) <= limits.COUNT:
            return None
        message = f"the counts in column {quoted(self.column)} add up to over the limit of {limits.COUNT:.0e}"
        return message, "Check the column."


class Weight(Role[FloatArray, list[float]]):
    @classmethod
    def declared(cls, spec: Spec, dataset: str) -> Iterator[Self]:
        column, place = own_or_shared(spec, dataset, "weight")
        if column:
            yield cls(Slot("weight"), [Column(column, "numbers", place)])

    def nothing_seen(self) -> list[float]:
        return []

    def read(self, rows: BlockRows, seen: list[float]) -> FloatArray:
        meaning = "A weight says how many cases a row stands for."
        weights = _checked(rows, self.column, rows.numbers(self.column), "weight", meaning)
        return weights.astype(np.float64, copy=False)

    def record(self, values: FloatArray, block: Parsed, seen: list[float]) -> None:
        seen.append(float(values.max()))

    def why_useless(self, seen: Sequence[list[float]]) -> tuple[str, str] | None:
        if any(heaviest > _LEAST_WEIGHT for own in seen for heaviest in own):
            return None
        message = f"every weight in column {quoted(self.column)} is zero, or below {_LEAST_WEIGHT}"
        return message, "Check the column."


class Cluster(Role[HashArray, None]):
    @classmethod
    def declared(cls, spec: Spec, dataset: str) -> Iterator[Self]:
        column, place = own_or_shared(spec, dataset, "cluster")
        if column:
            yield cls(Slot("cluster"), [Column(column, "identifiers", place)])

    def read(self, rows: BlockRows, seen: None) -> HashArray:
        hashes, missing = rows.hashes(self.column)
        rows.note_missing(self.column, missing)
        return hashes


@dataclass
class Cost(Role[FloatArray, None]):
    """What one kind of error would cost in each row. It is not read where the label rules that error out."""

    times: float
    # As a key.
    positive_class: str
    last_day_due: int | None

    @classmethod
    def declared(cls, spec: Spec, dataset: str) -> Iterator[Self]:
        positive = value_key(spec.positive_class or "")
        for error, cost in spec.costs or ():
            if isinstance(cost, CostColumn):
                columns = [Column(cost.column, "numbers", ("costs", error))]
                yield cls(Slot("costs", error), columns, cost.times, positive, last_day_due(spec, dataset))

    def read(self, rows: BlockRows, seen: None) -> FloatArray:
        labels, is_miss = rows.values[Slot("label")], self.slot.key == "false_negative"
        can_err = [
            bool(text) and (value_key(text) == self.positive_class) == is_miss for text in labels.texts
        ]
        is_needed = np.array(can_err, bool)[labels.codes] & np.logical_not(
            not_due(rows.values, self.last_day_due)
        )
        values = np.where(is_needed, rows.numbers_or_nan(self.column), 0)
        # One column may give both costs, and its faults must count once.
        rows.faults = list(dict.fromkeys(rows.faults))
        rows.require_finite(self.column, values)
        meaning = "An error cannot gain anything. Write 0 where it costs nothing."
        return widen(_checked(rows, self.column, values, "cost", meaning)) * self.times
