"""Replicates of many groups at once. Arrays are (group, ..., estimate then replicates).

All groups share the buckets' random weights. Each group's rows fall into the buckets by a chance of their
own, so the groups' replicates are independent unless clusters span them.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from reportgen.stats.arrays import BoolArray, FloatArray, Values, ratio
from reportgen.stats.bootstrap import Resampler
from reportgen.stats.units import Units, widened

Stream = tuple[int, ...]
"""Names a sequence of random numbers that is independent of any other."""


@dataclass(frozen=True)
class GroupResampler:
    resampler: Resampler
    # (group, class)
    units: Units
    confidence: float
    stream: Stream

    @cached_property
    def widening(self) -> FloatArray:
        """(group, class): how much too narrow the replicates of so few units are."""
        return (
            self.units.widening(self.confidence) if self.resampler.smoothed else np.ones_like(self.units.rows)
        )

    def pseudo_row_sizes(self, correlation: Values) -> FloatArray:
        """(group, class), given how alike a cluster's rows are."""
        return np.nan_to_num(self.units.sizes(correlation))

    def sums_by_class(self, tally: FloatArray) -> FloatArray:
        """From a tally by (group, bucket, class, anything) of sums that cannot be negative."""
        sums = self.sums(tally)
        if (self.widening > 1).any():
            sums[..., 1:] = widened(sums[..., :1], sums[..., 1:], self.widening[..., None, None])
        return sums

    def sums_of_all(self, tally: FloatArray) -> FloatArray:
        """The same from a tally by (group, bucket, anything), over the cases of every class."""
        sums, weights = self.sums(tally), self.units.weights
        widening = np.nan_to_num(ratio(np.vecdot(self.widening, weights), weights.sum(axis=1)), nan=1)
        sums[..., 1:] = widened(sums[..., :1], sums[..., 1:], widening[:, None, None])
        return sums

    def sums(self, tally: FloatArray) -> FloatArray:
        """From a tally by (group, bucket, ...), not widened."""
        sums = np.empty((len(tally), *tally.shape[2:], 1 + self.resampler.resamples))
        sums[..., 0] = tally.sum(axis=1)
        self.resampler.add_up_into(np.moveaxis(tally, 1, -1), sums[..., 1:])
        return sums

    def pseudo_rows(self, mass: FloatArray, stream: Stream) -> FloatArray:
        """(group, *mass, replicate) of Gamma weights with these means."""
        return self._for_each_group(tuple(mass.ravel().tolist()), stream).reshape(
            -1, *mass.shape, self.resampler.resamples
        )

    def noise(self, stream: Stream) -> FloatArray:
        """(group, replicate) of standard normal draws."""
        return self._for_each_group(None, stream)[:, 0]

    def uneven_pseudo_rows(self, mass: FloatArray, stream: Stream) -> FloatArray:
        """For a mass that has the groups' axis itself."""
        size = (*mass.shape, self.resampler.resamples)
        if not self.resampler.smoothed:
            return np.zeros(size)
        return np.random.default_rng(self._seed(stream)).gamma(mass[..., None], size=size)

    def _for_each_group(self, masses: tuple[float, ...] | None, stream: Stream) -> FloatArray:
        # Each group reads one sequence from another place, so no two have the same draw in one replicate.
        resamples, groups = self.resampler.resamples, len(self.units.rows)
        draws = _draws(masses, resamples + groups - 1, self._seed(stream))
        if not self.resampler.smoothed:
            draws = np.zeros_like(draws)
        return sliding_window_view(draws, resamples, axis=-1).swapaxes(0, 1)

    def _seed(self, stream: Stream) -> Stream:
        return self.resampler.seed, 3, len(stream), *self.stream, *stream


@lru_cache(maxsize=32)
def _draws(masses: tuple[float, ...] | None, length: int, seed: Stream) -> FloatArray:
    """(mass, length) from Gamma distributions with these means, or one row from the standard normal."""
    random = np.random.default_rng(seed)
    if masses is None:
        return random.standard_normal((1, length))
    return random.gamma(np.array(masses)[:, None], size=(len(masses), length))


@dataclass(frozen=True)
class Pool:
    """Which groups count as one. This one leaves each on its own."""

    stream: int = 0

    def add_up(self, values: FloatArray) -> FloatArray:
        return values

    def mean(self, values: FloatArray, weights: FloatArray) -> FloatArray:
        """Of the defined values, by (group, estimate then replicates), with a weight for each group."""
        if type(self) is Pool:
            return values
        is_defined = np.isfinite(values)
        weighted = np.where(is_defined, values, 0) * weights[:, None]
        return ratio(self.add_up(weighted), self.add_up(is_defined * weights[:, None]))


@dataclass(frozen=True)
class Rest(Pool):
    """For each group, all the others."""

    stream: int = 1

    def add_up(self, values: FloatArray) -> FloatArray:
        # Taking a group from a total that is nearly all its own would leave only rounding.
        largest = np.abs(values).reshape(len(values), -1).sum(axis=1).argmax()
        others = values[:largest].sum(axis=0) + values[largest + 1 :].sum(axis=0)
        rest = (others + values[largest]) - values
        rest[largest] = others
        return rest


@dataclass(frozen=True, kw_only=True)
class Together(Pool):
    """Some groups as a single one."""

    members: BoolArray
    stream: int = 2

    def add_up(self, values: FloatArray) -> FloatArray:
        return values[self.members].sum(axis=0, keepdims=True)


EACH = Pool()
