"""The passes over probabilities: losses, calibration fits and the reliability curve."""

from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from reportgen.data.chunk import Chunk
from reportgen.evaluation.cases import Cases, add
from reportgen.stats.arrays import FloatArray, IntArray, cache_sized, tally
from reportgen.stats.logistic import Line, logit, probability_of
from reportgen.stats.probability import Forecasts
from reportgen.stats.smoothing import FORECAST_MASS, Smoother
from reportgen.workers import Handle


class CalibrationBins(NamedTuple):
    """Bins of ascending probability. The first holds exactly 0 and the last exactly 1."""

    tally: FloatArray
    rows: FloatArray
    expected: FloatArray


def measure_forecasts(cases: Cases, model: str, smoother: Smoother) -> tuple[Forecasts, CalibrationBins]:
    """Arrays hold the estimate and then the replicates."""
    logits = cases.workers.map(partial(_logits, model=model), cases.chunks)
    lowest, highest = cases.workers.total(_finite_range, _widest, cases.chunks, logits)
    grid = _Grid.spanning(lowest.min(), highest.max(), cases)
    weights, losses, rows, expected, logit_sums = cases.total(
        _tally, logits, model=model, grid=grid, bucket_count=cases.bucket_count
    )
    observed = weights.sum(axis=0)
    certain_and_wrong = observed[1, 0] > 0 or observed[0, -1] > 0

    # Pseudo-rows sit at the most extreme forecasts made, but no further out than this many rows could test.
    limit = np.log(cases.rows + 1)
    ends = np.array(
        [np.inf if observed[:, -1].any() else grid.high, -np.inf if observed[:, 0].any() else grid.low]
    )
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
    bins = _BinnedLogits(weights[..., 1:-1], logit_sums[1:-1], ends, pseudo, smoother)
    can_fit = np.isfinite(lowest).all() and not certain_and_wrong
    overlap = (lowest < highest[::-1]).all()
    nothing = np.full(len(total), np.nan)
    forecasts = Forecasts(
        cases=total,
        observed=by_class[:, 1, 0],
        expected=probabilities,
        squared_error=squared_error,
        surprise=nothing if certain_and_wrong else surprise,
        slope=_fit(cases, logits, bins, slope_is_free=True) if can_fit and overlap else nothing,
        intercept=_fit(cases, logits, bins, slope_is_free=False) if can_fit else nothing,
    )
    return forecasts, CalibrationBins(weights, rows, expected)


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

    def bins(self, logits: FloatArray) -> IntArray:
        """From 1 to `count`, with 0 and `count` + 1 for the infinite ones."""
        start, stop = np.arcsinh((np.array([self.low, self.high]) - self.centre) / 2)
        place = np.arcsinh((logits - self.centre) / 2)
        place -= start
        place *= (self.count - 0.02) / max(stop - start, 1e-9)
        return np.clip(place + 1.01, 0, self.count + 1).astype(np.int8)


def _logits(chunk: Chunk, model: str) -> FloatArray:
    return logit(chunk.scores[model].astype(float, copy=False))


def _finite_range(chunk: Chunk, logits: FloatArray) -> FloatArray:
    """(lowest or highest, class)."""
    finite = np.isfinite(logits)
    by_class = [logits[finite & (chunk.label == label)] for label in (0, 1)]
    return np.array([[z.min(initial=np.inf), z.max(initial=-np.inf)] for z in by_class]).T


def _widest(first: FloatArray, second: FloatArray) -> FloatArray:
    return np.array([np.minimum(first[0], second[0]), np.maximum(first[1], second[1])])


def _losses(probability: FloatArray, positive: np.ndarray) -> list[FloatArray]:
    """The probability, its squared error and its surprise. An infinite surprise is noted elsewhere."""
    given = np.where(positive, probability, 1 - probability)
    surprise = -np.log(np.maximum(given, np.finfo(float).smallest_subnormal))
    return [np.broadcast_to(probability, given.shape), np.square(probability - positive), surprise]


