"""How each group's scores lie among a baseline's tenths, labelled or not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.measure.cases import Cases
from reportgen.measure.dataset_rows import DatasetRows, subset
from reportgen.measure.estimates import RowFields
from reportgen.measure.groups.grouped_cases import GroupedCases, by_cell
from reportgen.measure.groups.grouping import Coder, Recoded, as_one
from reportgen.measure.ordering import Questions, order_scores
from reportgen.measure.plan import Plan
from reportgen.measure.target import Target
from reportgen.results.curves import Series
from reportgen.results.runs import ScoreDistribution
from reportgen.stats.arrays import BoolArray, FloatArray, IntArray, distinct, ratio
from reportgen.stats.binning import stretch_of
from reportgen.stats.cuts import Budget, cut_at
from reportgen.stats.drift import stability
from reportgen.stats.group_resampling import EACH, Pool
from reportgen.stats.metrics import BINARY

TENTHS = np.arange(1, 10) / 10
STORED_CUTS = 50


class Spread(NamedTuple):
    # (group, tenth), likeliest positive first.
    shares: FloatArray
    # (group)
    rows: FloatArray
    size: FloatArray

    def against(self, baseline: "Spread", confidence: float) -> RowFields:
        found = stability(
            self.shares, baseline.shares, (self.rows, baseline.rows), (self.size, baseline.size), confidence
        )
        return RowFields(BINARY["psi"], found, "non-central χ²")


@dataclass(frozen=True)
class Scale:
    """Cuts through one model's scores. With several classes, those are the winning scores."""

    plan: Plan
    target: Target
    # As keys, ascending.
    cuts: FloatArray

    @classmethod
    def of(
        cls, cases: Cases, plan: Plan, model: str, shares: Sequence[float] | FloatArray = TENTHS
    ) -> "Scale":
        target = plan.targets[model]
        rules = {str(share): Budget(share * cases.class_weights.sum()) for share in shares}
        order = order_scores(_with_one_score(cases, target), target, Questions([], rules, 1))[0]
        return cls(
            plan,
            target,
            np.array([cut_at(order.best[name], order.precision, plan.inclusive) for name in rules]),
        )

    def spread(self, grouped: GroupedCases, pool: Pool = EACH) -> Spread:
        grouped = replace(grouped.as_one_class(), cases=_with_one_score(grouped.cases, self.target))
        tally = grouped.total(_tally, target=self.target, cuts=self.cuts, inclusive=self.plan.inclusive)
        resampling, sums = grouped.resampling(pool), pool.add_up(tally.sum(axis=1))
        correlation = grouped.correlation(tally[:, :, None])
        size = ratio(
            sums.sum(axis=1), resampling.pseudo_row_sizes(correlation)[:, 0] * resampling.widening[:, 0] ** 2
        )
        return Spread(ratio(sums, sums.sum(axis=1, keepdims=True)), resampling.units.rows[:, 0], size)

    def spread_of_all(self, cases: Cases) -> Spread:
        return self.spread(GroupedCases.of(cases, self.plan, as_one, 1))


def scale_of_groups(cases: Cases, plan: Plan, model: str, coder: Coder, members: BoolArray) -> Scale:
    return Scale.of(subset(cases, plan, Recoded(coder, members)), plan, model)


def score_distribution(rows: DatasetRows, plan: Plan, model: str, published: Series) -> ScoreDistribution:
    """What later runs need to see a shift. `published` are the cuts of the labelled rows' curves."""
    cases, target = rows.everyone, plan.targets[model]
    if published and 2 * rows.pending <= cases.rows:
        # A new cut could fall next to one of those, and the two would bracket one labelled row.
        scale = Scale(plan, target, np.array(published, float) * target.sign)
    else:
        count = int(np.clip(cases.rows // cases.repeats // (2 * rows.fewest), 1, STORED_CUTS))
        scale = Scale.of(cases, plan, model, np.arange(1, count) / count)
    scale = replace(scale, cuts=distinct(scale.cuts[np.isfinite(scale.cuts)]))
    spread = scale.spread_of_all(cases)
    return ScoreDistribution.of(
        scale.cuts * scale.target.sign, spread.shares[0].cumsum()[:-1], float(spread.size[0])
    )


def _with_one_score(cases: Cases, target: Target) -> Cases:
    if len(cases.class_rows) == 2:
        return cases
    return replace(cases, chunks=cases.workers.map(partial(_winning, target=target), cases.chunks))


def _winning(chunk: Chunk, target: Target) -> Chunk:
    scores = chunk.scores[target.model]
    return replace(
        chunk, scores={target.model: scores.min(axis=0) if target.sign > 0 else scores.max(axis=0)}
    )


def _tally(
    chunk: Chunk, cells: IntArray, shape: tuple[int, int], target: Target, cuts: FloatArray, inclusive: bool
) -> FloatArray:
    return by_cell(cells, shape, stretch_of(target.keys(chunk), cuts, inclusive), len(cuts) + 1, chunk.weight)
