"""Each group's calibration slope and intercept: exact fits, with replicates from one Newton step."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.measure.cases import add
from reportgen.measure.groups.grouped_cases import GroupedCases
from reportgen.stats.arrays import BoolArray, FloatArray, IntArray, cache_sized, ratio
from reportgen.stats.group_resampling import GroupResampler, Stream
from reportgen.stats.logistic import LogisticModel, logit
from reportgen.workers import Handle

TILE = 64
TOLERANCE = 1e-4
"""Newton's last step, which is taken too, leaves an error of about its square."""


class _Tiles(NamedTuple):
    """Rows as (tile, row). A tile's rows are of one group, and padding has no weight."""

    groups: IntArray
    cells: IntArray
    logits: FloatArray
    positive: FloatArray
    total: FloatArray


def fit_groups(
    grouped: GroupedCases,
    model: str,
    resampling: GroupResampler,
    sizes: FloatArray,
    can_fit: BoolArray,
    overlap: BoolArray,
    stream: Stream,
) -> tuple[FloatArray, FloatArray]:
    """Slopes and intercepts, by (group, estimate then replicates).

    `sizes` are a pseudo-row's, by (group, class).
    """
    workers = grouped.cases.workers
    tiles = workers.map(
        partial(_tiles, model=model, shape=grouped.shape), grouped.cases.chunks, grouped.cells
    )
    weight, positive, logits, squares, expected = workers.total(
        partial(_moments, count=grouped.count), add, tiles
    )
    centre = np.nan_to_num(ratio(logits, weight))
    spread = np.sqrt(np.nan_to_num(ratio(squares, weight) - centre**2).clip(1e-12))
    with np.errstate(all="ignore"):
        level = logit(positive / weight)
        guess = np.nan_to_num(level - logit(expected / weight), posinf=0, neginf=0)

    shifted = _Fit(grouped, tiles, LogisticModel(centre, spread, slope_is_free=False), weight)
    intercepts = shifted.solve(np.column_stack([guess, np.zeros_like(guess)]), can_fit)
    # Most models' slope is near 1. For logits that are far apart, Newton is safer from a flat start.
    start = np.where(spread[:, None] < 4, np.column_stack([intercepts[:, 0] + centre, spread]), np.nan)
    flat = np.column_stack([np.nan_to_num(level, posinf=0, neginf=0), np.zeros_like(level)])
    sloped = _Fit(grouped, tiles, LogisticModel(centre, spread, slope_is_free=True), weight)
    slopes = sloped.solve(np.where(np.isnan(start), flat, start), can_fit & overlap)
    # A case of the rarer class tells most, so its size scales the variance that the fit itself implies.
    size = np.where(2 * positive < weight, sizes[:, 1], sizes[:, 0])
    return (
        sloped.resampled(slopes, resampling, size, (*stream, 0)),
        shifted.resampled(intercepts, resampling, size, (*stream, 1)),
    )


@dataclass
class _Fit:
    grouped: GroupedCases
    tiles: list[Handle]
    model: LogisticModel
    weight: FloatArray
    # (group, ...): where the rows were last summed, and the terms there as shares of the group's weight.
    _at: FloatArray = field(init=False)
    _terms: FloatArray = field(init=False)

    def solve(self, start: FloatArray, exists: BoolArray) -> FloatArray:
        self._at, self._terms = np.where(exists[:, None], np.inf, start), np.zeros((len(start), 6))
        return np.where(exists[:, None], self.model.fit(self._terms_at, start, TOLERANCE), np.nan)

    def resampled(
        self, fitted: FloatArray, resampling: GroupResampler, size: FloatArray, stream: Stream
    ) -> FloatArray:
        aa, ab, bb = self._terms[:, 3:].T * self.weight
        # The row of the inverse information that belongs to what is reported.
        inverse = np.column_stack([ratio(1, aa), np.zeros_like(aa)])
        scale, variance = np.ones_like(aa), inverse[:, 0]
        if self.model.slope_is_free:
            inverse = np.column_stack([-ab, aa]) * ratio(1, aa * bb - ab * ab)[:, None]
            scale, variance = 1 / self.model.spread, inverse[:, 1]
        work = partial(
            _steps,
            model=self.model,
            at=np.nan_to_num(fitted),
            inverse=np.nan_to_num(inverse),
            shape=self.grouped.shape,
        )
        steps = self.grouped.cases.workers.total(work, add, self.tiles)
        moves = resampling.sums(steps.clip(-1e6, 1e6))
        # A handful of positives understates the spread, so it is made up to what the fit implies.
        shortfall = np.sqrt(np.maximum(np.nan_to_num(variance * size) - moves[:, 1:].var(axis=1), 0))
        moves[:, 0] = 0
        moves[:, 1:] += resampling.noise(stream) * shortfall[:, None]
        return (
            self.model.reported(fitted)[:, None] + moves * (scale * resampling.widening.max(axis=1))[:, None]
        )

    def _terms_at(self, coefficients: FloatArray) -> FloatArray:
        """Groups that have all but settled are spared the pass: their terms follow from the last ones."""
        has_moved = np.abs(coefficients - self._at).max(axis=1) > TOLERANCE
        if has_moved.any():
            work = partial(_terms, model=self.model, at=coefficients, wanted=has_moved)
            terms = self.grouped.cases.workers.total(work, add, self.tiles)
            self._at[has_moved], self._terms[has_moved] = (
                coefficients[has_moved],
                terms[has_moved] / self.weight[has_moved, None],
            )
        (da, db), (likelihood, by_a, by_b, aa, ab, bb) = (coefficients - self._at).T, self._terms.T
        slopes = by_a - aa * da - ab * db, by_b - ab * da - bb * db
        gain = (by_a + slopes[0]) * da / 2 + (by_b + slopes[1]) * db / 2
        return np.column_stack([likelihood + gain, *slopes, aa, ab, bb])


