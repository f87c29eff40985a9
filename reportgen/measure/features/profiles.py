"""The features' sums by bin in each period and dataset, from which shifts and changes of mix are judged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen.columns.chunk import UNDATED, Chunk, Feature
from reportgen.columns.copies import has_label
from reportgen.measure.cases import add
from reportgen.measure.dataset_rows import DatasetRows
from reportgen.measure.features.conditions import Bins
from reportgen.measure.features.outputs import Outputs
from reportgen.measure.fields import Fields
from reportgen.measure.groups.grouping import GroupOf, Recoded, as_one
from reportgen.measure.plan import Plan
from reportgen.measure.reshape import join, take
from reportgen.measure.time.period_calendar import periods_between
from reportgen.results.profiles import FeatureBins, InputProfile
from reportgen.stats.arrays import FloatArray, IntArray, ratio
from reportgen.stats.input_shift import BINS, influence_on_auc, influence_on_recalls

SAMPLE = 50_000
BLUR = 4
"""Stored sums of influence are rounded to this many times the largest that any row has, to hide each."""


def measure_profiles(plan: Plan, datasets: Mapping[str, DatasetRows]) -> Fields:
    """Of the headline dataset's periods, and of the datasets that it is set against.

    Only a stored run's profile is published. Dates are left out, since they move by their nature.
    """
    spec = plan.spec
    features = {column: each for column, each in plan.inputs.features.items() if each.kind != "date"}
    rows, baseline = datasets.get(str(spec.headline.dataset)), spec.time and spec.time.baseline
    others = [name for name in datasets if spec.datasets[name].role == "train" or name == baseline]
    if not (features and rows and (rows.table.dates or others or spec.history)):
        return {}
    periods = []
    if spec.time and rows.table.dates:
        periods = periods_between(*rows.table.dates, str(spec.time.column), spec.time.by)
    workers = rows.everyone.workers
    step = sum(workers.collect(len, rows.table.chunks)) // SAMPLE + 1
    sample = workers.map(partial(_thinned, step=step), rows.table.chunks)
    outputs = None if spec.multi_label else Outputs.of(plan)
    fit = partial(_Profiler.fitted, features=features, outputs=outputs, fewest=rows.fewest * rows.repeats)
    [profiler] = workers.collect(fit, [sample])

    profiles = {name: profiler.profiles(datasets[name], as_one, 1)[0] for name in others}
    if periods:
        starts = np.array([period.start for period in periods], "datetime64[D]").astype(int)
        by_period = profiler.profiles(rows, partial(_period_of, starts=starts), len(periods) + 1)
        profiles |= {period.key: each for period, each in zip(periods, by_period, strict=False)}
    is_stored = bool(spec.history) and not periods
    if others or is_stored:
        profiles[rows.name] = profiler.profiles(rows, as_one, 1, is_stored)[0]
    return {"input_profiles": profiles, "input_profile": profiles[rows.name] if is_stored else None}


@dataclass(frozen=True)
class _Profiler:
    bins: list[FeatureBins]
    bin_of: dict[str, GroupOf]
    # None if no figure is followed.
    outputs: Outputs | None

    @classmethod
    def fitted(
        cls, parts: Sequence[Chunk], features: Mapping[str, Feature], outputs: Outputs | None, fewest: int
    ) -> "_Profiler":
        """With bins to suit a sample. It names no value that has too few rows."""
        sample, bins = join(parts), []
        cases = len(sample) if sample.count is None else sample.count.sum()
        count = int(np.clip(cases // fewest, 1, BINS))
        bin_of: dict[str, GroupOf] = {}
        for column, feature in features.items():
            bin_of[column] = own = Bins.of(
                column, feature, sample, np.arange(1, count) / count, 1 / (8 * BINS)
            )
            if own.is_ordered:
                bins.append(FeatureBins(column=column, edges=own.edges.tolist()))
                continue
            sizes = np.bincount(own(sample), sample.count, own.count)
            named = np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes >= fewest), BINS)]
            places = np.full(own.count, len(named))
            places[named] = np.arange(len(named))
            bin_of[column] = Recoded(own, places)
            bins.append(FeatureBins(column=column, values=[feature.values[code] for code in named]))
        labelled = take(sample, np.flatnonzero(has_label(sample)))
        return cls(bins, bin_of, outputs.fitted(labelled) if outputs and len(labelled) else None)

    def profiles(
        self, rows: DatasetRows, group_of: GroupOf, count: int, is_stored: bool = False
    ) -> list[InputProfile]:
        """One for each group."""
        workers, chunks = rows.everyone.workers, rows.table.chunks
        present = workers.collect(_features_of, chunks[:1])[0]
        own = replace(self, bins=[each for each in self.bins if each.column in present])
        figures: FloatArray = np.full(count, np.nan)
        influence: FloatArray = np.zeros((count, 1, 1))
        if self.outputs:
            tally = workers.total(partial(own._tally, group_of=group_of, count=count), add, chunks)
            figures, influence = (influence_on_auc if self.outputs.is_ranking else influence_on_recalls)(
                tally
            )
        totals, *sums = workers.total(partial(own._sums, group_of=group_of, influence=influence), add, chunks)
        weights, squares, labelled, spread = totals
        if is_stored and (unit := BLUR * np.abs(influence).max() * max(workers.collect(_heaviest, chunks))):
            for each in sums:
                each[2] = np.round(each[2] / unit) * unit
        sizes, variances = ratio(weights**2, squares * rows.repeats), ratio(spread * rows.repeats, labelled)
        return [
            InputProfile.model_construct(
                bins=own.bins,
                weights=[each[0, group].round(3).tolist() for each in sums],
                size=float(np.nan_to_num(sizes[group])),
                figure=float(figures[group]) if np.isfinite(figures[group]) else None,
                labelled=[each[1, group].round(3).tolist() for each in sums],
                influence=[each[2, group].round(3).tolist() for each in sums],
                variance=float(np.nan_to_num(variances[group])),
            )
            for group in range(count)
        ]

    def _cells(self, chunk: Chunk) -> tuple[IntArray, IntArray, FloatArray]:
        """Each row's class, its level (with many classes, whether it is right), and its labelled weight."""
        if not self.outputs:
            return as_one(chunk), as_one(chunk), np.zeros(len(chunk))
        level = self.outputs.level(chunk) if self.outputs.is_ranking else self.outputs.outcome(chunk)
        weight = self.outputs.weight(chunk) * has_label(chunk) * (1 if chunk.count is None else chunk.count)
        return chunk.label.clip(min=0).astype(np.intp), level, weight

    def _tally(self, chunk: Chunk, group_of: GroupOf, count: int) -> FloatArray:
        """(group, class, level)"""
        assert self.outputs
        shape = (count, self.outputs.classes, self.outputs.count if self.outputs.is_ranking else 2)
        label, level, weight = self._cells(chunk)
        cells = np.ravel_multi_index((group_of(chunk), label, level), shape)
        return np.bincount(cells, weight, np.prod(shape)).reshape(shape).astype(float)

    def _sums(self, chunk: Chunk, group_of: GroupOf, influence: FloatArray) -> tuple[FloatArray, ...]:
        """Totals by group; then for each feature (weight, labelled weight or influence, group, bin)."""
        groups, count = group_of(chunk).astype(np.intp), len(influence)
        label, level, labelled = self._cells(chunk)
        own = influence[groups, label, level] * labelled
        cases = np.ones(len(chunk)) if chunk.count is None else chunk.count
        weight = cases if chunk.weight is None else cases * chunk.weight
        totals = [
            np.bincount(groups, each, count) for each in (weight, weight**2 / cases, labelled, own**2 / cases)
        ]
        sums = []
        for bins in self.bins:
            size = len(bins.values) + 1 if bins.values is not None else len(bins.edges or ()) + 2
            cells = groups * size + self.bin_of[bins.column](chunk)
            by_cell = [np.bincount(cells, each, count * size) for each in (weight, labelled, own)]
            sums.append(np.reshape(by_cell, (3, count, size)))
        return np.array(totals), *sums


def _thinned(chunk: Chunk, step: int) -> Chunk:
    return take(chunk, np.arange(0, len(chunk), step))


def _heaviest(chunk: Chunk) -> float:
    return 1 if chunk.weight is None else float(chunk.weight.max(initial=0))


def _features_of(chunk: Chunk) -> list[str]:
    return list(chunk.features)


def _period_of(chunk: Chunk, starts: IntArray) -> IntArray:
    """Undated rows come after the last."""
    assert chunk.day is not None
    return np.where(chunk.day == UNDATED, len(starts), np.searchsorted(starts, chunk.day, "right") - 1)
