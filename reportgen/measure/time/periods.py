"""The figures of a time column's periods, their changes, and how their scores have moved."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.measure.dataset_rows import DatasetRows
from reportgen.measure.engine import Measured, measure
from reportgen.measure.estimates import Estimate
from reportgen.measure.fields import Fields
from reportgen.measure.figures import Part
from reportgen.measure.groups.grouping import Grouping, Recoded
from reportgen.measure.groups.slices import Slices
from reportgen.measure.tasks.evaluator import Evaluator
from reportgen.measure.time.changes import Followed, cases_of, estimate_of, series_of, stacked
from reportgen.measure.time.followed import checked_key, is_among, watched_keys
from reportgen.measure.time.period_calendar import Calendar
from reportgen.measure.time.score_drift import Scale, scale_of_groups, shift_rows
from reportgen.measure.time.slices_over_time import slice_tracks
from reportgen.measure.time.timeline import add_prevalence_effects, stop_before_a_step_down, usual_periods
from reportgen.results.groups import BASELINE
from reportgen.results.intervals import intervals_of
from reportgen.results.rows import Key, Row, by_key
from reportgen.spec.baseline import baseline_days
from reportgen.stats.arrays import BoolArray, IntArray
from reportgen.stats.group_resampling import Together
from reportgen.stats.intervals import z_for
from reportgen.stats.metrics import Metric
from reportgen.stats.series import Excess, Series
from reportgen.stats.volume import data_age

MOST_DAYS = 100
"""Of the baseline's days, this many tell the spread between days well enough."""


def measure_periods(
    evaluator: Evaluator,
    datasets: Mapping[str, DatasetRows],
    calendar: Calendar,
    slices: Mapping[str, Slices],
    so_far: Sequence[Row],
) -> Fields:
    """`slices` are the headline dataset's, and `so_far` has the figures of every dataset."""
    plan, timeline = evaluator.plan, calendar.timeline
    rows = datasets[str(plan.spec.headline.dataset)]
    age = data_age(plan.inputs.as_of, rows.table.dates[1]) if rows.table.dates else None
    found = [Row(rows.name, model, metric="data_age", value=age) for model in plan.spec.models]
    if not any(calendar.keys):
        return {"timeline": timeline, "rows": found}

    earlier = by_key([row for row in so_far if row.dataset == timeline.baseline_dataset])
    periods, changes = _Periods(evaluator, rows, calendar, earlier), list[Row]()
    if not timeline.baseline_dataset and baseline_days(plan.spec)[1] is None:
        periods.shorten_baseline()
    for model, own_rows, parts in periods.measured.by_model(calendar.keys):
        found += own_rows
        changes += periods.changes(model, parts)
        if model in plan.targets:
            changes += periods.shifts(model, datasets.get(timeline.baseline_dataset or ""))
    timeline.tracks += slice_tracks(evaluator, rows, calendar, slices, earlier)

    headline = plan.spec.headline
    own = (r for r in (*found, *timeline.baseline) if r.model == headline.model and r.versus is None)
    at_the_cut = (r for r in own if r.class_name is None and r.threshold in (None, headline.threshold))
    add_prevalence_effects(timeline, {(str(row.slice), row.metric): row for row in at_the_cut})
    return {"timeline": timeline, "rows": found, "changes": changes}


