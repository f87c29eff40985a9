"""Excel and OpenDocument workbooks."""

import itertools
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any
from xml.etree.ElementTree import ParseError

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from reportgen.problems import InputError, Problem
from reportgen.read.binary.formulas import column_number, first_uncalculated
from reportgen.read.cells import as_text, from_cells
from reportgen.read.header import (
    Candidate,
    Selection,
    check_width,
    count_named,
    likeliest_header,
    select_columns,
)
from reportgen.read.partitions import Block, Fault, Place, Request, places_by_line
from reportgen.read.storage.data_file import DataFile
from reportgen.spec import limits
from reportgen.spec.names import choices, fold, listed, printable, quoted


@contextmanager
def open_workbook(file: DataFile) -> Iterator[CalamineWorkbook]:
    with file.open() as stream:
        try:
            _check_size(stream, file.name)
            stream.seek(0)
            with CalamineWorkbook.from_filelike(stream) as workbook:
                yield workbook
        except (
            CalamineError,
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            RuntimeError,
            UnicodeError,
            ParseError,
        ) as error:
            message = f"this is not a workbook, or it is damaged or has a password ({printable(error, 120)})"
            raise InputError(
                Problem(message, "Open it and save it again, as .xlsx or CSV.", file.name)
            ) from None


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


class WorkbookFile:
    """A workbook can only be read whole, so it is its own single partition."""

    def __init__(self, file: DataFile, request: Request) -> None:
        self._file, self._request = file, request
        with open_workbook(file) as workbook:
            header = self._find_header(workbook)
            selection = select_columns(header.cells, request, file.name, header.line or None, file.constants)
            self._check_formulas(header, selection)
        self._lines: list[int] = []
        cells: dict[int, list[Any]] = {place: [] for place in selection.used}
        for number, row in _rows_under(header, keeps_gaps=request.by_position):
            self._lines.append(number)
            for place, column in cells.items():
                column.append(row[place])
        self.rows, self.header = len(self._lines), selection.header
        self._columns = selection.pick(
            self.rows, lambda p, name: from_cells(cells[p], request.is_numeric(name))
        )

    def partitions(self) -> list["WorkbookFile"]:
        return [self]

    def blocks(self) -> Iterator[Block]:
        yield Block(self._columns, {self._file.path: self.rows}, header=self.header)

    def locate(self, faults: Sequence[Fault]) -> list[Place]:
        return places_by_line(self._file.name, self._lines, faults)

    def _check_formulas(self, header: Candidate, selection: Selection) -> None:
        sheet = header.context
        columns = {sheet.start[1] + place for place in selection.used}
        with self._file.open() as stream:
            cell = first_uncalculated(stream, sheet.name, columns, header.line)
        if cell:
            message = f"the formula in {cell} has never been calculated, so the file does not hold its value"
            mend = "Recalculate and save it in a spreadsheet, or write values in place of formulas."
            raise InputError(Problem(message, mend, self._file.name, cell.row))

    def _find_header(self, workbook: CalamineWorkbook) -> Candidate:
        """The header of the one sheet that has the columns. Its context is that sheet."""
        best: list[Candidate] = []
        most = 0
        has_merges = self._file.path.suffix.lower() != ".ods"
        for name in self._sheets_to_try(workbook):
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=has_merges)
            rows = itertools.islice(numbered_rows(sheet), limits.HEADER_LINES)
            candidates = (Candidate(list(map(as_text, row)), number, sheet) for number, row in rows)
            header = (
                self._given_header(candidates)
                if self._request.given_header
                else likeliest_header(candidates, self._request)
            )
            if header and (named := count_named(header.cells, self._request)) >= most:
                best, most = [*best, header] if named == most else [header], named
        if not best:
            empty = f"the sheet {quoted(self._request.sheet)}" if self._request.sheet else "the workbook"
            raise InputError(Problem(f"{empty} is empty", "Check the step that wrote it.", self._file.name))
        if len(best) > 1 and most >= max(
            len(self._request.required) + bool(self._request.key and self._request.optional), 1
        ):
            message = f"several sheets have the columns: {listed(header.context.name for header in best)}"
            raise InputError(Problem(message, "Say which in the dataset's `sheet`.", self._file.name))
        return best[0]

    def _given_header(self, rows: Iterator[Candidate]) -> Candidate | None:
        """The spec's names, as if they stood above the first row, unless that row repeats them."""
        names = self._request.given_header
        if (first := next(rows, None)) is None:
            return None
        check_width(self._request, len(first.cells), self._file.name, first.line)
        is_repeated = list(map(fold, first.cells)) == list(map(fold, names))
        return Candidate(names, first.line if is_repeated else first.line - 1, first.context)

    def _sheets_to_try(self, workbook: CalamineWorkbook) -> list[str]:
        wanted = self._request.sheet
        if wanted is None:
            return sheet_names(workbook)
        matches = [name for name in workbook.sheet_names if fold(name) == fold(wanted)]
        if not matches:
            mend = choices(wanted, workbook.sheet_names)
            raise InputError(Problem(f"there is no sheet {quoted(wanted)}", mend, self._file.name))
        return matches
