"""The points of the charts and sliders."""

import math
from itertools import pairwise
from typing import Literal

from reportgen.results.rows import Record

Series = list[float | None]
"""Values along a curve; None where undefined."""


class Band(Record):
    """Pointwise interval of the ROC curve: sensitivity at each false positive rate."""

    fpr: list[float]
    lower: list[float]
    upper: list[float]


class Histogram(Record):
    """Each class's share by score, in ascending bins. The end bins also hold any scores beyond the edges.

    Bins are wider where rows are few, so draw `heights` and not the shares.
    """

    scale: Literal["linear", "log"]
    edges: list[float]
    positive: Series
    negative: Series

    def heights(self, shares: Series) -> list[float]:
        """Shares for each thirtieth of the scale, so that a bin's area is its share."""
        places = [math.log(edge) for edge in self.edges] if self.scale == "log" else self.edges
        thirtieth = places[-1] / 30 - places[0] / 30
        return [
            (share or 0) * thirtieth / (high - low)
            for share, (low, high) in zip(shares, pairwise(places), strict=True)
        ]


class CalibrationCurve(Record):
    """The share that is positive against the mean probability, lowest first, with a pointwise interval."""

    predicted: list[float]
    observed: list[float]
    lower: list[float]
    upper: list[float]


class Reliability(CalibrationCurve):
    """Up to ten groups of similar probability. Rates are weighted; `rows` are not."""

    rows: list[int]
    # Each group's share of all the weight, and how many independent rows of equal weight would tell as much.
    shares: list[float] = []
    effective_rows: list[float] = []


class Tenth(Record):
    """A line of the table of tenths. Ties, or too few rows to show, make it more or less than a tenth."""

    rows: int
    # Weighted: its cases, the positive ones, and for probabilities what they add up to.
    cases: float
    positives: float
    expected: float | None = None
    # The interval for positives / cases.
    lower: float
    upper: float
    # The cut between it and the next line. None on the last, and where it would lie too near another cut.
    cutoff: float | None = None
    # Of this line and those above, which is a point of the gains chart. Without positives, two are None.
    share_of_cases: float
    share_of_positives: float | None = None
    lift: float | None = None


class Curves(Record):
    """A scored model over all thresholds; with `class_name`, that class against the rest.

    With several classes and no `class_name`, it is the winning probability against being right, and
    has no sweep.
    """

    dataset: str
    model: str
    class_name: str | None = None
    # Exact points from flagging none to flagging all, with the spec's cuts among them: at most a few hundred.
    # Keys: cutoff, tp, fp, fn, tn, sensitivity, specificity, fpr, precision, npv, accuracy, f1,
    # balanced_accuracy, and cost if the spec has costs. A class has only fpr and sensitivity.
    # `cutoff` is None at the two ends, and wherever it would show a person: see docs/disclosure.md.
    sweep: dict[str, Series] = {}
    # Where in `sweep` each threshold is.
    cut_positions: dict[str, int] = {}
    band: Band | None = None
    histogram: Histogram | None = None
    # Likeliest positive first.
    tenths: list[Tenth] = []
    # The rest are for probabilities.
    reliability: Reliability | None = None
    smooth: CalibrationCurve | None = None
    # How many positives they add up to, and how many rows were given exactly 0 or 1, wrongly.
    expected_positives: float | None = None
    certain_and_wrong: int = 0


class DecisionCurves(Record):
    """Net benefit against the risk at which acting is worthwhile. Flagging none is zero throughout."""

    dataset: str
    risk: list[float]
    flag_all: list[float]
    # Probabilities are cut at each risk; any other model keeps its calls at the headline threshold.
    # None at a risk whose cut would show a person.
    models: dict[str, Series]
    # The pointwise intervals.
    lower: dict[str, Series] = {}
    upper: dict[str, Series] = {}


class PrevalenceCurves(Record):
    """A model's sensitivity and specificity at the headline threshold, carried to other prevalences."""

    dataset: str
    model: str
    threshold: str | None
    # Keys: prevalence (ascending), accuracy, balanced_accuracy, precision, npv, f1, no_information_rate
    # (the charlatan's accuracy), and tp, fp, fn, tn as shares of all cases.
    sweep: dict[str, Series]
    observed_position: int
    deployment_position: int | None = None


class Confusion(Record):
    """A multi-class confusion matrix: (actual, predicted, count) for each cell that is not empty."""

    dataset: str
    model: str
    cells: list[tuple[int, int, float]]
