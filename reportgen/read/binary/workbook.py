"""Excel and OpenDocument workbooks."""

import itertools
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from python_calamine import (
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from reportgen.problems import InputError, Problem
from reportgen.read.binary.formulas import column_number, first_uncalculated, holds
from reportgen.read.cells import as_text
from reportgen.read.header import Candidate, Selection, check_width, likeliest_header, select_columns
from reportgen.read.libraries import refusing
from reportgen.read.partitions import Held, Request
from reportgen.read.storage.data_file import DataFile
from reportgen.spec import limits
from reportgen.spec.names import choices, fold, listed, quoted

_DAYS_FROM_1900_TO_1904 = 1_462
# By a workbook's part, how it says that its days count from 1904. In .xlsb that is bit 0 of BrtWbProp.
_FROM_1904 = {
    "xl/workbook.xml": re.compile(rb"""date1904=["'](1|true)"""),
    "xl/workbook.bin": re.compile(rb"\x99\x01[\x0c-\x7f][%b]" % re.escape(bytes(range(1, 256, 2)))),
    "content.xml": re.compile(rb"<table:null-date [^>]{0,60}1904-01-01"),
}
# The record Date1904, set, and the start of CalcPrecision, which follows it.
_XLS_FROM_1904 = b"\x22\x00\x02\x00\x01\x00\x0e\x00\x02\x00"


@contextmanager
def open_workbook(file: DataFile) -> Iterator[CalamineWorkbook]:
    message = "this is not a workbook, or it is damaged or has a password"
    with file.open() as stream, refusing(file.name, message, "Open it and save it again, as .xlsx or CSV."):
        _check_size(stream, file.name)
        stream.seek(0)
        with CalamineWorkbook.from_filelike(stream) as workbook:
            yield workbook


def _check_size(workbook: IO[bytes], name: str) -> None:
    """A sheet is held in memory as one rectangle, so a stray cell in a far corner could take gigabytes."""
    if not zipfile.is_zipfile(workbook):
        return
    with zipfile.ZipFile(workbook) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.WORKBOOK_BYTES:
            message = f"unpacked, the workbook is larger than the limit of {limits.WORKBOOK_BYTES:,} bytes"
            raise InputError(Problem(message, "Save the data as CSV or Parquet.", name))
        for part in archive.namelist():
            with archive.open(part) as stream:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', stream.read(4096))
            if corner and (column_number(corner[1].decode()) + 1) * int(corner[2]) > limits.SHEET_CELLS:
                cell = (corner[1] + corner[2]).decode()
                message = (
                    f"a sheet reaches to {cell}, which is more than the limit of {limits.SHEET_CELLS:,} cells"
                )
                raise InputError(Problem(message, "Delete the stray cells, or save the data as CSV.", name))


def numbered_rows(sheet: Any) -> Iterator[tuple[int, list[Any]]]:
    """The rows that hold anything, with the numbers that the spreadsheet shows."""
    # An error such as #N/A would otherwise read as a blank, and a row of them would vanish uncounted.
    for number, row in enumerate(sheet.iter_rows(preserve_errors=True) if sheet.start else (), 1):
        if CellError in map(type, row):
            yield number, [cell.value if isinstance(cell, CellError) else cell for cell in row]
        elif any(not isinstance(cell, str) or cell.strip() for cell in row):
            yield number, row


def _rows_under(header: Candidate, keeps_gaps: bool) -> Iterator[tuple[int, list[Any]]]:
    """A cell that is merged down several rows belongs to each of them."""
    sheet = header.context
    merged: dict[int, list[tuple[int, int]]] = {}
    with suppress(MergedCellsNotSupported):
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            merged.setdefault(top + 1, []).append((left - sheet.start[1], bottom + 1))
    carried: dict[int, tuple[Any, int]] = {}
    previous = header.line
    for number, row in numbered_rows(sheet):
        if number > header.line:
            yield from ((empty, [""] * len(row)) for empty in range(previous + 1, number) if keeps_gaps)
            previous = number
            carried |= {
                place: (row[place], last) for place, last in merged.get(number, ()) if 0 <= place < len(row)
            }
            for place, (cell, last) in carried.items():
                if number <= last:
                    row[place] = cell
            yield number, row


def sheet_names(workbook: CalamineWorkbook) -> list[str]:
    return [
        sheet.name
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]


def open_sheet(file: DataFile, request: Request) -> Held:
    """The wanted columns of the one sheet that has them."""
    with open_workbook(file) as workbook:
        header = _find_header(workbook, file, request)
        selection = select_columns(header.cells, request, file.name, header.line or None, file.constants)
        _check_formulas(file, header, selection)
        dates = {place for name in request.dates for place in selection.places.get(name, ())}
        dates_from_1904 = dates if dates and _counts_from_1904(file) else set()
    lines: list[int] = []
    cells: dict[int, list[Any]] = {place: [] for place in selection.used}
    for number, row in _rows_under(header, keeps_gaps=request.by_position or selection.keeps_empty_rows):
        lines.append(number)
        for place, column in cells.items():
            column.append(row[place])
    for place in dates_from_1904:
        cells[place] = list(map(_counted_from_1900, cells[place]))
    return Held.of_file(file, selection.header, selection.pick(len(lines), cells.__getitem__), lines)


def _counts_from_1904(file: DataFile) -> bool:
    """Whether serial numbers start in 1904, as in workbooks from old Macs. calamine does not say."""
    with file.open() as stream:
        if not zipfile.is_zipfile(stream):
            stream.seek(0)
            return _XLS_FROM_1904 in stream.read()
        with zipfile.ZipFile(stream) as archive:
            parts = _FROM_1904.keys() & set(archive.namelist())
            return any(holds(archive, part, _FROM_1904[part]) for part in parts)


def _counted_from_1900(cell: Any) -> Any:
    """A serial number has five digits, which no year, month or day written as a number has."""
    is_serial = isinstance(cell, int | float) and 10_000 <= cell < 100_000
    return cell + _DAYS_FROM_1900_TO_1904 if is_serial else cell


def _check_formulas(file: DataFile, header: Candidate, selection: Selection) -> None:
    sheet = header.context
    columns = {sheet.start[1] + place for place in selection.used}
    with file.open() as stream:
        cell = first_uncalculated(stream, sheet.name, columns, header.line)
    if cell:
        message = f"the formula in {cell} has never been calculated, so the file does not hold its value"
        mend = "Recalculate and save it in a spreadsheet, or write values in place of formulas."
        raise InputError(Problem(message, mend, file.name, cell.row))


def _find_header(workbook: CalamineWorkbook, file: DataFile, request: Request) -> Candidate:
    """The header of the one sheet that has the columns. Its context is that sheet."""
    best: list[Candidate] = []
    most = 0
    has_merges = file.path.suffix.lower() != ".ods"
    for name in _sheets_to_try(workbook, file, request):
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=has_merges)
        rows = itertools.islice(numbered_rows(sheet), limits.HEADER_LINES)
        candidates = (Candidate(list(map(as_text, row)), number, sheet) for number, row in rows)
        header = (
            _given_header(candidates, file, request)
            if request.given_header
            else likeliest_header(candidates, request)
        )
        if header and (named := request.count_in(header.cells)) >= most:
            best, most = [*best, header] if named == most else [header], named
    if not best:
        empty = f"the sheet {quoted(request.sheet)}" if request.sheet else "the workbook"
        raise InputError(Problem(f"{empty} is empty", "Check the step that wrote it.", file.name))
    if len(best) > 1 and most >= max(len(request.required) + bool(request.key and request.optional), 1):
        message = f"several sheets have the columns: {listed(header.context.name for header in best)}"
        raise InputError(Problem(message, "Say which in the dataset's `sheet`.", file.name))
    return best[0]


def _given_header(rows: Iterator[Candidate], file: DataFile, request: Request) -> Candidate | None:
    """The spec's names, as if they stood above the first row, unless that row repeats them."""
    names = request.given_header
    if (first := next(rows, None)) is None:
        return None
    check_width(request, len(first.cells), file.name, first.line)
    is_repeated = list(map(fold, first.cells)) == list(map(fold, names))
    return Candidate(names, first.line if is_repeated else first.line - 1, first.context)


def _sheets_to_try(workbook: CalamineWorkbook, file: DataFile, request: Request) -> list[str]:
    wanted = request.sheet
    if wanted is None:
        return sheet_names(workbook)
    matches = [name for name in workbook.sheet_names if fold(name) == fold(wanted)]
    if not matches:
        mend = choices(wanted, workbook.sheet_names)
        raise InputError(Problem(f"there is no sheet {quoted(wanted)}", mend, file.name))
    return matches
