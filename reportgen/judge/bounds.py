"""One row against a check's bounds."""

import math
from collections.abc import Iterable

from reportgen.results.checks import WORST_FIRST, CheckResult, Reason, Verdict
from reportgen.results.rows import Row
from reportgen.spec.keys.checks import Check
from reportgen.stats.intervals import z_for
from reportgen.stats.metrics import Metric

Z_OF_POWER = 0.8416
"""The rows suggested settle a check four times in five."""


def worst(verdicts: Iterable[Verdict]) -> Verdict | None:
    return min(verdicts, key=WORST_FIRST.index, default=None)


def limits_of(check: Check) -> tuple[float, float]:
    """The bounds, with room for rounding: 0.1 + 0.2 must meet `max: 0.3`."""
    low, high = -math.inf if check.min is None else check.min, math.inf if check.max is None else check.max
    return low - abs(low) * 1e-12, high + abs(high) * 1e-12


def is_within(check: Check, value: float | None) -> bool:
    low, high = limits_of(check)
    return value is not None and low <= value <= high


def verdict_of(check: Check, row: Row) -> Verdict:
    """An undefined figure never passes."""
    lower, upper = row.lower, row.upper
    if row.value is None:
        return "inconclusive"
    if check.judge == "estimate" or (check.judge == "alarm" and lower is None and upper is None):
        lower = upper = row.value
    low, high = limits_of(check)
    if (upper is not None and upper < low) or (lower is not None and lower > high):
        return "fail"
    is_met = lower is not None and upper is not None and low <= lower and upper <= high
    return "pass" if is_met or check.judge == "alarm" else "inconclusive"


def result_of(check: Check, table: str, row: Row, absent: Reason = "undefined") -> CheckResult:
    """`absent` is the reason, should the row have no value."""
    verdict = verdict_of(check, row)
    return CheckResult(
        row=row,
        table=table,
        verdict=verdict,
        reason=None if verdict != "inconclusive" else absent if row.value is None else "too_wide",
        **check.model_dump(include={"min", "max", "judge", "name", "note", "level", "period"}),
    )


def rows_to_settle(check: Check, row: Row, metric: Metric, rows: int, confidence: float) -> int | None:
    """The rows at which the interval would most likely be clear of the bounds, to two digits."""
    if row.value is None or row.lower is None or row.upper is None or not rows:
        return None
    shrinkage = 1.0
    for bound in (check.min, check.max):
        if bound is not None and row.lower <= bound <= row.upper:
            if math.isclose(bound, row.value, rel_tol=1e-9, abs_tol=1e-12):
                return None
            # A lopsided interval evens out as it narrows, so its short side shrinks more slowly.
            reach = max(
                abs((row.lower if bound < row.value else row.upper) - row.value), (row.upper - row.lower) / 2
            )
            shrinkage = max(shrinkage, reach / abs(bound - row.value))
    # An interval narrows with the root of the rows; one that starts at the end of the range, with the rows.
    # The new estimate will vary too, and half the time it would fall short of an interval that only just
    # fits.
    at_end = row.versus is None and row.value in metric.bounds
    growth = shrinkage ** (1 if at_end else 2) * (1 + Z_OF_POWER / z_for(confidence)) ** 2
    unit = 10 ** max(int(math.log10(rows * growth)) - 1, 0)
    return int(math.ceil(rows * growth / unit) * unit)
