"""From logits to probabilities, without losing the order of the cases that a model is surest of."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.stats.arrays import BoolArray, FloatArray, cache_sized, distinct

# Between these log-odds, a float64 probability tells apart any two that differ by 1e-9.
_LOWEST, _HIGHEST = -700, 15
_CACHED_VALUES = 1 << 15


def log_odds_of_each(logits: FloatArray) -> FloatArray:
    """Each class against the rest, under a softmax. Both arrays are (classes, rows)."""
    if len(logits) == 2:
        return logits - logits[::-1]
    log_odds = np.empty_like(logits)
    for rows in cache_sized(logits.shape[1], max(_CACHED_VALUES // len(logits), 1)):
        log_odds[:, rows] = _against_the_rest(np.ascontiguousarray(logits[:, rows].T)).T
    return log_odds


def _against_the_rest(logits: FloatArray) -> FloatArray:
    """Both arrays are (rows, classes)."""
    # Added in order of size, so that rows with the same logits for other classes stay tied.
    ascending = np.sort(logits, axis=1)
    best, second = ascending[:, -1:], ascending[:, -2:-1]
    # The losers are scaled by the runner-up, so that their sum cannot vanish however far ahead the winner is.
    losers = np.exp(ascending[:, :-1] - second).sum(axis=1, keepdims=True)
    behind = logits - best
    log_odds = behind - np.log1p(losers * np.exp(second - best) - np.exp(behind))
    return np.where(behind == 0, best - second - np.log(losers), log_odds)


def extremes_of(log_odds: FloatArray) -> FloatArray:
    return distinct(log_odds[_is_extreme(log_odds)])


def _is_extreme(log_odds: FloatArray) -> BoolArray:
    return (log_odds > _HIGHEST) | (log_odds < _LOWEST)


def _logistic(log_odds: FloatArray) -> FloatArray:
    smaller = np.exp(-np.abs(log_odds))
    return np.where(log_odds >= 0, 1, smaller) / (1 + smaller)


@dataclass(frozen=True)
class OrderedLogistic:
    """The logistic function, but strictly increasing on one model's log-odds, and never 0 or 1.

    In floats, 40 and 50 both give exactly 1. So each extreme value that occurs gets a float of its own: the
    nearest to its probability that keeps them in order.
    """

    extremes: FloatArray
    probabilities: FloatArray

    @classmethod
    def for_extremes(cls, parts: Iterable[FloatArray]) -> Self:
        extremes = distinct(np.concatenate([np.zeros(0), *parts]))
        # Read as integers, the bits of positive floats count the floats below them.
        floats = _logistic(extremes).view(np.int64)
        low, high = floats[extremes < 0], floats[extremes > 0][::-1]
        steps_up, steps_down = np.arange(1, len(low) + 1), np.arange(1, len(high) + 1)
        low = np.maximum.accumulate(np.maximum(low - steps_up, 0)) + steps_up
        high = np.minimum.accumulate(np.minimum(high + steps_down, np.float64(1).view(np.int64))) - steps_down
        return cls(extremes, np.concatenate([low, high[::-1]]).view(np.float64))

    def __call__(self, log_odds: FloatArray) -> FloatArray:
        probabilities = _logistic(log_odds)
        if len(self.extremes):
            is_extreme = _is_extreme(log_odds)
            probabilities[is_extreme] = self.probabilities[
                np.searchsorted(self.extremes, log_odds[is_extreme])
            ]
        return probabilities
