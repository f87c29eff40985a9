"""How each group's scores lie among a baseline's tenths, labelled or not."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from operator import add
from typing import NamedTuple

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.measure.cases import Cases
from reportgen.measure.cuts.ordering import Questions, order_scores
from reportgen.measure.dataset_rows import DatasetRows, subset
from reportgen.measure.estimates import RowFields, make_rows
from reportgen.measure.groups.grouped_cases import GroupedCases, by_cell
from reportgen.measure.groups.grouping import GroupOf, Recoded, as_one
from reportgen.measure.plan import Plan
from reportgen.measure.target import Target
from reportgen.results.curves import Series
from reportgen.results.groups import BASELINE, PREVIOUS
from reportgen.results.rows import Row
from reportgen.results.runs import ScoreDistribution
from reportgen.results.timeline import Period
from reportgen.stats.arrays import BoolArray, FloatArray, IntArray, distinct, ratio
from reportgen.stats.binning import stretch_of
from reportgen.stats.cuts import Budget, cut_at
from reportgen.stats.drift import stability
from reportgen.stats.group_resampling import EACH, Pool
from reportgen.stats.metrics import BINARY
from reportgen.stats.roc_counts import Points

WEEK = 7
TENTHS = np.arange(1, 10) / 10
STORED_CUTS = 50
HEAVY_TIE = 0.1
"""A score that this share of the rows have gets a stripe of its own, or it could move within one unseen."""
SAME_SCORE = 1e-6
"""Relative. Scores this close differ only by the precision in which they were stored."""


class Shares(NamedTuple):
    """How each group's scores lie among the tenths."""

    # (group, tenth), likeliest positive first.
    shares: FloatArray
    # (group)
    rows: FloatArray
    size: FloatArray

    def of_group(self, index: IntArray | list[int]) -> "Shares":
        return Shares(*(values[index] for values in self))

    def against(self, baseline: "Shares", confidence: float) -> RowFields:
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
    # Those of them that enclose a heavily tied score.
    around_ties: FloatArray = field(default_factory=lambda: np.empty(0))

    @classmethod
    def of(
        cls, cases: Cases, plan: Plan, model: str, shares: Sequence[float] | FloatArray = TENTHS
    ) -> "Scale":
        target = plan.targets[model]
        rules = {str(share): Budget(share * cases.class_weights.sum()) for share in shares}
        cases = _with_one_score(cases, target)
        order = order_scores(cases, target, Questions(rules=rules, knots=1))[0]
        cuts = np.array([_edge(order.best[name], order.precision, plan.inclusive) for name in rules])
        # A score that a tenth share lies next to the cut of some tenth.
        beside = np.concatenate([[], *(side for name in rules for side in order.best[name][:2])])
        around = _around(distinct(beside[np.isfinite(beside)]))
        weights = cases.workers.total(
            partial(_weights, target=target, cuts=around.ravel()), add, cases.chunks
        )
        is_heavy = weights[1::2] >= HEAVY_TIE * weights.sum() * (1 - 1e-9)
        ties = around[is_heavy & (weights[1::2] > weights.sum() / cases.rows * 1.5)]
        return cls(plan, target, np.sort(np.append(cuts, ties)), ties.ravel())

    def shares(self, grouped: GroupedCases, pool: Pool = EACH) -> Shares:
        grouped = replace(grouped.as_one_class(), cases=_with_one_score(grouped.cases, self.target))
        tally = grouped.total(_tally, target=self.target, cuts=self.cuts, inclusive=self.plan.inclusive)
        resampling, sums = grouped.resampling(pool), pool.add_up(tally.sum(axis=1))
        correlation = grouped.correlation(tally[:, :, None])
        size = ratio(
            sums.sum(axis=1), resampling.pseudo_row_sizes(correlation)[:, 0] * resampling.widening[:, 0] ** 2
        )
        return Shares(ratio(sums, sums.sum(axis=1, keepdims=True)), resampling.units.rows[:, 0], size)

    def shares_of_all(self, cases: Cases) -> Shares:
        return self.shares(GroupedCases.of(cases, self.plan, as_one, 1))


def shift_rows(
    periods: Sequence[Period], own: Shares, baseline: Shares | None, confidence: float, **where: str
) -> list[Row]:
    """The PSI of each of these periods against the baseline, if there is one, and against the one before."""
    places, rows = list(range(len(periods))), list[Row]()
    later = [place for place in places if periods[place].is_after_baseline]
    usual_days = min(max(period.days_of_all for period in periods), WEEK)
    for now, other, versus in (
        (later, baseline, BASELINE),
        (places[1:], own.of_group(places[:-1]), PREVIOUS),
    ):
        if now and other:
            fields = own.of_group(now).against(other, confidence)
            # One day's scores differ more than a week's do, so part of a period must show that much more.
            part = [
                min(periods[at].days_of_all / usual_days, 1) if periods[at].is_unfinished else 1 for at in now
            ]
            fields = fields._replace(found=fields.found._replace(lower=fields.found.lower * np.array(part)))
            rows += make_rows([fields], [periods[at].key for at in now], versus=versus, **where)
    return rows


def scale_of_groups(cases: Cases, plan: Plan, model: str, group_of: GroupOf, members: BoolArray) -> Scale:
    return Scale.of(subset(cases, plan, Recoded(group_of, members)), plan, model)


def score_distribution(rows: DatasetRows, plan: Plan, model: str, published: Series) -> ScoreDistribution:
    """What later runs need to see a shift. `published` are the cuts of the labelled rows' curves."""
    cases, target = rows.everyone, plan.targets[model]
    count = int(np.clip(cases.rows // cases.repeats // (2 * rows.fewest), 1, STORED_CUTS))
    scale = Scale.of(cases, plan, model, np.arange(1, count) / count)
    cuts = scale.cuts
    if published and 2 * rows.pending <= cases.rows:
        # A new cut could fall next to one of those, and the two would bracket one labelled row.
        cuts = np.append(np.array(published, float) * target.sign, scale.around_ties)
    scale = replace(scale, cuts=distinct(cuts[np.isfinite(cuts)]))
    found = scale.shares_of_all(cases)
    stored = ScoreDistribution.of(
        scale.cuts * target.sign, found.shares[0].cumsum()[:-1], float(found.size[0])
    )
    return stored.model_copy(update={"around_ties": (scale.around_ties * target.sign).tolist()})


def _edge(best: Points, precision: np.dtype[np.floating], inclusive: bool) -> float:
    """The cut, not rounded for show: that could move a later score which lies on it into another tenth."""
    cut = cut_at(best, precision, inclusive)
    return float(best.midpoints[0]) if len(best.tp) and best.last[0] < cut < best.next[0] else cut


def _around(keys: FloatArray) -> FloatArray:
    """(key, 2): cuts just below and just above each."""
    reach = np.maximum(np.abs(keys) * SAME_SCORE, 1e-30)
    ends = np.column_stack([keys - reach, keys + reach]).astype(float)
    return ends[np.append(True, ends[1:, 0] > ends[:-1, 1])[: len(ends)]]


def _weights(chunk: Chunk, target: Target, cuts: FloatArray) -> FloatArray:
    return np.bincount(stretch_of(target.keys(chunk), cuts, True), chunk.weight, len(cuts) + 1).astype(float)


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
