"""Searches one and two conditions on the features for where a model does worse than its scores promise.

Rows are tallied by outcome and by level of the model's output, as (..., outcome, level). One tally for a
pair of columns gives the figure within every segment of theirs. What is found is flattered by the search,
and must be confirmed on other rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from reportgen.stats.arrays import BoolArray, FloatArray, IntArray, ratio, remainder
from reportgen.stats.promise import binned_auc

LEVELS = 12
COARSE_BINS = 8
MOST_PAIRED = 24
"""Of more columns, only those that look worst on their own are paired."""
MOST_VALUES = 5
FEWEST_CASES = 5
LEAST_Z = 3
# What a second condition, and a second bound or a further value, must add to the square of z.
PRICE_OF_CONDITION, PRICE_OF_DETAIL = 8, 4
LARGE_SHARE = 0.1
LEAST_REST = 0.02
UNJUDGED = -np.inf
ONE_SIDED_Z = 1.645


@dataclass(frozen=True)
class Yardstick:
    """The AUC of the levels for the outcome or, if not `is_ranking`, the share of outcomes that are 1."""

    is_ranking: bool
    # Of a segment and the rest together.
    whole: FloatArray

    def figure(self, tally: FloatArray) -> FloatArray:
        if self.is_ranking:
            return binned_auc(tally[..., 0, :], tally[..., 1, :])
        return ratio(tally[..., 1, :].sum(axis=-1), tally.sum(axis=(-2, -1)))

    def below_promise(self, tally: FloatArray) -> tuple[FloatArray, FloatArray]:
        """How far the figure is below what it would be, were each level as reliable as it is in the rest.

        The rest may lack some levels, so this goes by the whole. A segment drags the whole towards itself,
        and only the rest's share of the shortfall shows. That share, at the segment's levels, comes second.
        """
        rows, all_rows = (each.sum(axis=-2, keepdims=True) for each in (tally, self.whole))
        own_shares = rows / np.maximum(all_rows, np.finfo(float).tiny)
        # The rarer outcome decides the figure's error, so its levels count for most.
        totals = tally.sum(axis=-1)
        own_share = ratio(
            np.vecdot(ratio(np.vecdot(tally, own_shares), totals), totals[..., ::-1]), totals.sum(-1)
        )
        rest_share = np.maximum(1 - own_share, LEAST_REST)
        return (self.figure(own_shares * self.whole) - self.figure(tally)) / rest_share, rest_share

    def shortfall(self, tally: FloatArray, case_weights: FloatArray) -> tuple[FloatArray, FloatArray]:
        """How far the figure is below both its promise and the rest's, and a rough standard error.

        `case_weights` is what an independent case of each outcome weighs. Too few cases give NaN.
        """
        own, (below_promise, rest_share) = self.figure(tally), self.below_promise(tally)
        shortfall = np.minimum(below_promise, self.figure(remainder(self.whole, tally)) - own)
        cases = tally.sum(axis=-1) / case_weights
        if self.is_ranking:
            size, is_enough = 3 * ratio(cases.prod(axis=-1), cases.sum(axis=-1)), cases.min(axis=-1)
        else:
            size, is_enough = cases.sum(axis=-1), cases[..., 0]
        shared = own + shortfall * rest_share
        error = np.sqrt(ratio(np.maximum(shared * (1 - shared), 0.02), size * rest_share))
        return np.where(is_enough >= FEWEST_CASES, shortfall, np.nan), error


class Column(NamedTuple):
    """Each row's bin, and how many there are. Of ordered bins, the last is for blanks."""

    bins: IntArray
    size: int
    is_ordered: bool


Conditions = dict[int, BoolArray]
"""By the place of a column, which of its bins are in the segment."""


class Outcomes(NamedTuple):
    """By row."""

    outcome: IntArray
    level: IntArray
    # Of all the cases that the row stands for, and their number.
    weight: FloatArray
    cases: FloatArray


class Found(NamedTuple):
    segments: list[Conditions]
    # An upper limit for the shortfall of every large segment that leaves a large rest. NaN if none does.
    most_shortfall: float


