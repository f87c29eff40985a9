"""The one pass that tallies a model's rows by score, in bins fine enough for every chart.

Boundary i lies before bin i, so a cut at boundary i flags the first i bins.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from reportgen.columns.chunk import Chunk
from reportgen.measure.cases import Cases
from reportgen.measure.cuts.ordering import Order
from reportgen.measure.reshape import cases_among
from reportgen.measure.target import Target
from reportgen.stats.arrays import FloatArray, IntArray, distinct, tally
from reportgen.stats.binning import find_bins


@dataclass(frozen=True)
class ScoreTally:
    """The bins that hold any rows, likeliest positive first."""

    order: Order
    # Bin i holds the keys above edge i - 1, up to edge i.
    edges: FloatArray
    # (bin, class, bucket)
    weights: FloatArray
    rows: IntArray
    # For probabilities: their sum in each bin, and how many rows were given exactly 0 or 1, wrongly.
    expected: FloatArray | None
    certain_and_wrong: int

    @classmethod
    def of(
        cls,
        cases: Cases,
        target: Target,
        order: Order,
        edges: ArrayLike,
        is_probability: bool,
        folding: IntArray,
    ) -> Self:
        """Bins end at the order's knots, and at `edges`, which are keys. `folding` is that of `Cases`."""
        keys = distinct(
            np.concatenate([order.knots.last, np.asarray(edges, float), [np.inf]]).astype(order.precision)
        )
        keys = keys[keys > -np.inf]
        weights, rows, expected, wrong = cases.total(
            _tally, target=target, edges=keys, is_probability=is_probability, folding=folding.astype(np.int16)
        )
        filled = np.flatnonzero(rows)
        return cls(
            order,
            keys[filled],
            weights[filled],
            rows[filled].round().astype(int),
            expected[filled] if is_probability else None,
            round(wrong),
        )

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

    def between(self, boundaries: ArrayLike) -> FloatArray:
        """(bucket, class, stretch between two successive boundaries), as a `Resampler` takes it."""
        stretches = pairwise(np.asarray(boundaries).tolist())
        return np.array([self.weights[start:end].sum(axis=0) for start, end in stretches]).T

    def flagged_in(self, cases: Cases, target: Target) -> FloatArray:
        """Like `flagged`, of the same rows under other weights."""
        weights = cases.total(_weights, target=target, edges=self.edges)
        return np.pad(weights.cumsum(axis=-1), [(0, 0), (1, 0)])


def _tally(
    chunk: Chunk,
    buckets: IntArray,
    target: Target,
    edges: FloatArray,
    is_probability: bool,
    folding: IntArray,
) -> tuple[FloatArray, FloatArray, FloatArray, float]:
    bins, count = find_bins(edges, target.keys(chunk)).astype(np.intp), len(edges)
    bucket_count = int(folding.max()) + 1
    groups = np.multiply(chunk.label, bucket_count, dtype=np.int16) + folding.take(buckets)
    weights = tally(bins, count, groups, 2 * bucket_count, chunk.weight)
    rows = weights.sum(axis=1) if chunk.weight is None else np.bincount(bins, chunk.count, count)
    expected, wrong = np.zeros(count), 0.0
    if is_probability:
        probability = chunk.scores[target.model]
        expected += np.bincount(
            bins, probability if chunk.weight is None else probability * chunk.weight, count
        )
        wrong = cases_among(chunk, probability == 1 - chunk.label)
    return weights.reshape(count, 2, bucket_count), rows.astype(float), expected, wrong


def _weights(chunk: Chunk, _: IntArray, target: Target, edges: FloatArray) -> FloatArray:
    return tally(chunk.label, 2, find_bins(edges, target.keys(chunk)), len(edges), chunk.weight)
