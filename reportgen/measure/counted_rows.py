"""Rows that each stand for several cases, made to resample as those cases would.

A row of n cases must add n to every sum, and n to its variance over the replicates. So it becomes k pieces of
√(n / k) cases, which are dealt into buckets like any rows, and a rest, whose bucket always has the weight 1.
"""

from dataclasses import replace

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.measure.reshape import take
from reportgen.stats.arrays import IntArray

PIECES = 50_000
"""Over all rows. The more pieces a figure rests on, the more its replicates are like the cases'."""
MOST_PIECES = 1024
"""Of one row."""
REST = MOST_PIECES
"""The number of the piece that is a row's rest."""


def case_count(chunk: Chunk) -> float:
    return len(chunk) if chunk.count is None else float(chunk.count.sum())


def written_out(chunk: Chunk) -> Chunk:
    assert chunk.count is not None
    return take(replace(chunk, count=None), np.arange(len(chunk)).repeat(chunk.count.astype(np.intp)))


def weighted_by_count(chunk: Chunk) -> Chunk:
    assert chunk.count is not None
    return replace(chunk, weight=chunk.count if chunk.weight is None else chunk.weight * chunk.count)


def in_pieces(chunk: Chunk, all_rows: int) -> tuple[Chunk, IntArray, IntArray]:
    """The pieces of rows that are weighted by their count, and for each its row and its number there."""
    count, weight = chunk.count, chunk.weight
    assert count is not None
    assert weight is not None
    pieces = np.minimum(count, min(max(PIECES // all_rows, 1), MOST_PIECES)).astype(np.intp)
    # In 1,024ths of a case, pieces add up exactly.
    size = np.floor(np.sqrt(count / np.maximum(pieces, 1)) * 1024) / 1024
    rest = count - pieces * size
    with_rest = np.flatnonzero(rest > 0)
    rows = np.arange(len(chunk)).repeat(pieces)
    numbers = np.arange(len(rows)) - (pieces.cumsum() - pieces)[rows]
    counts = np.append(size[rows], rest[with_rest])
    rows, numbers = np.append(rows, with_rest), np.append(numbers, np.full(len(with_rest), REST))
    others = take(replace(chunk, count=None, weight=None), rows)
    return replace(others, count=counts, weight=counts * (weight / count)[rows]), rows, numbers
