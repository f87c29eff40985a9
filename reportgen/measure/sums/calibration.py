"""Each group's calibration slope and intercept (Cox 1958): exact fits, and one-step replicates."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.measure.cases import add
from reportgen.measure.groups.grouped_cases import GroupedCases
from reportgen.stats.arrays import BLOCK_ROWS, BoolArray, FloatArray, IntArray, cache_sized, ratio
from reportgen.stats.group_resampling import Stream
from reportgen.stats.logistic import LogisticModel, logit
from reportgen.stats.pseudo_rows import EVERY_MODEL
from reportgen.workers import Handle, Workers

TILE = 64
TOLERANCE = 1e-4
"""Newton's last step, which is taken too, leaves an error of about its square."""
FEW_CASES = 20
FEWEST_BINS = 1024
BINS_PER_LOGIT = 32


class _Tiles(NamedTuple):
    """Points as (tile, point). A tile's points are of one group, and padding has no weight."""

    groups: IntArray
    logits: FloatArray
    positive: FloatArray
    total: FloatArray


def fit_groups(
    grouped: GroupedCases, model: str, extremes: FloatArray, sizes: FloatArray, stream: Stream
) -> tuple[FloatArray, FloatArray]:
    """Slopes and intercepts, by (group, estimate then replicates).

    `extremes` are the (lowest or highest, group, class) probabilities other than 0 and 1, which no line can
    fit. `sizes` are a pseudo-row's, by (group, class).
    """
    lowest, highest = extremes
    can_fit = (lowest <= highest).all(axis=1)
    # Unless the classes overlap, the steeper the line the better it fits.
    overlap = (lowest < highest[:, ::-1]).all(axis=1)
    logits = grouped.cases.workers.map(partial(_logits, model=model), grouped.cases.chunks)
    workers, tiles = _points(grouped, logits, logit(np.array([lowest.min(axis=1), highest.max(axis=1)])))
    weight, positive, sums, squares, expected = workers.total(
        partial(_moments, count=grouped.count), add, tiles
    )
    centre = np.nan_to_num(ratio(sums, weight))
    spread = np.sqrt(np.nan_to_num(ratio(squares, weight) - centre**2).clip(1e-12))
    with np.errstate(all="ignore"):
        level = logit(positive / weight)
        guess = np.nan_to_num(level - logit(expected / weight), posinf=0, neginf=0)

    shifted = _Fit(workers, tiles, LogisticModel(centre, spread, slope_is_free=False), weight)
    intercepts = shifted.solve(np.column_stack([guess, np.zeros_like(guess)]), can_fit)
    # Most models' slope is near 1. For logits that are far apart, Newton is safer from a flat start.
    start = np.where(spread[:, None] < 4, np.column_stack([intercepts.at[:, 0] + centre, spread]), np.nan)
    flat = np.column_stack([np.nan_to_num(level, posinf=0, neginf=0), np.zeros_like(level)])
    sloped = _Fit(workers, tiles, LogisticModel(centre, spread, slope_is_free=True), weight)
    lines = sloped.solve(np.where(np.isnan(start), flat, start), can_fit & overlap), intercepts

    resampling = grouped.resampling()
    # (group, line, estimate then replicates)
    moves = resampling.sums(
        grouped.total(_influences, logits, centre=centre, lines=[line.for_rows() for line in lines]).clip(
            -1e6, 1e6
        )
    )
    moves[..., 0] = 0
    # A case of the rarer class tells most, so its size scales the variance that the fit itself implies.
    size = np.where(2 * positive < weight, sizes[:, 1], sizes[:, 0])
    # With many cases, a shortfall is chance, and must not widen the difference between two similar models.
    own_share = FEW_CASES / np.maximum(grouped.class_rows.min(axis=1, keepdims=True), FEW_CASES)

    def resampled(number: int) -> FloatArray:
        line, own = lines[number], moves[:, number]
        # A handful of positives understates the spread, so it is made up to what the fit implies.
        shortfall = np.sqrt(np.maximum(np.nan_to_num(line.variance * size) - own[:, 1:].var(axis=1), 0))
        apart, alike = resampling.noise((*stream, number)), resampling.noise((EVERY_MODEL, 2, number))
        noise = np.sqrt(own_share) * apart + np.sqrt(1 - own_share) * alike
        own[:, 1:] += noise * shortfall[:, None]
        scale = resampling.widening.max(axis=1) / (spread if line.model.slope_is_free else 1)
        return line.model.reported(line.at)[:, None] + own * scale[:, None]

    return resampled(0), resampled(1)


