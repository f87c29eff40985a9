"""A drawn plot with what is laid over it: direct labels, a key, hover values and a slider's marker."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from reportgen.present.charts.placement import (
    WIDEST_NAME,
    DirectLabel,
    LabelRequest,
    Point,
    fitted_name,
    place,
    text_width,
)
from reportgen.present.charts.plot import KeyEntry, Plot, Trace, one_line
from reportgen.present.charts.sketch import Datum, Drawing
from reportgen.present.colours import GREY

MOST_DIRECT_LABELS = 5
# The least distance between two hover values on a line, in pixels.
TIP_SPACING = 6
NOTE_GAP = 9
STROKED = ("line", "upright", "level", "interval")


class Labelling(NamedTuple):
    labels: list[DirectLabel]
    key: list[KeyEntry]


class HoverValues(NamedTuple):
    tag: int | None
    # Each has its x and y in percent of the picture, and its text.
    tips: list[tuple[float, float, str]]


class Picture:
    def __init__(self, plot: Plot, drawing: Drawing) -> None:
        self.plot, self.drawing, self.frame = plot, drawing, plot.frame
        self._labellings: dict[int | None, Labelling] = {}

    def labelling(self, tag: int | None) -> Labelling:
        """The labels of the traces that are shown with a tag. Lines too many to label go into the key."""
        if tag not in self._labellings:
            self._labellings[tag] = self._label(tag)
        return self._labellings[tag]

    def label_table(self, tag: int | None) -> list[Datum]:
        """The same in the data's units, each with its shift in pixels."""
        labels, key = self.labelling(tag)
        table: list[Datum] = []
        for label in labels:
            across, down = label.anchor
            row = {
                self.plot.x: self.drawing.x.value((across - self.frame.left) / self.frame.inner_width),
                self.plot.y: self.drawing.y.value((down - self.frame.top) / self.frame.inner_height),
                "text": label.text,
                "colour": label.colour,
                "align": label.style if label.style in ("left", "right") else "center",
                "angle": 270 if label.style == "turned" else 0,
                "fontWeight": "bold" if label.style == "strong" else "normal",
            }
            table += [
                row | {"part": part, "xOffset": round(end[0] - across, 1), "yOffset": round(end[1] - down, 1)}
                for part, end in (("label", label.centre), ("leader", label.leader))
                if end
            ]
        return table + [
            {"part": "key", "text": f"{entry.symbol} {one_line(entry.name)}", "colour": entry.colour}
            for entry in key
        ]

    def tips(self) -> list[HoverValues]:
        """Those of each line, and of each dot alone."""
        found = []
        for trace, points in zip(self.plot.traces, self._points, strict=True):
            tips = [(*self.percent(point), one_line(text)) for point, text in self._tips(trace, points)]
            parts = [[tip] for tip in tips] if trace.part == "dot" else [tips]
            found += [HoverValues(trace.tag, part) for part in parts if part]
        return found

    def track(self, tag: int | None) -> list[tuple[float, ...] | None]:
        """A marker's place at each of the slider's stops: x and y, or for a vertical line, x alone."""
        stops = self.plot.tracks.get(tag) or self.plot.tracks.get(None, ())
        is_upright = all(y is None for _, y in stops)
        points = (self._pixels(x, self.drawing.y.start if is_upright else y) for x, y in stops)
        return [
            self.percent(point)[: 1 if is_upright else 2] if point and self._is_inside(point) else None
            for point in points
        ]

    def percent(self, point: Point) -> Point:
        return round(100 * point[0] / self.frame.width, 1), round(100 * point[1] / self.frame.height, 1)

    @cached_property
    def _points(self) -> list[list[Point | None]]:
        """(trace, position): pixels, or None where undefined."""
        return [self._points_of(trace) for trace in self.plot.traces]

    def _points_of(self, trace: Trace) -> list[Point | None]:
        x, y = self.drawing.x, self.drawing.y
        xs, ys = trace.columns.get(self.plot.x, ()), trace.columns.get(self.plot.y, ())
        if trace.part == "upright":
            xs, ys = [*xs, *xs], [y.start, y.end]
        elif trace.part == "level":
            xs, ys = [x.start, x.end], [*ys, *ys]
        elif trace.part == "interval":
            xs, ys = [*xs, *trace.columns["upper"]], [*ys, *ys]
        elif trace.part in ("band", "layer", "verdict"):
            return []
        return list(map(self._pixels, xs, ys))

    def _pixels(self, x: float | str | None, y: float | None) -> Point | None:
        if x is None or y is None:
            return None
        # A line that is clipped can run far outside, where nothing needs its exact course.
        across, down = (
            min(max(share, -2), 3) for share in (self.drawing.x.share(x), self.drawing.y.share(y))
        )
        return (
            self.frame.left + across * self.frame.inner_width,
            self.frame.top + down * self.frame.inner_height,
        )

    def _is_inside(self, point: Point) -> bool:
        frame, (x, y) = self.frame, point
        return -1 <= x - frame.left <= frame.inner_width + 1 and -1 <= y - frame.top <= frame.inner_height + 1

    def _tips(self, trace: Trace, points: list[Point | None]) -> Iterator[tuple[Point, str]]:
        last = None
        for position, point in enumerate(points):
            if trace.tip is None or point is None or not self._is_inside(point):
                continue
            is_spaced = last is None or math.dist(point, last) >= TIP_SPACING
            if is_spaced or trace.part == "dot" or position == len(points) - 1:
                text = trace.tip if isinstance(trace.tip, str) else trace.tip(position)
                if text:
                    last = point
                    yield point, text

    def _label(self, tag: int | None) -> Labelling:
        requests, strokes = [], []
        names = {}
        for trace, points in zip(self.plot.traces, self._points, strict=True):
            path = [point for point in points if point]
            if not path or not trace.is_shown_with(tag):
                continue
            if trace.part in STROKED:
                strokes.append(path)
            elif trace.part == "dot":
                strokes += [[(x - 2, y - 2), (x + 2, y + 2)] for x, y in path]
            if trace.label_at is not None:
                is_series = trace.part == "line" and trace.colour != GREY
                style = "turned" if trace.part == "upright" else "strong" if is_series else ""
                text = fitted_name(one_line(trace.name))
                names[text, trace.colour] = trace.name
                requests.append(LabelRequest(text, trace.colour, path, trace.label_at, style))
        series = [request for request in requests if request.style == "strong"]
        widths = [text_width(one_line(names[request.text, request.colour])) for request in series]
        is_wordy = max(widths, default=0) > WIDEST_NAME or sum(widths) > 3 * WIDEST_NAME
        crowded = series if len(series) > MOST_DIRECT_LABELS or is_wordy else []
        labels, homeless = place(
            [request for request in requests if request not in crowded], strokes, self.frame
        )
        key = [
            KeyEntry(names[request.text, request.colour], request.colour)
            for request in (*crowded, *homeless)
            if request.style == "strong"
        ]
        return Labelling([*labels, *self._notes()], [*key, *self.plot.key])

    def _notes(self) -> Iterator[DirectLabel]:
        x, y = self.drawing.x, self.drawing.y
        for note in self.plot.notes:
            edges = {"left": (x.start, note.at), "right": (x.end, note.at), "top": (note.at, y.start)}
            across, down = anchor = self._pixels(*edges[note.side]) or (0, 0)
            text = fitted_name(one_line(note.text))
            if note.side == "top":
                half = text_width(text) / 2
                centre, flush = (min(max(across, half), self.frame.width - half), down - NOTE_GAP + 2), ""
            elif note.side == "left":
                centre, flush = (across - NOTE_GAP, down), "right"
            else:
                centre, flush = (across + NOTE_GAP, down), "left"
            yield DirectLabel(text, note.colour, anchor, centre, flush)
