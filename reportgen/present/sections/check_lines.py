"""Which checks are shown, and in what order."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from reportgen.present.results_view import ResultsView
from reportgen.present.selection import at_most
from reportgen.results.checks import WORST_FIRST, CheckResult

ON_PAGE_ONE = 6
MOST_LINES = 60


@dataclass
class CheckLine:
    """One check, or the same check of several slices of `column`."""

    checks: list[CheckResult]
    column: str | None = None

    @cached_property
    def worst(self) -> CheckResult:
        return min(self.checks, key=_urgency)

    @property
    def alike(self) -> int:
        """How many have the verdict of the worst."""
        return sum(check.verdict == self.worst.verdict for check in self.checks)

    @property
    def bounds(self) -> list[float]:
        return [bound for bound in (self.worst.min, self.worst.max) if bound is not None]

    @property
    def is_too_low(self) -> bool:
        check = self.worst
        return check.min is not None and check.row.value is not None and check.row.value < check.min

    @property
    def missed_bound(self) -> float | None:
        return self.worst.min if self.is_too_low else self.worst.max


class ChecksView:
    def __init__(self, report: ResultsView) -> None:
        self._report = report
        self._checks = report.results.checks
        self.verdicts = Counter(check.verdict for check in self._checks)
        self.are_of_one_model = all(check.row.model == report.model.name for check in self._checks)
        self.fit_page_one = len(self._checks) <= ON_PAGE_ONE

    @cached_property
    def worst_first(self) -> list[CheckLine]:
        """With the checks of one column's slices as one line."""
        lines = []
        for (column, *_), group in groupby(self._checks, self._family):
            checks = list(group)
            if column is not None and len(checks) > 1:
                lines.append(CheckLine(checks, column))
            else:
                lines += [CheckLine([check]) for check in checks]
        return sorted(lines, key=lambda line: WORST_FIRST.index(line.worst.verdict))

    @property
    def on_page_one(self) -> list[CheckLine]:
        if self.fit_page_one:
            ordered = sorted(self._checks, key=lambda check: WORST_FIRST.index(check.verdict))
            return [CheckLine([check]) for check in ordered]
        return (
            self.worst_first if len(self.worst_first) <= ON_PAGE_ONE else self.worst_first[: ON_PAGE_ONE - 1]
        )

    @property
    def in_section(self) -> list[CheckLine]:
        """In the order of the spec. Of too many, those that fare worst."""
        places = range(len(self._checks))
        urgent = sorted(places, key=lambda place: _urgency(self._checks[place]))
        return [CheckLine([self._checks[place]]) for place in at_most(MOST_LINES, places, urgent)]

    def _family(self, check: CheckResult) -> tuple[str | None, object]:
        row, column = check.row, None
        if (
            row.slice
            and check.table not in ("slice_gaps", "slice_ratios")
            and not self._report.is_period(row.slice)
        ):
            column = " & ".join(name for name, _ in self._report.slice_parts(row.slice))
        return column, (row.key._replace(slice=None), check.min, check.max, check.judge, check.table)


def _urgency(check: CheckResult) -> tuple[int, float]:
    """The verdict, then the room that the estimate leaves to the nearer bound."""
    value = check.row.value
    room = math.inf
    if value is not None:
        room = min(
            room if check.min is None else value - check.min, room if check.max is None else check.max - value
        )
    return WORST_FIRST.index(check.verdict), room