class _Line(NamedTuple):
    model: LogisticModel
    # (group, coefficient): the fit, and the row of the inverse information that belongs to what is reported.
    at: FloatArray
    inverse: FloatArray

    @property
    def variance(self) -> FloatArray:
        return self.inverse[:, 1 if self.model.slope_is_free else 0]

    def for_rows(self) -> FloatArray:
        """(4, group). With z for a row's logit less its group's centre, the fit's logit is a + b · z, and
        doubling the row moves the fit by its residual times c + d · z."""
        (a, b), (c, d), model = self.at.T, self.inverse.T, self.model
        if model.slope_is_free:
            b, d = b / model.spread, d / model.spread
        else:
            a, b = a + model.centre, np.ones_like(a)
        return np.nan_to_num([a, b, c, d]).clip(-1e30, 1e30).astype(np.float32)


@dataclass
class _Fit:
    workers: Workers
    tiles: list[Handle]
    model: LogisticModel
    weight: FloatArray
    # (group, ...): where the points were last summed, and the terms there as shares of the group's weight.
    _at: FloatArray = field(init=False)
    _terms: FloatArray = field(init=False)

    def solve(self, start: FloatArray, exists: BoolArray) -> _Line:
        self._at, self._terms = np.where(exists[:, None], np.inf, start), np.zeros((len(start), 6))
        fitted = np.where(exists[:, None], self.model.fit(self._terms_at, start, TOLERANCE / 10), np.nan)
        aa, ab, bb = self._terms[:, 3:].T * self.weight
        if self.model.slope_is_free:
            return _Line(
                self.model, fitted, np.column_stack([-ab, aa]) * ratio(1, aa * bb - ab * ab)[:, None]
            )
        return _Line(self.model, fitted, np.column_stack([ratio(1, aa), np.zeros_like(aa)]))

    def _terms_at(self, coefficients: FloatArray) -> FloatArray:
        """Groups that have all but settled are spared the pass: their terms follow from the last ones."""
        has_moved = np.abs(coefficients - self._at).max(axis=1) > TOLERANCE
        if has_moved.any():
            work = partial(_terms, model=self.model, at=coefficients, wanted=has_moved)
            terms = self.workers.total(work, add, self.tiles)
            self._at[has_moved] = coefficients[has_moved]
            self._terms[has_moved] = terms[has_moved] / self.weight[has_moved, None]
        (da, db), (likelihood, by_a, by_b, aa, ab, bb) = (coefficients - self._at).T, self._terms.T
        slopes = by_a - aa * da - ab * db, by_b - ab * da - bb * db
        gain = (by_a + slopes[0]) * da / 2 + (by_b + slopes[1]) * db / 2
        return np.column_stack([likelihood + gain, *slopes, aa, ab, bb])


def _logits(chunk: Chunk, model: str) -> FloatArray:
    return logit(chunk.scores[model].astype(float, copy=False))


def _points(grouped: GroupedCases, logits: list[Handle], ends: FloatArray) -> tuple[Workers, list[Handle]]:
    """What the lines are fitted to, and where that is. `ends` are the (lowest or highest, group) logits.

    In large groups, the rows of a narrow bin become two points with their mean and variance. That moves a fit
    by about 1e-9, and spares a pass over the rows for each of Newton's steps.
    """
    cases, (low, high) = grouped.cases, np.where(ends[0] <= ends[1], ends, 0)
    bins = FEWEST_BINS * max(math.ceil((high - low).max() * BINS_PER_LOGIT / FEWEST_BINS), 1)
    if cases.stored_rows < 4 * bins * grouped.count:
        tiles = cases.workers.map(partial(_tiles, shape=grouped.shape), cases.chunks, grouped.cells, logits)
        return cases.workers, tiles
    density = (bins - 1e-3) / np.maximum(high - low, 1e-9)
    weights, sums, squares = grouped.total(_binned, logits, low=low, density=density, bins=bins)
    groups, classes, _ = filled = np.nonzero(weights)
    weights = weights[filled]
    means = sums[filled] / weights
    spreads = np.sqrt(np.maximum(squares[filled] / weights - means**2, 0))
    points = low[groups, None] + np.column_stack([means - spreads, means + spreads]) / density[groups, None]
    halves = weights.repeat(2) / 2
    return Workers(), [_tiled(groups.repeat(2), points.ravel(), classes.repeat(2), halves, grouped.count)]


