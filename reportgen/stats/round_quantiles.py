"""Edges for bins that hold given shares of the values, and that a person would have chosen."""

import math

import numpy as np

from reportgen.stats.arrays import FloatArray
from reportgen.stats.spacing import shortest_decimal


def round_quantiles(values: FloatArray, shares: FloatArray, slack: float) -> FloatArray:
    """Distinct and ascending: for each share, the shortest decimal that has that share of the values at or
    below it, give or take `slack`. NaN is ignored, and no edge has all the values below it.
    """
    ascending = np.sort(values[~np.isnan(values)])
    if not len(ascending):
        return np.empty(0)
    places = ((shares[:, None] + np.array([-slack, 0, slack])) * len(ascending)).astype(int)
    edges = np.unique([_shortest(*near) for near in ascending.take(places, mode="clip").tolist()])
    # A value that very many share would otherwise have no edge below it.
    is_top = edges >= ascending[-1]
    if is_top.any():
        edges = np.union1d(edges[~is_top], ascending[ascending < ascending[-1]][-1:])
    # Adding zero makes -0 into 0.
    return np.array([_without_own_digits(edge, ascending) for edge in edges.tolist()]) + 0.0


def _without_own_digits(edge: float, ascending: FloatArray) -> float:
    """An edge that is a row's own value, to many digits, gives way to a shorter one before the next value."""
    after = int(np.searchsorted(ascending, edge, "right"))
    if edge != ascending[after - 1] or edge.is_integer() or edge == float(f"{edge:.3g}"):
        return edge
    shorter = shortest_decimal(edge, float(ascending[after]), np.dtype(np.float64))
    return edge if shorter is None else shorter


def _shortest(low: float, middle: float, high: float) -> float:
    if low == high:
        return middle
    coarsest = -math.ceil(math.log10(max(abs(low), abs(high)))) - 1
    for decimals in range(coarsest, coarsest + 17):
        if low <= (edge := round(middle, decimals)) <= high:
            return edge
    return middle
