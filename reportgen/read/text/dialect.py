"""How a delimited file is laid out. The spec names the columns, so this is found and need not be guessed."""

import csv
import io
import itertools
import re
import statistics
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from reportgen.problems import InputError, Problem
from reportgen.read.header import Candidate, Selection, check_width, likeliest_header, select_columns
from reportgen.read.partitions import DecimalMark, Request
from reportgen.read.storage.data_file import DataFile
from reportgen.read.text.quoting import Quoting
from reportgen.read.text.row_names import has_row_names
from reportgen.read.values.numbers import decimal_mark_in
from reportgen.spec import limits
from reportgen.spec.names import fold

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = ",;\t|"
_LINES_IN_A_HEADER = 50
_SAMPLE_LINES = 100


# A cell may hold a whole document, and the default limit is 128 KB.
csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Dialect:
    quoting: Quoting
    # Arrow's parser allows no spaces before a quoted cell, and no more than one between cells.
    is_padded: bool
    header_lines: int
    selection: Selection
    # Most rows have `width` cells. Those after the first `named_width` have no heading.
    width: int
    named_width: int
    heading_width: int
    decimal: DecimalMark | None

    @property
    def separator(self) -> str:
        return self.quoting.separator


def split_rows(lines: Iterable[str], separator: str) -> "Reader":
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def is_empty(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip()


def header_candidates(lines: Sequence[str], separators: str = _SEPARATORS) -> Iterator[Candidate]:
    """Each line as each separator splits it. The context is the separator and the header's last line."""
    for index, line in enumerate(lines[: limits.HEADER_LINES]):
        below = lines[index + 1 : index + _LINES_IN_A_HEADER]
        if _is_numpy_header(line, below):
            line = line[2:]
        present = sorted((s for s in separators if s in line), key=line.count, reverse=True)
        for separator in present or separators[0]:
            rows = split_rows([line, *below], separator)
            yield Candidate(next(rows, []), index + 1, (separator, index + rows.line_num))


def _is_numpy_header(line: str, below: Sequence[str]) -> bool:
    """numpy.savetxt puts "# " before the header. But a column may be called "#" or "# of visits"."""
    if not line.startswith("# ") or not below or below[0].startswith("#"):
        return False
    is_spaced = not any(separator in line for separator in _SEPARATORS)
    if is_spaced:
        return len(line.split()) != len(below[0].split())
    return bool(re.match(rf"# [^\s{_SEPARATORS}]+ ?[{_SEPARATORS}]", line))


def find_dialect(lines: Sequence[str], request: Request, file: DataFile) -> Dialect:
    header = (
        _given_header(lines, request, file) if request.given_header else _find_header(lines, request, file)
    )
    selection = select_columns(header.cells, request, file.name, header.line, file.constants)
    separator, header_lines = header.context
    # The second half of a line end written as \r\r\n is not an empty row.
    header_lines += "".join(lines[max(header_lines - 1, 0) : header_lines + 1]).endswith("\r\r\n")
    body = "".join(lines[header_lines : header_lines + _SAMPLE_LINES])
    if lines[header.line - 1].startswith("# ") and separator not in body:
        # numpy.savetxt writes the header as it was typed, whatever separates the numbers.
        separator = _separator_for(body, len(header.cells)) or separator
    padding = "  " if separator == " " else f'{re.escape(separator)} +"[^"]'
    is_padded = bool(re.search(padding, body))
    quoting = Quoting(separator, is_padded).learn(body.encode())
    sample = _sample(body, quoting)
    width = statistics.mode(map(len, sample)) if sample else len(header.cells)
    sample = [cells for cells in sample if len(cells) == width]
    shift = int(width == len(header.cells) + 1 and has_row_names(sample, body, separator, selection, request))
    selection = selection.moved(lambda place: place + shift)
    places = [place for place, name in selection.used.items() if name in request.numbers and place < width]
    mark = request.decimal or decimal_mark_in(cells[place] for cells in sample for place in places)
    return Dialect(
        quoting=quoting,
        is_padded=is_padded,
        header_lines=header_lines,
        selection=selection,
        width=width,
        named_width=shift
        + max((place for place, cell in enumerate(header.cells, 1) if cell.strip()), default=0),
        heading_width=shift + len(header.cells),
        # Semicolons are what spreadsheets write where the comma is the decimal mark.
        decimal=mark or (None if separator == ";" else "point"),
    )


def _find_header(lines: Sequence[str], request: Request, file: DataFile) -> Candidate:
    header = likeliest_header(header_candidates(lines), request)
    # Spaces come last, since a title may well mention the columns.
    if header and not request.count_in(header.cells):
        spaced = likeliest_header(header_candidates(lines, " "), request)
        # A file that a pattern or a join reads may have only one of the columns that are known so far.
        is_convincing = spaced and request.count_in(spaced.cells) >= (1 if len(header.cells) == 1 else 2)
        header = spaced if is_convincing else header
    if header is None:
        raise InputError(
            Problem("the file has no header", "Put the columns' names above the rows.", file.name, 1)
        )
    return header


def _given_header(lines: Sequence[str], request: Request, file: DataFile) -> Candidate:
    """The spec's names, and the separator that gives the rows as many cells."""
    names = request.given_header
    skipped = sum(1 for _ in itertools.takewhile(re.compile(r"(# |\s*$)").match, lines))
    body = "".join(lines[skipped : skipped + _SAMPLE_LINES])
    present = [s for s in _SEPARATORS if s in body and not (s == "," and request.decimal == "comma")]
    separator = _separator_for(body, len(names)) if len(names) > 1 else (present or ["\t"])[0]
    separator = separator or max(present, key=body.count, default=" ")
    sample = _sample(body, Quoting(separator))
    if sample and len(names) not in _usual_widths(sample):
        check_width(request, _usual_widths(sample)[0], file.name, skipped + 1)
    is_repeated = bool(sample) and list(map(fold, sample[0])) == list(map(fold, names))
    return Candidate(names, min(skipped + 1, len(lines)), (separator, skipped + is_repeated))


def _separator_for(body: str, width: int) -> str | None:
    """The separator that gives rows this many cells. Commas come late, as they may be decimal marks."""
    for separator in "\t;|, ":
        if separator in body and (sample := _sample(body, Quoting(separator))):
            if width in _usual_widths(sample):
                return separator
            if separator in "\t;|" and max(_usual_widths(sample)) > 1:
                return None
    return None


def _usual_widths(sample: list[list[str]]) -> range:
    """How many columns the rows may have, given that a separator may trail."""
    width = statistics.mode(map(len, sample))
    filled = (max(p for p, cell in enumerate(row, 1) if cell.strip()) for row in sample if len(row) == width)
    return range(max(filled), width + 1)


def _sample(body: str, quoting: Quoting) -> list[list[str]]:
    lines = io.StringIO(quoting.with_doubled_quotes(body.encode()).decode(), newline="")
    return [cells for cells in split_rows(lines, quoting.separator) if not is_empty(cells)]
