"""Draws charts through Altair and vl-convert. Runs in a process of its own: see `worker_process.py`.

A chart's structure does not depend on its table or its numbers, so it is compiled once. On a machine's first
build, the usual charts are compiled while the data is still being read.
"""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import vl_convert

from reportgen.present.charts.compiled import Structure, compiled
from reportgen.present.charts.sketch import Drawing, DrawnScale, Frame, Sketch
from reportgen.present.charts.svg import shapes_of

RANGE = {"low": 0, "high": 1}
# What a plain report is likely to ask for, besides the ROC curve. Its numbers do not matter.
USUAL: list[tuple[str, Mapping[str, str | float]]] = [
    ("prevalence", {"low": 0}),
    *(
        (chart, {"scale": scale, **numbers})
        for scale in ("linear", "log")
        for chart, numbers in (("precision_recall", RANGE), ("scores", {}), ("cuts", RANGE))
    ),
]
# A mark that is never shown, whose text is the two scales' values at the corners of the frame.
CORNERS = "join([+invert('x', 0), +invert('x', width), +invert('y', 0), +invert('y', height)], ' ')"
PROBE = {"type": "text", "role": "probe", "encode": {"update": {"text": {"signal": CORNERS}}}}
# Without this, vl-convert would fetch any address in a chart.
OFFLINE: dict[str, Any] = {"allowed_base_urls": []}
PNG_PIXELS_PER_INCH = 300


def warm_up() -> Iterator[None]:
    compiled("roc", ())
    yield
    draw(Sketch("roc", [], {}, Frame()))
    for chart, options in USUAL:
        yield
        compiled(chart, _structure(options))


def draw(sketch: Sketch) -> Drawing:
    vega, frame = compiled(sketch.chart, _structure(sketch.options)), sketch.frame
    numbers = [
        {"name": name, "value": value} for name, value in sketch.options.items() if not isinstance(value, str)
    ]
    filled = vega | {
        "data": [
            data | {"values": sketch.table} if data["name"] == "table" else data for data in vega["data"]
        ],
        "signals": [*vega.get("signals", []), *numbers],
        "marks": [*vega["marks"], PROBE],
        "width": frame.inner_width,
        "height": frame.inner_height,
    }
    shapes = shapes_of(vl_convert.vega_to_svg(filled, **OFFLINE))
    [probe] = [shape for shape in shapes if shape.role == "probe"]
    left, right, top, bottom = map(float, probe.markup.partition(">")[2].partition("<")[0].split())
    scales = {scale["name"]: (scale["type"] == "log", scale.get("clamp", False)) for scale in vega["scales"]}
    shapes.remove(probe)
    return Drawing(shapes, DrawnScale(left, right, *scales["x"]), DrawnScale(top, bottom, *scales["y"]))


def export(sketch: Sketch, labels: list[dict[str, Any]], formats: list[str]) -> list[bytes]:
    """A file of each format."""
    from altair.utils.schemapi import debug_mode

    from reportgen.present.charts.standalone import labelled_chart

    with debug_mode(False):
        spec = labelled_chart(sketch, labels).to_dict(validate=False)
    files = {
        "json": lambda: json.dumps(spec, ensure_ascii=False, indent=1).encode(),
        "svg": lambda: vl_convert.vegalite_to_svg(spec, **OFFLINE).encode(),
        "png": lambda: vl_convert.vegalite_to_png(spec, scale=1, ppi=PNG_PIXELS_PER_INCH, **OFFLINE),
        "pdf": lambda: vl_convert.vegalite_to_pdf(spec, **OFFLINE),
    }
    return [files[format]() for format in formats]


def _structure(options: Mapping[str, str | float]) -> Structure:
    """The options without their numbers."""
    return tuple((name, value if isinstance(value, str) else None) for name, value in sorted(options.items()))
