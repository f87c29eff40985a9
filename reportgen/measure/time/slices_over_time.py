"""Each slice in each period, so that a fall in one is seen though the whole hides it."""

from collections.abc import Iterator, Mapping

import numpy as np

from reportgen.measure.dataset_rows import DatasetRows
from reportgen.measure.engine import measure
from reportgen.measure.groups.grouping import Grouping
from reportgen.measure.groups.slices import Slices
from reportgen.measure.tasks.evaluator import Evaluator
from reportgen.measure.time.changes import cases_of, series_of, tracks_of
from reportgen.measure.time.followed import MOST_SLICES, checked_key, is_among, watched_keys
from reportgen.measure.time.period_calendar import Calendar
from reportgen.measure.time.slice_cells import cells_of, labelled_only
from reportgen.results.rows import Key, Row
from reportgen.results.timeline import Timeline, Track
from reportgen.spec.check_scope import names_slice
from reportgen.stats.arrays import IntArray
from reportgen.stats.intervals import Interval
from reportgen.stats.tasks import Task

MOST_CHECKED_SLICES = 150
# Slices are followed in this many of the baseline's periods and of the later ones, the newest of each.
MOST_IN_BASELINE, MOST_AFTER = 90, 120


def slice_tracks(
    evaluator: Evaluator,
    rows: DatasetRows,
    calendar: Calendar,
    slices: Mapping[str, Slices],
    earlier: Mapping[Key, Row],
) -> Iterator[Track]:
    """Of the slices that checks name, and of the largest others. `earlier` are a baseline dataset's rows."""
    spec, task, timeline = evaluator.plan.spec, evaluator.plan.task, calendar.timeline
    checks = [check for check in spec.checks if check.period and check.slice]
    has_later = any(period.state == "judged" and period.is_after_baseline for period in timeline.periods)
    sizes = {
        info.key: int(each.pooling.rows[value]) if value < len(each.pooling.rows) else 0
        for name, each in slices.items()
        if has_later and len(spec.slicings[name]) == 1 and len(each.infos) > 1
        for info, value in zip(each.infos, each.pooling.values, strict=True)
    }
    largest = set(sorted(sizes, key=sizes.__getitem__, reverse=True)[:MOST_SLICES])
    places = _followed_periods(timeline)
    for each in slices.values():
        named = {
            i: [check for check in checks if names_slice(check.slice, info)]
            for i, info in enumerate(each.infos)
        }
        checked = [group for group, own in named.items() if own][:MOST_CHECKED_SLICES]
        groups = sorted({*checked, *(i for i, info in enumerate(each.infos) if info.key in largest)})
        groups = groups if len(groups) <= MOST_CHECKED_SLICES else checked
        if not groups or not len(places):
            continue
        wanted = watched_keys(spec, task) | {checked_key(c) for i in checked for c in named[i]}
        keys = [each.infos[group].key for group in groups]
        others = [other.pooling.grouping for other in slices.values() if other is not each]
        groupings = [each.pooling.grouping, calendar.pooling.grouping, *others]
        of_labelled = {key for key in wanted if _needs_labels(key, task)}
        views = [(labelled_only(rows, groupings), of_labelled)] if rows.labelled else []
        if wanted - of_labelled:
            views.append(((rows, groupings), wanted - of_labelled))
        for (some, beside), figures in views:
            cells = np.full((len(groups), len(timeline.periods)), -1)
            grouping, cells[:, places] = cells_of(some, beside, groups, calendar.groups[places].tolist())
            yield from _tracks(evaluator, some, timeline, grouping, cells, keys, figures, earlier)


def _needs_labels(key: Key, task: Task) -> bool:
    return task.metric(key.metric, key.class_name).needs_labels


def _tracks(
    evaluator: Evaluator,
    rows: DatasetRows,
    timeline: Timeline,
    grouping: Grouping,
    cells: IntArray,
    slices: list[str],
    wanted: set[Key],
    earlier: Mapping[Key, Row],
) -> Iterator[Track]:
    plan, measured = evaluator.plan, measure(evaluator, rows, grouping, {key.metric for key in wanted})
    for model in sorted({key.model for key in wanted}):
        figures = measured.figures(model)
        for part in figures.parts():
            like = Key("", rows.name, model, part.threshold, class_name=part.class_name)
            own = [e for e in figures.estimates(part) if is_among(like._replace(metric=e.metric.id), wanted)]
            for estimate in plan.row_maker.with_limits(own):
                by_cell = Interval(
                    *(np.where(cells < 0, np.nan, end[cells]) for end in vars(estimate.interval).values())
                )
                series = series_of(
                    timeline, by_cell, cases_of(measured, [estimate])[0][cells], plan.confidence
                )
                keys = [like._replace(metric=estimate.metric.id, slice=key) for key in slices]
                yield from tracks_of(timeline, series, keys, earlier)


def _followed_periods(timeline: Timeline) -> list[int]:
    shown = [(index, period) for index, period in enumerate(timeline.periods) if period.is_shown]
    baseline = [index for index, period in shown if period.in_baseline]
    later = [index for index, period in shown if period.is_after_baseline]
    return baseline[-MOST_IN_BASELINE:] + later[-MOST_AFTER:]
