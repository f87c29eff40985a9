"""The pass that puts each group's scores in order: exact ranking metrics, and sums for their replicates.

Rows are split into stretches of the score scale, so that no group need fit on one worker. A case has an
influence on every positive below it, so a stretch's influences are completed as later ones are added to it.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.measure.cases import add
from reportgen.measure.groups.grouped_cases import GroupedCases
from reportgen.measure.sums.ranked_stretch import KeyedRows, RankedStretch, Ranking, RankingRequest
from reportgen.measure.target import Target
from reportgen.spec.limits import CHUNK_ROWS
from reportgen.stats.arrays import FloatArray, IntArray, cache_sized, distinct, ratio, tally
from reportgen.stats.binning import stretch_of
from reportgen.workers import BUNDLE, Handle

STRETCH_ROWS = CHUNK_ROWS // 2
"""So many are put in order within the cache. Up to four stretches do not repay the splitting."""


def rank_groups(grouped: GroupedCases, target: Target, requests: Sequence[RankingRequest]) -> list[Ranking]:
    """One sort serves every request."""
    workers = grouped.cases.workers
    stretches, weights = _stretches(grouped, target)
    before = np.cumsum([np.zeros_like(weights[0]), *weights], axis=0)
    summarise = partial(
        _summarise, totals=before[-1], positive=target.positive, shape=grouped.shape, requests=requests
    )
    rankings = workers.total(summarise, add, stretches, list(before[:-1]))
    return [
        ranking
        if request.factors is None
        else _with_classes_held(ranking, grouped, request.factors, target.positive)
        for request, ranking in zip(requests, rankings, strict=True)
    ]


def _with_classes_held(
    ranking: Ranking, grouped: GroupedCases, factors: FloatArray, positive: int
) -> Ranking:
    """Take out of the influences what comes only from a replicate changing the classes' weights."""
    means = (
        np.nan_to_num(ratio(ranking.class_influences, ranking.class_weights))
        + ranking.influences_anywhere[..., None]
    )
    means[..., positive] = 0
    return replace(
        ranking, influences=ranking.influences - np.einsum("gbc,kgc->kgb", grouped.weights, means * factors)
    )


def _stretches(grouped: GroupedCases, target: Target) -> tuple[list[list[Handle]], FloatArray]:
    """Each stretch's pieces, and (stretch, group, class) its weight."""
    cases, workers = grouped.cases, grouped.cases.workers
    # There is a task for each bundle and stretch, so stretches grow before they become very many.
    count = min(math.ceil(cases.stored_rows / STRETCH_ROWS), max(64, cases.stored_rows // (8 * STRETCH_ROWS)))
    if count <= 4:
        rows = workers.map(partial(_rows, target=target), cases.chunks, grouped.cells)
        return [rows], grouped.class_weights[None]
    edges = cases.stretch_edges(partial(_sample, target=target), cases.chunks, count)
    # A score that fills more than a stretch gets one to itself, where its rows can be merged.
    edges = distinct(np.append(edges, np.nextafter(edges[1:][edges[1:] == edges[:-1]], np.inf)))
    split = partial(_split, target=target, edges=edges, classes=len(cases.class_rows))
    splits = workers.map(split, cases.chunks, grouped.cells)
    if not workers.is_local:
        splits = workers.map(_bundled, [splits[block] for block in cache_sized(len(splits), BUNDLE)])
    weights = workers.total(partial(_split_weights, shape=grouped.weights.shape), add, splits)
    filled = np.flatnonzero(weights.sum(axis=(1, 2)))
    stretches = workers.transpose(splits, len(edges) + 1)
    return [stretches[index] for index in filled], weights[filled]


def _rows(chunk: Chunk, cells: IntArray, target: Target) -> KeyedRows:
    return KeyedRows(target.keys(chunk), cells, chunk.label, chunk.weight)


def _sample(chunk: Chunk, target: Target, every: int) -> FloatArray:
    return target.keys(chunk)[::every].copy()


def _split(chunk: Chunk, cells: IntArray, target: Target, edges: FloatArray, classes: int) -> list[KeyedRows]:
    rows = _rows(chunk, cells, target)
    stretch = stretch_of(rows.keys, edges, inclusive=False)
    ends = np.bincount(stretch, minlength=len(edges) + 1).cumsum()[:-1]
    return [
        _merged(rows.take(places), classes) for places in np.split(np.argsort(stretch, kind="stable"), ends)
    ]


def _bundled(splits: list[list[KeyedRows]]) -> list[KeyedRows]:
    return [_joined(list(pieces)) for pieces in zip(*splits, strict=True)]


def _merged(rows: KeyedRows, classes: int) -> KeyedRows:
    if len(rows.keys) < 2 or (rows.keys != rows.keys[0]).any():
        return rows
    weights = tally(rows.cells, int(rows.cells.max()) + 1, rows.label, classes, rows.weight)
    cells, label = np.nonzero(weights)
    return KeyedRows(
        rows.keys[: len(cells)].copy(),
        cells.astype(np.int32),
        label.astype(rows.label.dtype),
        weights[cells, label],
    )


def _split_weights(pieces: list[KeyedRows], shape: tuple[int, int, int]) -> FloatArray:
    groups, buckets, classes = shape
    return np.array(
        [tally(rows.cells // buckets, groups, rows.label, classes, rows.weight) for rows in pieces]
    )


def _summarise(
    pieces: list[KeyedRows],
    before: FloatArray,
    totals: FloatArray,
    positive: int,
    shape: tuple[int, int],
    requests: Sequence[RankingRequest],
) -> tuple[Ranking, ...]:
    stretch = RankedStretch(_joined(pieces), positive, shape)
    return tuple(stretch.summarise(request, before, totals) for request in requests)


def _joined(pieces: list[KeyedRows]) -> KeyedRows:
    if len(pieces) == 1:
        return pieces[0]
    weight = None
    if any(rows.weight is not None for rows in pieces):
        weight = np.concatenate([np.ones(len(r.keys)) if r.weight is None else r.weight for r in pieces])
    keys, cells, label = (np.concatenate(values) for values in list(zip(*pieces, strict=True))[:3])
    return KeyedRows(keys, cells, label, weight)