@dataclass
class _Periods:
    evaluator: Evaluator
    rows: DatasetRows
    calendar: Calendar
    # The figures of the dataset that is the baseline, if one is.
    earlier: Mapping[Key, Row]

    def __post_init__(self) -> None:
        self.plan, self.timeline, pooling = self.evaluator.plan, self.calendar.timeline, self.calendar.pooling
        labelled = pooling.labelled_by_group / self.rows.repeats if self.rows.pending else None
        self.measured = measure(self.evaluator, self.rows, pooling.grouping, labelled_rows=labelled)
        checked = {checked_key(check) for check in self.plan.spec.checks if check.period}
        self.followed = watched_keys(self.plan.spec, self.plan.task) | checked

    def shorten_baseline(self) -> None:
        if usual_periods(self.timeline).sum() < 2:
            return
        headline = self.plan.spec.headline
        metric = self.plan.task.separation(headline.model in self.plan.targets)
        own = [self.calendar.by_period(self.measured.estimate(metric.id))]
        part = Part(headline.threshold if metric.kind == "threshold" else None)
        between_days = self._between_days(str(headline.model), part, own)
        stop_before_a_step_down(self.timeline, self._series(own), between_days, self.plan.confidence)

    def changes(self, model: str, parts: Mapping[Part, list[Estimate]]) -> Iterator[Row]:
        """Also gives the timeline the headline's baseline, and the tracks of what is followed."""
        headline, maker = self.plan.spec.headline, self.plan.row_maker
        pooled = (
            self.measured.figures(model, Together(members=self._members)) if self._members.any() else None
        )
        for part, estimates in parts.items():
            where = {"dataset": self.rows.name, "model": model, **part._asdict()}
            own = [self.calendar.by_period(each) for each in estimates if each.metric.kind != "count"]
            if not own:
                continue
            keys = [
                Key(each.metric.id, self.rows.name, model, part.threshold, None, None, part.class_name)
                for each in own
            ]
            if pooled:
                together = {each.metric.id: each for each in maker.with_limits(pooled.estimates(part))}
                before = [self._per_period(together[each.metric.id]) for each in own]
            else:
                before = [self._in_the_dataset(each.metric, key) for each, key in zip(own, keys, strict=True)]
            has_baseline = bool(pooled or self.timeline.baseline_dataset)
            if has_baseline and model == headline.model and part in (Part(), Part(headline.threshold)):
                self.timeline.baseline += maker.rows(before, [BASELINE], **where)

            is_followed = [is_among(key, self.followed) for key in keys]
            between_days = self._between_days(model, part, own) if any(is_followed) else None
            followed = Followed.of(self.timeline, self._series(own), stacked(before), between_days)
            yield from followed.changes(own, before if has_baseline else [], **where)
            for index in np.flatnonzero(is_followed):
                self.timeline.tracks.append(followed.track(int(index), keys[index]))

    def shifts(self, model: str, other: DatasetRows | None) -> list[Row]:
        """The PSI of each period, against the baseline and against the one before."""
        everyone, members = self.measured.everyone, self._members
        shown = [period for period in self.timeline.periods if period.is_shown]
        if other and shown:
            scale = Scale.of(other.everyone, self.plan, model)
            baseline = scale.shares_of_all(other.everyone)
        elif members.any():
            group_of = self.calendar.pooling.grouping.of_everyone
            scale = scale_of_groups(everyone.cases, self.plan, model, group_of, members)
            baseline = scale.shares(everyone, Together(members=members))
        else:
            return []
        own = scale.shares(everyone).of_group(self.calendar.groups[self.calendar.groups >= 0])
        if model == self.plan.spec.headline.model:
            self.timeline.baseline_tenths = baseline.shares[0].round(6).tolist()
            for period, shares in zip(shown, own.shares.round(6).tolist(), strict=True):
                period.tenths = shares
        return shift_rows(shown, own, baseline, self.plan.confidence, dataset=self.rows.name, model=model)

    @property
    def _members(self) -> BoolArray:
        """By group: whether it is in the baseline."""
        keys = {period.key for period in self.timeline.periods if period.in_baseline}
        return np.array([key in keys for key in self.calendar.keys])

    def _per_period(self, pooled: Estimate) -> Estimate:
        """A period's rows are set against those of an average period."""
        is_total = pooled.metric.id == "rows"
        return pooled._replace(value=pooled.value / self._members.sum()) if is_total else pooled

    def _in_the_dataset(self, metric: Metric, key: Key) -> Estimate:
        key = key._replace(dataset=self.timeline.baseline_dataset or "")
        row = self.earlier.get(key) or self.earlier.get(key._replace(threshold=None))
        return estimate_of(metric, intervals_of([row]))._replace(note=row and row.note)

    def _series(self, own: Sequence[Estimate]) -> Series:
        cases = cases_of(self.measured, own)[:, self.calendar.groups]
        return series_of(self.timeline, stacked(own), cases, self.plan.confidence)

    def _between_days(self, model: str, part: Part, own: Sequence[Estimate]) -> Excess | None:
        """Of each figure, as far as it is followed: how far the baseline's days lie from their periods."""
        if self._days is None:
            return None
        measured, places = self._days
        found = {each.metric.id: each for each in measured.figures(model).estimates(part)}
        known = [
            index for index, each in enumerate(own) if each.metric.id in found and each.metric.has_interval
        ]
        excess = Excess(*np.zeros((2, len(own))))
        if known:
            daily = self.plan.row_maker.with_limits([found[own[index].metric.id] for index in known])
            cases, z = cases_of(measured, daily)[:, :-1], z_for(self.plan.confidence)
            days = Series(stacked(daily)[:, :-1], z, cases, np.ones(len(places)), places)
            centres = np.array([own[index].value[places] for index in known])
            excess.variance[known], excess.freedom[known] = days.excess_around(centres)
        return excess

    @cached_property
    def _days(self) -> tuple[Measured, IntArray] | None:
        """The baseline's days and the place of each one's period. None is shown, so none is too small."""
        calendar = self.calendar
        spans_days = np.array([period.days > 1 for period in self.timeline.periods])
        is_wanted = np.append(usual_periods(self.timeline) & spans_days, False)[calendar.period_of_day]
        days = np.flatnonzero(is_wanted & (calendar.rows_by_day > 0))[-MOST_DAYS:]
        if not len(days):
            return None
        groups = np.full(len(is_wanted), len(days), np.int16)
        groups[days] = np.arange(len(days))
        group_of = Recoded(calendar.day_of, groups)
        metrics = {key.metric for key in self.followed}
        measured = measure(self.evaluator, self.rows, Grouping(len(days) + 1, group_of, group_of), metrics)
        return measured, calendar.period_of_day[days]
