"""Every figure of a two-class model, for each group or pool of groups."""

import operator
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.measure.contrasts.delong import DELONG, delong_result
from reportgen.measure.estimates import (
    NO_PROBABILITIES,
    NO_SCORES,
    NOT_A_SIMPLE_SAMPLE,
    UNREACHABLE,
    Estimate,
    estimate_of,
    measured,
    side_by_side,
    undefined,
)
from reportgen.measure.figures import Calls, CallsByThreshold, ClassicalResult, Figures
from reportgen.measure.groups.grouped_cases import GroupedCases
from reportgen.measure.plan import Plan
from reportgen.measure.sums.abstentions import answered_shares
from reportgen.measure.sums.calls import GroupCalls
from reportgen.measure.sums.forecasts import GroupForecasts
from reportgen.measure.sums.ranked_stretch import RankingRequest
from reportgen.measure.sums.ranking import rank_groups
from reportgen.stats.arrays import FloatArray
from reportgen.stats.classical import Inference
from reportgen.stats.counts import Counts
from reportgen.stats.group_resampling import EACH, Pool
from reportgen.stats.influence import PlacementSums
from reportgen.stats.metrics import BINARY, Metric, Wanted
from reportgen.stats.pseudo_rows import EVERY_MODEL, RANKING_MASS

NOT_LOGGED = "no decisions were logged for these rows"


