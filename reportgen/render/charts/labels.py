"""Finds each direct label a place near its mark, clear of lines and of other labels."""

import math
from collections.abc import Iterator
from itertools import pairwise, product
from typing import NamedTuple

from reportgen.render.charts.shapes import BOTTOM, HEIGHT, LEFT, TOP, WIDTH, Point
from reportgen.render.colours import GREY
from reportgen.render.text import is_wide, plain, shortened

CELL = 3
LINE_HEIGHT = 11
GAP = 4
MOST_LETTERS = 22
# A label this far from its dot is tied to it by a line.
FAR = 3.5 * GAP
# From the mark to the label, as (across, down), in order of preference.
DIRECTIONS = ((1, 1), (1, -1), (-1, -1), (-1, 1), (0, -1), (0, 1), (1, 0), (-1, 0))

Cells = set[tuple[int, int]]


class Wish(NamedTuple):
    """Text for a dot, or for a line near the share `at` of its length."""

    text: str
    colour: str
    path: list[Point]
    at: float = 0
    # Reads upward along a vertical line, so that it cannot be taken for a neighbour's.
    is_turned: bool = False

    @property
    def is_series(self) -> bool:
        return len(self.path) > 1 and self.colour != GREY


class Label(NamedTuple):
    """Its box, before any turning, is in percent of the picture."""

    text: str
    colour: str
    left: float
    top: float
    width: float
    style: str
    # From a dot to its distant label, in pixels.
    leader: list[Point]


def place_labels(wishes: list[Wish], strokes: list[list[Point]]) -> tuple[list[Label], list[Wish]]:
    """The labels, and the wishes for which there was no room."""
    inked = {cell for stroke in strokes for cell in _ink(stroke)}
    taken: Cells = set()
    labels, homeless = [], []
    # Labels of dots and of vertical lines have few places to go, so they choose first.
    for wish in sorted(wishes, key=lambda wish: len(wish.path) > 1 and not wish.is_turned):
        text = shortened(" ".join(plain(wish.text).split()), MOST_LETTERS)
        length = _length(text)
        size = (LINE_HEIGHT, length) if wish.is_turned else (length, LINE_HEIGHT)
        centre = _best_place(wish, size, inked, taken)
        if centre is None:
            homeless.append(wish)
            continue
        # The margin keeps two labels from reading as one.
        taken |= _cover(centre, (size[0] + (0 if wish.is_turned else 3 * GAP), size[1] + 1))
        leader = _leader(wish.path[0], centre, size) if len(wish.path) == 1 else []
        inked |= _ink(leader) if leader else set()
        box = ((centre[0] - length / 2) / WIDTH, (centre[1] - LINE_HEIGHT / 2) / HEIGHT, length / WIDTH)
        left, top, width = (round(100 * share, 1) for share in box)
        style = "turned" if wish.is_turned else "strong" if wish.is_series else ""
        labels.append(Label(text, wish.colour, left, top, width, style, leader))
    return labels, homeless


def _leader(dot: Point, centre: Point, size: Point) -> list[Point]:
    x, y = (
        min(max(at, middle - extent / 2), middle + extent / 2)
        for at, middle, extent in zip(dot, centre, size, strict=True)
    )
    return [dot, (round(x, 1), round(y, 1))] if math.dist(dot, (x, y)) > 2 * GAP else []


def _best_place(wish: Wish, size: Point, inked: Cells, taken: Cells) -> Point | None:
    foreign = inked - _ink(wish.path)
    best, lowest = None, math.inf
    for cost, centre in sorted(_places(wish, size)):
        if cost >= lowest:
            break
        covered = _cover(centre, size)
        if taken.isdisjoint(covered):
            # A label that is as near to another line as to its own misleads.
            nearby = _cover(centre, (size[0] + 3 * GAP, size[1] + 3 * GAP))
            cost += 3 * len(covered & (foreign if wish.is_turned else inked)) + 0.5 * len(nearby & foreign)
            if cost < lowest:
                best, lowest = centre, cost
    return best


def _places(wish: Wish, size: Point) -> Iterator[tuple[float, Point]]:
    """Each centre that keeps the label within the frame, after how far it strays from the wish."""
    anchors = list(_along(wish.path, 12))
    gaps = (GAP, FAR, 2 * FAR) if len(wish.path) == 1 else (GAP - 1, 2 * GAP)
    steps = [((-1, 0), 1.0), ((1, 0), 1.0)] if wish.is_turned else list(product(DIRECTIONS, gaps))
    for position, (x, y) in enumerate(anchors):
        stray = 6 * abs(position / max(len(anchors) - 1, 1) - wish.at)
        for rank, ((across, down), gap) in enumerate(steps):
            centre = x + across * (gap + size[0] / 2), y + down * (gap + size[1] / 2)
            if len(wish.path) == 1 and not down:
                # A dot on the frame's edge can still have its label beside it.
                centre = centre[0], min(max(y, TOP + size[1] / 2 + 1), BOTTOM - size[1] / 2 - 1)
            left, top = centre[0] - size[0] / 2, centre[1] - size[1] / 2
            if LEFT <= left <= WIDTH - 2 - size[0] and TOP - 7 <= top <= BOTTOM - size[1]:
                # Side by side, turned labels read best when all are left of their lines.
                yield stray + rank * (4 if wish.is_turned else 0.025) + min(gap / 2, 2 + gap / 5), centre


def _ink(stroke: list[Point]) -> Cells:
    return {(int(x // CELL), int(y // CELL)) for x, y in _along(stroke, CELL / 1.5)}


def _along(path: list[Point], spacing: float) -> Iterator[Point]:
    """Evenly spaced points on a path."""
    yield path[0]
    ahead = spacing
    for (x0, y0), (x1, y1) in pairwise(path):
        length = math.hypot(x1 - x0, y1 - y0)
        while ahead <= length:
            yield x0 + (x1 - x0) * ahead / length, y0 + (y1 - y0) * ahead / length
            ahead += spacing
        ahead -= length


def _cover(centre: Point, size: Point) -> Cells:
    columns, rows = (
        range(round((middle - extent / 2) / CELL), round((middle + extent / 2) / CELL))
        for middle, extent in zip(centre, size, strict=True)
    )
    return set(product(columns, rows))


def _length(text: str) -> float:
    """An estimate in pixels, a little on the long side."""
    return 2 + sum(map(_advance, text))


def _advance(letter: str) -> float:
    if is_wide(letter):
        return 10.5
    return 7 if letter.isupper() or letter in "mw%…" else 3 if letter in " .,ilftrj" else 5.4
