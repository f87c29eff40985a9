"""The pass that sorts a ranking's rows into the bootstrap's bins."""

from typing import NamedTuple

import numpy as np

from reportgen.data.chunk import Chunk
from reportgen.evaluation.cases import Cases
from reportgen.evaluation.target import Target
from reportgen.stats.arrays import BoolArray, FloatArray, IntArray, tally
from reportgen.stats.staircase import Points


class RankingBins(NamedTuple):
    # (bucket, class, bin)
    tally: FloatArray
    # Which bins hold one repeated score.
    tied: BoolArray


def bin_ranking(cases: Cases, target: Target, landmarks: Points) -> RankingBins:
    edges = landmarks.last[1:]
    sums = cases.total(_tally, target=target, edges=edges, bucket_count=cases.bucket_count)
    return RankingBins(sums, tied=(landmarks.next[:-1] == edges) & (sums.sum(axis=(0, 1)) > cases.tie_weight))


def bins_of(chunk: Chunk, target: Target, edges: FloatArray) -> IntArray:
    """Each edge is the last key of its bin."""
    keys = target.keys(chunk)
    return np.searchsorted(edges.astype(keys.dtype), keys)


def _tally(
    chunk: Chunk, buckets: IntArray, target: Target, edges: FloatArray, bucket_count: int
) -> FloatArray:
    bins = bins_of(chunk, target, edges)
    sums = tally(target.groups(chunk, buckets), 2 * bucket_count, bins, len(edges), target.weight(chunk))
    return sums.reshape(bucket_count, 2, -1)
