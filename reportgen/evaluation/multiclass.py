"""Every figure of a model of three or more classes on one dataset or slice."""

from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.data.chunk import Chunk
from reportgen.evaluation.bins import bin_ranking, bins_of
from reportgen.evaluation.cases import BRIEF, Cases
from reportgen.evaluation.figures import (
    NO_PROBABILITIES,
    NO_SCORES,
    NOT_A_SIMPLE_SAMPLE,
    Figure,
    measured,
    undefined,
)
from reportgen.evaluation.measure import Measure, Reference
from reportgen.evaluation.ordering import Questions, order_scores
from reportgen.evaluation.plan import Plan
from reportgen.evaluation.target import Target
from reportgen.stats.arrays import FloatArray, IntArray, ratio, tally
from reportgen.stats.class_smoothing import ClassSmoother
from reportgen.stats.classical import Inference
from reportgen.stats.metrics import MULTICLASS, PER_CLASS
from reportgen.stats.multiclass import ClassAucs, one_against_rest
from reportgen.stats.ranking import roc_auc
from reportgen.stats.smoothing import RANKING_MASS, binned_steps, ranking_shifts
from reportgen.stats.staircase import Points

AUC = PER_CLASS["roc_auc"]


@dataclass
class ClassMeasure(Measure):
    """With what the confusion matrix and the ROC curves are drawn from."""

    # (actual, predicted)
    confusion: FloatArray = field(default_factory=lambda: np.zeros((0, 0)))
    landmarks: dict[str, Points] = field(default_factory=dict)


def measure_classes(cases: Cases, plan: Plan, model: str) -> ClassMeasure:
    names = plan.inputs.classes
    smoother = ClassSmoother(plan.smoother(model, cases.unit_sizes), cases.class_weights)
    sums, confusion = cases.total(
        _tally_calls, model=model, bucket_count=cases.bucket_count, class_count=len(names)
    )
    observed, replicates = sums.sum(axis=0), plan.resampler.sums(sums)
    measure = ClassMeasure(confusion=confusion, right={None: observed[0]})

    each = smoother.counts_for_each_class(observed, replicates)
    values = {metric.id: metric.compute(each) for metric in PER_CLASS.of_kind("threshold")}
    for index, name in enumerate(names):
        measure.by_class[name] = [
            Figure(PER_CLASS[id], float(by_class[0, index]), by_class[1:, index])
            for id, by_class in values.items()
        ]
    measure.overall = measured(MULTICLASS.of_kind("threshold"), smoother.counts_for_all(observed, replicates))

    if model in plan.targets:
        measure.overall += measured(
            MULTICLASS.of_kind("ranking"), _rank_classes(cases, plan, model, smoother, measure)
        )
    else:
        measure.overall += undefined(MULTICLASS.of_kind("ranking"), NO_SCORES)
        for figures in measure.by_class.values():
            figures += undefined([AUC], NO_SCORES)
    plain = measured(MULTICLASS.of_kind("threshold"), one_against_rest(*np.moveaxis(replicates, 1, 0)))
    unsmoothed = {figure.metric.id: figure.replicates for figure in plain}
    measure.overall = [
        _as_average(figure, measure, smoother, unsmoothed.get(figure.metric.id)) for figure in measure.overall
    ]
    measure.overall += _log_loss(cases, plan, model, smoother)

    note = None if cases.is_simple_sample else NOT_A_SIMPLE_SAMPLE
    for metric in MULTICLASS.of_kind("classical"):
        found = Inference() if note else metric.compute(one_against_rest(*observed), plan.confidence)
        measure.references.append(Reference(metric, found, note=note))
    return measure


def _as_average(
    figure: Figure, measure: Measure, smoother: ClassSmoother, unsmoothed: FloatArray | None
) -> Figure:
    """Corrects a mean over classes for the classes' small samples, and says if it leaves some out."""
    if figure.metric.mean_of is None or figure.replicates is None or np.isnan(figure.value):
        return figure
    parts = [
        f for figures in measure.by_class.values() for f in figures if f.metric.id == figure.metric.mean_of
    ]
    covered = sum(np.isfinite(part.value) for part in parts)
    return figure._replace(
        replicates=smoother.corrected_mean(figure.value, figure.replicates, unsmoothed),
        note=f"the mean over {covered} of {len(parts)} classes" if covered < len(parts) else None,
    )


def _tally_calls(
    chunk: Chunk, buckets: IntArray, model: str, bucket_count: int, class_count: int
) -> tuple[FloatArray, FloatArray]:
    """(bucket, right or missed or wrongly given, class), and the confusion matrix."""
    actual, predicted = chunk.label, chunk.predictions[model]
    by_outcome = [
        tally(buckets * 2 + (actual != predicted), 2 * bucket_count, classes, class_count, chunk.weight)
        for classes in (actual, predicted)
    ]
    sums = np.stack([by_outcome[0][::2], by_outcome[0][1::2], by_outcome[1][1::2]], axis=1)
    return sums, tally(actual, class_count, predicted, class_count, chunk.weight)


