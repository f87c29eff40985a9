"""JSON that must be parsed whole, and how to tell it from an object on each line."""

from collections.abc import Iterator, Sequence
from typing import Any

from reportgen.problems import InputError, Problem
from reportgen.read.header import select_columns
from reportgen.read.partitions import (
    Block,
    Fault,
    Opened,
    Place,
    Request,
    places_by_row,
)
from reportgen.read.storage.data_file import DataFile
from reportgen.read.text.json_lines import JsonLinesFile
from reportgen.read.text.json_records import (
    DECODER,
    LINES_MEND,
    Pairs,
    Records,
    distinct_keys,
    filled_lines,
    parse_object,
)
from reportgen.read.text.text_file import TextFile
from reportgen.spec import limits
from reportgen.spec.limits import CHUNK_ROWS


def open_json(file: DataFile, request: Request) -> Opened:
    text = TextFile.at(file, request.encoding)
    with text.open() as (stream, _):
        is_array = stream.read(4096).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"[")
    if is_array:
        return JsonDocument(text, request)
    head = text.head()
    (_, first), *rest = filled_lines(head.lines, 1)
    pairs = parse_object(first)
    is_columns = pairs and not rest and all(isinstance(value, list | tuple) for _, value in pairs)
    return (
        JsonDocument(text, request)
        if is_columns or first.strip() == "{"
        else JsonLinesFile(text, head, request)
    )


class JsonDocument:
    """An array of objects, or an object of columns. It is parsed whole, so it is its own single partition."""

    def __init__(self, text: TextFile, request: Request) -> None:
        self._file = text.file
        objects = _objects_in(text)
        if not objects:
            raise text.file.empty()
        keys = distinct_keys(objects)
        selection = select_columns(keys, request, text.name, constants=text.file.constants)
        self.rows, self.header = len(objects), selection.header
        records = Records(keys, selection, request)
        for number, pairs in enumerate(objects, 1):
            if not records.add(pairs):
                raise InputError(Problem(f"row {number:,} gives a key twice", "Keep one.", text.name))
        self._columns = records.columns()

    def partitions(self) -> list["JsonDocument"]:
        return [self]

    def blocks(self) -> Iterator[Block]:
        for start in range(0, self.rows, CHUNK_ROWS):
            columns = {name: values.slice(start, CHUNK_ROWS) for name, values in self._columns.items()}
            yield Block(columns, {self._file.path: min(CHUNK_ROWS, self.rows - start)}, header=self.header)

    def locate(self, faults: Sequence[Fault]) -> list[Place]:
        return places_by_row(self._file.name, 0, faults)


def _objects_in(text: TextFile) -> list[Pairs]:
    with text.open() as (stream, _):
        content = stream.read(limits.JSON_DOCUMENT_BYTES + 1)
        if len(content) > limits.JSON_DOCUMENT_BYTES:
            message = f"the JSON document is larger than the limit of {limits.JSON_DOCUMENT_BYTES:,} bytes"
            raise InputError(
                Problem(message, "Write one object a line, or save the data as Parquet.", text.name)
            )
        written = content.decode("utf-8-sig")
    try:
        document = DECODER.decode(written)
    except (ValueError, RecursionError) as error:
        message = f"this is not JSON ({getattr(error, 'msg', error)})"
        raise InputError(Problem(message, LINES_MEND, text.name, getattr(error, "lineno", None))) from None
    objects = document if isinstance(document, list) else _rows_of(dict(document))
    if objects is None or not all(type(row) is tuple for row in objects):
        mend = "Write an array of objects, as to_json(orient='records') does."
        raise InputError(Problem("the JSON is not a table with named columns", mend, text.name))
    return objects


def _rows_of(columns: dict[str, Any]) -> list[Any] | None:
    """From json.dump of a dict of lists, or from to_json() as it is by default: each column by row label."""
    kinds = set(map(type, columns.values()))
    if (
        kinds == {list}
        and len(set(map(len, columns.values()))) == 1
        and not {"columns", "data"} <= columns.keys()
    ):
        return [tuple(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    if kinds == {tuple}:
        by_label = {name: dict(cells) for name, cells in columns.items()}
        labels = dict.fromkeys(label for cells in by_label.values() for label in cells)
        if all(len(by_label[name]) == len(cells) for name, cells in columns.items()):
            return [tuple((name, cells.get(label)) for name, cells in by_label.items()) for label in labels]
    return None
