"""The rows of a block that still count, and what is wrong with them."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa

from reportgen.read.arrow import from_numpy
from reportgen.read.cells import as_text
from reportgen.read.partitions import Block, Fault, Request, first_and_count
from reportgen.read.values.numbers import to_numbers
from reportgen.spec.names import quoted
from reportgen.stats.arrays import BoolArray, FloatArray, IntArray

Places = range | IntArray
"""For each row, its number in the partition."""


def places_of(places: Places, rows: BoolArray) -> IntArray:
    return np.flatnonzero(rows) + places.start if isinstance(places, range) else places[rows]


class BlockRows:
    """Reads columns as values. A row that lacks one is `incomplete`, and a fault unless it is dropped."""

    def __init__(self, block: Block, first_row: int, request: Request, missing: str) -> None:
        self.columns = block.columns
        self.decimal = block.decimal
        self.places: Places = range(first_row, first_row + len(block))
        self.incomplete = np.zeros(len(block), bool)
        self.faults: list[Fault] = []
        self._request, self._missing = request, missing
        self._numbers: dict[str, FloatArray] = {}

    def __len__(self) -> int:
        return len(self.places)

    def keep(self, rows: BoolArray) -> int:
        """Leave out the others before they are validated, and say how many they are."""
        left_out = len(rows) - int(np.count_nonzero(rows))
        if left_out:
            positions = from_numpy(np.flatnonzero(rows))
            self.columns = {name: values.take(positions) for name, values in self.columns.items()}
            self.places, self.incomplete = places_of(self.places, rows), self.incomplete[rows]
        return left_out

    def numbers_or_nan(self, column: str) -> FloatArray:
        values, faults = to_numbers(self.columns[column], column, self._request.decimal, self.decimal)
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

    def identifiers(self, column: str) -> tuple[pa.Array, BoolArray]:
        # Imported late: most specs have no such column, and Arrow's kernels are slow to load.
        from reportgen.read.values.identifiers import to_identifiers

        return to_identifiers(self.columns[column])

    def note_missing(self, column: str, rows: BoolArray, more: str = "") -> None:
        """`more` is further advice, for a cell that holds a marker such as NA."""
        self.incomplete |= rows
        if self._missing == "drop" or not rows.any():
            return
        row, count = first_and_count(rows)
        text = self.text(column, row)
        message = f"column {quoted(column)} has a missing value" + (f", {quoted(text)}" if text else "")
        mend = "Fill it in, or add `missing: drop` to leave such rows out and count them in the report."
        if self._missing == "pending":
            mend = "Fill it in. With `missing: pending`, only a label may be missing."
        self.add([Fault("missing", column, row, count, message, f"{mend} {more}".strip())])

    def refuse(self, column: str, rows: BoolArray, what: str, mend: str) -> None:
        if rows.any():
            self.faults.append(self.fault(column, rows, what, mend))

    def fault(self, column: str, rows: BoolArray, what: str, mend: str) -> Fault:
        row, count = first_and_count(rows)
        message = f"{quoted(self.text(column, row))} in column {quoted(column)} {what}"
        return Fault(what, column, int(self.places[row]), count, message, mend)

    def add(self, faults: Iterable[Fault]) -> None:
        """Each fault's row is counted among these rows."""
        self.faults += [replace(fault, row=int(self.places[fault.row])) for fault in faults]

    def text(self, column: str, row: int) -> str:
        try:
            cell = self.columns[column][row].as_py()
        except (KeyError, OverflowError, ValueError):
            # An optional column may be absent, and a timestamp beyond what Python can hold.
            return ""
        return str(cell).removesuffix(".0") if isinstance(cell, float) else as_text(cell).strip()
