"""The few tests of the rows by which `init` confirms what the names suggest."""

import numpy as np
import pandas as pd

from reportgen.first_spec.columns import Column
from reportgen.stats.arrays import BoolArray, FloatArray

ROUNDING = 0.011
"""Probabilities are often saved with two to four decimals."""
BEYOND_CHANCE = 2
"""In standard errors."""


def leads(values: FloatArray, label: Column) -> "pd.Series[float]":
    """By class, how far its rows rank above the others, in standard errors (Mann and Whitney)."""
    ranks = pd.Series(values, label.cells)[label.cells != ""].rank()
    classes = (ranks - ranks.mean()).groupby(level=0)
    errors = ranks.std() * (classes.count() * (1 - classes.count() / ranks.count())) ** 0.5
    return (classes.sum() / errors).fillna(0)


def classes_raised(scores: FloatArray, label: Column) -> list[str] | None:
    """The class that each column of a (row, class) array rises with, unless the rows leave a doubt."""
    # Logits may share an offset that says nothing of the class.
    found = [leads(column, label) for column in (scores - scores.mean(axis=1, keepdims=True)).T]
    order = [str(own.idxmax()) for own in found if own.max() > BEYOND_CHANCE]
    return order if len(set(order)) == len(found) else None


def adds_up(scores: FloatArray) -> bool:
    """Whether each row of a (row, class) array shares out 1."""
    whole = scores[np.isfinite(scores).all(axis=1)]
    slack = min(ROUNDING * scores.shape[1] / 2, 0.05)
    return bool(len(whole) and (whole >= 0).all() and (np.abs(whole.sum(axis=1) - 1) <= slack).all())


def cut_between(values: FloatArray, is_high: BoolArray) -> tuple[float, float] | None:
    """The highest of the low rows and the lowest of the high ones, if a cut parts them but for ties."""
    known = np.isfinite(values)
    low, high = values[known & ~is_high].max(initial=-np.inf), values[known & is_high].min(initial=np.inf)
    return (float(low), float(high)) if low <= high else None


def is_cut_of(calls: Column, values: FloatArray) -> bool:
    """Whether two predicted classes are just these values, cut somewhere."""
    return len(calls.texts) == 2 and any(cut_between(values, calls.cells == text) for text in calls.texts)


def rises_with(first: FloatArray, second: FloatArray) -> bool:
    """Whether no two rows are in opposite orders, as when one is the other rescaled or rounded."""
    known = np.isfinite(first) & np.isfinite(second)
    in_order = second[known][np.lexsort((second[known], first[known]))]
    # Few values can be in the same order by luck.
    return len(np.unique(first[known])) > 10 and bool((in_order[1:] >= in_order[:-1]).all())


def is_confidence(column: Column, calls: Column) -> bool:
    """Whether this could be the probability of whichever class was predicted, and not of one throughout."""
    if column.numbers is None or not column.is_probability or is_cut_of(calls, column.numbers):
        return False
    if np.nanmin(column.numbers) >= 1 / max(len(calls.texts), 2) - ROUNDING:
        return True
    # PyCaret's threshold can be moved, and a predicted class may then have under a half.
    return is_cut_of(calls, np.where(calls.cells == calls.texts[0], column.numbers, 1 - column.numbers))
