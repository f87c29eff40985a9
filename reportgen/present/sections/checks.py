"""Which checks are shown, and in what order."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from reportgen.present.section_view import SectionView
from reportgen.present.selection import at_most
from reportgen.results.checks import WORST_FIRST, CheckResult

ON_PAGE_ONE = 6
MOST_LINES = 60


@dataclass
class CheckLine:
    """One check, or the same check of several classes, or of several slices of `column`."""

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
    def inconclusive(self) -> int:
        return sum(check.verdict == "inconclusive" for check in self.checks)

    @property
    def is_a_warning(self) -> bool:
        """Whether it is not met, and leaves the report's verdict alone."""
        return self.worst.level == "warning" and self.worst.verdict != "pass"

    @property
    def is_of_all(self) -> bool:
        """Whether several results have no figure for a reason that has nothing to do with any one of them."""
        reasons = {check.reason for check in self.checks}
        return len(self.checks) > 1 and reasons <= {
            "old_data",
            "old_period",
            "lost_baseline",
            "collecting",
            "not_due",
        }

    @property
    def unit(self) -> str:
        """What each of several results is of."""
        has_classes = len({check.row.class_name for check in self.checks}) > 1
        return "result" if has_classes and self.column else "class" if has_classes else "slice"

    @property
    def slice(self) -> str | None:
        """The key of the slice that is judged."""
        check = self.worst
        if check.period and check.reason != "no_slice":
            return check.within
        return None if check.table in ("slice_gaps", "slice_ratios") else check.row.slice

    @property
    def spans_periods(self) -> bool:
        return self.worst.first_period not in (None, self.worst.row.slice)

    @property
    def earlier_since(self) -> str | None:
        """The period since which it has not passed, if that is not the first that its figure covers."""
        check = self.worst
        return None if check.since == (check.first_period or check.row.slice) else check.since

    @property
    def is_a_difference_too_far(self) -> bool:
        """Whether it fails by falling or rising further than a bound on that side of zero allows."""
        bound = self.missed_bound
        return bound is not None and (bound <= 0 if self.is_too_low else bound >= 0)

    @property
    def bounds(self) -> list[float]:
        return [bound for bound in (self.worst.min, self.worst.max) if bound is not None]

    @property
    def is_too_low(self) -> bool:
        check = self.worst
        return check.min is not None and check.row.value is not None and check.row.value < check.min

    @property
    def is_beyond(self) -> bool:
        """Whether the estimate misses a bound."""
        check = self.worst
        return self.is_too_low or (check.max is not None and (check.row.value or 0) > check.max)

    @property
    def missed_bound(self) -> float | None:
        return self.worst.min if self.is_too_low else self.worst.max


class ChecksView(SectionView):
    @property
    def applies(self) -> bool:
        return not self.fit_page_one

    @property
    def fit_page_one(self) -> bool:
        return len(self.results.checks) <= ON_PAGE_ONE

    @cached_property
    def are_of_one_model(self) -> bool:
        return all(check.row.model == self.report.model.name for check in self.results.checks)

    @cached_property
    def verdicts(self) -> dict[str, int]:
        """How many checks have each, the worst first. A warning that is not met counts as `warning`."""
        counts = Counter[str](
            c.verdict if c.is_blocking or c.verdict == "pass" else "warning" for c in self.results.checks
        )
        return {kind: counts[kind] for kind in ("fail", "inconclusive", "warning", "pass") if counts[kind]}

    @cached_property
    def worst_first(self) -> list[CheckLine]:
        """With the results of one check on several slices or classes as one line."""
        lines = []
        for _, group in groupby(self.results.checks, self._family):
            checks = list(group)
            column = self._column(checks[0])
            if len(checks) > 1 and (column or checks[0].row.class_name is not None):
                lines.append(CheckLine(checks, column))
            else:
                lines += [CheckLine([check]) for check in checks]
        return sorted(lines, key=lambda line: _order(line.worst))

    @property
    def on_page_one(self) -> list[CheckLine]:
        if self.fit_page_one and not any(line.is_of_all for line in self.worst_first):
            return [CheckLine([check]) for check in sorted(self.results.checks, key=_order)]
        return (
            self.worst_first if len(self.worst_first) <= ON_PAGE_ONE else self.worst_first[: ON_PAGE_ONE - 1]
        )

    @property
    def in_section(self) -> list[CheckLine]:
        """In the order of the spec. Of too many, those that fare worst."""
        places = range(len(self.results.checks))
        urgent = sorted(places, key=lambda place: _urgency(self.results.checks[place]))
        return [CheckLine([self.results.checks[place]]) for place in at_most(MOST_LINES, places, urgent)]

    def slices_like(self, check: CheckResult) -> list[str]:
        """The values that there are in the column of a slice that is not there."""
        column, infos = (check.row.slice or "").partition("=")[0], self.results.slices
        return [info.value for info in infos if (info.dataset, info.column) == (check.row.dataset, column)]

    def _family(self, check: CheckResult) -> tuple[object, ...]:
        """What the results of one check in the spec have in common."""
        key = check.row.key._replace(slice=None, class_name=None)
        rule = (check.min, check.max, check.judge, check.table, check.period, check.name, check.level)
        return self._column(check), check.row.class_name is None, key, rule

    def _column(self, check: CheckResult) -> str | None:
        key = CheckLine([check]).slice
        return (
            " & ".join(name for name, _ in self.report.slice_parts(key))
            if key and not self.report.is_period(key)
            else None
        )


def _order(check: CheckResult) -> tuple[bool, int]:
    """What keeps the report from passing comes first."""
    return not check.is_blocking, WORST_FIRST.index(check.verdict)


def _urgency(check: CheckResult) -> tuple[bool, int, float]:
    """The verdict, then the room that the estimate leaves to the nearer bound."""
    value, room = check.row.value, math.inf
    if value is not None:
        room = min(
            room if check.min is None else value - check.min, room if check.max is None else check.max - value
        )
    return *_order(check), room
