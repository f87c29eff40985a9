"""Selecting, ordering, joining and reweighting the rows of chunks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.stats.arrays import BoolArray, IntArray, scramble

View = Callable[[Chunk], Chunk]
"""Gives the same rows in the same order, with other labels, outputs or weights. It must pickle."""


def _combine(chunks: Sequence[Chunk], function: Callable[[list[Any]], Any]) -> Chunk:
    """The chunk whose every array is `function` of those chunks' arrays."""

    def combine(values: list[Any]) -> Any:
        if isinstance(values[0], dict):
            return {name: function([value[name] for value in values]) for name in values[0]}
        return None if values[0] is None else function(values)

    return Chunk(**{name: combine([getattr(chunk, name) for chunk in chunks]) for name in vars(chunks[0])})


def take(chunk: Chunk, rows: IntArray) -> Chunk:
    return _combine([chunk], lambda arrays: arrays[0].take(rows, axis=-1))


def join(chunks: Sequence[Chunk]) -> Chunk:
    return chunks[0] if len(chunks) == 1 else _combine(chunks, lambda arrays: np.concatenate(arrays, axis=-1))


def without_weightless(chunk: Chunk) -> Chunk:
    """A row of weight zero must not even place a cut."""
    assert chunk.weight is not None
    return take(chunk, np.flatnonzero(chunk.weight))


def class_of(chunk: Chunk) -> IntArray:
    """Each row's class. Rows with several labels are counted in three: with none, with one and with more."""
    return chunk.label if chunk.label.ndim == 1 else chunk.label.sum(axis=0, dtype=np.int16).clip(max=2)


def priced(chunk: Chunk, flat: Mapping[str, float]) -> Chunk:
    """The rows weighted by what getting each wrong costs: its own amount, or else the `flat` one."""
    miss = chunk.costs.get("false_negative", flat.get("fn_cost", np.nan))
    false_alarm = chunk.costs.get("false_positive", flat.get("fp_cost", np.nan))
    cost = np.where(chunk.label == 1, miss, false_alarm)
    return replace(chunk, weight=cost.astype(float) if chunk.weight is None else cost * chunk.weight)


def cases_among(chunk: Chunk, is_chosen: BoolArray) -> float:
    """How many cases these rows stand for, whatever their weights."""
    return float(np.count_nonzero(is_chosen) if chunk.count is None else chunk.count[is_chosen].sum())


def in_standard_order(chunks: Sequence[Chunk]) -> Chunk:
    """All the rows in an order that their values fix."""
    chunk = join(chunks)
    # A few classes' scores are enough to tell rows apart.
    scores = [column for values in chunk.scores.values() for column in np.atleast_2d(values)[:3]]
    keys = [
        *_as_keys(chunk.label),
        *scores,
        *(column for values in chunk.predictions.values() for column in _as_keys(values)),
        *chunk.flagged.values(),
        *chunk.costs.values(),
        *(values for values in (chunk.weight, chunk.count) if values is not None),
    ]
    # Rows that are alike so far may still be in different groups. One hash orders them by all.
    codes = [values for values in (*chunk.slices.values(), chunk.day, chunk.fold) if values is not None]
    codes += [values.astype(float).view(np.int64) for values in chunk.features.values()]
    if codes:
        keys.append(
            reduce(
                lambda mixed, more: scramble(mixed + more.astype(np.uint64)), codes, np.zeros(1, np.uint64)
            )
        )
    return take(chunk, np.lexsort(keys[::-1]))


def _as_keys(classes: IntArray) -> Sequence[IntArray]:
    """Several labels make one key for each eight."""
    return [classes] if classes.ndim == 1 else list(np.packbits(classes, axis=0))
