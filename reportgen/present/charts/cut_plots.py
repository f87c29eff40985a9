"""The figures of one model along its own scale of scores."""

from dataclasses import replace
from itertools import pairwise

from reportgen.present import numbers
from reportgen.present.charts.focus import Focus
from reportgen.present.charts.plot import Plot, Trace, guide
from reportgen.present.charts.sliders import cut_text, named_cuts, threshold_stops
from reportgen.present.colours import palette
from reportgen.present.grammar import term
from reportgen.results.curves import Curves, Histogram, Series

NEGATIVE_COLOUR = "#59626d"
DASHES = {"sensitivity": "solid", "specificity": "dashed", "precision": "dotted"}


def scores(focus: Focus) -> Plot | None:
    """Each class's histogram or, before there are labels, the share of all rows that each cut flags."""
    curves = focus.sweeps.get(focus.model.name)
    if curves is None or curves.histogram is None:
        return _score_distribution(focus)
    histogram = curves.histogram
    outline = [edge for pair in pairwise(histogram.edges) for edge in pair]

    def traces(name: str, shares: Series, colour: str) -> list[Trace]:
        heights = [height for height in histogram.heights(shares) for _ in range(2)]
        peak = (heights.index(max(heights)) + 1) / len(heights)

        def tip(corner: int) -> str:
            return f"{numbers.percent(shares[corner // 2] or 0)} of “{name}” {_range(histogram, corner // 2)}"

        return [
            Trace("line", name, colour, {"score": outline, "density": heights}, {"weight": 1.2}, peak, tip),
            Trace("band", name, colour, {"score": outline, "density": [0] * len(outline), "upper": heights}),
        ]

    negative, positive = focus.results.classes
    both = traces(positive, histogram.positive, focus.colour) + traces(
        negative, histogram.negative, NEGATIVE_COLOUR
    )
    plot = Plot("scores", "score", "density", both, {"scale": histogram.scale})
    return _with_cuts(plot, focus, curves, histogram.edges[0], histogram.edges[-1], label_at=0.05)


def _range(histogram: Histogram, bin: int) -> str:
    """The end bins hold every score beyond them, so each has only one edge."""
    low, high = map(cut_text, histogram.edges[bin : bin + 2])
    is_first, is_last = bin == 0, bin == len(histogram.edges) - 2
    if is_first and is_last:
        return "have any score"
    return (
        f"score up to {high}" if is_first else f"score from {low} up" if is_last else f"score {low} to {high}"
    )


def cuts(focus: Focus) -> Plot | None:
    if not (sweep := _at_published_cuts(focus)):
        return None
    traces = [
        replace(_line(sweep, metric, "value", metric, colour), style={"dash": dash}, label_at=0.5)
        for (metric, dash), colour in zip(DASHES.items(), palette(focus.results, len(DASHES)), strict=True)
    ]
    return _along_cuts(focus, "cuts", "value", traces)


def _line(sweep: dict[str, Series], metric: str, field: str, name: str, colour: str) -> Trace:
    def tip(at: int) -> str:
        value = numbers.value_of(metric, sweep[metric][at])
        return f"Cut {cut_text(sweep['cutoff'][at])}: {term(metric)} {value}"

    return Trace("line", name, colour, {"cut": sweep["cutoff"], field: sweep[metric]}, tip=tip)


def cost(focus: Focus) -> Plot | None:
    sweep = _at_published_cuts(focus)
    if "cost" not in sweep:
        return None
    curves = focus.sweeps[focus.model.name]
    costs = [cost or 0 for cost in curves.sweep["cost"]]
    # The dearer of the two simple rules can be a hundred times the rest, which would flatten the curve.
    top = min(max(costs), 2 * min(costs[0], costs[-1])) or max(costs) or 1.0
    top = max([top, *(1.05 * costs[position] for position in named_cuts(focus, curves).values())])
    line = _line(sweep, "cost", "cost", focus.model.name, focus.colour)
    rules = [
        guide("level", name, {"cost": [cost]}, tip=f"{name}: {numbers.number(cost)} per case")
        for name, cost in (("flag none", costs[0]), ("flag all", costs[-1]))
        if cost <= top
    ]
    return _along_cuts(focus, "cost", "cost", [line, *rules], top=float(top))


def _at_published_cuts(focus: Focus) -> dict[str, Series]:
    """The sweep's points that have a cut. Empty unless they make a line."""
    curves = focus.sweeps.get(focus.model.name)
    kept = [at for at, cutoff in enumerate(curves.sweep["cutoff"]) if cutoff is not None] if curves else []
    if curves is None or len(kept) < 2:
        return {}
    return {field: [values[at] for at in kept] for field, values in curves.sweep.items()}


def _along_cuts(focus: Focus, chart: str, y: str, traces: list[Trace], **options: float) -> Plot:
    """On the histogram's axis, so that the figures can be read against each other."""
    curves = focus.sweeps[focus.model.name]
    scale = curves.histogram.scale if curves.histogram else "linear"
    span = curves.histogram.edges if curves.histogram else traces[0].columns["cut"]
    named = (curves.sweep["cutoff"][position] for position in named_cuts(focus, curves).values())
    span = [*span, *(cut for cut in named if cut is not None and (cut > 0 or scale == "linear"))]
    low, high = float(min(span)), float(max(span))
    plot = Plot(chart, "cut", y, traces, {"scale": scale, "low": low, "high": high, **options})
    return _with_cuts(plot, focus, curves, low, high, label_at=0.8)


def _with_cuts(plot: Plot, focus: Focus, curves: Curves, low: float, high: float, label_at: float) -> Plot:
    cutoffs = curves.sweep["cutoff"]
    for name, position in named_cuts(focus, curves).items():
        if (cutoff := cutoffs[position]) is not None and low <= cutoff <= high:
            tip = f"Cut {name}" if name == cut_text(cutoff) else f"Cut {cut_text(cutoff)} ({name})"
            plot.traces.append(guide("upright", name, {plot.x: [cutoff]}, label_at, tip, dash="solid"))
    plot.slider = "threshold"
    plot.tracks[None] = [(cutoffs[stop], None) for stop in threshold_stops(focus, curves)]
    return plot


def _score_distribution(focus: Focus) -> Plot | None:
    found = focus.results.score_distribution
    if found is None or not focus.is_headline or len(found.cuts) < 2:
        return None
    line = Trace(
        "line",
        focus.model.name,
        focus.colour,
        {"cut": found.cuts, "flagged": found.shares},
        tip=lambda at: f"Cut {cut_text(found.cuts[at])}: flags {numbers.percent(found.shares[at])} of rows",
    )
    return Plot("score_distribution", "cut", "flagged", [line])
