"""Finds each direct label a place near its mark, clear of lines and of other labels. Vega-Lite does not.

Places are pixels from the picture's top left corner.
"""

import math
from collections.abc import Iterator
from functools import cache
from itertools import pairwise, product, starmap
from typing import NamedTuple

from reportgen.present.charts.sketch import Frame
from reportgen.present.text import is_wide, shortened

CELL = 3
LINE_HEIGHT = 11
GAP = 4
# A label this far from its dot is tied to it by a line.
FAR = 3.5 * GAP
WIDEST_NAME = 136
# How many places along a line are tried.
MOST_ANCHORS = 50
# From the mark to the label, as (across, down), in order of preference.
DIRECTIONS = ((1, 1), (1, -1), (-1, -1), (-1, 1), (0, -1), (0, 1), (1, 0), (-1, 0))

Point = tuple[float, float]
# The cells of a grid over the picture, as the bits of one number, row by row.
Cells = int
ROW = 128


class LabelRequest(NamedTuple):
    """Text for a dot, or for a line near the share `at` of its length."""

    text: str
    colour: str
    path: list[Point]
    at: float = 0
    # "turned" reads upward along a vertical line, so that it cannot be taken for a neighbour's.
    style: str = ""


class DirectLabel(NamedTuple):
    text: str
    colour: str
    # The point of the mark that it belongs to, and where its own middle is.
    anchor: Point
    centre: Point
    # "turned", "strong", or for a note in a margin, the side to which it is flush: "left" or "right".
    style: str = ""
    # For a label far from its dot: where the line from the dot ends.
    leader: Point | None = None


def place(
    requests: list[LabelRequest], strokes: list[list[Point]], frame: Frame
) -> tuple[list[DirectLabel], list[LabelRequest]]:
    """The labels, and the requests for which there was no room."""
    inked = taken = 0
    for stroke in strokes if requests else ():
        inked |= _ink(stroke)
    labels, homeless = [], []
    # Labels of dots and of vertical lines have few places to go, so they choose first.
    for request in sorted(requests, key=lambda request: len(request.path) > 1 and request.style != "turned"):
        is_turned, length = request.style == "turned", text_width(request.text)
        size = (LINE_HEIGHT, length) if is_turned else (length, LINE_HEIGHT)
        best = _best_place(request, size, inked, taken, frame)
        if best is None:
            homeless.append(request)
            continue
        anchor, centre = best
        # The margin keeps two labels from reading as one.
        taken |= _cover(centre, (size[0] + (0 if is_turned else 3 * GAP), size[1] + 1))
        leader = _leader(anchor, centre, size) if len(request.path) == 1 else None
        inked |= _ink([anchor, leader]) if leader else 0
        labels.append(DirectLabel(request.text, request.colour, anchor, centre, request.style, leader))
    return labels, homeless


def text_width(text: str) -> float:
    """An estimate in pixels, a little on the long side."""
    return 2 + sum(map(_advance, text))


def fitted_name(text: str) -> str:
    """Shortened until it is no wider than a label may be."""
    most = min(len(text), WIDEST_NAME // 3)
    while text_width(shortened(text, most)) > WIDEST_NAME:
        most -= 1
    return shortened(text, most)


def _advance(letter: str) -> float:
    if is_wide(letter):
        return 10.5
    return 7 if letter.isupper() or letter in "mw%…" else 3 if letter in " .,ilftrj’-" else 5.4


def _leader(dot: Point, centre: Point, size: Point) -> Point | None:
    x, y = (
        min(max(at, middle - extent / 2), middle + extent / 2)
        for at, middle, extent in zip(dot, centre, size, strict=True)
    )
    return (x, y) if math.dist(dot, (x, y)) > 2 * GAP else None


def _best_place(
    request: LabelRequest, size: Point, inked: Cells, taken: Cells, frame: Frame
) -> tuple[Point, Point] | None:
    foreign = inked & ~_ink(request.path)
    in_the_way = foreign if request.style == "turned" else inked
    best, lowest = None, math.inf
    for cost, anchor, centre in sorted(_places(request, size, frame)):
        if cost >= lowest:
            break
        covered = _cover(centre, size)
        if not taken & covered:
            # A label that is as near to another line as to its own misleads.
            nearby = _cover(centre, (size[0] + 3 * GAP, size[1] + 3 * GAP))
            cost += 3 * (covered & in_the_way).bit_count() + 0.5 * (nearby & foreign).bit_count()
            if cost < lowest:
                best, lowest = (anchor, centre), cost
    return best


def _places(request: LabelRequest, size: Point, frame: Frame) -> Iterator[tuple[float, Point, Point]]:
    """Each anchor and centre that keep the label in the frame, after how far they stray from the request."""
    left, top, bottom = frame.left, frame.top, frame.height - frame.bottom
    is_dot, is_turned = len(request.path) == 1, request.style == "turned"
    spacing = max(12, sum(starmap(math.dist, pairwise(request.path))) / MOST_ANCHORS)
    anchors = [point for point in _along(request.path, spacing) if top - 1 <= point[1] <= bottom + 1]
    gaps = (GAP, FAR, 2 * FAR) if is_dot else (GAP - 1, 2 * GAP)
    steps = [((-1, 0), 1.0), ((1, 0), 1.0)] if is_turned else list(product(DIRECTIONS, gaps))
    half_width, half_height = size[0] / 2, size[1] / 2
    for position, (x, y) in enumerate(anchors):
        stray = 6 * abs(position / max(len(anchors) - 1, 1) - request.at)
        for rank, ((across, down), gap) in enumerate(steps):
            middle_x, middle_y = x + across * (gap + half_width), y + down * (gap + half_height)
            if is_dot and not down:
                # A dot on the frame's edge can still have its label beside it.
                middle_y = min(max(y, top + half_height + 1), bottom - half_height - 1)
            if (
                left + half_width <= middle_x <= frame.width - 2 - half_width
                and top - 7 + half_height <= middle_y <= bottom - half_height
            ):
                # Side by side, turned labels read best when all are left of their lines.
                cost = stray + rank * (4 if is_turned else 0.025) + min(gap / 2, 2 + gap / 5)
                yield cost, (x, y), (middle_x, middle_y)


def _ink(stroke: list[Point]) -> Cells:
    points = _along(stroke, CELL / 1.5)
    return sum(
        1 << cell for cell in {int(y // CELL) * ROW + int(x // CELL) for x, y in points if x >= 0 <= y}
    )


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
    left, right = (max(round((centre[0] + side * size[0] / 2) / CELL), 0) for side in (-1, 1))
    top, bottom = (max(round((centre[1] + side * size[1] / 2) / CELL), 0) for side in (-1, 1))
    return _block(right - left, bottom - top) << (top * ROW + left)


@cache
def _block(columns: int, rows: int) -> Cells:
    return sum(((1 << columns) - 1) << (row * ROW) for row in range(rows))
