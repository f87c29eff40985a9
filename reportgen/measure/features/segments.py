"""Weak segments: found in one half of the headline dataset, and confirmed and measured in the other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import add
from typing import NamedTuple

import numpy as np

from reportgen.columns.chunk import Chunk, Feature
from reportgen.measure.cases import Cases
from reportgen.measure.dataset_rows import DatasetRows
from reportgen.measure.engine import measure
from reportgen.measure.features.conditions import Bins, meets
from reportgen.measure.features.outputs import Outputs
from reportgen.measure.fields import Fields
from reportgen.measure.groups.grouping import Grouping, pool_small
from reportgen.measure.plan import Plan
from reportgen.measure.reshape import join, take
from reportgen.measure.tasks.evaluator import Evaluator
from reportgen.results.groups import REST
from reportgen.results.segments import Condition, Segment, SegmentSearch
from reportgen.stats.arrays import FloatArray, IntArray, scramble
from reportgen.stats.intervals import Likelihood, z_for
from reportgen.stats.segment_search import Column, Outcomes, Yardstick, find_segments

MOST_SEGMENTS = 3
MARGIN = 0.05
MOST_SEARCHED = 100_000
"""Of more rows than this, the search takes a sample. With two classes, it takes half as many of each."""
SHARES = np.array([0.01, *np.arange(1, 32) / 32, 0.99])
SLACK = 1 / 128
_HELD_OUT = "\0held out"
"""Its name among a chunk's slices, which no column can have."""


def measure_segments(evaluator: Evaluator, rows: DatasetRows, beside: Sequence[Grouping]) -> Fields:
    """`beside` are the dataset's other groupings, to which the segments give way."""
    plan, cases = evaluator.plan, rows.labelled
    if cases is None:
        return {}
    outputs, workers = Outputs.of(plan), cases.workers
    search = SegmentSearch(
        columns=list(plan.inputs.features),
        skipped=plan.inputs.skipped_features,
        metric=outputs.metric,
        margin=plan.spec.margins.get(outputs.metric, MARGIN),
    )
    if plan.spec.multi_label:
        return {"segment_search": search.model_copy(update={"columns": []})}
    cases = _in_halves(rows, cases, plan)
    sample = _sample_of(cases, outputs.is_ranking)
    find = partial(_search, features=plan.inputs.features, outputs=outputs, fewest=plan.spec.min_slice_rows)
    [found] = workers.collect(find, [sample])
    if np.isfinite(found.most_shortfall):
        search.most_shortfall = max(found.most_shortfall, 0)

    labelled_only = [Grouping(each.count, each.of_labelled, each.of_labelled) for each in beside]
    trial = _Trial(
        evaluator,
        replace(rows, labelled=cases, everyone=cases),
        labelled_only,
        found.outputs,
        search.margin,
        z_for(plan.confidence, len(found.candidates)),
    )
    candidates, segments = found.candidates, []
    # A segment's figures leave out the earlier ones, so they are measured anew once any of those is dropped.
    while len(segments := trial.confirmed(candidates)) < len(candidates):
        # A later one may have left too small a rest to confirm the first.
        candidates = [segment.conditions for segment in segments] or candidates[:-1][:1]
    return {"segments": segments, "segment_search": search}


def _in_halves(rows: DatasetRows, cases: Cases, plan: Plan) -> Cases:
    """The labelled cases, half of them marked as held out."""
    workers = cases.workers
    if cases.clusters or not workers.collect(_is_counted, cases.chunks[:1])[0]:
        halve = partial(_halved, is_repeated=cases.repeats > 1)
        return replace(cases, chunks=workers.map(halve, cases.chunks, cases.buckets))
    seeds = [(plan.resampler.seed, place) for place in range(len(rows.table.chunks))]
    halved = rows.with_chunks(workers.map(_with_counts_halved, rows.table.chunks, seeds), plan).labelled
    assert halved
    return halved


def _is_counted(chunk: Chunk) -> bool:
    return chunk.count is not None


def _with_counts_halved(chunk: Chunk, seed: tuple[int, int]) -> Chunk:
    """A row that stands for many cases has some in each half."""
    assert chunk.count is not None
    held_out = np.random.default_rng(seed).binomial(chunk.count.astype(np.int64), 0.5)
    counts = np.concatenate([chunk.count - held_out, held_out]).astype(float)
    half, places = np.divmod(np.flatnonzero(counts), len(chunk))
    both = take(chunk, places)
    return replace(both, count=counts[counts > 0], slices={**both.slices, _HELD_OUT: half.astype(np.int8)})


def _halved(chunk: Chunk, buckets: IntArray, is_repeated: bool) -> Chunk:
    """A cluster stays whole, and so do the repeats of a case."""
    units = buckets.astype(np.uint64)
    if is_repeated and chunk.cluster is None:
        units = np.zeros(len(chunk), np.uint64)
        for values in chunk.features.values() if chunk.case is None else [chunk.case]:
            units = scramble(units ^ np.asarray(values, float).view(np.uint64))
    return replace(chunk, slices={**chunk.slices, _HELD_OUT: (units % 2).astype(np.int8)})


