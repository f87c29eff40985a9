"""Logistic fits of the outcome on a forecast's logit, for many groups at once (Cox 1958)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.stats.arrays import FloatArray


def logit(probability: FloatArray) -> FloatArray:
    with np.errstate(divide="ignore"):
        return np.log(probability / (1 - probability))


def probability_of(logits: FloatArray) -> FloatArray:
    return np.exp(-np.logaddexp(0, -logits))


@dataclass(frozen=True)
class LogisticModel:
    """logit P = a + b · (z − centre) / spread, or, with the slope fixed, a + z. Coefficients are (..., 2)."""

    centre: Any
    spread: Any
    slope_is_free: bool

    def terms(
        self, coefficients: FloatArray, z: FloatArray, positive: FloatArray, total: FloatArray
    ) -> FloatArray:
        """Log likelihood, gradient (2) and information (3) on the last axis. They add up over rows."""
        x = (z - self.centre) / self.spread
        coefficients = coefficients.astype(z.dtype)
        predictor = coefficients[..., :1] + (coefficients[..., 1:] * x if self.slope_is_free else z)
        # Written with the odds of the less likely class, which cannot overflow.
        odds = np.exp(-np.abs(predictor))
        unlikely = odds / (1 + odds)
        surprise = total * (np.maximum(predictor, 0) + np.log1p(odds)) - positive * predictor
        residual = positive - total * np.where(predictor > 0, 1 - unlikely, unlikely)
        variance = total * unlikely * (1 - unlikely)
        ones = np.ones_like(x)
        factors = zip(
            (surprise, *[residual] * 2, *[variance] * 3), (-ones, ones, x, ones, x, x * x), strict=True
        )
        terms = np.empty((*surprise.shape[:-1], 6))
        for place, pair in enumerate(factors):
            terms[..., place] = np.einsum("...i,...i", *pair)
        return terms

    def step(self, terms: FloatArray) -> FloatArray:
        """Newton's step."""
        _, by_a, by_b, aa, ab, bb = (terms[..., place] for place in range(6))
        if not self.slope_is_free:
            by_b, ab, bb = np.zeros_like(aa), np.zeros_like(aa), np.ones_like(aa)
        determinant = np.maximum(aa * bb - ab * ab, aa * bb * 1e-12 + 1e-200)
        step = np.stack([bb * by_a - ab * by_b, aa * by_b - ab * by_a], axis=-1) / determinant[..., None]
        return step if np.isfinite(step).all() else np.nan_to_num(step)

    def fit(
        self,
        terms_at: Callable[[FloatArray], FloatArray],
        start: FloatArray,
        tolerance: float,
        terms_at_start: FloatArray | None = None,
    ) -> FloatArray:
        """Newton's method, shortening any step that makes the fit worse. NaN where there is no maximum."""
        coefficients, terms = start, terms_at(start) if terms_at_start is None else terms_at_start
        reach = np.ones((*terms.shape[:-1], 1))
        for _ in range(100):
            step = self.step(terms)
            size = 1 + _larger(coefficients)
            length = _larger(step) / size
            settled = length < tolerance
            if settled.all():
                break
            trial = coefficients + step * reach / np.maximum(length / 4, 1)
            trial_terms = terms_at(trial)
            # The slack is for rounding, which hides the gain of the last small steps.
            better = trial_terms[..., :1] >= terms[..., :1] * (1 + tolerance / 100)
            coefficients, terms = np.where(better, trial, coefficients), np.where(better, trial_terms, terms)
            reach = np.where(better, np.minimum(2 * reach, 1), reach / 4)
        return np.where(settled, coefficients + step, np.nan)

    def reported(self, coefficients: FloatArray) -> FloatArray:
        """The slope if it is free, or else the intercept."""
        return coefficients[..., 1] / self.spread if self.slope_is_free else coefficients[..., 0]


def _larger(pairs: FloatArray) -> FloatArray:
    """In size. NumPy's `max` is slow along so short an axis."""
    return np.maximum(np.abs(pairs[..., :1]), np.abs(pairs[..., 1:]))