def _tiles(chunk: Chunk, cells: IntArray, model: str, shape: tuple[int, int]) -> _Tiles:
    groups = (cells // shape[1]).astype(np.uint16)
    sizes = np.bincount(groups, minlength=shape[0])
    counts = -(-sizes // TILE)
    is_row = np.arange(counts.sum() * TILE) < np.repeat(
        (counts.cumsum() - counts) * TILE + sizes, counts * TILE
    )
    rows = np.zeros(len(is_row), np.intp)
    rows[is_row] = np.argsort(groups, kind="stable")
    logits = logit(chunk.scores[model].take(rows).astype(float, copy=False))
    # A certain forecast has no logit, and is left out of both fits.
    is_row &= np.isfinite(logits)
    logits[~is_row] = 0
    total = is_row * (1.0 if chunk.weight is None else chunk.weight.take(rows))
    columns: tuple[Any, ...] = (cells.take(rows), logits, total * chunk.label.take(rows), total)
    return _Tiles(np.repeat(np.arange(shape[0]), counts), *(values.reshape(-1, TILE) for values in columns))


def _moments(tiles: _Tiles, count: int) -> FloatArray:
    weighted = tiles.total * tiles.logits
    sums = (
        *(values.sum(axis=1) for values in (tiles.total, tiles.positive, weighted)),
        np.vecdot(weighted, tiles.logits),
        np.vecdot(tiles.total, _probability(tiles.logits)),
    )
    return np.array([np.bincount(tiles.groups, values, count) for values in sums])


def _terms(tiles: _Tiles, model: LogisticModel, at: FloatArray, wanted: BoolArray) -> FloatArray:
    chosen = np.flatnonzero(wanted[tiles.groups])
    sums = np.zeros((len(at), 6))
    for block in cache_sized(len(chosen), 256):
        groups = tiles.groups[chosen[block]]
        rows = (values[chosen[block]] for values in (tiles.logits, tiles.positive, tiles.total))
        own = LogisticModel(model.centre[groups, None], model.spread[groups, None], model.slope_is_free)
        np.add.at(sums, groups, own.terms(at[groups], *rows))
    return sums


def _steps(
    tiles: _Tiles, model: LogisticModel, at: FloatArray, inverse: FloatArray, shape: tuple[int, int]
) -> FloatArray:
    """(group, bucket): how far doubling a bucket's weight would move the fit."""
    (a, b), (by_a, by_b) = at[tiles.groups].T[..., None], inverse[tiles.groups].T[..., None]
    if model.slope_is_free:
        x = (tiles.logits - model.centre[tiles.groups, None]) / model.spread[tiles.groups, None]
        steps = (tiles.positive - tiles.total * _probability(a + b * x)) * (by_a + by_b * x)
    else:
        steps = (tiles.positive - tiles.total * _probability(a + tiles.logits)) * by_a
    return np.bincount(tiles.cells.ravel(), steps.ravel(), shape[0] * shape[1]).reshape(shape).astype(float)


def _probability(logits: FloatArray) -> FloatArray:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-logits))