def _rank_classes(
    cases: Cases, plan: Plan, model: str, smoother: ClassSmoother, measure: ClassMeasure
) -> ClassAucs:
    """Adds each class's AUC to the measure, and returns the AUCs that the averages are made of."""
    names = plan.inputs.classes
    aucs = ClassAucs(*np.full((2, 1 + plan.resampler.resamples, len(names)), np.nan))
    questions = Questions([AUC], {}, BRIEF.landmarks)
    equalising = np.nan_to_num(ratio(1, cases.class_weights))
    class_sums = cases.total(_tally_classes, bucket_count=cases.bucket_count, class_count=len(names))
    class_growth = plan.resampler.sums(class_sums) * equalising
    for index, name in enumerate(names):
        target = replace(plan.targets[model], positive=index)
        if not target.class_rows(cases).all():
            measure.by_class[name].append(Figure(AUC, np.nan))
            continue
        order, _ = order_scores(cases, target, questions)
        value, measure.landmarks[name] = order.values[AUC.id], order.landmarks
        pseudo = plan.smoother(model, target.unit_sizes(cases), 1, index).pseudo_rows(RANKING_MASS)
        # An error lowers two classes' AUCs, so their mean takes half the share.
        shared = plan.smoother(model, np.ones(2), 2, index).pseudo_rows(
            RANKING_MASS * smoother.shares[index] / 2
        )
        bins = bin_ranking(cases, target, order.landmarks)
        shifts = ranking_shifts(
            *bins, [AUC], plan.resampler, [pseudo, shared * target.unit_sizes(cases)[:, None]]
        )
        measure.by_class[name].append(Figure(AUC, value, value + shifts[:, 0, 0].astype(float)))
        aucs.against_rest[:, index] = value + np.append(0, shifts[:, 1, 0])

        # With every class given the same weight, the AUC against the rest is the mean AUC against each.
        target = replace(target, class_factors=equalising)
        bins = bin_ranking(cases, target, order.landmarks)
        shifts = ranking_shifts(*bins, [AUC], plan.resampler, [shared * target.unit_sizes(cases)[:, None]])
        drift = _drift(cases, target, order.landmarks, class_growth)
        value = order_scores(cases, target, questions)[0].values[AUC.id]
        aucs.against_each[:, index] = value + np.append(0, shifts[:, 0, 0] - drift)
    return aucs


def _drift(cases: Cases, target: Target, landmarks: Points, class_growth: FloatArray) -> FloatArray:
    """How far each replicate's AUC moves only because its classes no longer weigh quite the same."""
    by_class = cases.total(
        _tally_bins_by_class, target=target, edges=landmarks.last[1:], class_count=len(cases.class_rows)
    )
    others = np.setdiff1d(np.flatnonzero(cases.class_rows), target.positive)
    pairs = np.stack(np.broadcast_arrays(by_class[others], by_class[target.positive]), axis=1)
    aucs = roc_auc(binned_steps(pairs, np.zeros((len(others), 2, 2)), np.zeros(pairs.shape[-1], bool)))
    weights = np.zeros((len(cases.class_rows), 2))
    weights[others] = np.column_stack([aucs, np.ones(len(others))])
    return ratio(*(class_growth @ weights).T) - aucs.mean()


def _tally_classes(chunk: Chunk, buckets: IntArray, bucket_count: int, class_count: int) -> FloatArray:
    return tally(buckets, bucket_count, chunk.label, class_count, chunk.weight)


def _tally_bins_by_class(
    chunk: Chunk, _: IntArray, target: Target, edges: FloatArray, class_count: int
) -> FloatArray:
    return tally(chunk.label, class_count, bins_of(chunk, target, edges), len(edges), chunk.weight)


def _log_loss(cases: Cases, plan: Plan, model: str, smoother: ClassSmoother) -> list[Figure]:
    metrics = MULTICLASS.of_kind("probability")
    if model not in plan.inputs.probability_models:
        return undefined(metrics, NO_PROBABILITIES if model in plan.targets else NO_SCORES)
    sums, least = cases.total(_tally_surprise, model=model, bucket_count=cases.bucket_count)
    if np.isinf(sums).any():
        return [Figure(metric, np.nan) for metric in metrics]
    worst = -np.log(max(min(least), 1 / (cases.rows + len(cases.class_rows))))
    replicates = plan.resampler.sums(sums) + smoother.pseudo_losses(worst)
    surprise, total = np.vstack([sums.sum(axis=0), replicates]).T
    losses = [(metric, metric.compute(surprise, total)) for metric in metrics]
    return [Figure(metric, float(values[0]), values[1:]) for metric, values in losses]


def _tally_surprise(
    chunk: Chunk, buckets: IntArray, model: str, bucket_count: int
) -> tuple[FloatArray, list[float]]:
    """(bucket, surprise or weight), and the least probability, in a list so that chunks' add up."""
    scores = chunk.scores[model]
    weight = np.ones(len(chunk)) if chunk.weight is None else chunk.weight
    with np.errstate(divide="ignore"):
        surprise = -np.log(scores[chunk.label, np.arange(len(chunk))].astype(float))
    sums = [np.bincount(buckets, values, bucket_count) for values in (surprise * weight, weight)]
    return np.column_stack(sums), [float(scores.min())]
