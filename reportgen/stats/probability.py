"""Metrics of scores that are probabilities.

Brier (1950); Cox (1958) for the slope and intercept; Naeini et al. (2015) for the calibration error.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.stats.arrays import BoolArray, FloatArray, ratio
from reportgen.stats.registry import BINARY, NON_NEGATIVE, UNBOUNDED

_LEAST = np.finfo(float).smallest_subnormal


@dataclass(frozen=True)
class Forecasts:
    """Weighted sums over the cases, and the calibration fits, of any one shape."""

    cases: FloatArray
    observed: FloatArray
    expected: FloatArray
    squared_error: FloatArray
    surprise: FloatArray
    slope: FloatArray
    intercept: FloatArray
    # Σ |observed − expected| over the tenths.
    discrepancy: FloatArray

    def __getitem__(self, index: int) -> "Forecasts":
        return Forecasts(*(values[index] for values in vars(self).values()))


def row_losses(probability: FloatArray, positive: BoolArray) -> tuple[FloatArray, FloatArray]:
    """Each row's squared error and surprise. An infinite one, which would spoil any sum, is about 744."""
    # The chance given to the actual class: p or 1 - p.
    given = np.abs(probability - ~positive)
    np.log(np.maximum(given, _LEAST, out=given), out=given)
    return np.square(probability - positive), np.negative(given, out=given)


metric = partial(BINARY.declare, "probability")

CERTAIN_AND_WRONG = "a prediction of exactly 0 or 1 was wrong"
WITHOUT_CERTAIN = "without the predictions of exactly 0 or 1, of which at least one was wrong"


@metric(label="Brier score", formula="mean of (p − outcome)²", better="lower", shown=("comparison",))
def brier(forecasts: Forecasts) -> FloatArray:
    """Mean squared error of the probabilities."""
    return ratio(forecasts.squared_error, forecasts.cases)


@metric(
    label="Log loss",
    formula="mean of −ln(p given to the actual class)",
    better="lower",
    bounds=NON_NEGATIVE,
    undefined_when=CERTAIN_AND_WRONG,
    other_names=("cross-entropy",),
    shown=("comparison",),
)
def log_loss(forecasts: Forecasts) -> FloatArray:
    """Mean surprise at the actual class. It punishes confident mistakes hardest."""
    return ratio(forecasts.surprise, forecasts.cases)


@metric(
    label="Calibration slope",
    formula="b in logit P(positive) = a + b · logit p",
    bounds=UNBOUNDED,
    undefined_when="the two classes' probabilities do not overlap, or do not vary",
)
def calibration_slope(forecasts: Forecasts) -> FloatArray:
    """1 is ideal. Below 1 the probabilities are too extreme; above 1, too timid."""
    return forecasts.slope


@metric(
    label="Calibration intercept",
    formula="a in logit P(positive) = a + logit p",
    bounds=UNBOUNDED,
    undefined_when="every probability of one class is exactly 0 or 1",
    other_names=("calibration in the large",),
)
def calibration_intercept(forecasts: Forecasts) -> FloatArray:
    """0 is ideal. Below 0 the probabilities are too high; above 0, too low."""
    return forecasts.intercept


@metric(
    label="Observed / expected",
    formula="positives / Σ p",
    bounds=NON_NEGATIVE,
    undefined_when="every probability is 0",
    other_names=("O/E ratio",),
)
def observed_expected(forecasts: Forecasts) -> FloatArray:
    """Positive cases that occurred for each one that the probabilities expect. 1 is ideal."""
    return ratio(forecasts.observed, forecasts.expected)


@metric(
    label="Calibration error",
    formula="Σ |observed − expected| / n over the tenths",
    better="lower",
    # It sums absolute values, so chance alone makes it positive, and its replicates more so.
    has_interval=False,
    other_names=("expected calibration error", "ECE"),
)
def ece(forecasts: Forecasts) -> FloatArray:
    """How far the probabilities are, on average, from the shares that occur. Chance alone adds to it."""
    return ratio(forecasts.discrepancy, forecasts.cases)
