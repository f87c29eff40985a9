"""Confusion matrices of two classes, with replicates: from scores, hard labels or a published table.

Cells are by (estimate then replicates, class, flagged or not).
"""

from collections.abc import Mapping

import numpy as np

from reportgen.data.chunk import Chunk
from reportgen.evaluation.cases import Cases
from reportgen.evaluation.target import Target
from reportgen.spec.models import Table
from reportgen.stats.arrays import FloatArray, IntArray, cache_sized, tally
from reportgen.stats.smoothing import CALL_MASS, Smoother, counts_at_cuts


def cells_at_cuts(
    cases: Cases, target: Target, cuts: Mapping[str, float], inclusive: bool, smoother: Smoother
) -> tuple[dict[str, FloatArray], dict[str, int]]:
    """Cells and the number of rows on the cut, by threshold. Cuts are keys; NaN is an unreachable one."""
    finite = sorted({cut for cut in cuts.values() if np.isfinite(cut)})
    sums, on_cut = cases.total(
        _tally_scores,
        target=target,
        cuts=np.array(finite),
        inclusive=inclusive,
        bucket_count=cases.bucket_count,
    )
    cells = _cells(sums.sum(axis=0), smoother.resampler.sums(sums), smoother)
    places = {cut: place for place, cut in enumerate([-np.inf, *finite, np.inf])}
    return (
        {
            name: cells[..., places[cut]] if cut in places else cells[..., 0] * np.nan
            for name, cut in cuts.items()
        },
        {name: int(on_cut[finite.index(cut)]) if cut in finite else 0 for name, cut in cuts.items()},
    )


def cells_of_labels(cases: Cases, model: str, smoother: Smoother) -> FloatArray:
    sums = cases.total(_tally_labels, model=model, bucket_count=cases.bucket_count)
    return _cells(sums.sum(axis=0), smoother.resampler.sums(sums), smoother)[..., 1]


def cells_of_table(table: Table, smoother: Smoother) -> FloatArray:
    observed = np.array([[table.fp, table.tn], [table.tp, table.fn]], dtype=float)
    return _cells(observed, smoother.resampler.table(observed), smoother)[..., 1]


def _cells(observed: FloatArray, replicates: FloatArray, smoother: Smoother) -> FloatArray:
    return counts_at_cuts(observed, replicates, smoother.pseudo_rows(CALL_MASS))


def sums_between_cuts(cases: Cases, target: Target, cuts: FloatArray, inclusive: bool) -> FloatArray:
    """Weight by (class, stretch), without replicates. The cuts are keys, in ascending order."""
    return cases.total(_sum_scores, target=target, cuts=cuts, inclusive=inclusive)


def _in_precision_of(keys: FloatArray, cuts: FloatArray) -> FloatArray:
    """A cut is compared in the column's own precision: float32 0.3 is not above 0.3."""
    with np.errstate(over="ignore"):
        return cuts.astype(keys.dtype)


def _stretch(keys: FloatArray, cuts: FloatArray, inclusive: bool) -> IntArray:
    """How many of the cuts leave each row unflagged. For up to a hundred, comparing beats searching."""
    stretch = np.zeros(len(keys), dtype=np.min_scalar_type(len(cuts)))
    cuts = _in_precision_of(keys, cuts)
    for rows in cache_sized(len(keys), 100_000):
        for cut in cuts:
            stretch[rows] += (keys[rows] > cut if inclusive else keys[rows] >= cut).view(np.uint8)
    return stretch


def _sum_scores(chunk: Chunk, _: IntArray, target: Target, cuts: FloatArray, inclusive: bool) -> FloatArray:
    return tally(chunk.label, 2, _stretch(target.keys(chunk), cuts, inclusive), len(cuts) + 1, chunk.weight)


def _tally_scores(
    chunk: Chunk, buckets: IntArray, target: Target, cuts: FloatArray, inclusive: bool, bucket_count: int
) -> tuple[FloatArray, IntArray]:
    keys, groups = target.keys(chunk), target.groups(chunk, buckets)
    sums = tally(groups, 2 * bucket_count, _stretch(keys, cuts, inclusive), len(cuts) + 1, chunk.weight)
    on_cut = [np.count_nonzero(keys == cut) for cut in _in_precision_of(keys, cuts)]
    return sums.reshape(bucket_count, 2, -1), np.array(on_cut)


def _tally_labels(chunk: Chunk, buckets: IntArray, model: str, bucket_count: int) -> FloatArray:
    cleared = 1 - chunk.predictions[model]
    return tally(buckets * 2 + chunk.label, 2 * bucket_count, cleared, 2, chunk.weight).reshape(
        bucket_count, 2, 2
    )
