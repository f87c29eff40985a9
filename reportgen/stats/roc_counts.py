"""The exact ROC curve, built one stretch of the score scale at a time. Ties are as in Fawcett (2006).

Scores arrive as *keys*: negated if need be, so that ascending order puts the likeliest positive first.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from reportgen.stats.arrays import (
    FloatArray,
    IntArray,
    distinct,
    last_of_runs,
    ratio,
    remainder,
    without_drift,
)
from reportgen.stats.counts import Counts
from reportgen.stats.ranking import Steps, delong_placements


class Sorted(NamedTuple):
    """One class's keys in ascending order. Without `weight`, each counts once."""

    keys: FloatArray
    weight: FloatArray | None

    @classmethod
    def of(cls, keys: FloatArray, weight: FloatArray | None) -> Self:
        """It may sort `keys` in place."""
        if weight is None:
            keys.sort()
        else:
            order = np.argsort(keys)
            keys, weight = keys[order], weight[order]
        if 2 * np.count_nonzero(keys[1:] == keys[:-1]) <= len(keys):
            return cls(keys, weight)
        # Equal keys cannot be split between stretches, so many ties must be merged to bound a stretch's size.
        ends = last_of_runs(keys)
        starts = np.append(0, ends[:-1] + 1)
        return cls(keys[ends], ends + 1.0 - starts if weight is None else np.add.reduceat(weight, starts))

    @property
    def total(self) -> float:
        return len(self.keys) if self.weight is None else float(self.weight.sum())

    def split(self, edges: FloatArray) -> list["Sorted"]:
        places = np.searchsorted(self.keys, edges.astype(self.keys.dtype))
        weights = [None] * (len(edges) + 1) if self.weight is None else np.split(self.weight, places)
        return [Sorted(*piece) for piece in zip(np.split(self.keys, places), weights, strict=True)]


class Piece(NamedTuple):
    """Some rows' keys, by class."""

    negative: Sorted
    positive: Sorted


class Points(NamedTuple):
    """Places to cut: between the `last` key that is flagged and the `next`. Unknown neighbours are NaN."""

    last: FloatArray
    next: FloatArray
    tp: FloatArray
    fp: FloatArray

    @classmethod
    def join(cls, parts: Sequence["Points"]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, places: IntArray) -> "Points":
        return Points(*(values[places] for values in self))

    @property
    def midpoints(self) -> FloatArray:
        """The cuts, as keys: -inf flags none and inf flags all."""
        return self.last / 2 + self.next / 2

    def counts(self, totals: FloatArray) -> Counts:
        return Counts(self.tp, self.fp, remainder(totals[1], self.tp), remainder(totals[0], self.fp))


@dataclass(frozen=True)
class Running:
    """One class's keys in a stretch, ascending, with the running total of their weight."""

    keys: FloatArray
    # The weight in earlier stretches.
    start: float
    # The total before each key and after the last. None if every key counts once.
    sums: FloatArray | None

    @classmethod
    def of(cls, parts: Sequence[Sorted], start: float) -> Self:
        keys = parts[0].keys if len(parts) == 1 else np.concatenate([part.keys for part in parts])
        if all(part.weight is None for part in parts):
            if len(parts) > 1:
                # The stable sort merges runs that are in order, which is faster while they are few.
                keys.sort(kind="stable" if len(parts) <= 4 else None)
            return cls(keys, start, None)
        weight = np.concatenate([np.ones(len(p.keys)) if p.weight is None else p.weight for p in parts])
        order = np.argsort(keys, kind="stable")
        return cls(keys[order], start, without_drift(np.cumsum, np.append(start, weight[order])))

    @property
    def end(self) -> float:
        return float(self.before(np.array(len(self.keys))))

    def before(self, places: IntArray) -> FloatArray:
        return places + float(self.start) if self.sums is None else self.sums[places]

    def search(self, keys: ArrayLike, side: Literal["left", "right"]) -> IntArray:
        return np.searchsorted(self.keys, np.asarray(keys, self.keys.dtype), side)

    def key_at(self, places: IntArray) -> FloatArray:
        """NaN beyond the stretch."""
        found, inside = np.full(len(places), np.nan), (places >= 0) & (places < len(self.keys))
        found[inside] = self.keys[places[inside]]
        return found

    def key_reaching(self, levels: FloatArray) -> FloatArray:
        """The first key at which the total is at least each level."""
        if self.sums is None:
            return self.key_at(np.ceil(levels - self.start).astype(int) - 1)
        return self.key_at(np.searchsorted(self.sums, levels) - 1)


