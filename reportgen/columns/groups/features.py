"""Columns of the model's inputs, which may be numbers, dates or categories."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pyarrow as pa

from reportgen.columns.block_rows import BlockRows, Parsed, Slot
from reportgen.columns.chunk import UNDATED, Kind
from reportgen.columns.role import Column, Role
from reportgen.columns.sightings import Sighting, recoded, sightings_in
from reportgen.read.arrow import from_numpy, from_texts, is_null, is_text, to_numpy
from reportgen.read.cells import MISSING_MARKERS, as_text, python_cells
from reportgen.read.values.categories import Coded
from reportgen.read.values.numbers import to_numbers, widen
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.names import fold
from reportgen.stats.arrays import FloatArray, IntArray

# So many cells tell which kinds a column cannot be, without the cost of trying them on all.
_SAMPLED = 200
_PER_DAY = {"s": 86_400, "ms": 86_400e3, "us": 86_400e6, "ns": 86_400e9}
_LIST = re.compile(r"(?s)\[.*\]|\{.*\}")
_CODE = re.compile(r"0\d+")
_DATE_LIKE = re.compile(r"\d{4}\D|\D\d{4}|\d/\d+/\d")


@dataclass
class FeatureScan:
    # What each block was read as. One that is blank throughout could be anything.
    kinds: set[Kind] = field(default_factory=set)
    sightings: list[Sighting] = field(default_factory=list)
    has_too_many_values: bool = False
    has_lists: bool = False
    # A value that is no number, to show in a message.
    example: str = ""
    # Of numbers and dates: how many there are, their range, and whether all are whole.
    filled: int = 0
    lowest: float = np.inf
    highest: float = -np.inf
    is_whole: bool = True
    has_blanks: bool = False
    has_repeats: bool = False


@dataclass
class FeatureColumn(Role[Coded | FloatArray, FeatureScan]):
    """No value of a feature is a fault, and none drops a row."""

    # Until it is settled, each block is read as the first kind that fits it.
    kind: Kind | None = None
    codes: dict[str, int] = field(default_factory=dict)

    @classmethod
    def declared(cls, spec: Spec, dataset: str) -> Iterator[Self]:
        for name in [] if spec.features == "all" else spec.features:
            column = Column(name, "identifiers", ("features",), is_optional=dataset != spec.headline.dataset)
            yield cls(Slot("features", name), [column])

    def nothing_seen(self) -> FeatureScan:
        return FeatureScan()

    def read(self, rows: BlockRows, seen: FeatureScan) -> Coded | FloatArray | None:
        if (values := rows.columns.get(self.column)) is None:
            return None
        sample = _sample_of(values)
        if self.kind != "category":
            if (numbers := self._as_numbers(rows, values, sample)) is not None:
                seen.kinds.update([] if np.isnan(numbers).all() else ["number"])
                return numbers
            if (days := _as_days(values, sample)) is not None:
                seen.kinds.add("date")
                return days
        seen.kinds.add("category")
        seen.example = seen.example or next((text for text in sample if not text[0].isdigit()), "")
        seen.has_lists |= pa.types.is_nested(values.type) or any(map(_LIST.fullmatch, sample[:1]))
        coded = None if pa.types.is_nested(values.type) else rows.categories(self.column)
        seen.has_too_many_values |= coded is None
        return coded or rows.blanks()

    def record(self, values: Coded | FloatArray, block: Parsed, seen: FeatureScan) -> None:
        if isinstance(values, Coded):
            seen.sightings += sightings_in(values, block)
            return
        is_blank = np.isnan(values)
        seen.has_blanks |= bool(is_blank.any())
        if len(numbers := values[~is_blank] if seen.has_blanks else values):
            seen.filled += len(numbers)
            seen.lowest, seen.highest = min(seen.lowest, numbers.min()), max(seen.highest, numbers.max())
            first = numbers[: 10 * _SAMPLED]
            seen.is_whole &= bool((first == np.floor(first)).all())
            seen.has_repeats |= len(np.unique(first)) < len(first)

    def finish(self, block: Parsed) -> IntArray | FloatArray:
        values = block.values[self.slot]
        return recoded(values, self.codes) if isinstance(values, Coded) else values

    def _as_numbers(self, rows: BlockRows, values: pa.Array, sample: list[str]) -> FloatArray | None:
        """Durations are in days. Truth values, categoricals and codes with leading zeros are no numbers."""
        kind = values.type
        if sample and (
            pa.types.is_boolean(kind) or (pa.types.is_dictionary(kind) and not is_text(values.dictionary))
        ):
            return None
        if pa.types.is_duration(kind):
            return (
                to_numpy(values.view(pa.int64()).cast(pa.float64(), safe=False), np.nan) / _PER_DAY[kind.unit]
            )
        if pa.types.is_temporal(kind) or any(map(_CODE.fullmatch, sample)):
            return None
        stated = rows.request.decimal
        if is_text(values) and to_numbers(from_texts(sample), "", stated or "point", rows.decimal)[1]:
            return None
        numbers, faults = to_numbers(values, self.column, stated, rows.decimal)
        if faults:
            return None
        numbers = widen(numbers)
        return np.where(np.isinf(numbers), np.nan, numbers) if np.isinf(numbers).any() else numbers


def _sample_of(values: pa.Array) -> list[str]:
    """The first cells that hold something, as text."""
    if pa.types.is_temporal(values.type):
        return []
    first = values.take(from_numpy(np.flatnonzero(~is_null(values))[:_SAMPLED]))
    texts = (as_text(cell).strip() for cell in python_cells(first))
    return [text for text in texts if fold(text) not in MISSING_MARKERS]


def _as_days(values: pa.Array, sample: list[str]) -> FloatArray | None:
    """Dates as they are written, if they can be read in just one way."""
    from reportgen.columns.dates.days import days_in

    is_typed = pa.types.is_timestamp(values.type) or pa.types.is_date(values.type)
    if not (is_typed or (sample and all(map(_DATE_LIKE.search, sample)) and days_in(from_texts(sample)))):
        return None
    readings = days_in(values)
    return np.where(readings[0] == UNDATED, np.nan, readings[0]) if len(readings) == 1 else None
