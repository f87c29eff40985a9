"""Every figure of a two-class model, for each group or pool of groups."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.measure.binary import DELONG, NO_VARIANCE
from reportgen.measure.calls import UNREACHABLE
from reportgen.measure.estimates import (
    NO_PROBABILITIES,
    NO_SCORES,
    NOT_A_SIMPLE_SAMPLE,
    Estimate,
    estimate_of,
    measured,
    note_where,
    side_by_side,
    undefined,
)
from reportgen.measure.figures import Calls, ClassicalResult, Figures
from reportgen.measure.groups.grouped_cases import GroupedCases
from reportgen.measure.plan import Plan
from reportgen.measure.sums.abstentions import answered_shares
from reportgen.measure.sums.calls import GroupCalls
from reportgen.measure.sums.forecasts import GroupForecasts
from reportgen.measure.sums.ranked_stretch import RankingRequest
from reportgen.measure.sums.ranking import rank_groups
from reportgen.stats.arrays import FloatArray
from reportgen.stats.classical import Inference
from reportgen.stats.group_resampling import EACH, Pool
from reportgen.stats.metrics import Wanted
from reportgen.stats.ranking import Credit
from reportgen.stats.smoothing import EVERY_MODEL, RANKING_MASS


class TwoClassSums:
    def __init__(
        self,
        grouped: GroupedCases,
        everyone: GroupedCases | None,
        plan: Plan,
        model: str,
        cuts: Mapping[str, float],
        wanted: Wanted,
    ) -> None:
        """`everyone` is the same groups with the rows whose label has yet to arrive, if there are any."""
        self._grouped, self._plan, self._model = grouped, plan, model
        self._calls = GroupCalls.of(grouped, plan, model, cuts)
        self._everyone = everyone and GroupCalls.of(everyone, plan, model, cuts)
        self._number = list(plan.spec.models).index(model)
        self._resampling = grouped.resampling()
        self._sizes = self._calls.pseudo_row_sizes(self._resampling)
        # By metric: (group, estimate then any replicates).
        self._ranked: dict[str, FloatArray] = {}
        self._auc_variance = np.full(grouped.count, np.nan)
        self._forecasts: GroupForecasts | None = None
        self._wanted, self._discrepancy, passes = wanted, np.full(grouped.count, np.nan), []
        if model in plan.targets and wanted.among(
            [*plan.metrics.of_kind("ranking"), DELONG, plan.metrics["ece"]]
        ):
            passes.append(self._rank)
        if model in plan.inputs.probability_models and wanted.among(plan.metrics.of_kind("probability")):
            passes.append(self._forecast)
        side_by_side(operator.call, passes, grouped.replicates)

    def figures(self, pool: Pool = EACH) -> Figures:
        plan, grouped = self._plan, self._grouped
        jobs: list[Callable[[], Any]] = [
            lambda: self._calls.counts(pool),
            lambda: self._ranking(pool) + self._probability(pool),
        ]
        (counts, answers), overall = side_by_side(operator.call, jobs, grouped.replicates)
        everyone = self._everyone.counts(pool)[0] if self._everyone else {}
        measure = Figures(overall=overall)
        for threshold, found in counts.items():
            note = UNREACHABLE if self._calls.places[threshold] is None else None
            measure.calls[threshold] = Calls(found, plan.call_metrics, note, everyone.get(threshold))
        if answers is not None:
            answered, measure.by_class = answered_shares(answers, plan.inputs.classes)
            measure.overall.append(answered)
            own, (more_fp, more_fn) = counts[None], np.moveaxis(answers[:, :, 1], 1, 0)
            measure.worst_case = measured(
                plan.call_metrics, replace(own, fp=own.fp + more_fp, fn=own.fn + more_fn)
            )
        if pool is EACH:
            measure.references = self._classical(measure, grouped.cases.is_simple_sample)
        return measure.only(self._wanted)

    def _forecast(self) -> None:
        self._forecasts = GroupForecasts.of(
            self._grouped, self._model, self._resampling, self._sizes, (self._number, 2)
        )

    def _rank(self) -> None:
        metrics = self._plan.metrics.of_kind("ranking")
        # A metric that only rescales another's credit needs no sums of its own.
        credits: list[Credit] = list(dict.fromkeys(m.credit.unscaled() for m in metrics if m.credit))
        request = RankingRequest(
            credits, with_classical=True, with_tenths=self._model in self._plan.inputs.probability_models
        )
        (ranking,) = rank_groups(self._grouped, self._plan.targets[self._model], [request])
        shared, own = (
            self._resampling.pseudo_rows(RANKING_MASS / 2, (stream, 1))
            for stream in (EVERY_MODEL, self._number)
        )
        pseudo = (shared + own) * self._sizes[..., None, None]
        sums = ranking.resampled(credits, self._resampling, self._resampling.widening)
        means = {each.credit: each.smoothed(pseudo) for each in sums}
        has_both = self._grouped.class_weights.all(axis=1, keepdims=True)
        for metric in metrics:
            self._ranked[metric.id] = (
                metric.credit.scaled(means[metric.credit.unscaled()])
                if metric.credit
                else np.where(has_both, ranking.ks[:, None], np.nan)
            )
        self._auc_variance, self._discrepancy = ranking.auc_variance, np.abs(ranking.excess).sum(axis=1)

    def _ranking(self, pool: Pool) -> list[Estimate]:
        metrics, positives = self._plan.metrics.of_kind("ranking"), self._grouped.class_weights[:, 1]
        if not self._ranked:
            return undefined(metrics, NO_SCORES, len(pool.add_up(positives)))
        return [estimate_of(metric, pool.mean(self._ranked[metric.id], positives)) for metric in metrics]

    def _probability(self, pool: Pool) -> list[Estimate]:
        metrics, resampling = self._plan.metrics.of_kind("probability"), self._grouped.resampling(pool)
        if self._forecasts is None:
            return undefined(
                metrics,
                NO_PROBABILITIES if self._model in self._plan.targets else NO_SCORES,
                len(resampling.units.rows),
            )
        return self._forecasts.estimates(
            metrics, pool, resampling, self._calls.pseudo_row_sizes(resampling), self._discrepancy
        )

    def _classical(self, measure: Figures, is_simple_sample: bool) -> list[ClassicalResult]:
        found, confidence = [], self._plan.confidence
        unfit = None if is_simple_sample else NOT_A_SIMPLE_SAMPLE
        for threshold, calls in measure.calls.items():
            note = calls.note or unfit
            found += [
                ClassicalResult(
                    metric,
                    Inference() if note else metric.compute(calls.counts[:, 0], confidence),
                    threshold,
                    note,
                )
                for metric in self._plan.metrics.of_kind("classical")
                if metric is not DELONG
            ]
        if note := (unfit if self._ranked else NO_SCORES):
            return [*found, ClassicalResult(DELONG, Inference(), note=note)]
        delong = DELONG.compute(self._ranked["roc_auc"][:, 0], self._auc_variance, confidence)
        lacks_interval = np.isfinite(delong.value) & np.isnan(delong.lower)
        return [*found, ClassicalResult(DELONG, delong, note=note_where(lacks_interval, NO_VARIANCE))]
