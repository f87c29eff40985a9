"""The tables in a file and their headers, if they have any, when no spec says what to look for."""

import itertools
import re
import statistics
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from reportgen.read.binary.workbook import numbered_rows, open_workbook, sheet_names
from reportgen.read.cells import MISSING_MARKERS, as_text
from reportgen.read.opening import format_of
from reportgen.read.origins.file_origin import FileOrigin
from reportgen.read.origins.origin import Origin
from reportgen.read.storage.data_file import DataFile
from reportgen.read.storage.endings import Format
from reportgen.read.text.dialect import header_candidates
from reportgen.read.text.json_documents import paths_to_rows
from reportgen.read.text.text_file import TextFile
from reportgen.spec.names import fold

_ROWS, _MOST_TABLES = 200, 12
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?%?|-?inf")

Rows = Sequence[Sequence[str]]


class Table(NamedTuple):
    """Without a `header` or `invented` names, the reader finds the columns by itself."""

    header: Sequence[str] = ()
    invented: Sequence[str] = ()
    sheet: str | None = None
    rows: str | None = None


def find_tables(origin: Origin) -> list[Table]:
    """The longest first. Of several files, it goes by the largest."""
    if not isinstance(origin, FileOrigin):
        return [Table()]
    file = max(origin.files, key=lambda file: file.stamp.size)
    return _tables_in(file)[:_MOST_TABLES] or [Table()]


def _tables_in(file: DataFile) -> list[Table]:
    match format_of(file):
        case Format.DELIMITED:
            lines = TextFile.at(file, None).head().lines[:_ROWS]
            split = [
                _from_first_full_row([row.cells for row in header_candidates(lines, s)]) for s in "\t;|, "
            ]
            # The separator that splits the most lines alike. Commas and spaces lose a tie.
            return [_table(max(split, key=lambda rows: sum(len(row) == len(rows[-1]) for row in rows)), file)]
        case Format.WORKBOOK:
            with open_workbook(file) as book:
                sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in sheet_names(book)]
            tables = []
            for sheet in sorted(filter(lambda sheet: sheet.height, sheets), key=lambda sheet: -sheet.height):
                rows = [list(map(as_text, row)) for _, row in itertools.islice(numbered_rows(sheet), _ROWS)]
                name = sheet.name if len(sheets) > 1 else None
                tables.append(_table(_from_first_full_row(rows), file)._replace(sheet=name))
            return tables
        case Format.JSON:
            return [Table(rows=path) for path in paths_to_rows(file)]
        case Format.NUMPY:
            # The reader will say what is wrong.
            with file.open() as stream, suppress(ValueError, EOFError, BadZipFile):
                if isinstance(array := np.load(stream), np.ndarray) and not array.dtype.names:
                    return [Table(invented=_ordinals(array.shape[1] if array.ndim > 1 else 1))]
    return []


def _table(rows: Rows, file: DataFile) -> Table:
    if not rows:
        return Table()
    if not _has_header(rows):
        return Table(invented=_ordinals(len(rows[0])))
    return Table([*rows[0], *(name for name in file.constants if fold(name) not in map(fold, rows[0]))])


def _ordinals(width: int) -> list[str]:
    """Names for columns that have none. A bare number in a name could be taken for a class."""
    endings = {1: "st", 2: "nd", 3: "rd"}
    return [
        f"{n}{'th' if n % 100 in (11, 12, 13) else endings.get(n % 10, 'th')} column"
        for n in range(1, width + 1)
    ]


def _from_first_full_row(rows: Rows) -> Rows:
    """From the first full row on. Titles fill fewer cells, and a header may lack one, above row names."""
    widths = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = max(statistics.multimode(filter(None, widths)), default=0)
    full = [place for place, width in enumerate(widths) if usual > 1 and width >= max(usual - 1, 2)]
    if not full:
        return []
    table = [row for row in rows[full[0] :] if any(row)]
    is_title = len(table) > 2 and len(table[0]) < len(table[1]) and _has_header(table[1:])
    return table[1:] if is_title else table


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
