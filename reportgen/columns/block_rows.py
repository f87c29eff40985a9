"""The rows of a block that still count, and what is wrong with them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from reportgen.read.arrow import from_numpy
from reportgen.read.cells import as_text, python_cells
from reportgen.read.partitions import Block, Fault, Request, first_and_count
from reportgen.read.values.categories import Coded, few_texts
from reportgen.read.values.numbers import to_numbers
from reportgen.spec import limits
from reportgen.spec.names import quoted
from reportgen.stats.arrays import BoolArray, FloatArray, HashArray, IntArray

_MOST_SPELLINGS = 10 * max(limits.CLASSES, limits.SLICE_VALUES)

Places = range | IntArray
"""For each row, its number in the partition."""


def places_of(places: Places, rows: BoolArray) -> IntArray:
    return np.flatnonzero(rows) + places.start if isinstance(places, range) else places[rows]


class Slot(NamedTuple):
    """A field of `Chunk`, and the key in it if it is a dict."""

    field: str
    key: str | None = None


COUNT, DAY = Slot("count"), Slot("day")


@dataclass(frozen=True)
class Parsed:
    """A block's kept rows. Each role's values are an array, `Coded`, or a list of these."""

    places: Places
    values: dict[Slot, Any]


def _only(values: Any, rows: BoolArray) -> Any:
    if isinstance(values, Coded):
        return values._replace(codes=values.codes[rows])
    return [_only(own, rows) for own in values] if isinstance(values, list) else values[..., rows]


class BlockRows:
    """Reads columns as values. A row that lacks one is `incomplete`, and a fault unless it is dropped."""

    def __init__(self, block: Block, first_row: int, request: Request, missing: str) -> None:
        self.columns, self.header, self.decimal = block.columns, block.header, block.decimal
        self.request, self.missing = request, missing
        self.places: Places = range(first_row, first_row + len(block))
        # What the roles have read so far.
        self.values: dict[Slot, Any] = {}
        self.incomplete = np.zeros(len(block), bool)
        self.faults: list[Fault] = []
        # Whether some column's values could not be listed, so that what is unseen may still be there.
        self.has_too_many_values = False
        # Cases, by the reason that they were left out.
        self.left_out: Counter[str] = Counter()
        self._numbers: dict[str, FloatArray] = {}

    def __len__(self) -> int:
        return len(self.places)

    def leave_out(self, rows: BoolArray, reason: str) -> None:
        """Later roles do not see these rows, so their other columns are not validated."""
        if not rows.any():
            return
        counts = self.values.get(COUNT)
        self.left_out[reason] += int(rows.sum() if counts is None else counts[rows].sum())
        kept = ~rows
        positions = from_numpy(np.flatnonzero(kept))
        self.columns = {name: values.take(positions) for name, values in self.columns.items()}
        self.values = {slot: _only(values, kept) for slot, values in self.values.items()}
        self._numbers = {name: values[kept] for name, values in self._numbers.items()}
        self.places, self.incomplete = places_of(self.places, kept), self.incomplete[kept]

    def drop_incomplete(self) -> None:
        self.columns, self._numbers = {}, {}
        self.leave_out(self.incomplete, "dropped")

    def categories(self, column: str) -> Coded | None:
        """None if there are too many values for classes or slices, however their spellings fold."""
        return few_texts(self.columns[column], _MOST_SPELLINGS)

    def numbers_or_nan(self, column: str) -> FloatArray:
        values, faults = to_numbers(self.columns[column], column, self.request.decimal, self.decimal)
        self.add(faults)
        return values

    def numbers(self, column: str) -> FloatArray:
        """A column in which every row needs a finite number."""
        if column not in self._numbers:
            values = self._numbers[column] = self.numbers_or_nan(column)
            self.require_finite(column, values)
        return self._numbers[column]

    def require_finite(self, column: str, values: FloatArray) -> None:
        """`values` is (rows,), or (items, rows) for a column of lists."""
        if not np.isfinite(values).all():
            values = np.atleast_2d(values)
            self.note_missing(column, np.logical_or.reduce(np.isnan(values)))
            self.refuse(
                column,
                np.logical_or.reduce(np.isinf(values)),
                "is infinite",
                "Replace it with a finite number.",
            )

    def hashes(self, column: str) -> tuple[HashArray, BoolArray]:
        """A hash of each row's value, and the rows that have none."""
        # Imported late: most specs have no such column, and Arrow's kernels are slow to load.
        from reportgen.read.values.identifiers import hash_texts, to_identifiers

        keys, missing = to_identifiers(self.columns[column])
        return hash_texts(keys), missing

    def note_missing(self, column: str, rows: BoolArray, more: str = "") -> None:
        """`more` is further advice, for a cell that holds a marker such as NA."""
        self.incomplete |= rows
        if self.missing == "drop" or not rows.any():
            return
        row, count = first_and_count(rows)
        text = self.text(column, row)
        message = f"column {quoted(column)} has a missing value" + (f", {quoted(text)}" if text else "")
        mend = "Fill it in, or add `missing: drop` to leave such rows out and count them in the report."
        if self.missing == "pending":
            mend = "Fill it in. With `missing: pending`, only a label may be missing."
        self.add([Fault("missing", column, row, count, message, f"{mend} {more}".strip())])

    def refuse(self, column: str, rows: BoolArray, what: str, mend: str) -> None:
        if rows.any():
            self.faults.append(self.fault(column, rows, what, mend))

    def refuse_too_many(self, column: str, message: str, mend: str) -> Coded:
        """Blanks, to stand in for a column whose values are too many to list."""
        self.add([Fault("too many", column, 0, 0, message, mend)])
        self.has_too_many_values = True
        return self.blanks()

    def blanks(self) -> Coded:
        return Coded(np.zeros(len(self), np.int8), [""])

    def fault(self, column: str, rows: BoolArray, what: str, mend: str) -> Fault:
        row, count = first_and_count(rows)
        message = f"{quoted(self.text(column, row))} in column {quoted(column)} {what}"
        return Fault(what, column, int(self.places[row]), count, message, mend)

    def add(self, faults: Iterable[Fault]) -> None:
        """Each fault's row is counted among these rows."""
        self.faults += [replace(fault, row=int(self.places[fault.row])) for fault in faults]

    def text(self, column: str, row: int) -> str:
        if column not in self.columns:
            return ""
        (cell,) = python_cells(self.columns[column].slice(row, 1))
        return str(cell).removesuffix(".0") if isinstance(cell, float) else as_text(cell).strip()
