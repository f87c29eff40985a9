"""Cases with each row placed in a cell of (group, bucket), and what resampling those cells needs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self, TypeVar

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.measure.cases import Cases, add, weight_powers
from reportgen.measure.groups.grouping import GroupOf
from reportgen.measure.plan import Plan
from reportgen.measure.reshape import View, class_of
from reportgen.stats.arrays import FloatArray, IntArray, Values, scramble, tally
from reportgen.stats.bootstrap import Resampler
from reportgen.stats.group_resampling import EACH, GroupResampler, Pool, Together
from reportgen.stats.units import Units
from reportgen.workers import Handle

T = TypeVar("T")

FEWEST_BUCKETS = 128
"""A variance from this many costs an interval about a fifth of a point of coverage."""
MOST_BUCKETS = 512
MOST_CELLS = 1 << 15
FULLY_RESAMPLED = 125
"""Beyond this many sets of figures, each gets fewer replicates, down to a quarter or 500."""
MOST_REPLICATES = 2_000_000
"""Over all the sets, which bounds the memory."""
FEWEST_RESAMPLES = 250


@dataclass(frozen=True)
class GroupedCases:
    cases: Cases
    count: int
    bucket_count: int
    # For each chunk, each row's group times `bucket_count`, plus its bucket.
    cells: list[Handle]
    resampler: Resampler
    confidence: float
    # (group, class)
    class_rows: FloatArray
    row_squares: FloatArray
    row_cubes: FloatArray
    # (group, bucket, class). With a random sign for each cluster, a bucket's square is on average the sum
    # of its clusters' squares.
    weights: FloatArray
    signed_weights: FloatArray | None

    @classmethod
    def of(cls, cases: Cases, plan: Plan, group_of: GroupOf, count: int) -> Self:
        resampler = plan.resampler_for(cases)
        # Two classes make one set of figures, and many make one each.
        sets = count * (len(plan.inputs.classes) if plan.task.has_class_rows else 1)
        most = max(1 << (MOST_CELLS // sets or 1).bit_length() - 1, FEWEST_BUCKETS * cases.repeats)
        if count > 1:
            most = min(most, MOST_BUCKETS * cases.repeats)
        elif any(threshold.rule in ("top", "top_share") for threshold in plan.spec.thresholds):
            # A budget's replicates come from the curves' tally, and must be paired with these.
            most = cases.bucket_count
        folded = cases.folding(most, resampler.seed)
        if sets > 1:
            resampler = _for_many(resampler, sets * len(plan.spec.models) * max(len(plan.spec.thresholds), 1))
        buckets = int(folded.max()) + 1
        cells = cases.workers.map(
            partial(_cells, group_of=group_of, folded=folded), cases.chunks, cases.buckets
        )
        return cls._counted(cases, (count, buckets), cells, resampler, plan.confidence)

    def viewed(self, view: View, class_count: int = 2) -> Self:
        """The same rows in the same cells, so that their replicates are paired with these."""
        cases = self.cases.viewed(view, class_count)
        return self._counted(cases, self.shape, self.cells, self.resampler, self.confidence)

    @classmethod
    def _counted(
        cls,
        cases: Cases,
        shape: tuple[int, int],
        cells: list[Handle],
        resampler: Resampler,
        confidence: float,
    ) -> Self:
        census = partial(_census, shape=(*shape, len(cases.class_rows)))
        (rows, squares, cubes), weights, *signed = cases.workers.total(census, add, cases.chunks, cells)
        return cls(
            cases,
            *shape,
            cells,
            resampler,
            confidence,
            rows,
            squares,
            cubes,
            weights,
            signed[0] if signed else None,
        )

    @property
    def shape(self) -> tuple[int, int]:
        return self.count, self.bucket_count

    @property
    def replicates(self) -> int:
        """Of one figure, over all the groups."""
        return self.count * self.resampler.resamples

    @cached_property
    def class_weights(self) -> FloatArray:
        return self.weights.sum(axis=1)

    def total(self, function: Callable[..., T], *columns: list[Handle], **options: Any) -> T:
        """One pass: the sum of the arrays that `function(chunk, cells, *columns, shape, **options)` gives."""
        work = partial(function, shape=self.shape, **options)
        return self.cases.workers.total(work, add, self.cases.chunks, self.cells, *columns)

    def resampling(self, pool: Pool = EACH) -> GroupResampler:
        return self._each if pool is EACH else self._resampling(pool)

    @cached_property
    def _each(self) -> GroupResampler:
        return self._resampling(EACH)

    def _resampling(self, pool: Pool) -> GroupResampler:
        return GroupResampler(self.resampler, self._units(pool), self.confidence, (pool.stream,))

    def correlation(self, tally: FloatArray) -> Values:
        """How alike a cluster's rows are, from a tally by (group, bucket, class, bin).

        One group could not tell.
        """
        if self.signed_weights is None:
            return 0
        everything = Together(members=np.ones(self.count, bool))
        return self._units(everything).correlation(tally.sum(axis=0)[:, None])

    def as_one_class(self) -> Self:
        sums = ("class_rows", "row_squares", "row_cubes", "weights", "signed_weights")
        merged: dict[str, Any] = {
            name: values.sum(axis=-1, keepdims=True)
            for name in sums
            if (values := getattr(self, name)) is not None
        }
        return replace(self, **merged)

    def _units(self, pool: Pool) -> Units:
        # The repeats of a case are one row.
        repeats = self.cases.repeats
        sums = (
            self.class_rows / repeats,
            self.class_weights,
            self.row_squares * repeats,
            self.row_cubes * repeats**2,
        )
        rows, weights, squares, cubes = map(pool.add_up, sums)
        clusters = squares
        if self.signed_weights is not None:
            clusters = np.maximum(squares, np.square(pool.add_up(self.signed_weights)).sum(axis=1))
        return Units(rows, weights, squares, clusters, cubes)


def _for_many(resampler: Resampler, sets: int) -> Resampler:
    """One with as many replicates as so many sets of figures can afford."""
    affordable = max(int(resampler.resamples * max(FULLY_RESAMPLED / sets, 1 / 4)), 500)
    return resampler.with_at_most(min(affordable, max(MOST_REPLICATES // sets, FEWEST_RESAMPLES)))


def by_cell(
    cells: IntArray, shape: tuple[int, int], bins: IntArray, count: int, weight: FloatArray | None
) -> FloatArray:
    """(group, bucket, bin)"""
    return tally(cells, shape[0] * shape[1], bins, count, weight).reshape(*shape, count)


def _cells(chunk: Chunk, buckets: IntArray, group_of: GroupOf, folded: IntArray) -> IntArray:
    cells = np.multiply(group_of(chunk), int(folded.max()) + 1, dtype=np.int32)
    cells += folded.astype(np.int32).take(buckets)
    return cells


def _census(chunk: Chunk, cells: IntArray, shape: tuple[int, int, int]) -> tuple[FloatArray, ...]:
    count = partial(by_cell, cells, shape[:2], class_of(chunk), shape[2])
    weights = count(chunk.weight)
    # Of the weights' powers 0, 2 and 3.
    by_class = np.array([weights.sum(axis=1)] * 3)
    if chunk.weight is not None:
        by_class = np.array(
            [count(powers).sum(axis=1) for powers in weight_powers(chunk.weight, chunk.count)]
        )
    if chunk.cluster is None:
        return by_class, weights
    signs = 1.0 - 2.0 * (scramble(~chunk.cluster) >> np.uint64(63))
    return by_class, weights, count(signs if chunk.weight is None else signs * chunk.weight)