def _blocks(
    chunk: Chunk, cells: IntArray, logits: FloatArray, shape: tuple[int, int]
) -> Iterator[tuple[IntArray, IntArray, FloatArray, IntArray, FloatArray | None]]:
    """The cells, groups, logits, labels and weights of rows that have a logit. A sole group is one 0."""
    for block in cache_sized(len(chunk), max(BLOCK_ROWS, 4 * math.prod(shape))):
        rows: slice | IntArray = block
        if not (is_finite := np.isfinite(logits[block])).all():
            rows = block.start + np.flatnonzero(is_finite)
        own = cells[rows].astype(np.intp)
        groups = own // shape[1] if shape[0] > 1 else np.zeros(1, np.intp)
        yield (
            own,
            groups,
            logits[rows],
            chunk.label[rows],
            None if chunk.weight is None else chunk.weight[rows],
        )


def _binned(
    chunk: Chunk,
    cells: IntArray,
    logits: FloatArray,
    shape: tuple[int, int],
    low: FloatArray,
    density: FloatArray,
    bins: int,
) -> FloatArray:
    """(power from 0 to 2, group, class, bin): weighted sums of the logits, in units of a bin."""
    sums = np.zeros((3, shape[0] * 2 * bins))
    for _, groups, own, label, weight in _blocks(chunk, cells, logits, shape):
        place = (own - low.take(groups)) * density.take(groups)
        index = (2 * groups + label) * bins + place.astype(np.intp)
        weighted = place if weight is None else place * weight
        for total, values in zip(sums, (weight, weighted, weighted * place), strict=True):
            total += np.bincount(index, values, len(total))
    return sums.reshape(3, shape[0], 2, bins)


def _influences(
    chunk: Chunk,
    cells: IntArray,
    logits: FloatArray,
    shape: tuple[int, int],
    centre: FloatArray,
    lines: list[FloatArray],
) -> FloatArray:
    """(group, bucket, line): how far doubling a bucket's weight would move the fit."""
    sums = np.zeros((len(lines), math.prod(shape)))
    for own_cells, groups, own, label, weight in _blocks(chunk, cells, logits, shape):
        z, outcome = (own - centre.take(groups)).astype(np.float32), label.astype(np.float32)
        for total, line in zip(sums, lines, strict=True):
            a, b, c, d = line.take(groups, axis=1)
            moves = (outcome - _probability(a + b * z)) * (c + d * z).astype(float)
            total += np.bincount(own_cells, moves if weight is None else moves * weight, len(total))
    return sums.T.reshape(*shape, len(lines))


def _tiles(chunk: Chunk, cells: IntArray, logits: FloatArray, shape: tuple[int, int]) -> _Tiles:
    weight = np.isfinite(logits) * (1.0 if chunk.weight is None else chunk.weight)
    return _tiled(cells // shape[1], np.where(weight > 0, logits, 0), chunk.label, weight, shape[0])


def _tiled(groups: IntArray, logits: FloatArray, label: IntArray, weight: FloatArray, count: int) -> _Tiles:
    sizes = np.bincount(groups, minlength=count)
    tiles = -(-sizes // TILE)
    ends = (tiles.cumsum() - tiles) * TILE + sizes
    is_point = np.arange(tiles.sum() * TILE) < np.repeat(ends, tiles * TILE)
    rows = np.zeros(len(is_point), np.intp)
    rows[is_point] = np.argsort(groups.astype(np.uint16), kind="stable")
    total = is_point * weight.take(rows)
    columns = (is_point * logits.take(rows), total * label.take(rows), total)
    return _Tiles(np.repeat(np.arange(count), tiles), *(values.reshape(-1, TILE) for values in columns))


def _moments(tiles: _Tiles, count: int) -> FloatArray:
    weighted = tiles.total * tiles.logits
    sums = (
        *(values.sum(axis=1) for values in (tiles.total, tiles.positive, weighted)),
        np.vecdot(weighted, tiles.logits),
        np.vecdot(tiles.total, _probability(tiles.logits)),
    )
    return np.array([np.bincount(tiles.groups, values, count) for values in sums], float)


def _terms(tiles: _Tiles, model: LogisticModel, at: FloatArray, wanted: BoolArray) -> FloatArray:
    chosen = np.flatnonzero(wanted[tiles.groups])
    sums = np.zeros((len(at), 6))
    for block in cache_sized(len(chosen), 256):
        groups = tiles.groups[chosen[block]]
        rows = (values[chosen[block]] for values in (tiles.logits, tiles.positive, tiles.total))
        own = LogisticModel(model.centre[groups, None], model.spread[groups, None], model.slope_is_free)
        np.add.at(sums, groups, own.terms(at[groups], *rows))
    return sums


def _probability(logits: FloatArray) -> FloatArray:
    """In single precision, which is three times as fast, and enough for a guess or a replicate."""
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-logits.astype(np.float32, copy=False)))
