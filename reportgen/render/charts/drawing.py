"""Shapes to SVG, through Altair and vl-convert. Runs in a helper process: see `helper.py`."""

import json
import re
from typing import Any

import altair as alt
import vl_convert
from altair.utils.schemapi import debug_mode

from reportgen.render.charts.shapes import BOTTOM, HEIGHT, LEFT, RIGHT, TOP, WIDTH, Shapes

FONT = "Report Sans, sans-serif"
MUTED = "#59626d"
# Vega's hooks for its own scripts and styles. The page describes each chart as a whole.
UNUSED = re.compile(
    r' (?:class|role|aria-[a-z]+|pointer-events)="[^"]*"|<path[^>]* d="(?:M0,0h0v0h0Z)?"[^>]*/>'
)


def warm_up() -> None:
    mark = {"x": 0, "y": 0, "y2": 0, "series": 0, "order": 0, "colour": "red", "dash": (1, 0), "width": 1}
    work([Shapes("x", "y", [(0, "0")], [(0, "0")], [mark], [mark], [mark])])


def work(pictures: list[Shapes]) -> list[str]:
    return [
        UNUSED.sub("", vl_convert.vegalite_to_svg(_spec(shapes), allowed_base_urls=[])) for shapes in pictures
    ]


def chart(shapes: Shapes) -> alt.LayerChart:
    """The chart without its data, which go by the names of `shapes`' fields."""
    x = alt.X(
        "x", type="quantitative", scale=_pixels(LEFT, RIGHT), axis=_axis(shapes.x_title, shapes.x_ticks)
    )
    upright_title = {"titleAngle": 0, "titleAlign": "left", "titleX": 1 - LEFT, "titleY": -11}
    y_axis = _axis(shapes.y_title, shapes.y_ticks, grid=True, domain=False, ticks=False, **upright_title)
    y = alt.Y("y", type="quantitative", scale=_pixels(BOTTOM, TOP), axis=y_axis)
    colour = alt.Color("colour", type="nominal", scale=None)
    series = alt.Detail("series", type="quantitative")
    lines = alt.Chart(
        alt.NamedData("lines"),
        mark=alt.MarkDef("line", strokeJoin="round"),
        encoding=alt.FacetedEncoding(
            x=x,
            y=y,
            color=colour,
            detail=series,
            order=alt.Order("order", type="quantitative"),
            strokeDash=alt.StrokeDash("dash", type="nominal", scale=None),
            strokeWidth=alt.StrokeWidth("width", type="quantitative", scale=None),
        ),
    )
    layers = [lines]
    if shapes.bands:
        encoding = alt.FacetedEncoding(x=x, y=y, y2=alt.Y2("y2"), color=colour, detail=series)
        layers.insert(
            0, alt.Chart(alt.NamedData("bands"), mark=alt.MarkDef("area", opacity=0.16), encoding=encoding)
        )
    if shapes.dots:
        dot = alt.MarkDef("circle", size=46, opacity=1, stroke="white", strokeWidth=0.8)
        layers.append(
            alt.Chart(alt.NamedData("dots"), mark=dot, encoding=alt.FacetedEncoding(x=x, y=y, color=colour))
        )
    return alt.LayerChart(
        layer=layers,
        width=RIGHT - LEFT,
        height=BOTTOM - TOP,
        # The page lays labels over the picture, so Vega must not move the frame.
        autosize="none",
        padding={"left": LEFT, "top": TOP, "right": WIDTH - RIGHT, "bottom": HEIGHT - BOTTOM},
        config={"font": FONT, "aria": False, "background": None, "view": {"stroke": None}},
    )


def _spec(shapes: Shapes) -> dict[str, Any]:
    # Validation takes longer than drawing, so it is left to the tests.
    with debug_mode(False):
        spec = chart(shapes).to_dict(validate=False)
    return spec | {"datasets": {"bands": shapes.bands, "lines": shapes.lines, "dots": shapes.dots}}


def _pixels(start: float, end: float) -> alt.Scale:
    return alt.Scale(domain=[start, end], nice=False, zero=False)


def _axis(title: str, marks: list[tuple[float, str]], **style: Any) -> alt.Axis:
    places, labels = [place for place, _ in marks], [label for _, label in marks]
    common = {
        "grid": False,
        "gridColor": "#e6e8eb",
        "domainColor": "#8b939c",
        "tickColor": "#8b939c",
        "tickSize": 3,
    }
    return alt.Axis(
        title=title,
        values=places,
        labelExpr=f"{json.dumps(labels, ensure_ascii=False)}[indexof({json.dumps(places)}, datum.value)]",
        labelColor=MUTED,
        labelFontSize=10,
        labelFlush=False,
        labelOverlap=False,
        labelPadding=3,
        titleColor=MUTED,
        titleFontSize=10.5,
        titleFontWeight="normal",
        **(common | style),
    )
