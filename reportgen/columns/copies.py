"""Which rows two datasets have in common, in whatever order and format. A copy has all of them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from operator import add
from typing import NamedTuple, Self

import numpy as np

from reportgen.columns.chunk import PENDING, Chunk
from reportgen.spec.keys.top_level import Spec
from reportgen.stats.arrays import BoolArray, FloatArray, HashArray, scramble
from reportgen.stats.recurrence import (
    LABEL_BITS,
    Frequencies,
    are_the_same,
    labels_agree_too_well,
    recur_between,
    score_keys,
)
from reportgen.workers import Handle, Workers

MOST_COMPARED = 1 << 18
"""Of more rows, about this many are compared. They are picked by their values, so equal rows go together."""
_WORD = 1 << 64


class Rounding(NamedTuple):
    """To so many decimals or significant digits. The coarser of two sorts first."""

    digits: int
    is_significant: bool

    def __call__(self, scores: FloatArray) -> FloatArray:
        if self == UNROUNDED:
            return scores
        exact = scores.astype(float)
        with np.errstate(all="ignore"):
            size = np.ceil(np.log10(np.abs(exact))) if self.is_significant else 0
            unit = np.power(10.0, self.digits - size)
            rounded = np.round(exact * unit) / unit
        return np.where(np.isfinite(rounded), rounded, exact)


UNROUNDED = Rounding(99, False)
# Single precision has no more digits than those of the first list.
_SHORT_ROUNDINGS = [
    Rounding(digits, is_significant) for digits in range(1, 7) for is_significant in (False, True)
]
_ROUNDINGS = [*_SHORT_ROUNDINGS, *(Rounding(digits, False) for digits in range(7, 13))]


@dataclass(frozen=True)
class Fingerprint:
    """Hashes each row's label and outputs, at no more precision than either of two datasets has kept."""

    roundings: dict[str, Rounding]
    # Rows that each stand for many recur by design, and only their weights tell them apart.
    with_weight: bool

    def __call__(self, chunk: Chunk) -> HashArray:
        columns = [chunk.label, *chunk.predictions.values()]
        columns += [score_keys(self.roundings[model](_few(scores))) for model, scores in chunk.scores.items()]
        if self.with_weight and chunk.weight is not None:
            columns.append(score_keys(chunk.weight))
        hashes = np.zeros(len(chunk), np.uint64)
        for values in columns:
            for column in np.atleast_2d(values):
                hashes = scramble(hashes ^ column.astype(np.uint64))
        return hashes

    def score_and_label(self, chunk: Chunk, model: str) -> HashArray:
        """Keys for `labels_agree_too_well`. Of several classes' scores, they hold the winner's."""
        scores, label = chunk.scores[model], chunk.label
        if label.ndim > 1:
            scores, label = scores[0], label[0]
        rounded = self.roundings[model](np.atleast_2d(scores).max(axis=0))
        return score_keys(rounded) + label.astype(np.uint16)