class TwoClassSums:
    def __init__(
        self,
        grouped: GroupedCases,
        everyone: GroupedCases | None,
        plan: Plan,
        model: str,
        cuts: Mapping[str, float],
        wanted: Wanted,
        knots: FloatArray | None = None,
    ) -> None:
        """`everyone` is the same groups with the rows whose label has yet to arrive, if there are any."""
        self._grouped, self._plan, self._model, self._cuts, self._wanted = grouped, plan, model, cuts, wanted
        self._number = list(plan.spec.models).index(model)
        self.calls = GroupCalls.of(grouped, plan, model, cuts, knots)
        self._everyone = GroupCalls.of(everyone, plan, model, cuts) if everyone else None
        self._amounts = None
        if plan.has_cost_columns and "cost" in wanted:
            self._amounts = GroupCalls.of(grouped.viewed(plan.priced), plan, model, cuts, knots)
        # By metric: (group, estimate then any replicates).
        self._ranked: dict[str, FloatArray] = {}
        self._placements: list[PlacementSums] = []
        self._auc_variance = self._discrepancy = np.full(grouped.count, np.nan)
        self._forecasts: GroupForecasts | None = None
        passes = []
        if model in plan.targets and wanted.among([*plan.metrics.of_kind("ranking"), DELONG, BINARY["ece"]]):
            passes.append(self._rank)
        if model in plan.inputs.probability_models and wanted.among(plan.metrics.of_kind("probability")):
            passes.append(self._forecast)
        cases = grouped.cases
        size = 0 if cases.fills_the_cores else max(grouped.replicates, cases.stored_rows)
        side_by_side(operator.call, passes, size)

    def figures(self, pool: Pool = EACH) -> Figures:
        figures = Figures(
            CallsByThreshold(self.calls.tallies, partial(self._calls_at, pool)), self._ranking(pool)
        )
        groups = len(pool.add_up(self._grouped.class_rows))
        if self._forecasts:
            figures.forecasts = self._forecasts.sums(
                pool, self.calls.pseudo_row_sizes(pool), self._discrepancy
            )
            figures.overall += self._forecasts.estimates(figures.forecasts, pool)
        else:
            note = NO_PROBABILITIES if self._model in self._plan.targets else NO_SCORES
            figures.overall += undefined(BINARY.of_kind("probability"), note, groups)
        if self._plan.spec.models[self._model].abstain:
            self._add_abstentions(figures, pool)
        if pool is EACH:
            figures.references = list(self._classical())
        return figures.only(self._wanted)

    def ranking_with(self, pseudo_rows: FloatArray, metrics: Sequence[Metric]) -> dict[str, FloatArray]:
        """By metric, (group, estimate then replicates), given pseudo-rows of weight 1."""
        weighted = pseudo_rows * self.calls.pseudo_row_sizes(EACH)[..., None, None]
        needed = {metric.placement.unscaled() for metric in metrics}
        means = {
            each.placement: each.smoothed(weighted) for each in self._placements if each.placement in needed
        }
        return {metric.id: metric.placement.scaled(means[metric.placement.unscaled()]) for metric in metrics}

    def _calls_at(self, pool: Pool, threshold: str | None) -> Calls:
        plan = self._plan
        counts = Counts.of(self.calls.resampled(threshold, pool), **plan.costs)
        if self._amounts:
            counts = replace(counts, amounts=Counts.of(self._amounts.resampled(threshold, pool)))
        metrics = plan.call_metrics
        if threshold and self._model in plan.inputs.probability_models and threshold not in plan.logged:
            # A key is minus the probability.
            counts, metrics = replace(counts, risk=-self._cuts[threshold]), [*metrics, BINARY["net_benefit"]]
        everyone = Counts.of(self._everyone.resampled(threshold, pool)) if self._everyone else None
        return Calls(counts, metrics, self._note_at(threshold), everyone)

    def _note_at(self, threshold: str | None) -> str | None:
        if not np.isnan(self.calls.tallies[threshold].flat[0]):
            return None
        return NOT_LOGGED if threshold in self._plan.logged else UNREACHABLE

    def _add_abstentions(self, figures: Figures, pool: Pool) -> None:
        answers, own = self.calls.answers(pool), figures.calls[None].counts
        answered, figures.by_class = answered_shares(answers, self._plan.inputs.classes)
        figures.overall.append(answered)
        worst = _with_errors(own, answers)
        if self._amounts and own.amounts:
            worst = replace(worst, amounts=_with_errors(own.amounts, self._amounts.answers(pool)))
        figures.worst_case = measured(self._plan.call_metrics, worst)

    def _forecast(self) -> None:
        sizes = self.calls.pseudo_row_sizes(EACH)
        self._forecasts = GroupForecasts.of(self._grouped, self._model, sizes, (self._number, 2))

    def _rank(self) -> None:
        plan, wanted, resampling = self._plan, self._wanted, self._grouped.resampling()
        metrics = [m for m in plan.metrics.of_kind("ranking") if m.id in wanted or m.id == "roc_auc"]
        # A metric that only rescales another's placements needs no sums of its own.
        placements = list(dict.fromkeys(m.placement.unscaled() for m in metrics if m.placement))
        request = RankingRequest(
            placements,
            with_classical="ks" in wanted or DELONG.id in wanted,
            with_tenths="ece" in wanted and self._model in plan.inputs.probability_models,
        )
        (ranking,) = rank_groups(self._grouped, plan.targets[self._model], [request])
        # Half of each pseudo-row is shared between models. Sharing none loses power to tell
        # two models apart; sharing more makes the interval on their difference too narrow.
        # A recalibrated model ranks as its source does, so it shares all of that one's.
        ranker = list(plan.spec.models).index(plan.spec.models[self._model].recalibrate or self._model)
        shared, own = (resampling.pseudo_rows(RANKING_MASS / 2, (n, 1)) for n in (EVERY_MODEL, ranker))
        self._placements = ranking.resampled(placements, resampling, resampling.widening)
        self._ranked = self.ranking_with(shared + own, [metric for metric in metrics if metric.placement])
        if request.with_classical:
            self._ranked["ks"] = np.where(self._grouped.class_weights.all(axis=1), ranking.ks, np.nan)[
                :, None
            ]
            self._auc_variance = ranking.auc_variance
        self._discrepancy = np.abs(ranking.excess).sum(axis=1)

    def _ranking(self, pool: Pool) -> list[Estimate]:
        metrics = self._wanted.among(self._plan.metrics.of_kind("ranking"))
        positives = self._grouped.class_weights[:, 1]
        if not self._ranked:
            return undefined(metrics, NO_SCORES, len(pool.add_up(positives)))
        return [estimate_of(metric, pool.mean(self._ranked[metric.id], positives)) for metric in metrics]

    def _classical(self) -> Iterator[ClassicalResult]:
        confidence = self._plan.confidence
        unfit = None if self._grouped.cases.is_simple_sample else NOT_A_SIMPLE_SAMPLE
        metrics = [
            metric for metric in self._wanted.among(BINARY.of_kind("classical")) if metric is not DELONG
        ]
        for threshold in self.calls.tallies if metrics else ():
            note, counts = self._note_at(threshold) or unfit, Counts.of(self.calls.observed(threshold))
            for metric in metrics:
                yield ClassicalResult(
                    metric, Inference() if note else metric.compute(counts, confidence), threshold, note
                )
        if note := (unfit if self._ranked else NO_SCORES):
            yield ClassicalResult(DELONG, Inference(), note=note)
        else:
            yield delong_result(DELONG.compute(self._ranked["roc_auc"][:, 0], self._auc_variance, confidence))


def _with_errors(counts: Counts, answers: FloatArray) -> Counts:
    """The counts, were every abstention wrong."""
    negatives, positives = np.moveaxis(answers[:, :, 1], 1, 0)
    return replace(counts, fp=counts.fp + negatives, fn=counts.fn + positives)
