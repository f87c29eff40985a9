"""Where a text file's or a sheet's header is, if it has one, when no spec says what to look for."""

import itertools
import re
import statistics
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reportgen.read.cells import MISSING_MARKERS, as_text
from reportgen.read.opening import format_of
from reportgen.read.storage.data_file import DataFile
from reportgen.read.storage.endings import Format
from reportgen.read.text.dialect import header_candidates
from reportgen.read.text.text_file import TextFile
from reportgen.spec.names import fold

_ROWS = 200
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?%?|-?inf")
_FRACTION = re.compile(r"[.,]\d*[1-9]")

Rows = Sequence[Sequence[str]]


class Headings(NamedTuple):
    names: list[str]
    # The names are not in the file, so the spec must give them.
    are_invented: bool = False
    # Only if a workbook has several.
    sheet: str | None = None


def find_headings(file: DataFile) -> Headings | None:
    """None if the format names its own columns."""
    match format_of(file):
        case Format.DELIMITED:
            return _of_text(TextFile.at(file, None).head().lines[:_ROWS])
        case Format.WORKBOOK:
            return _of_workbook(file)
        case Format.NUMPY if file.path.suffix.lower() == ".npy":
            return _of_array(file)
        case _:
            return None


def _invented(width: int) -> Headings:
    """Ordinals, since a bare number in a name could be taken for a class."""
    endings = {1: "st", 2: "nd", 3: "rd"}
    ordinals = (
        f"{n}{'th' if n % 100 in (11, 12, 13) else endings.get(n % 10, 'th')}" for n in range(1, width + 1)
    )
    return Headings([f"{ordinal} column" for ordinal in ordinals], are_invented=True)


def _of_text(lines: list[str]) -> Headings:
    tables = {s: _table([row.cells for row in header_candidates(lines, s)]) for s in "\t;|, "}
    spaced = tables.pop(" ")
    found = [table for table in tables.values() if table]
    # Spaces come last, as text is full of them. But beside decimal commas, only they give a header.
    if spaced and (not found or (_heads_numbers(spaced) and not any(map(_has_header, found)))):
        return _headings(spaced)
    headed = [table for table in found if _has_header(table)]
    best = max(headed, key=lambda table: (_heads_numbers(table), len(table[0])), default=None)
    return _headings(best or next(iter(found), []))


def _of_workbook(file: DataFile) -> Headings:
    from reportgen.read.binary.workbook import numbered_rows, open_workbook, sheet_names

    with open_workbook(file) as workbook:
        sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in sheet_names(workbook)]
    if not sheets:
        return Headings([])
    longest = max(sheets, key=lambda sheet: sheet.height)
    rows = [list(map(as_text, row)) for _, row in itertools.islice(numbered_rows(longest), _ROWS)]
    return _headings(_table(rows))._replace(sheet=longest.name if len(sheets) > 1 else None)


def _of_array(file: DataFile) -> Headings | None:
    with file.open() as stream:
        try:
            array = np.load(stream, allow_pickle=False)
        except (ValueError, EOFError):
            # The reader will say what is wrong.
            return None
    is_plain = isinstance(array, np.ndarray) and not array.dtype.names
    return _invented(array.shape[1] if array.ndim > 1 else 1) if is_plain else None


def _table(rows: Rows) -> Rows:
    """From the first full row on. Titles fill fewer cells, and a header may lack one, above row names."""
    widths = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = max(statistics.multimode(filter(None, widths)), default=0)
    full = [place for place, width in enumerate(widths) if usual > 1 and width >= max(usual - 1, 2)]
    if not full:
        return []
    table = [row for row in rows[full[0] :] if any(row)]
    is_title = len(table) > 2 and len(table[0]) < len(table[1]) and _heads_numbers(table[1:])
    return table[is_title:]


def _headings(table: Rows) -> Headings:
    if not table:
        return Headings([])
    return Headings(list(table[0])) if _has_header(table) else _invented(len(table[0]))


def _first_and_rest(table: Rows) -> list[tuple[str, list[str]]]:
    """Each filled cell of the first row, and the values below it."""
    first, *rest = table
    rest = [row for row in rest if len(row) == len(first)]
    pairs = [(fold(cell), [fold(row[place]) for row in rest]) for place, cell in enumerate(first)]
    return [
        (cell, [text for text in below if text not in MISSING_MARKERS])
        for cell, below in pairs
        if cell not in MISSING_MARKERS
    ]


def _heads_numbers(table: Rows) -> bool:
    return any(
        below and not _NUMBER.fullmatch(cell) and all(map(_NUMBER.fullmatch, below))
        for cell, below in _first_and_rest(table)
    )


def _has_header(table: Rows) -> bool:
    """A first row is data only if it looks like the rows below."""
    pairs = _first_and_rest(table)
    if _heads_numbers(table) or not any(below for _, below in pairs):
        return True
    if [cell for cell, _ in pairs] == list(map(str, range(len(pairs)))):
        # pandas numbers the columns that have no names.
        return any(cell not in below for cell, below in pairs)
    if any(_NUMBER.fullmatch(cell) and _FRACTION.search(cell) for cell, _ in pairs):
        return False
    repeating = [(cell, below) for cell, below in pairs if len(set(below)) <= len(below) / 2]
    if repeating:
        return not any(cell in below for cell, below in repeating)
    return not any(cell in below or _NUMBER.fullmatch(cell) for cell, below in pairs)
