"""What sections are made of. Each part has a macro of the same name in `templates/parts.html`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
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


class Meter(NamedTuple):
    """A share, as a bar that is filled so far."""

    percent: float
    colour: str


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
    bar: Bar | None = None
    meter: Meter | None = None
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
    # "stacked" sets each cell's detail below its text, and "tall" its fraction; "small" shrinks the type.
    style: str = ""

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

    @property
    def is_narrow(self) -> bool:
        """Whether it fits a third of the page without breaking a word or a count."""
        words = [word for name in self.predicted for word in name.split()]
        return (
            len(words) <= 6
            and max(map(len, words), default=0) <= 9
            and len(self.lines[-1].cells[-1].text) <= 7
        )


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
    # A frame has the slider's own reading, then TP, FN, FP and TN if there are `classes`, then `readings`.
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
    def split(self) -> str:
        narrow = [isinstance(part, Matrix) and part.is_narrow for part in self.parts]
        if all(narrow) and len(narrow) in (3, 5):
            return "thirds"
        return "narrow-wide" if narrow == [True, False] and isinstance(self.parts[1], Table) else "halves"

    @property
    def lines(self) -> list[tuple["Part | None", ...]]:
        across = 3 if self.split == "thirds" else 2
        return list(zip_longest(*[iter(self.parts)] * across))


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
