"""Rows that can be read only once, or only by this process. Their wanted columns are held in Arrow's form."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from reportgen.problems import InputError, Problem
from reportgen.read import memory
from reportgen.read.arrow import in_chunks, in_one_piece
from reportgen.read.column_types import from_arrow, is_categorical, with_own_order
from reportgen.read.header import Selection, select_columns
from reportgen.read.named_arrays import name_columns, read_arrays
from reportgen.read.origins.origin import Origin
from reportgen.read.origins.row_digest import RowDigest
from reportgen.read.partitions import Block, Fault, Place, Request, places_by_row
from reportgen.results.context import Source
from reportgen.spec.limits import CHUNK_ROWS
from reportgen.spec.names import printable
from reportgen.workers import Handle, Workers

Columns = dict[str, pa.Array]


@dataclass(frozen=True, eq=False)
class HeldPartition:
    source: str
    first_row: int
    held: list[Block]

    def blocks(self) -> Iterator[Block]:
        return iter(self.held)

    def locate(self, faults: Sequence[Fault]) -> list[Place]:
        return places_by_row(self.source, self.first_row, faults)

    def __sizeof__(self) -> int:
        """Dask spills to disk by this."""
        return sum(values.nbytes for block in self.held for values in block.columns.values())


class StreamOrigin(Origin):
    """Read once and held, so that a message or a lost worker never needs the source to say the same again."""

    is_at_hand = False
    # What the report calls it, and whether it gives the hash of the rows.
    title = "DataFrame"
    is_hashed = False

    def __init__(self, name: str, request: Request, workers: Workers) -> None:
        super().__init__(name, request, workers)
        self._digest = RowDigest()

    def _read(self) -> Iterator[Columns]:
        raise NotImplementedError

    def _select(self, names: Sequence[str]) -> Selection:
        selection = select_columns(names, self.request, self.name)
        self.header = selection.header
        return selection

    def partitions(self) -> list[Handle]:
        partitions: list[HeldPartition] = []
        self.rows = 0
        for columns in self._read():
            if not partitions or self.rows - partitions[-1].first_row >= CHUNK_ROWS:
                self._check_memory(partitions)
                partitions.append(HeldPartition(self.name, self.rows, []))
            if self.is_hashed:
                self._digest.add(columns)
            if not self._workers.is_local:
                # A slice would take the whole of its array along to the cluster.
                columns = {name: pa.concat_arrays([values]) for name, values in columns.items()}
            partitions[-1].held.append(Block(columns, header=self.header))
            self.rows += len(partitions[-1].held[-1])
        return list(partitions)

    def sources(self, rows_from: Counter[Path]) -> list[Source]:
        return [
            Source(name=self.title, rows=self.rows, sha256=self._digest.hex() if self.is_hashed else None)
        ]

    def _check_memory(self, partitions: list[HeldPartition]) -> None:
        """How many rows will come is unknown, so stop while those that have come can still be evaluated."""
        if partitions and self._workers.is_local:
            needed = memory.to_evaluate(self.rows, self.request)
        else:
            needed = sum(partition.__sizeof__() for partition in partitions[-2:])
        if shortage := memory.shortage(self.rows, needed):
            mend = "Read fewer rows, or save them as Parquet and evaluate that with `--scheduler`."
            raise InputError(Problem(f"there are too many rows: {shortage.message}", mend, self.name))


class ArrowOrigin(StreamOrigin):
    """Anything with Arrow's stream interface, such as a table of Polars, pyarrow or DuckDB."""

    def __init__(self, table: Any, name: str, request: Request, workers: Workers) -> None:
        super().__init__(name, request, workers)
        self._table = table

    def open(self) -> None:
        # A DuckDB connection allows one open stream at a time, so none is opened only for the names.
        names = getattr(self._table, "column_names", None) or getattr(self._table, "columns", None)
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            self._table = self._reader()
            names = self._table.schema.names
        self._select(names)

    def _read(self) -> Iterator[Columns]:
        with self._explained(), self._reader() as reader:
            yield from read_batches(reader, self._select(reader.schema.names), self.request)

    def _reader(self) -> pa.RecordBatchReader:
        with self._explained():
            is_reader = isinstance(self._table, pa.RecordBatchReader)
            return self._table if is_reader else pa.RecordBatchReader.from_stream(self._table)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError) as error:
            mend = "Give a table with named columns. A stream can be read only once."
            raise InputError(Problem(f"cannot be read: {printable(error)}", mend, self.name)) from None


class ArraysOrigin(StreamOrigin):
    """A dict with an array for each column, or one NumPy array."""

    is_at_hand = True

    def __init__(self, arrays: Any, name: str, request: Request, workers: Workers) -> None:
        super().__init__(name, request, workers)
        self._given = arrays

    def open(self) -> None:
        given = self._given
        self._arrays = given if isinstance(given, Mapping) else name_columns(given, self.request, self.name)
        self._selection = self._select(list(map(str, self._arrays)))

    def _read(self) -> Iterator[Columns]:
        keys = list(self._arrays)
        return read_arrays(self._selection, lambda place: self._arrays[keys[place]], self.request)


def read_batches(reader: pa.RecordBatchReader, selection: Selection, request: Request) -> Iterator[Columns]:
    places = list(selection.used)
    for rows in in_chunks(batch.select(places) for batch in reader):
        yield _pick(rows, places, selection, request)


def _pick(rows: pa.Table, places: list[int], selection: Selection, request: Request) -> Columns:
    def read(place: int, name: str) -> pa.Array:
        values, field = in_one_piece(rows.column(places.index(place))), rows.field(places.index(place))
        values = from_arrow(values, request.is_numeric(name), field.metadata)
        return with_own_order(values) if is_categorical(field, rows.schema) else values

    return selection.pick(len(rows), read)
