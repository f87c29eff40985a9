"""Which periods and metrics the section on time shows. Stored runs count as periods."""

from functools import cached_property
from itertools import groupby

from reportgen.present import numbers
from reportgen.present.results_view import ResultsView, side
from reportgen.present.section_view import SectionView
from reportgen.present.selection import at_most
from reportgen.results.checks import CheckResult
from reportgen.results.conclusions import Finding
from reportgen.results.rows import Row
from reportgen.results.timeline import Period

# A table with more lines than the first number shows only the newest, up to the second.
MOST_IN_FULL, MOST_OF_MANY = 18, 12
MOST_CHARTS = 6
MOST_SLICE_CHANGES = 8


class TrendView(SectionView):
    findings = ("got_worse", "scores_shifted")

    def __init__(self, report: ResultsView) -> None:
        super().__init__(report)
        self._report = report
        self._results = report.results
        timeline = report.results.timeline
        self.periods = timeline.periods if timeline else []
        self.are_runs = timeline is not None and timeline.column is None
        self.unit = (timeline and timeline.by) or "run"

    @property
    def applies(self) -> bool:
        """A first run has nothing to be set against."""
        timeline = self.results.timeline
        return bool(timeline and (timeline.column or len(self.periods) > 1 or timeline.baseline_dataset))

    def explains(self, check: CheckResult) -> bool:
        return bool(check.period) or check.row.metric == "data_age"

    def is_latest(self, key: str) -> bool:
        """Whether no later period has been judged."""
        return all(period.state != "judged" for period in self.between(key, self.periods[-1].key)[1:])

    def row(self, key: str, metric: str) -> Row:
        """Of a period or of `baseline`, or one without a value."""
        if metric == "psi":
            return self.change(key, metric)
        return self._rows.get((key, metric)) or Row("", "", metric=metric)

    def change(self, key: str, metric: str, versus: str = "baseline") -> Row:
        return self._report.find("changes", metric, slice=key, versus=versus)

    def in_state(self, state: str) -> list[Period]:
        return [period for period in self.periods if period.state == state]

    @cached_property
    def shown(self) -> list[Period]:
        return [period for period in self.periods if period.is_shown]

    @property
    def baseline(self) -> list[Period]:
        return [period for period in self.periods if period.in_baseline]

    @cached_property
    def latest(self) -> Period | None:
        """The newest that is judged, or else the newest that is shown."""
        return next(reversed(self.in_state("judged") or self.shown), None)

    @property
    def previous(self) -> Period | None:
        """The one that is shown before the latest."""
        place = self.shown.index(self.latest) if self.latest else 0
        return self.shown[place - 1] if place else None

    @property
    def after_latest(self) -> list[Period]:
        return self.periods[self.periods.index(self.latest) + 1 :] if self.latest else []

    def between(self, first: str, last: str) -> list[Period]:
        keys = [period.key for period in self.periods]
        return self.periods[keys.index(first) : keys.index(last) + 1]

    def span(self, periods: list[Period]) -> str:
        """`January to April 2026`, `1 and 2 March 2026`."""
        # Several runs of one day differ only in a number after the date.
        by_day = self.are_runs and len(periods) > 1
        first, last = (
            (numbers.day(period.start) if by_day else numbers.period(period.key)).split()
            for period in (periods[0], periods[-1])
        )
        shared = 0
        while first and first[-1] == last[-1 - shared]:
            first.pop()
            shared += 1
        return " ".join([*first, "to" if len(periods) > 2 else "and", *last] if first else last)

    @cached_property
    def lines(self) -> list[list[Period]]:
        """The table's: one period each, but those in a row that have nothing to show share one."""
        groups = groupby(self.periods, lambda period: period.key if period.is_shown else period.state)
        lines = [list(periods) for _, periods in groups]
        return lines if len(lines) <= MOST_IN_FULL else lines[-MOST_OF_MANY:]

    @cached_property
    def hosts(self) -> set[str | None]:
        """The keys of the periods that also hold the rows of a small one."""
        return {period.counted_in for period in self.periods}

    @property
    def watched(self) -> list[str]:
        """The metrics by which a model of this kind is judged to have got worse."""
        metrics, has_scores = self._report.metrics, self._report.model.has_scores
        return [id for id in self._report.task.watched if has_scores or metrics[id].kind != "ranking"]

    @property
    def judged_by(self) -> list[str]:
        """Those of them that could be judged."""
        judged = {part.subjects[0] for part in self._parts("got_worse")}
        return [id for id in self._report.task.watched if id in judged]

    @property
    def fallen(self) -> dict[str, Finding]:
        """By metric."""
        return {part.subjects[0]: part for part in self._parts("got_worse") if part.answer == "yes"}

    @property
    def signs_of_a_fall(self) -> list[Finding]:
        """Where the latest estimate is lower by enough to matter, established or not. Clearest first."""

        def in_margins(part: Finding, change: float | None) -> float:
            return (change or 0) / max(float(part.details["margin"] or 0), numbers.RESIDUE)

        parts = [p for p in self._parts("got_worse") if in_margins(p, p.evidence["change"].value) <= -1]
        return sorted(parts, key=lambda part: in_margins(part, part.evidence["change"].upper))

    @property
    def prevalence_effect(self) -> Finding | None:
        return next(iter(self._parts("prevalence_differs")), None)

    @property
    def tabled(self) -> list[str]:
        """For the table of periods."""
        judged = [id for id in (*self.watched, "prevalence") if id in self._measured]
        return judged or [id for id in ["detection_prevalence"] if id in self._measured]

    @property
    def metrics(self) -> list[str]:
        """For the table of changes."""
        ids = (*self.watched, self._report.headline.metric, *self._report.shown("trend"), *self._checked)
        return [id for id in dict.fromkeys(ids) if id in self._measured - {"rows"}]

    @property
    def charted(self) -> list[str]:
        """Prevalence and the share flagged have charts elsewhere in the section."""
        spare = "balanced_accuracy" if self._report.is_binary else "accuracy"
        ids = dict.fromkeys((*self.watched, self._report.headline.metric, *self._checked))
        charted = [
            id for id in ids if id in (self._measured | {"psi"}) - {"prevalence", "detection_prevalence"}
        ]
        if len(charted) % 2 and spare not in charted and spare in self._measured:
            # Charts stand two to a line.
            charted.append(spare)
        return charted[:MOST_CHARTS]

    @property
    def has_prevalence_moved(self) -> bool:
        """In any period, by its own interval."""
        changes = (self.change(period.key, "prevalence") for period in self.in_state("judged"))
        return any(side(change, 0) != "unclear" for change in changes)

    @property
    def restated(self) -> int:
        """How many stored runs a later one of the same date has replaced."""
        return len(self._results.history) - len(self.periods) if self.are_runs else 0

    @cached_property
    def unlike(self) -> dict[str, list[str | None]]:
        """By `model`, `dataset` or `threshold`: what other runs were about, where this one is not."""
        history, now = self._results.history, self._report.headline
        headlines = [history[period.run].headline for period in self.periods if period.run is not None]
        others = {
            part: [name for name in dict.fromkeys(getattr(h, part) for h in headlines) if name != own]
            for part, own in (("model", now.model), ("dataset", now.dataset), ("threshold", now.threshold))
        }
        return {part: names for part, names in others.items() if names}

    def slice_changes(self, metric: str) -> tuple[list[Row], int]:
        """The slices that fell most, the furthest first, and how many there are in all."""
        timeline, finding = self._results.timeline, self._results.finding("got_worse")
        rows = [r for r in (timeline.slice_changes if timeline else ()) if r.metric == metric]
        by_slice = {r.slice: r for r in sorted(rows, key=lambda r: r.value or 0) if r.value is not None}
        where = finding.evidence.get("where") if finding else None
        kept = at_most(MOST_SLICE_CHANGES, by_slice, [where.slice] if where else [])
        return [by_slice[key] for key in kept], len(by_slice)

    def _parts(self, id: str) -> list[Finding]:
        finding = self._results.finding("got_worse")
        return [part for part in (finding.parts if finding else ()) if part.id == id]

    @cached_property
    def _rows(self) -> dict[tuple[str, str], Row]:
        return self._results.period_rows()

    @cached_property
    def _measured(self) -> set[str]:
        return {metric for (_, metric), row in self._rows.items() if row.value is not None}

    @property
    def _checked(self) -> list[str]:
        """The metrics that checks follow over time."""
        keys = {period.key for period in self.periods} | ({None} if self.are_runs else set())
        rows = (check.row for check in self._results.checks)
        return [row.metric for row in rows if row.slice in keys and row.class_name is None]
