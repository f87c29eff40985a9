"""Finds the datasets that hold the same rows as another, in whatever order and format."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.spec.models import Spec
from reportgen.stats.arrays import FloatArray, distinct, scramble
from reportgen.workers import Handle, Workers

# Two samples with fewer kinds of row, such as a rule's four outcomes, can have the same counts by chance.
_TELLING_VARIETY = 6
_WORD = 1 << 64
# How far rounding may have moved a score: this share of the scores' spread, and at most this much.
_ROUNDING_SHARE, _MOST_ROUNDING = 1e-3, 2e-4


class _Digest(NamedTuple):
    rows: int
    # The sum of the rows' hashes, and of each times its position.
    total: int
    moment: int
    # The lowest few of the distinct hashes.
    kinds: frozenset[int]
    # The sum of the hashes of labels and calls alone.
    calls: int
    # (score columns, 2, 2): sums of the scores and of their squares, plain and weighted by those hashes.
    sums: FloatArray


def find_copies(
    spec: Spec, chunks: Mapping[str, Sequence[Handle]], rows: Mapping[str, int], workers: Workers
) -> dict[str, str]:
    """For each copy, its original: the one that was trained on, else that chose a cut, else the first."""
    sizes = Counter(rows.values())
    choosers = {threshold.chosen_on for threshold in spec.thresholds}

    def precedence(name: str) -> tuple[bool, ...]:
        role = spec.datasets[name].role
        return role != "train", name not in choosers, role != "validation"

    originals: dict[str, _Digest] = {}
    copies = {}
    for name in sorted((name for name in chunks if sizes[rows[name]] > 1), key=precedence):
        digest = workers.total(_digest, _add, chunks[name])
        original = next((other for other in originals if _is_copy(digest, originals[other])), None)
        if original is None:
            originals[name] = digest
        else:
            copies[name] = original
    return copies


def _is_copy(one: _Digest, other: _Digest) -> bool:
    if (one.rows, one.calls) != (other.rows, other.calls):
        return False
    if min(len(one.kinds), len(other.kinds)) < _TELLING_VARIETY:
        return (one.total, one.moment) == (other.total, other.moment)
    return one.total == other.total or _agree_to_rounding(one, other)


def _agree_to_rounding(one: _Digest, other: _Digest) -> bool:
    """Two samples' sums differ by about the scores' spread times the root of the rows; a copy's hardly do."""
    with np.errstate(over="ignore", invalid="ignore"):
        mean, mean_square = one.sums[:, :, 0].T / one.rows
        spread = np.sqrt(np.maximum(mean_square - mean**2, 0))
        slack = np.minimum(_ROUNDING_SHARE * spread, _MOST_ROUNDING) * np.sqrt(one.rows)
        slacks = np.stack([slack, 2 * np.sqrt(mean_square) * slack], axis=1)
        return bool((np.abs(one.sums - other.sums) <= slacks[..., None]).all())


def _digest(chunk: Chunk) -> _Digest:
    """Of labels and models' outputs alone, in single precision, which is all that some formats keep."""
    hashes = scramble(chunk.label.astype(np.uint64))
    for calls in chunk.predictions.values():
        hashes = scramble(hashes ^ calls.astype(np.uint64))
    of_calls = int(hashes.sum())
    # (rows, 2)
    weights = np.stack([np.ones(len(hashes)), np.cos(hashes >> np.uint64(48), dtype=float)], axis=1)
    sums = []
    for scores in chunk.scores.values():
        for values in np.atleast_2d(scores):
            with np.errstate(over="ignore", invalid="ignore"):
                sums.append([values @ weights, np.square(values, dtype=float) @ weights])
                # Adding zero makes -0 and 0 the same.
                hashes = scramble(hashes ^ (values.astype(np.float32) + np.float32(0)).view(np.uint32))
    moment = hashes * np.arange(len(hashes), dtype=np.uint64)
    return _Digest(
        len(hashes),
        int(hashes.sum()),
        int(moment.sum()),
        frozenset(distinct(hashes)[:_TELLING_VARIETY].tolist()),
        of_calls,
        np.reshape(sums, (-1, 2, 2)),
    )


def _add(first: _Digest, second: _Digest) -> _Digest:
    return _Digest(
        first.rows + second.rows,
        (first.total + second.total) % _WORD,
        (first.moment + second.moment + first.rows * second.total) % _WORD,
        frozenset(sorted(first.kinds | second.kinds)[:_TELLING_VARIETY]),
        (first.calls + second.calls) % _WORD,
        first.sums + second.sums,
    )
