"""A chart's marks, from data units to pixels."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from reportgen.render.charts.axes import Axis
from reportgen.render.charts.labels import MOST_LETTERS, Label, Wish, place_labels
from reportgen.render.charts.shapes import BOTTOM, HEIGHT, LEFT, RIGHT, TOP, WIDTH, Point, Shapes
from reportgen.render.colours import GREY
from reportgen.render.text import plain

Values = Iterable[float | None]
DASHES = {"solid": (1, 0), "dashed": (5, 3), "dotted": (1.5, 2.5)}
MOST_DIRECT_LABELS = 5


@dataclass
class Picture:
    """`shapes` are for Altair. Users' text is laid over them by the page, which can set any script."""

    shapes: Shapes
    labels: list[Label]
    # Name and colour of each line that has no label beside it.
    key: list[tuple[str, str]]
    # What to show on hover: x and y in percent of the picture, and the text.
    tips: list[tuple[float, float, str]]


@dataclass
class Plot:
    """Collects marks. Those added first lie on top and have the first choice of a place for their label."""

    x: Axis
    y: Axis
    _shapes: Shapes = field(init=False)
    _wishes: list[Wish] = field(default_factory=list)
    _strokes: list[list[Point]] = field(default_factory=list)
    _tips: dict[Point, tuple[float, float, str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._shapes = Shapes(
            self.x.title,
            self.y.title,
            [self._pixels(value, self.y.low)[0] for value, _ in self.x.ticks],
            [label for _, label in self.x.ticks],
            [self._pixels(self.x.low, value)[1] for value, _ in self.y.ticks],
            [label for _, label in self.y.ticks],
        )

    def line(
        self,
        xs: Values,
        ys: Values,
        colour: str,
        label: str = "",
        dash: str = "solid",
        width: float = 1.7,
        label_at: float = 0.5,
    ) -> None:
        """A line through the defined points. Its label goes near `label_at`, a share of its length."""
        points = [self._pixels(x, y) for x, y in zip(xs, ys, strict=True) if x is not None and y is not None]
        pieces = _inside(points)
        for piece in pieces:
            self._stroke(piece, colour, dash, width)
        if label and pieces:
            self._wishes.append(Wish(label, colour, max(pieces, key=len), label_at))

    def guide(self, xs: Values, ys: Values, label: str = "", label_at: float = 0.5) -> None:
        """A thin grey line to judge the others by."""
        self.line(xs, ys, GREY, label, "dashed", 0.9, label_at)

    def upright(self, x: float, label: str, label_at: float = 0.1) -> None:
        if 0 <= self.x.share(x) <= 1:
            self.line([x, x], [self.y.low, self.y.high], GREY, width=0.7)
            self._wishes.append(Wish(label, GREY, self._strokes[-1], label_at, is_turned=True))

    def band(self, xs: Sequence[float], lowers: Values, uppers: Values, colour: str) -> None:
        series = len(self._shapes.bands)
        for order, (x, lower, upper) in enumerate(zip(xs, lowers, uppers, strict=True)):
            (across, bottom), (_, top) = (_clamped(self._pixels(x, y or 0)) for y in (lower, upper))
            # Areas are drawn in order of x, so the two corners of a step must not tie.
            edge = {"x": across + order * 1e-6, "y": bottom, "y2": top, "series": series, "colour": colour}
            self._shapes.bands.append(edge)

    def dot(self, x: float | None, y: float | None, colour: str, label: str = "") -> None:
        if x is None or y is None:
            return
        across, down = _clamped(self._pixels(x, y))
        self._shapes.dots.insert(0, {"x": across, "y": down, "colour": colour})
        self._strokes.append([(across - 2, down - 2), (across + 2, down + 2)])
        if label:
            self._wishes.append(Wish(label, colour, [(across, down)]))

    def tip(self, x: float | None, y: float | None, text: str) -> None:
        """Text to show when the pointer is near. Of tips within a few pixels, the first is kept."""
        if (place := self.place(x, y)) is not None:
            self._tips.setdefault((place[0] // 2, place[1] // 2), (*place, plain(text)))

    def place(self, x: float | None, y: float | None) -> Point | None:
        """Where a point lies, in percent of the picture."""
        if x is None or y is None:
            return None
        across, down = _clamped(self._pixels(x, y))
        return round(100 * across / WIDTH, 1), round(100 * down / HEIGHT, 1)

    def picture(self) -> Picture:
        series = [wish for wish in self._wishes if wish.is_series]
        lengths = [len(wish.text) for wish in series]
        is_wordy = max(lengths, default=0) > MOST_LETTERS or sum(lengths) > 3 * MOST_LETTERS
        crowded = series if len(series) > MOST_DIRECT_LABELS or is_wordy else []
        labels, homeless = place_labels([wish for wish in self._wishes if wish not in crowded], self._strokes)
        for label in labels:
            if label.leader:
                self._stroke(label.leader, label.colour, "solid", 0.5)
        key = [(wish.text, wish.colour) for wish in (*crowded, *homeless) if wish.is_series]
        return Picture(self._shapes, labels, key, list(self._tips.values()))

    def _stroke(self, points: list[Point], colour: str, dash: str, width: float) -> None:
        self._strokes.append(points)
        style = {"series": len(self._strokes), "colour": colour, "dash": DASHES[dash], "width": width}
        self._shapes.lines[:0] = [
            {"x": x, "y": y, "order": order, **style} for order, (x, y) in enumerate(_thinned(points))
        ]

    def _pixels(self, x: float, y: float) -> Point:
        return (
            round(LEFT + self.x.share(x) * (RIGHT - LEFT), 1),
            round(BOTTOM - self.y.share(y) * (BOTTOM - TOP), 1),
        )


def _clamped(point: Point) -> Point:
    return min(max(point[0], LEFT), RIGHT), min(max(point[1], TOP), BOTTOM)


def _inside(points: list[Point]) -> list[list[Point]]:
    """The stretches of a line that lie within the frame."""
    pieces: list[list[Point]] = []
    for start, end in pairwise(points):
        enter, leave = 0.0, 1.0
        for a, b, low, high in ((start[0], end[0], LEFT, RIGHT), (start[1], end[1], TOP, BOTTOM)):
            if a != b:
                first, last = sorted(((low - a) / (b - a), (high - a) / (b - a)))
                enter, leave = max(enter, first), min(leave, last)
            elif not low <= a <= high:
                leave = -1
        if enter < leave:
            entry, exit = (
                (round(start[0] + t * (end[0] - start[0]), 1), round(start[1] + t * (end[1] - start[1]), 1))
                for t in (enter, leave)
            )
            if not pieces or pieces[-1][-1] != entry:
                pieces.append([entry])
            pieces[-1].append(exit)
    return pieces


def _thinned(points: list[Point]) -> list[Point]:
    """Without the points that move the line by less than the eye can see (Douglas and Peucker)."""
    if len(points) < 3:
        return points
    (x0, y0), (x1, y1) = points[0], points[-1]
    length = math.dist(points[0], points[-1])
    distances = [
        abs((x1 - x0) * (y - y0) - (y1 - y0) * (x - x0)) / length if length else math.dist((x, y), points[0])
        for x, y in points
    ]
    farthest = distances.index(max(distances))
    if distances[farthest] < 0.2:
        return [points[0], points[-1]]
    return _thinned(points[: farthest + 1])[:-1] + _thinned(points[farthest:])
