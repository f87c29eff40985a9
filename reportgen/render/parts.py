"""What sections are made of. Each part has a macro of the same name in `templates/parts.html`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import ClassVar, NamedTuple

from reportgen.render.charts.layout import Picture


@dataclass
class Text:
    macro: ClassVar[str] = "text"
    paragraphs: Sequence[str]


class Bar(NamedTuple):
    """An estimate, its interval and a line to judge it by, in percent of the cell's width."""

    value: float
    lower: float
    upper: float
    mark: float | None
    colour: str


@dataclass
class Cell:
    text: str = ""
    # Set smaller, after the text: usually an interval.
    detail: str = ""
    # Becomes a footnote of the table.
    note: str | None = None
    style: str = ""
    fraction: str = ""
    bar: Bar | None = None
    shade: str | None = None


class Column(NamedTuple):
    title: str
    # Relative to the other columns.
    width: float = 1
    style: str = "number"
    # Above a column of bars: each label with its place, in percent.
    scale: Sequence[tuple[float, str]] = ()


class Line(NamedTuple):
    """A row of a table. A single cell is a heading across all the columns."""

    cells: Sequence[Cell]
    style: str = ""


@dataclass
class Table:
    macro: ClassVar[str] = "table"
    caption: str
    columns: Sequence[Column]
    lines: Sequence[Line]
    remark: str = ""
    # "stacked" sets each cell's detail below its text.
    style: str = ""

    @property
    def footnotes(self) -> dict[str, str]:
        """The letter of each distinct note."""
        notes = dict.fromkeys(cell.note for line in self.lines for cell in line.cells if cell.note)
        return {note: ascii_lowercase[place % 26] * (1 + place // 26) for place, note in enumerate(notes)}


@dataclass
class Matrix:
    """A confusion matrix with its totals: the last column and the last line."""

    macro: ClassVar[str] = "matrix"
    caption: str
    predicted: Sequence[str]
    lines: Sequence[Line]
    remark: str = ""


@dataclass
class Figure:
    macro: ClassVar[str] = "figure"
    id: str
    # The title states the finding; the remark says how to read the chart, and serves in its alternative text.
    title: str
    remark: str
    picture: Picture


@dataclass
class Slider:
    """Steps through ready-made frames, so that the page's script holds no formula."""

    macro: ClassVar[str] = "slider"
    id: str
    label: str
    # A frame has the slider's own reading, then TP, FN, FP and TN if there are `classes`, then the `readings`.
    readings: Sequence[str]
    frames: Sequence[Sequence[str]]
    start: int
    # For each figure's id, its marker's place in each frame.
    markers: Mapping[str, Sequence[tuple[float, float] | None]]
    classes: Sequence[str] = ()


@dataclass
class Beside:
    """Parts that share the width of the page."""

    macro: ClassVar[str] = "beside"
    parts: Sequence["Part"]

    @property
    def across(self) -> int:
        return 3 if len(self.parts) in (3, 5) and all(isinstance(part, Matrix) for part in self.parts) else 2

    @property
    def lines(self) -> list[Sequence["Part"]]:
        return [self.parts[start : start + self.across] for start in range(0, len(self.parts), self.across)]


Part = Text | Table | Matrix | Figure | Slider | Beside


@dataclass
class Section:
    id: str
    title: str
    parts: dict[str, Part] = field(default_factory=dict)

    def add(self, name: str, *parts: Part | None) -> None:
        """Add a part, or several side by side. Those with nothing to show are None."""
        present = [part for part in parts if part is not None]
        if present:
            self.parts[name] = (
                Beside(present) if len(parts) > 1 or isinstance(present[0], Figure) else present[0]
            )

    def say(self, name: str, *paragraphs: str) -> None:
        if any(paragraphs):
            self.add(name, Text([paragraph for paragraph in paragraphs if paragraph]))

    def figures(self) -> Iterator[Figure]:
        for part in self.parts.values():
            for inner in part.parts if isinstance(part, Beside) else [part]:
                if isinstance(inner, Figure):
                    yield inner


class Answer(NamedTuple):
    """One question of page 1. `verdict` is its answer in a word or two, if it has one."""

    question: str
    verdict: str
    text: str
