"""Finds formulas that no spreadsheet has calculated. They would be read as a blank or 0."""

import re
import zipfile
from collections.abc import Iterator
from typing import IO, NamedTuple
from xml.etree import ElementTree

_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_READ_BYTES = 1 << 22


class SheetCell(NamedTuple):
    """Columns are counted from 0, and rows as the spreadsheet shows them."""

    row: int
    column: int

    def __str__(self) -> str:
        letters, rest = "", self.column + 1
        while rest:
            rest, letter = divmod(rest - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"{letters}{self.row}"


def column_number(letters: str) -> int:
    return sum((ord(letter) - ord("@")) * 26**power for power, letter in enumerate(letters[::-1])) - 1


def first_uncalculated(
    workbook: IO[bytes], sheet: str, columns: set[int], header_row: int
) -> SheetCell | None:
    """The first such cell in these columns, below the header."""
    if not zipfile.is_zipfile(workbook):
        return None
    with zipfile.ZipFile(workbook) as archive:
        if "xl/workbook.xml" in archive.namelist():
            cells = _in_excel(archive, sheet, header_row)
        elif "content.xml" in archive.namelist():
            cells = _in_open_document(archive, sheet)
        else:
            return None
        return min((cell for cell in cells if cell.column in columns and cell.row > header_row), default=None)


def holds(archive: zipfile.ZipFile, part: str, pattern: re.Pattern[bytes]) -> bool:
    """Whether a part of the workbook has this pattern, which is much quicker to tell than to parse it."""
    with archive.open(part) as stream:
        text = b""
        while more := stream.read(_READ_BYTES):
            if pattern.search(text := text[-128:] + more):
                return True
    return False


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _attributes(element: ElementTree.Element) -> dict[str, str]:
    return {_local(name): value for name, value in element.items()}


def _in_excel(archive: zipfile.ZipFile, sheet: str, header_row: int) -> Iterator[SheetCell]:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    link = next(
        _attributes(entry)["id"] for entry in book.iterfind(".//{*}sheet") if entry.get("name") == sheet
    )
    target = next(entry.attrib["Target"] for entry in links if entry.get("Id") == link)
    part = target.lstrip("/") if target.startswith(("/", "xl/")) else f"xl/{target}"
    if not holds(archive, part, _FORMULA):
        return
    # XlsxWriter stores 0 for a result that it was not given, and asks for a calculation on opening.
    is_stale = any(entry.get("fullCalcOnLoad") in ("1", "true") for entry in book.iterfind("{*}calcPr"))
    zeros: dict[int, SheetCell] = {}
    calculated: set[int] = set()
    for cell, result in _excel_formulas(archive, part):
        if result is None:
            yield cell
        elif cell.row > header_row and result == "0":
            zeros.setdefault(cell.column, cell)
        elif cell.row > header_row:
            calculated.add(cell.column)
    yield from (cell for column, cell in zeros.items() if is_stale and column not in calculated)


def _excel_formulas(archive: zipfile.ZipFile, part: str) -> Iterator[tuple[SheetCell, str | None]]:
    """Each formula's cell and stored result. A row or cell that states no place follows the one before."""
    row = 0
    with archive.open(part) as stream:
        for _, element in ElementTree.iterparse(stream):
            if not element.tag.endswith("}row"):
                continue
            row, column = int(element.get("r") or row + 1), -1
            for cell in element:
                letters = cell.get("r", "").rstrip("0123456789")
                column = column_number(letters) if letters else column + 1
                children = {_local(child.tag): child.text for child in cell}
                if "f" in children:
                    is_text = cell.get("t") in ("str", "inlineStr")
                    yield SheetCell(row, column), children.get("v") or ("" if is_text else None)
            element.clear()


def _in_open_document(archive: zipfile.ZipFile, sheet: str) -> Iterator[SheetCell]:
    if not holds(archive, "content.xml", re.compile(rb":formula=")):
        return
    row, is_wanted = 1, False
    with archive.open("content.xml") as stream:
        for event, element in ElementTree.iterparse(stream, ("start", "end")):
            if event == "start" and element.tag.endswith("}table"):
                row, is_wanted = 1, _attributes(element).get("name") == sheet
            elif event == "end" and element.tag.endswith("}table-row"):
                column = 0
                for cell in element if is_wanted else ():
                    attributes = _attributes(cell)
                    if "formula" in attributes and "value-type" not in attributes and not len(cell):
                        yield SheetCell(row, column)
                    column += int(attributes.get("number-columns-repeated", 1))
                row += int(_attributes(element).get("number-rows-repeated", 1))
                element.clear()
