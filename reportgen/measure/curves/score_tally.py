"""The one pass that tallies a model's rows by score, in bins fine enough for every figure and chart.

Boundary i lies before bin i, so a cut at boundary i flags the first i bins.
"""

from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from reportgen.columns.chunk import Chunk
from reportgen.measure.cases import Cases, add
from reportgen.measure.cuts.ordering import Order
from reportgen.measure.target import Target
from reportgen.stats.arrays import BoolArray, FloatArray, IntArray, cache_sized, distinct, ratio, tally
from reportgen.stats.binning import find_bins
from reportgen.stats.logistic import logit, probability_of
from reportgen.stats.probability import SHOCK, row_losses

# A class with no more cases than this is resampled between all its knots; a larger one, only near the ends.
FEW_CASES = 64
ENDS = 8
CELLS_PER_BIN = 32
# Beyond the logit of any probability but 0 and 1.
CERTAIN = 750.0
# Where some probabilities are 0 or 1, no knot need lie near the most extreme of the others.
EXTREME_LOGITS = np.sinh(np.linspace(-7, 4.25, 46))


class ForecastSums(NamedTuple):
    """What is added up only for probabilities."""

    # (bucket, class, probability or squared error or surprise)
    losses: FloatArray
    # By bin, the sum of the probabilities.
    expected: FloatArray
    # (class, bin, cell): a bin's cells divide its logits evenly. Their weight, mean and standard deviation.
    weights: FloatArray
    means: FloatArray
    spreads: FloatArray
    # By bin, whether it holds the probabilities of exactly 0 or those of exactly 1.
    is_certain: BoolArray
    certain_and_wrong: int


@dataclass(frozen=True)
class ScoreTally:
    """The bins that hold any rows, likeliest positive first."""

    order: Order
    # Bin i holds the keys above edge i - 1, up to edge i.
    edges: FloatArray
    # (bin, class, bucket)
    weights: FloatArray
    rows: IntArray
    forecasts: ForecastSums | None

    @classmethod
    def of(cls, cases: Cases, target: Target, order: Order, edges: ArrayLike, is_probability: bool) -> Self:
        """Bins end at the order's knots, and at `edges`, which are keys."""
        wanted: list[ArrayLike] = [order.knots.last, np.asarray(edges, float), [np.inf]]
        if is_probability:
            wanted.append([-1.0, -float(np.finfo(order.precision).smallest_subnormal)])
            if order.knots.next[0] == -1 or order.knots.last[-1] == 0:
                wanted.append(-probability_of(EXTREME_LOGITS))
        keys = distinct(np.concatenate(wanted).astype(order.precision))
        keys = keys[keys > -np.inf]
        cells = _LogitCells.between(keys) if is_probability else None
        weights, rows, *sums = cases.total(
            _tally, target=target, edges=keys, cells=cells, bucket_count=cases.bucket_count
        )
        filled = np.flatnonzero(rows)
        forecasts = cells and cells.summarise(filled, *sums)
        return cls(order, keys[filled], weights[filled], rows[filled], forecasts)

    def boundaries(self, edges: ArrayLike) -> IntArray:
        """Where edges that the tally was given have come to lie."""
        return np.searchsorted(self.edges, edges, "right")

    @cached_property
    def knots(self) -> IntArray:
        """The boundaries of the order's knots."""
        return np.append(self.boundaries(self.order.knots.last[:-1]), len(self.rows))

    @cached_property
    def rows_flagged(self) -> IntArray:
        """By boundary."""
        return np.append(0, self.rows.cumsum())

    @cached_property
    def by_class(self) -> FloatArray:
        """(class, bin)"""
        return self.weights.sum(axis=-1).T

    @cached_property
    def flagged(self) -> FloatArray:
        """(class, boundary)"""
        return np.pad(self.by_class.cumsum(axis=-1), [(0, 0), (1, 0)])

    def ranking_bins(self, cases: Cases) -> tuple[IntArray, BoolArray]:
        """The boundaries of the bins in which ranking metrics are resampled, and which bins are one tie."""
        weights = np.diff(self.flagged[:, self.knots].sum(axis=0))
        tied = self.order.holds_one_score & (weights > cases.tie_weight)
        kept = np.ones(len(self.knots), dtype=bool)
        if cases.class_rows.min() > FEW_CASES:
            # Away from the ends and from large ties, every third knot gives the same spread.
            is_large_tie = tied & (weights > weights.sum() / 100)
            kept[ENDS:-ENDS] = np.arange(len(kept))[ENDS:-ENDS] % 3 == 0
            kept |= np.append(is_large_tie, False) | np.append(False, is_large_tie)
        places = np.flatnonzero(kept)
        return self.knots[places], tied[places[:-1]] & (np.diff(places) == 1)

    def between(self, boundaries: ArrayLike) -> FloatArray:
        """(bucket, class, stretch between two successive boundaries), as a `Resampler` takes it."""
        stretches = pairwise(np.asarray(boundaries).tolist())
        return np.array([self.weights[start:end].sum(axis=0) for start, end in stretches]).T


