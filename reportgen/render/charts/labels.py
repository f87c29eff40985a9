"""Finds each direct label a place near its mark, clear of lines and of other labels."""

import math
import unicodedata
from collections.abc import Iterator
from itertools import pairwise, product
from typing import NamedTuple

from reportgen.render.charts.shapes import BOTTOM, HEIGHT, LEFT, RIGHT, TOP, WIDTH, Point
from reportgen.render.colours import GREY
from reportgen.render.text import plain, shortened

CELL = 3
LINE_HEIGHT = 11
GAP = 4
MOST_LETTERS = 26
# From the mark to the label, as (across, down), in order of preference.
DIRECTIONS = ((1, 1), (1, -1), (-1, -1), (-1, 1), (0, -1), (0, 1), (1, 0), (-1, 0))


class Wish(NamedTuple):
    """Text for a dot, or for a line near the share `at` of its length."""

    text: str
    colour: str
    path: list[Point]
    at: float = 0

    @property
    def is_series(self) -> bool:
        return len(self.path) > 1 and self.colour != GREY


class Label(NamedTuple):
    """Its box is in percent of the picture."""

    text: str
    colour: str
    left: float
    top: float
    width: float


def place_labels(wishes: list[Wish], strokes: list[list[Point]]) -> tuple[list[Label], list[Wish]]:
    """The labels, and the wishes for which there was no room."""
    inked = {(int(x // CELL), int(y // CELL)) for stroke in strokes for x, y in _along(stroke, CELL / 1.5)}
    taken: set[tuple[int, int]] = set()
    labels, homeless = [], []
    # A dot's label has few places to go, so it chooses first.
    for wish in sorted(wishes, key=lambda wish: len(wish.path) > 1):
        text = shortened(" ".join(plain(wish.text).split()), MOST_LETTERS)
        width = _width(text)
        best: tuple[float, Point, set[tuple[int, int]]] | None = None
        for detour, (left, top) in _places(wish, width):
            if best and detour >= best[0]:
                continue
            cells = set(product(_span(left, width), _span(top, LINE_HEIGHT)))
            cost = detour + 3 * len(cells & inked)
            if taken.isdisjoint(cells) and (best is None or cost < best[0]):
                best = cost, (left, top), cells
        if best is None:
            homeless.append(wish)
            continue
        _, (left, top), cells = best
        taken |= cells
        box = (100 * left / WIDTH, 100 * top / HEIGHT, 100 * width / WIDTH)
        labels.append(Label(text, wish.colour, *(round(side, 1) for side in box)))
    return labels, homeless


def _places(wish: Wish, width: float) -> Iterator[tuple[float, Point]]:
    """Each top left corner within the frame, after how far it strays from the wish."""
    anchors = list(_along(wish.path, 12))
    for position, (x, y) in enumerate(anchors):
        stray = 6 * abs(position / max(len(anchors) - 1, 1) - wish.at)
        for (rank, (across, down)), gap in product(enumerate(DIRECTIONS), (GAP, 2 * GAP)):
            left = x + across * gap + (across - 1) * width / 2
            top = y + down * gap + (down - 1) * LINE_HEIGHT / 2
            if LEFT + 1 <= left <= RIGHT + 8 - width and TOP - 8 <= top <= BOTTOM - LINE_HEIGHT:
                yield stray + rank / 20 + (gap - GAP) / 2, (left, top)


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


def _span(start: float, length: float) -> range:
    return range(int(start // CELL), int((start + length) // CELL) + 1)


def _width(text: str) -> float:
    """An estimate, a little on the wide side."""
    return 2 + sum(
        11
        if unicodedata.east_asian_width(letter) in "WF"
        else 7
        if letter.isupper() or letter in "mw%"
        else 3
        if letter in " .,ilftrj"
        else 5.6
        for letter in text
    )
