"""JSON objects as rows, and the columns that they make."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pyarrow as pa

from reportgen.read.header import Selection, first_spellings, select_columns
from reportgen.read.partitions import Request
from reportgen.read.storage.data_file import DataFile
from reportgen.spec.names import fold

Record = dict[str, Any]

LINES_MEND = "Write one object a line, as to_json(orient='records', lines=True) does. Was the file cut short?"


class _Disputed(dict[str, Any]):
    """An object that gives some `keys_in_dispute` two values, of which `json` would keep the last."""

    keys_in_dispute: set[str]


def _object(pairs: list[tuple[str, Any]]) -> Record:
    record = dict(pairs)
    if len(record) < len(pairs):
        record = _Disputed(record)
        record.keys_in_dispute = {key for key, value in pairs if record[key] != value}
    return record


parse_json = json.JSONDecoder(object_pairs_hook=_object).decode


def keys_in(records: Iterable[Record]) -> list[str]:
    """A key may be spelt in several ways, or left out while it is null."""
    return first_spellings(key for record in records for key in record)


def select_keys(
    keys: Sequence[str], records: Sequence[Record], request: Request, file: DataFile, line: int | None = None
) -> Selection:
    spellings = _spellings(records)

    def cells_at(place: int) -> Iterable[Any]:
        own = spellings[fold(keys[place])]
        return (record[key] for record in records for key in own if key in record)

    return select_columns(keys, request, file.name, line, file.constants, cells_at)


def pick_keys(
    keys: Sequence[str], records: Sequence[Record], selection: Selection, refuse: Callable[[int], None]
) -> dict[str, pa.Array]:
    """The selected columns. `refuse` is told of each row that gives one of them two values."""
    spellings = _spellings(records)
    disputed = {row: own.keys_in_dispute for row, own in enumerate(records) if isinstance(own, _Disputed)}

    def cells_at(place: int) -> list[Any]:
        first, *others = own = spellings.get(fold(keys[place]), [keys[place]])
        cells = [record.get(first) for record in records]
        for row in (row for row, in_dispute in disputed.items() if in_dispute.intersection(own)):
            refuse(row)
        for key in others:
            for row, record in enumerate(records):
                if cells[row] is None:
                    cells[row] = record.get(key)
                elif record.get(key) not in (None, cells[row]):
                    refuse(row)
        return cells

    return selection.pick(len(records), cells_at)


def _spellings(records: Sequence[Record]) -> dict[str, list[str]]:
    spellings: dict[str, list[str]] = {}
    for key in sorted(set().union(*records)):
        spellings.setdefault(fold(key), []).append(key)
    return spellings
