"""What every reader provides: a source splits into partitions, each read as blocks of named columns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from reportgen.problems import Problem
from reportgen.read.cells import as_text, python_cells
from reportgen.read.nested import splits
from reportgen.read.storage.data_file import DataFile
from reportgen.spec.limits import CHUNK_ROWS
from reportgen.spec.names import fold, others
from reportgen.stats.arrays import BoolArray

DecimalMark = Literal["point", "comma"]

REPEATED_HEADER = (
    "the header is repeated here",
    "Delete this row. A glob such as day_*.csv reads several files.",
)


@dataclass(frozen=True)
class Request:
    """The columns to read, as the spec spells them, and the dataset's reading options."""

    # Text with few values, text with many, and numbers. A column may be wanted in several ways.
    categories: tuple[str, ...] = ()
    identifiers: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()
    # Lists of numbers: Arrow lists where the source has them, and otherwise text.
    lists: tuple[str, ...] = ()
    # Those of them that hold dates, for what only the source knows, such as a workbook's first day.
    dates: tuple[str, ...] = ()
    # Those that a source may lack.
    optional: tuple[str, ...] = ()
    # Only rows with these values count. The scan leaves out the others, but a join must know of them.
    where: dict[str, frozenset[str]] = field(default_factory=dict)
    # The label's column, if rows may still be waiting for their label.
    pending_label: str | None = None
    # The columns of the models' scores and predictions.
    outputs: tuple[str, ...] = ()
    # For messages: where the spec names each column.
    named_at: dict[str, str] = field(default_factory=dict)
    # In a join: the column that matches rows, or that their order does, so that an empty row keeps its place.
    key: str | None = None
    by_position: bool = False
    # Without a join: the column in which no two rows may agree.
    unique: str | None = None
    # A blank is a class, so a row of nothing but blanks may be a case.
    keeps_empty_rows: bool = False
    # As keys. Where rows can be split into columns in two ways, the label's column is the one with these.
    classes: frozenset[str] = frozenset()
    # Otherwise a marker such as NA is kept as it was typed, for the message that refuses it.
    expects_missing: bool = False
    encoding: str | None = None
    sheet: str | None = None
    # The path to the rows in a JSON document.
    rows: str | None = None
    decimal: DecimalMark | None = None
    # The names of the columns of data that has no header.
    given_header: tuple[str, ...] = ()
    # From the source's name for a column to the spec's.
    rename: dict[str, str] = field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys((*self.categories, *self._identifiers, *self.numbers, *self.lists)))

    @property
    def _identifiers(self) -> tuple[str, ...]:
        return (*self.identifiers, self.unique) if self.unique else self.identifiers

    @property
    def required(self) -> list[str]:
        return [column for column in self.columns if column not in self.optional]

    @property
    def path_starts(self) -> set[str]:
        """The folded names of the columns that a path may lead into."""
        return {fold(start) for path in (*self.columns, *self.rename) for start, rest in splits(path) if rest}

    def renamed(self, names: Iterable[str]) -> list[str]:
        """A source's names for columns, as the spec has them."""
        new = {fold(old): name for old, name in self.rename.items()}
        return [new.get(fold(name), name) for name in names] if new else list(names)

    def count_in(self, header: Iterable[str]) -> int:
        """How many of the columns a source's header has."""
        keys = set(map(fold, self.renamed(header)))
        return sum(fold(column) in keys for column in self.columns)

    def is_numeric(self, column: str) -> bool:
        """Whether the column is wanted only as numbers."""
        return column in self.numbers and column not in (*self.categories, *self._identifiers)


class Place(NamedTuple):
    """Where a user finds a row: by its line if there are lines, else as `row` says."""

    file: str
    line: int | None = None
    row: str = ""


@dataclass(frozen=True)
class Fault:
    """The first of `count` like faults in one column. Its line is only looked up if it gets reported."""

    kind: str
    column: str
    # Counted from the start of the block, and once scanned from that of the partition.
    row: int
    count: int
    message: str
    mend: str
    place: Place | None = None

    def problem(self, place: Place) -> Problem:
        message = f"{place.row}: {self.message}" if place.row else self.message
        return Problem(message + others(self.count), self.mend, place.file, place.line)


