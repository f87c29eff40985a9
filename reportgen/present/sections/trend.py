"""Which periods and metrics the section on time shows. Stored runs count as periods."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from itertools import groupby

from reportgen.present import numbers
from reportgen.present.grammar import capital, heading
from reportgen.present.results_view import lowest_first, side
from reportgen.present.section_view import SectionView
from reportgen.present.selection import at_most
from reportgen.present.tables import Cell, Line, estimate_cell, interval_cell, line
from reportgen.present.text import tidy
from reportgen.results.checks import CheckResult
from reportgen.results.conclusions import Finding
from reportgen.results.groups import BASELINE, PREVIOUS
from reportgen.results.rows import Row
from reportgen.results.timeline import Period, Timeline

# A table with more lines than the first number shows only the newest, up to the second.
MOST_IN_FULL, MOST_OF_MANY = 18, 12
MOST_CHARTS = 6
MOST_SLICE_CHANGES = 8


class TrendView(SectionView):
    findings = ("got_worse", "scores_shifted")

    @property
    def applies(self) -> bool:
        """A first run has nothing to be set against."""
        timeline = self.results.timeline
        return bool(timeline and (timeline.column or len(self.periods) > 1 or timeline.baseline_dataset))

    def explains(self, check: CheckResult) -> bool:
        return bool(check.period) or check.row.metric == "data_age"

    @cached_property
    def timeline(self) -> Timeline:
        return self.results.timeline or Timeline(periods=[])

    @property
    def periods(self) -> list[Period]:
        return self.timeline.periods

    @property
    def are_runs(self) -> bool:
        return self.timeline.column is None

    @property
    def unit(self) -> str:
        return self.timeline.by or "run"

    def row(self, key: str, metric: str) -> Row:
        """Of a period or of `baseline`, or one without a value."""
        if metric == "psi":
            return self.change(key, metric)
        return self._rows.get((key, metric)) or Row("", "", metric=metric)

    def change(self, key: str, metric: str, versus: str = BASELINE) -> Row:
        return self.report.find("changes", metric, slice=key, versus=versus)

    def in_state(self, state: str) -> list[Period]:
        return [period for period in self.periods if period.state == state]

    @cached_property
    def shown(self) -> list[Period]:
        return [period for period in self.periods if period.is_shown]

    @property
    def baseline(self) -> list[Period]:
        return [period for period in self.periods if period.in_baseline]

    @property
    def has_baseline(self) -> bool:
        return bool(self.timeline.baseline_dataset or self.baseline)

    @property
    def later(self) -> list[Period]:
        """Those that are shown after the baseline."""
        return [period for period in self.shown if period.is_after_baseline] if self.has_baseline else []

    @property
    def earlier(self) -> list[Period]:
        return [period for period in self.shown if period.is_before_baseline]

    @property
    def unlabelled(self) -> dict[bool, list[Period]]:
        """The thin periods, by whether their labels are still to come. None, if no period has any label."""
        thin = self.in_state("thin") if any(period.labelled_share for period in self.shown) else []
        return {
            awaits: [period for period in thin if period.awaits_labels == awaits] for awaits in (False, True)
        }

    @property
    def repeats(self) -> list[Period]:
        return [period for period in self.periods if period.is_repeat]

    @cached_property
    def latest(self) -> Period | None:
        """The period that captions and the table of changes speak of."""
        return self.timeline.leading() or self.timeline.leading(needs_labels=False)

    def latest_for(self, metric: str) -> Period | None:
        """For `rows`, a small period is the news."""
        if metric == "rows":
            return next((p for p in self.shown[::-1] if not p.is_unfinished), self.shown[-1])
        return self.timeline.leading(numbers.declared(metric).needs_labels)

    @property
    def previous(self) -> Period | None:
        """The one that is shown before the latest, unless it is the whole baseline."""
        place = self.shown.index(self.latest) if self.latest else 0
        return self.shown[place - 1] if place and [self.shown[place - 1]] != self.baseline else None

    def between(self, first: str, last: str) -> list[Period]:
        keys = [period.key for period in self.periods]
        return self.periods[keys.index(first) : keys.index(last) + 1]

    def is_latest(self, key: str) -> bool:
        """Whether no later period has been judged."""
        return all(period.state != "judged" for period in self.between(key, self.periods[-1].key)[1:])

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

    @property
    def is_compared(self) -> bool:
        """Whether the latest period is set against the baseline."""
        return self.latest in self.later

    @property
    def change_lines(self) -> Iterator[Line]:
        """By metric: the baseline's figure, the latest, and its changes, in bold where they exclude zero."""
        latest = self.latest
        assert latest
        for metric in self._without_gini(
            *self.watched, self.report.headline.metric, *self.report.shown("trend")
        ):
            if metric in self._measured - {"rows"} and latest.can_judge(
                numbers.declared(metric).needs_labels
            ):
                before = [estimate_cell(self.row(BASELINE, metric))] if self.is_compared else []
                changes = [self.change(latest.key, metric, versus) for versus in self._compared_with]
                cells = [interval_cell(row, "" if side(row, 0) == "unclear" else "strong") for row in changes]
                yield line(heading(metric), before, self.row(latest.key, metric), cells)

    @property
    def _compared_with(self) -> list[str]:
        wanted = {BASELINE: self.is_compared, PREVIOUS: self.previous}
        return [versus for versus, is_wanted in wanted.items() if is_wanted]

    @cached_property
    def tabled_periods(self) -> list[list[Period]]:
        """One period to a line, but those in a row that have nothing to show share one."""
        lines = [list(some) for _, some in groupby(self.periods, lambda p: p.key if p.is_shown else p.state)]
        return lines if len(lines) <= MOST_IN_FULL else lines[-MOST_OF_MANY:]

    def period_lines(
        self,
        name_of: Callable[[list[Period]], str],
        state_of: Callable[[Period], str],
        headings: Mapping[str, str],
        holds_others: str,
    ) -> Iterator[Line]:
        """With a heading over those `before`, `in` and `after` the baseline, in the template's words."""
        hosts, era = {period.counted_in for period in self.periods}, None
        for periods in self.tabled_periods:
            period = periods[0]
            own = "in" if period.in_baseline else "before" if period.is_before_baseline else "after"
            if period.is_shown and own != era:
                if era or own != "after":
                    yield line(headings[own])
                era = own
            note = holds_others if period.moved or period.key in hosts else None
            verdict = Cell(capital(period.verdict or "–"), style=period.verdict or "muted")
            is_muted = not period.is_shown or (period.state == "thin" and self.has_pending)
            yield line(
                Cell(tidy(name_of(periods)), tidy(state_of(period)), note, "glossed"),
                verdict if self.has_verdicts else None,
                self._figures(period),
                style="muted" if is_muted else "",
            )

    def _figures(self, period: Period) -> Iterator[Cell]:
        is_shown = period.is_shown
        yield Cell(numbers.count(period.rows) if is_shown else "")
        if self.has_pending:
            yield Cell(numbers.percent(period.labelled_share or 0) if is_shown else "")
        for metric in (*self.tabled, *(["psi"] if self.has_psi else [])):
            if not is_shown:
                yield Cell()
            elif not period.labelled_share and numbers.declared(metric).needs_labels:
                yield Cell("–", style="muted")
            else:
                row = self.row(period.key, metric)
                yield interval_cell(row) if [metric] == self.tabled[:1] else estimate_cell(row)

    @cached_property
    def has_pending(self) -> bool:
        shares = [period.labelled_share or 0 for period in self.shown]
        return any(shares) and min(shares) < 1

    @cached_property
    def has_psi(self) -> bool:
        return any(row.metric == "psi" and row.versus == BASELINE for row in self.results.changes)

    @cached_property
    def has_verdicts(self) -> bool:
        return any(period.verdict for period in self.shown)

    def page_of(self, period: Period) -> str | None:
        """The address of an earlier run's page, from that of the newest run."""
        history = self.results.history
        if period.run is None or not history[period.run].has_page or history[-1].has_page:
            return None
        return f"runs/{history[period.run].date}/index.html"

    @property
    def watched(self) -> list[str]:
        """The metrics by which a model of this kind is judged to have got worse."""
        metrics, has_scores = self.report.metrics, self.report.model.has_scores
        return [id for id in self.report.task.watched if has_scores or metrics[id].kind != "ranking"]

    @property
    def judged_by(self) -> list[str]:
        """Those of them that could be judged."""
        judged = {part.subjects[0] for part in self._parts("got_worse")}
        return [id for id in self.report.task.watched if id in judged]

    @property
    def fallen(self) -> dict[str, Finding]:
        """By metric, of all the rows."""
        parts = self._parts("got_worse")
        return {p.subjects[0]: p for p in parts if p.answer == "yes" and "slice" not in p.details}

    @property
    def prevalence_effect(self) -> Finding | None:
        return next(iter(self._parts("prevalence_differs")), None)

    @cached_property
    def tabled(self) -> list[str]:
        """For the table of periods."""
        judged = [id for id in (*self.watched, "prevalence") if id in self._measured]
        return judged or [id for id in ["detection_prevalence"] if id in self._measured]

    @property
    def charted(self) -> list[str]:
        """Prevalence and the share flagged have charts elsewhere in the section."""
        spare = "balanced_accuracy" if self.report.task.has_positive_class else "accuracy"
        drawable = (self._measured | {"psi"}) - {"prevalence", "detection_prevalence"}
        charted = [
            id for id in self._without_gini(*self.watched, self.report.headline.metric) if id in drawable
        ]
        if len(charted) % 2 and spare not in charted and spare in self._measured:
            # Charts stand two to a line.
            charted.append(spare)
        return charted[:MOST_CHARTS]

    @property
    def has_prevalence_moved(self) -> bool:
        """In the latest period, by its own interval."""
        return self.latest is not None and side(self.change(self.latest.key, "prevalence"), 0) != "unclear"

    @cached_property
    def unlike(self) -> dict[str, list[str | None]]:
        """By `model`, `dataset` or `threshold`: what other runs were about, where this one is not."""
        history, now = self.results.history, self.report.headline
        headlines = [history[period.run].headline for period in self.periods if period.run is not None]
        others = {
            part: [name for name in dict.fromkeys(getattr(h, part) for h in headlines) if name != own]
            for part, own in (("model", now.model), ("dataset", now.dataset), ("threshold", now.threshold))
        }
        return {part: names for part, names in others.items() if names}

    @property
    def fallen_slice(self) -> Row | None:
        """The baseline's figure of the slice that has a chart."""
        return next((track.baseline for track in self.timeline.tracks), None)

    def column_of(self, row: Row) -> str | None:
        return next((info.column for info in self.results.slices if info.key == row.slice), None)

    @cached_property
    def slice_changes(self) -> list[Row]:
        """The furthest fall first."""
        metrics = self.finding.subjects[:1] if self.finding else []
        return lowest_first(row for row in self.timeline.slice_changes if row.metric in metrics)

    def slice_lines(self, name_of: Callable[[str | None], str]) -> list[Line]:
        where = self.finding.evidence.get("where") if self.finding else None
        by_slice = {row.slice: row for row in self.slice_changes}
        kept = at_most(MOST_SLICE_CHANGES, by_slice, [where.slice] if where else [])
        return [
            line(
                name_of(key),
                interval_cell(by_slice[key], "fail strong" if where and key == where.slice else ""),
            )
            for key in kept
        ]

    @cached_property
    def checks(self) -> list[CheckResult]:
        """Those that judge all rows of a period. Where runs stand for periods, a plain check does."""
        keys = {period.key for period in self.periods} | ({None} if self.are_runs else set())
        own = (check for check in self.results.checks if check.row.class_name is None and not check.within)
        return [check for check in own if check.period or check.row.slice in keys]

    def _without_gini(self, *metrics: str) -> list[str]:
        """These and the checked ones. Gini's coefficient is the AUC again, so only one of the two is kept."""
        checked = [check.row.metric for check in self.checks]
        twice = "roc_auc" if "gini" in checked and "roc_auc" not in checked else "gini"
        return [id for id in dict.fromkeys((*metrics, *checked)) if id != twice]

    def _parts(self, id: str) -> list[Finding]:
        return [part for part in self.report.parts("got_worse") if part.id == id]

    @cached_property
    def _rows(self) -> dict[tuple[str, str], Row]:
        return self.results.period_rows()

    @cached_property
    def _measured(self) -> set[str]:
        return {metric for (_, metric), row in self._rows.items() if row.value is not None}
