"""Since when the headline model fails: the periods after the baseline, against it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from reportgen.judge.findings.absent_classes import on_the_same_classes
from reportgen.judge.findings.judging import (
    FROM_INTERVALS,
    Effects,
    interval_of,
    likelihood,
    margin,
    needed_z,
    overall,
    row_like,
)
from reportgen.judge.findings.prevalence_effects import prevalence_effect
from reportgen.judge.findings.shift import scores_shifted as scores_shifted
from reportgen.results import Results
from reportgen.results.conclusions import Answer, Finding
from reportgen.results.groups import BASELINE
from reportgen.results.rows import Row
from reportgen.results.timeline import Period
from reportgen.stats.arrays import FloatArray
from reportgen.stats.group_resampling import Rest
from reportgen.stats.intervals import Interval
from reportgen.stats.metrics import Metric
from reportgen.stats.tasks import TASKS


def got_worse(results: Results) -> Finding | None:
    """Is the model worse than in the baseline, by a metric that prevalence does not move, or in answering?

    Parts are metrics, and last `prevalence_differs`, if it does, for the latest period against the baseline.
    Evidence: `baseline`, `latest` and their difference, `change`. Details: `margin`.
    A yes adds the details `since` and `periods`, the evidence `recent` and `fall` of those periods, and
    `where`, the slice that fell most, if it stands out. Its reason is `traded` if the scores have only slid
    past the cut, so that one error fell as the other rose.
    The reason `recovered` is for a fall that is over. It adds the same, and the detail `until`.
    """
    timeline, rows, task = results.timeline, results.period_rows(), TASKS[results.task]
    periods = [period for period in (timeline.periods if timeline else ()) if period.state == "judged"]
    if not periods or periods[-1].in_baseline:
        return None
    watched = task.watched
    if (comparable := on_the_same_classes(results, rows)) is not None:
        watched, rows = ("balanced_accuracy",), comparable
    candidates = [_Series(results, task.metrics[id], periods, rows) for id in (*watched, "answered_share")]
    series = [each for each in candidates if each.can_be_judged]
    z = needed_z(results, sum(len(each.windows) for each in series))
    finding = overall("got_worse", [each.finding(z) for each in series])
    if finding and results.task == "binary":
        if _is_a_trade(finding):
            finding.reason = "traded"
        latest, before = (partial(_row, rows, key) for key in (periods[-1].key, BASELINE))
        finding.parts += filter(None, [prevalence_effect(results, latest, before, needed_z(results, 1))])
    return finding


def _is_a_trade(finding: Finding) -> bool:
    changes = {part.subjects[0]: part.evidence["change"] for part in finding.parts}
    other = {"sensitivity": "specificity", "specificity": "sensitivity"}.get("".join(finding.subjects))
    return other in changes and (changes[other].lower or 0) > 0


def _row(rows: Mapping[tuple[str, str], Row], key: str, metric: str) -> Row | None:
    return rows.get((key, metric))


def _from_each_on(values: FloatArray) -> FloatArray:
    return values[::-1].cumsum()[::-1]


@dataclass(frozen=True)
class _Series:
    results: Results
    metric: Metric
    all_periods: list[Period]
    rows: Mapping[tuple[str, str], Row]

    @cached_property
    def periods(self) -> list[Period]:
        return [
            p
            for p in self.all_periods
            if (row := self.rows.get((p.key, self.metric.id))) and row.lower is not None
        ]

    @cached_property
    def first(self) -> int:
        """The place of the first period after the baseline."""
        return sum(period.in_baseline for period in self.periods)

    @cached_property
    def baseline(self) -> Interval:
        return interval_of([self.rows.get((BASELINE, self.metric.id))])

    @property
    def can_be_judged(self) -> bool:
        return self.first < len(self.periods) and bool(np.isfinite(self.baseline.lower[0]))

    @cached_property
    def windows(self) -> list[int]:
        """Where each starts: the last period shows a break, and the last 2, 4, 8 and so on a slower fall."""
        count = len(self.periods) - self.first
        return [len(self.periods) - min(1 << power, count) for power in range((count - 1).bit_length() + 1)]

    @cached_property
    def weights(self) -> FloatArray:
        """The cases that the metric rests on."""
        rows = np.array([period.rows * (period.labelled_share or 0) for period in self.periods])
        cells = ("fp", "tn") if self.metric.id == "specificity" else ("tp", "fn")
        counts = np.sum([self._interval(cell).value for cell in cells], axis=0)
        return counts if np.isfinite(counts).all() and self.metric.kind != "data" else rows

    def finding(self, z: float) -> Finding:
        own = self._interval(self.metric.id)
        recent = own.mean(self.weights, _from_each_on)
        effects = Effects.shortfall(self.results, self.metric, recent, self.baseline)
        fallen = [start for start in self.windows if effects.matter(z)[start]]
        over = [start for start in fallen if self._has_recovered(own, recent, effects, start)]
        lasting = [start for start in fallen if start not in over and self._persists(own, effects, start)]
        answer: Answer = "yes"
        reason = None
        if not lasting:
            answer, reason = effects.verdict(-1, z)
            reason = "recovered" if over else reason
        latest, bounds = self.rows[self.periods[-1].key, self.metric.id], self.metric.difference_bounds
        stored = (r for r in self.results.changes if r.slice == self.periods[-1].key and r.versus == BASELINE)
        change = next((r for r in stored if r.key[:4] == latest.key[:4] and r.class_name is None), None)
        change = None if latest.method == FROM_INTERVALS else change
        latest = (
            row_like(latest, own[-1], self.metric.bounds, slice=self.periods[-1].key)
            if latest.slice is None
            else latest
        )
        finding = Finding(
            id="got_worse",
            answer=answer,
            subjects=[self.metric.id],
            reason=reason,
            evidence={
                "baseline": self.rows[BASELINE, self.metric.id],
                "latest": latest,
                "change": change or row_like(latest, -effects.size[-1], bounds, versus=BASELINE),
            },
            details={"margin": float(np.ravel(effects.margin)[0])},
        )
        if over and not lasting:
            self._add_dip(finding, own, latest)
        if lasting:
            start = self._turning_point(own, recent, effects)
            key = self.periods[start].key
            finding.details |= {"since": key, "periods": len(self.periods) - start}
            finding.evidence["recent"] = row_like(latest, recent[start], self.metric.bounds, slice=key)
            finding.evidence["fall"] = row_like(
                latest, -effects.size[start], bounds, slice=key, versus=BASELINE
            )
            finding.evidence |= self._where()
        return finding

    def _add_dip(self, finding: Finding, own: Interval, like: Row) -> None:
        """The run of periods that lies furthest below the baseline, for their cases."""
        # Kadane's algorithm, with each period's shortfall counted from half of the worst one's.
        shortfalls = (self.baseline.value - own.value)[self.first :]
        gains = np.append(0, ((shortfalls - shortfalls.max() / 2) * self.weights[self.first :]).cumsum())
        end = int((gains - np.minimum.accumulate(gains)).argmax())
        dip = slice(self.first + int(gains[:end].argmin()), self.first + end)
        mean, periods = own[dip].mean(self.weights[dip], np.sum), self.periods[dip]
        key = periods[0].key
        finding.details |= {"since": key, "until": periods[-1].key, "periods": len(periods)}
        finding.evidence["recent"] = row_like(like, mean, self.metric.bounds, slice=key)
        finding.evidence["fall"] = row_like(
            like, mean - self.baseline[0], self.metric.difference_bounds, slice=key, versus=BASELINE
        )

    def _interval(self, metric: str) -> Interval:
        return interval_of([self.rows.get((period.key, metric)) for period in self.periods])

    def _persists(self, own: Interval, effects: Effects, start: int) -> bool:
        """Whether a window's fall is not one bad period's, and its last half and quarter show half of it."""
        length, falls = len(self.periods) - start, effects.size.value
        later = [other for other in self.windows if max(length / 4, 2) <= len(self.periods) - other < length]
        if length < 4:
            return True
        weights = self.weights[start:].copy()
        weights[((self.baseline.value - own.value[start:]) * weights).argmax()] = 0
        others = Effects.shortfall(
            self.results, self.metric, own[start:].mean(weights, np.sum), self.baseline
        )
        return bool(others.z[0] >= needed_z(self.results, 1) and (falls[later] >= falls[start] / 2).all())

    def _has_recovered(self, own: Interval, recent: Interval, effects: Effects, start: int) -> bool:
        """Whether a window's last periods are back near the baseline, and clearly above its others."""
        ends = np.arange(start + 1, len(self.periods))
        until = own[start:-1].mean(self.weights[start:-1], np.cumsum)
        z = likelihood(self.results, self.metric).z_of_excess(recent[ends], until)
        is_back = effects.size.value[ends] < np.maximum(
            effects.margin, (self.baseline.value - until.value) / 2
        )
        return bool(((z >= needed_z(self.results, 2 * len(self.windows))) & is_back).any())

    def _turning_point(self, own: Interval, recent: Interval, effects: Effects) -> int:
        """The period that best parts the series into a better time and a worse one."""
        before = own.mean(self.weights, lambda values: values.cumsum() - values)
        z = likelihood(self.results, self.metric).z_of_excess(before, recent)
        z = np.where(np.isnan(z), effects.z, z)
        is_candidate = (np.arange(len(z)) >= self.first) & (effects.size.value >= effects.margin)
        return int(np.where(is_candidate, z, -np.inf).argmax())

    def _where(self) -> dict[str, Row]:
        """The slice whose fall is clearly greater than that of the others in its column."""
        assert self.results.timeline
        columns = {info.key: info.column for info in self.results.slices}
        changes = [
            r
            for r in self.results.timeline.slice_changes
            if r.metric == self.metric.id and r.lower is not None
        ]
        found = []
        for column in dict.fromkeys(columns.get(row.slice or "") for row in changes):
            rows = [row for row in changes if columns.get(row.slice or "") == column]
            own = interval_of(rows)
            rest = own.mean(1 / np.maximum(own.upper - own.lower, 1e-9) ** 2, Rest().add_up)
            effects = Effects.of_difference(
                self.results, rest - own, margin(self.results, self.metric, self.baseline.value[0])
            )
            is_apart = effects.matter(needed_z(self.results, len(changes))) & (own.upper < 0)
            found += [(effects.z[index], rows[index]) for index in np.flatnonzero(is_apart)]
        return {"where": max(found, key=lambda pair: pair[0])[1]} if found else {}