def find_segments(columns: Sequence[Column], outcomes: Outcomes, is_ranking: bool, most: int) -> Found:
    """The likeliest weak segments. Each is looked for outside the earlier ones, or it would echo them."""
    outcome, level, weight, cases = outcomes
    squares, weights = (np.bincount(outcome, values, 2) for values in (weight**2 / cases, weight))
    cells = outcome * LEVELS + _coarse_levels(outcome, level, weight, is_ranking)
    rows = _Rows(columns, cells, weight, np.nan_to_num(ratio(squares, weights), nan=1), is_ranking)
    segments: list[Conditions] = []
    best, most_shortfall = rows.best_coarse()
    while best and len(segments) < most:
        segments.append(rows.refined(best))
        rows = rows.where(~rows.meet(segments[-1]))
        best = rows.best_coarse()[0] if len(segments) < most else {}
    return Found(segments, most_shortfall)


def _coarse_levels(outcome: IntArray, level: IntArray, weight: FloatArray, is_ranking: bool) -> IntArray:
    """Few levels, each with a like share of the two outcomes taken together."""
    count = int(level.max()) + 1
    tally = np.bincount(outcome * count + level, weight, 2 * count).reshape(2, count)
    order = np.arange(count) if is_ranking else np.argsort(ratio(tally[1], tally.sum(axis=0)))
    mass = np.nansum(ratio(tally, tally.sum(axis=1, keepdims=True)), axis=0)[order]
    coarse = np.empty(count, np.intp)
    coarse[order] = (np.nan_to_num(ratio(mass.cumsum() - mass / 2, mass.sum())) * LEVELS).clip(max=LEVELS - 1)
    return coarse[level]


class _Coarse(NamedTuple):
    """A column in a few bins, and the conditions on them that are tried."""

    of_bins: IntArray
    # (condition, coarse bin)
    conditions: FloatArray


