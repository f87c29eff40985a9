"""A track as alarms and findings both watch it, so that they rest on the same changes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property

import numpy as np

from reportgen.measure.time.changes import WITH_SPREAD, Followed
from reportgen.results import Results
from reportgen.results.groups import BASELINE, PREVIOUS
from reportgen.results.intervals import with_figures
from reportgen.results.rows import Row
from reportgen.results.timeline import NO_FIGURE, Period, Timeline, Track
from reportgen.spec.period_names import period_name
from reportgen.stats.alarm import Fault, Stretch, Watch
from reportgen.stats.intervals import Interval
from reportgen.stats.metrics import Metric
from reportgen.stats.series import Mean, Series
from reportgen.stats.tasks import TASKS

ASKED_NIGHTLY = f"{WITH_SPREAD}, widened for repeated looks"
PSI_BY_CHANCE = 0.001
"""A PSI that chance gives more often than this could be none, when it is asked every night."""


def track_of(like: Row, rows: Sequence[Row | None]) -> Track:
    """From a row for each period, with no spread between them."""
    figures: list[tuple[float | None, float | None, float | None, float]] = []
    for row in rows:
        could_be_none = row and row.metric == "psi" and (row.p_value or 0) > PSI_BY_CHANCE
        figures.append((row.value, 0.0 if could_be_none else row.lower, row.upper, 1) if row else NO_FIGURE)
    return Track(baseline=like, figures=figures)


def onset_of(fault: Fault, timeline: Timeline) -> dict[str, bool | str]:
    """How a fault began. Its first period may hold rows from before, so a new baseline skips that."""
    after = date.fromisoformat(timeline.periods[fault.since].end) + timedelta(1)
    return {"is_gradual": fault.is_ramp, "accept_from": period_name(after, timeline.by or "day")}


@dataclass(frozen=True)
class Watched:
    results: Results
    track: Track
    # Whether it is the change since the baseline that is watched, or the figure itself.
    is_change: bool = True
    # Periods from this place on are ignored.
    end: int | None = None
    # How many tracks are watched for one conclusion, and how far its bound is from the figure's usual level.
    among: int = 1
    room: float = 0.0

    @property
    def timeline(self) -> Timeline:
        assert self.results.timeline
        return self.results.timeline

    @property
    def metric(self) -> Metric:
        return TASKS[self.results.task].metric(self.track.baseline.metric, self.track.baseline.class_name)

    @cached_property
    def places(self) -> list[int]:
        """Of the periods that are judged and have a figure."""
        weights, needs_labels = self._followed.series.weights[0], self.metric.needs_labels
        return [
            place
            for place, period in enumerate(self.timeline.periods[: self.end])
            if weights[place] and period.can_judge(needs_labels) and self.is_judged_in(period)
        ]

    def is_judged_in(self, period: Period) -> bool:
        return period.is_after_baseline if self.is_change else not period.is_before_baseline

    def is_finished(self, period: Period) -> bool:
        return not (period.awaits_labels if self.metric.needs_labels else period.is_unfinished)

    def watch(self, limit: float = 0, is_upper: bool = False, margin: float = 0) -> Watch:
        """For a figure that must stay above the limit, or with `is_upper` under it."""
        periods, series = self.timeline.periods, self._judged
        reference = self._followed.reference[0, 0] if self.is_change else Mean(*np.zeros(4))
        days = [date.fromisoformat(day).toordinal() for day in (periods[0].start, *(p.end for p in periods))]
        is_finished = np.array([self.is_finished(period) for period in periods])
        return Watch(
            -series if is_upper else series,
            -reference if is_upper else reference,
            -limit if is_upper else limit,
            self.results.settings.confidence,
            lengths=np.where(is_finished, np.diff(days), series.days),
            is_finished=is_finished,
            margin=margin,
            among=self.among,
            room=self.room,
            # Chance adds to each period's PSI, and would not average out.
            is_averaged=self.metric.id != "psi",
        )

    def level(self, stretch: Stretch) -> Row:
        """The figure over these periods."""
        return self._row(self._mean(stretch).interval(self._followed.series.z), stretch, None, WITH_SPREAD)

    def change(self, stretch: Stretch) -> Row:
        """The same minus the baseline's. For one period, it is the row of `changes`."""
        change = self._mean(stretch) - self._followed.reference[0, 0]
        return self._row(change.interval(self._followed.series.z), stretch, BASELINE, WITH_SPREAD)

    def as_watched(self, stretch: Stretch) -> Row:
        """What is watched over these periods, with the wider interval that decides."""
        if self.metric.id == "psi":
            return self._row(self.watch().change(stretch), stretch, None, "non-central χ²")
        plain = self.change(stretch) if self.is_change else self.level(stretch)
        return self._widened(plain, self.watch().change(stretch))

    def step(self, earlier: int, later: int, *, as_watched: bool = False) -> Row:
        """One period minus an earlier one, with the plain interval or the wider one of an alarm."""
        one, other = Stretch(later, later), Stretch(earlier, earlier)
        change = (self._mean(one) - self._mean(other)).interval(self._judged.z)
        plain = self._row(change, one, PREVIOUS, WITH_SPREAD)
        return self._widened(plain, self.watch().step(earlier, later)) if as_watched else plain

    def _widened(self, plain: Row, found: Interval) -> Row:
        """A bound that leaves much room needs no widening."""
        wide = with_figures(
            plain, found, self.metric.difference_bounds if plain.versus else self.metric.bounds
        )
        return plain if plain.lower is None or wide == plain else replace(wide, method=ASKED_NIGHTLY)

    @cached_property
    def _followed(self) -> Followed:
        return Followed.of_track(self.timeline, self.track, self.results.settings.confidence)

    @cached_property
    def _judged(self) -> Series:
        return self._followed.series.only(np.isin(np.arange(len(self.timeline.periods)), self.places))

    def _mean(self, stretch: Stretch) -> Mean:
        return self._judged.mean(*np.array(stretch)[:, None])[0, 0]

    def _row(self, found: Interval, stretch: Stretch, versus: str | None, method: str) -> Row:
        metric = self.metric
        bounds = metric.difference_bounds if versus else metric.bounds
        row = with_figures(self.track.baseline, found, bounds)
        if not (metric.has_interval or metric.id == "psi"):
            row = replace(row, lower=None, upper=None)
        undefined = "the slice has too few cases there" if row.slice else metric.undefined_when
        return replace(
            row,
            slice=self.timeline.periods[stretch.last].key,
            versus=versus,
            method=None if row.lower is None else method,
            note=undefined if row.value is None else None,
        )
