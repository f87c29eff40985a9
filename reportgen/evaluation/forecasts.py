"""The passes over probabilities: their losses, and the bins for calibration."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.data.chunk import Chunk
from reportgen.evaluation.calibration import BinnedLogits, fit_calibration
from reportgen.evaluation.cases import Cases
from reportgen.stats.arrays import BoolArray, FloatArray, IntArray, tally
from reportgen.stats.logistic import logit, probability_of
from reportgen.stats.probability import Forecasts
from reportgen.stats.smoothing import FORECAST_MASS, Smoother

FINE = 512
"""Fine bins in each of the bootstrap's bins."""


class CalibrationBins(NamedTuple):
    """Bins of ascending probability. The first holds exactly 0 and the last exactly 1."""

    # (bucket, class, bin)
    tally: FloatArray
    rows: FloatArray
    expected: FloatArray

    @property
    def is_certain_and_wrong(self) -> bool:
        return bool(self.tally[:, 1, 0].any() or self.tally[:, 0, -1].any())


def measure_forecasts(cases: Cases, model: str, smoother: Smoother) -> tuple[Forecasts, CalibrationBins]:
    """Arrays hold the estimate and then the replicates."""
    ranges = np.array(cases.total(_uncertain_range, model=model))
    lowest, highest = logit(ranges[:, 0].min(axis=0)), logit(ranges[:, 1].max(axis=0))
    grid = _Grid.spanning(lowest.min(), highest.max(), cases)
    weights, losses, rows, expected, fine = cases.total(
        _tally, model=model, grid=grid, bucket_count=cases.bucket_count
    )
    calibration = CalibrationBins(weights, rows, expected)

    # Pseudo-rows sit at the most extreme forecasts made, but no further out than this many rows could test.
    limit = np.log(cases.rows + 1)
    ends = np.array([np.inf if rows[-1] else grid.high, -np.inf if rows[0] else grid.low])
    ends = np.clip(ends, min(-limit, grid.centre), max(limit, grid.centre))
    pseudo = smoother.pseudo_rows(FORECAST_MASS)
    pseudo_losses = np.stack(
        [np.ones((2, 2)), *_losses(probability_of(ends), np.array([[False], [True]]))], -1
    )
    losses = np.concatenate([weights.sum(axis=-1, keepdims=True), losses], axis=-1)
    replicates = smoother.resampler.sums(losses) + np.einsum("rce,cel->rcl", pseudo, pseudo_losses)
    by_class = np.concatenate([losses.sum(axis=0)[None], replicates])
    total, probabilities, squared_error, surprise = by_class.sum(axis=1).T

    # A certain forecast that came true has no bearing on either fit, so the end bins are left out.
    bins = BinnedLogits(weights[..., 1:-1], fine[0, :, 1:-1], fine[1, :, 1:-1], ends, smoother)
    can_fit = np.isfinite(lowest).all() and not calibration.is_certain_and_wrong
    overlap = (lowest < highest[::-1]).all()
    nothing = np.full(len(total), np.nan)
    forecasts = Forecasts(
        cases=total,
        observed=by_class[:, 1, 0],
        expected=probabilities,
        squared_error=squared_error,
        surprise=nothing if calibration.is_certain_and_wrong else surprise,
        slope=fit_calibration(cases, model, bins, slope_is_free=True) if can_fit and overlap else nothing,
        intercept=fit_calibration(cases, model, bins, slope_is_free=False) if can_fit else nothing,
    )
    return forecasts, calibration


@dataclass(frozen=True)
class _Grid:
    """Bins over the finite logits: even near the prevalence and wider far from it. No label moves an edge."""

    low: float
    high: float
    centre: float
    count: int

    @classmethod
    def spanning(cls, low: float, high: float, cases: Cases) -> "_Grid":
        low, high = (low, high) if low <= high else (0, 0)
        prevalence = logit(cases.class_weights[1] / cases.class_weights.sum())
        return cls(low, high, float(np.clip(prevalence, low, high)), cases.detail.calibration_bins)

    def fine_bins(self, logits: FloatArray) -> IntArray:
        """Divided by FINE they are 1 to `count`, with 0 and `count` + 1 for the infinite logits."""
        start, stop = np.arcsinh((np.array([self.low, self.high]) - self.centre) / 2)
        place = logits - self.centre
        place /= 2
        np.arcsinh(place, out=place)
        place -= start
        place *= (self.count * FINE - 1) / max(stop - start, 1e-9)
        place += FINE + 0.5
        return np.clip(place, 0, (self.count + 1) * FINE, out=place).astype(np.intp)


def _uncertain_range(chunk: Chunk, _: IntArray, model: str) -> list[FloatArray]:
    """(lowest or highest, class) of the probabilities between 0 and 1, in a list so that chunks' add up."""
    probability = chunk.scores[model]
    uncertain = (probability > 0) & (probability < 1)
    by_class = [probability[uncertain & (chunk.label == label)] for label in (0, 1)]
    return [np.array([[p.min(initial=1), p.max(initial=0)] for p in by_class], dtype=float).T]


def _losses(probability: FloatArray, positive: BoolArray) -> list[FloatArray]:
    """The probability, its squared error and its surprise. An infinite surprise is noted elsewhere."""
    # The chance given to the actual class: p or 1 - p.
    given = np.abs(probability - ~positive)
    surprise = -np.log(np.maximum(given, np.finfo(float).smallest_subnormal, out=given), out=given)
    return [np.broadcast_to(probability, given.shape), np.square(probability - positive), surprise]


def _tally(
    chunk: Chunk, buckets: IntArray, model: str, grid: _Grid, bucket_count: int
) -> tuple[FloatArray, ...]:
    probability, weight = chunk.scores[model].astype(float, copy=False), chunk.weight
    logits, count = logit(probability), grid.count + 2
    groups, fine = (buckets * 2 + chunk.label).astype(np.intp), grid.fine_bins(logits)
    bins = fine // FINE

    def weighted(values: FloatArray) -> FloatArray:
        return values if weight is None else values * weight

    losses = [
        np.bincount(groups, weighted(values), 2 * bucket_count)
        for values in _losses(probability, chunk.label == 1)
    ]
    fine_sums = [tally(chunk.label, 2, fine, count * FINE, values) for values in (weight, weighted(logits))]
    return (
        tally(groups, 2 * bucket_count, bins, count, weight).reshape(bucket_count, 2, -1),
        np.stack(losses, axis=-1, dtype=float).reshape(bucket_count, 2, -1),
        np.bincount(bins, minlength=count).astype(float),
        np.bincount(bins, weighted(probability), count).astype(float),
        np.reshape(fine_sums, (2, 2, count, FINE)),
    )
