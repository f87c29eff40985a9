"""The layers, axes and style that all charts share. A layer draws the table's rows that bear its `part`."""

# mypy: allow-untyped-calls

from typing import Any, TypeVar

import altair as alt

from reportgen.present.charts.sketch import Part

Channel = TypeVar("Channel", alt.X, alt.Y)
# While a chart is prepared ahead of its data, its numbers are parameters.
Number = float | alt.ExprRef
Flag = bool | alt.ExprRef

DAY = 86_400_000
MUTED = "#59626d"
RULE = "#8b939c"
# Significant digits without trailing zeros, so that a tick at 0.001% reads as well as one at 50%.
FORMATS = {"percent": ".6~p", "number": ",.12~r", "count": "~s"}
DASHES = {"solid": [1, 0], "dashed": [5, 3], "dotted": [1.5, 2.5]}
# vl-convert measures text in the font that it brings far faster than in one that it must look for.
MEASURING_FONT = "Liberation Sans"
STYLE: dict[str, Any] = {
    "font": f"{MEASURING_FONT}, Helvetica, Arial, sans-serif",
    "view": {"stroke": None},
    "axis": {
        "domainColor": RULE,
        "gridColor": "#e6e8eb",
        "labelColor": MUTED,
        "labelFlush": False,
        "labelFontSize": 10,
        "labelPadding": 3,
        "labelSeparation": 4,
        "tickColor": RULE,
        "tickSize": 3,
        "titleColor": MUTED,
        "titleFontSize": 10.5,
        "titleFontWeight": "normal",
    },
    "axisX": {"grid": False},
    "axisY": {
        "domain": False,
        "ticks": False,
        "titleAlign": "left",
        "titleAngle": 0,
        "titleX": -39,
        "titleY": -11,
    },
}


def axis(channel: type[Channel], field: str, title: str, display: str = "number", **scale: Any) -> Channel:
    """A quantity. `scale` takes Vega-Lite's options, such as `type` and `domain`."""
    is_log = scale.get("type") == "log"
    name = "x" if channel is alt.X else "y"
    ticks: dict[str, Any] = (
        _log_ticks(name)
        if is_log
        else {"tickCount": alt.ExprRef("width < 150 ? 3 : 5") if name == "x" else 4}
    )
    if display != "percent":
        is_extreme = "datum.value && !inrange(abs(datum.value), [1e-6, 1e7])"
        ticks["labelExpr"] = f"datum.label && {is_extreme} ? format(datum.value, '.6~e') : datum.label"
    return channel(
        field=field,
        type="quantitative",
        title=f"{title} (log scale)" if is_log else title,
        scale=alt.Scale(**{"nice": False if is_log else 5 if name == "x" else 4, "zero": False, **scale}),
        axis=alt.Axis(format=FORMATS.get(display, FORMATS["number"]), **ticks),
    )


def share(channel: type[Channel], field: str, title: str) -> Channel:
    return axis(channel, field, title, "percent", domain=[0, 1])


def calendar(field: str, start: Number, end: Number, ticks: Number) -> alt.X:
    """Dates, from `start` to `end` in milliseconds. The year is under the first tick and each January."""
    in_days = f"utcdate(datum.value) > 1 || span(domain('x')) < 50 * {DAY}"
    label = f"utcFormat(datum.value, datum.value % {DAY} ? '%H:%M' : {in_days} ? '%-d %b' : '%b')"
    has_year = "datum.index == 0 || utcFormat(datum.value, '%j %H%M') == '001 0000'"
    return alt.X(
        field=field,
        type="temporal",
        title=None,
        scale=alt.Scale(type="utc", domain=[start, end]),
        axis=alt.Axis(
            tickCount=ticks, labelExpr=f"[{label}, {has_year} ? utcFormat(datum.value, '%Y') : '']"
        ),
    )


def rows(count: Number) -> alt.Y:
    """Rows numbered from 1 at the top. Their names are labels, since a name can be in any script."""
    last = alt.ExprRef(f"{count.expr} + 0.5") if isinstance(count, alt.ExprRef) else count + 0.5
    scale = alt.Scale(domain=[0.5, last], reverse=True, nice=False, zero=False)
    return alt.Y(field="row", type="quantitative", scale=scale, axis=None)