@dataclass(frozen=True)
class _Rows:
    columns: Sequence[Column]
    # Each row's outcome and level, as a place in a flat tally.
    cells: IntArray
    weight: FloatArray
    # What an independent case of each outcome weighs.
    case_weights: FloatArray
    is_ranking: bool

    def where(self, is_kept: BoolArray) -> "_Rows":
        columns = [column._replace(bins=column.bins[is_kept]) for column in self.columns]
        return replace(self, columns=columns, cells=self.cells[is_kept], weight=self.weight[is_kept])

    def meet(self, conditions: Conditions) -> BoolArray:
        is_met = np.ones(len(self.cells), bool)
        for place, is_in in conditions.items():
            is_met &= is_in[self.columns[place].bins]
        return is_met

    def best_coarse(self) -> tuple[Conditions, float]:
        """The most telling segment, if any is, and the most that a large one may fall short."""
        best: Conditions = {}
        best_score, most, total = float(LEAST_Z**2), np.nan, self.weight.sum()
        for coarse, tally in self._every_segment():
            shortfall, error = self._yardstick.shortfall(tally, self.case_weights)
            sizes = tally.sum(axis=(-2, -1))
            limits = (shortfall + ONE_SIDED_Z * error)[
                np.minimum(sizes, total - sizes) >= LARGE_SHARE * total
            ]
            most = np.fmax.reduce(limits, initial=most)
            scores = _score(shortfall, error) - PRICE_OF_CONDITION * (len(coarse) - 1)
            if scores.max() > best_score:
                best_score, picks = scores.max(), np.unravel_index(scores.argmax(), scores.shape)
                best = {
                    place: each.conditions[pick, each.of_bins] > 0
                    for (place, each), pick in zip(coarse.items(), picks, strict=True)
                }
        return best, float(most)

    def refined(self, conditions: Conditions) -> Conditions:
        """Each condition in turn at its best among all the column's bins, given the other."""
        conditions = dict(conditions)
        for place in [*conditions, *conditions][: 2 * len(conditions) - 1]:
            column, is_met = (
                self.columns[place],
                self.meet({p: c for p, c in conditions.items() if p != place}),
            )
            tally = self._tally(column.bins, column.size, self.weight * is_met)
            options, details = _ranges(column.size) if column.is_ordered else self._worst_values(tally)
            scores = self._scores(np.tensordot(options, tally, 1)) - PRICE_OF_DETAIL * details
            conditions[place] = options[scores.argmax()] > 0
        return conditions

    def _every_segment(self) -> Iterator[tuple[dict[int, _Coarse], FloatArray]]:
        """For each column and pair of columns, the tally of each segment, with an axis for each column."""
        coarse, worst = {}, {}
        for place, column in enumerate(self.columns):
            tally = self._tally(column.bins, column.size, self.weight)
            coarse[place] = each = self._coarsened(column, tally)
            within = np.tensordot(each.conditions[:, each.of_bins], tally, 1)
            worst[place] = self._scores(within).max()
            yield {place: each}, within
        paired = sorted(sorted(worst, key=lambda place: -worst[place])[:MOST_PAIRED])
        size = COARSE_BINS + 1
        bins = {place: coarse[place].of_bins[self.columns[place].bins] for place in paired}
        starts = {place: bins[place] * (size * 2 * LEVELS) for place in paired}
        ends = {place: bins[place] * (2 * LEVELS) + self.cells for place in paired}
        for first, second in combinations(paired, 2):
            pair = np.bincount(starts[first] + ends[second], self.weight, size * size * 2 * LEVELS)
            both = np.tensordot(
                coarse[first].conditions, coarse[second].conditions @ pair.reshape(size, size, -1), 1
            )
            yield {first: coarse[first], second: coarse[second]}, both.reshape(*both.shape[:2], 2, LEVELS)

    def _coarsened(self, column: Column, tally: FloatArray) -> _Coarse:
        """Numbers in eighths, each alone or with all to one side. Categories alone, or all but the best."""
        if not column.is_ordered:
            ranks, judged = self._ranks(tally)
            of_bins = np.where(ranks < max(judged - 1, 1), ranks.clip(max=COARSE_BINS - 1), COARSE_BINS)
            alone = np.eye(COARSE_BINS + 1)[np.unique(of_bins)]
            return _Coarse(of_bins, np.vstack([alone, alone[:-1].sum(axis=0)]))
        mass = tally[:-1].sum(axis=(1, 2))
        middles = np.nan_to_num(ratio(mass.cumsum() - mass / 2, mass.sum()))
        eighths = (middles * COARSE_BINS).astype(np.intp).clip(max=COARSE_BINS - 1)
        options, details = _ranges(COARSE_BINS + 1)
        return _Coarse(np.append(eighths, COARSE_BINS), options[(details == 0) | (options.sum(axis=1) <= 2)])

    def _worst_values(self, tally: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The few worst values, or all but the few best, and how many further values each takes to name."""
        ranks, judged = self._ranks(tally)
        counts = np.arange(1, max(judged, 1) + 1)
        further = np.minimum(counts, np.maximum(judged - counts, 1)) - 1.0
        is_brief = further < MOST_VALUES
        return (ranks < counts[is_brief, None]).astype(float), further[is_brief]

    def _ranks(self, tally: FloatArray) -> tuple[IntArray, int]:
        """Each value's place from the worst, and how many can be judged. The others come last."""
        scores = self._scores(tally)
        return np.argsort(np.argsort(-scores, kind="stable")), int((scores > UNJUDGED).sum())

    def _scores(self, tally: FloatArray) -> FloatArray:
        return _score(*self._yardstick.shortfall(tally, self.case_weights))

    def _tally(self, bins: IntArray, count: int, weight: FloatArray) -> FloatArray:
        cells = bins.astype(np.intp) * (2 * LEVELS) + self.cells
        return np.bincount(cells, weight, count * 2 * LEVELS).reshape(count, 2, LEVELS).astype(float)

    @cached_property
    def _yardstick(self) -> Yardstick:
        return Yardstick(self.is_ranking, self._tally(np.zeros_like(self.cells), 1, self.weight)[0])


def _score(shortfall: FloatArray, error: FloatArray) -> FloatArray:
    """The square of z, with its sign."""
    z = shortfall / error
    return np.nan_to_num(z * np.abs(z), nan=UNJUDGED)


def _ranges(count: int) -> tuple[FloatArray, FloatArray]:
    """Every run of ordered bins but that of all, then the blanks; and 1 for each that has two bounds."""
    first, last = np.triu_indices(count - 1)
    bounds = (first > 0).astype(int) + (last < count - 2)
    first, last = np.append(first[bounds > 0], count - 1), np.append(last[bounds > 0], count - 1)
    bins = np.arange(count)
    is_in = (bins >= first[:, None]) & (bins <= last[:, None])
    return is_in.astype(float), np.append(bounds[bounds > 0] - 1, 0).astype(float)
