"""JSON Lines. Arrow parses flat lines that are all alike, and the json module any others."""

import contextlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.json

from reportgen.problems import InputError, Problem
from reportgen.read.header import Selection
from reportgen.read.nested import steps_to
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
        sample = {key: value for record in records for key, value in record.items() if value is not None}
        self._types = {}
        for place, name in self._selection.used.items():
            kind = type(sample.get(self._keys[place]))
            is_numeric = kind is int and request.is_numeric(name)
            self._types[self._keys[place]] = _TYPES.get(float if is_numeric else kind, pa.null())

    def partitions(self) -> list["JsonLinesPartition"]:
        layout = (self._keys, self._selection, pa.schema(self._types))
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
        for key in self.schema.names:
            # A null that is not written out may be the same key in other letters.
            if table[key].null_count and text.count(json.dumps(key).encode()) != len(table):
                return None
        columns = self.selection.pick(len(table), lambda place: table[self.keys[place]])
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


def _filled_lines(text: bytes, first: int) -> Iterator[tuple[int, str]]:
    return ((number, line.decode()) for number, line in enumerate(text.splitlines(), first) if line.strip())
