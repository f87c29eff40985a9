"""What a figure shows, in the data's own units. Nothing here needs Altair, which is slow to import."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from reportgen.present.charts.sketch import Datum, Frame, Part
from reportgen.present.colours import GREY
from reportgen.present.text import plain, shortened

Columns = Mapping[str, Sequence[Any]]
LONGEST_NAME = 200


@dataclass
class Trace:
    """One line, band or set of dots."""

    part: Part
    name: str
    colour: str
    # By field of the table. None is undefined, and breaks a line.
    columns: Columns
    # Fields with one value throughout, such as `dash` and `weight`.
    style: Mapping[str, Any] = field(default_factory=dict)
    # Where its name goes, as a share of its length. None leaves it unnamed.
    label_at: float | None = None
    # What to say on hover: of all of it, or of the point at a position, where None passes over that point.
    tip: str | Callable[[int], str | None] | None = None
    # The model, or the row of a forest, with which alone it is shown.
    tag: int | None = None

    def is_shown_with(self, tag: int | None) -> bool:
        """With no tag, all are."""
        return tag is None or self.tag in (None, tag)

    @property
    def rows(self) -> list[Datum]:
        fields = list(self.columns)
        return [dict(zip(fields, values, strict=True)) for values in zip(*self.columns.values(), strict=True)]


def guide(
    part: Part,
    name: str,
    columns: Columns,
    label_at: float | None = 0.5,
    tip: str | None = None,
    dash: str = "dashed",
) -> Trace:
    """A thin grey line to judge the others by. On hover it gives its `tip`, or else its name."""
    style = {"dash": dash, "weight": 0.7 if dash == "solid" else 0.9}
    return Trace(part, name, GREY, columns, style, label_at, tip or name)


class MarginNote(NamedTuple):
    """Text outside the frame: to the left or right of a value of y, or on top of a value of x."""

    at: float
    text: str
    colour: str
    side: Literal["left", "right", "top"]


class KeyEntry(NamedTuple):
    name: str
    colour: str
    symbol: str = "●"


@dataclass
class Plot:
    """A table, the chart that draws it, and what is laid over that, such as labels and hover values."""

    # The name of a function of `altair_charts.py`, and the fields that it puts on its axes.
    chart: str
    x: str
    y: str
    # Those that come first lie on top, and have the first choice of a place for their label.
    traces: list[Trace]
    # The function's other arguments.
    options: Mapping[str, str | float] = field(default_factory=dict)
    frame: Frame = field(default_factory=Frame)
    notes: list[MarginNote] = field(default_factory=list)
    key: list[KeyEntry] = field(default_factory=list)
    # The models, classes or slices that are drawn, and how many there are.
    keys: Sequence[str | None] = ()
    total: int = 0
    # The slider that moves a marker over it, and by tag, the marker's x and y at each of the slider's stops.
    slider: str | None = None
    tracks: dict[int | None, Sequence[tuple[float | None, float | None]]] = field(default_factory=dict)


def of_models(plot: Plot, shown: Sequence[str], total: int) -> Plot:
    """The plot, saying so if it leaves models out."""
    plot.keys, plot.total = shown, total
    if len(shown) < total:
        plot.key.append(KeyEntry(f"({len(shown)} of {total} models)", GREY, ""))
    return plot


def table_of(traces: Iterable[Trace]) -> list[Datum]:
    """One row for each point. Marks are drawn in its order, so the first trace comes last."""
    table = []
    for number, trace in reversed(list(enumerate(traces))):
        shared = {"part": trace.part, "trace": number, "name": one_line(trace.name), "colour": trace.colour}
        shared |= {**trace.style, "tag": "" if trace.tag is None else str(trace.tag)}
        table += [shared | row for row in trace.rows]
    return table


def one_line(text: str, most: int = LONGEST_NAME) -> str:
    """Users' text without the control characters at which the chart engine aborts."""
    return shortened(" ".join(plain(" ".join(text.split())).split()), most)
