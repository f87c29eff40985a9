"""Array types and the few operations that every statistic shares."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]
HashArray = NDArray[np.uint64]
Values = Any
"""One number, or an array with one for each group."""

BLOCK_ROWS = 1 << 15


def cache_sized(length: int, rows: int) -> list[slice]:
    """Blocks of rows. A long chain of operations is several times faster while its arrays stay in cache."""
    return [slice(start, start + rows) for start in range(0, length, rows)]


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> FloatArray:
    """The quotient, or NaN where the denominator is zero: undefined is never zero or infinity."""
    with np.errstate(all="ignore"):
        quotient = np.asarray(np.divide(numerator, denominator))
    is_zero = np.equal(denominator, 0)
    return np.where(is_zero, np.nan, quotient) if is_zero.any() else quotient


def scramble(values: HashArray) -> HashArray:
    """SplitMix64's finaliser (Steele, Lea and Flood 2014): one to one, and every bit looks random."""
    mixed = values + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    mixed ^= mixed >> np.uint64(31)
    return mixed


def remainder(total: ArrayLike, part: ArrayLike) -> FloatArray:
    """`total - part`, without the rounding residue that fractional weights leave in place of zero."""
    rest = np.subtract(total, part, dtype=float)
    return np.where(rest < np.multiply(total, 1e-11), 0, rest)


def without_drift(add_up: Callable[[FloatArray], NDArray[Any]], weight: FloatArray) -> FloatArray:
    """`add_up(weight)` to the last digit, for a function such as `cumsum` that adds one weight at a time.

    Plain addition of a million weights of 0.1 drifts far enough to move a cut. So each weight is split into
    a part coarse enough to add up exactly and a rest too small for its drift to show.
    """
    ceiling = 2 * weight.sum()
    coarse = (weight + ceiling) - ceiling
    return np.add(add_up(coarse), add_up(weight - coarse), dtype=float)


def tally(
    groups: IntArray, group_count: int, bins: IntArray, bin_count: int, weight: FloatArray | None
) -> FloatArray:
    """Total weight in each (group, bin)."""
    cells = np.multiply(groups, bin_count, dtype=np.intp)
    cells += bins
    sums = np.bincount(cells, weight, minlength=group_count * bin_count)
    return sums.reshape(group_count, bin_count).astype(float, copy=False)


def last_of_runs(ascending: NDArray[Any]) -> IntArray:
    """Where each run of equal values ends."""
    ends = np.ones(len(ascending), dtype=bool)
    np.not_equal(ascending[:-1], ascending[1:], out=ends[:-1])
    return np.flatnonzero(ends)


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """Like `np.unique`, whose hashing is many times slower when most values differ."""
    ascending = np.sort(values)
    return ascending[last_of_runs(ascending)]


def ascending_order(keys: FloatArray, groups: IntArray | None = None) -> IntArray:
    """The order of finite keys within ascending groups, several times faster than `np.lexsort`.

    Sorting numbers is faster than finding their order, so each row's group, the first bits of its key and its
    place are packed into one. The few rows that those bits cannot tell apart are then put right.
    """
    low, high = _as_whole_numbers(np.array([keys.min(), keys.max()])).tolist()
    place_bits, group_bits = len(keys).bit_length(), 0 if groups is None else int(groups.max()).bit_length()
    dropped_bits = max((high - low).bit_length() + place_bits + group_bits - 64, 0)
    packed = np.arange(len(keys), dtype=np.uint64)
    for block in cache_sized(len(keys), BLOCK_ROWS):
        packed[block] |= (_as_whole_numbers(keys[block]) - low).view(np.uint64) >> dropped_bits << place_bits
        if groups is not None and group_bits:
            packed[block] |= groups[block].astype(np.uint64) << (64 - group_bits)
    packed.sort()
    order = (packed & ((1 << place_bits) - 1)).view(np.int64)
    packed >>= place_bits
    alike = np.flatnonzero(packed[1:] == packed[:-1])
    if len(wrong := alike[keys[order[alike]] > keys[order[alike + 1]]]):
        runs = np.unique(packed[wrong])
        starts, ends = np.searchsorted(packed, runs), np.searchsorted(packed, runs, "right")
        places = np.arange((ends - starts).sum()) + np.repeat(ends - (ends - starts).cumsum(), ends - starts)
        order[places] = order[places][np.lexsort((keys[order[places]], packed[places]))]
    return order


def _as_whole_numbers(values: FloatArray) -> IntArray:
    """In the same order as the floats, whose own bits are in reverse order below zero."""
    bits = np.add(values, 0.0, dtype=float).view(np.int64)
    return bits ^ (bits >> 63 & np.iinfo(np.int64).max)
