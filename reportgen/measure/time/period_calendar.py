"""The periods of a time column, and which of them each row counts in."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property, partial
from operator import add

import numpy as np

from reportgen.columns.chunk import UNDATED, Chunk
from reportgen.measure.cases import Cases
from reportgen.measure.dataset_rows import DatasetRows
from reportgen.measure.estimates import Estimate
from reportgen.measure.figures import Keys
from reportgen.measure.groups.grouping import Grouping, Pooling, Recoded, pool_small
from reportgen.measure.plan import Plan
from reportgen.measure.time.timeline import allowed_age, mark_baseline
from reportgen.results.groups import BLANK, SMALL
from reportgen.results.timeline import Period, Timeline
from reportgen.spec.baseline import baseline_days
from reportgen.spec.period_names import EPOCH, period_name, read_period
from reportgen.stats.arrays import FloatArray, IntArray, ratio

DAYS_IN = {"day": 1, "week": 7, "month": 30.5, "quarter": 91.5, "year": 365}


@dataclass(frozen=True)
class DayOf:
    """Numbers the days from the first. An undated row gets the number after the last."""

    first: int
    count: int

    def __call__(self, chunk: Chunk) -> IntArray:
        assert chunk.day is not None
        return np.where(chunk.day == UNDATED, self.first + self.count, chunk.day) - self.first


@dataclass(frozen=True)
class Calendar:
    timeline: Timeline
    # Its values are the periods, and after them the undated rows.
    pooling: Pooling
    day_of: DayOf
    # By day, and then for the undated rows: the place of its period, and its labelled rows or else all.
    period_of_day: IntArray
    rows_by_day: FloatArray

    @cached_property
    def keys(self) -> Keys:
        """By group."""
        names = [*(period.key for period in self.timeline.periods), None, f"{self.timeline.column}={SMALL}"]
        is_any_shown = any(period.is_shown or period.counted_in for period in self.timeline.periods)
        return [names[value] if is_any_shown else None for value in self.pooling.values]

    @cached_property
    def groups(self) -> IntArray:
        """By period: its group, or -1 if it is not shown."""
        places = {key: group for group, key in enumerate(self.keys)}
        return np.array([places.get(p.key, -1) if p.is_shown else -1 for p in self.timeline.periods])

    def by_period(self, estimate: Estimate) -> Estimate:
        """From an estimate by group. It loses its replicates."""
        found = estimate._replace(replicates=None).of_group(self.groups)
        return found._replace(value=np.where(self.groups < 0, np.nan, found.value))


def calendar_of(rows: DatasetRows, plan: Plan, beside: Sequence[Grouping] = ()) -> Calendar:
    """The periods from the first row's to the last's. They give way to the groupings `beside` them."""
    time, as_of = plan.spec.time, plan.inputs.as_of
    assert time
    assert rows.table.dates
    first, last = rows.table.dates
    periods = periods_between(first, last, str(time.column), time.by)
    day_of = DayOf((first - EPOCH).days, (last - first).days + 1)
    starts = np.array([period.start for period in periods], "datetime64[D]").astype(int) - day_of.first
    places = np.append(np.searchsorted(starts, np.arange(day_of.count), "right") - 1, len(periods))
    pooling = pool_small(
        rows, Recoded(day_of, places.astype(np.int16)), len(periods) + 1, beside=tuple(beside)
    )

    everyone = _rows_by_day(rows.everyone, day_of)
    labelled = _rows_by_day(rows.labelled, day_of) if rows.pending else everyone
    is_due = np.arange(day_of.count + 1) + (time.labels_after or 0) <= max((as_of - first).days, 0)
    due = np.bincount(places, everyone * (is_due | (not time.labels_after)))
    # Where a period has labels, the days that count are those of its labelled rows.
    by_day = np.where(np.bincount(places, labelled)[places] > 0, labelled, everyone)
    days, days_of_all = (_equal_days(places, counts) for counts in (by_day, everyone))

    names = [*(period.key for period in periods), f"{time.column}={BLANK}", f"{time.column}={SMALL}"]
    is_enough = rows.everyone.rows >= rows.fewest * rows.repeats
    for index, period in enumerate(periods):
        days_since = (as_of - date.fromisoformat(period.end)).days
        period.is_unfinished = days_since <= 0
        period.awaits_labels = period.is_unfinished or days_since < (time.labels_after or 0)
        period.rows = round(pooling.rows[index] / rows.repeats)
        if not period.rows:
            period.state = "empty"
        elif pooling.homes[index] != index or not is_enough:
            period.state, period.counted_in = "small", names[pooling.homes[index]] if is_enough else None
        else:
            period.labelled_share = float(pooling.labelled[index] / pooling.rows[index])
            period.moved = pooling.moved[pooling.values.index(index)]
            period.days, period.days_of_all = days[index], days_of_all[index]
            if pooling.labelled_homes[index] != index:
                period.counted_in = names[pooling.labelled_homes[index]]
            if period.counted_in or 2 * pooling.labelled[index] < max(due[index], 1):
                period.state = "thin"

    timeline = Timeline(
        column=time.column,
        by=time.by,
        periods=periods,
        baseline_dataset=next((name for name in plan.spec.datasets if name == time.baseline), None),
        newest_day=last.isoformat(),
        max_age=allowed_age(np.flatnonzero(everyone[:-1]).tolist(), 1.5 * DAYS_IN[time.by]),
    )
    mark_baseline(timeline, *baseline_days(plan.spec))
    return Calendar(timeline, pooling, day_of, places, by_day)


def periods_between(first: date, last: date, column: str, by: str) -> list[Period]:
    periods, day = [], first
    while True:
        name = period_name(day, by)
        span = read_period(name)
        assert span
        periods.append(Period(key=f"{column}={name}", start=str(span.start), end=str(span.end), rows=0))
        if span.end >= last:
            return periods
        day = span.end + timedelta(1)


def _equal_days(places: IntArray, rows: FloatArray) -> list[float]:
    """By period: Kish's effective number of days, from each day's period and rows."""
    days = ratio(np.bincount(places, rows) ** 2, np.bincount(places, rows**2))
    return np.nan_to_num(days, nan=1).round(2).tolist()


def _rows_by_day(cases: Cases | None, day_of: DayOf) -> FloatArray:
    if cases is None:
        return np.zeros(day_of.count + 1)
    return cases.workers.total(partial(_count_days, day_of=day_of), add, cases.chunks)


def _count_days(chunk: Chunk, day_of: DayOf) -> FloatArray:
    return np.bincount(day_of(chunk), chunk.count, day_of.count + 1).astype(float)
