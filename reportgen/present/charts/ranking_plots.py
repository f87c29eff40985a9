"""The curves on which all scored models are drawn together: ROC, precision-recall and gains.

Each model's band and cuts are tagged, so that one drawing serves whichever model the reader chooses.
"""

from collections.abc import Iterator
from itertools import pairwise

from reportgen.present import numbers
from reportgen.present.charts.focus import Focus
from reportgen.present.charts.plot import Columns, Plot, Trace, guide, of_models
from reportgen.present.charts.sliders import cut_text, named_cuts, threshold_stops
from reportgen.present.colours import GREY, palette
from reportgen.results.curves import Curves, Series

MOST_CLASSES = 5
FIELD_NAMES = {"fpr": "false positive rate", "flagged": "share flagged"}
Sweep = dict[str, Series]


def roc(focus: Focus) -> Plot | None:
    if not focus.is_binary:
        return _class_roc(focus)
    plot = _all_models(focus, "roc", "fpr", "sensitivity")
    if plot is None:
        return None
    for model in focus.drawn_models:
        if model not in focus.sweeps:
            x, y = (focus.row(metric, model=model).value for metric in ("fpr", "sensitivity"))
            plot.traces.append(_operating_point(model, focus.colours[model], x, y))
        elif band := focus.sweeps[model].band:
            columns = {"fpr": band.fpr, "sensitivity": band.lower, "upper": band.upper}
            plot.traces.append(Trace("band", model, focus.colours[model], columns, tag=focus.tag(model)))
    for threshold in focus.results.thresholds:
        # Logged decisions follow no one cut, so they need not lie on the curve.
        if threshold.rule == "flagged":
            x, y = (focus.row(metric, threshold=threshold.name).value for metric in ("fpr", "sensitivity"))
            plot.traces.append(_operating_point(threshold.name, focus.colour, x, y))
    plot.traces.append(_operating_point(focus.charlatan_name, GREY, focus.commonest, focus.commonest))
    plot.traces.append(_diagonal(focus, "fpr"))
    return plot


def precision_recall(focus: Focus) -> Plot | None:
    plot = _all_models(focus, "precision_recall", "sensitivity", "precision")
    if plot is None:
        return None
    floor = focus.prevalence
    top = max(precision or 0 for trace in plot.traces for precision in trace.columns["precision"])
    is_rare = floor < min(top / 20, 0.02)
    plot.options = (
        {"scale": "log", "low": floor / 3, "high": 1.0}
        if is_rare
        else {"scale": "linear", "low": 0.0, "high": min(1.1 * top, 1.0)}
    )
    name = f"{focus.guessing_name}: {numbers.percent(floor)}"
    plot.traces.append(guide("line", name, {"sensitivity": [0, 1], "precision": [floor, floor]}, 0.15))
    return plot


def gains(focus: Focus) -> Plot | None:
    plot = _all_models(focus, "gains", "flagged", "sensitivity")
    if plot is None:
        return None
    perfect: Columns = {"flagged": [0, focus.prevalence, 1], "sensitivity": [0, 1, 1]}
    plot.traces += [_diagonal(focus, "flagged"), guide("line", "perfect", perfect, 0.5, dash="dotted")]
    return plot


def _all_models(focus: Focus, chart: str, x: str, y: str) -> Plot | None:
    shown = [focus.sweeps[model] for model in focus.drawn_models if model in focus.sweeps]
    if not shown:
        return None
    plot = Plot(chart, x, y, [], slider="threshold")
    for order, curves in enumerate(shown):
        sweep = curves.sweep | ({"flagged": _flagged(curves)} if x == "flagged" else {})
        plot.traces += _model_traces(focus, curves, sweep, x, y, order)
        plot.tracks[focus.tag(curves.model)] = [
            (sweep[x][stop], sweep[y][stop]) for stop in threshold_stops(focus, curves)
        ]
    return of_models(plot, [curves.model for curves in shown], len(focus.sweeps))