class _LogitCells(NamedTuple):
    """By bin: its lowest logit, and how many cells a logit spans."""

    low: FloatArray
    density: FloatArray

    @classmethod
    def between(cls, edges: FloatArray) -> Self:
        ends = _bounded_logit(np.append(1, -edges.astype(float)).clip(0, 1))
        return cls(ends[1:], (CELLS_PER_BIN - 1e-3) / np.maximum(-np.diff(ends), 1e-9))

    def summarise(
        self, bins: IntArray, losses: FloatArray, expected: FloatArray, moments: FloatArray, wrong: int
    ) -> ForecastSums:
        weights, sums, squares = moments.reshape(3, 2, -1, CELLS_PER_BIN)[:, :, bins]
        low, density, places = self.low[bins, None], self.density[bins, None], ratio(sums, weights)
        spreads = np.sqrt(np.maximum(ratio(squares, weights) - places**2, 0)) / density
        means = low + places / density
        is_certain = np.nanmax(np.abs(means), axis=(0, 2)) > CERTAIN - 1
        by_bucket = losses.reshape(3, 2, -1).T
        return ForecastSums(by_bucket, expected[bins], weights, means, spreads, is_certain, int(wrong))


def _bounded_logit(probability: FloatArray) -> FloatArray:
    logits = logit(probability)
    return logits.clip(-CERTAIN, CERTAIN, out=logits)


def _tally(
    chunk: Chunk,
    buckets: IntArray,
    target: Target,
    edges: FloatArray,
    cells: _LogitCells | None,
    bucket_count: int,
) -> tuple[Any, ...]:
    bins = find_bins(edges, target.keys(chunk))
    groups = np.multiply(chunk.label, bucket_count, dtype=np.int16) + buckets
    weights = tally(bins, len(edges), groups, 2 * bucket_count, chunk.weight)
    rows = weights.sum(axis=1).astype(int) if chunk.weight is None else np.bincount(bins, None, len(edges))
    sums = (weights.reshape(len(edges), 2, bucket_count), rows)
    if cells is None:
        return sums
    blocks = (
        _tally_forecasts(
            chunk.scores[target.model][block].astype(float, copy=False),
            chunk.label[block] == 1,
            None if chunk.weight is None else chunk.weight[block],
            bins[block].astype(np.intp),
            groups[block].astype(np.intp),
            cells,
            bucket_count,
        )
        for block in cache_sized(len(chunk), 1 << 15)
    )
    return (*sums, *reduce(add, blocks))


def _tally_forecasts(
    probability: FloatArray,
    positive: BoolArray,
    weight: FloatArray | None,
    bins: IntArray,
    groups: IntArray,
    cells: _LogitCells,
    bucket_count: int,
) -> tuple[FloatArray, FloatArray, FloatArray, int]:
    def total(places: IntArray, values: FloatArray, length: int) -> Any:
        return np.bincount(places, values if weight is None else values * weight, length)

    squared_error, surprise = row_losses(probability, positive)
    losses = [total(groups, values, 2 * bucket_count) for values in (probability, squared_error, surprise)]

    place = _bounded_logit(probability)
    place -= cells.low[bins]
    place *= cells.density[bins]
    count = len(cells.low)
    cell = (positive * count + bins) * CELLS_PER_BIN + place.astype(np.intp)
    length = 2 * count * CELLS_PER_BIN
    moments = [np.bincount(cell, weight, length), total(cell, place, length), total(cell, place**2, length)]
    wrong = int(np.count_nonzero(surprise == SHOCK))
    return np.array(losses), total(bins, probability, count), np.array(moments), wrong
