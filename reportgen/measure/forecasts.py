"""The losses and calibration fits of probabilities. Arrays hold the estimate and then the replicates."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.measure.cases import Cases
from reportgen.measure.curves.score_tally import ForecastSums, ScoreTally
from reportgen.measure.curves.tenths import discrepancy
from reportgen.stats.arrays import FloatArray, IntArray
from reportgen.stats.logistic import LogisticModel, logit, probability_of
from reportgen.stats.probability import Forecasts, row_losses
from reportgen.stats.smoothing import FORECAST_MASS, Smoother
from reportgen.stats.units import widened

GROUPS = 24
"""Of bins. Each replicate fits its lines to these."""


def measure_forecasts(cases: Cases, scores: ScoreTally, sums: ForecastSums, smoother: Smoother) -> Forecasts:
    prevalence = float(logit(cases.class_weights[1] / cases.class_weights.sum()))
    logits = _Logits.of(sums)
    low, high = (logits.z.min(), logits.z.max()) if len(logits.z) else (0, 0)
    centre = float(np.clip(prevalence, low, high))

    # Pseudo-rows sit at the most extreme forecasts made, but no further out than this many rows could test.
    limit, knots = np.log(cases.rows + 1), scores.order.knots
    ends = logit(np.abs([knots.next[0], knots.last[-1]]))
    ends = np.clip(ends, min(-limit, centre), max(limit, centre))
    # (class, end, weight or probability or squared error or surprise)
    at_ends = np.tile(probability_of(ends), (2, 1))
    pseudo_losses = np.stack(
        [np.ones((2, 2)), at_ends, *row_losses(at_ends, np.array([[False], [True]]))], -1
    )

    losses = np.concatenate([scores.between([0, len(scores.rows)]), sums.losses], axis=-1)
    pseudo = np.einsum("rce,cel->rcl", smoother.pseudo_rows(FORECAST_MASS), pseudo_losses)
    by_class = np.concatenate([losses.sum(axis=0)[None], smoother.sums(losses) + pseudo])
    total, expected, squared_error, surprise = by_class.sum(axis=1).T

    slope = intercept = nothing = np.full(len(total), np.nan)
    if logits.has_both_classes:
        groups = _group_bins(sums, centre)
        tally, means = _grouped(scores, sums, groups)
        fitted = _fit(logits, tally, np.append(means, ends), smoother, _classes_overlap(sums))
        intercept, slope = fitted[0], fitted[1] if len(fitted) > 1 else nothing
    return Forecasts(
        cases=total,
        observed=by_class[:, 1, 0],
        expected=expected,
        squared_error=squared_error,
        surprise=nothing if sums.certain_and_wrong else surprise,
        slope=slope,
        intercept=intercept,
        discrepancy=discrepancy(scores, sums),
    )


@dataclass(frozen=True)
class _Logits:
    """Points that stand for the rows, but for those given exactly 0 or 1, which no line can fit.

    A narrow cell's rows become two points with their mean and variance. That moves a fit by about 1e-9,
    and spares a pass over the rows for each step.
    """

    z: FloatArray
    positive: FloatArray
    total: FloatArray

    @classmethod
    def of(cls, sums: ForecastSums) -> "_Logits":
        cells = np.nonzero(sums.weights * ~sums.is_certain[:, None])
        means, spreads, half = sums.means[cells], sums.spreads[cells], sums.weights[cells] / 2
        return cls(np.append(means - spreads, means + spreads), np.tile(half * cells[0], 2), np.tile(half, 2))

    @property
    def has_both_classes(self) -> bool:
        return bool(self.positive.any() and (self.positive == 0).any())


def _classes_overlap(sums: ForecastSums) -> bool:
    """Without that, the steeper the line the better it fits."""
    ascending = sums.weights[:, ~sums.is_certain][:, ::-1].reshape(2, -1)
    negative, positive = map(np.flatnonzero, ascending)
    return bool(positive[0] < negative[-1] and negative[0] < positive[-1])


def _group_bins(sums: ForecastSums, centre: float) -> IntArray:
    """The boundaries of the replicates' groups: even near the prevalence, and wider far from it."""
    bins = np.flatnonzero(~sums.is_certain)
    places = np.arcsinh((np.nanmean(sums.means[:, bins], axis=(0, 2)) - centre) / 2)
    groups = ((places[0] - places) * (GROUPS - 0.5) / max(places[0] - places[-1], 1e-9)).astype(int)
    return np.append(bins[np.diff(groups, prepend=-1) > 0], bins[-1] + 1)


def _grouped(scores: ScoreTally, sums: ForecastSums, boundaries: IntArray) -> tuple[FloatArray, FloatArray]:
    """The (bucket, class, group) tally, and each group's mean logit."""
    tally = scores.between(boundaries)
    by_bin = np.nansum(sums.weights * sums.means, axis=(0, 2))[: boundaries[-1]]
    return tally, np.add.reduceat(by_bin, boundaries[:-1]) / tally.sum(axis=(0, 1))


def _fit(
    fine: _Logits, tally: FloatArray, places: FloatArray, smoother: Smoother, with_slope: bool
) -> FloatArray:
    """(intercept then slope, estimate then replicates): from the fine points, and from a few groups.

    `places` are the groups' logits, then the pseudo-rows'.
    """
    scale = tally.sum()
    observed, pseudo = tally.sum(axis=0) / scale, smoother.pseudo_rows(FORECAST_MASS) / scale
    typical = FORECAST_MASS * smoother.unit_sizes[:, None] / scale
    centre = float(fine.z @ fine.total) / scale
    spread = float(np.sqrt((fine.z - centre) ** 2 @ fine.total / scale)) or 1.0

    def terms_of(line: LogisticModel, sums: FloatArray, z: FloatArray) -> partial[FloatArray]:
        return partial(line.terms, z=z, positive=sums[..., 1, :], total=sums[..., 0, :] + sums[..., 1, :])

    lines = [
        LogisticModel(centre, spread, slope_is_free) for slope_is_free in (False, True)[: 1 + with_slope]
    ]
    starts: list[FloatArray] = []
    estimates, grouping_errors = [], []
    for line in lines:
        # With its pseudo-rows the fit to the groups always exists, so everything else starts from it.
        flat = np.array([float(logit(observed[1].sum())) - (0 if line.slope_is_free else centre), 0])
        # Most models' slope is near 1. For logits that are far apart, Newton is safer from a flat start.
        guess = np.array([starts[0][0] + centre, spread]) if starts and 0.2 < spread < 4 else flat
        start = np.nan_to_num(line.fit(terms_of(line, np.hstack([observed, typical]), places), guess, 1e-3))
        fine_terms = partial(line.terms, z=fine.z, positive=fine.positive / scale, total=fine.total / scale)
        at_start = fine_terms(start)
        starts.append(start)
        estimates.append(line.fit(fine_terms, start, 1e-5, at_start))
        grouping_errors.append(line.step(at_start + terms_of(line, typical, places[-2:])(start)))

    def refit(sums: FloatArray, which: slice) -> FloatArray:
        sums = widened(observed, sums, smoother.widening[:, None])
        sums, z = np.concatenate([sums, pseudo[which]], axis=-1, dtype=np.float32), places.astype(np.float32)
        fits = [
            line.fit(terms_of(line, sums, z), start, 1e-2) for line, start in zip(lines, starts, strict=True)
        ]
        return np.stack(fits, axis=1)

    # (estimate then replicates, line, coefficient)
    fitted = np.vstack([[estimates], smoother.resampler.map(tally / scale, refit) + grouping_errors])
    return np.array([line.reported(fitted[:, place]) for place, line in enumerate(lines)])