def _sample_of(cases: Cases, by_class: bool) -> list[Chunk]:
    """The searched rows, where they lie, weighted to stand for the whole half."""
    lengths = cases.workers.collect(len, cases.chunks)
    most = MOST_SEARCHED / 2 if by_class else MOST_SEARCHED * cases.class_rows / cases.rows
    halves = cases.class_rows * sum(lengths) / cases.rows / 2
    shares = np.minimum(np.maximum(most, 1) / np.maximum(halves, 1), 1)
    starts = np.cumsum([0, *lengths[:-1]]).tolist()
    return cases.workers.map(partial(_sampled, shares=shares), cases.chunks, starts)


def _sampled(chunk: Chunk, start: int, shares: FloatArray) -> Chunk:
    luck = scramble(np.arange(start, start + len(chunk), dtype=np.uint64)) / 2.0**64
    sample = take(chunk, np.flatnonzero((chunk.slices[_HELD_OUT] == 0) & (luck <= shares[chunk.label])))
    return replace(sample, weight=(1 if sample.weight is None else sample.weight) / shares[sample.label])


class _Searched(NamedTuple):
    candidates: list[list[Condition]]
    most_shortfall: float
    outputs: Outputs


def _search(
    parts: Sequence[Chunk], features: Mapping[str, Feature], outputs: Outputs, fewest: int
) -> _Searched:
    sample = join(parts)
    if not len(sample) or not features:
        return _Searched([], np.nan, outputs)
    outputs = outputs.fitted(sample)
    bins = [Bins.of(column, feature, sample, SHARES, SLACK) for column, feature in features.items()]
    cases = np.ones(len(sample)) if sample.count is None else sample.count
    found = find_segments(
        [Column(each(sample), each.count, each.is_ordered) for each in bins],
        Outcomes(outputs.outcome(sample), outputs.level(sample), outputs.weight(sample), cases),
        outputs.is_ranking,
        MOST_SEGMENTS,
    )
    candidates = [
        [bins[place].condition(is_in, sample, fewest) for place, is_in in each.items()]
        for each in found.segments
    ]
    return _Searched(candidates, found.most_shortfall, outputs)


@dataclass(frozen=True)
class _FirstMet:
    """The first segment that a row is in, or else one past the last."""

    segments: list[list[Condition]]
    features: Mapping[str, Feature]

    def __call__(self, chunk: Chunk) -> IntArray:
        are_met = [meets(chunk, conditions, self.features) for conditions in self.segments]
        return np.select(are_met, range(len(are_met)), len(are_met))

    def held_out(self, chunk: Chunk) -> IntArray:
        """The same, but the searched half is a further group."""
        return np.where(chunk.slices[_HELD_OUT], self(chunk), len(self.segments) + 1)


@dataclass(frozen=True)
class _Trial:
    evaluator: Evaluator
    rows: DatasetRows
    beside: Sequence[Grouping]
    outputs: Outputs
    margin: float
    z: float

    def confirmed(self, candidates: list[list[Condition]]) -> list[Segment]:
        """Those that the held-out rows show to be below both the rest and their promise."""
        plan, rows, count = self.evaluator.plan, self.rows, len(candidates)
        if not count:
            return []
        first_met = _FirstMet(candidates, plan.inputs.features)
        pooling = pool_small(rows, first_met.held_out, count + 2, beside=self.beside)
        if count not in pooling.values:
            return []
        measured = measure(self.evaluator, rows, pooling.grouping, [self.outputs.metric])
        estimate = measured.estimate(self.outputs.metric)
        figures, rest = estimate.interval, pooling.values.index(count)
        tally = self.outputs.tally(rows.everyone, pooling.grouping)
        yardstick = Yardstick(self.outputs.is_ranking, tally + tally[rest])
        below_promise, rest_share = yardstick.below_promise(tally)
        promised = figures.value + below_promise

        level_z = z_for(plan.confidence)
        below_rest = Likelihood(estimate.metric.bounds, level_z).z_of_excess(figures[[rest]], figures)
        is_weak = (
            (below_rest >= self.z)
            & (below_promise * np.sqrt(rest_share) >= figures.above * self.z / level_z)
            & (np.minimum(promised, figures.value[rest]) - figures.value >= self.margin)
        )
        sizes = rows.everyone.workers.total(partial(_sizes, first_met=first_met), add, rows.everyone.chunks)
        names = [" and ".join(condition.words for condition in conditions) for conditions in candidates]
        keys = [names[value] if value < count else REST for value in pooling.values]
        shown = list(plan.row_maker.rows([estimate], keys, dataset=rows.name, model=self.outputs.model))
        return [
            Segment(
                name=names[value],
                conditions=candidates[value],
                rows=round(sizes[value] / rows.repeats),
                held_out_rows=round(measured.class_rows[group].sum()),
                own=shown[group],
                rest=shown[rest],
                promised=min(float(promised[group]), 1),
            )
            for group, value in enumerate(pooling.values)
            if value < count and is_weak[group]
        ]


def _sizes(chunk: Chunk, first_met: _FirstMet) -> IntArray:
    return np.bincount(first_met(chunk), chunk.count, len(first_met.segments) + 1)
