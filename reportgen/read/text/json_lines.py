"""JSON Lines. Arrow parses lines that are all alike; the json module takes over where they are not."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.json

from reportgen.problems import InputError, Problem
from reportgen.read.arrow import in_one_piece
from reportgen.read.header import Selection, select_columns
from reportgen.read.partitions import (
    Block,
    Fault,
    Place,
    Request,
    places_by_line,
)
from reportgen.read.text.json_records import (
    LINES_MEND,
    Pairs,
    Records,
    distinct_keys,
    filled_lines,
    parse_object,
)
from reportgen.read.text.text_file import Head, Span, TextFile
from reportgen.spec.names import fold, quoted

_TYPES = {
    str: pa.string(),
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    list: pa.list_(pa.float64()),
}


class JsonLinesFile:
    def __init__(self, text: TextFile, head: Head, request: Request) -> None:
        self._text, self._head, self._request = text, head, request
        self.rows = head.total_lines
        first_line, first = next(filled_lines(head.lines, 1))
        if parse_object(first) is None:
            raise InputError(
                Problem(f"{quoted(first.strip())} is not a JSON object", LINES_MEND, text.name, first_line)
            )
        records = [parse_object(line) or () for line in head.lines]
        records += self._later_records(distinct_keys(records))
        self._keys = distinct_keys(records)
        self._selection = select_columns(self._keys, request, text.name, first_line, text.file.constants)
        self.header = self._selection.header
        sample = {key: value for record in records for key, value in record if value is not None}
        self._types = {}
        for place, name in self._selection.used.items():
            kind = type(sample.get(self._keys[place]))
            is_numeric = kind is int and request.is_numeric(name)
            self._types[self._keys[place]] = _TYPES.get(float if is_numeric else kind, pa.null())

    def partitions(self) -> list["JsonLinesPartition"]:
        layout = (self._request, self._keys, self._selection, pa.schema(self._types))
        return [JsonLinesPartition(self._text, span, *layout) for span in self._text.spans(self._head, 0)]

    def _later_records(self, keys: list[str]) -> Iterator[Pairs]:
        """A record with each wanted key that the first lines lack. Spark leaves out a key that is null."""
        request = self._request
        known = set(map(fold, request.renamed([*keys, *self._text.file.constants])))
        sought = {fold(name) for name in request.columns if fold(name) not in known}
        sought |= set(map(fold, request.rename)) - set(map(fold, keys))
        runs = (
            (run for span in self._text.spans(self._head, 0) for run, _ in self._text.runs(span))
            if sought
            else ()
        )
        for run in runs:
            lower = run.lower()
            # Beyond ASCII a key may be written with escapes, so that only parsing finds it.
            marks = {key: f'"{key}"'.encode() if key.isascii() else b'"' for key in sought}
            for key, mark in marks.items():
                lines = (line for line in run.splitlines() if mark in line.lower()) if mark in lower else ()
                records = (parse_object(line.decode()) or () for line in lines)
                if found := next((pairs for pairs in records if any(fold(k) == key for k, _ in pairs)), None):
                    sought.remove(key)
                    yield found
            if not sought:
                return


@dataclass(frozen=True)
class JsonLinesPartition:
    text: TextFile
    span: Span
    request: Request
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
            for number, line in filled_lines(map(bytes.decode, text.splitlines()), first)
            if parse_object(line) is not None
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
        columns = self.selection.pick(len(table), lambda place, _: in_one_piece(table[self.keys[place]]))
        return Block(columns, {self.text.file.path: len(table)}, header=self.selection.header)

    def _parse_irregular(self, text: bytes, first_line: int) -> Block:
        records = Records(self.keys, self.selection, self.request)
        faults = []
        for number, line in filled_lines(map(bytes.decode, text.splitlines()), first_line):
            pairs = parse_object(line)
            if pairs is None:
                faults.append((number, f"{quoted(line.strip())} is not a JSON object", LINES_MEND))
            elif not records.add(pairs):
                faults.append((number, f"{quoted(line.strip())} gives a key twice", "Keep one."))
        reported = [
            Fault("json", "", 0, len(faults), message, mend, Place(self.text.name, number))
            for number, message, mend in faults[:1]
        ]
        rows_from = {self.text.file.path: records.rows}
        return Block(records.columns(), rows_from, faults=reported, header=self.selection.header)
