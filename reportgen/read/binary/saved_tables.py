"""What Parquet and Feather files share: an Arrow schema, with whatever pandas or R noted in it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reportgen.read.arrow import from_numpy
from reportgen.read.column_types import is_categorical
from reportgen.read.header import Selection, select_fields
from reportgen.read.libraries import refusing_damage
from reportgen.read.partitions import Block, Request
from reportgen.read.storage.data_file import DataFile
from reportgen.spec.names import fold


@contextmanager
def open_saved(file: DataFile, format_name: str) -> Iterator[pa.NativeFile]:
    with file.open() as stream, refusing_damage(file.name, format_name):
        yield pa.PythonFile(stream, "r")


@dataclass(frozen=True)
class SavedTable:
    file: DataFile
    selection: Selection
    # How many columns are stored. After them may come pandas' RangeIndex, of which only the bounds are.
    width: int
    index: range
    # The places of pandas' categoricals and R's factors.
    categoricals: frozenset[int]

    @classmethod
    def of(
        cls,
        file: DataFile,
        schema: pa.Schema,
        request: Request,
        arrays_at: Callable[[int], Iterable[pa.Array]],
    ) -> "SavedTable":
        names, index = list(schema.names), range(0)
        for level in (schema.pandas_metadata or {}).get("index_columns", ()):
            if (
                isinstance(level, dict)
                and level.get("name")
                and fold(str(level["name"])) not in map(fold, names)
            ):
                names.append(str(level["name"]))
                index = range(level["start"], level["stop"], level["step"])
        coded = (place for place, field in enumerate(schema) if is_categorical(field, schema))
        selection = select_fields(schema, arrays_at, request, file.name, file.constants, names[len(schema) :])
        return cls(file, selection, len(schema), index, frozenset(coded))

    @property
    def stored_places(self) -> list[int]:
        """Those to read. Even if no wanted column is stored, the rows must be counted."""
        return [place for place in self.selection.used if place < self.width] or [0]

    def block(self, rows: pa.Table | pa.RecordBatch, first_row: int) -> Block:
        """From rows that have the columns at `stored_places`."""
        positions = {place: position for position, place in enumerate(self.stored_places)}

        def read(place: int) -> pa.Array | pa.Table | pa.RecordBatch:
            if place == self.width:
                return from_numpy(
                    self.index.start + self.index.step * np.arange(first_row, first_row + len(rows))
                )
            column = rows.select([positions[place]])
            # Text that was only read as a dictionary must not pass for a categorical of pandas.
            return column if place in self.categoricals else column.replace_schema_metadata()

        return Block(
            self.selection.pick(len(rows), read), {self.file.path: len(rows)}, header=self.selection.header
        )