def layered(table: Any, x: alt.X, y: alt.Y, *layers: alt.Chart) -> alt.LayerChart:
    """The last layer lies on top."""
    shared: dict[str, Any] = {"x": x, "y": y, "color": alt.Color(field="colour", type="nominal", scale=None)}
    return alt.LayerChart(data=table, layer=layers, encoding=alt.SharedEncoding(**shared))


def lines(clip: bool = False) -> alt.Chart:
    mark = alt.MarkDef(
        "line", strokeJoin="round", order=False, clip=clip, invalid="break-paths-filter-domains"
    )
    return _layer("line", mark, detail=_trace(), **_stroke())


def bands(clip: bool = False) -> alt.Chart:
    """From the y field up to `upper`."""
    mark = alt.MarkDef("area", opacity=alt.ExprRef("datum.opacity || 0.16"), order=False, clip=clip)
    return _layer("band", mark, y2=alt.Y2(field="upper"), detail=_trace())


def layers() -> alt.Chart:
    """Opaque bands, to be stacked."""
    mark = alt.MarkDef(
        "area", order=False, stroke="white", strokeWidth=0.5, strokeOpacity=alt.ExprRef("datum.outline")
    )
    return _layer("layer", mark, y2=alt.Y2(field="upper"), detail=_trace())


def dots(clip: bool = False) -> alt.Chart:
    """A `hollow` one is an estimate that counts for nothing."""
    mark = alt.MarkDef(
        "point",
        size=alt.ExprRef("datum.size || 46"),
        filled=True,
        opacity=1,
        stroke=alt.ExprRef("datum.hollow ? datum.colour : 'white'"),
        strokeWidth=alt.ExprRef("datum.hollow ? 1 : datum.size < 20 ? 0 : 0.8"),
        fillOpacity=alt.ExprRef("datum.hollow ? 0 : 1"),
        clip=clip,
    )
    return _layer("dot", mark)


def intervals() -> alt.Chart:
    """From the x field along to `upper`."""
    mark = alt.MarkDef("rule", strokeWidth=alt.ExprRef("datum.weight || 1.5"))
    return _layer("interval", mark, x2=alt.X2(field="upper"))


def uprights() -> alt.Chart:
    return _layer("upright", alt.MarkDef("rule"), y=alt.YValue(0), y2=alt.Y2Value("height"), **_stroke())


def levels() -> alt.Chart:
    return _layer("level", alt.MarkDef("rule"), x=alt.XValue(0), x2=alt.X2Value("width"), **_stroke())


def verdicts() -> alt.Chart:
    """A row of symbols along the top of the frame."""
    size, shape, lane = (alt.ExprRef(f"datum.{field}") for field in ("size", "shape", "lane"))
    mark = alt.MarkDef("point", size=size, shape=shape, yOffset=lane, filled=True, opacity=1)
    return _layer("verdict", mark, y=alt.YValue(-5))


def _log_ticks(scale: str) -> dict[str, Any]:
    """Over few powers of ten, ticks at 1, 2 and 5. Over more, only a tick with a label has a grid line."""
    is_short = f"domain('{scale}')[0] >= 1e-4 && domain('{scale}')[1] < min(400 * domain('{scale}')[0], 1000)"
    values = [float(f"{digit}e{power}") for power in range(-4, 3) for digit in (1, 2, 5)]
    # A clamped scale would put the ticks from outside its range on its ends. Vega leaves out NaN.
    inside = ", ".join(f"inrange({value}, domain('{scale}')) ? {value} : NaN" for value in values)
    return {
        "values": alt.ExprRef(f"{is_short} ? [{inside}] : null"),
        "tickCount": alt.ExprRef(f"{is_short} ? 10 : 4"),
        "gridOpacity": alt.ExprRef("datum.label ? 1 : 0"),
    }


def _layer(part: Part, mark: alt.MarkDef, **channels: Any) -> alt.Chart:
    only = alt.FilterTransform(filter=f"datum.part == '{part}'")
    return alt.Chart(mark=mark, transform=[only], encoding=alt.FacetedEncoding(**channels))


def _trace() -> alt.Detail:
    return alt.Detail(field="trace", type="nominal")


def _stroke() -> dict[str, Any]:
    dash = f"{DASHES}[datum.dash || 'solid']"
    return {
        "strokeDash": alt.StrokeDashValue(alt.ExprRef(dash)),
        "strokeWidth": alt.StrokeWidthValue(alt.ExprRef("datum.weight || 1.7")),
    }
