"""The tables of the printed page, as styled text. Taken from the page, they follow its theme and `omit`."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html.parser import HTMLParser
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from reportgen.present.text import SPACES, is_wide, plain

# The type's size in points, and in digits of that size the width of the page and of a cell's padding.
POINTS, _PAGE, _PADDING = 9, 106, 2.2
# A longer word, such as a hash, is broken rather than given a wider column.
LONGEST_WORD = 24
_HIGHLIGHT = "FCE8B2"
_EMPTY_ELEMENTS = {"br", "col", "hr", "img", "input", "link", "meta", "wbr"}


class Run(NamedTuple):
    """A stretch of text in one style. A new line is a run of its own."""

    text: str = ""
    is_bold: bool = False
    is_italic: bool = False
    is_raised: bool = False
    is_red: bool = False


class PrintedCell(NamedTuple):
    runs: list[Run]
    span: int
    align: str
    # The background as RRGGBB, if it has one.
    fill: str | None


class PrintedRow(NamedTuple):
    cells: list[PrintedCell]
    has_rule_above: bool


@dataclass(frozen=True)
class PrintedTable:
    # The title of its section, or nothing on page 1.
    section: str
    caption: list[Run]
    head: list[PrintedRow]
    body: list[PrintedRow]
    notes: list[Run]
    # Each column's share of the page's width, and the type's size in points.
    widths: list[float]
    points: float


def tables_in(html: str) -> list[PrintedTable]:
    parser = _TreeParser()
    parser.feed(html)
    parents = {child: parent for parent in parser.root.iter() for child in parent}
    tables, section, heading = [], "", ""
    for element in parser.root.iter():
        if element.tag in ("h1", "h2", "h3"):
            heading = text_of(_runs(element))
            section = heading if element.tag == "h2" else section
        elif element.tag == "table" and element.find(".//tr") is not None:
            tables.append(_table(element, parents[element], section, heading))
    return tables


def text_of(runs: list[Run]) -> str:
    return "".join(run.text for run in runs)


class _TreeParser(HTMLParser):
    """Leaves out the strips of forest plots, and what is said of them. A theme may leave elements open."""

    def __init__(self) -> None:
        super().__init__()
        self.root = Element("html")
        self._open = [self.root]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        element = SubElement(self._open[-1], tag, {name: value or "" for name, value in attrs})
        if "bars" in _classes(element) or tag in ("svg", "slot", "style", "script"):
            self._open[-1].remove(element)
        if tag not in _EMPTY_ELEMENTS:
            self._open.append(element)

    def handle_endtag(self, tag: str) -> None:
        if depths := [depth for depth, element in enumerate(self._open) if depth and element.tag == tag]:
            del self._open[depths[-1] :]

    def handle_data(self, data: str) -> None:
        SubElement(self._open[-1], "#text").text = data


def _classes(element: Element) -> set[str]:
    return set(element.get("class", "").split())


def _table(table: Element, frame: Element, section: str, heading: str) -> PrintedTable:
    """Its caption and notes are beside it in its `frame`. The `heading` above will do for a caption."""

    def paragraph(name: str) -> list[Run]:
        return next((_runs(child) for child in frame if name in _classes(child)), [])

    is_stacked = "stacked" in _classes(frame)
    in_head = table.findall("thead/tr")
    head = [_row(row, is_stacked) for row in in_head]
    body = [_row(row, is_stacked) for row in table.iter("tr") if row not in in_head]
    count = max((sum(cell.span == 1 for cell in row.cells) for row in head + body), default=1) or 1
    # A heading across the table still counts the columns that were left out.
    body = [
        row._replace(cells=[row.cells[0]._replace(span=count, align="left")]) if len(row.cells) == 1 else row
        for row in body
    ]
    caption = paragraph("caption") or [Run(heading)]
    printed = PrintedTable(section, caption, head, body, paragraph("remark"), [1.0] * count, POINTS)
    return _fitted(printed)


def _row(row: Element, is_stacked: bool) -> PrintedRow:
    is_bold = bool(_classes(row) & {"strong", "group"})
    cells: list[PrintedCell] = []
    for cell in (child for child in row if child.tag in ("th", "td")):
        classes, span = _classes(cell), cell.get("colspan", "")
        align = "left" if classes & {"text", "apart"} or not cells else "right"
        runs = _runs(cell, Run(is_bold=is_bold), is_stacked or "glossed" in classes)
        columns = int(span) if span.isdecimal() else 1
        cells.append(PrintedCell(runs, columns, "center" if columns > 1 else align, _fill(cell)))
    return PrintedRow(cells, bool(_classes(row) & {"ruled", "total", "group"}))


def _fill(cell: Element) -> str | None:
    if "fooled" in _classes(cell):
        return _HIGHLIGHT
    shade = re.search(r"background: ?#([0-9a-fA-F]{6})", cell.get("style", ""))
    return shade[1].upper() if shade else None


def _runs(element: Element, style: Run = Run(), is_stacked: bool = False) -> list[Run]:  # noqa: B008
    """The element's text as a browser spaces it. In a stacked cell, each detail starts a line."""
    runs: list[Run] = []
    for run in _pieces(element, style, is_stacked):
        if not runs or runs[-1].text.endswith((" ", "\n")):
            run = run._replace(text=run.text.lstrip(" ") if runs else run.text.lstrip(" \n"))
        if runs and run.text == "\n":
            runs[-1] = runs[-1]._replace(text=runs[-1].text.rstrip(" "))
        if run.text:
            runs.append(run)
    return [*runs[:-1], *(last._replace(text=last.text.rstrip(" \n")) for last in runs[-1:])]


