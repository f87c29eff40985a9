"""Rows that can be read only once, or only by this process. Their wanted columns are held in Arrow's form."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Generic, TypeVar

import pyarrow as pa

from reportgen.problems import InputError, Problem
from reportgen.read import memory
from reportgen.read.arrow import in_chunks
from reportgen.read.header import Selection, select_columns, select_fields
from reportgen.read.libraries import refusing
from reportgen.read.named_arrays import cells_in, name_columns, read_arrays
from reportgen.read.origins.origin import Origin
from reportgen.read.origins.row_digest import RowDigest
from reportgen.read.partitions import Block, Held, Request
from reportgen.results.context import Source
from reportgen.spec.limits import CHUNK_ROWS
from reportgen.workers import Handle, Workers

T = TypeVar("T")
Columns = dict[str, pa.Array]


class Lookahead(Generic[T]):
    """Items that can be read only once, of which the first may be looked at beforehand."""

    def __init__(self, items: Iterable[T]) -> None:
        self._unseen = iter(items)
        self._seen: list[T] = []

    def peek(self) -> Iterator[T]:
        yield from self._seen
        for item in self._unseen:
            self._seen.append(item)
            yield item

    def take(self) -> Iterator[T]:
        return itertools.chain(self._seen, self._unseen)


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

    def _read_batches(self, reader: pa.RecordBatchReader) -> Iterator[Columns]:
        selection, batches = self._select_in(reader)
        places = list(selection.used)
        for rows in in_chunks(batch.select(places) for batch in batches):
            columns = {place: rows.select([position]) for position, place in enumerate(places)}
            yield selection.pick(len(rows), columns.__getitem__)

    def _select_in(self, reader: pa.RecordBatchReader) -> tuple[Selection, Iterator[pa.RecordBatch]]:
        """The columns, and all the batches, even if some had to be read to find a path."""
        batches = Lookahead(reader)
        selection = select_fields(
            reader.schema,
            lambda place: (batch.column(place) for batch in batches.peek()),
            self.request,
            self.name,
        )
        self.header = selection.header
        return selection, batches.take()

    def partitions(self) -> list[Handle]:
        partitions: list[Held] = []
        self.rows = 0
        for columns in self._read():
            if not partitions or self.rows - partitions[-1].first_row >= CHUNK_ROWS:
                self._check_memory(partitions)
                partitions.append(Held(self.name, self.header, [], self.rows))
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

    def _check_memory(self, partitions: list[Held]) -> None:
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

    def read_header(self) -> Sequence[str]:
        # The rows of a table can be looked at and read again. Those of a mere stream cannot.
        if hasattr(self._table, "columns"):
            with self._explained(), self._reader() as reader:
                return self._select_in(reader)[0].header
        with self._explained():
            return select_fields(self._reader().schema, lambda place: (), self.request, self.name).header

    def _read(self) -> Iterator[Columns]:
        with self._explained(), self._reader() as reader:
            yield from self._read_batches(reader)

    def _reader(self) -> pa.RecordBatchReader:
        is_reader = isinstance(self._table, pa.RecordBatchReader)
        return self._table if is_reader else pa.RecordBatchReader.from_stream(self._table)

    def _explained(self) -> AbstractContextManager[None]:
        return refusing(
            self.name, "cannot be read", "Give a table with named columns. A stream can be read only once."
        )


class ArraysOrigin(StreamOrigin):
    """A dict with an array for each column, or one NumPy array."""

    is_at_hand = True

    def __init__(self, arrays: Any, name: str, request: Request, workers: Workers) -> None:
        super().__init__(name, request, workers)
        self._given = arrays

    def open(self) -> None:
        given = self._given
        named = given if isinstance(given, Mapping) else name_columns(given, self.request, self.name)
        self._arrays = list(named.values())
        self._selection = select_columns(
            list(map(str, named)),
            self.request,
            self.name,
            cells_at=lambda place: cells_in(self._arrays[place]),
        )
        self.header = self._selection.header

    def _read(self) -> Iterator[Columns]:
        return read_arrays(self._selection, self._arrays.__getitem__)
