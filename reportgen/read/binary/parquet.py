"""Parquet files, a few row groups at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import pyarrow as pa
import pyarrow.parquet

from reportgen.read.binary.saved_tables import SavedTable, open_saved
from reportgen.read.nested import ROWS_LISTED
from reportgen.read.partitions import Block, Fault, Place, Request, places_by_row
from reportgen.read.storage.data_file import DataFile
from reportgen.spec.limits import CHUNK_ROWS


@contextmanager
def open_parquet(file: DataFile, dictionaries: Sequence[str] = ()) -> Iterator[pyarrow.parquet.ParquetFile]:
    with open_saved(file, "Parquet") as stream:
        yield pyarrow.parquet.ParquetFile(
            stream,
            read_dictionary=dictionaries,
            pre_buffer=False,
            page_checksum_verification=True,
            # Spark's INT96 times would overflow as nanoseconds, so that 9999 became 1816.
            coerce_int96_timestamp_unit="us",
        )


def _arrays_at(file: DataFile, place: int) -> Iterator[pa.Array]:
    with open_parquet(file) as parquet:
        name = parquet.schema_arrow.names[place]
        for batch in parquet.iter_batches(ROWS_LISTED, columns=[name], use_threads=False):
            batch.validate(full=True)
            yield batch.column(batch.schema.names.index(name))


class ParquetFile:
    def __init__(self, file: DataFile, request: Request) -> None:
        with open_parquet(file) as parquet:
            schema, metadata = parquet.schema_arrow, parquet.metadata
        if not len(schema):
            raise file.empty()
        self._table = SavedTable.of(file, schema, request, partial(_arrays_at, file))
        self._group_rows = [metadata.row_group(group).num_rows for group in range(metadata.num_row_groups)]
        self.rows = sum(self._group_rows)
        self.header = self._table.selection.header
        used = self._table.selection.used
        fields = {place: schema.field(place) for place in self._table.stored_places}
        self._names = list(dict.fromkeys(field.name for field in fields.values()))
        self._dictionaries = [
            field.name
            for place, field in fields.items()
            if used.get(place) in request.categories and field.type in (pa.string(), pa.large_string())
        ]

    def partitions(self) -> list["ParquetPartition"]:
        partitions, groups, first_row, rows = [], [], 0, 0
        for group, group_rows in enumerate(self._group_rows):
            groups.append(group)
            rows += group_rows
            if rows >= CHUNK_ROWS or group == len(self._group_rows) - 1:
                partitions.append(
                    ParquetPartition(self._table, groups, first_row, self._names, self._dictionaries)
                )
                groups, first_row, rows = [], first_row + rows, 0
        return partitions


@dataclass(frozen=True)
class ParquetPartition:
    table: SavedTable
    groups: list[int]
    first_row: int
    # The columns to read, and those of them to read as dictionaries, by the file's own names.
    names: list[str]
    dictionaries: list[str]

    def blocks(self) -> Iterator[Block]:
        first_row = self.first_row
        with open_parquet(self.table.file, self.dictionaries) as parquet:
            stored = parquet.schema_arrow.names
            # Arrow gives the columns of one name side by side, and takes "a.b" also for a field of "a".
            for batch in parquet.iter_batches(CHUNK_ROWS, self.groups, self.names, use_threads=False):
                # Arrow does not check that this format's text is UTF-8.
                batch.validate(full=True)
                given = {name: iter(batch.schema.get_all_field_indices(name)) for name in self.names}
                in_order = batch.select([next(given[stored[place]]) for place in self.table.stored_places])
                yield self.table.block(in_order, first_row)
                first_row += len(batch)

    def locate(self, faults: Sequence[Fault]) -> list[Place]:
        return places_by_row(self.table.file.name, self.first_row, faults)
