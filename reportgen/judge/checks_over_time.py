"""Checks on periods and stored runs. An alarm passes only on data that is fresh, and was seen."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import pairwise

from reportgen.judge.bounds import is_within, limits_of, result_of, rows_to_settle, verdict_of
from reportgen.judge.watching import Watched, onset_of, track_of
from reportgen.results import Results
from reportgen.results.checks import CheckResult, Reason, Verdict
from reportgen.results.groups import BASELINE, PREVIOUS
from reportgen.results.rows import Key, Row
from reportgen.results.timeline import Period, Timeline
from reportgen.spec.keys.checks import Check
from reportgen.spec.keys.groups import Time
from reportgen.stats.alarm import Fault, Stretch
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
        if failure := self._failure():
            return failure
        finished = [at for at in self._places if self._watched.is_finished(self._periods[at])]
        defined = [at for at in self._places if self._row(at).value is not None]
        stale = self._staleness()
        if stale:
            result = self._without_a_figure(
                stale[0], self._periods[self._places[-1]] if self._places else None
            )
            result.details, result.is_standing = (
                {**stale[1]},
                stale[1]["age"] > stale[1]["max_age"] + stale[1].get("labels_after", 0) + 1,
            )
            return result
        if self.check.since == BASELINE and self._places and not self._has_baseline:
            return self._without_a_figure("no_baseline")
        if finished and finished[-1] not in defined:
            return result_of(self.check, self._table, self._row(finished[-1]))
        if not defined:
            return self._waiting() if self._is_waiting else self._without_a_figure("no_period")
        # A period that has only just begun says less than the one before.
        is_large = len(defined) == 1 or 2 * self._periods[defined[-1]].rows >= self._periods[defined[-2]].rows
        place = defined[-1] if not finished or (is_large and self._has_interval) else finished[-1]
        result = result_of(self.check, self._table, self._alarm_row(place))
        return result.model_copy(update={"verdict": "pass"})

    def _failure(self) -> CheckResult | None:
        if not self._is_watched:
            finished = [at for at in self._places if self._watched.is_finished(self._periods[at])]
            # Without an interval there is no strong evidence, on which alone an unfinished period may fail.
            later = [at for at in self._places[-1:] if self._has_interval or self.metric.id == "rows"]
            for place in (*later, *finished[-1:]):
                if verdict_of(self.check, row := self._alarm_row(place)) == "fail":
                    return self._of_one_period(place).model_copy(update={"row": row})
            return None
        fault = next((fault for fault in self._faults if fault.recovery is None), None)
        if fault is None:
            return None
        newest = self._watched.places[-1]
        result = result_of(self.check, self._table, self._watched_row(fault.shown_by))
        result.verdict, result.is_standing = "fail", fault.rang < newest
        result.since, result.first_period = (
            self._periods[at].key for at in (fault.since, fault.shown_by.first)
        )
        result.details = {**onset_of(fault, self._timeline)}
        if fault.shown_by.last < newest:
            result.reason, result.evidence = "not_over", {"latest": self._alarm_row(newest)}
        return result

    def _staleness(self) -> tuple[Reason, dict[str, float]] | None:
        timeline, today = self._timeline, date.fromisoformat(self.results.date)
        allowed = timeline.max_age or 0 if self.time.max_age is None else self.time.max_age
        data_age = (today - date.fromisoformat(timeline.newest_day or self.results.date)).days
        old_data: tuple[Reason, dict[str, float]] = ("old_data", {"age": data_age, "max_age": allowed})
        if timeline.column is None and data_age > allowed:
            return old_data
        seen = [period for period in self._periods if self._can_judge(period) and not period.is_repeat]
        age = (today - date.fromisoformat((seen or self._periods)[-1 if seen else 0].end)).days
        if len(seen) > 1 and not self._watched.is_finished(seen[-1]) and 2 * seen[-1].rows < seen[-2].rows:
            # A few new rows do not end a silence.
            age = max(age, (date.fromisoformat(seen[-1].start) - date.fromisoformat(seen[-2].end)).days)
        waited = self.time.labels_after or 0 if self._waits_for_labels else 0
        if age <= allowed + waited:
            return None
        return (
            old_data
            if data_age > allowed
            else ("old_period", {"age": age, "max_age": allowed, "labels_after": waited})
        )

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
            None if self.check.period == "latest" else f"{self._timeline.column or 'run'}={self.check.period}"
        )
        key = self.key._replace(versus=self.check.since, slice=period.key if period else named)
        return result_of(self.check, self._table, Row(**key._asdict()), reason)

    @property
    def _timeline(self) -> Timeline:
        assert self.results.timeline
        return self.results.timeline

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
        periods, own = self._timeline.periods, len(self.results.history) - 1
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
            return not period.is_before_baseline and self._before(period) is not None
        if self.check.since:
            return period.is_after_baseline
        return not period.is_before_baseline or self.check.judge != "alarm"

    def _before(self, period: Period) -> int | None:
        return self._earlier_places.get(period.key)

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
        track = next((each for each in self._timeline.tracks if each.baseline.key == self.key), None)
        if track is None:
            rows = [
                self._tabled(period) if self.key.slice is None else None for period in self._timeline.periods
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
    def _faults(self) -> list[Fault]:
        if not self._is_watched or not self._watched.places:
            return []
        bounds = zip((self.check.min, self.check.max), limits_of(self.check), (False, True), strict=True)
        return [
            fault
            for bound, limit, is_upper in bounds
            if bound is not None
            for fault in self._watched.watch(limit, is_upper).faults
        ]
