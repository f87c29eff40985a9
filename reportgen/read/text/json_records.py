"""JSON objects as rows."""

import contextlib
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.json

from reportgen.read.cells import from_cells
from reportgen.read.header import Selection, first_spellings
from reportgen.read.partitions import (
    Request,
)
from reportgen.spec.names import fold

LINES_MEND = "Write one object a line, as to_json(orient='records', lines=True) does. Was the file cut short?"

Pairs = tuple[tuple[str, Any], ...]
# Pairs keep a key that is given twice, which a dict would hide.
DECODER = json.JSONDecoder(object_pairs_hook=tuple)


def parse_object(line: str) -> Pairs | None:
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(pairs := DECODER.decode(line.lstrip("\ufeff")), tuple):
            return pairs
    return None


def filled_lines(lines: Iterable[str], first: int) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(lines, first) if line.strip("\ufeff \t\r\n"))


def distinct_keys(records: Iterable[Pairs]) -> list[str]:
    return first_spellings(key for record in records for key, _ in record)


class Records:
    """Gathers objects' values by column. A key may be spelt in several ways, or left out while it is null."""

    def __init__(self, keys: Sequence[str], selection: Selection, request: Request) -> None:
        self._selection, self._request = selection, request
        self._cells: dict[int, list[Any]] = {place: [] for place in selection.used}
        self._by_fold = {fold(keys[place]): place for place in selection.used}
        self._places: dict[str, int | None] = {}
        self.rows = 0

    def add(self, pairs: Pairs) -> bool:
        """False if the object gives a key two different values."""
        record: dict[int, Any] = {}
        is_sound = True
        for key, value in pairs:
            if key not in self._places:
                self._places[key] = self._by_fold.get(fold(key))
            if (place := self._places[key]) is not None:
                is_sound &= record.setdefault(place, value) is value or record[place] == value
        for place, column in self._cells.items():
            cell = record.get(place)
            column.append(dict(cell) if type(cell) is tuple else cell)
        self.rows += 1
        return is_sound

    def columns(self) -> dict[str, pa.Array]:
        return self._selection.pick(
            self.rows, lambda place, name: from_cells(self._cells[place], self._request.is_numeric(name))
        )
