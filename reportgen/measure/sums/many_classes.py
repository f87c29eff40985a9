"""Every figure of a model of three or more classes, for each group or pool of groups."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reportgen.columns.chunk import ABSTAINED, Chunk
from reportgen.measure.estimates import (
    NO_PROBABILITIES,
    NO_SCORES,
    NOT_A_SIMPLE_SAMPLE,
    Estimate,
    estimate_of,
    measured,
    undefined,
    with_classes_covered,
)
from reportgen.measure.figures import ClassicalResult, Figures
from reportgen.measure.groups.grouped_cases import GroupedCases, by_cell
from reportgen.measure.plan import Plan
from reportgen.measure.sums.abstentions import answered_shares
from reportgen.measure.sums.ranked_stretch import RankingRequest
from reportgen.measure.sums.ranking import rank_groups
from reportgen.stats.arrays import FloatArray, IntArray, cache_sized, ratio
from reportgen.stats.class_smoothing import ClassSmoother, class_counts
from reportgen.stats.classical import Inference
from reportgen.stats.group_resampling import EACH, Pool
from reportgen.stats.metrics import PER_CLASS, Metric, Wanted
from reportgen.stats.multiclass import ClassLosses, ClassRanks
from reportgen.stats.pseudo_rows import CALL_MASS, FORECAST_MASS
from reportgen.stats.ranking import Outranked

RIGHT, MISSED, WRONGLY_GIVEN, UNANSWERED = range(4)
WORST_CASE_METRICS = ("accuracy", "balanced_accuracy")


class _ClassRanking(NamedTuple):
    # Each is (group, estimate then replicates). The last two have the lighter pseudo-rows of a mean.
    own: list[FloatArray]
    against_rest: FloatArray
    against_each: FloatArray
    corners: FloatArray


class ManyClassSums:
    def __init__(self, grouped: GroupedCases, plan: Plan, model: str, wanted: Wanted) -> None:
        self._grouped, self._plan, self._model = grouped, plan, model
        self._classes, self._wanted = plan.inputs.classes, wanted
        # (group, bucket, class, outcome)
        self._tally = grouped.total(_tally_calls, model=model, classes=len(self._classes))
        self._rankings: list[_ClassRanking] = []
        # (group, bucket, weight or in the top or surprise or squared error)
        self._scored: FloatArray = np.empty(0)
        of_scores = [*plan.metrics.of_kind("ranking", "probability"), *PER_CLASS.of_kind("ranking")]
        if model in plan.targets and wanted.among(of_scores):
            self._score()

    @property
    def curves(self) -> dict[str, FloatArray]:
        """For a single group: (point, fp or tp) along each class's ROC curve, but for its two ends."""
        rankings = zip(self._classes, self._rankings, strict=False)
        return {name: found.corners for name, found in rankings if np.isfinite(found.own[0][0, 0])}

    def figures(self, pool: Pool = EACH) -> Figures:
        metrics, smoother = self._plan.metrics, self._smoother(pool)
        sums = smoother.resampling.sums_by_class(pool.add_up(self._tally))
        answered, count = sums[:, :, :UNANSWERED], len(sums)
        each = smoother.counts_for_each_class(answered)
        per_class = {metric.id: (metric, metric.compute(each)) for metric in PER_CLASS.of_kind("threshold")}
        measure = Figures()
        for index, name in enumerate(self._classes):
            measure.by_class[name] = [
                estimate_of(metric, values[..., index]) for metric, values in per_class.values()
            ]
            measure.by_class[name] += self._class_ranking(index, pool, count)

        smoothed, plain = smoother.counts_for_all(answered), class_counts(answered)
        for metric in metrics.of_kind("threshold"):
            values = (metric.compute_resampled or metric.compute)(smoothed)
            if metric.mean_of:
                values = smoother.corrected_mean(values, metric.compute(plain))
            measure.overall.append(estimate_of(metric, values))
        measure.overall += self._ranking(pool, smoother) + self._probability(pool, smoother)
        measure.overall = [self._with_classes_covered(estimate, measure) for estimate in measure.overall]
        if self._plan.spec.models[self._model].abstain:
            self._add_abstentions(measure, sums, smoother)
        note = None if self._grouped.cases.is_simple_sample else NOT_A_SIMPLE_SAMPLE
        measure.references = [
            ClassicalResult(
                metric, Inference() if note else metric.compute(plain[:, 0], self._plan.confidence), note=note
            )
            for metric in metrics.of_kind("classical")
        ]
        return measure.only(self._wanted)

    def _smoother(self, pool: Pool) -> ClassSmoother:
        resampling = self._grouped.resampling(pool)
        sizes = resampling.pseudo_row_sizes(self._grouped.correlation(self._tally[..., [RIGHT, MISSED]]))
        return ClassSmoother(resampling, sizes, (list(self._plan.spec.models).index(self._model), 4))

    def _score(self) -> None:
        grouped, plan = self._grouped, self._plan
        smoother, equalising = self._smoother(EACH), np.nan_to_num(ratio(1, grouped.class_weights))
        sizes, equalised = (smoother.two_class_sizes(factors)[..., None, None] for factors in (1, equalising))
        resampling, placements = (
            smoother.resampling,
            [metric.placement for metric in PER_CLASS.of_kind("ranking")],
        )
        # With every class given the same weight, the AUC against the rest is the mean AUC against each.
        requests = [
            RankingRequest(placements, with_curve=grouped.count == 1),
            RankingRequest([Outranked()], equalising),
        ]

        def rank(index: int) -> _ClassRanking:
            plain, pairs = rank_groups(grouped, replace(plan.targets[self._model], positive=index), requests)
            widening = np.column_stack(
                [np.median(resampling.widening, axis=1), resampling.widening[:, index]]
            )
            own, light = smoother.ranking_pseudo_rows(index)
            sums = plain.resampled(placements, resampling, widening)
            return _ClassRanking(
                [each.smoothed(own * sizes[:, index]) for each in sums],
                sums[placements.index(Outranked())].smoothed(light * sizes[:, index]),
                pairs.resampled([Outranked()], resampling, widening)[0].smoothed(light * equalised[:, index]),
                plain.corners,
            )

        self._rankings = grouped.cases.side_by_side(rank, range(len(self._classes)))
        self._scored, least = grouped.total(
            _tally_scores,
            model=self._model,
            sign=plan.targets[self._model].sign,
            top_k=plan.spec.top_k,
            is_probability=self._model in plan.inputs.probability_models,
        )
        self._least_probability = min(least)

    def _class_ranking(self, index: int, pool: Pool, count: int) -> list[Estimate]:
        metrics = PER_CLASS.of_kind("ranking")
        if not self._rankings:
            return undefined(metrics, NO_SCORES, count)
        weights = self._grouped.class_weights[:, index]
        own = zip(metrics, self._rankings[index].own, strict=True)
        return [estimate_of(metric, pool.mean(values, weights)) for metric, values in own]

    def _ranking(self, pool: Pool, smoother: ClassSmoother) -> list[Estimate]:
        metrics = self._plan.metrics.of_kind("ranking")
        if not self._rankings:
            return undefined(metrics, NO_SCORES, len(smoother.sizes))
        by_class = [
            [pool.mean(aucs, weights) for aucs in (found.against_rest, found.against_each)]
            for found, weights in zip(self._rankings, self._grouped.class_weights.T, strict=True)
        ]
        cases, in_top = self._sums(pool, smoother, [0, 1])
        wrong, right = smoother.pseudo_cases(CALL_MASS[0, 0], 4)
        against_rest, against_each = np.transpose(by_class, (1, 2, 3, 0))
        ranks = ClassRanks(against_rest, against_each, ratio(in_top + right, cases + wrong + right))
        return [
            estimate_of(m, smoother.corrected_mean(m.compute(ranks)) if m.mean_of else m.compute(ranks))
            for m in metrics
        ]

    def _probability(self, pool: Pool, smoother: ClassSmoother) -> list[Estimate]:
        metrics = [metric for metric in self._plan.metrics.of_kind("probability") if metric.has_interval]
        if not self._rankings or self._model not in self._plan.inputs.probability_models:
            return undefined(metrics, NO_PROBABILITIES if self._rankings else NO_SCORES, len(smoother.sizes))
        cases, surprise, squared_error, blunders = self._sums(pool, smoother, [0, 2, 3, 4])
        surprise[blunders[:, 0] > 0] = np.nan
        # A wrong pseudo-row is as sure as the model ever is, but no surer than this many rows could test.
        rows = smoother.resampling.units.rows
        least = np.maximum(self._least_probability, 1 / (rows.sum(axis=1, keepdims=True) + rows.shape[1]))
        wrong, right = smoother.pseudo_cases(FORECAST_MASS[0].sum(), 5)
        worst_error = 2 * (1 - least) ** 2
        return measured(
            metrics,
            ClassLosses(
                cases + wrong + right, surprise - wrong * np.log(least), squared_error + wrong * worst_error
            ),
        )

    def _sums(self, pool: Pool, smoother: ClassSmoother, columns: list[int]) -> FloatArray:
        """(column, group, estimate then replicates)"""
        return np.moveaxis(smoother.resampling.sums_of_all(pool.add_up(self._scored[..., columns])), 1, 0)

    def _with_classes_covered(self, estimate: Estimate, measure: Figures) -> Estimate:
        """Says if a mean over classes leaves some out."""
        parts = [
            e.value
            for each in measure.by_class.values()
            for e in each
            if e.metric.id == estimate.metric.mean_of
        ]
        return with_classes_covered(estimate, parts) if parts else estimate

    def _add_abstentions(self, measure: Figures, sums: FloatArray, smoother: ClassSmoother) -> None:
        answers = np.stack([sums[:, :, RIGHT] + sums[:, :, MISSED], sums[:, :, UNANSWERED]], axis=2)
        classes = self._classes
        measure.overall.append(
            answered_shares(answers + smoother.light_pseudo_rows(CALL_MASS[1], 6), classes)[0]
        )
        mass = np.broadcast_to(CALL_MASS[1], (len(classes), 2))
        answers[..., 1:] += (
            smoother.resampling.pseudo_rows(mass, (*smoother.stream, 7)) * smoother.sizes[..., None, None]
        )
        for name, estimates in answered_shares(answers, classes)[1].items():
            measure.by_class[name] += estimates
        worst = sums[:, :, :UNANSWERED].copy()
        worst[:, :, MISSED] += sums[:, :, UNANSWERED]
        metrics: list[Metric] = [self._plan.metrics[id] for id in WORST_CASE_METRICS]
        measure.worst_case = measured(metrics, smoother.counts_for_all(worst))


