"""What passes to and from the process that draws charts, which must not wait to import the results."""

import math
from collections.abc import Mapping
from datetime import datetime
from typing import Any, Literal, NamedTuple

# Each is a layer of `marks.py`, but for a tip, which is only there to be hovered over.
# An upright has only an x, and a level only a y.
Part = Literal["line", "band", "layer", "dot", "interval", "upright", "level", "verdict", "tip"]
Datum = dict[str, Any]


class Frame(NamedTuple):
    """A picture's size and margins in pixels. Two fill the width of a sheet of paper, and one a phone's."""

    width: int = 330
    height: int = 204
    left: int = 40
    top: int = 24
    right: int = 14
    bottom: int = 32

    @property
    def inner_width(self) -> int:
        return self.width - self.left - self.right

    @property
    def inner_height(self) -> int:
        return self.height - self.top - self.bottom


class Sketch(NamedTuple):
    """A function of `altair_charts.py` by name, with its arguments."""

    chart: str
    table: list[Datum]
    options: Mapping[str, str | float]
    frame: Frame


class DrawnScale(NamedTuple):
    """The scale that Vega-Lite chose, so that labels and hover values can follow the marks."""

    # At the left and right, or the top and bottom, of the frame. Times are in milliseconds.
    start: float
    end: float
    is_log: bool
    is_clamped: bool

    def share(self, value: float | str) -> float:
        """How far along the frame a value lies."""
        if isinstance(value, str):
            value = 1000 * datetime.fromisoformat(value).timestamp()
        start, end = self.start, self.end
        if self.is_log:
            start, end, value = math.log(start), math.log(end), math.log(max(value, 1e-300))
        share = (value - start) / (end - start) if end != start else 0.5
        return min(max(share, 0), 1) if self.is_clamped else share

    def value(self, share: float) -> float:
        if self.is_log:
            return self.start * (self.end / self.start) ** share
        return self.start + share * (self.end - self.start)


class Shape(NamedTuple):
    markup: str
    # Vega's word for what it is, such as `mark` or `axis-label`.
    role: str
    # The `tag` of its trace, if it has one.
    tag: str
    is_clipped: bool


class Drawing(NamedTuple):
    shapes: list[Shape]
    x: DrawnScale
    y: DrawnScale
