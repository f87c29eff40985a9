"""CSV and TSV. Arrow parses regular text; the csv module takes over where rows differ, and finds lines."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.csv

from reportgen.problems import InputError, Problem, counted
from reportgen.read.arrow import from_texts, in_one_piece
from reportgen.read.partitions import Block, Fault, Place, Request, places_by_line
from reportgen.read.storage.data_file import DataFile
from reportgen.read.text.dialect import Dialect, find_dialect, is_empty, split_rows
from reportgen.read.text.text_file import Span, TextFile, count_lines
from reportgen.read.values.numbers import NO_NUMBER
from reportgen.spec.names import quoted

_CATEGORY = pa.dictionary(pa.int32(), pa.string())
_NULLS = [form(marker) for marker in NO_NUMBER for form in (str.lower, str.upper, str.title)]


class DelimitedFile:
    def __init__(self, file: DataFile, request: Request) -> None:
        text = TextFile.at(file, request.encoding)
        self._request = request
        self._head = text.head()
        self._dialect = find_dialect(self._head.lines, request, file)
        self._text = replace(text, quoting=self._dialect.quoting)
        self.rows = self._head.total_lines
        self.header = self._dialect.selection.header

    def partitions(self) -> list["DelimitedPartition"]:
        spans = self._text.spans(self._head, self._dialect.header_lines)
        return [DelimitedPartition(self._text, span, self._dialect, self._request) for span in spans]


@dataclass(frozen=True)
class DelimitedPartition:
    text: TextFile
    span: Span
    dialect: Dialect
    request: Request

    def blocks(self) -> Iterator[Block]:
        for text, line in self._runs():
            table = self._parse_regular(text)
            # With a row on every line, no quote can have swallowed any, and no line is empty.
            if b'"' in text and (not table or len(table) != count_lines(text) or text.count(b'"') % 2):
                self._check_quotes(text, line)
            if table and self.request.by_position and len(table) != count_lines(text.rstrip()) + 1:
                table = None
            yield self._parse_irregular(text, line) if table is None else self._block(table)

    def locate(self, faults: Sequence[Fault]) -> list[Place]:
        rows = (row for text, line in self._runs() for row in self._rows(text, line))
        return places_by_line(self.text.name, (line for line, cells in rows if self._fits(cells)), faults)

    def _runs(self) -> Iterator[tuple[bytes, int]]:
        for text, line in self.text.runs(self.span):
            # Python's csv module on Windows ends rows like this, which is no empty row.
            text = text.replace(b"\r\r\n", b"\n") if self.request.by_position else text
            yield self.dialect.quoting.with_doubled_quotes(text), line

    def _block(self, table: pa.Table, faults: Sequence[Fault] = ()) -> Block:
        selection = self.dialect.selection
        columns = selection.pick(len(table), lambda place: table[str(place)])
        return Block(
            columns, {self.text.file.path: len(table)}, self.dialect.decimal, faults, selection.header
        )

    def _parse_regular(self, text: bytes) -> pa.Table | None:
        dialect = self.dialect
        if dialect.is_padded or not dialect.named_width <= dialect.width <= dialect.heading_width + 1:
            return None
        table = self._parse(text, typed=True)
        if dialect.selection.keeps_empty_rows:
            return table
        # An empty row would show as a null in every column of numbers.
        if table and any(column.type == pa.float64() and not column.null_count for column in table.columns):
            return table
        nothing = b'(?:[ \t%b]|""(?!"))*+' % re.escape(dialect.separator.encode())
        filled, emptied = re.subn(rb"([\r\n])(?![\r\n])%b(?=[\r\n])" % nothing, rb"\1", b"\n%b\n" % text)
        if emptied:
            table = self._parse(filled, typed=True)
        return table or self._parse(filled, typed=False)

    def _parse(self, text: bytes, typed: bool) -> pa.Table | None:
        """The wanted columns, or None unless every row is as wide as expected and every number is plain."""
        dialect, request = self.dialect, self.request
        number = pa.float64() if typed and dialect.decimal else pa.string()
        types = {
            str(place): _CATEGORY
            if name in request.categories
            else number
            if request.is_numeric(name)
            else pa.string()
            for place, name in self._wanted.items()
        }
        surplus = [str(position) for position in range(dialect.heading_width, dialect.width)]
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(text),
                pyarrow.csv.ReadOptions(use_threads=False, column_names=list(map(str, range(dialect.width)))),
                pyarrow.csv.ParseOptions(delimiter=dialect.separator, newlines_in_values=b'"' in text),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    null_values=_NULLS if request.expects_missing else [""],
                    column_types=types | dict.fromkeys(surplus, _CATEGORY),
                    include_columns=[*types, *surplus],
                    decimal_point="," if dialect.decimal == "comma" else ".",
                ),
            )
        except pa.ArrowInvalid:
            return None
        unheaded = [text for name in surplus for text in in_one_piece(table[name]).unique().to_pylist()]
        return table if is_empty(unheaded) else None

    @property
    def _wanted(self) -> dict[int, str]:
        """Even if every column is a folder's, the rows must be counted."""
        return self.dialect.selection.used or {0: ""}

    def _parse_irregular(self, text: bytes, first_line: int) -> Block:
        columns: dict[int, list[str]] = {place: [] for place in self._wanted}
        first, misfits = None, 0
        for line, cells in self._rows(text, first_line):
            if self._fits(cells):
                for place, column in columns.items():
                    column.append(cells[place])
            else:
                first, misfits = first or (line, cells), misfits + 1
        table = pa.Table.from_arrays(list(map(from_texts, columns.values())), list(map(str, columns)))
        return self._block(table, [self._misfit(*first, misfits)] if first else [])

    def _rows(self, text: bytes, first_line: int) -> Iterator[tuple[int, list[str]]]:
        rows = split_rows(io.TextIOWrapper(io.BytesIO(text), "utf-8", newline=""), self.dialect.separator)
        line = first_line
        gap: list[tuple[int, list[str]]] = []
        keeps_empty_rows = self.dialect.selection.keeps_empty_rows
        for cells in rows:
            if not is_empty(cells) or (keeps_empty_rows and len(cells) >= self.dialect.named_width):
                yield from gap
                yield line, cells
                gap = []
            elif self.request.by_position:
                gap.append((line, [""] * self.dialect.named_width))
            line = first_line + rows.line_num

    def _fits(self, cells: list[str]) -> bool:
        return len(cells) >= self.dialect.named_width and is_empty(cells[self.dialect.heading_width :])

    def _misfit(self, line: int, cells: list[str], count: int) -> Fault:
        expected = self.dialect.named_width
        written = quoted(self.dialect.separator.join(cells))
        message = f"the row {written} has {counted(len(cells), 'cell')}, not {expected}"
        if len(cells) < expected:
            mend = "If the file was cut short, write it again. Otherwise complete or delete the line."
        else:
            mend = f"Put quotes around any cell that holds {quoted(self.dialect.separator)}."
            if self.dialect.width == expected + 1:
                mend += " If the rows start with R's row names, give that column a heading."
        return Fault("width", "", 0, count, message, mend, Place(self.text.name, line))

    def _check_quotes(self, text: bytes, line: int) -> None:
        if (start := self.dialect.quoting.unclosed_quote(text)) is not None:
            line += count_lines(text[:start])
            mend = "Close or delete it. If the file was cut short, write it again."
            raise InputError(Problem("a quote opens here and is never closed", mend, self.text.name, line))