def _tally_calls(
    chunk: Chunk, cells: IntArray, shape: tuple[int, int], model: str, classes: int
) -> FloatArray:
    actual, said = chunk.label.astype(np.int32), chunk.predictions[model].astype(np.int32)
    outcome = np.where(said == ABSTAINED, UNANSWERED, actual != said)
    wrong = np.flatnonzero(outcome == MISSED)
    weight = None if chunk.weight is None else chunk.weight[wrong]
    sums = by_cell(cells, shape, actual * 4 + outcome, 4 * classes, chunk.weight).reshape(*shape, classes, 4)
    sums[..., WRONGLY_GIVEN] = by_cell(cells[wrong], shape, said[wrong], classes, weight)
    return sums


def _tally_scores(
    chunk: Chunk,
    cells: IntArray,
    shape: tuple[int, int],
    model: str,
    sign: int,
    top_k: int | None,
    is_probability: bool,
) -> tuple[FloatArray, list[float]]:
    """Also the least score, in a list so that chunks' add up."""
    scores = chunk.scores[model]
    own = scores[chunk.label, np.arange(len(chunk))]
    # Weight, in the top, surprise, squared error, and certain but wrong.
    columns = np.zeros((5, len(chunk)))
    columns[0] = 1
    if top_k:
        ahead = np.zeros(len(chunk), np.int16)
        for index, other in enumerate(scores):
            # As in scikit-learn, the later class takes a tie.
            ahead += (other < own if sign > 0 else other > own) | ((other == own) & (chunk.label < index))
        columns[1] = ahead < top_k
    if is_probability:
        given = own.astype(float)
        columns[2], columns[4] = -np.log(np.where(given > 0, given, 1)), given == 0
        for rows in cache_sized(len(chunk), 4096):
            errors = scores[:, rows].astype(float)
            errors[chunk.label[rows], np.arange(errors.shape[1])] -= 1
            columns[3, rows] = np.einsum("ci,ci->i", errors, errors)
    if chunk.weight is not None:
        columns *= chunk.weight
    sums = [np.bincount(cells, values, shape[0] * shape[1]).reshape(shape) for values in columns]
    return np.stack(sums, axis=-1), [float(scores.min())]