@dataclass(frozen=True)
class DatasetPair:
    workers: Workers
    chunks: tuple[Sequence[Handle], Sequence[Handle]]
    fingerprint: Fingerprint
    # The rows of each chunk.
    lengths: tuple[list[int], list[int]]

    @classmethod
    def of(cls, workers: Workers, one: Sequence[Handle], other: Sequence[Handle]) -> Self:
        first, second = (workers.collect(_outline, chunks) for chunks in (one, other))
        roundings = {
            model: min(max(each.roundings[model] for each in outlines) for outlines in (first, second))
            for model in first[0].roundings
        }
        fingerprint = Fingerprint(roundings, first[0].is_weighted and second[0].is_weighted)
        lengths = [each.rows for each in first], [each.rows for each in second]
        return cls(workers, (one, other), fingerprint, lengths)

    def is_copy(self) -> bool:
        """Whether they hold the same rows. With very few kinds of row, those must be in the same order."""
        if sum(self.lengths[0]) != sum(self.lengths[1]):
            return False
        return are_the_same(*self._frequencies) or self._in_order(0) == self._in_order(1)

    def shares_rows(self, model: str) -> bool:
        """Whether more rows of the first are in the second than chance explains."""
        if recur_between(*self._frequencies):
            return True
        if model not in self.fingerprint.roundings:
            return False
        count = partial(_score_frequencies, fingerprint=self.fingerprint, model=model, limit=self._limit)
        return labels_agree_too_well(*(self.workers.total(count, add, chunks) for chunks in self.chunks))

    @property
    def _limit(self) -> int:
        """Rows whose hash is above it are not compared."""
        return min(_WORD * MOST_COMPARED // max(*map(sum, self.lengths), 1), _WORD - 1)

    @cached_property
    def _frequencies(self) -> list[Frequencies]:
        count = partial(_row_frequencies, fingerprint=self.fingerprint, limit=self._limit)
        return [self.workers.total(count, add, chunks) for chunks in self.chunks]

    def _in_order(self, side: int) -> int:
        starts = np.cumsum([0, *self.lengths[side][:-1]]).tolist()
        digest = partial(_ordered_digest, fingerprint=self.fingerprint)
        return self.workers.total(digest, add, self.chunks[side], starts) % _WORD


def find_copies(
    spec: Spec, chunks: Mapping[str, Sequence[Handle]], rows: Mapping[str, int], workers: Workers
) -> dict[str, str]:
    """For each copy, its original: the one that was trained on, else that was fitted on, else the first."""
    sizes = Counter(rows.values())
    fitted_on = {threshold.chosen_on for threshold in spec.thresholds}
    fitted_on |= {model.fitted_on for model in spec.models.values()}

    def precedence(name: str) -> tuple[bool, ...]:
        role = spec.datasets[name].role
        return role != "train", name not in fitted_on, role != "validation"

    originals: list[str] = []
    copies = {}
    for name in sorted((name for name in chunks if sizes[rows[name]] > 1), key=precedence):
        for other in originals:
            if rows[other] == rows[name] and DatasetPair.of(workers, chunks[name], chunks[other]).is_copy():
                copies[name] = other
                break
        else:
            originals.append(name)
    return copies


def has_label(chunk: Chunk) -> BoolArray:
    return np.atleast_2d(chunk.label)[0] != PENDING


class _Outline(NamedTuple):
    rows: int
    is_weighted: bool
    roundings: dict[str, Rounding]


def _outline(chunk: Chunk) -> _Outline:
    step = len(chunk) // 500 + 1
    roundings = {model: _rounding_of(_few(scores)[:, ::step]) for model, scores in chunk.scores.items()}
    return _Outline(len(chunk), chunk.weight is not None, roundings)


def _rounding_of(scores: FloatArray) -> Rounding:
    """The coarsest that changes none of them."""
    tolerance = 2 * np.finfo(scores.dtype).eps * np.abs(scores)
    for rounding in _SHORT_ROUNDINGS if scores.dtype == np.float32 else _ROUNDINGS:
        if (np.abs(rounding(scores) - scores) <= tolerance).all():
            return rounding
    return UNROUNDED


def _few(scores: FloatArray) -> FloatArray:
    """(column, row). A few classes' scores and the highest are enough to tell rows apart."""
    return scores[None] if scores.ndim == 1 else np.vstack([scores[:3], scores.max(axis=0)])


def _row_frequencies(chunk: Chunk, fingerprint: Fingerprint, limit: int) -> Frequencies:
    hashes = fingerprint(chunk)
    return _frequencies(chunk, hashes, hashes <= limit)


def _score_frequencies(chunk: Chunk, fingerprint: Fingerprint, model: str, limit: int) -> Frequencies:
    keys = fingerprint.score_and_label(chunk, model)
    return _frequencies(chunk, keys, scramble(keys >> LABEL_BITS) <= limit)


def _frequencies(chunk: Chunk, keys: HashArray, is_picked: BoolArray) -> Frequencies:
    is_picked &= has_label(chunk)
    return Frequencies.of(keys[is_picked], None if chunk.count is None else chunk.count[is_picked])


def _ordered_digest(chunk: Chunk, start: int, fingerprint: Fingerprint) -> int:
    places = np.arange(start, start + len(chunk), dtype=np.uint64)
    hashes = fingerprint(chunk) + places
    return int(scramble(hashes if chunk.count is None else hashes ^ score_keys(chunk.count)).sum())
