"""Shapes to SVG, through Altair and vl-convert. Runs in a helper process: see `helper.py`.

Every figure is the same Altair chart with other data, so it is compiled once, while the helper warms up.
"""

import re
from functools import cache
from typing import Any

import altair as alt
import vl_convert
from altair.utils.schemapi import debug_mode

from reportgen.render.charts.shapes import BOTTOM, HEIGHT, LEFT, RIGHT, TOP, WIDTH, Shapes

# vl-convert measures text in the font that it brings far faster than in one that it must look for.
MEASURING_FONT = "Liberation Sans"
FONT = "Report Sans, sans-serif"
TICKS = ("x_places", "x_labels", "y_places", "y_labels")
# Vega's hooks for its own scripts and styles. The page describes each chart as a whole.
UNUSED = re.compile(
    r' (?:class|role|aria-[a-z]+|pointer-events)="[^"]*"|<path[^>]* d="(?:M0,0h0v0h0Z)?"[^>]*/>'
)
AXIS_STYLE = {
    "domainColor": "#8b939c",
    "gridColor": "#e6e8eb",
    "labelColor": "#59626d",
    "labelFlush": False,
    "labelFontSize": 10,
    "labelOverlap": False,
    "labelPadding": 3,
    "tickColor": "#8b939c",
    "tickSize": 3,
    "titleColor": "#59626d",
    "titleFontSize": 10.5,
    "titleFontWeight": "normal",
}


def warm_up() -> None:
    work([Shapes("x", "y", [LEFT], ["0"], [TOP], ["0"])])


def work(pictures: list[Shapes]) -> list[str]:
    drawings = (vl_convert.vega_to_svg(_filled(shapes), allowed_base_urls=[]) for shapes in pictures)
    return [UNUSED.sub("", svg).replace(MEASURING_FONT, FONT) for svg in drawings]


def chart() -> alt.LayerChart:
    """Its datasets, parameters and axis titles bear the names of the fields of `Shapes` that fill them."""
    x = alt.X("x:Q", scale=_pixels(LEFT, RIGHT), axis=_axis("x", grid=False))
    level_title = {"titleAngle": 0, "titleAlign": "left", "titleX": 1 - LEFT, "titleY": -11}
    y = alt.Y("y:Q", scale=_pixels(BOTTOM, TOP), axis=_axis("y", domain=False, ticks=False, **level_title))
    colour = alt.Color("colour:N", scale=None)
    bands = (
        alt.Chart(alt.NamedData("bands"))
        .mark_area(opacity=0.16)
        .encode(x, y, colour, y2="y2", detail="series:Q")
    )
    lines = (
        alt.Chart(alt.NamedData("lines"))
        .mark_line(strokeJoin="round")
        .encode(
            x,
            y,
            colour,
            alt.StrokeDash("dash:N", scale=None),
            alt.StrokeWidth("width:Q", scale=None),
            detail="series:Q",
            order="order:Q",
        )
    )
    dots = (
        alt.Chart(alt.NamedData("dots"))
        .mark_circle(size=46, opacity=1, stroke="white", strokeWidth=0.8)
        .encode(x, y, colour)
    )
    return alt.LayerChart(
        layer=[bands, lines, dots],
        params=[alt.VariableParameter(name=name, value=[]) for name in TICKS],
        width=RIGHT - LEFT,
        height=BOTTOM - TOP,
        # The page lays labels over the picture, so Vega must not move the frame.
        autosize="none",
        padding={"left": LEFT, "top": TOP, "right": WIDTH - RIGHT, "bottom": HEIGHT - BOTTOM},
        background="transparent",
        config={"font": MEASURING_FONT, "aria": False, "axis": AXIS_STYLE, "view": {"stroke": None}},
    )


@cache
def _compiled() -> dict[str, Any]:
    # Validation takes longer than drawing, so it is left to the tests.
    with debug_mode(False):
        return vl_convert.vegalite_to_vega(chart().to_dict(validate=False))


def _filled(shapes: Shapes) -> dict[str, Any]:
    vega, fields = _compiled(), vars(shapes)
    return vega | {
        "data": [
            source | {"values": fields[source["name"]]} if source["name"] in fields else source
            for source in vega["data"]
        ],
        "signals": [{"name": name, "value": fields[name]} for name in TICKS],
        "axes": [
            axis | {"title": fields[axis["title"]]} if "title" in axis else axis for axis in vega["axes"]
        ],
    }


def _pixels(start: float, end: float) -> alt.Scale:
    return alt.Scale(domain=[start, end], nice=False, zero=False)


def _axis(name: str, **style: Any) -> alt.Axis:
    labels = f"{name}_labels[indexof({name}_places, datum.value)]"
    return alt.Axis(title=f"{name}_title", values=alt.ExprRef(f"{name}_places"), labelExpr=labels, **style)
