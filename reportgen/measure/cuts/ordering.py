"""The pass that needs the scores in order: chosen cuts, the knots of curves, and DeLong's paired test.

Each chunk is sorted and split into stretches of the score scale. A stretch collects its pieces from every
chunk and becomes part of the ROC counts, of which only a summary returns. Few rows make one stretch.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.measure.cases import Cases, add
from reportgen.measure.target import Target
from reportgen.spec.limits import CHUNK_ROWS
from reportgen.stats.arrays import BoolArray, FloatArray, IntArray, ascending_order, cache_sized
from reportgen.stats.cuts import Budget, Rule
from reportgen.stats.roc_counts import Piece, Points, RocCounts, Sorted, delong_variance, moments
from reportgen.workers import BUNDLE, Handle


@dataclass(frozen=True)
class Order:
    # From flagging none to flagging all. The bins of curves lie between them.
    knots: Points
    # By threshold: one point, or none if the rule cannot be met.
    best: dict[str, Points]
    # By threshold, the weight that a `Budget` may flag.
    budgets: dict[str, float]
    precision: np.dtype[np.floating]

    @property
    def holds_one_score(self) -> BoolArray:
        """For each stretch between two knots."""
        return self.knots.next[:-1] == self.knots.last[1:]

    @property
    def tenths(self) -> Points:
        """The cuts that `top_share` gives for 10% to 90%. Ties can make them coincide."""
        flagged = self.knots.tp + self.knots.fp
        return self.knots.take(np.searchsorted(flagged, _tenths_of(flagged[-1]), "right") - 1)


@dataclass(frozen=True)
class Questions:
    """What to ask of the ROC counts."""

    rules: Mapping[str, Rule] = field(default_factory=dict)
    # About how many knots outline each class.
    knots: int = 64
    placements: bool = False
    tenths: bool = False

    @property
    def budgets(self) -> dict[str, float]:
        return {name: rule.ceiling for name, rule in self.rules.items() if isinstance(rule, Budget)}


def _tenths_of(total: float) -> list[float]:
    return [Budget(total * tenth / 10).ceiling for tenth in range(1, 10)]


def order_scores(cases: Cases, target: Target, questions: Questions) -> tuple[Order, list[Handle]]:
    """The answers, and if asked for, each chunk's placements for a paired test."""
    workers = cases.workers
    pieces = workers.map(partial(_sort, target=target), cases.chunks)
    splits, count = _split_into_stretches(cases, pieces)
    if not questions.placements:
        # A cluster would keep them, and spill them to disk.
        pieces.clear()
    weights = workers.total(_weights, add, splits)
    filled, bundles = np.flatnonzero(weights.sum(axis=1)), len(splits)
    stretches = workers.transpose(splits, count)
    splits.clear()
    before = np.cumsum([np.zeros(2), *weights[filled]], axis=0)
    summarise = partial(_summarise, totals=before[-1], rows=target.class_rows(cases), questions=questions)
    answers = workers.map(summarise, [stretches[index] for index in filled], list(before[:-1]))
    stretches.clear()
    order = _merge(workers.gather(workers.pick(answers, 0)), before[-1], questions)
    if not questions.placements:
        return order, []
    by_bundle = workers.transpose(workers.pick(answers, 1), bundles)
    own_bundles, places = zip(
        *((by_bundle[n // BUNDLE], n % BUNDLE) for n in range(len(pieces))), strict=True
    )
    return order, workers.map(
        partial(_row_placements, target=target), cases.chunks, pieces, own_bundles, places
    )


def auc_gain(cases: Cases, placements: list[Handle], reference: list[Handle]) -> tuple[float, float]:
    """One model's AUC minus another's, and DeLong's variance of that."""
    by_class = cases.total(_difference_moments, placements, reference)
    gain = by_class[1, 1] / by_class[1, 0] if cases.class_rows.all() else np.nan
    return float(gain), delong_variance(by_class)


def _sort(chunk: Chunk, target: Target) -> Piece:
    keys, positive, weight = target.keys(chunk), target.is_positive(chunk), chunk.weight
    return Piece(
        *(Sorted.of(keys[rows], None if weight is None else weight[rows]) for rows in (~positive, positive))
    )


def _split_into_stretches(cases: Cases, pieces: list[Handle]) -> tuple[list[Handle], int]:
    """For each bundle of chunks, its pieces by stretch; and the number of stretches."""
    # Stretches grow before they become very many.
    count = min(math.ceil(cases.stored_rows / CHUNK_ROWS), max(64, cases.stored_rows // (8 * CHUNK_ROWS)))
    edges = cases.stretch_edges(_sample, pieces, count) if count > 1 else np.empty(0)
    bundles = [pieces[block] for block in cache_sized(len(pieces), BUNDLE)]
    return cases.workers.map(partial(_split, edges=edges), bundles), count


def _sample(piece: Piece, every: int) -> FloatArray:
    return np.concatenate([part.keys[::every] for part in piece])


def _split(bundle: list[Piece], edges: FloatArray) -> list[list[Piece]]:
    by_chunk = (map(Piece, piece.negative.split(edges), piece.positive.split(edges)) for piece in bundle)
    return list(map(list, zip(*by_chunk, strict=True)))


def _weights(by_stretch: list[list[Piece]]) -> FloatArray:
    """(stretch, class)"""
    return np.array([[[part.total for part in p] for p in bundle] for bundle in by_stretch], float).sum(
        axis=1
    )


class _Summary(NamedTuple):
    knots: Points
    best: dict[str, Points]
    # The lowest and highest key.
    ends: FloatArray


def _summarise(
    bundles: list[list[Piece]],
    before: FloatArray,
    totals: FloatArray,
    rows: IntArray,
    questions: Questions,
) -> tuple[_Summary, list[list[tuple[FloatArray, ...]]]]:
    roc = RocCounts.of([piece for bundle in bundles for piece in bundle], before, totals)
    budgets = [*questions.budgets.values(), *(_tenths_of(totals.sum()) if questions.tenths else [])]
    summary = _Summary(
        knots=roc.knots(rows, questions.knots, np.array(budgets)),
        best={
            name: rule.best(roc.points(rule.candidates(roc)), totals)
            for name, rule in questions.rules.items()
        },
        ends=roc.ends,
    )
    return summary, [list(map(roc.placements_of, bundle)) for bundle in bundles if questions.placements]


def _merge(summaries: list[_Summary], totals: FloatArray, questions: Questions) -> Order:
    lasts = [-np.inf, *(float(summary.ends[1]) for summary in summaries)]
    firsts = [*(float(summary.ends[0]) for summary in summaries), np.inf]

    def join(parts: list[Points]) -> Points:
        """A point at the edge of a stretch has a neighbour in the next one."""
        return Points.join(
            [
                part._replace(
                    last=np.where(np.isnan(part.last), lasts[index], part.last),
                    next=np.where(np.isnan(part.next), firsts[index + 1], part.next),
                )
                for index, part in enumerate(parts)
            ]
        )

    ends = Points(*np.array([[lasts[0], lasts[-1]], [firsts[0], firsts[-1]], [0, totals[1]], [0, totals[0]]]))
    knots = Points.join([ends, join([summary.knots for summary in summaries])])
    return Order(
        knots=knots.take(np.unique(knots.last, return_index=True)[1]),
        best={
            name: rule.best(join([summary.best[name] for summary in summaries]), totals)
            for name, rule in questions.rules.items()
        },
        budgets=questions.budgets,
        precision=summaries[0].ends.dtype,
    )


def _row_placements(
    chunk: Chunk, piece: Piece, bundles: list[list[tuple[FloatArray, ...]]], place: int, target: Target
) -> list[FloatArray]:
    """By class, each row's placement, back in the chunk's own order. It has that place in its bundle."""
    by_stretch = [bundle[place] for bundle in bundles]
    keys, positive = target.keys(chunk), target.is_positive(chunk)
    result = []
    for rows, part, values in zip((~positive, positive), piece, zip(*by_stretch, strict=True), strict=True):
        ascending = np.concatenate(values)
        own = keys[rows]
        if len(part.keys) < len(own):
            # Its ties were merged.
            result.append(ascending[np.searchsorted(part.keys, own)])
        else:
            result.append(np.empty_like(ascending))
            if len(own):
                result[-1][ascending_order(own)] = ascending
    return result


def _difference_moments(
    chunk: Chunk, _: IntArray, placements: list[FloatArray], reference: list[FloatArray]
) -> FloatArray:
    """(class, moment). In a simple sample, a row's weight is its number of cases."""
    return np.array(
        [
            moments(
                own - other, np.ones(len(own)) if chunk.weight is None else chunk.weight[chunk.label == label]
            )
            for label, (own, other) in enumerate(zip(placements, reference, strict=True))
        ]
    )
