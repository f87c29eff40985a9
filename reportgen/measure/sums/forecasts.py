"""The pass over each group's probabilities: their losses, and whether they can be fitted."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.measure.estimates import Estimate, measured, note_where
from reportgen.measure.groups.grouped_cases import GroupedCases
from reportgen.measure.sums.calibration import fit_groups
from reportgen.stats.arrays import BLOCK_ROWS, FloatArray, IntArray, cache_sized
from reportgen.stats.counts import ONE_CLASS
from reportgen.stats.group_resampling import Pool, Stream
from reportgen.stats.metrics import BINARY
from reportgen.stats.probability import WITHOUT_CERTAIN, Forecasts, row_losses
from reportgen.stats.pseudo_rows import FORECAST_MASS


@dataclass(frozen=True)
class GroupForecasts:
    grouped: GroupedCases
    # (group, bucket, class, weight or probability or squared error or surprise)
    tally: FloatArray
    # (group, top or bottom): where the pseudo-rows sit.
    ends: FloatArray
    # (group): how many forecasts of exactly 0 or 1 were wrong.
    blunders: FloatArray
    # (group, estimate then replicates)
    slope: FloatArray
    intercept: FloatArray
    stream: Stream

    @classmethod
    def of(cls, grouped: GroupedCases, model: str, sizes: FloatArray, stream: Stream) -> Self:
        """`sizes` are a pseudo-row's, by (group, class)."""
        tally, certain, ranges = grouped.total(_tally, model=model)
        lowest, highest = extremes = np.array([np.min(ranges, axis=0)[0], np.max(ranges, axis=0)[1]])
        blunders = certain[:, 1, 0] + certain[:, 0, 1]
        # At the most extreme forecasts made, but no further out than this many rows could test.
        is_certain, limit = certain.sum(axis=1) > 0, 1 / (grouped.class_rows.sum(axis=1) + 2)
        prevalence = grouped.class_weights[:, 1] / np.maximum(grouped.class_weights.sum(axis=1), 1e-300)
        low, high = (
            np.where(is_certain[:, 0], 0, lowest.min(axis=1)),
            np.where(is_certain[:, 1], 1, highest.max(axis=1)),
        )
        centre = prevalence.clip(lowest.min(axis=1), highest.max(axis=1)).clip(1e-12, 1 - 1e-12)
        ends = np.clip([high, low], np.minimum(limit, centre), np.maximum(1 - limit, centre)).T
        fits = fit_groups(grouped, model, extremes, sizes, (*stream, 0))
        return cls(
            grouped,
            np.concatenate([grouped.weights[..., None], tally], axis=-1),
            ends,
            blunders,
            *fits,
            (*stream, 1),
        )

    def sums(self, pool: Pool, sizes: FloatArray, discrepancy: FloatArray) -> Forecasts:
        """`discrepancy` is each group's Σ |observed − expected| over its own tenths."""
        weights, resampling = self.grouped.class_weights, self.grouped.resampling(pool)
        sums = resampling.sums_by_class(pool.add_up(self.tally))
        ends = np.nan_to_num(pool.mean(self.ends, weights.sum(axis=1)), nan=0.5)
        # (group, class, end, loss)
        at_ends = np.stack(
            np.broadcast_arrays(1, ends[:, None], *row_losses(ends[:, None], np.array([[False], [True]]))),
            axis=-1,
        )
        pseudo = resampling.pseudo_rows(FORECAST_MASS, self.stream)
        sums[..., 1:] += np.swapaxes(at_ends * sizes[..., None, None], -1, -2) @ pseudo
        cases, expected, squared_error, surprise = np.moveaxis(sums.sum(axis=1), 1, 0)
        surprise[pool.add_up(self.blunders) > 0] = np.nan
        slope, intercept = (pool.mean(fit, weights[:, 1]) for fit in (self.slope, self.intercept))
        discrepancy = pool.add_up(discrepancy)[:, None]
        return Forecasts(
            cases, sums[:, 1, 0], expected, squared_error, surprise, slope, intercept, discrepancy
        )

    def estimates(self, sums: Forecasts, pool: Pool) -> list[Estimate]:
        """The fits have several ways to be undefined, and their notes name the one that applies."""
        estimates = measured(BINARY.of_kind("probability"), sums)
        if_undefined = note_where((pool.add_up(self.grouped.class_rows) == 0).any(axis=1), ONE_CLASS)
        if_defined = note_where(pool.add_up(self.blunders) > 0, WITHOUT_CERTAIN)
        return [
            e._replace(note=note_where(np.isnan(e.value), if_undefined, if_defined))
            if e.metric.id.startswith("calibration")
            else e
            for e in estimates
        ]


def _tally(
    chunk: Chunk, cells: IntArray, shape: tuple[int, int], model: str
) -> tuple[FloatArray, FloatArray, list[FloatArray]]:
    """The losses, the certain forecasts by (group, class, 0 or 1), and in a list, the others' range."""
    size = 2 * math.prod(shape)
    sums, certain, lowest, highest = np.zeros((3, size)), np.zeros(2 * size), np.ones(size), np.zeros(size)
    for rows in cache_sized(len(chunk), max(BLOCK_ROWS, 2 * size)):
        probability, label = chunk.scores[model][rows].astype(float, copy=False), chunk.label[rows]
        places = np.multiply(cells[rows], 2, dtype=np.intp) + label
        for total, values in zip(sums, (probability, *row_losses(probability, label == 1)), strict=True):
            total += np.bincount(
                places, values if chunk.weight is None else values * chunk.weight[rows], size
            )
        if (is_certain := (probability == 0) | (probability == 1)).any():
            certain += np.bincount(places[is_certain] * 2 + (probability[is_certain] == 1), None, 2 * size)
            places, probability = places[~is_certain], probability[~is_certain]
        np.minimum.at(lowest, places, probability)
        np.maximum.at(highest, places, probability)
    ends = np.array([lowest.reshape(*shape, 2).min(axis=1), highest.reshape(*shape, 2).max(axis=1)])
    return sums.T.reshape(*shape, 2, 3), certain.reshape(*shape, 2, 2).sum(axis=1), [ends]
