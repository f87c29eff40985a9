"""Keeps the groups of two breakdowns from leaving a few rows alone when they are added and subtracted.

Take the groups as the nodes of a graph, and each row as an edge between its two groups. Whatever sum of
groups is taken, the rows that do not cancel are those of a cut of that graph. So every cut must have either
no rows or enough.
"""

from typing import NamedTuple

import numpy as np

from reportgen.stats.arrays import BoolArray, FloatArray, IntArray


class Cells(NamedTuple):
    """The pairs of groups that have rows: one of the breakdown that stays, one of that which gives way."""

    staying: IntArray
    yielding: IntArray
    rows: FloatArray


def new_groups(cells: Cells, fewest: int) -> IntArray:
    """For each cell, the group of the yielding breakdown in which to count its rows.

    The rows of a cut that is too small join the largest other cell of their group that stays.
    """
    groups = cells.yielding
    while True:
        (staying, yielding), places = np.unique([cells.staying, groups], axis=1, return_inverse=True)
        merged = Cells(staying, yielding, np.bincount(places.ravel(), cells.rows).astype(float))
        is_cut = _small_cuts(merged, fewest)[0]
        best_last = np.lexsort((merged.rows, ~is_cut))
        largest = np.zeros(staying.max() + 1, int)
        largest[staying[best_last]] = yielding[best_last]
        moved = np.where(is_cut, largest[staying], yielding)
        if (moved == yielding).all():
            return groups
        groups = moved[places.ravel()]


def is_interwoven(cells: Cells, groups: int, fewest: int) -> bool:
    """Whether the cells tie together that many groups in all, so well that no cut is too small."""
    is_cut, parts = _small_cuts(cells, fewest)
    return len(parts) == groups and not is_cut.any() and bool((parts == parts[0]).all())


def _small_cuts(cells: Cells, fewest: int) -> tuple[BoolArray, IntArray]:
    """Which cells lie in cuts of too few rows, and the part of the graph that each node is in."""
    nodes, ends = np.unique(np.append(cells.staying, ~cells.yielding), return_inverse=True)
    parts: IntArray = np.arange(len(nodes))
    is_cut = np.zeros(len(cells.rows), bool)
    while True:
        first, second = parts[ends].reshape(2, -1)
        is_open = (first != second) & ~is_cut
        if not is_open.any():
            return is_cut, parts
        # Each link between two parts, in both directions, ordered by where it starts.
        links = np.append((first * len(nodes) + second)[is_open], (second * len(nodes) + first)[is_open])
        links, places = np.unique(links, return_inverse=True)
        starts, stops = np.divmod(links, len(nodes))
        rows = np.bincount(places, np.tile(cells.rows[is_open], 2)).astype(float)
        is_loose = np.bincount(starts, rows, len(nodes)) < fewest
        if is_loose[starts].any():
            is_cut |= is_open & (is_loose[first] | is_loose[second])
            continue
        is_safe = rows >= fewest
        if not is_safe.any():
            is_safe = _well_connected(starts, stops, rows, fewest)
        parts = _components(starts[is_safe], stops[is_safe], len(nodes))[parts]


def _well_connected(starts: IntArray, stops: IntArray, rows: FloatArray, fewest: int) -> BoolArray:
    """Links whose ends no small cut divides, at least one (Nagamochi and Ibaraki 1992)."""
    count = int(starts[-1]) + 1
    bounds = np.searchsorted(starts, np.arange(count + 1))
    # How many rows tie each node to those visited so far. The visited, and those with no link, are at -inf.
    attachment = np.where(np.diff(bounds) > 0, 0, -np.inf)
    is_safe = np.zeros(len(rows), bool)
    for _ in range(np.count_nonzero(np.diff(bounds))):
        node = attachment.argmax()
        own = slice(bounds[node], bounds[node + 1])
        attachment[node] = -np.inf
        attachment[stops[own]] += rows[own]
        is_safe[own] = attachment[stops[own]] >= fewest
    return is_safe


def _components(starts: IntArray, stops: IntArray, count: int) -> IntArray:
    """For each node, the lowest node that the links lead to."""
    lowest = np.arange(count)
    while (lowest[starts] != lowest[stops]).any():
        np.minimum.at(lowest, lowest[starts], lowest[stops])
        np.minimum.at(lowest, lowest[stops], lowest[starts])
        while (lowest[lowest] != lowest).any():
            lowest = lowest[lowest]
    return lowest
