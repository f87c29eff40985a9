"""The sliders' stops, with every reading ready-made, so that the page's script holds no formula."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from reportgen.present import numbers
from reportgen.present.charts.focus import Focus
from reportgen.results.curves import Curves, PrevalenceCurves

MOST_NAMED_CUTS = 6
CELLS = ("tp", "fn", "fp", "tn")
PREVALENCE_READINGS = ("accuracy", "precision", "f1", "balanced_accuracy")


@dataclass
class SliderStops:
    """From left to right, as on the charts' axes."""

    focus: Focus
    # The slider's own value at each stop. A threshold's two ends have no cut, and so are empty.
    values: list[str]
    # The metrics that it reads out, and their values at each stop.
    metrics: Sequence[str]
    readings: list[list[str]]
    start: int
    # The stops that have a name.
    marks: dict[str, int]

    @property
    def frames(self) -> list[str]:
        """For the page's script: each stop's value and readings, between bars."""
        return ["|".join((value, *row)) for value, row in zip(self.values, self.readings, strict=True)]

    @property
    def labels(self) -> list[str]:
        return [numbers.declared(metric).label for metric in self.metrics if metric not in CELLS]


def threshold_slider(focus: Focus) -> SliderStops | None:
    curves = focus.sweeps.get(focus.model.name)
    if curves is None:
        return None
    sweep, stops = curves.sweep, threshold_stops(focus, curves)
    metrics = [metric for metric in (*CELLS, *focus.shown("slider")) if metric in sweep]
    own = curves.cut_positions.get(focus.headline.threshold or "")
    return SliderStops(
        focus=focus,
        values=[cut_text(sweep["cutoff"][stop]) for stop in stops],
        metrics=metrics,
        readings=[[numbers.value_of(metric, sweep[metric][stop]) for metric in metrics] for stop in stops],
        start=stops.index(own) if own in stops else len(stops) // 2,
        marks={name: stops.index(at) for name, at in named_cuts(focus, curves).items() if at in stops},
    )


def prevalence_slider(focus: Focus) -> SliderStops | None:
    curves = focus.prevalence_curves
    if curves is None:
        return None
    sweep = curves.sweep
    return SliderStops(
        focus=focus,
        values=[numbers.value_of("prevalence", share) for share in sweep["prevalence"]],
        metrics=PREVALENCE_READINGS,
        readings=[
            [numbers.value_of(metric, sweep[metric][stop]) for metric in PREVALENCE_READINGS]
            for stop in range(len(sweep["prevalence"]))
        ],
        start=curves.observed_position,
        marks=named_prevalences(curves),
    )


def threshold_stops(focus: Focus, curves: Curves) -> list[int]:
    """The places in the sweep of its two ends and its published cuts, lowest cut first."""
    cutoffs = curves.sweep["cutoff"]
    stops = [at for at, cutoff in enumerate(cutoffs) if cutoff is not None or at in (0, len(cutoffs) - 1)]
    return stops[::-1] if focus.results.models[focus.tag(curves.model)].direction == "higher" else stops


def named_cuts(focus: Focus, curves: Curves) -> dict[str, int]:
    """The thresholds to mark by name: all of a few, but of many only the headline's."""
    if len(curves.cut_positions) <= MOST_NAMED_CUTS:
        return curves.cut_positions
    return {name: at for name, at in curves.cut_positions.items() if name == focus.headline.threshold}


def cut_text(cutoff: float | None) -> str:
    """A cut with all its digits, since a rounded one could give other counts."""
    if cutoff is None:
        return ""
    return numbers.score(cutoff, len(Decimal(repr(cutoff)).normalize().as_tuple().digits))


def named_prevalences(curves: PrevalenceCurves) -> dict[str, int]:
    named = {"observed": curves.observed_position, "deployment": curves.deployment_position}
    return {name: at for name, at in named.items() if at is not None}
