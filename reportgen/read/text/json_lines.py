"""JSON Lines. Arrow parses lines that are all alike, and the json module any others."""

import contextlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.json

from reportgen.problems import InputError, Problem
from reportgen.read.header import Selection
from reportgen.read.nested import Steps, follow, steps_to
from reportgen.read.partitions import Block, Fault, Place, Request, places_by_line
from reportgen.read.text.json_records import LINES_MEND, Record, keys_in, parse_json, pick_keys, select_keys
from reportgen.read.text.text_file import Head, Span, TextFile
from reportgen.spec.names import fold, quoted

_TYPES = {
    str: pa.string(),
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    list: pa.list_(pa.float64()),
}


def parse_line(line: str) -> Record | None:
    with contextlib.suppress(ValueError, RecursionError):
        # Files that were joined end to end may each have brought a byte-order mark.
        if isinstance(record := parse_json(line.removeprefix("\ufeff")), dict):
            return record
    return None


class JsonLinesFile:
    def __init__(self, text: TextFile, head: Head, request: Request) -> None:
        self._text, self._head = text, head
        self.rows = head.total_lines
        line, first = next((number, line) for number, line in enumerate(head.lines, 1) if line.strip())
        if parse_line(first) is None:
            message = f"{quoted(first.strip())} is not a JSON object"
            raise InputError(Problem(message, LINES_MEND, text.name, line))
        records = list(filter(None, map(parse_line, head.lines)))
        known = set(map(fold, [*text.file.constants, *request.rename.values()]))
        for name in (*(name for name in request.columns if fold(name) not in known), *request.rename):
            if not any(_has(record, name) for record in records) and (later := self._record_with(name)):
                records.append(later)
        self._keys = keys_in(records)
        self._selection = select_keys(self._keys, records, request, text.file, line)
        self.header = self._selection.header
        self._schema = _schema_for(self._keys, records, self._selection)

    def partitions(self) -> list["JsonLinesPartition"]:
        layout = (self._keys, self._selection, self._schema)
        return [JsonLinesPartition(self._text, span, *layout) for span in self._text.spans(self._head, 0)]

    def _record_with(self, name: str) -> Record | None:
        """The first record that has this column. Spark leaves out a key for as long as it is null."""
        # Only lines with the last key are parsed. Beyond ASCII it may be written with escapes.
        last_key = re.sub(r"(\[-?\d+\])+$", "", fold(name)).rpartition(".")[2]
        mark = f'{last_key if last_key.isascii() else ""}"'.encode()
        mark = mark if "." in name or not name.isascii() else b'"' + mark
        for span in self._text.spans(self._head, 0):
            for run, _ in self._text.runs(span):
                for line in run.splitlines() if mark in run.lower() else ():
                    if mark in line.lower() and (record := parse_line(line.decode())) and _has(record, name):
                        return record
        return None


def _has(record: Record, name: str) -> bool:
    return steps_to(record, f".{name}") is not None


def _schema_for(keys: Sequence[str], records: Sequence[Record], selection: Selection) -> pa.Schema:
    """Only the wanted values, with the types that they have in these records."""
    types = {}
    for name, (place, *_) in selection.places.items():
        steps = (keys[place], *selection.steps[name])
        kind = type(next((cell for cell in follow(records, steps) if cell is not None), None))
        if kind is int and selection.request.is_numeric(name):
            kind = float
        types[steps] = _TYPES.get(kind, pa.null())
    return pa.schema(list(_type_around(types))) if types else pa.schema([])


def _type_around(types: Mapping[Steps, pa.DataType]) -> pa.DataType:
    """The type of a value, given the type at the end of some steps into it."""
    if () in types:
        return types[()]
    if all(isinstance(steps[0], int) for steps in types):
        return pa.list_(_type_around({steps[1:]: kind for steps, kind in types.items()}))
    inner: dict[str, dict[Steps, pa.DataType]] = {}
    for (key, *rest), kind in types.items():
        inner.setdefault(str(key), {})[tuple(rest)] = kind
    return pa.struct({key: _type_around(own) for key, own in inner.items()})


@dataclass(frozen=True)
class JsonLinesPartition:
    text: TextFile
    span: Span
    # The keys as they are first spelt, which `selection` gives places among.
    keys: list[str]
    selection: Selection
    schema: pa.Schema

    def blocks(self) -> Iterator[Block]:
        for text, line in self.text.runs(self.span):
            yield self._parse_regular(text) or self._parse_irregular(text, line)

    def locate(self, faults: Sequence[Fault]) -> list[Place]:
        lines = (
            number
            for text, first in self.text.runs(self.span)
            for number, line in _filled_lines(text, first)
            if parse_line(line) is not None
        )
        return places_by_line(self.text.name, lines, faults)

    def _parse_regular(self, text: bytes) -> Block | None:
        try:
            table = pyarrow.json.read_json(
                pa.py_buffer(text),
                pyarrow.json.ReadOptions(use_threads=False),
                pyarrow.json.ParseOptions(explicit_schema=self.schema, unexpected_field_behavior="ignore"),
            )
        except pa.ArrowInvalid:
            return None
        # Older releases of Arrow take a line that says null for a row.
        if all(column.null_count for column in table.columns) and b"\nnull" in b"\n" + text:
            return None
        columns = self.selection.pick(len(table), lambda place: table[self.keys[place]])
        for name, (place, *_) in self.selection.places.items():
            keys = (self.keys[place], *self.selection.steps[name])
            if columns[name].null_count and any(
                _is_respelt(key, text, len(table)) for key in keys if isinstance(key, str)
            ):
                return None
        return Block(columns, {self.text.file.path: len(table)}, header=self.selection.header)

    def _parse_irregular(self, text: bytes, first_line: int) -> Block:
        records, lines, faults = [], [], []
        for number, line in _filled_lines(text, first_line):
            if (record := parse_line(line)) is None:
                faults.append((number, f"{quoted(line.strip())} is not a JSON object", LINES_MEND))
            else:
                records.append(record)
                lines.append(number)

        def refuse(row: int) -> None:
            faults.append((lines[row], "this object gives a key twice", "Keep one."))

        columns = pick_keys(self.keys, records, self.selection, refuse)
        reported = [
            Fault("json", "", 0, len(faults), message, mend, Place(self.text.name, number))
            for number, message, mend in sorted(faults)[:1]
        ]
        return Block(
            columns, {self.text.file.path: len(records)}, faults=reported, header=self.selection.header
        )


def _is_respelt(key: str, text: bytes, rows: int) -> bool:
    """Whether the text may have this key in other letters or with spaces, which Arrow takes for another."""
    written = json.dumps(key).encode()
    if text.count(written) == rows:
        return False
    if not key.isascii():
        return True
    spellings = re.findall(rb'"\s*%b\s*"' % re.escape(written[1:-1].strip()), text, re.IGNORECASE)
    return any(spelling != written for spelling in set(spellings))


def _filled_lines(text: bytes, first: int) -> Iterator[tuple[int, str]]:
    return ((number, line.decode()) for number, line in enumerate(text.splitlines(), first) if line.strip())
