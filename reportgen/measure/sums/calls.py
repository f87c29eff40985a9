"""Each group's confusion matrices, for two classes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.columns.chunk import ABSTAINED, Chunk
from reportgen.measure.groups.grouped_cases import GroupedCases, by_cell
from reportgen.measure.plan import Plan
from reportgen.measure.target import Target
from reportgen.stats.arrays import FloatArray, IntArray
from reportgen.stats.binning import stretch_of
from reportgen.stats.counts import Counts
from reportgen.stats.group_resampling import EACH, GroupResampler, Pool
from reportgen.stats.smoothing import CALL_MASS


@dataclass(frozen=True)
class GroupCalls:
    grouped: GroupedCases
    # (group, bucket, class, stretch between cuts), likeliest positive first, and any abstentions last.
    tally: FloatArray
    # By threshold: how many stretches it flags, or None if no cut meets its rule.
    places: dict[str | None, int | None]
    costs: dict[str, float]
    stream: tuple[int, ...]
    may_abstain: bool = False

    @classmethod
    def of(cls, grouped: GroupedCases, plan: Plan, model: str, cuts: Mapping[str, float]) -> Self:
        """`cuts` are keys: -inf flags none, inf flags all, and NaN is unreachable."""
        stream = (list(plan.spec.models).index(model), 0)
        if model not in plan.targets:
            may_abstain = bool(plan.spec.models[model].abstain)
            tally = grouped.total(_tally_labels, model=model, count=2 + may_abstain)
            return cls(grouped, tally, {None: 1}, plan.costs, stream, may_abstain)
        finite = sorted({cut for cut in cuts.values() if np.isfinite(cut)})
        tally = grouped.total(
            _tally_scores, target=plan.targets[model], cuts=np.array(finite), inclusive=plan.inclusive
        )
        places = {cut: place for place, cut in enumerate([-np.inf, *finite, np.inf])}
        return cls(grouped, tally, {name: places.get(cut) for name, cut in cuts.items()}, plan.costs, stream)

    def pseudo_row_sizes(self, resampling: GroupResampler) -> FloatArray:
        return resampling.pseudo_row_sizes(self.grouped.correlation(self.tally))

    def counts(self, pool: Pool = EACH) -> tuple[dict[str | None, Counts], FloatArray | None]:
        """By threshold; and if it may abstain, (group, class, answered or not, estimate then replicates)."""
        resampling = self.grouped.resampling(pool)
        sums = resampling.sums_by_class(pool.add_up(self.tally))
        sizes = self.pseudo_row_sizes(resampling)[..., None, None]
        answers = None
        if self.may_abstain:
            answers = np.stack([sums[:, :, :-1].sum(axis=2), sums[:, :, -1]], axis=2)
            answers[..., 1:] += resampling.pseudo_rows(CALL_MASS, (*self.stream, 1)) * sizes
            sums = sums[:, :, :-1]
        pseudo = resampling.pseudo_rows(CALL_MASS, self.stream) * sizes
        sums[:, :, 0, 1:] += pseudo[:, :, 0]
        sums[:, :, -1, 1:] += pseudo[:, :, 1]
        # (stretches flagged, class, group, estimate then replicates). Summing from both ends keeps an
        # empty cell at exactly zero.
        stretches = sums.transpose(2, 1, 0, 3)
        flagged, cleared = np.zeros((2, len(stretches) + 1, *stretches.shape[1:]))
        for place, (first, last) in enumerate(zip(stretches, stretches[::-1], strict=True), start=1):
            np.add(flagged[place - 1], first, out=flagged[place])
            np.add(cleared[-place], last, out=cleared[-place - 1])

        def at(place: int | None) -> Counts:
            (fp, tp), (tn, fn) = (
                cells[0] * np.nan if place is None else cells[place] for cells in (flagged, cleared)
            )
            return Counts(tp, fp, fn, tn, **self.costs)

        return {threshold: at(place) for threshold, place in self.places.items()}, answers


def _tally_scores(
    chunk: Chunk, cells: IntArray, shape: tuple[int, int], target: Target, cuts: FloatArray, inclusive: bool
) -> FloatArray:
    return _by_stretch(chunk, cells, shape, stretch_of(target.keys(chunk), cuts, inclusive), len(cuts) + 1)


def _tally_labels(
    chunk: Chunk, cells: IntArray, shape: tuple[int, int], model: str, count: int
) -> FloatArray:
    said = chunk.predictions[model]
    return _by_stretch(chunk, cells, shape, np.where(said == ABSTAINED, 2, 1 - said), count)


def _by_stretch(
    chunk: Chunk, cells: IntArray, shape: tuple[int, int], stretch: IntArray, count: int
) -> FloatArray:
    bins = np.multiply(chunk.label, count, dtype=np.int16) + stretch
    return by_cell(cells, shape, bins, 2 * count, chunk.weight).reshape(*shape, 2, count)
