"""The cells of (slice, period), so arranged that none shows a person and few are lost for it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.measure.dataset_rows import DatasetRows
from reportgen.measure.groups.giving_way import cross_table
from reportgen.measure.groups.grouping import Grouping, GroupOf, Recoded, pool_small
from reportgen.stats.arrays import FloatArray, IntArray

MOST_MOVED = 0.1
"""A cell that took in more than this share of other rows, to hide them, is not the slice's own."""


@dataclass(frozen=True)
class _CellOf:
    slice_of: GroupOf
    period_of: GroupOf
    width: int

    def __call__(self, chunk: Chunk) -> IntArray:
        return self.slice_of(chunk) * self.width + self.period_of(chunk)


def labelled_only(rows: DatasetRows, groupings: Sequence[Grouping]) -> tuple[DatasetRows, list[Grouping]]:
    """As though no label were pending, since rows with a label may have been pooled otherwise than all."""
    assert rows.labelled
    return replace(rows, everyone=rows.labelled), [replace(g, of_everyone=g.of_labelled) for g in groupings]


def cells_of(
    rows: DatasetRows, groupings: Sequence[Grouping], slices: Sequence[int], periods: Sequence[int]
) -> tuple[Grouping, IntArray]:
    """A grouping, and by (slice, period) each cell's group in it, or -1 if the cell cannot stand alone.

    `slices` are groups of the first of `groupings`, and `periods` of the second. The cells give way to all.
    """
    slice_of, period_of = (
        Recoded(each.of_everyone, _numbered(chosen, each.count))
        for each, chosen in zip(groupings, (slices, periods), strict=False)
    )
    sizes, counted = (
        np.zeros((len(slices) + 1, len(periods) + 1)),
        cross_table(rows.everyone, slice_of, period_of),
    )
    sizes[counted.staying, counted.yielding] = counted.rows
    homes = _homes(sizes, rows.fewest * rows.repeats).ravel()
    cell_of = Recoded(_CellOf(slice_of, period_of, sizes.shape[1]), homes)
    pooling = pool_small(rows, cell_of, sizes.size, beside=groupings)
    groups = _numbered(pooling.values, sizes.size + 1)[:-1]
    is_own = np.append(pooling.moved, np.inf)[groups] <= pooling.rows * MOST_MOVED
    return pooling.grouping, np.where(is_own, groups, -1).reshape(sizes.shape)[:-1, :-1]


def _homes(sizes: FloatArray, fewest: int) -> IntArray:
    """By (slice, period): the cell that its rows count in. The last row and column, for the rest, are hidden.

    What is hidden of any period or slice must be none or enough, or a subtraction would give it. `pool_small`
    sees to that too, but one breakdown at a time, and merges whole cells where they pull different ways.
    """
    own, hidden = np.arange(sizes.size).reshape(sizes.shape), sizes.size - 1
    homes = np.where(sizes < fewest, hidden, own)
    homes[-1] = homes[:, -1] = hidden
    exchanged = np.zeros(len(sizes))
    for period, column in enumerate(sizes.T):
        is_hidden = homes[:, period] == hidden
        left, shown = column[is_hidden].sum(), np.flatnonzero(~is_hidden)
        if not (0 < left < fewest and len(shown)):
            continue
        smallest, largest = shown[column[shown].argsort()[[0, -1]]]
        if left > column[largest] * MOST_MOVED:
            homes[smallest, period] = hidden
        else:
            homes[is_hidden, period] = own[largest, period]
            exchanged += column * is_hidden
            exchanged[largest] += left
    for index, left in enumerate((sizes * (homes == hidden)).sum(axis=1)):
        if 0 < (left or exchanged[index]) < fewest:
            # The first may be all of the baseline, and the last ones are those that are judged.
            homes[np.isin(homes, own[index, homes[index] == own[index]][:2][-1:])] = hidden
    return homes


def _numbered(chosen: Sequence[int], count: int) -> IntArray:
    """For each of `count` numbers, its place among the chosen, or else one past their last."""
    places = np.full(count, len(chosen), np.int32)
    places[list(chosen)] = np.arange(len(chosen))
    return places
