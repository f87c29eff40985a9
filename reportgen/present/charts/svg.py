"""Vega's SVG as a flat list of shapes, from which a page takes those that it needs."""

import re
from collections.abc import Iterable, Iterator
from xml.etree import ElementTree

from markupsafe import escape

from reportgen.present.charts.sketch import Frame, Shape

NAMESPACE = "http://www.w3.org/2000/svg"
FONT = "Report Sans, sans-serif"
TRANSLATION = re.compile(r"translate\(([^,]+),([^)]+)\)")
# Vega's hooks for its own scripts. The page describes each chart as a whole, and has its own font.
UNUSED = {
    "class",
    "role",
    "aria-label",
    "aria-roledescription",
    "aria-hidden",
    "pointer-events",
    "font-family",
}
DEFAULTS = {
    ("opacity", "1"),
    ("fill-opacity", "1"),
    ("stroke-width", "1"),
    ("stroke-dasharray", "1,0"),
    ("font-weight", "normal"),
    ("text-anchor", "start"),
    ("x2", "0"),
    ("y2", "0"),
}
# Less than can be seen, in pixels.
SURPLUS_DIGITS = re.compile(r"(?<=\d\d\.\d)\d+|(?<=\.\d\d)\d+")


def shapes_of(svg: str) -> list[Shape]:
    """In the order of drawing, and placed from the corner of the frame."""
    [frame] = ElementTree.fromstring(svg).findall(f"{{{NAMESPACE}}}g")
    return [shape for child in frame for shape in _flattened(child, 0, 0, "", False)]


def svg_of(shapes: Iterable[Shape], frame: Frame, box: tuple[float, float, float, float], name: str) -> str:
    """The shapes within `box`: left, top, width and height, from the corner of the frame."""
    body = "".join(
        f'<g clip-path="url(#{name})">{shape.markup}</g>' if shape.is_clipped else shape.markup
        for shape in shapes
    )
    if f"url(#{name})" in body:
        # A little larger, so that a line along an edge keeps its width.
        inside = f'<rect y="-1" width="{frame.inner_width}" height="{frame.inner_height + 2}"/>'
        body = f'<defs><clipPath id="{name}">{inside}</clipPath></defs>{body}'
    view = " ".join(f"{number:g}" for number in box)
    return (
        f'<svg xmlns="{NAMESPACE}" width="{box[2]:g}" height="{box[3]:g}" viewBox="{view}" '
        f'aria-hidden="true"><g fill="none" font-family="{FONT}">{body}</g></svg>'
    )


def _flattened(node: ElementTree.Element, x: float, y: float, role: str, is_clipped: bool) -> Iterator[Shape]:
    attributes, name = node.attrib, node.tag.rpartition("}")[2]
    transform = attributes.pop("transform", "")
    if moved := TRANSLATION.match(transform):
        x, y, transform = x + float(moved[1]), y + float(moved[2]), transform[moved.end() :]
    if name == "g":
        role = attributes.get("class", "").partition("role-")[2].partition(" ")[0] or role
        for child in node:
            yield from _flattened(child, x, y, role, is_clipped or "clip-path" in attributes)
        return
    is_scaffold = attributes.get("class") in ("background", "foreground")
    if is_scaffold or attributes.get("opacity") == "0" or attributes.get("d") == "":
        return
    if x or y or transform:
        attributes["transform"] = f"translate({round(x, 1):g},{round(y, 1):g}){transform}"
    kept = "".join(
        ' {}="{}"'.format(key, escape(SURPLUS_DIGITS.sub("", value)))
        for key, value in attributes.items()
        if key not in UNUSED and (key, value) not in DEFAULTS
    )
    lines = [line for line in node if line.text]
    content = "".join(
        f'<tspan x="0" dy="{line.get("dy", 0)}">{escape(line.text)}</tspan>' for line in lines
    ) or escape(node.text or "")
    if name != "text" or content:
        markup = f"<text{kept}>{content}</text>" if name == "text" else f"<{name}{kept}/>"
        yield Shape(markup, role, attributes.get("aria-label", ""), is_clipped)
