"""Each class's scores, in bins whose edges are published cuts."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.measure.curves.published_cuts import PublishedCuts
from reportgen.measure.curves.score_tally import ScoreTally
from reportgen.measure.estimates import series
from reportgen.results.curves import Histogram
from reportgen.stats.arrays import FloatArray, ratio
from reportgen.stats.roc_counts import Points

MOST_BINS = 40


@dataclass(frozen=True)
class HistogramGrid:
    """The edges that there would be with rows enough. They are round, so none is a row's own score."""

    edges: FloatArray
    is_log: bool
    is_probability: bool
    # A key is the score times this.
    sign: int

    @classmethod
    def spanning(cls, knots: Points, sign: int, is_probability: bool) -> Self:
        scores = np.sort(np.append(knots.last[1:], knots.next[0]) * sign).clip(-1e300, 1e300)
        low, lower, median, upper, high = scores[(len(scores) - 1) * np.arange(5) // 4].tolist()
        # A rare class's probabilities crowd against zero, where rounding puts some of them.
        least = float(scores[scores > 0].min(initial=np.inf)) if is_probability else low
        is_log = least > 1e-300 and high > 20 * least and median - low < (high - low) / 8
        if is_log:
            return cls(_round_logarithmic(max(least, high / 1e7), high), True, is_probability, sign)
        if upper > lower and not is_probability:
            # One stand-in such as -9999 would squeeze every real score into a single bin.
            low, high = max(low, lower - 20 * (upper - lower)), min(high, upper + 20 * (upper - lower))
        if high - low <= max(abs(high) * 1e-9, 1e-300):
            margin = max(abs(high) / 2, 1e-300) if high else 1 / 2
            low, high = (0, 1) if is_probability else (low - margin, high + margin)
        return cls(_round_linear(low, high), False, is_probability, sign)

    @property
    def keys(self) -> FloatArray:
        return self.edges * self.sign

    def histogram(self, scores: ScoreTally, published: PublishedCuts) -> Histogram | None:
        """An edge that is not published gives way to the nearest cut that is."""
        cuts = np.array(list(published.boundaries)) * self.sign + 0.0
        cuts = cuts[(cuts >= self.edges[0]) & (cuts <= self.edges[-1])]
        edges = np.unique(cuts[np.abs(cuts - self.edges[:, None]).argmin(axis=1)]) if len(cuts) else cuts
        if len(edges) < 2:
            return None
        # (class, edge): the weight of the scores below it.
        below = scores.flagged[:, [published.boundaries[edge * self.sign] for edge in edges.tolist()]]
        totals = scores.flagged[:, -1:]
        below = below if self.sign > 0 else totals - below
        low, high = self._outer_edges(edges)
        if below[:, 0].any() and low < edges[0]:
            edges, below = np.append(low, edges), np.hstack([totals, below])
        if (below[:, -1:] < totals).any() and high > edges[-1]:
            edges, below = np.append(edges, high), np.hstack([below, totals])
        below[:, :1], below[:, -1:] = 0, totals
        negative, positive = map(series, ratio(np.diff(below), totals))
        return Histogram(
            scale="log" if self.is_log else "linear",
            edges=edges.tolist(),
            negative=negative,
            positive=positive,
        )

    def _outer_edges(self, edges: FloatArray) -> tuple[float, float]:
        """Each end bin is twice as wide as its neighbour, wherever the most extreme score lies."""
        outer, inner = edges[[0, -1]], edges[[1, -2]]
        beyond = outer * (outer / inner) ** 2 if self.is_log else outer + 2 * (outer - inner)
        low, high = _to_digits(beyond.clip(0, 1) if self.is_probability else beyond, 12)
        return low, high


def _round_linear(low: float, high: float) -> FloatArray:
    least = (high - low) / MOST_BINS
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 2.5, 5, 10) if power * factor >= least)
    return _to_digits(np.arange(math.floor(low / step), math.ceil(high / step) + 1) * step, 14)


def _round_logarithmic(low: float, high: float) -> FloatArray:
    start, stop = math.log10(low), math.log10(high)
    per_decade = next((count for count in (20, 10) if count * (stop - start) <= MOST_BINS), 5)
    steps = np.arange(math.floor(start * per_decade), math.ceil(stop * per_decade) + 1)
    return _to_digits(10 ** (steps / per_decade), 2)


def _to_digits(values: FloatArray, digits: int) -> FloatArray:
    return np.array([float(f"{value:.{digits}g}") for value in values.tolist()])
