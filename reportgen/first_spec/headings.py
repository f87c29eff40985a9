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
    """Goes by the separator that splits the most lines alike. Commas and spaces lose a tie."""
    tables = [_table([row.cells for row in header_candidates(lines, separator)]) for separator in "\t;|, "]
    return _headings(max(tables, key=lambda table: sum(len(row) == len(table[-1]) for row in table)))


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
    is_title = len(table) > 2 and len(table[0]) < len(table[1]) and _has_header(table[1:])
    return table[1:] if is_title else table


def _headings(table: Rows) -> Headings:
    if not table:
        return Headings([])
    return Headings(list(table[0])) if _has_header(table) else _invented(len(table[0]))


def _has_header(table: Rows) -> bool:
    """Text above numbers is a header. Otherwise a first row with a number or a recurring value is data."""
    first, *rest = ([fold(cell) for cell in row] for row in table)
    rest = [row for row in rest if len(row) == len(first)]
    columns = [
        (cell, {row[place] for row in rest} - MISSING_MARKERS)
        for place, cell in enumerate(first)
        if cell not in MISSING_MARKERS
    ]
    below_texts = [
        below for cell, below in columns if below and not _NUMBER.fullmatch(cell) and cell not in below
    ]
    if any(all(map(_NUMBER.fullmatch, below)) for below in below_texts):
        return True
    # pandas numbers the columns that have no names.
    if first == list(map(str, range(len(first)))):
        return any(cell not in below for cell, below in columns)
    if any(len(below) <= len(rest) / 10 for below in below_texts):
        # A heading above classes, unless it is a rare class beside its score.
        return not any(_NUMBER.fullmatch(cell) and not cell.lstrip("+-").isdigit() for cell in first)
    return not any(cell in below or _NUMBER.fullmatch(cell) for cell, below in columns)
