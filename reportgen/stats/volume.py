"""Metrics of the rows themselves, whatever the number of classes: how many, how complete, how changed."""

from collections.abc import Callable
from datetime import date
from typing import Any

import numpy as np

from reportgen.stats.arrays import BoolArray, FloatArray, ratio
from reportgen.stats.registry import BINARY, MULTICLASS, NON_NEGATIVE, Function, Kind


def metric(kind: Kind, **facts: Any) -> Callable[[Function], Function]:
    return lambda function: BINARY.declare(kind, **facts)(MULTICLASS.declare(kind, **facts)(function))


EXACT = {"has_interval": False, "needs_labels": False}
COUNT = {"bounds": NON_NEGATIVE, "display": "count"}


@metric("data", label="Rows", formula="n, labelled or not", of_labels=True, **COUNT, **EXACT)
def rows(labelled: FloatArray, unlabelled: FloatArray) -> FloatArray:
    """How many rows there are, whatever their weights."""
    return labelled + unlabelled


@metric("data", label="Labelled share", formula="labelled / n", display="percent", of_labels=True, **EXACT)
def labelled_share(labelled: FloatArray, unlabelled: FloatArray) -> FloatArray:
    """Share of the rows that have a usable label."""
    return ratio(labelled, labelled + unlabelled)


@metric(
    "data",
    label="Age of the data in days",
    formula="as-of date − newest row’s date",
    better="lower",
    of_labels=True,
    **COUNT,
    **EXACT,
)
def data_age(as_of: date, newest: date) -> int:
    """Days from the newest row's date to the as-of date. With stored runs, from the first with this data."""
    return max((as_of - newest).days, 0)


@metric("data", label="Answered share", formula="answered / n", better="higher", display="percent")
def answered_share(answered: FloatArray, abstained: FloatArray) -> FloatArray:
    """Share of the cases on which the model does not abstain."""
    return ratio(answered, answered + abstained)


@metric(
    "data",
    label="PSI",
    formula="Σ (a − e) · ln(a / e) over the baseline's tenths",
    better="lower",
    bounds=NON_NEGATIVE,
    other_names=("population stability index",),
    **EXACT,
)
def psi(actual: FloatArray, expected: FloatArray) -> FloatArray:
    """How far the scores have moved from the baseline's. By custom, under 0.1 is little and 0.25 much."""
    return ((actual - expected) * np.log(actual / expected)).sum(axis=-1)


@metric(
    "comparison",
    label="Fixed",
    formula="only the model is right",
    better="higher",
    has_interval=False,
    **COUNT,
)
def fixed(is_right: BoolArray, reference_is_right: BoolArray) -> BoolArray:
    """Cases that the model gets right and the reference does not."""
    return is_right > reference_is_right


@metric(
    "comparison",
    label="Broken",
    formula="only the reference is right",
    better="lower",
    has_interval=False,
    **COUNT,
)
def broken(is_right: BoolArray, reference_is_right: BoolArray) -> BoolArray:
    """Cases that the reference gets right and the model does not."""
    return is_right < reference_is_right