@dataclass(frozen=True)
class RocCounts:
    """One stretch. A place to cut is named by the last key that it flags; NaN is the stretch's start."""

    negative: Running
    positive: Running
    # The (negative, positive) weight of all stretches.
    totals: FloatArray
    # The positives' distinct keys. Each is a step, and so is the run of negatives on either side of it,
    # which changes no metric and spares most of the work when positives are rare.
    positive_keys: FloatArray
    steps: Steps

    @classmethod
    def of(cls, pieces: Sequence[Piece], before: FloatArray, totals: FloatArray) -> Self:
        """`before` is the (negative, positive) weight of earlier stretches."""
        negative, positive = map(Running.of, zip(*pieces, strict=True), before)
        ends = last_of_runs(positive.keys)
        keys = positive.keys[ends]
        # How many negatives come before each step, and after the last.
        passed = np.empty(2 * len(keys) + 2, dtype=np.intp)
        passed[0], passed[-1] = 0, len(negative.keys)
        passed[1:-1:2] = passed[2::2] = negative.search(keys, "left")
        tied = np.flatnonzero(negative.key_at(passed[2::2]) == keys)
        passed[2::2][tied] = negative.search(keys[tied], "right")
        fp, tp = negative.before(passed), positive.before(np.append(0, ends + 1)).repeat(2)
        steps = Steps(np.diff(tp), np.diff(fp), tp[1:], fp[1:], totals[1], totals[0])
        return cls(negative, positive, totals, keys, steps)

    @cached_property
    def ends(self) -> FloatArray:
        """The lowest and highest key, in the keys' own precision."""
        keys = np.concatenate([part.keys[[0, -1]] for part in self._classes if len(part.keys)])
        return np.array([keys.min(), keys.max()])

    @property
    def _classes(self) -> tuple[Running, Running]:
        return self.negative, self.positive

    def points(self, last_keys: FloatArray) -> Points:
        keys = np.where(np.isnan(last_keys), -np.inf, last_keys)
        negatives, positives = (part.search(keys, "right") for part in self._classes)
        return Points(
            last=last_keys.astype(float),
            next=np.fmin(self.negative.key_at(negatives), self.positive.key_at(positives)),
            tp=self.positive.before(positives),
            fp=self.negative.before(negatives),
        )

    def previous(self, keys: FloatArray) -> FloatArray:
        negative, positive = (part.key_at(part.search(keys, "left") - 1) for part in self._classes)
        return np.fmax(negative, positive)

    @cached_property
    def corners(self) -> FloatArray:
        """The places where a rule that trades the two errors can be at its best, in order."""
        negative = self.steps.negative
        turns = negative[2::2] > 0
        turns[:-1] |= negative[3::2] > 0
        near_ends = np.append(self.ends, self.previous(self.ends[1:]))
        keys = np.concatenate([near_ends[~np.isnan(near_ends)], self.positive_keys[turns]])
        return np.append(np.nan, distinct(keys))

    def first_beyond(self, budgets: FloatArray) -> FloatArray:
        """The first key that takes the flagged weight above each budget. NaN if it is in another stretch."""
        step = np.searchsorted(self._flagged, budgets, "right")
        inside = (step < len(self._flagged)) & (budgets >= self.negative.start + self.positive.start)
        step, budgets = step[inside], budgets[inside]
        keys = self.negative.key_reaching(np.nextafter(budgets - self.steps.tp[step], np.inf))
        keys[step % 2 == 1] = self.positive_keys[step[step % 2 == 1] // 2]
        found = np.full(len(inside), np.nan)
        found[inside] = keys
        return found

    @cached_property
    def _flagged(self) -> FloatArray:
        return self.steps.tp + self.steps.fp

    def knots(self, class_rows: IntArray, detail: int, budgets: FloatArray) -> Points:
        """Places that outline the curve. They depend on the data alone, not on how it is stretched."""
        beyond = self.first_beyond(budgets)
        beyond = beyond[~np.isnan(beyond)]
        found = [self.previous(beyond), beyond]
        for part, total, rows in zip(self._classes, self.totals, class_rows, strict=True):
            keys = part.key_reaching(total * _shares(int(rows), detail))
            holds_end = np.array([part.start == 0, remainder(total, part.end) == 0])
            keys = np.append(keys, part.key_at(np.array([0, len(part.keys) - 1])[holds_end]))
            keys = keys[~np.isnan(keys)]
            # Both sides of each step give a small class its exact corners.
            found += [keys, self.previous(keys)] if rows <= 2 * detail else [keys]
        return self.points(np.concatenate(found))

    @cached_property
    def placements(self) -> tuple[FloatArray, FloatArray]:
        return delong_placements(self.steps)

    def placements_of(self, piece: Piece) -> tuple[FloatArray, ...]:
        keys = self.positive_keys
        last_keys = np.column_stack([np.nextafter(keys, -np.inf), keys]).ravel()
        return tuple(
            values.repeat(
                np.diff(np.searchsorted(part.keys, last_keys, "right"), prepend=0, append=len(part.keys))
            )
            for values, part in zip(self.placements, piece, strict=True)
        )


def moments(values: FloatArray, weight: FloatArray) -> tuple[float, float, float]:
    weighted = values * weight
    return float(weight.sum()), float(weighted.sum()), float(np.einsum("i,i", weighted, values))


def delong_variance(class_moments: FloatArray) -> Any:
    """Variance of an AUC, or of a difference, from placements' (..., class, moment) (DeLong et al. 1988)."""
    rows, sums, squares = np.moveaxis(class_moments, -1, 0)
    spread = squares - sums * ratio(sums, rows)
    return ratio(np.where(spread < squares * 1e-14, 0, spread), rows * (rows - 1)).sum(axis=-1)


def _shares(rows: int, detail: int) -> FloatArray:
    """Shares of a class: even ones, and ever finer ones at each end, where a good model's errors are."""
    even = (np.arange(min(rows, detail)) + 0.5) / min(rows, detail)
    if rows <= detail:
        return even
    tail = (np.unique(np.geomspace(1, 2 * rows / detail, detail // 4).round()) - 0.5) / rows
    return np.concatenate([tail, even, 1 - tail])
