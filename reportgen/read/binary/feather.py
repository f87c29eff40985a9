"""Arrow's own format: Feather files, and the streams that Hugging Face's datasets keep."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.ipc

from reportgen.read.arrow import in_chunks
from reportgen.read.binary.saved_tables import SavedTable, open_saved
from reportgen.read.partitions import Block, Fault, Place, Request, places_by_row
from reportgen.read.storage.data_file import DataFile


@contextmanager
def _open(file: DataFile, places: Sequence[int]) -> Iterator[tuple[pa.Schema, Iterator[Any]]]:
    """The schema, and batches of the columns at these places. No places stand for all."""
    options = pyarrow.ipc.IpcReadOptions(included_fields=list(places) or None, use_threads=False)
    with open_saved(file, "Feather") as stream:
        is_stream = stream.read(6) != b"ARROW1"
        stream.seek(0)
        reader = (pyarrow.ipc.open_stream if is_stream else pyarrow.ipc.open_file)(stream, options=options)
        yield (
            reader.schema,
            iter(reader) if is_stream else map(reader.get_batch, range(reader.num_record_batches)),
        )


def _arrays_at(file: DataFile, place: int) -> Iterator[pa.Array]:
    with _open(file, [place]) as (_, batches):
        for batch in batches:
            batch.validate(full=True)
            yield batch.column(0)


class FeatherFile:
    """Only reading shows where its rows are, so it is its own single partition."""

    def __init__(self, file: DataFile, request: Request) -> None:
        with _open(file, []) as (schema, _):
            if not len(schema):
                raise file.empty()
            self._table = SavedTable.of(file, schema, request, partial(_arrays_at, file))
        self.header = self._table.selection.header
        # Its rows are not stated anywhere. This takes each cell for eight bytes.
        self.rows = file.stamp.size // (8 * len(schema))

    def partitions(self) -> list["FeatherFile"]:
        return [self]

    def blocks(self) -> Iterator[Block]:
        first_row = 0
        with _open(self._table.file, self._table.stored_places) as (_, batches):
            for rows in in_chunks(batches):
                # Arrow trusts this format's offsets, and would read past a damaged buffer's end.
                rows.validate(full=True)
                yield self._table.block(rows, first_row)
                first_row += len(rows)

    def locate(self, faults: Sequence[Fault]) -> list[Place]:
        return places_by_row(self._table.file.name, 0, faults)
