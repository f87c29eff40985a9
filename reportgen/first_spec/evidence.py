"""What the rows say about a guess. All of it rests on ranks, so that a score's scale does not matter."""

import math
from typing import NamedTuple

import numpy as np

from reportgen.stats.arrays import BoolArray, FloatArray, IntArray, ratio

# Probabilities are often saved with two to four decimals.
ROUNDING = 0.011


class Leads(NamedTuple):
    """By class, how far its rows rank above the others: as an AUC, and in standard errors."""

    auc: FloatArray
    z: FloatArray


def leads(values: FloatArray, codes: IntArray, classes: int) -> Leads:
    """Mann and Whitney's statistic for each class against the rest. A code of -1 has no class."""
    known = (codes >= 0) & np.isfinite(values)
    if not known.any():
        return Leads(np.full(classes, 0.5), np.zeros(classes))
    _, places, ties = np.unique(values[known], return_inverse=True, return_counts=True)
    rows = len(places)
    centred_ranks = (np.cumsum(ties) - ties / 2 - rows / 2)[places]
    own = np.bincount(codes[known], minlength=classes)
    excess, pairs = np.bincount(codes[known], centred_ranks, classes), own * (rows - own)
    error = centred_ranks.std() * np.sqrt(pairs / max(rows - 1, 1))
    return Leads(0.5 + np.nan_to_num(ratio(excess, pairs)), np.nan_to_num(ratio(excess, error)))


def beyond_chance(z: float, looks: int = 1) -> bool:
    """Whether the largest of so many statistics is more than luck would usually give."""
    return z > 2 + math.sqrt(math.log(max(looks, 1)))


def adds_up(scores: FloatArray, total: float = 1) -> bool:
    """Whether each row of a (row, class) array shares out the total."""
    whole = scores[np.isfinite(scores).all(axis=1)] / total
    slack = min(ROUNDING * scores.shape[1] / 2, 0.05)
    return bool(len(whole) and (whole >= 0).all() and (np.abs(whole.sum(axis=1) - 1) <= slack).all())


def cut_between(values: FloatArray, is_high: BoolArray) -> tuple[float, float] | None:
    """The highest of the low rows and the lowest of the high ones, if a cut parts them but for ties."""
    known = np.isfinite(values)
    low, high = values[known & ~is_high].max(initial=-np.inf), values[known & is_high].min(initial=np.inf)
    return (float(low), float(high)) if low <= high else None


def rises_with(first: FloatArray, second: FloatArray) -> bool:
    """Whether no two rows are in opposite orders, as when one is the other rescaled or rounded."""
    known = np.isfinite(first) & np.isfinite(second)
    in_order = second[known][np.lexsort((second[known], first[known]))]
    return bool((in_order[1:] >= in_order[:-1]).all())


def best_order(scores: FloatArray, codes: IntArray) -> tuple[list[int], bool]:
    """The class that each column of a (row, class) array scores, and whether the rows leave no doubt."""
    classes = scores.shape[1]
    # Logits may share an offset that says nothing of the class.
    centred = scores - scores.mean(axis=1, keepdims=True)
    z = np.array([leads(column, codes, classes).z for column in centred.T])  # (column, class)
    order = z.argmax(axis=1).tolist()
    return order, len(set(order)) == classes and beyond_chance(z.max(axis=1).min())
