"""Each figure as a function from its table to an Altair chart.

Users' text is only ever data: Vega takes a dot in a field's name, or a backslash in a title, for syntax.
"""

import math
from typing import Any

import altair as alt
from altair import X, Y

from reportgen.present.charts.marks import (
    Flag,
    Number,
    axis,
    bands,
    calendar,
    dots,
    intervals,
    layered,
    layers,
    levels,
    lines,
    rows,
    share,
    uprights,
    verdicts,
)

# Anything that Altair takes as data, with the fields that `plot.table_of` gives.
Data = Any


def roc(table: Data) -> alt.LayerChart:
    x, y = share(X, "fpr", "False positive rate"), share(Y, "sensitivity", "Sensitivity")
    return layered(table, x, y, bands(), lines(), dots())


def precision_recall(table: Data, scale: str, low: Number, high: Number) -> alt.LayerChart:
    x = share(X, "sensitivity", "Sensitivity (recall)")
    y = axis(Y, "precision", "Precision", "percent", type=scale, domain=[low, high], clamp=True)
    return layered(table, x, y, lines(), dots())


def gains(table: Data) -> alt.LayerChart:
    x = share(X, "flagged", "Share of all cases, likeliest first")
    return layered(table, x, share(Y, "sensitivity", "Share of all positive cases"), lines(), dots())


def scores(table: Data, scale: str) -> alt.LayerChart:
    x = axis(X, "score", "Score", type=scale)
    # Bins differ in width, so a height is no share, and has no figure worth reading off.
    ticks = alt.Axis(labels=False, grid=False)
    y = Y(field="density", type="quantitative", title="Density", scale=alt.Scale(zero=True), axis=ticks)
    return layered(table, x, y, bands(), uprights(), lines())


def score_distribution(table: Data) -> alt.LayerChart:
    y = share(Y, "flagged", "Share of rows flagged")
    return layered(table, axis(X, "cut", "Cut"), y, lines())


def cuts(table: Data, scale: str, low: Number, high: Number) -> alt.LayerChart:
    x = axis(X, "cut", "Cut", type=scale, domain=[low, high])
    return layered(table, x, share(Y, "value", "Value of the metric"), uprights(), lines(clip=True))


def cost(table: Data, scale: str, low: Number, high: Number, top: Number) -> alt.LayerChart:
    x = axis(X, "cut", "Cut", type=scale, domain=[low, high])
    y = axis(Y, "cost", "Cost per case", domain=[0, top])
    return layered(table, x, y, uprights(), levels(), lines(clip=True))


def net_benefit(table: Data, scale: str, title: str, low: Number, high: Number) -> alt.LayerChart:
    x = axis(X, "risk", "Risk at which one would act", "percent", type=scale, zero=scale == "linear")
    y = axis(Y, "net_catches", title, domain=[low, high], nice=False)
    return layered(table, x, y, bands(clip=True), levels(), lines(clip=True), dots(clip=True))


def calibration(
    table: Data, scale: str, x_title: str, y_title: str, low: Number, high: Number
) -> alt.LayerChart:
    x = axis(X, "predicted", x_title, "percent", type=scale, domain=[low, high], clamp=True)
    y = axis(Y, "observed", y_title, "percent", type=scale, domain=[low, high], clamp=True)
    return layered(table, x, y, bands(), lines(), dots())


def prevalence(table: Data, low: Number) -> alt.LayerChart:
    """Vega-Lite has no logit scale, so the table holds log-odds and the ticks are turned back into shares."""
    tails = [math.log(10**power - 1) for power in range(1, 10)]
    ticks = alt.Axis(
        values=sorted([*tails, 0, *(-tail for tail in tails)]),
        labelExpr="format(1 / (1 + exp(-datum.value)), '.9~p')",
    )
    scale = alt.Scale(nice=False, zero=False)
    x = X(field="log_odds", type="quantitative", title="Prevalence (log-odds scale)", scale=scale, axis=ticks)
    y = axis(Y, "value", "Value of the metric", "percent", domain=[low, 1])
    return layered(table, x, y, uprights(), lines())


def estimates(table: Data, title: str, display: str, zero: Flag, count: Number) -> alt.LayerChart:
    """Dots with intervals, one to a row."""
    x = axis(X, "value", title, display, zero=zero)
    return layered(table, x, rows(count), uprights(), intervals(), dots())


def periods(table: Data, title: str, display: str, **span: Number) -> alt.LayerChart:
    y = axis(Y, "value", title, display)
    return layered(table, calendar("date", **span), y, bands(), levels(), lines(), dots(), verdicts())


def period_tenths(table: Data, **span: Number) -> alt.LayerChart:
    y = share(Y, "share", "Share of rows in each tenth of the baseline’s scores")
    return layered(table, calendar("date", **span), y, layers())