def _tally(
    chunk: Chunk, buckets: IntArray, logits: FloatArray, model: str, grid: _Grid, bucket_count: int
) -> tuple[FloatArray, ...]:
    probability, weight = chunk.scores[model].astype(float, copy=False), chunk.weight
    groups, bins = (buckets * 2 + chunk.label).astype(np.intp), grid.bins(logits).astype(np.intp)

    def sums(where: IntArray, length: int, values: FloatArray) -> FloatArray:
        return np.bincount(where, values if weight is None else values * weight, length).astype(float)

    losses = [sums(groups, 2 * bucket_count, values) for values in _losses(probability, chunk.label == 1)]
    return (
        tally(groups, 2 * bucket_count, bins, grid.count + 2, weight).reshape(bucket_count, 2, -1),
        np.stack(losses, axis=-1).reshape(bucket_count, 2, -1),
        np.bincount(bins, minlength=grid.count + 2).astype(float),
        sums(bins, grid.count + 2, probability),
        sums(bins, grid.count + 2, logits),
    )


class _BinnedLogits(NamedTuple):
    tally: FloatArray
    logit_sums: FloatArray
    pseudo_logits: FloatArray
    pseudo: FloatArray
    smoother: Smoother


def _fit(cases: Cases, logits: list[Handle], bins: _BinnedLogits, slope_is_free: bool) -> FloatArray:
    """The exact fit to the rows, then each replicate's fit to the bins, less the error of binning."""
    filled = bins.tally.sum(axis=(0, 1)) > 0
    scale = bins.tally.sum()
    shares = bins.tally[..., filled] / scale
    observed = shares.sum(axis=0)
    means = bins.logit_sums[filled] / scale / observed.sum(axis=0)
    centre = float(means @ observed.sum(axis=0))
    line = Line(centre, float(np.sqrt((means - centre) ** 2 @ observed.sum(axis=0))) or 1.0, slope_is_free)
    places = np.concatenate([means, bins.pseudo_logits])

    def terms_of(sums: FloatArray, z: FloatArray) -> partial[FloatArray]:
        return partial(line.terms, z=z, positive=sums[..., 1, :], total=sums.sum(axis=-2))

    @lru_cache(maxsize=1)
    def exact_terms(*coefficients: float) -> FloatArray:
        terms = partial(_row_terms, line=line, coefficients=np.array(coefficients))
        return cases.workers.total(terms, add, cases.chunks, logits) / scale

    # With its pseudo-rows the binned fit always exists, and it saves passes over the rows.
    typical = FORECAST_MASS * bins.smoother.unit_sizes[:, None] / scale
    level = float(logit(observed[1].sum())) - (0 if slope_is_free else centre)
    start = np.nan_to_num(
        line.fit(terms_of(np.hstack([observed, typical]), places), np.array([level, 0]), 1e-6)
    )
    binning_error = line.step(exact_terms(*start) + terms_of(typical, bins.pseudo_logits)(start))
    estimate = line.fit(lambda coefficients: exact_terms(*coefficients), start, 1e-5)

    def refit(sums: FloatArray, which: slice) -> FloatArray:
        sums = np.concatenate([sums, bins.pseudo[which] / scale], axis=-1, dtype=np.float32)
        return line.fit(terms_of(sums, places.astype(np.float32)), np.tile(start, (len(sums), 1)), 1e-2)

    return line.reported(np.vstack([estimate, bins.smoother.resampler.map(shares, refit) + binning_error]))


def _row_terms(chunk: Chunk, logits: FloatArray, line: Line, coefficients: FloatArray) -> FloatArray:
    terms = []
    for rows in cache_sized(len(chunk)):
        finite = np.isfinite(logits[rows])
        weight = finite * (1.0 if chunk.weight is None else chunk.weight[rows])
        terms.append(
            line.terms(coefficients, np.where(finite, logits[rows], 0), weight * chunk.label[rows], weight)
        )
    return np.sum(terms, axis=0)
