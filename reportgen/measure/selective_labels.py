"""Finds labels whose arrival depends on a model's output, and sets aside those of unfinished periods."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import add
from typing import Literal, NamedTuple, Self

import numpy as np

from reportgen.columns.chunk import PENDING, UNDATED, Chunk
from reportgen.columns.copies import has_label
from reportgen.measure.cuts.caller import Caller
from reportgen.measure.dataset_rows import DatasetRows
from reportgen.measure.groups.grouping import GroupOf
from reportgen.measure.plan import Plan
from reportgen.measure.target import Target
from reportgen.measure.time.period_calendar import periods_between
from reportgen.results.trust import SelectiveLabels
from reportgen.spec.period_names import EPOCH
from reportgen.stats.arrays import FloatArray, IntArray, scramble
from reportgen.stats.intervals import z_for
from reportgen.stats.label_arrival import ShareGap, first_filling_up

LEAST_GAP = 0.05
CONFIDENCE = 0.995
"""About three standard errors for two looks. A false yes would stop checks from passing."""
FEWEST_FLAGGED = 30
"""A cut with fewer rows on one side says little, so the scores are split at their mean as well."""
FEWEST_A_DAY = 5
NEARLY_ALL = 0.95
OF_ONE_SIDE = (("npv", "tn", "fn"), ("precision", "tp", "fp"))
"""The metrics that look only at the rows that are not flagged, and only at those that are."""
BUCKETS = 1024

Cuts = Mapping[str, Mapping[str, float]]
"""As keys, by model and threshold."""


def settle_labels(
    datasets: Mapping[str, DatasetRows], plan: Plan, cuts: Mapping[str, Cuts]
) -> tuple[dict[str, DatasetRows], list[SelectiveLabels]]:
    """The datasets, with the labels of periods that are still filling up made pending, and what was found."""
    settled, records = dict(datasets), []
    for name, rows in datasets.items():
        if rows.pending and rows.labelled and (found := _selective_labels(rows, plan, cuts[name])):
            if found.pending_from:
                first = int(np.datetime64(found.pending_from).astype(int))
                chunks = rows.everyone.workers.map(partial(_pending_from, first=first), rows.table.chunks)
                settled[name] = rows.with_chunks(chunks, plan)
                found.set_aside = round((settled[name].pending - rows.pending) / rows.repeats)
            records.append(found)
    return settled, records


@dataclass(frozen=True)
class _Strata:
    """Days, or whole periods where days have few rows. Stratum 0 is for undated rows."""

    first_day: int
    of_days: IntArray
    # By period, its first stratum and its first day.
    starts: IntArray
    first_days: Sequence[str]

    @classmethod
    def of(cls, rows: DatasetRows, plan: Plan) -> Self:
        if not (plan.spec.time and rows.table.dates):
            return cls(0, np.zeros(0, int), np.zeros(0, int), [])
        first, last = rows.table.dates
        first_days = [
            max(each.start, str(first)) for each in periods_between(first, last, "", plan.spec.time.by)
        ]
        starts = (np.array(first_days, "datetime64[D]") - np.datetime64(first)).astype(int)
        days = np.arange((last - first).days + 1)
        is_daily = rows.everyone.rows >= FEWEST_A_DAY * len(days)
        of_days = days + 1 if is_daily else np.searchsorted(starts, days, "right")
        return cls((first - EPOCH).days, of_days, of_days[starts], first_days)

    @property
    def count(self) -> int:
        return int(self.of_days.max(initial=0)) + 1

    def __call__(self, chunk: Chunk) -> IntArray:
        if chunk.day is None or not len(self.of_days):
            return np.zeros(len(chunk), np.intp)
        places = chunk.day.astype(np.intp) - self.first_day
        return np.where(chunk.day == UNDATED, 0, self.of_days.take(places, mode="clip"))


class _Split(NamedTuple):
    """The rows for which `output` gives `code`, against the rest."""

    among: Literal["flagged", "high_scores", "called", "confident"]
    output: GroupOf
    code: int
    gap: ShareGap
    model: str
    threshold: str | None = None


def _selective_labels(rows: DatasetRows, plan: Plan, cuts: Cuts) -> SelectiveLabels | None:
    strata = _Strata.of(rows, plan)
    headline = plan.spec.headline
    models = sorted(plan.spec.models, key=lambda model: model != headline.model)
    splits = [split for model in models for split in _splits(rows, plan, model, cuts, strata)]
    labelled = np.flatnonzero(_by_period(splits[0].gap, strata)[..., 1].any(axis=1))
    spans = [slice(None)]
    if len(labelled) > 1:
        spans.append(slice(strata.starts[labelled[2 * len(labelled) // 3]], None))
    z = z_for(CONFIDENCE, 2 * len(splits))
    looks = [(split, span) for span in spans for split in splits]
    found = [(split, span) for split, span in looks if _depends(rows, strata, split, span, z)]
    if not found:
        return None
    split, span = max(found, key=lambda look: (look[1] == spans[0], abs(look[0].gap[look[1]].value)))

    filling = _first_filling_up(split.gap, strata, labelled)
    kept = slice(None if filling is None else strata.starts[filling])
    # Once dependence is established, the periods that have filled up must show that they are free of it.
    is_biased = filling is None or not all(abs(each.gap[kept].value) < LEAST_GAP for each, _ in found)
    pending_from = None
    if filling is not None and plan.spec.time and plan.spec.time.labels_after is None:
        pending_from = strata.first_days[filling]
    rest_share, share = np.nan_to_num(split.gap[span].shares).tolist()
    is_complete = np.zeros(2, bool)
    if splits[0].among == "flagged" and splits[0].threshold in (None, headline.threshold):
        is_complete = splits[0].gap[kept].shares >= NEARLY_ALL
    return SelectiveLabels(
        dataset=rows.name,
        among=split.among,
        model=None if split.model == headline.model else split.model,
        threshold=None if split.threshold == headline.threshold else split.threshold,
        class_name=plan.inputs.classes[split.code] if split.among == "called" else None,
        share=share,
        rest_share=rest_share,
        is_recent=span != spans[0],
        pending_from=pending_from,
        is_biased=is_biased,
        unbiased_metrics=[metric for side in np.flatnonzero(is_complete) for metric in OF_ONE_SIDE[side]],
    )


def _first_filling_up(gap: ShareGap, strata: _Strata, labelled: IntArray) -> int | None:
    """The place of that period, if there is one. `labelled` are the places of those with any label."""
    if len(labelled) < 2:
        return None
    first, last = int(labelled[0]), int(labelled[-1])
    filling = first + first_filling_up(_by_period(gap, strata)[first : last + 1])
    return filling if filling <= last else None


def _by_period(gap: ShareGap, strata: _Strata) -> FloatArray:
    return np.add.reduceat(gap.weights, strata.starts)


def _depends(rows: DatasetRows, strata: _Strata, split: _Split, span: slice, z: float) -> bool:
    gap = split.gap[span]
    if not (abs(gap.value) >= LEAST_GAP and gap.z >= z * np.sqrt(rows.repeats)):
        return False
    if not rows.everyone.clusters:
        return True
    influence = np.zeros_like(split.gap.weights)
    influence[span] = gap.influence
    add_up = partial(_by_bucket, strata=strata, output=split.output, code=split.code, influence=influence)
    sums, sizes = rows.everyone.workers.total(add_up, add, rows.table.chunks)
    freedom = np.count_nonzero(sizes) - 1
    if freedom < 1:
        return True
    variance = np.square(sums - gap.value * sizes / sizes.sum()).sum() * (freedom + 1) / freedom
    # Student's t from the normal quantile (Wallace 1959).
    t = np.sqrt(freedom * np.expm1(np.square(z * (8 * freedom + 3) / (8 * freedom + 1)) / freedom))
    return bool(abs(gap.value) >= t * np.sqrt(variance))


def _splits(rows: DatasetRows, plan: Plan, model: str, cuts: Cuts, strata: _Strata) -> Iterator[_Split]:
    """The rows that a model flags, at the headline's threshold first, or calls each of many classes.

    Where no cut tells much, its higher scores stand in for flags.
    """
    workers, target, classes = rows.everyone.workers, plan.targets.get(model), len(plan.inputs.classes)

    def gaps(output: GroupOf, count: int) -> list[ShareGap]:
        count_rows = partial(_tally, strata=strata, output=output, count=count)
        sums = workers.total(count_rows, add, rows.table.chunks)
        every = sums.sum(axis=2)
        return [ShareGap(*np.stack([every - own, own], axis=2)) for own in np.moveaxis(sums, 2, 0)]

    is_telling = False
    for threshold in _thresholds(rows, plan, model, cuts):
        called = partial(_called, caller=Caller.of(plan, model, threshold, cuts), classes=classes)
        by_class = gaps(called, classes + 1)[:-1]
        if plan.task.has_cuts:
            sides = by_class[1].weights.sum(axis=(0, 2))
            if threshold not in plan.logged:
                is_telling |= sides.min() / sides.sum() * rows.everyone.rows >= FEWEST_FLAGGED
            yield _Split("flagged", called, 1, by_class[1], model, threshold)
        else:
            yield from (_Split("called", called, code, gap, model) for code, gap in enumerate(by_class))
    if target and not is_telling:
        total, count = workers.total(partial(_sum_of_keys, target=target), add, rows.table.chunks)
        is_high = partial(_is_before, target=target, key=total / count)
        yield _Split(
            "high_scores" if plan.task.has_cuts else "confident", is_high, 1, gaps(is_high, 2)[1], model
        )


def _thresholds(rows: DatasetRows, plan: Plan, model: str, cuts: Cuts) -> Sequence[str | None]:
    """Those at which the model calls these rows. None stands for the classes that it predicts."""
    if plan.spec.multi_label and model in plan.targets:
        return []
    if model not in cuts:
        return [None]
    unlogged = plan.logged - rows.table.logged
    return sorted(
        cuts[model].keys() - unlogged, key=lambda name: (name != plan.spec.headline.threshold, name)
    )


def _called(chunk: Chunk, caller: Caller, classes: int) -> IntArray:
    """Abstentions come last. A case with several labels is flagged if any is."""
    return np.atleast_2d(caller(chunk)).max(axis=0).astype(np.intp) % (classes + 1)


def _is_before(chunk: Chunk, target: Target, key: float) -> IntArray:
    return (_best_keys(chunk, target) < key).astype(np.int8)


def _best_keys(chunk: Chunk, target: Target) -> FloatArray:
    return (target.sign * np.atleast_2d(chunk.scores[target.model])).min(axis=0)


def _sum_of_keys(chunk: Chunk, target: Target) -> FloatArray:
    weights = _weights(chunk)
    return np.array([_best_keys(chunk, target) @ weights, weights.sum()])


def _weights(chunk: Chunk, power: int = 1) -> FloatArray:
    weight = np.ones(len(chunk)) if chunk.weight is None else chunk.weight**power
    return weight if chunk.count is None else weight * chunk.count


def _tally(chunk: Chunk, strata: _Strata, output: GroupOf, count: int) -> FloatArray:
    """(weights or their squares, stratum, output, pending or labelled)"""
    cells = (strata(chunk) * count + output(chunk)) * 2 + has_label(chunk)
    sums = [np.bincount(cells, _weights(chunk, power), strata.count * count * 2) for power in (1, 2)]
    return np.reshape(sums, (2, strata.count, count, 2))


def _by_bucket(
    chunk: Chunk, strata: _Strata, output: GroupOf, code: int, influence: FloatArray
) -> FloatArray:
    """The influence of each bucket of clusters, and its weight."""
    assert chunk.cluster is not None
    own = influence[strata(chunk), (output(chunk) == code).astype(np.intp), has_label(chunk).astype(np.intp)]
    buckets, weight = (scramble(chunk.cluster) % BUCKETS).astype(np.intp), _weights(chunk)
    return np.array([np.bincount(buckets, values * weight, BUCKETS) for values in (own, own != 0)])


def _pending_from(chunk: Chunk, first: int) -> Chunk:
    assert chunk.day is not None
    return replace(chunk, label=np.where(chunk.day >= first, PENDING, chunk.label).astype(chunk.label.dtype))
