"""A grouping gives each row the number of its group. `pool_small` makes one that singles nobody out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from operator import add
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportgen.columns.chunk import Chunk
from reportgen.measure.cases import Cases
from reportgen.measure.dataset_rows import DatasetRows
from reportgen.measure.groups.giving_way import GroupOf as GroupOf
from reportgen.measure.groups.giving_way import Groups, cross_table, give_way
from reportgen.stats.arrays import BoolArray, FloatArray, IntArray, scramble
from reportgen.stats.suppression import Sizes, destinations, lowest_clusters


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
    # By group: how many of its rows have a label, wherever those were measured.
    labelled_by_group: FloatArray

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
    """Group rows by `count` values, so that no group that is shown or can be worked out is too small.

    `beside` are the dataset's other groupings, to which this one gives way. `margins` give each value's
    group in those of them that it subdivides.
    """
    rule = _Rule(group_of, count, rows.fewest * rows.repeats, counts_clusters and rows.fewest > 1, margins)
    beside = beside if rows.fewest > 1 else ()
    everyone = labelled = rule.settle(
        rows.everyone, is_unnamed, [Groups(g.of_everyone, g.count) for g in beside]
    )
    if rows.pending and rows.labelled:
        others = [Groups(each.of_labelled, each.count) for each in beside]
        labelled = rule.settle(rows.labelled, everyone.homes != np.arange(count), others)
    elif rows.pending:
        labelled = everyone._replace(rows=np.zeros_like(everyone.rows))

    values = np.union1d(everyone.homes[everyone.rows > 0], labelled.homes[labelled.rows > 0])
    places = np.searchsorted(values, np.arange(count + 1)).clip(max=len(values) - 1).astype(np.int16)
    grouping = Grouping(len(values), labelled.numbered(places), everyone.numbered(places))
    labelled_by_group = np.bincount(places[everyone.homes], labelled.rows, len(values)).astype(float)
    if rows.labelled and everyone.moved.any():
        labelled_by_group = _Rule(grouping.of_everyone, len(values)).sizes(rows.labelled).rows.astype(float)
    return Pooling(
        grouping,
        everyone.rows,
        labelled.rows,
        everyone.homes,
        labelled.homes,
        values.tolist(),
        np.ceil(np.maximum(everyone.moved, labelled.moved)[values] / rows.repeats).astype(int).tolist(),
        labelled_by_group,
    )


class _Settled(NamedTuple):
    # Gives each row the value whose group holds it.
    home_of: GroupOf
    # By value, and with the pool last in `moved`.
    rows: IntArray
    homes: IntArray
    moved: FloatArray

    def numbered(self, places: IntArray) -> GroupOf:
        """Gives each row its group, where `places` gives each value's."""
        if isinstance(self.home_of, Recoded):
            return Recoded(self.home_of.group_of, places[self.home_of.table])
        return Recoded(self.home_of, places)


@dataclass(frozen=True)
class _Rule:
    """Values of rows, and what each group of them must have."""

    value_of: GroupOf
    count: int
    fewest: int = 1
    counts_clusters: bool = False
    margins: Sequence[IntArray] = ()

    def sizes(self, cases: Cases) -> Sizes:
        found = cases.workers.total(self._sizes_in, add, cases.chunks)
        return Sizes(found.rows.round().astype(int), found.clusters)

    def settle(self, cases: Cases, is_unnamed: BoolArray | bool, others: Sequence[Groups]) -> _Settled:
        sizes, moved = self.sizes(cases), np.zeros(self.count + 1)
        homes = destinations(sizes, self.fewest, self.margins, is_unnamed)
        pooled = Groups(Recoded(self.value_of, homes), len(set(homes[sizes.rows > 0].tolist())))
        home_of = give_way(cases, pooled, others, self.fewest, partial(self._protected, cases))
        if home_of is not pooled.of:
            value, home, rows = cross_table(cases, self.value_of, home_of)
            # A value whose group is gone is at home where most of its rows went.
            largest_last = np.argsort(rows, kind="stable")
            largest = homes.copy()
            largest[value[largest_last]] = home[largest_last]
            homes = np.where(np.isin(homes, home), homes, largest)
            moved = np.bincount(home, rows * (homes[value] != home), self.count + 1).astype(float)
        return _Settled(home_of, sizes.rows, homes, moved)

    def _protected(self, cases: Cases, home_of: GroupOf) -> GroupOf:
        """Groups that moves have left too small join the largest."""
        sizes = _Rule(home_of, self.count + 1, counts_clusters=self.counts_clusters).sizes(cases)
        is_small = (sizes.rows > 0) & ~sizes.is_enough_alone(self.fewest)
        if not is_small.any():
            return home_of
        return Recoded(home_of, np.where(is_small, sizes.rows.argmax(), np.arange(self.count + 1)))

    def _sizes_in(self, chunk: Chunk) -> Sizes:
        values = self.value_of(chunk).astype(np.intp)
        rows = np.bincount(values, chunk.count, self.count)
        if chunk.cluster is None or not self.counts_clusters:
            return Sizes(rows)
        return Sizes(rows, lowest_clusters(values, scramble(chunk.cluster), self.count))
