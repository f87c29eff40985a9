"""How far an input has moved between two times, and how much of a change in a figure that accounts for.

Stored runs each have bins of their own, so sums are first shared out among common ones.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reportgen.stats.arrays import FloatArray, ratio

BINS = 32
"""A feature's sums are kept in at most this many quantiles or values, and compared in fewer."""


def influence_on_auc(tally: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The AUC, and the influence of a row in each cell, from weights by (..., class, ascending level)."""
    weights = tally.sum(axis=-1, keepdims=True)
    shares = ratio(tally, weights)
    below = shares.cumsum(axis=-1) - shares / 2
    placements = np.stack([1 - below[..., 1, :], below[..., 0, :]], axis=-2)
    auc = (shares[..., 1, :] * placements[..., 1, :]).sum(axis=-1)
    prevalences = ratio(weights, weights.sum(axis=-2, keepdims=True))
    return auc, np.nan_to_num(ratio(placements - auc[..., None, None], prevalences))


def influence_on_recalls(tally: FloatArray) -> tuple[FloatArray, FloatArray]:
    """From weights by (..., class, wrong or right): balanced accuracy, and a row's influence in each cell."""
    weights = tally.sum(axis=-1, keepdims=True)
    recalls, classes = ratio(tally[..., 1:], weights), np.count_nonzero(weights, axis=-2, keepdims=True)
    prevalences = ratio(weights, weights.sum(axis=-2, keepdims=True))
    mean = ratio(np.nansum(recalls, axis=(-2, -1)), classes[..., 0, 0])
    return mean, np.nan_to_num(ratio(np.arange(2) - recalls, prevalences * classes))


def shares_up_to(edges: FloatArray, weights: FloatArray, points: FloatArray) -> FloatArray:
    """(point, bin): the share of each bin of numbers that lies at or below each point.

    A bin's numbers are taken to be spread evenly, but any excess over a usual bin's to be ties on its edge.
    """
    spread = np.minimum(np.nan_to_num(ratio(1.5 * weights.sum() / BINS, weights)), 1)
    shares = np.zeros((len(points), len(weights)))
    shares[:, 1:-1] = ((points[:, None] - edges[:-1]) / np.diff(edges)).clip(0, 1) * spread[1:-1]
    shares[:, :-1] = np.where(points[:, None] >= edges, 1, shares[:, :-1])
    return shares


def shares_of_values(values: Sequence[str], weights: FloatArray, usual: dict[str, float]) -> FloatArray:
    """(each of the `usual` values and then all others, bin): the share of each bin that has that value.

    A value too rare to be named is among the others, at as much of its usual share as fits there.
    """
    shares = np.array([[value == own for own in values] + [0] for value in usual], float).reshape(
        -1, len(weights)
    )
    unnamed = np.minimum(np.array(list(usual.values())) * weights.sum(), weights[:-1].min(initial=np.inf))
    unnamed *= ~shares.any(axis=1)
    shares[:, -1] = np.nan_to_num(ratio(unnamed, np.maximum(unnamed.sum(), weights[-1])))
    return np.vstack([shares, 1 - shares.sum(axis=0)])


def dispersion(weights: FloatArray, sizes: FloatArray) -> float:
    """How many times more the shares differ than sampling explains, from weights by (period, bin)."""
    shares, pooled = ratio(weights, weights.sum(axis=1, keepdims=True)), weights.sum(axis=0) / weights.sum()
    chi_square = np.nansum(sizes[:, None] * ratio(np.square(shares - pooled), pooled))
    freedom = (len(weights) - 1) * (int(np.count_nonzero(pooled)) - 1)
    return max(float(chi_square) / max(freedom, 1), 1)


class Mix(NamedTuple):
    """One time's rows by bin: their weight, the sum of their influence, and its variance for unit weight."""

    weights: FloatArray
    influence: FloatArray
    variance: float


def change_by_mix(before: Mix, after: Mix) -> tuple[float, float]:
    """The change in a figure that the bins' new shares account for (Kitagawa 1955), and its standard error.

    A bin's influence is its mean over the two times, or that of the only time with enough of its rows.
    """
    mixes = (before, after)
    weights = np.array([mix.weights for mix in mixes])
    shares = weights / weights.sum(axis=1, keepdims=True)
    moves = shares[1] - shares[0]
    # Where the bin is new or gone, one time's mean is too noisy to count for half.
    parts = np.minimum(shares, shares.max(axis=0) / 10)
    parts = np.nan_to_num(ratio(parts, parts.sum(axis=0)))
    means = (parts * np.nan_to_num(ratio([mix.influence for mix in mixes], weights))).sum(axis=0)
    variances = np.array([[mix.variance] for mix in mixes])
    of_means = np.nansum(np.square(parts * moves) * ratio(variances, weights))
    of_shares = (shares @ np.square(means) / weights.sum(axis=1)).sum()
    return float(moves @ means), float(np.sqrt(of_means + of_shares))
