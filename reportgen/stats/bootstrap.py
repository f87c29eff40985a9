"""Replicates as one matrix product: random weights times a tally with a row for each bucket of cases.

The smoothed method is Rubin's (1981) Bayesian bootstrap with a few fractional pseudo-rows, which stand
for the errors that a sample happened not to show. The percentile method is Efron's (1979), with none.
Buckets are those of Chamandy, Muralidharan, Najmi and Naidu (2012).
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from reportgen.stats.arrays import FloatArray, ratio

BLOCK = 2048
"""Replicates made at a time, so that memory hardly grows with their number."""
KEPT_BLOCKS = 8


@dataclass(frozen=True)
class Resampler:
    resamples: int
    seed: int
    smoothed: bool
    # The variance of a bucket's weight: how many rows, not known to belong together, each case has.
    repeats: int = 1
    # Whether the last bucket always has the weight 1, which is then also the mean of the others'.
    has_fixed_bucket: bool = False
    _weights: dict[tuple[int, int], FloatArray] = field(
        default_factory=dict, init=False, compare=False, repr=False
    )

    def with_at_most(self, resamples: int) -> "Resampler":
        return shared(replace(self, resamples=min(resamples, self.resamples)))

    def map(self, tally: FloatArray, function: Callable[[FloatArray, slice], FloatArray]) -> FloatArray:
        """`function(sums, which)` over blocks of replicates, which take the place of the tally's first axis.

        The sums are in single precision, which is twice as fast, so scale the tally to be of order 1.
        """
        flat = tally.astype(np.float32).reshape(len(tally), -1)
        blocks = []
        for start in range(0, self.resamples, BLOCK):
            which = slice(start, min(start + BLOCK, self.resamples))
            sums = self._bucket_weights(which, len(tally)).T @ flat
            blocks.append(function(sums.reshape(-1, *tally.shape[1:]), which))
        return np.concatenate(blocks)

    def add_up_into(self, tally: FloatArray, out: FloatArray) -> None:
        """Every replicate's sums, from (..., bucket) into (..., replicate)."""
        scale = np.fmax.reduce(np.abs(tally), axis=None, initial=0) or 1.0
        flat = (tally / scale).astype(np.float32, order="C").reshape(-1, tally.shape[-1])
        for start in range(0, self.resamples, BLOCK):
            which = slice(start, min(start + BLOCK, self.resamples))
            sums = flat @ self._bucket_weights(which, tally.shape[-1])
            np.multiply(sums.reshape(*tally.shape[:-1], -1), np.float64(scale), out=out[..., which])

    def pseudo_rows(self, mass: ArrayLike, *stream: int) -> FloatArray:
        """Gamma weights with means `mass`, for each replicate. Each `stream` is independent of the others."""
        mass = np.asarray(mass, dtype=float)
        if not self.smoothed:
            return np.zeros((self.resamples, *mass.shape))
        return _gammas(tuple(mass.flat), self.resamples, (self.seed, 1, *stream)).reshape(-1, *mass.shape)

    def table(self, cells: FloatArray) -> FloatArray:
        """Replicates of a table of counts whose rows are not at hand."""
        random = np.random.default_rng((self.seed, 2))
        if self.smoothed:
            return random.gamma(cells, size=(self.resamples, *cells.shape))
        drawn = random.multinomial(int(cells.sum()), cells.ravel() / cells.sum(), self.resamples)
        return drawn.reshape(-1, *cells.shape).astype(float)

    def _bucket_weights(self, which: slice, buckets: int) -> FloatArray:
        # Every model shares these draws. Separate draws would lose the pairing
        # and misstate the interval on a difference between models.
        # Unless they depend on each other, the weights of fewer buckets are the first of those of more.
        key = which.start, 0 if self.smoothed and not self.has_fixed_bucket else buckets
        kept = self._weights.get(key)
        if kept is not None and len(kept) >= buckets:
            return kept[:buckets]
        if self.has_fixed_bucket:
            weights = self._drawn(which, buckets - 1)
            weights = np.vstack(
                [weights / weights.mean(axis=0, dtype=float), np.ones(weights.shape[1])], dtype=np.float32
            )
        else:
            weights = self._drawn(which, buckets)
        if which.start < KEPT_BLOCKS * BLOCK:
            if len(self._weights) > 2 * KEPT_BLOCKS:
                self._weights.clear()
            self._weights[key] = weights
        return weights

    def _drawn(self, which: slice, buckets: int) -> FloatArray:
        random, size = np.random.default_rng((self.seed, 0, which.start)), which.stop - which.start
        if self.smoothed and self.repeats == 1:
            weights = random.standard_exponential((buckets, size), dtype=np.float32)
        elif self.smoothed:
            weights = random.standard_gamma(1 / self.repeats, (buckets, size), dtype=np.float32)
            weights *= self.repeats
        else:
            draws = -(-buckets // self.repeats)
            picks = random.integers(buckets, size=(draws, size)) * size + np.arange(size)
            picked = np.bincount(picks.ravel(), minlength=buckets * size).reshape(buckets, size)
            weights = picked.astype(np.float32) * np.float32(buckets / draws)
        return weights


@lru_cache(maxsize=4)
def shared(resampler: Resampler) -> Resampler:
    """An equal one that may have drawn its weights already, which takes longer than a small evaluation."""
    return resampler


@lru_cache(maxsize=32)
def _gammas(masses: tuple[float, ...], resamples: int, seed: tuple[int, ...]) -> FloatArray:
    draws = np.random.default_rng(seed).gamma(masses, size=(resamples, len(masses)))
    draws.flags.writeable = False
    return draws


def percentile_interval(
    estimates: FloatArray, replicates: FloatArray, confidence: float
) -> tuple[FloatArray, FloatArray]:
    """Equal tails of the defined replicates, on the last axis, widened to hold the estimates."""
    ascending = np.sort(replicates, axis=-1)
    defined = np.isfinite(ascending).sum(axis=-1, keepdims=True)
    tails = np.array([1 - confidence, 1 + confidence]) / 2
    # The k-th of n draws has, on average, k / (n + 1) of the distribution below it.
    places = np.clip(tails * (defined + 1) - 1, 0, np.maximum(defined - 1, 0))
    below = np.take_along_axis(ascending, np.floor(places).astype(int), axis=-1)
    above = np.take_along_axis(ascending, np.ceil(places).astype(int), axis=-1)
    ends = below + (above - below) * (places % 1)
    # Replicates are in single precision, which must not give an interval to a figure that cannot vary.
    centres = np.asarray(estimates)[..., None]
    ends = np.where(np.abs(ends - centres) <= 2e-7 * np.abs(centres), centres, ends)
    return np.fmin(ends[..., 0], estimates), np.fmax(ends[..., 1], estimates)


def largest_share(class_totals: FloatArray) -> FloatArray:
    """The commonest class's share, from (..., estimate then replicates, class).

    Each replicate's own maximum would never reach down to the truth when classes are about equally common,
    since the one that leads does so by luck. So the lower tail is that of whichever close rival falls most.
    """
    shares = ratio(class_totals, class_totals.sum(axis=-1, keepdims=True))
    observed = shares[..., :1, :]
    leader, moves = observed.argmax(axis=-1, keepdims=True), shares - observed
    spread = moves.std(axis=-2, keepdims=True)
    lead_share, lead_moves, lead_spread = (
        np.take_along_axis(values, leader, axis=-1) for values in (observed, moves, spread)
    )
    sure_lead = np.maximum(lead_share - observed - 2 * (spread + lead_spread), 0)
    lowest = (moves + sure_lead).min(axis=-1, keepdims=True)
    return (lead_share + np.where(lead_moves > lead_spread, lead_moves, lowest))[..., 0]
