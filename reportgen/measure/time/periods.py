"""The periods of a time column: their figures, their changes, and how their scores have moved."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.judge.findings.over_time import got_worse
from reportgen.measure.dataset_rows import DatasetRows
from reportgen.measure.estimates import make_rows
from reportgen.measure.evaluators import Evaluator
from reportgen.measure.groups.breakdown import Breakdown, Parts, Sums
from reportgen.measure.groups.grouping import Coder, Grouping, Pooling, Recoded, pool_small
from reportgen.measure.groups.slices import Slices
from reportgen.measure.measure import Keys, Measure, Part, group_differences
from reportgen.measure.plan import Plan
from reportgen.measure.time.score_drift import Scale, scale_of_groups
from reportgen.measure.time.timeline import (
    add_prevalence_effects,
    after_baseline,
    change_rows,
    in_baseline,
    settle,
)
from reportgen.results import Results
from reportgen.results.groups import BASELINE, PREVIOUS, SMALL
from reportgen.results.timeline import Period, Timeline
from reportgen.spec.period_names import EPOCH, period_name, read_period
from reportgen.stats.arrays import IntArray
from reportgen.stats.group_resampling import Together


@dataclass(frozen=True)
class _Days:
    first: int

    def __call__(self, chunk: Chunk) -> IntArray:
        assert chunk.day is not None
        return chunk.day - self.first


def add_periods(
    results: Results,
    evaluator: Evaluator,
    datasets: Mapping[str, DatasetRows],
    measures: Mapping[str, Mapping[str, Measure]],
    slices: Mapping[str, Slices],
) -> None:
    """`slices` are the headline dataset's."""
    plan, maker, headline = evaluator.plan, evaluator.plan.row_maker, results.headline
    rows = datasets[headline.dataset]
    timeline, pooling, keys = _timeline(rows, plan)
    results.timeline = timeline
    if not any(keys):
        return
    breakdown, members = Breakdown(rows, pooling.grouping, plan), in_baseline(timeline, keys)
    labelled = pooling.labelled_by_group / rows.repeats if rows.pending else None

    def contrast(model: str, sums: Sums, parts: Parts) -> None:
        other = timeline.baseline_dataset
        baseline = (
            measures[other][model] if other else breakdown.measure(sums, Together(members=members), labelled)
        )
        for part, own in parts.items():
            where = {"dataset": rows.name, "model": model, **part._asdict()}
            before = maker.with_limits(baseline.estimates(part)) if other or members.any() else []
            if not other:
                # A period's rows are set against those of an average period.
                before = [
                    e._replace(value=e.value / members.sum()) if e.metric.id == "rows" else e for e in before
                ]
            results.changes.extend(change_rows(timeline, keys, own, before, maker, paired=not other, **where))
            if model == headline.model and part in (Part(), Part(headline.threshold)):
                timeline.baseline += maker.rows(before, [BASELINE], **where)
        if model in plan.targets:
            _add_drift(results, breakdown, pooling.grouping, keys, datasets.get(other or ""), model)

    breakdown.add_rows(results, evaluator, keys, labelled, contrast)
    add_prevalence_effects(results)
    finding = got_worse(results)
    if finding and finding.answer == "yes" and members.any():
        since = keys.index(str(finding.details["since"]))
        later = np.array([key is not None for key in after_baseline(timeline, keys)]) & (
            np.arange(len(keys)) >= since
        )
        eras = Recoded(pooling.grouping.of_labelled, np.where(members, 0, np.where(later, 1, 2)))
        for each in slices.values():
            _add_slice_changes(results, evaluator, rows, each, eras, finding.subjects)


