"""Each group's confusion matrices for two classes: at cuts on scores, of hard labels, or as logged."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.columns.chunk import ABSTAINED, Chunk
from reportgen.measure.groups.grouped_cases import GroupedCases, by_cell
from reportgen.measure.plan import Plan
from reportgen.measure.target import Target
from reportgen.stats.arrays import FloatArray, IntArray, Values, distinct
from reportgen.stats.binning import stretch_of
from reportgen.stats.group_resampling import Pool, Stream
from reportgen.stats.pseudo_rows import CALL_MASS

FLAGGED, CLEARED, UNANSWERED = range(3)


@dataclass(frozen=True)
class GroupCalls:
    grouped: GroupedCases
    # By threshold: (group, bucket, class, flagged or cleared, or unanswered if the model may abstain).
    # The one key of hard labels is None. NaN if no cut meets the rule, or nothing was logged.
    tallies: dict[str | None, FloatArray]
    # The thresholds that flag every case or none, and so put the pseudo-rows too in that one cell.
    one_sided: dict[str | None, int]
    # How alike the rows of a cluster are.
    correlation: Values
    stream: Stream

    @classmethod
    def of(
        cls,
        grouped: GroupedCases,
        plan: Plan,
        model: str,
        cuts: Mapping[str, float],
        knots: FloatArray | None = None,
    ) -> Self:
        """`cuts` are keys: -inf flags none, inf flags all, and NaN is unreachable.

        `knots` are keys along the whole scale, which tell how alike a cluster's rows are better than cuts do.
        """
        stream = (list(plan.spec.models).index(model), 0)
        if model not in plan.targets:
            tally = grouped.total(
                _tally_labels, model=model, count=3 if plan.spec.models[model].abstain else 2
            )
            return cls(grouped, {None: tally}, {}, grouped.correlation(tally), stream)
        keys = np.array(list(cuts.values()), float)
        if knots is not None and grouped.cases.clusters:
            keys = np.append(keys, knots)
        keys = distinct(keys[np.isfinite(keys)])
        tally = grouped.total(_tally_scores, target=plan.targets[model], cuts=keys, inclusive=plan.inclusive)
        by_place = _on_each_side(tally)
        places = {cut: place for place, cut in enumerate([-np.inf, *keys.tolist(), np.inf])}
        tallies: dict[str | None, FloatArray] = {}
        for name, cut in cuts.items():
            if name in plan.logged:
                tallies[name] = grouped.total(_tally_logged, threshold=name)
            else:
                tallies[name] = np.full_like(by_place[0], np.nan) if np.isnan(cut) else by_place[places[cut]]
        one_sided: dict[str | None, int] = {
            name: FLAGGED if cut > 0 else CLEARED for name, cut in cuts.items() if np.isinf(cut)
        }
        return cls(grouped, tallies, one_sided, grouped.correlation(tally), stream)

    def pseudo_row_sizes(self, pool: Pool) -> FloatArray:
        """(group, class)"""
        return self.grouped.resampling(pool).pseudo_row_sizes(self.correlation)

    def observed(self, threshold: str | None) -> FloatArray:
        """(class, flagged or cleared, group), without the cost of replicates."""
        return self.tallies[threshold][..., :UNANSWERED].sum(axis=1).transpose(1, 2, 0)

    def resampled(self, threshold: str | None, pool: Pool) -> FloatArray:
        """(class, flagged or cleared, group, estimate then replicates)"""
        sums, pseudo = (
            self.unsmoothed(threshold, pool),
            self._pseudo_rows(pool, self.stream).transpose(1, 2, 0, 3),
        )
        if threshold in self.one_sided:
            sums[:, self.one_sided[threshold], :, 1:] += pseudo.sum(axis=1)
        else:
            sums[..., 1:] += pseudo
        return sums

    def unsmoothed(self, threshold: str | None, pool: Pool) -> FloatArray:
        """The same without pseudo-rows."""
        tally = pool.add_up(self.tallies[threshold][..., :UNANSWERED])
        return self.grouped.resampling(pool).sums_by_class(tally).transpose(1, 2, 0, 3)

    def answers(self, pool: Pool) -> FloatArray:
        """Of a model that may abstain: (group, class, answered or not, estimate then replicates)."""
        tally = pool.add_up(self.tallies[None])
        tally = np.stack([tally[..., FLAGGED] + tally[..., CLEARED], tally[..., UNANSWERED]], axis=-1)
        sums = self.grouped.resampling(pool).sums_by_class(tally)
        sums[..., 1:] += self._pseudo_rows(pool, (*self.stream, 1))
        return sums

    def _pseudo_rows(self, pool: Pool, stream: Stream) -> FloatArray:
        draws = self.grouped.resampling(pool).pseudo_rows(CALL_MASS, stream)
        return draws * self.pseudo_row_sizes(pool)[..., None, None]


def _on_each_side(tally: FloatArray) -> FloatArray:
    """From (..., stretch between cuts) to (stretches flagged, ..., flagged or cleared).

    Summing from both ends keeps an empty cell at exactly zero.
    """
    stretches = np.moveaxis(tally, -1, 0)
    sides = np.zeros((len(stretches) + 1, *stretches.shape[1:], 2))
    for place, (first, last) in enumerate(zip(stretches, stretches[::-1], strict=True), start=1):
        sides[place, ..., FLAGGED] = sides[place - 1, ..., FLAGGED] + first
        sides[-place - 1, ..., CLEARED] = sides[-place, ..., CLEARED] + last
    return sides


def _tally_scores(
    chunk: Chunk, cells: IntArray, shape: tuple[int, int], target: Target, cuts: FloatArray, inclusive: bool
) -> FloatArray:
    return _by_stretch(chunk, cells, shape, stretch_of(target.keys(chunk), cuts, inclusive), len(cuts) + 1)


def _tally_labels(
    chunk: Chunk, cells: IntArray, shape: tuple[int, int], model: str, count: int
) -> FloatArray:
    said = chunk.predictions[model]
    return _by_stretch(chunk, cells, shape, np.where(said == ABSTAINED, UNANSWERED, 1 - said), count)


def _tally_logged(chunk: Chunk, cells: IntArray, shape: tuple[int, int], threshold: str) -> FloatArray:
    if threshold not in chunk.flagged:
        return np.full((*shape, 2, 2), np.nan)
    return _by_stretch(chunk, cells, shape, 1 - chunk.flagged[threshold], 2)


def _by_stretch(
    chunk: Chunk, cells: IntArray, shape: tuple[int, int], stretch: IntArray, count: int
) -> FloatArray:
    bins = np.multiply(chunk.label, count, dtype=np.int16) + stretch
    return by_cell(cells, shape, bins, 2 * count, chunk.weight).reshape(*shape, 2, count)
