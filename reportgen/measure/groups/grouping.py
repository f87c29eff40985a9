"""A grouping gives each row the number of its group, with groups too small to show folded into others."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from operator import add
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.columns.chunk import Chunk
from reportgen.measure.cases import Cases
from reportgen.measure.dataset_rows import DatasetRows
from reportgen.stats.arrays import BoolArray, IntArray, scramble
from reportgen.stats.suppression import Sizes, destinations, lowest_clusters

GroupOf = Callable[[Chunk], IntArray]
"""Gives each row the number of its group. It must pickle."""
Coder = GroupOf


@dataclass(frozen=True)
class Recoded:
    group_of: GroupOf
    table: NDArray[Any]

    def __call__(self, chunk: Chunk) -> IntArray:
        return self.table.take(self.group_of(chunk))


def as_one(chunk: Chunk) -> IntArray:
    return np.zeros(len(chunk), np.int16)


@dataclass(frozen=True)
class Grouping:
    count: int
    # For the labelled rows and for all rows. A group may have enough rows to show, but too few labels.
    of_labelled: GroupOf
    of_everyone: GroupOf


WHOLE = Grouping(1, as_one, as_one)


@dataclass(frozen=True)
class Pooling:
    """What became of a column's values. The value one past the last stands for the pool, `(small)`."""

    grouping: Grouping
    # By value: all its rows and its labelled ones, and the values whose groups hold those.
    rows: IntArray
    labelled: IntArray
    homes: IntArray
    labelled_homes: IntArray
    # By group.
    values: list[int]
    # By group: the rows that it took from other groups, since a subtraction would have left them alone.
    moved: list[int]

    @property
    def labelled_by_group(self) -> IntArray:
        """How many of each group's rows have a label, wherever those were measured."""
        return np.bincount(self.homes, self.labelled, len(self.homes) + 1)[self.values]

    def pooled_into(self, value: int) -> int:
        """How many other values this one's group holds, or holds the labelled rows of."""
        return self._guests[value]

    @cached_property
    def _guests(self) -> Counter[int]:
        moves = {
            (value, home)
            for homes in (self.homes, self.labelled_homes)
            for value, home in enumerate(homes.tolist())
            if value != home
        }
        return Counter(home for _, home in moves)


def pool_small(
    rows: DatasetRows,
    group_of: GroupOf,
    count: int,
    *,
    beside: Sequence[Grouping] = (),
    counts_clusters: bool = True,
    margins: Sequence[IntArray] = (),
    is_unnamed: BoolArray | bool = False,
) -> Pooling:
    """Group rows by `count` values, so that no group shown or worked out is too small."""
    census = partial(
        _census, group_of=group_of, count=count, counts_clusters=counts_clusters and rows.fewest > 1
    )

    def settled(cases: Cases, is_unnamed: BoolArray | bool) -> tuple[IntArray, IntArray]:
        sizes = cases.workers.total(census, add, cases.chunks)
        return sizes.rows, destinations(sizes, rows.fewest * rows.repeats, margins, is_unnamed)

    sizes, homes = labelled, labelled_homes = settled(rows.everyone, is_unnamed)
    if rows.pending:
        labelled = np.zeros_like(sizes)
        if rows.labelled:
            labelled, labelled_homes = settled(rows.labelled, homes != np.arange(count))
    values = np.union1d(homes[sizes > 0], labelled_homes[labelled > 0])
    lookups = (
        Recoded(group_of, np.searchsorted(values, places).clip(max=len(values) - 1).astype(np.int16))
        for places in (labelled_homes, homes)
    )
    grouping = Grouping(len(values), *lookups)
    return Pooling(grouping, sizes, labelled, homes, labelled_homes, values.tolist(), [0] * len(values))


def _census(chunk: Chunk, group_of: GroupOf, count: int, counts_clusters: bool) -> Sizes:
    values = group_of(chunk).astype(np.intp)
    if chunk.cluster is None or not counts_clusters:
        return Sizes(np.bincount(values, minlength=count))
    return Sizes(
        np.bincount(values, minlength=count), lowest_clusters(values, scramble(chunk.cluster), count)
    )
