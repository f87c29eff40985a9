"""A chart complete with its labels, for a notebook or a file. On a page, the labels are the page's text."""

# mypy: allow-untyped-calls

from typing import Any

import altair as alt

from reportgen.present.charts import altair_charts
from reportgen.present.charts.marks import STYLE
from reportgen.present.charts.sketch import Datum, Sketch

FONT_SIZE = 9.5
# On its own, a forest need not fit a column of a table.
NARROWEST = 140


def labelled_chart(sketch: Sketch, labels: list[Datum]) -> alt.LayerChart:
    """`labels` are those of `Picture.label_table`. They follow their marks if the chart is resized."""
    chart = getattr(altair_charts, sketch.chart)(alt.InlineData(sketch.table), **sketch.options)
    by_part = {part: [row for row in labels if row["part"] == part] for part in ("leader", "label", "key")}
    makers = {"leader": _leaders, "label": _labels, "key": _key}
    chart.layer = [*chart.layer, *(makers[part](rows) for part, rows in by_part.items() if rows)]
    chart.width, chart.height = max(sketch.frame.inner_width, NARROWEST), sketch.frame.inner_height
    chart.config = STYLE
    return chart


def _labels(rows: list[Datum]) -> alt.Chart:
    placed: dict[str, Any] = {
        name: alt.ExprRef(f"datum.{name}") for name in ("xOffset", "yOffset", "align", "angle", "fontWeight")
    }
    chart = alt.Chart(alt.InlineData(rows)).mark_text(baseline="middle", fontSize=FONT_SIZE, **placed)
    return chart.encode(alt.Text("text:N"))


def _leaders(rows: list[Datum]) -> alt.Chart:
    # A shift of one end needs the other named too, which Vega-Lite has no way to inherit.
    x, y = list(rows[0])[:2]
    ends: dict[str, Any] = {
        "x2Offset": alt.ExprRef("datum.xOffset"),
        "y2Offset": alt.ExprRef("datum.yOffset"),
    }
    return alt.Chart(alt.InlineData(rows)).mark_rule(strokeWidth=0.5, **ends).encode(alt.X2(x), alt.Y2(y))


def _key(rows: list[Datum]) -> alt.Chart:
    """A legend of symbols, for lines too many to label and for the meaning of dots."""
    scale = alt.Scale(domain=[row["text"] for row in rows], range=[row["colour"] for row in rows])
    legend = alt.Legend(
        title=None,
        orient="bottom",
        offset=6,
        columns=3,
        symbolOpacity=0,
        symbolSize=0,
        labelLimit=0,
        labelFontSize=FONT_SIZE,
        labelColor=alt.ExprRef("scale('color', datum.value)"),
    )
    chart = alt.Chart(alt.InlineData(rows)).mark_point(opacity=0)
    return chart.encode(alt.Color("text:N", scale=scale, legend=legend), alt.XValue(0), alt.YValue(0))
