"""Tables, which templates fill and `templates/parts.html` draws."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from string import ascii_lowercase
from typing import NamedTuple, Self

from reportgen.present import numbers
from reportgen.present.colours import tint
from reportgen.present.grammar import capital
from reportgen.present.text import sentence_of, tidy
from reportgen.results.conclusions import Severity
from reportgen.results.rows import Row

ZERO_WIDTH_SPACE = "\u200b"
# In the width of a digit: the page, a cell's padding, and the longest word that is kept whole.
LETTERS_ACROSS, PADDING, LONGEST_WORD = 116, 1.9, 21
# The widest that a title or a cell makes its column. Anything longer wraps.
WIDEST_TITLE, WIDEST_CELL = 10, 44
# The least that a forest's strips need for their scale to be read.
NARROWEST_BARS = 17
NARROWEST_SQUEEZED = 12
# Titles are bold, and these letters are wider than a digit by about a third.
BOLD, WIDE = 1.06, re.compile("[A-Zmw%]")
# The style of a figure that a finding singles out.
MARKS: dict[Severity, str] = {"concern": "fail strong", "note": "strong", "none": ""}
BREAKS = re.compile(f"<[^>]*>|[ \n{ZERO_WIDTH_SPACE}]")


@dataclass
class Cell:
    text: str = ""
    # Set smaller, after the text: usually an interval.
    detail: str = ""
    # Becomes a footnote of the table.
    note: str | None = None
    style: str = ""
    # The counts behind a share, set last.
    fraction: str = ""


Entry = Cell | Row | str | None | Iterable["Entry"]


class Column(NamedTuple):
    title: str
    # Relative to the other columns. With 0, `Table.of` gives it as many letters as it holds.
    width: float = 0
    # "number", "bars" for the strips of a forest plot, or "text".
    style: str = "number"


Title = Column | str | None | Iterable["Title"]


def text_column(title: str, width: float = 0, style: str = "text") -> Column:
    """A column of words, which templates know as `Text`."""
    return Column(title, width, style)


class Line(NamedTuple):
    """A row of a table. A single cell is a heading across all the columns."""

    cells: list[Cell]
    style: str
    # The row of a forest plot that belongs to it.
    key: str | None = None


def line(*entries: Entry, style: str = "", key: str | None = None) -> Line:
    """Text and rows of results become cells, a list gives several, and None gives none."""
    return Line(list(_cells(entries)), style, key)


@dataclass
class Table:
    caption: str = ""
    remark: str = ""
    # "stacked" sets each cell's detail below its text, and "tall" its fraction; "small" shrinks the type;
    # with "cards", each line becomes a block of its own on a phone.
    style: str = ""
    columns: list[Column] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)

    @classmethod
    def of(
        cls,
        caption: str,
        titles: Iterable[Title],
        lines: Iterable[Line | Entry],
        remark: str = "",
        style: str = "",
    ) -> Self:
        """A whole table, each column as wide as what it holds. A list of titles gives several columns."""
        filled = [entry if isinstance(entry, Line) else line(entry) for entry in lines]
        table = cls(tidy(caption), tidy(remark), style, lines=filled)
        for place, column in enumerate(_columns(titles)):
            table.column(column.title, column.width or table._letters_in(place, column.title), column.style)
        return table

    def _letters_in(self, place: int, title: str) -> float:
        is_stacked, is_tall = "stacked" in self.style, "tall" in self.style
        widest = min(len(sentence_of(title)), WIDEST_TITLE * 1.0)
        for cell in (line.cells[place] for line in self.lines if len(line.cells) > 1):
            text, detail, counts = (
                len(sentence_of(part)) for part in (cell.text, cell.detail, cell.fraction)
            )
            figure = max(text, 0.8 * detail) if is_stacked else text + 0.9 * detail
            widest = max(widest, figure if is_tall else figure + 0.8 * counts)
        return min(widest, WIDEST_CELL) + PADDING

    def column(self, title: str, width: float = 1, style: str = "number") -> None:
        """The first column heads the lines, so it is always text."""
        self.columns.append(Column(title, width, style if self.columns else "text"))

    def line(self, *entries: Entry, style: str = "") -> None:
        self.lines.append(line(*entries, style=style))

    @property
    def column_styles(self) -> list[str]:
        """Estimates followed by intervals of uneven length line up only on the left."""
        ragged = {place for line in self.lines for place, cell in enumerate(line.cells) if cell.detail}
        return [
            "apart"
            if column.style == "number" and place in ragged and "stacked" not in self.style
            else column.style
            for place, column in enumerate(self.columns)
        ]

    @property
    def widths(self) -> list[float]:
        """In percent. They are fixed on paper, so a column takes others' room rather than break a word."""
        page = LETTERS_ACROSS * (1.07 if "small" in self.style else 1)
        least = [(BOLD * _unbroken(column.title, "") + PADDING) / page for column in self.columns]
        for place, column in enumerate(self.columns):
            if column.style == "bars":
                least[place] = NARROWEST_BARS / page
        for line in self.lines:
            for place, cell in enumerate(line.cells if len(line.cells) > 1 else ()):
                detail = "" if "glossed" in cell.style else cell.detail
                letters = _unbroken(cell.text, detail) + (0.7 if cell.note else 0)
                least[place] = max(least[place], (letters + PADDING) / page)
        # In a crowded table the names wrap and the strips shrink, so that no figure has to.
        for place, column in enumerate(self.columns):
            if column.style in ("text", "bars"):
                least[place] -= max(min(sum(least) - 1, least[place] - NARROWEST_SQUEEZED / page), 0)
        total = sum(column.width for column in self.columns)
        spare = [
            max(column.width / total - need, 0) for column, need in zip(self.columns, least, strict=True)
        ]
        kept = max(1 - sum(least), 0) / (sum(spare) or 1)
        shares = [need + kept * room for need, room in zip(least, spare, strict=True)]
        # They add up to just under 100: WeasyPrint moves a table that is any too wide from page 1 to page 2.
        return [math.floor(9999 * share / sum(shares)) / 100 for share in shares]

    @property
    def footnotes(self) -> dict[str, str]:
        """The letter of each distinct note."""
        notes = dict.fromkeys(cell.note for line in self.lines for cell in line.cells if cell.note)
        return {note: ascii_lowercase[place % 26] * (1 + place // 26) for place, note in enumerate(notes)}


@dataclass
class Matrix:
    """A confusion matrix. One more column than `predicted` names holds the classes that are not shown."""

    actual: Sequence[str]
    predicted: Sequence[str]
    # Axes: actual class, predicted class.
    counts: Sequence[Sequence[float]]
    colour: str
    tags: Sequence[Sequence[str]] = ()

    @property
    def is_whole(self) -> bool:
        return len(self.counts[0]) == len(self.predicted)

    @cached_property
    def texts(self) -> list[list[str]]:
        """Each line's counts and total, then those of the columns' totals. As printed, they add up."""
        places = numbers.places_of_counts(self.counts)
        units = [numbers.apportioned(counts, places) for counts in self.counts]
        units.append([sum(column) for column in zip(*units, strict=True)])
        return [[numbers.in_places(count, places) for count in (*counts, sum(counts))] for counts in units]

    @property
    def is_narrow(self) -> bool:
        """Whether it fits a third of the page without breaking a word or a count."""
        words = [word for name in self.predicted for word in name.split()]
        longest = max(map(len, words), default=0)
        return len(words) <= 6 and longest <= 9 and len(self.texts[-1][-1]) <= 7

    def shade(self, actual: int, predicted: int) -> str:
        counts = self.counts[actual]
        return tint(self.colour, 0.04 + 0.38 * counts[predicted] / (sum(counts) or 1))


def estimate_cell(row: Row, style: str = "", apart_from: Sequence[float] = (), table: str = "") -> Cell:
    """The figure alone; if it is undefined, with the reason as a footnote."""
    if row.value is not None:
        note = f"{capital(row.note)}." if row.note else None
        return Cell(numbers.figure(row, apart_from, table), note=note, style=style)
    if row.note:
        return Cell(numbers.UNDEFINED, note=f"Undefined: {row.note}.", style="muted undefined")
    return Cell("–", style="muted")


def interval_cell(
    row: Row, style: str = "", apart_from: Sequence[float] = (), table: str = "", fraction: str = ""
) -> Cell:
    cell = estimate_cell(row, style, apart_from, table)
    limits = numbers.interval(row, apart_from, table)
    cell.detail = f"({limits})" if limits else ""
    cell.fraction = fraction
    return cell


def fraction(part: float, whole: float) -> str:
    """`46/50`. A long one may break after the stroke."""
    gap = ZERO_WIDTH_SPACE if whole >= 100_000 else ""
    return f"{numbers.count(part)}/{gap}{numbers.count(whole)}"


def _unbroken(text: str, detail: str) -> float:
    """The width of the longest piece that cannot be broken. An interval is small, and has narrow signs."""
    longest = max(len(word) + len(WIDE.findall(word)) / 3 for word in BREAKS.split(text))
    return max(min(0.97 * longest, LONGEST_WORD), 0.78 * len(detail))


def _columns(titles: Iterable[Title]) -> Iterator[Column]:
    for title in titles:
        if isinstance(title, Column):
            yield title
        elif isinstance(title, str):
            yield Column(title)
        # In a template, a title whose `if` does not hold is an empty iterable.
        elif title is not None:
            yield from _columns(title)


def _cells(entries: Iterable[Entry]) -> Iterator[Cell]:
    for entry in entries:
        if isinstance(entry, Cell):
            yield entry
        elif isinstance(entry, Row):
            yield interval_cell(entry)
        elif isinstance(entry, str):
            yield Cell(entry)
        elif entry is not None:
            yield from _cells(entry)