def _timeline(rows: DatasetRows, plan: Plan) -> tuple[Timeline, Pooling, Keys]:
    """Also each group's key."""
    time, cases = plan.spec.time, rows.everyone
    assert time
    ends = np.array(cases.workers.collect(_day_range, cases.chunks))
    first, last = (EPOCH + timedelta(int(day)) for day in (ends.min(), ends.max()))
    periods, day = [], first
    while True:
        name = period_name(day, time.by)
        span = read_period(name)
        assert span
        periods.append(Period(key=f"{time.column}={name}", start=str(span.start), end=str(span.end), rows=0))
        if span.end >= last:
            break
        day = span.end + timedelta(1)
    periods[-1].is_unfinished = last < span.end
    starts = np.array([period.start for period in periods], "datetime64[D]").astype(int)
    of_days = np.searchsorted(starts, np.arange(ends.min(), ends.max() + 1), "right").astype(np.int16) - 1
    pooling = pool_small(rows, Recoded(_Days(int(ends.min())), of_days), len(periods))

    every_key = [*(period.key for period in periods), f"{time.column}={SMALL}"]
    for index, period in enumerate(periods):
        period.rows = round(pooling.rows[index] / rows.repeats)
        if not period.rows:
            period.state = "empty"
        elif pooling.homes[index] != index:
            period.state, period.counted_in = "small", every_key[pooling.homes[index]]
        else:
            period.labelled_share = float(pooling.labelled[index] / pooling.rows[index])
            if pooling.labelled_homes[index] != index:
                period.counted_in = every_key[pooling.labelled_homes[index]]
    timeline = Timeline(column=time.column, by=time.by, periods=periods)
    settle(timeline, time.baseline, list(plan.spec.datasets))
    is_enough = cases.rows >= rows.fewest * rows.repeats
    return timeline, pooling, [every_key[value] if is_enough else None for value in pooling.values]


def _day_range(chunk: Chunk) -> tuple[int, int]:
    assert chunk.day is not None
    return int(chunk.day.min()), int(chunk.day.max())


def _add_drift(
    results: Results,
    breakdown: Breakdown,
    grouping: Grouping,
    keys: Keys,
    other: DatasetRows | None,
    model: str,
) -> None:
    timeline, plan, everyone = results.timeline, breakdown.plan, breakdown.everyone
    assert timeline
    members = in_baseline(timeline, keys)
    if other:
        scale = Scale.of(other.everyone, plan, model)
        baseline = scale.spread_of_all(other.everyone)
    elif members.any():
        scale = scale_of_groups(everyone.cases, plan, model, grouping.of_everyone, members)
        baseline = scale.spread(everyone, Together(members=members))
    else:
        return
    own, where = scale.spread(everyone), {"dataset": breakdown.rows.name, "model": model}
    figures = own.against(baseline, plan.confidence)
    results.changes += make_rows([figures], after_baseline(timeline, keys), versus=BASELINE, **where)
    by_key = {period.key: period for period in timeline.periods}
    places = [index for index, key in enumerate(keys) if key in by_key]
    later, earlier = (type(own)(*(values[side] for values in own)) for side in (places[1:], places[:-1]))
    figures = later.against(earlier, plan.confidence)
    results.changes += make_rows([figures], [keys[index] for index in places[1:]], versus=PREVIOUS, **where)
    if model == results.headline.model:
        timeline.baseline_tenths = baseline.shares[0].round(6).tolist()
        for index in places:
            by_key[str(keys[index])].tenths = own.shares[index].round(6).tolist()


@dataclass(frozen=True)
class _SliceInEra:
    slices: Coder
    eras: Coder

    def __call__(self, chunk: Chunk) -> IntArray:
        return self.slices(chunk) * 3 + self.eras(chunk)


def _add_slice_changes(
    results: Results, evaluator: Evaluator, rows: DatasetRows, slices: Slices, eras: Coder, metrics: list[str]
) -> None:
    """Eras are the baseline, the periods since it got worse, and the others."""
    assert results.timeline
    assert rows.labelled
    count, headline = len(slices.infos), results.headline
    rows, coder = (
        replace(rows, everyone=rows.labelled),
        _SliceInEra(slices.pooling.grouping.of_labelled, eras),
    )
    cells = np.arange(3 * count)
    pooling = pool_small(rows, coder, len(cells), margins=[cells // 3, cells % 3])
    is_shown = ((pooling.homes == cells) & (pooling.rows > 0)).reshape(count, 3)[:, :2].all(axis=1)
    breakdown = Breakdown(rows, Grouping(len(cells), coder, coder), evaluator.plan)
    measure, maker = breakdown.measure(breakdown.sums(evaluator, headline.model)), evaluator.plan.row_maker
    keys = [key if shown else None for key, shown in zip(slices.keys, is_shown, strict=True)]
    for part in {Part(): None, Part(headline.threshold if None not in measure.calls else None): None}:
        own = [estimate for estimate in measure.estimates(part) if estimate.metric.id in metrics]
        before, after = ([estimate.of_group(slice(era, None, 3)) for estimate in own] for era in (0, 1))
        found = group_differences(after, before, "(in the baseline)", paired=True)
        where = {"dataset": rows.name, "model": headline.model, "versus": BASELINE, **part._asdict()}
        results.timeline.slice_changes += maker.rows(found, keys, **where)
