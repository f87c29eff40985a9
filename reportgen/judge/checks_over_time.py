"""Checks on periods and stored runs. An alarm passes only on data that is fresh, and was seen."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import pairwise, takewhile

from reportgen.judge.bounds import is_within, limits_of, result_of, rows_to_settle, verdict_of
from reportgen.judge.watching import Watched, onset_of, track_of
from reportgen.results import Results
from reportgen.results.checks import CheckResult, Reason, Verdict
from reportgen.results.groups import BASELINE, PREVIOUS
from reportgen.results.rows import Key, Row
from reportgen.results.runs import Run
from reportgen.results.timeline import Period, Timeline
from reportgen.spec.keys.checks import Check
from reportgen.spec.keys.groups import Time
from reportgen.spec.period_names import read_period
from reportgen.stats.alarm import Fault, Stretch, Watch
from reportgen.stats.metrics import Metric

Marks = dict[str, Verdict | None]
"""By a period's key, what a check makes of it. None is for one that neither fails nor is seen to be fine."""


@dataclass
class CheckOverTime:
    """One check of all the rows, or of the slice in `key`."""

    check: Check
    metric: Metric
    key: Key
    results: Results
    timeline: Timeline
    time: Time
    # A table of the results by its name.
    tables: Callable[[str], Mapping[Key, Row]]
    # How many slices or classes the check is asked of.
    among: int = 1

    def result(self) -> CheckResult:
        if self.check.period != "latest":
            result = self._of_the_named_period()
        elif self.check.judge != "alarm":
            result = self._of_the_latest_period()
        else:
            result = self._alarm()
        result.within = self.key.slice
        if result.reason in ("old_period", "no_period"):
            states = {period.state for period in self._unseen}
            result.details["is_small"] = "small" in states and "thin" not in states
        if result.within and result.reason in ("undefined", "no_baseline"):
            figures = zip(self._periods, self._watched.track.figures, strict=False)
            values = [figure[0] for period, figure in figures if self._can_judge(period)]
            result.details = {"periods": len(values), "with_a_figure": len(values) - values.count(None)}
        return result

    def marks(self) -> Marks:
        marks: Marks = {}
        for place, period in enumerate(self._periods):
            row = self._row(place) if place in self._places else None
            verdict = verdict_of(self.check, row) if row and row.value is not None else None
            if self.check.judge == "alarm":
                is_fine = row and is_within(self.check, row.value) and self._watched.is_finished(period)
                verdict = (
                    "pass" if is_fine else verdict if verdict == "fail" and not self._is_watched else None
                )
            marks[period.key] = verdict
        for fault in self._faults:
            end = fault.recovery.first if fault.recovery else len(self._periods)
            marks |= {self._periods[at].key: "fail" for at in self._watched.places if fault.since <= at < end}
        return marks

    def _of_the_named_period(self) -> CheckResult:
        place = next((at for at in self._places if self._periods[at].name == self.check.period), None)
        return self._without_a_figure("no_period") if place is None else self._of_one_period(place)

    def _of_the_latest_period(self) -> CheckResult:
        if self.metric.id == "labelled_share" and not self._places and self._is_waiting:
            return self._waiting()
        return self._of_one_period(self._places[-1]) if self._places else self._without_a_figure("no_period")

    def _of_one_period(self, place: int) -> CheckResult:
        result = result_of(self.check, self._table, self._row(place))
        if result.reason == "too_wide" and not self.check.since and self.key.slice is None:
            rows, confidence = self._periods[place].rows, self.results.settings.confidence
            result.rows_to_settle = rows_to_settle(self.check, result.row, self.metric, rows, confidence)
        if result.verdict != "pass" and result.row.value is not None:
            result.since = result.row.slice
            for earlier in (self._row(at) for at in reversed(self._places) if at < place):
                if earlier.value is not None and verdict_of(self.check, earlier) == result.verdict:
                    result.since = earlier.slice
                # A period that got by only for its wide interval does not end the run of failures.
                elif earlier.value is None or is_within(self.check, earlier.value):
                    break
            result.is_standing = result.since != result.row.slice if place != self._places[0] else None
        return result

    def _alarm(self) -> CheckResult:
        failure = (self._standing_fault() or self._earlier_alarm()) if self._is_watched else self._last_miss()
        if unmet := failure or self._staleness() or self._lost_baseline():
            return unmet
        defined = [at for at in self._places if self._row(at).value is not None]
        if self.check.since == BASELINE and self._places and not self._has_baseline:
            return self._without_a_figure("no_baseline")
        if self._finished and self._finished[-1] not in defined:
            return result_of(self.check, self._table, self._row(self._finished[-1]))
        if not defined:
            return self._waiting() if self._is_waiting else self._without_a_figure("no_period")
        # A period that has only just begun says less than the one before.
        is_large = len(defined) == 1 or 2 * self._periods[defined[-1]].rows >= self._periods[defined[-2]].rows
        place = defined[-1] if not self._finished or (is_large and self._has_interval) else self._finished[-1]
        result = result_of(self.check, self._table, self._alarm_row(place))
        return result.model_copy(update={"verdict": "pass"})

    def _last_miss(self) -> CheckResult | None:
        """The failure of an alarm that has no memory."""
        # Without an interval there is no strong evidence, on which alone an unfinished period may fail.
        newest = self._places[-1:] if self._has_interval or self.metric.id == "rows" else []
        for place in (*newest, *self._finished[-1:]):
            if verdict_of(self.check, row := self._alarm_row(place)) == "fail":
                return self._of_one_period(place).model_copy(update={"row": row})
        return None

    def _standing_fault(self) -> CheckResult | None:
        fault = next((fault for fault in self._faults if fault.recovery is None), None)
        if fault is None:
            return None
        newest = self._watched.places[-1]
        result = self._ringing(fault.shown_by, "not_over" if fault.shown_by.last < newest else None)
        result.since, result.is_standing = self._periods[fault.since].key, fault.rang < newest
        result.details = {**onset_of(fault, self.timeline)}
        return result

    def _earlier_alarm(self) -> CheckResult | None:
        """The last run's failure, until finished periods clear it. Later rows may have diluted it."""
        runs = [run for run in self.results.history[:-1] if run.date <= self.results.date]
        last_run = max(reversed(runs), key=lambda run: run.date, default=None)
        if last_run is None or self._replaces_baseline_of(last_run):
            return None
        keys = last_run.alarms.get(self._without_a_figure("undefined").id, ())
        places = [at for key in keys for at in self._watched.places if self._periods[at].key == key]
        if len(places) < 2 or all(watch.recovery(*places) for watch in self._watches):
            return None
        return self._ringing(Stretch(*places), "rang_earlier")

    def _replaces_baseline_of(self, run: Run) -> bool:
        """Whether the spec has since accepted a change, so that the run's alarm was against another norm."""
        stated = self._stated_start
        is_later = stated and run.baseline_end and run.baseline_end < stated.isoformat()
        return self.check.since == BASELINE and bool(is_later)

    def _ringing(self, stretch: Stretch, reason: Reason | None) -> CheckResult:
        result = result_of(self.check, self._table, self._watched_row(stretch))
        result.verdict, result.reason = "fail", reason
        result.since = result.first_period = self._periods[stretch.first].key
        return result

    def _staleness(self) -> CheckResult | None:
        timeline, today = self.timeline, date.fromisoformat(self.results.date)
        data_age = (today - date.fromisoformat(timeline.newest_day or self.results.date)).days
        seen = [period for period in self._periods if self._can_judge(period) and not period.is_repeat]
        age = (today - date.fromisoformat((seen or self._periods)[-1 if seen else 0].end)).days
        if len(seen) > 1 and not self._watched.is_finished(seen[-1]) and 2 * seen[-1].rows < seen[-2].rows:
            # A few new rows do not end a silence.
            age = max(age, (date.fromisoformat(seen[-1].start) - date.fromisoformat(seen[-2].end)).days)
        waited = self.time.labels_after or 0 if self._waits_for_labels else 0
        is_stale = age > self._max_age + waited
        if timeline.column is None:
            # A run is finished, so one that lacks the labels that are due will never have them.
            is_overdue = any(self._is_judged_in(run) and not run.awaits_labels for run in self._unseen)
            is_stale |= is_overdue or data_age > self._max_age
        if not is_stale:
            return None
        if is_old_data := data_age > self._max_age:
            age, waited = data_age, 0
        latest = self._periods[self._places[-1]] if self._places else None
        result = self._without_a_figure("old_data" if is_old_data else "old_period", latest)
        result.details = {"age": age, "max_age": self._max_age, "labels_after": waited}
        result.is_standing = age > self._max_age + waited + 1
        return result

    def _lost_baseline(self) -> CheckResult | None:
        """A default baseline would begin where a shortened export does, and take a fault for the norm."""
        settings, first = self.results.settings, next((p for p in self._periods if p.is_shown), None)
        if self.check.since != BASELINE or settings.baseline or not (self.timeline.column and first):
            return None
        stated = self._stated_start
        start = stated or date.min
        ends = (run.baseline_end for run in self.results.history if run.baseline_end)
        is_late = stated and (date.fromisoformat(first.start) - start).days > self._max_age
        if not (is_late or any(start.isoformat() <= end < first.start for end in ends)):
            return None
        return self._without_a_figure("lost_baseline").model_copy(update={"details": {"first": first.key}})

    @property
    def _stated_start(self) -> date | None:
        """The first day of the baseline, where the spec gives its `from`."""
        period = read_period(self.results.settings.baseline_from or "")
        return period.start if period else None

    @property
    def _max_age(self) -> float:
        return self.timeline.max_age or 0 if self.time.max_age is None else self.time.max_age

    @property
    def _unseen(self) -> list[Period]:
        """The periods since the last that can be judged."""
        return list(takewhile(lambda period: not self._can_judge(period), reversed(self._periods)))

    @cached_property
    def _finished(self) -> list[int]:
        return [at for at in self._places if self._watched.is_finished(self._periods[at])]

    @property
    def _is_waiting(self) -> bool:
        """Whether nothing could have been judged yet: no period to judge has ended with its labels due."""
        later = [period for period in self._periods if period.rows and self._is_judged_in(period)]
        return all(p.awaits_labels if self._waits_for_labels else p.is_unfinished for p in later)

    def _waiting(self) -> CheckResult:
        has_later = any(period.rows and self._is_judged_in(period) for period in self._periods)
        is_not_due = self._waits_for_labels and self.time.labels_after and has_later
        result = self._without_a_figure("not_due" if is_not_due else "collecting")
        return result.model_copy(update={"verdict": "pass"})

    def _without_a_figure(self, reason: Reason, period: Period | None = None) -> CheckResult:
        named = (
            None if self.check.period == "latest" else f"{self.timeline.column or 'run'}={self.check.period}"
        )
        key = self.key._replace(versus=self.check.since, slice=period.key if period else named)
        result = result_of(self.check, self._table, Row(**key._asdict()), reason)
        return result.model_copy(update={"within": self.key.slice})

    @property
    def _table(self) -> str:
        return "changes" if self.check.since else "metrics"

    @property
    def _waits_for_labels(self) -> bool:
        return self.metric.needs_labels or self.metric.id == "labelled_share"

    @property
    def _has_interval(self) -> bool:
        return self.metric.has_interval or self.metric.id == "psi"

    @property
    def _has_baseline(self) -> bool:
        if self.metric.id == "psi":
            return any(self._row(place).value is not None for place in self._places)
        return self._watched.track.baseline.value is not None

    @cached_property
    def _periods(self) -> list[Period]:
        """A run that fills in the past keeps its verdict, so it is not judged by what came after it."""
        periods, own = self.timeline.periods, len(self.results.history) - 1
        last = next((place for place, period in enumerate(periods) if period.run == own), len(periods))
        return periods[: last + 1] if self.check.period == "latest" else periods

    @cached_property
    def _places(self) -> list[int]:
        """Of the periods that the check can judge."""
        places = [at for at, p in enumerate(self._periods) if self._can_judge(p) and self._is_judged_in(p)]
        if self.metric.id == "rows" and self.check.period == "latest" and len(places) > 1:
            # A period that is still filling up may have too many rows, but not yet too few.
            newest, row = self._periods[places[-1]], self._row(places[-1])
            if newest.is_unfinished and row.value is not None and row.value < limits_of(self.check)[0]:
                places.pop()
        return places

    def _can_judge(self, period: Period) -> bool:
        # A period with next to no rows is just what a bound on the rows is for.
        if self.metric.id == "rows" and not self.check.since and self.key.slice is None:
            return True
        if self.metric.id == "labelled_share" and self.time.labels_after and period.awaits_labels:
            return False
        return period.can_judge(self.metric.needs_labels)

    def _is_judged_in(self, period: Period) -> bool:
        if self.check.since == PREVIOUS:
            return period.key in self._earlier_places
        if self.check.since:
            return period.is_after_baseline
        return not period.is_before_baseline or self.check.judge != "alarm"

    @cached_property
    def _earlier_places(self) -> dict[str, int]:
        """By a period's key, the place of the one that is shown before it."""
        shown = [
            at for at, period in enumerate(self._periods) if period.is_shown and not period.is_before_baseline
        ]
        return {self._periods[later].key: earlier for earlier, later in pairwise(shown)}

    def _row(self, place: int) -> Row:
        """The period's row in the results' tables or, for a slice, from its track."""
        if self.key.slice is None:
            return self._tabled(self._periods[place])
        if self.check.since == PREVIOUS:
            return self._watched.step(self._earlier_places[self._periods[place].key], place)
        one = Stretch(place, place)
        return self._watched.change(one) if self.check.since else self._watched.level(one)

    def _tabled(self, period: Period) -> Row:
        key = self.key._replace(slice=period.key, versus=self.check.since)
        found = self.tables(self._table).get(key)
        if not self.check.since and period.run is not None:
            stored = next(
                (row for row in self.results.history[period.run].metrics if row.metric == key.metric), None
            )
            found = stored and replace(stored, **key._asdict())
        elif not self.check.since and key.metric == "rows" and not period.is_shown:
            found = Row(**key._asdict(), value=period.rows)
        return found or Row(**key._asdict(), note="it was not measured")

    def _alarm_row(self, place: int) -> Row:
        """The same with the interval that an alarm goes by."""
        if place not in self._watched.places or not self._has_interval:
            return self._row(place)
        if self.check.since != PREVIOUS:
            return self._watched_row(Stretch(place, place))
        if self.metric.id == "psi":
            return self._row(place)
        return self._watched.step(self._earlier_places[self._periods[place].key], place, as_watched=True)

    def _watched_row(self, stretch: Stretch) -> Row:
        return replace(self._watched.as_watched(stretch), versus=self.check.since)

    @cached_property
    def _watched(self) -> Watched:
        track = next((each for each in self.timeline.tracks if each.baseline.key == self.key), None)
        if track is None:
            rows = [
                self._tabled(period) if self.key.slice is None else None for period in self.timeline.periods
            ]
            track = track_of(Row(**self.key._asdict()), rows)
        # A PSI is set against the baseline already.
        is_change = self.check.since == BASELINE and self.metric.id != "psi"
        low, high = limits_of(self.check)
        usual = 0 if self.check.since else track.baseline.value
        room = 0 if usual is None else max(min(usual - low, high - usual), 0)
        return Watched(self.results, track, is_change, len(self._periods), self.among, room)

    @property
    def _is_watched(self) -> bool:
        """Whether a failure stands until it is seen to be over. A step from one period to the next cannot."""
        is_alarm = self.check.judge == "alarm" and self.check.period == "latest"
        return is_alarm and self._has_interval and self.check.since != PREVIOUS

    @cached_property
    def _watches(self) -> list[Watch]:
        """One for each bound."""
        if not self._is_watched or not self._watched.places:
            return []
        bounds = zip((self.check.min, self.check.max), limits_of(self.check), (False, True), strict=True)
        return [
            self._watched.watch(limit, is_upper) for bound, limit, is_upper in bounds if bound is not None
        ]

    @property
    def _faults(self) -> list[Fault]:
        return [fault for watch in self._watches for fault in watch.faults]
