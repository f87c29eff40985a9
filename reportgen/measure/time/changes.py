"""Figures followed through a timeline, and their changes. Periods and stored runs both come through here."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Self

import numpy as np

from reportgen.measure.engine import Measured
from reportgen.measure.estimates import Estimate, RowFields, contrast, make_rows
from reportgen.measure.time.timeline import usual_periods
from reportgen.results.groups import BASELINE, PREVIOUS
from reportgen.results.intervals import intervals_of, with_figures
from reportgen.results.rows import Key, Row
from reportgen.results.timeline import Period, Timeline, Track
from reportgen.stats.arrays import FloatArray
from reportgen.stats.classical import Inference
from reportgen.stats.intervals import Interval, z_for
from reportgen.stats.metrics import Metric
from reportgen.stats.series import Excess, Mean, Series, Spread

WITH_SPREAD = "from intervals, with the spread between periods"


def series_of(timeline: Timeline, own: Interval, cases: FloatArray, confidence: float) -> Series:
    """From arrays by (figure, period). Days and stored runs lie in blocks of a week."""
    periods = timeline.periods
    weeks = [(date.fromisoformat(period.start).toordinal() - 1) // 7 for period in periods]
    days, is_new = np.array([[period.days, not period.is_repeat] for period in periods]).T
    return Series(own, z_for(confidence), cases * is_new, days, np.unique(weeks, return_inverse=True)[1])


def stacked(estimates: Sequence[Estimate]) -> Interval:
    """With the estimates along a first axis."""
    ends = np.array([list(vars(estimate.interval).values()) for estimate in estimates], float)
    return Interval(*np.moveaxis(ends, 1, 0))


def estimate_of(metric: Metric, interval: Interval) -> Estimate:
    limits = (interval.lower, interval.upper) if metric.has_interval else None
    return Estimate(metric, interval.value, limits=limits)


def cases_behind(metric: Metric, by_class: FloatArray | None, rows: FloatArray) -> FloatArray:
    """What a period weighs in a mean of several. `by_class` is (period, 2), where one class is positive."""
    if by_class is not None and (metric.kind == "ranking" or metric.id in ("sensitivity", "fnr")):
        return by_class[:, 1]
    if by_class is not None and metric.id in ("specificity", "fpr"):
        return by_class[:, 0]
    return rows


def cases_of(measured: Measured, estimates: Sequence[Estimate]) -> FloatArray:
    """(figure, group): the same for the groups that were measured."""
    by_class = measured.class_rows if measured.plan.task.has_positive_class else None
    labelled, everyone = measured.sizes, measured.everyone.class_rows.sum(axis=1)
    return np.array(
        [cases_behind(e.metric, by_class, labelled) if e.metric.needs_labels else everyone for e in estimates]
    )


@dataclass(frozen=True)
class Followed:
    """Figures by period with their spread, and each one's figure in the baseline."""

    timeline: Timeline
    series: Series
    # (figure, 1)
    baseline: Interval

    @classmethod
    def of(
        cls, timeline: Timeline, series: Series, baseline: Interval | None, between_days: Excess | None = None
    ) -> Self:
        """Without a pooled `baseline`, it is the mean of its periods."""
        if baseline is None:
            members = np.array([period.in_baseline for period in timeline.periods])
            baseline = series.only(members).whole().interval(series.z)
        spread = series.with_spread(usual_periods(timeline), between_days, timeline.fresh_share)
        return cls(timeline, spread, baseline)

    @classmethod
    def of_track(cls, timeline: Timeline, track: Track, confidence: float) -> Self:
        *ends, cases = np.array(track.figures, float).T[:, None]
        days, blocks = (
            Excess(*np.array(pair)[:, None]) for pair in (track.between_days, track.between_blocks)
        )
        series = series_of(timeline, Interval(*ends), cases, confidence)
        spread = Spread(days, blocks, timeline.fresh_share)
        return cls(timeline, replace(series, spread=spread), intervals_of([track.baseline])[:, None])

    def track(self, index: int, key: Key) -> Track:
        """One of the figures, under that key."""
        series, spread = self.series, self.series.spread
        assert spread
        own = np.array([*vars(series.own[index]).values(), np.nan_to_num(series.cases[index])]).T
        days, blocks = ((float(each.variance[index]), float(each.freedom[index])) for each in spread[:2])
        return Track(
            baseline=with_figures(Row(**key._asdict()), self.baseline[index, 0]),
            figures=np.where(np.isfinite(own), own, np.array(None)).tolist(),
            between_days=days,
            between_blocks=blocks,
        )

    @property
    def reference(self) -> Mean:
        """(figure, 1): the baseline's figure, with the spread that its periods leave in it."""
        members = np.array([period.in_baseline for period in self.timeline.periods])
        return self.series.only(members).as_reference(self.baseline)

    def changes(
        self, own: Sequence[Estimate], baseline: Sequence[Estimate], **where: str | None
    ) -> Iterator[Row]:
        """Each period minus the baseline and minus the one before. The estimates say why one is undefined."""
        periods = self.timeline.periods
        # A run that repeats another's data has a change too, though no weight.
        each = replace(self.series, cases=np.ones_like(self.series.cases)).each()

        def rows(change: Mean, notes: list[object], some: Sequence[Period], versus: str) -> list[Row]:
            found = change.interval(self.series.z)
            fields = [
                RowFields(metric, Inference(*vars(found[index]).values()), WITH_SPREAD, note)
                if metric.has_interval
                else RowFields(metric, Inference(found.value[index]), None, note)
                for index, (metric, note) in enumerate(zip((e.metric for e in own), notes, strict=True))
            ]
            return make_rows(fields, [period.key for period in some], versus=versus, **where)

        shown = [index for index, period in enumerate(periods) if period.is_shown]
        later = [index for index in shown if periods[index].is_after_baseline]
        if later and baseline:
            notes = [
                _note(a.of_group(later), b, "(in the baseline)") for a, b in zip(own, baseline, strict=True)
            ]
            yield from rows(each[:, later] - self.reference, notes, [periods[at] for at in later], BASELINE)
        if len(shown) > 1:
            now, before = shown[1:], shown[:-1]
            notes = [_note(e.of_group(now), e.of_group(before), "(in the previous period)") for e in own]
            yield from rows(each[:, now] - each[:, before], notes, [periods[at] for at in now], PREVIOUS)


def tracks_of(
    timeline: Timeline, series: Series, keys: Sequence[Key], rows: Mapping[Key, Row]
) -> list[Track]:
    """A track for each figure of the series. `rows` has the figures of a dataset that is the baseline."""
    before = None
    if other := timeline.baseline_dataset:
        before = intervals_of([rows.get(key._replace(dataset=other)) for key in keys])[:, None]
    followed = Followed.of(timeline, series, before)
    return [followed.track(index, key) for index, key in enumerate(keys)]


def _note(own: Estimate, other: Estimate, whose: str) -> object:
    return contrast(own, other, whose, paired=True).note
