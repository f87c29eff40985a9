"""JSON that must be parsed whole, and how to tell it from an object on each line."""

from collections.abc import Iterator
from typing import Any

from reportgen.problems import InputError, Problem
from reportgen.read.nested import follow, steps_to
from reportgen.read.partitions import Held, Opened, Request
from reportgen.read.storage.data_file import DataFile
from reportgen.read.text.json_lines import JsonLinesFile, parse_line
from reportgen.read.text.json_records import LINES_MEND, Record, keys_in, parse_json, pick_keys, select_keys
from reportgen.read.text.text_file import Head, TextFile
from reportgen.spec import limits
from reportgen.spec.names import fold, listed, printable, quoted


def open_json(file: DataFile, request: Request) -> Opened:
    text = TextFile.at(file, request.encoding)
    if request.rows or _is_array(text) or _is_one_object(head := text.head(), request):
        return _open_document(text, request)
    return JsonLinesFile(text, head, request)


def paths_to_rows(file: DataFile) -> list[str]:
    """What `rows` could be, the longest list first. Empty unless the file is one object that holds lists."""
    text = TextFile.at(file, None)
    if _is_array(text) or not _is_one_object(text.head(), Request()):
        return []
    return _likeliest_rows(_parse(text, Request()), Request())


def _is_array(text: TextFile) -> bool:
    return text.start(4096).lstrip().startswith(b"[")


def _is_one_object(head: Head, request: Request) -> bool:
    first, *others = filter(str.strip, head.lines)
    if (record := parse_line(first)) is None:
        return first.strip().startswith("{") and first.strip().endswith(("{", "[", ","))
    return not others and not _is_one_row(record, request)


def _is_one_row(record: Record, request: Request) -> bool:
    """Whether a file's only line is a row, and not a whole table."""
    if any(len(steps_to(record, f".{column}") or ()) > 1 for column in request.columns):
        return True
    is_table = bool(record) and all(isinstance(value, list | dict) for value in record.values())
    return not is_table and not _has_rows_within(record, request)


def _open_document(text: TextFile, request: Request) -> Held:
    records = _records_in(_parse(text, request), request, text.name)
    if not records:
        raise text.file.empty()

    def refuse(row: int) -> None:
        raise InputError(Problem(f"row {row + 1:,} gives a key twice", "Keep one.", text.name))

    keys = keys_in(records)
    selection = select_keys(keys, records, request, text.file)
    return Held.of_file(text.file, selection.header, pick_keys(keys, records, selection, refuse))


def _parse(text: TextFile, request: Request) -> Any:
    content = text.start(limits.JSON_DOCUMENT_BYTES + 1)
    if len(content) > limits.JSON_DOCUMENT_BYTES:
        message = f"the JSON document is larger than the limit of {limits.JSON_DOCUMENT_BYTES:,} bytes"
        raise InputError(Problem(message, "Write one object a line, or save the data as Parquet.", text.name))
    written = text.decode(content)
    if not written.strip():
        raise text.file.empty()
    try:
        return parse_json(written)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", error)
        mend = "JSON allows no comments, and no comma after a last item. Or was the file cut short?"
        if reason == "Extra data":
            mend = "With an object on each line, leave out `rows`." if request.rows else LINES_MEND
        raise InputError(
            Problem(f"this is not JSON ({reason})", mend, text.name, getattr(error, "lineno", None))
        ) from None


def _records_in(document: Any, request: Request, source: str) -> list[Record]:
    table = document
    if request.rows:
        steps = steps_to(document, request.rows if request.rows.startswith("[") else f".{request.rows}")
        table = None if steps is None else follow([document], steps)[0]
    elif _has_rows_within(document, request):
        table = None
    records = _rows_of(table, request) if isinstance(table, dict) else table
    if isinstance(records, list) and all(isinstance(record, dict) for record in records):
        return records
    message = "the JSON is not a table with named columns"
    if request.rows:
        message = f"there is no list of objects at {quoted(request.rows)}, which `rows` names"
    mend = "Write an array of objects, as to_json(orient='records') does."
    if paths := _likeliest_rows(document, request):
        mend = f"Give the dataset `rows: {printable(paths[0])}`, if those are its rows."
        mend += f" There are also lists of objects at {listed(paths[1:])}." if paths[1:] else ""
    elif request.rows and isinstance(document, list):
        mend = "The document is a list itself, so leave out `rows`."
    raise InputError(Problem(message, mend, source))


def _likeliest_rows(document: Any, request: Request) -> list[str]:
    lists = dict(_lists_of_objects(document))
    return sorted(lists, key=lambda path: (not _has_a_column(lists[path][0], request), -len(lists[path])))


def _has_rows_within(document: Any, request: Request) -> bool:
    """Whether an object has none of the columns itself, but holds a list that could be the rows."""
    if not any(_lists_of_objects(document)):
        return False
    # If its values are the rows, they may well hold lists of their own.
    objects = [document, *(value for value in document.values() if isinstance(value, dict))][:2]
    return not any(_has_a_column(own, request) for own in objects)


def _has_a_column(record: Record, request: Request) -> bool:
    return bool(request.count_in(record) or request.path_starts & set(map(fold, record)))


def _lists_of_objects(value: Any, path: str = "") -> Iterator[tuple[str, list[Any]]]:
    """Each with its path."""
    for key, inner in value.items() if isinstance(value, dict) else ():
        if isinstance(inner, list) and inner and isinstance(inner[0], dict):
            yield path + key, inner
        yield from _lists_of_objects(inner, f"{path}{key}.")


def _rows_of(columns: dict[str, Any], request: Request) -> list[Record] | None:
    """From an object of lists, or one of objects: columns by row, as to_json() has it, or rows by id."""
    values = list(columns.values())
    if values and all(isinstance(cells, dict) for cells in values):
        if _has_a_column(values[0], request) and not _has_a_column(columns, request):
            return values
        labels = dict.fromkeys(label for cells in values for label in cells)
        return [{name: cells.get(label) for name, cells in columns.items()} for label in labels]
    is_even = all(isinstance(cells, list) for cells in values) and len(set(map(len, values))) == 1
    if is_even and not {"columns", "data"} <= columns.keys():
        return [dict(zip(columns, row, strict=True)) for row in zip(*values, strict=True)]
    return None
