"""Observed against expected along the scale: the table of tenths, reliability groups and the smooth curve."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.measure.cases import Cases
from reportgen.measure.curves.score_tally import ScoreTally
from reportgen.results.curves import CalibrationCurve, Curves, Reliability, Tenth
from reportgen.stats.arrays import FloatArray, IntArray
from reportgen.stats.reliability import Shares
from reportgen.stats.spacing import Spacing

RELIABILITY_GROUPS = 10
CURVE_POINTS = 41


def discrepancy(scores: ScoreTally, probabilities: FloatArray) -> float:
    """Σ |observed − expected| over the tenths, however few their rows."""
    starts = np.unique([0, *scores.boundaries(scores.order.tenths.last)])
    return float(np.abs(np.add.reduceat(scores.by_class[1] - probabilities, starts)).sum())


@dataclass(frozen=True)
class Runs:
    """Runs of at least `least` successive rows. Every published sum of probabilities is of whole runs,
    so that no subtraction leaves one row's. `probabilities` are their sums in each of the tally's bins."""

    cases: Cases
    scores: ScoreTally
    least: int
    confidence: float

    def add_to(self, curves: Curves, cutoffs: Mapping[int, float]) -> None:
        """`cutoffs` are the published ones, by boundary."""
        curves.tenths = self._tenths(cutoffs)
        if (probabilities := self.scores.expected) is not None:
            curves.reliability, curves.smooth = self._reliability(probabilities), self._smooth(probabilities)
            curves.expected_positives = float(probabilities.sum())
            curves.certain_and_wrong = -(-self.scores.certain_and_wrong // self.cases.repeats)

    @cached_property
    def _boundaries(self) -> tuple[IntArray, IntArray]:
        """Of the tenths that are large enough to show, and of the runs, which divide them."""
        scores, ends = self.scores, [0, len(self.scores.rows)]
        spacing, above = Spacing(self.cases.rows, self.least), scores.rows_flagged.tolist()
        tenths, knots = (
            [boundary for boundary in candidates.tolist() if spacing.take(above[boundary])]
            for candidates in (scores.boundaries(scores.order.tenths.last), scores.knots)
        )
        return np.sort([*ends, *tenths]), np.sort([*ends, *tenths, *knots])

    @cached_property
    def _tally(self) -> FloatArray:
        """(bucket, class, run). Only clusters need the buckets."""
        runs = self._boundaries[1]
        if self.cases.clusters:
            return self.scores.between(runs)
        return np.add.reduceat(self.scores.by_class, runs[:-1], axis=-1)[None]

    def _by_run(self, by_bin: FloatArray | IntArray) -> FloatArray:
        return np.add.reduceat(by_bin, self._boundaries[1][:-1], dtype=float)

    def _per_repeat(self, rows: float) -> int:
        """Under repeated cross-validation, each case counts once."""
        return max(round(rows / self.cases.repeats), 1)

    def _shares(self, windows: FloatArray) -> Shares:
        return Shares.of(self._tally, windows, self.cases.units, self.confidence)

    def _tenths(self, cutoffs: Mapping[int, float]) -> list[Tenth]:
        tenths, runs = self._boundaries
        windows = _one_hot(np.searchsorted(tenths, runs[:-1], "right"))
        shares, probabilities = self._shares(windows), self.scores.expected
        lower, upper = shares.interval(self.confidence)
        rows, positives = np.diff(self.scores.rows_flagged[tenths]), self._tally[:, 1].sum(axis=0) @ windows
        expected = (
            [None] * len(rows) if probabilities is None else (self._by_run(probabilities) @ windows).tolist()
        )
        flagged, caught = shares.weights.cumsum(), positives.cumsum()
        return [
            Tenth(
                rows=self._per_repeat(rows[line]),
                cases=shares.weights[line],
                positives=positives[line],
                expected=expected[line],
                lower=lower[line],
                upper=upper[line],
                cutoff=cutoffs.get(boundary) if boundary < tenths[-1] else None,
                share_of_cases=flagged[line] / flagged[-1],
                share_of_positives=caught[line] / caught[-1] if caught[-1] else None,
                lift=caught[line] / caught[-1] * flagged[-1] / flagged[line] if caught[-1] else None,
            )
            for line, boundary in enumerate(tenths[1:].tolist())
        ]

    def _places(self, probabilities: FloatArray) -> FloatArray:
        """The middle of each run, from 0 at the top to 1, on a scale that is half the rows and half their
        variance. By rows alone, a rare class's high probabilities would all be one point."""
        weights, expected = self._tally.sum(axis=(0, 1)), self._by_run(probabilities)
        variance = np.maximum(expected * (1 - expected / weights), 0)
        size = weights / weights.sum() + (variance / variance.sum() if variance.any() else 0)
        return (size.cumsum() - size / 2) / size.sum()

    def _rarer_cases(self, probabilities: FloatArray) -> float:
        """How many cases of the rarer class are expected. No label may decide how the test's groups fall."""
        share = probabilities.sum() / self.cases.class_weights.sum()
        return float(max(min(share, 1 - share) * self.cases.units.effective_rows.sum(), 1))

    def _curve(self, windows: FloatArray, probabilities: FloatArray) -> tuple[Shares, dict[str, list[float]]]:
        """Lowest probability first."""
        windows = windows[:, ::-1]
        shares = self._shares(windows)
        predicted = (self._by_run(probabilities) @ windows / shares.weights).clip(0, 1)
        points = np.array([predicted, shares.observed, *shares.interval(self.confidence)]).tolist()
        return shares, dict(zip(("predicted", "observed", "lower", "upper"), points, strict=True))

    def _reliability(self, probabilities: FloatArray) -> Reliability:
        count = int(np.clip(round(np.sqrt(self._rarer_cases(probabilities))), 3, RELIABILITY_GROUPS))
        rows = self._by_run(self.scores.rows)
        # A group of a few rows would say nothing, in an interval that dwarfs the rest.
        spacing = Spacing(self.cases.rows, max(min(10, self.cases.rows // (2 * count)), 1))
        starts = np.diff((self._places(probabilities) * count).astype(int), prepend=0) > 0
        for run in np.flatnonzero(starts):
            starts[run] = spacing.take(int(rows[:run].sum()))
        windows = _one_hot(starts.cumsum())
        shares, points = self._curve(windows, probabilities)
        return Reliability(
            rows=list(map(self._per_repeat, (rows @ windows)[::-1])),
            shares=(shares.weights / shares.weights.sum()).tolist(),
            effective_rows=shares.effective_rows.tolist(),
            **points,
        )

    def _smooth(self, probabilities: FloatArray) -> CalibrationCurve:
        """Outcomes and probabilities are smoothed alike, so no bandwidth bends a calibrated model's curve."""
        width = max(0.25 * self._rarer_cases(probabilities) ** (-1 / 3), 0.015)
        centres = np.linspace(-width, 1 + width, CURVE_POINTS)
        # Where rows are sparse, a window of many would span probabilities that have little in common.
        angles = np.arcsin(np.sqrt((self._by_run(probabilities) / self._tally.sum(axis=(0, 1))).clip(0, 1)))
        places = (
            self._places(probabilities) + (angles[0] - angles) / max(angles[0] - angles[-1], 1e-300)
        ) / 2
        distances = np.square((places[:, None] - centres) / width) / 2
        points = self._curve(np.exp(distances.min(axis=0) - distances), probabilities)[1]
        rounded = {name: [float(f"{value:.6g}") for value in values] for name, values in points.items()}
        # With few distinct probabilities, many windows hold the same rows.
        kept = np.unique(rounded["predicted"], return_index=True)[1]
        return CalibrationCurve(**{name: np.take(values, kept).tolist() for name, values in rounded.items()})


def _one_hot(groups: IntArray) -> FloatArray:
    """(run, group), from each run's group."""
    return (groups[:, None] == np.unique(groups)).astype(float)