def _pieces(element: Element, style: Run, is_stacked: bool) -> Iterator[Run]:
    tag, classes = element.tag, _classes(element)
    style = Run(
        is_bold=style.is_bold or tag in ("b", "strong") or "strong" in classes,
        is_italic=style.is_italic or tag in ("i", "em"),
        is_raised=style.is_raised or tag == "sup",
        is_red=style.is_red or "fail" in classes,
    )
    if tag == "br" or (tag == "small" and is_stacked):
        yield Run("\n")
    if element.text:
        text = plain(SPACES.sub(" ", element.text)).replace("\u200b", "")
        # An interval is kept on one line.
        yield style._replace(
            text=text.replace(" ", "\xa0") if re.fullmatch(r"\(\S+ to \S+\)", text) else text
        )
    for child in element:
        yield from _pieces(child, style, is_stacked)


def _fitted(table: PrintedTable) -> PrintedTable:
    """Each column gets room for its longest word, and then for its longest line if the page allows."""
    least, most = [_PADDING] * len(table.widths), [_PADDING] * len(table.widths)
    for row in table.head + table.body:
        for place, cell in enumerate(row.cells if len(row.cells) == len(least) else ()):
            text = text_of(cell.runs)
            word = min(max(map(_width, re.split("[ \n]", text))), LONGEST_WORD)
            least[place] = max(least[place], word + _PADDING)
            most[place] = max(most[place], max(map(_width, text.split("\n"))) + _PADDING)
    page = max(_PAGE, sum(least))
    share = min((page - sum(least)) / (sum(most) - sum(least) or 1), 1)
    widths = [(need + share * (wish - need)) / page for need, wish in zip(least, most, strict=True)]
    # What room is left allows for a wider font, and keeps the notes from being a narrow strip.
    stretch = min(max(1.25, 0.6 / sum(widths) if table.notes else 0), 1 / sum(widths))
    widths = [math.floor(1000 * stretch * width) / 1000 for width in widths]
    return replace(table, widths=widths, points=max(int(2 * POINTS * _PAGE / page) / 2, 1))


def _width(text: str) -> float:
    """In digits, roughly."""
    broad = sum(letter.isupper() or letter in "%mw−" for letter in text)
    return len(text) + 0.5 * broad + sum(map(is_wide, text))
