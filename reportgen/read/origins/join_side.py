"""All the rows of one of the joined origins, in as little memory as matching them allows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from reportgen.problems import Problem
from reportgen.read.arrow import from_numpy, in_one_piece, to_numpy
from reportgen.read.partitions import (
    Block,
    DecimalMark,
    Fault,
    Partition,
    Place,
    Request,
    cell_text,
    first_and_count,
    locate_problems,
    merge_faults,
)
from reportgen.read.values.categories import as_texts
from reportgen.read.values.identifiers import hash_texts, to_identifiers
from reportgen.read.values.numbers import to_numbers, widen
from reportgen.read.values.where import rows_where
from reportgen.spec.names import quoted
from reportgen.stats.arrays import BoolArray, HashArray


class Side:
    """A key is kept only as its hash, and is read again if a message must show it."""

    def __init__(self, name: str, partitions: Sequence[Partition], request: Request, keep_case: bool) -> None:
        self.name = name
        self.rows = 0
        self.rows_from: Counter[Path] = Counter()
        self.header: Sequence[str] = ()
        self.problems: list[Problem] = []
        self._partitions, self._request, self._keep_case = partitions, request, keep_case
        self._starts: list[int] = []
        self._parts: dict[str, list[pa.Array]] = {}
        # By column, the first row of a file that lacks it.
        self._first_without: dict[str, int] = {}
        self._key_parts: list[tuple[HashArray, BoolArray]] = []
        self._wanted_parts = [np.empty(0, bool)]
        # The first row, column, cells and decimal mark of each block with cells that are not numbers.
        self._doubtful: list[tuple[int, str, pa.Array, DecimalMark | None]] = []
        self._read()
        whole = [name for name in self._parts if name not in self._first_without]
        self.columns = {name: _concatenate(self._parts.pop(name)) for name in whole}
        # The same, for the columns that only some of its files have.
        self.patchy = {name: self._first_without[name] for name in self._parts}
        self.keys = np.concatenate([np.empty(0, np.uint64), *(keys for keys, _ in self._key_parts)])
        self.lacks_key = np.concatenate([np.empty(0, bool), *(missing for _, missing in self._key_parts)])
        # The rows that `where` keeps, as far as this side's columns tell.
        self.is_wanted = np.concatenate(self._wanted_parts)
        del self._parts, self._key_parts, self._wanted_parts

    def place(self, fault: Fault) -> Place:
        partition, row = self._find(fault.row)
        return partition.locate([replace(fault, row=row)])[0]

    def refuse(self, rows: BoolArray, column: str, what: str, mend: str) -> None:
        if rows.any():
            row, count = first_and_count(rows)
            message = f"{quoted(cell_text(*self._find(row), column))} in column {quoted(column)} {what}"
            fault = Fault(what, column, row, count, message, mend)
            self.problems.append(fault.problem(self.place(fault)))

    def refuse_patchy(self, column: str) -> None:
        file = self.place(Fault("absent", column, self.patchy[column], 1, "", "")).file
        message = f"there is no column {quoted(column)}, though the files beside it have one"
        self.problems.append(Problem(message, "Add it. For labels that are pending, leave it blank.", file))

    def refuse_other_than_numbers(self, kept: BoolArray) -> None:
        """Only now, since `where` may leave a row out by a column of another side."""
        faults = []
        for start, name, values, decimal in self._doubtful:
            cells = values.take(from_numpy(np.arange(len(values)), ~kept[start : start + len(values)]))
            _, found = to_numbers(cells, name, self._request.decimal, decimal)
            faults += [(0, replace(fault, row=start + fault.row)) for fault in found]
        self.problems += [fault.problem(self.place(fault)) for _, fault in merge_faults(faults)]

    def _read(self) -> None:
        faults: list[tuple[int, Fault]] = []
        for number, partition in enumerate(self._partitions):
            self._starts.append(self.rows)
            for block in partition.blocks():
                faults += [(number, fault) for fault in block.faults]
                if len(block):
                    self._add(block)
                self.rows += len(block)
                self.rows_from.update(block.rows_from)
                self.header = block.header
        for number, fault in merge_faults(faults):
            self.problems += locate_problems(self._partitions[number], [fault])

    def _add(self, block: Block) -> None:
        request = self._request
        wanted = rows_where(block.columns, request.where)
        self._wanted_parts.append(np.ones(len(block), bool) if wanted is None else wanted)
        if request.key:
            texts, missing = to_identifiers(block.columns[request.key], self._keep_case)
            self._key_parts.append((hash_texts(texts), missing))
        for name in request.columns:
            if name not in block.columns:
                self._first_without.setdefault(name, self.rows)
                continue
            values = block.columns[name]
            # Each file has its own decimal mark, so its numbers are read before they are mixed with others.
            if request.is_numeric(name):
                numbers, faults = to_numbers(values, name, request.decimal, block.decimal)
                if faults:
                    self._doubtful.append((self.rows, name, values, block.decimal))
                values = from_numpy(numbers, np.isnan(numbers))
            self._parts.setdefault(name, []).append(values)

    def _find(self, row: int) -> tuple[Partition, int]:
        number = int(np.searchsorted(self._starts, row, side="right")) - 1
        return self._partitions[number], row - self._starts[number]


def _concatenate(arrays: list[pa.Array]) -> pa.Array:
    kinds = {values.type for values in arrays if values.null_count < len(values)} or {arrays[0].type}
    if len(kinds) == 1:
        (kind,) = kinds
        arrays = [values if values.type == kind else pa.nulls(len(values), kind) for values in arrays]
    elif all(map(pa.types.is_floating, kinds)):
        floats = (
            values if values.type in kinds else pa.nulls(len(values), pa.float64()) for values in arrays
        )
        arrays = [from_numpy(widen(to_numpy(values, np.nan))) for values in floats]
    else:
        arrays = list(map(as_texts, arrays))
    if arrays[0].type == pa.string():
        # Plain strings end at 2 GiB.
        arrays = [values.cast(pa.large_string()) for values in arrays]
    return in_one_piece(pa.chunked_array(arrays))
