"""The figures over a scale of probability: calibration, net benefit and prevalence."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from statistics import fmean

from reportgen.present import numbers
from reportgen.present.charts.focus import Focus
from reportgen.present.charts.plot import Columns, Plot, Trace, guide, of_models
from reportgen.present.charts.sliders import named_prevalences
from reportgen.present.colours import GREY, palette
from reportgen.results.curves import CalibrationCurve, Series

# Fewer points make no curve.
FEWEST_RISKS = 5
# The line's name, dash and weight, and where along it its label should go.
PREVALENCE_LINES = {
    "balanced_accuracy": ("balanced accuracy", "solid", 2.6, 0.5),
    "accuracy": ("accuracy", "solid", 1.2, 0.1),
    "precision": ("precision", "dashed", 1.4, 0.75),
    "f1": ("F1", "dotted", 1.6, 0.55),
}


def calibration(focus: Focus) -> Plot | None:
    """Every model's smooth curve with its band, and this model's groups as dots."""
    own = focus.curves.get(focus.model.name)
    if own is None or own.reliability is None:
        return None
    # Results that were stored before there were smooth curves have only the groups.
    fits = {
        name: fit for name, curves in focus.curves.items() if (fit := curves.smooth or curves.reliability)
    }
    shown = {name: fits[name] for name in focus.drawn_models if name in fits}
    groups, colour = own.reliability, focus.colour

    def tip(at: int) -> str:
        return f"{focus.whose(own.model)}{numbers.count(groups.rows[at])} rows, {_agreement(groups, at)}"

    points = {"predicted": groups.predicted, "observed": groups.observed}
    traces = [Trace("dot", own.model, colour, points, {"size": 24}, tip=tip)]
    top = max(value for fit in (groups, *shown.values()) for value in (*fit.predicted, *fit.observed))
    top = max(top, *(own.smooth or groups).upper)
    above_zero = sorted(value for value in groups.predicted if value > 0)
    # A sharp model of a common class has many tiny risks too, but a log scale would squeeze all its others.
    is_rare = fmean(groups.predicted, groups.rows) < top / 4
    if is_rare and above_zero and above_zero[len(above_zero) // 2] < top / 8:
        lowest = min(filter(None, (*groups.predicted, *groups.observed)))
        scale, low, high = "log", max(lowest / 2, top / 100_000), min(top * 1.5, 1.0)
    else:
        scale, low, high = "linear", 0.0, top or 1.0
    for order, (name, fit) in enumerate(shown.items()):
        traces += _fitted_traces(focus, name, _from(fit, low), order, len(shown))
    diagonal = {"predicted": [low, high], "observed": [low, high]}
    traces.append(guide("line", "calibrated", diagonal, 0.9, "calibrated: observed equals predicted"))
    title = "Predicted probability" if focus.is_binary else "Probability of the predicted class"
    options: dict[str, str | float] = {"scale": scale, "low": low, "high": high, "x_title": title}
    options["y_title"] = "Observed share" if focus.is_binary else "Share that is right"
    return of_models(Plot("calibration", "predicted", "observed", traces, options), list(shown), len(fits))


def _fitted_traces(focus: Focus, model: str, fit: CalibrationCurve, order: int, models: int) -> list[Trace]:
    def tip(at: int) -> str:
        return f"{focus.whose(model)}{_agreement(fit, at)}"

    colour, label_at = focus.colours[model], 0.7 - 0.1 * order if focus.has_several_models else None
    line = {"predicted": fit.predicted, "observed": fit.observed}
    band = {"predicted": fit.predicted, "observed": fit.lower, "upper": fit.upper}
    return [
        Trace("line", model, colour, line, {"weight": 1.1 if order else 1.7}, label_at, tip),
        Trace("band", model, colour, band, _band_style(order, models)),
    ]


def _from(fit: CalibrationCurve, low: float) -> CalibrationCurve:
    """Without the stretch below the axis, which would pile up on its edge."""
    first = bisect_left(fit.predicted, low)
    return CalibrationCurve(**{field: getattr(fit, field)[first:] for field in CalibrationCurve.model_fields})


def _agreement(fit: CalibrationCurve, at: int) -> str:
    predicted, observed, lower, upper = (
        numbers.percent(values[at]) for values in (fit.predicted, fit.observed, fit.lower, fit.upper)
    )
    return f"predicted {predicted}, observed {observed} ({lower} to {upper})"


def _band_style(order: int, models: int) -> dict[str, float]:
    """The more rivals, the fainter their bands, which would otherwise bury the lines."""
    return {"opacity": 0.18 / models} if order else {}


def net_benefit(focus: Focus) -> Plot | None:
    found = focus.decision_curves
    if found is None or sum(value is not None for value in found.models[focus.model.name]) < FEWEST_RISKS:
        return None
    risk, shown = found.risk, [model for model in focus.drawn_models if model in found.models]
    benefits = (
        benefit or 0 for series in (found.flag_all, *map(found.models.get, shown)) for benefit in series or ()
    )
    top = max(*benefits, 1e-9)
    unit = "net catches" if focus.results.look.terms == "plain" else "net true positives"
    crowd = 10 ** max(math.ceil(math.log10(4 / top)), 2)

    def columns(**series: Sequence[float | None]) -> dict[str, Series]:
        """Without the risks whose cut is not published."""
        kept = [at for at in range(len(risk)) if all(values[at] is not None for values in series.values())]
        scaled = {name: [crowd * (values[at] or 0) for at in kept] for name, values in series.items()}
        return {"risk": [risk[at] for at in kept], **scaled}

    def line(
        name: str, colour: str, benefit: Sequence[float | None], label_at: float, **style: object
    ) -> Trace:
        points = columns(net_catches=benefit)

        def tip(at: int) -> str:
            catches = numbers.score(points["net_catches"][at] or 0, 3)
            return f"{name} at a risk of {numbers.percent(points['risk'][at] or 0)}: {catches} {unit}"

        return Trace("line", name, colour, points, style, label_at, tip)

    traces = []
    for order, model in enumerate(shown):
        name, colour = model if focus.has_several_models else "model", focus.colours[model]
        traces.append(
            line(name, colour, found.models[model], 0.4 + 0.07 * order, weight=1.1 if order else 1.9)
        )
        if not order and None in found.models[model]:
            # Between these the line is only a guide for the eye.
            traces.append(Trace("dot", name, colour, columns(net_catches=found.models[model]), {"size": 14}))
        if model in found.lower:
            band = columns(net_catches=found.lower[model], upper=found.upper[model])
            traces.append(Trace("band", name, colour, band, _band_style(order, len(shown))))
    traces.append(line("flag all", GREY, found.flag_all, 0.6, weight=1.1, dash="dashed"))
    traces.append(guide("level", "flag none", {"net_catches": [0]}, 0.05, f"flag none: 0 {unit}", "solid"))
    high = crowd * 1.08 * max([top, *filter(None, found.upper.get(shown[0], ()))])
    options: dict[str, str | float] = {
        "scale": "log" if risk[len(risk) // 2] < risk[-1] / 4 else "linear",
        "title": f"{unit.capitalize()} in {crowd:,} cases",
        "low": -high / 6,
        "high": high,
    }
    return of_models(Plot("net_benefit", "risk", "net_catches", traces, options), shown, len(found.models))


def prevalence(focus: Focus) -> Plot | None:
    curves = focus.prevalence_curves
    if curves is None:
        return None
    sweep, shares = curves.sweep, [share or 0 for share in curves.sweep["prevalence"]]
    log_odds = [math.log(share / (1 - share)) for share in shares]

    def line(metric: str, name: str, dash: str, weight: float, label_at: float, colour: str) -> Trace:
        def tip(at: int) -> str:
            value = numbers.value_of(metric, sweep[metric][at])
            return f"{name} {value} at a prevalence of {numbers.percent(shares[at])}"

        columns: Columns = {"prevalence": shares, "log_odds": log_odds, "value": sweep[metric]}
        return Trace("line", name, colour, columns, {"dash": dash, "weight": weight}, label_at, tip)

    looks = zip(PREVALENCE_LINES.items(), palette(focus.results, len(PREVALENCE_LINES)), strict=True)
    traces = [line(metric, *look, colour=colour) for (metric, look), colour in looks]
    lowest = min(value for metric in PREVALENCE_LINES for value in sweep[metric] if value is not None)
    # A good model's lines would otherwise lie on top of each other.
    low = min(lowest, 0.9) if lowest > 0.6 else 0.0
    if not low:
        name = focus.charlatan_name + ("’s accuracy" if focus.results.look.terms == "plain" else "")
        traces.append(line("no_information_rate", name, "solid", 1.2, 0.3, GREY))
    for name, at in named_prevalences(curves).items():
        tip = f"{name} prevalence: {numbers.percent(shares[at])}"
        traces.append(guide("upright", name, {"log_odds": [log_odds[at]]}, 0.6, tip, dash="solid"))
    track = [(x, None) for x in log_odds]
    return Plot(
        "prevalence", "log_odds", "value", traces, {"low": low}, slider="prevalence", tracks={None: track}
    )
