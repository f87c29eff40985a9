"""A dataset made ready for passes: counted, and with its units dealt into buckets."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.measure import counted_rows
from reportgen.measure.reshape import View, cases_among, class_of, in_standard_order, without_weightless
from reportgen.spec.limits import CHUNK_ROWS
from reportgen.stats.arrays import (
    FloatArray,
    HashArray,
    IntArray,
    distinct,
    scramble,
    tally,
    without_drift,
)
from reportgen.stats.units import Units
from reportgen.workers import Handle, Workers

T = TypeVar("T")

STANDARD_ORDER_ROWS = 100_000
"""Up to this many rows are put in a standard order, so that not even an interval depends on the file's."""

CLUSTERS_KEPT = 1 << 16
"""The lowest hashes kept. They count the clusters: exactly if there are fewer, else to about 0.4%."""


BUCKETS = 1024
"""This many leave an interval's width uncertain by about 2%, as 2,000 replicates do."""


@dataclass(frozen=True)
class Cases:
    workers: Workers
    chunks: list[Handle]
    # For each chunk, the bucket of each row. A bucket is what the bootstrap weights.
    buckets: list[Handle]
    bucket_count: int
    # How many rows the chunks hold, which says how much work a pass is. Other numbers of rows are of cases.
    stored_rows: int
    # Whether the last bucket is the one that replicates leave alone: see `counted_rows.py`.
    has_fixed_bucket: bool
    class_rows: IntArray
    units: Units
    # With repeated cross-validation, each case has this many rows, which share its weight.
    repeats: int
    weightless: int
    is_weighted: bool
    clusters: int | None

    @property
    def rows(self) -> int:
        return int(self.class_rows.sum())

    @property
    def class_weights(self) -> FloatArray:
        return self.units.weights

    @property
    def is_simple_sample(self) -> bool:
        """Whether the classical tests' assumptions hold."""
        return not self.is_weighted and self.clusters is None

    @property
    def fills_the_cores(self) -> bool:
        """Whether one pass keeps the cores busy, so that two at once would only take more memory."""
        return self.stored_rows > 2 * CHUNK_ROWS

    def viewed(self, view: View, class_count: int = 2) -> "Cases":
        """The same rows in the same buckets, so that their replicates are paired with these."""
        chunks = self.workers.map(view, self.chunks)
        return replace(self, chunks=chunks)._counted(class_count)

    def folding(self, most: int, seed: int) -> IntArray:
        """For each bucket, the one that it joins to leave at most this many, beside any fixed one."""
        folded, drawn = np.arange(self.bucket_count), self.bucket_count - self.has_fixed_bucket
        if most < drawn:
            # Neighbouring buckets may hold similar scores, so they are folded at random.
            folded[:drawn] = np.random.default_rng((seed, 4)).permutation(drawn) % most
            folded[drawn:] = most
        return folded

    def _counted(self, class_count: int) -> "Cases":
        rows, weights, squares, cubes = self.workers.total(
            partial(_powers, class_count=class_count), add, self.chunks
        )
        # The repeats of a case are one row.
        squares, cubes = squares * self.repeats, cubes * self.repeats**2
        cluster_squares = squares
        if self.clusters:
            by_bucket = self.total(_signed_weights, bucket_count=self.bucket_count, class_count=class_count)
            cluster_squares = np.maximum(squares, np.square(by_bucket).sum(axis=0))
        units = Units(rows / self.repeats, weights, squares, cluster_squares, cubes)
        return replace(self, class_rows=rows.round().astype(int), units=units)

    def total(self, function: Callable[..., T], *columns: list[Handle], **options: Any) -> T:
        """One pass: the sum of the arrays that `function(chunk, buckets, *columns, **options)` gives."""
        return self.workers.total(partial(function, **options), add, self.chunks, self.buckets, *columns)

    def stretch_edges(self, sample: Callable[..., FloatArray], parts: list[Handle], count: int) -> FloatArray:
        """Scores that split the rows into `count` even stretches. `sample(part, every=n)` gives each nth."""
        every = max(self.stored_rows // count // 512, 1)
        scores = np.sort(np.concatenate(self.workers.collect(partial(sample, every=every), parts)))
        return scores[len(scores) * np.arange(1, count) // count]

    def side_by_side(self, function: Callable[[Any], T], items: Sequence[Any]) -> list[T]:
        """Independent jobs on these cases, which run together if there are cores to spare."""
        return list(map(function, items)) if self.fills_the_cores else Workers().map(function, items)


def add(first: Any, second: Any) -> Any:
    if isinstance(first, tuple):
        return tuple(map(add, first, second))
    return first + second


def prepare(workers: Workers, chunks: list[Handle], class_count: int, seed: int, repeats: int = 1) -> Cases:
    censuses = workers.collect(_census, chunks)
    weightless = sum(census.weightless for census in censuses)
    if weightless:
        chunks = workers.map(without_weightless, chunks)
    sizes = [census.rows for census in censuses]
    chunks, sizes = (
        [chunk for chunk, size in zip(chunks, sizes, strict=True) if size],
        list(filter(None, sizes)),
    )
    rows = sum(sizes)
    if rows <= STANDARD_ORDER_ROWS:
        chunks, sizes = workers.map(in_standard_order, [chunks]), [rows]

    hashes, clusters = None, None
    if censuses[0].has_clusters:
        hashes = workers.total(_lowest_clusters, _lowest_of_both, chunks)
        clusters = (
            len(hashes) if len(hashes) < CLUSTERS_KEPT else round(CLUSTERS_KEPT * 2**64 / int(hashes[-1]))
        )
    is_counted = any(census.is_counted for census in censuses)
    # A cluster is drawn whole, so only without clusters can a row's cases fall into several buckets.
    has_fixed_bucket, units = is_counted and not clusters, clusters or (math.inf if is_counted else rows)
    bucket_count = int(min(units, BUCKETS))
    dealer = _Dealer(bucket_count, seed, units <= bucket_count, hashes if units <= bucket_count else None)
    first_rows = np.cumsum([0, *sizes[:-1]]).tolist()
    if is_counted:
        dealt = workers.map(partial(dealer.in_pieces, all_rows=rows), chunks, first_rows)
        chunks, buckets = workers.pick(dealt, 0), workers.pick(dealt, 1)
        rows = sum(workers.collect(len, chunks))
    else:
        buckets = workers.map(dealer, chunks, first_rows)
    cases = Cases(
        workers=workers,
        chunks=chunks,
        buckets=buckets,
        bucket_count=bucket_count + has_fixed_bucket,
        stored_rows=rows,
        has_fixed_bucket=has_fixed_bucket,
        class_rows=np.zeros(class_count, int),
        units=Units.plain(np.zeros(class_count)),
        repeats=repeats,
        weightless=weightless,
        is_weighted=any(census.is_weighted for census in censuses),
        clusters=clusters,
    )
    return cases._counted(class_count)


class _Census(NamedTuple):
    rows: int
    weightless: int
    is_weighted: bool
    is_counted: bool
    has_clusters: bool


def _census(chunk: Chunk) -> _Census:
    weight, count = chunk.weight, chunk.count
    return _Census(
        rows=len(chunk) if weight is None else int(np.count_nonzero(weight)),
        weightless=0 if weight is None else round(cases_among(chunk, weight == 0)),
        is_weighted=weight is not None and (count is None or not np.array_equal(weight, count)),
        is_counted=count is not None,
        has_clusters=chunk.cluster is not None,
    )


def _powers(chunk: Chunk, class_count: int) -> FloatArray:
    """(power from 0 to 3, class): the sums of the cases' weights."""
    count = partial(np.bincount, class_of(chunk).astype(np.intp), minlength=class_count)
    if chunk.weight is None:
        return np.array([count()] * 4, float)
    cases, squares, cubes = weight_powers(chunk.weight, chunk.count)
    return np.array([count(cases), without_drift(count, chunk.weight), count(squares), count(cubes)], float)


def weight_powers(
    weight: FloatArray, count: FloatArray | None
) -> tuple[FloatArray | None, FloatArray, FloatArray]:
    """For each row, the sum over its cases of their weights to the powers 0, 2 and 3."""
    each = weight if count is None else weight / count
    return count, weight * each, weight * each * each


def _lowest_clusters(chunk: Chunk) -> HashArray:
    assert chunk.cluster is not None
    return distinct(scramble(chunk.cluster))[:CLUSTERS_KEPT].copy()


def _lowest_of_both(first: HashArray, second: HashArray) -> HashArray:
    return distinct(np.concatenate([first, second]))[:CLUSTERS_KEPT]


@dataclass(frozen=True)
class _Dealer:
    """Deals by a hash of the row's number or cluster: at random, yet alike however the rows are chunked."""

    bucket_count: int
    seed: int
    one_each: bool
    every_cluster: HashArray | None

    def __call__(self, chunk: Chunk, first_row: int) -> IntArray:
        return self._buckets(chunk, np.arange(first_row, first_row + len(chunk)))

    def in_pieces(self, chunk: Chunk, first_row: int, all_rows: int) -> tuple[Chunk, IntArray]:
        pieces, rows, numbers = counted_rows.in_pieces(chunk, all_rows)
        buckets = self._buckets(pieces, (first_row + rows) * counted_rows.MOST_PIECES + numbers)
        if chunk.cluster is None:
            buckets[numbers == counted_rows.REST] = self.bucket_count
        return pieces, buckets

    def _buckets(self, chunk: Chunk, numbers: IntArray) -> IntArray:
        units = numbers.view(np.uint64) if chunk.cluster is None else scramble(chunk.cluster)
        if self.every_cluster is not None:
            return np.searchsorted(self.every_cluster, units).astype(np.int16)
        if not self.one_each:
            salt = np.random.default_rng(self.seed).integers(2**63, dtype=np.uint64)
            # Bucket counts are powers of two.
            units = scramble(units + salt) & np.uint64(self.bucket_count - 1)
        return units.astype(np.int16)


def _signed_weights(chunk: Chunk, buckets: IntArray, bucket_count: int, class_count: int) -> FloatArray:
    """With a random sign per cluster, a bucket's square is on average the sum of its clusters' squares."""
    assert chunk.cluster is not None
    signs = 1.0 - 2.0 * (scramble(~chunk.cluster) >> np.uint64(63))
    return tally(
        buckets,
        bucket_count,
        class_of(chunk),
        class_count,
        signs if chunk.weight is None else signs * chunk.weight,
    )