def first_and_count(rows: BoolArray) -> tuple[int, int]:
    return int(rows.argmax()), int(np.count_nonzero(rows))


@dataclass(frozen=True)
class Block:
    """Consecutive rows, each column in whatever type the source has it."""

    columns: dict[str, pa.Array]
    # How many of the rows each file gave.
    rows_from: dict[Path, int] = field(default_factory=dict)
    # What the source suggests for numbers that are text. None if it leaves 1.234 open.
    decimal: DecimalMark | None = "point"
    # About lines that could not be made into rows.
    faults: Sequence[Fault] = ()
    # Every column that the file has, to suggest from.
    header: Sequence[str] = ()

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))


class Partition(Protocol):
    """A part of a source that can be read on its own, in any process."""

    def blocks(self) -> Iterator[Block]: ...

    def locate(self, faults: Sequence[Fault]) -> list[Place]: ...


class Opened(Protocol):
    """A file whose header has been found."""

    @property
    def rows(self) -> int:
        """About how many rows it has."""

    @property
    def header(self) -> Sequence[str]:
        """Every column that it has."""

    def partitions(self) -> Sequence[Partition]: ...


@dataclass(frozen=True, eq=False)
class Held:
    """Rows that have been read already: a partition of a stream, or the whole of a file that has no parts."""

    source: str
    header: Sequence[str]
    held: list[Block]
    first_row: int = 0
    # Each row's line, if the source has lines.
    lines: Sequence[int] | None = None

    @classmethod
    def of_file(
        cls,
        file: DataFile,
        header: Sequence[str],
        columns: dict[str, pa.Array],
        lines: Sequence[int] | None = None,
    ) -> "Held":
        blocks = []
        for start in range(0, len(Block(columns)), CHUNK_ROWS):
            part = {name: values.slice(start, CHUNK_ROWS) for name, values in columns.items()}
            blocks.append(Block(part, {file.path: len(Block(part))}, header=header))
        return cls(file.name, header, blocks, lines=lines)

    @property
    def rows(self) -> int:
        return sum(map(len, self.held))

    def partitions(self) -> list["Held"]:
        return [self]

    def blocks(self) -> Iterator[Block]:
        return iter(self.held)

    def locate(self, faults: Sequence[Fault]) -> list[Place]:
        if self.lines is None:
            return places_by_row(self.source, self.first_row, faults)
        return places_by_line(self.source, self.lines, faults)

    def __sizeof__(self) -> int:
        """Dask spills to disk by this."""
        return sum(values.nbytes for block in self.held for values in block.columns.values())


def cell_text(partition: Partition, row: int, column: str) -> str:
    """One cell, read again for a message."""
    for block in partition.blocks():
        if row < len(block):
            return as_text(python_cells(block.columns[column].slice(row, 1))[0])
        row -= len(block)
    raise IndexError(row)


def places_by_line(file: str, lines: Iterable[int], faults: Sequence[Fault]) -> list[Place]:
    """Locate faults, given the line of every row in turn."""
    found = dict.fromkeys((fault.row for fault in faults), Place(file))
    for row, line in zip(range(max(found) + 1), lines, strict=False):
        if row in found:
            found[row] = Place(file, line)
    return [found[fault.row] for fault in faults]


def places_by_row(source: str, first_row: int, faults: Sequence[Fault]) -> list[Place]:
    """Locate faults where there are no lines."""
    return [Place(source, row=f"row {first_row + fault.row + 1:,}") for fault in faults]


def merge_faults(faults: Iterable[tuple[int, Fault]]) -> list[tuple[int, Fault]]:
    """The first fault of each kind and column, counting the others. Each comes with its partition."""
    firsts: dict[tuple[str, str], tuple[int, Fault]] = {}
    for partition, fault in faults:
        key = (fault.kind, fault.column)
        first_partition, first = firsts.get(key, (partition, replace(fault, count=0)))
        firsts[key] = (first_partition, replace(first, count=first.count + fault.count))
    return list(firsts.values())


def locate_problems(partition: Partition, faults: Sequence[Fault]) -> list[Problem]:
    unplaced = [fault for fault in faults if fault.place is None]
    places = iter(partition.locate(unplaced) if unplaced else [])
    return [fault.problem(fault.place or next(places)) for fault in faults]
