"""Pictures as HTML. Labels are the page's text, since WeasyPrint reverses right-to-left text in SVG."""

import json
import math
from base64 import b64encode

from markupsafe import Markup

from reportgen.present.charts.canvas import ReportFigure
from reportgen.present.charts.picture import Picture
from reportgen.present.charts.placement import LINE_HEIGHT, DirectLabel, text_width
from reportgen.present.charts.plot import KeyEntry, one_line
from reportgen.present.charts.sketch import Shape
from reportgen.present.charts.svg import svg_of

# Room on each side of a strip for the labels of the outermost ticks.
OVERHANG = 13
SCALE_HEIGHT = 13


class Sheet:
    """Fills one page's slots. A browser gets pictures inline; WeasyPrint draws images twice as fast."""

    def __init__(self, for_print: bool) -> None:
        self._for_print = for_print
        # The first figure of each canvas on the page. Those of other models borrow its drawing.
        self._lenders: dict[int, int | None] = {}

    def picture(self, figure: ReportFigure, description: str) -> str:
        picture, number = figure.canvas.picture, figure.canvas.number
        labels, key = picture.labelling(figure.tag)
        overlay = Markup().join(_label(picture, label) for label in labels)
        if self._for_print:
            opening = Markup('<div class="picture">') + _image(self._svg(figure), description, "")
        else:
            data: dict[str, object] = {}
            if picture.plot.slider:
                data["track"] = picture.track(figure.tag)
            is_lent = self._lenders.setdefault(number, figure.tag) != figure.tag
            if not is_lent:
                data["tips"] = picture.tips()
            opening = Markup(
                '<div class="picture" role="img" aria-label="{}" data-canvas="{}" data-tag="{}" '
                'data-view="{}" data-slider="{}" data-points=\'{}\'>{}'
            ).format(
                description,
                number,
                "" if figure.tag is None else figure.tag,
                figure.view,
                picture.plot.slider or "",
                _in_attribute(data),
                "" if is_lent else Markup(self._svg(figure)),
            )
        return str(opening + overlay + Markup("</div>") + _key(key))

    def strip(self, figure: ReportFigure, row: int) -> str:
        picture = figure.canvas.picture
        height = picture.frame.inner_height / len(figure.keys)
        shapes = [
            shape for shape in picture.drawing.shapes if shape.role == "mark" and shape.tag in ("", str(row))
        ]
        tips = (trace.tip for trace in picture.plot.traces if trace.tag == row and isinstance(trace.tip, str))
        return self._slice(picture, shapes, (row - 1) * height, height, one_line(next(tips, "No estimate")))

    def scale(self, figure: ReportFigure) -> str:
        picture = figure.canvas.picture
        shapes = [shape for shape in picture.drawing.shapes if shape.role == "axis-label"]
        return self._slice(
            picture, shapes, picture.frame.inner_height + 5, SCALE_HEIGHT, "Estimate and interval"
        )

    def _slice(
        self, picture: Picture, shapes: list[Shape], top: float, height: float, description: str
    ) -> str:
        box = (-OVERHANG, top, picture.frame.inner_width + 2 * OVERHANG, height)
        svg = svg_of(shapes, picture.frame, box, "strip")
        if self._for_print:
            return str(_image(svg, description, "strip"))
        return str(
            Markup('<span class="strip" role="img" aria-label="{}">{}</span>').format(
                description, Markup(svg)
            )
        )

    def _svg(self, figure: ReportFigure) -> str:
        picture, frame = figure.canvas.picture, figure.canvas.plot.frame
        shapes = []
        for shape in picture.drawing.shapes:
            if figure.tag is None or not shape.tag:
                shapes.append(shape)
            elif not self._for_print:
                hidden = "" if shape.tag == str(figure.tag) else ' display="none"'
                shapes.append(shape._replace(markup=f'<g data-tag="{shape.tag}"{hidden}>{shape.markup}</g>'))
            elif shape.tag == str(figure.tag):
                shapes.append(shape)
        box = (-frame.left, -frame.top, frame.width, frame.height)
        return svg_of(shapes, frame, box, f"frame-{figure.canvas.number}")


def _image(svg: str, description: str, style: str) -> Markup:
    source = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
    return Markup('<img class="{}" src="{}" alt="{}">').format(style, source, description)


def _label(picture: Picture, label: DirectLabel) -> Markup:
    (x, y), width = label.centre, text_width(label.text)
    x -= {"left": 0, "right": width}.get(label.style, width / 2)
    left, top = picture.percent((x, y - LINE_HEIGHT / 2))
    html = Markup(
        '<span class="label {}" style="left:{}%;top:{}%;width:{}%;color:{}"><bdi>{}</bdi></span>'
    ).format(label.style, left, top, picture.percent((width, 0))[0], label.colour, label.text)
    if label.leader:
        (left, top), (across, down) = picture.percent(label.anchor), label.leader
        length = picture.percent((math.dist(label.anchor, label.leader), 0))[0]
        angle = round(math.degrees(math.atan2(down - label.anchor[1], across - label.anchor[0])))
        html += Markup(
            '<span class="leader" style="left:{}%;top:{}%;width:{}%;color:{};transform:rotate({}deg)"></span>'
        ).format(left, top, length, label.colour, angle)
    return html


def _key(entries: list[KeyEntry]) -> Markup:
    items = Markup(" ").join(
        Markup('<span class="key" style="color:{}">{}&nbsp;<bdi>{}</bdi></span>').format(
            entry.colour, entry.symbol, one_line(entry.name)
        )
        for entry in entries
    )
    return Markup('<p class="keys">{}</p>').format(items) if entries else Markup()


def _in_attribute(data: object) -> Markup:
    """JSON for an attribute in single quotes, which spares escaping each of its double ones."""
    text = json.dumps(data, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    return Markup(text.replace("&", "&amp;").replace("'", "&#39;").replace("<", "&lt;").replace(">", "&gt;"))
