"""Moves the few rows that subtracting another breakdown's groups would leave alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from operator import add
from typing import NamedTuple

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.measure.cases import Cases
from reportgen.measure.reshape import take
from reportgen.stats.arrays import IntArray
from reportgen.stats.recurrence import Frequencies
from reportgen.stats.subtraction import Cells, is_interwoven, new_groups

GroupOf = Callable[[Chunk], IntArray]
"""Gives each row the number of its group. It must pickle."""

ROUNDS_OF_MOVES = 3
"""A move for one breakdown can undo that for another. After this many rounds, whole groups are merged."""
SAMPLE = 20_000
"""Most pairs of breakdowns are seen to be safe in this many rows, which spares a pass over all."""
_SECOND_BITS = 32


class Groups(NamedTuple):
    """One breakdown of some cases, and how many groups it has at most."""

    of: GroupOf
    most: int


@dataclass(frozen=True)
class Moved:
    """Another grouping, but for the rows of some cells."""

    staying: GroupOf
    yielding: GroupOf
    # Ascending, with the group that each goes to.
    cells: IntArray
    groups: IntArray

    def __call__(self, chunk: Chunk) -> IntArray:
        groups = self.yielding(chunk)
        cells = _cell_numbers(self.staying(chunk), groups)
        places = np.searchsorted(self.cells, cells).clip(max=len(self.cells) - 1)
        return np.where(self.cells[places] == cells, self.groups[places], groups)


@dataclass(frozen=True)
class Merged:
    group_of: GroupOf
    group: int
    into: int

    def __call__(self, chunk: Chunk) -> IntArray:
        groups = self.group_of(chunk)
        return np.where(groups == self.group, self.into, groups)


def give_way(
    cases: Cases, own: Groups, others: Sequence[Groups], fewest: int, protect: Callable[[GroupOf], GroupOf]
) -> GroupOf:
    """`own`, changed until no sum of its groups and any one other's leaves fewer rows, other than none.

    `protect` mends groups that a move has left too small in themselves.
    """
    group_of, sample = own.of, None
    if cases.rows > 5 * SAMPLE and others:
        sample = cases.workers.map(partial(_thinned, step=cases.rows // SAMPLE), cases.chunks)
    for round_ in count():
        before = group_of
        for other in others:
            cells_of = partial(_frequencies, first=other.of, second=group_of)
            if sample and group_of is own.of:
                seen = _cells(cases.workers.total(cells_of, add, sample))
                if is_interwoven(seen, own.most + other.most, fewest):
                    continue
            cells = cross_table(cases, other.of, group_of)
            if cells.rows.min() >= fewest:
                continue
            groups = new_groups(cells, fewest)
            moved = np.flatnonzero(groups != cells.yielding)
            if len(moved) and round_ < ROUNDS_OF_MOVES:
                numbers = _cell_numbers(cells.staying, cells.yielding)
                group_of = Moved(other.of, group_of, numbers[moved], groups[moved])
            elif len(moved):
                sizes = np.bincount(cells.yielding, cells.rows)
                pair = int(cells.yielding[moved[0]]), int(groups[moved[0]])
                group_of = Merged(group_of, *sorted(pair, key=lambda group: sizes[group]))
        if group_of is before:
            break
        group_of = protect(group_of)
    return group_of


def cross_table(cases: Cases, first: GroupOf, second: GroupOf) -> Cells:
    """How many rows each pair of groups has."""
    return _cells(cases.workers.total(partial(_frequencies, first=first, second=second), add, cases.chunks))


def _cell_numbers(first: IntArray, second: IntArray) -> IntArray:
    return (first.astype(np.int64) << _SECOND_BITS) + second


def _frequencies(chunk: Chunk, first: GroupOf, second: GroupOf) -> Frequencies:
    return Frequencies.of(_cell_numbers(first(chunk), second(chunk)).view(np.uint64), chunk.count)


def _cells(found: Frequencies) -> Cells:
    first, second = np.divmod(found.keys.view(np.int64), 1 << _SECOND_BITS)
    return Cells(first, second, found.rows.round(6))


def _thinned(chunk: Chunk, step: int) -> Chunk:
    return take(chunk, np.arange(0, len(chunk), step))
