"""Columns to slice by, as their values or in bands."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pyarrow as pa

from reportgen.columns.block_rows import BlockRows, Parsed, Slot
from reportgen.columns.role import Column, Form, Role
from reportgen.columns.sightings import Sighting, recoded, sightings_in
from reportgen.read.values.categories import Coded, code_type
from reportgen.spec import limits
from reportgen.spec.document import Location
from reportgen.spec.keys.groups import Slicing
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.names import quoted
from reportgen.stats.arrays import FloatArray, IntArray


@dataclass
class SliceScan:
    sightings: list[Sighting] = field(default_factory=list)
    # An ordered categorical's values.
    order: list[str] = field(default_factory=list)


@dataclass
class Slices(Role[Coded | FloatArray, SliceScan]):
    """With `quantiles`, the first scan gives the numbers, from which the bands are found for a second."""

    slicing: Slicing
    codes: dict[str, int] = field(default_factory=dict)

    @classmethod
    def declared(cls, spec: Spec, dataset: str) -> Iterator[Self]:
        for name, slicing in spec.slice_columns.items():
            form: Form = "numbers" if slicing.bands or slicing.quantiles else "categories"
            yield cls(Slot("slices", name), [Column(name, form, place_of_slice(spec, name))], slicing)

    def nothing_seen(self) -> SliceScan:
        return SliceScan()

    def read(self, rows: BlockRows, seen: SliceScan) -> Coded | FloatArray:
        if self.slicing.bands:
            return self._in_bands(rows.numbers_or_nan(self.column))
        if self.slicing.quantiles:
            return rows.numbers_or_nan(self.column)
        coded = rows.categories(self.column) or rows.refuse_too_many(
            self.column, *too_many_slices(self.column)
        )
        kind = rows.columns[self.column].type
        if pa.types.is_dictionary(kind) and kind.ordered:
            seen.order = max(seen.order, coded.texts, key=len)
        return coded

    def record(self, values: Coded | FloatArray, block: Parsed, seen: SliceScan) -> None:
        if isinstance(values, Coded):
            seen.sightings += sightings_in(values, block)

    def finish(self, block: Parsed) -> IntArray:
        return recoded(block.values[self.slot], self.codes)

    def _in_bands(self, values: FloatArray) -> Coded:
        edges = self.slicing.bands
        # In the column's own precision, so that a float32 0.7 is not under an edge of 0.7.
        with np.errstate(over="ignore"):
            bands = np.searchsorted(np.array(edges, values.dtype), values, side="right")
        bands[np.isnan(values)] = len(edges) + 1
        return Coded(bands.astype(code_type(len(edges) + 2)), [*self.slicing.band_names, ""])


def place_of_slice(spec: Spec, column: str) -> Location:
    return "slices", next(i for i, own in enumerate(spec.slices) if column in (s.column for s in own))


def too_many_slices(column: str) -> tuple[str, str]:
    message = f"the slice column {quoted(column)} has more than the limit of {limits.SLICE_VALUES:,} values"
    return (
        message,
        "Give numbers `bands` or `quantiles`, follow dates with `time`, or take it out of `slices`.",
    )