def _model_traces(focus: Focus, curves: Curves, sweep: Sweep, x: str, y: str, order: int) -> Iterator[Trace]:
    model, colour, tag = curves.model, focus.colours[curves.model], focus.tag(curves.model)

    def tip(position: int, name: str = "") -> str:
        cutoff = sweep["cutoff"][position]
        cut = "" if cutoff is None else f"Cut {cut_text(cutoff)}"
        cut += f" ({name})" if name and name != cut.removeprefix("Cut ") else ""
        return f"{focus.whose(model)}{cut}{': ' if cut else ''}{_reading(sweep, x, y, position)}"

    labelled = named_cuts(focus, curves)
    for name, position in curves.cut_positions.items():
        point = {x: [sweep[x][position]], y: [sweep[y][position]]}
        text = tip(position, name)
        yield Trace("dot", name, colour, point, label_at=0 if name in labelled else None, tip=text, tag=tag)

    xs, ys = _corners(curves) if y == "precision" else (range(len(sweep[x])),) * 2
    line = {x: [sweep[x][position] for position in xs], y: [sweep[y][position] for position in ys]}
    label_at = 0.6 + 0.08 * order if len(focus.drawn_models) > 1 else None
    is_alone = len(focus.sweeps) == 1
    if not is_alone:
        yield Trace("line", model, colour, line, {"weight": 1.9}, tag=tag)

    def at_corner(corner: int) -> str | None:
        """The left corner of a step is no point of the curve."""
        return tip(xs[corner]) if xs[corner] == ys[corner] else None

    yield Trace("line", model, colour, line, {"weight": 1.9 if is_alone else 1.1}, label_at, at_corner)


def _corners(curves: Curves) -> tuple[list[int], list[int]]:
    """Where in the sweep to find the x and the y of the steps whose area is average precision.

    Straight lines between the points would flatter the model.
    """
    xs: list[int] = []
    ys: list[int] = []
    for position, (start, end) in enumerate(pairwise(curves.sweep["sensitivity"]), start=1):
        if start != end or position in curves.cut_positions.values():
            xs += [position - 1, position]
            ys += [position, position]
    return xs, ys


def _flagged(curves: Curves) -> Series:
    flagged = [(tp or 0) + (fp or 0) for tp, fp in zip(curves.sweep["tp"], curves.sweep["fp"], strict=True)]
    return [cases / flagged[-1] for cases in flagged]


def _class_roc(focus: Focus) -> Plot | None:
    """Each class against the rest: all of them, or the lowest few and the highest."""
    sweeps = {
        curves.class_name: curves.sweep
        for curves in focus.results.curves
        if (curves.dataset, curves.model) == (focus.dataset.name, focus.model.name) and curves.class_name
    }
    aucs = {name: auc for name in sweeps if (auc := focus.row("roc_auc", class_name=name).value) is not None}
    if not aucs:
        return None
    ranked = sorted(aucs, key=aucs.__getitem__)
    shown = ranked if len(ranked) <= MOST_CLASSES else [*ranked[: MOST_CLASSES - 1], ranked[-1]]

    def trace(name: str, colour: str) -> Trace:
        sweep = {field: sweeps[name][field] for field in ("fpr", "sensitivity")}

        def tip(position: int) -> str:
            return f"{name}: {_reading(sweep, 'fpr', 'sensitivity', position)}"

        return Trace("line", name, colour, sweep, {"weight": 1.4}, 0.5, tip)

    traces = [*map(trace, shown, palette(focus.results, len(shown))), _diagonal(focus, "fpr")]
    return Plot("roc", "fpr", "sensitivity", traces, keys=shown, total=len(ranked))


def _operating_point(name: str, colour: str, fpr: float | None, sensitivity: float | None) -> Trace:
    point: Sweep = {"fpr": [fpr], "sensitivity": [sensitivity]}
    text = f"{name}: {_reading(point, 'fpr', 'sensitivity', 0)}"
    return Trace("dot", name, colour, point, label_at=0, tip=text)


def _diagonal(focus: Focus, x: str) -> Trace:
    text = f"{focus.guessing_name}: sensitivity equals the {FIELD_NAMES[x]}"
    return guide("line", focus.guessing_name, {x: [0, 1], "sensitivity": [0, 1]}, 0.6, text)


def _reading(sweep: Sweep, x: str, y: str, position: int) -> str:
    values = ((field, sweep[field][position]) for field in (y, x))
    return ", ".join(
        f"{FIELD_NAMES.get(field, field)} {numbers.UNDEFINED if value is None else numbers.percent(value)}"
        for field, value in values
    )
