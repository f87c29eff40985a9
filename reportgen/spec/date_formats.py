"""What the `format` of `time` can say: a strptime pattern, or what a number counts from."""

import re
from datetime import date, datetime
from typing import NamedTuple

from reportgen.spec.period_names import EPOCH, period_name, read_period

LONGEST_DAYS = {"day": 1, "week": 7, "month": 31, "quarter": 92, "year": 366}
"""The most days that a period of each length has."""

UNITS_PER_DAY = {
    "days": 1,
    "seconds": 86_400,
    "milliseconds": 86_400 * 10**3,
    "microseconds": 86_400 * 10**6,
    "nanoseconds": 86_400 * 10**9,
}
NUMBER_FORMATS = (
    f"excel; {', '.join(UNITS_PER_DAY)}, which count from 1970;"
    " or a unit and its start, as in `seconds since 1960-01-01`"
)
_EXCEL_START = date(1899, 12, 30)


class Counting(NamedTuple):
    """Numbers that count units of time from the start of a day."""

    per_day: int
    start: date = EPOCH
    # Unix time is in UTC. Programs with another start have no zone.
    is_utc: bool = False


def read_counting(written: str) -> Counting | None:
    text = " ".join(written.lower().split())
    if text == "excel":
        return Counting(1, _EXCEL_START)
    unit, since, start = text.partition(" since ")
    span = read_period(start if since else str(EPOCH))
    if unit not in UNITS_PER_DAY or not span:
        return None
    return Counting(UNITS_PER_DAY[unit], span.start, is_utc=span.start == EPOCH and unit != "days")


def period_of_pattern(pattern: str) -> str:
    """What a date in this format stands for: a day, a week, a month or a year."""
    letters = set(re.findall("%(.)", pattern))
    if letters & set("WUV"):
        return "day" if letters & set("aAuwd") else "week"
    if letters & set("djcx"):
        return "day"
    return "month" if letters & set("mbB") else "year"


def parse_with(pattern: str, text: str) -> datetime:
    """As strptime, which would ignore a week that has no weekday. Such a week is read as its Monday."""
    if period_of_pattern(pattern) == "week":
        pattern, text = f"{pattern} %u", f"{text} 1"
    return datetime.strptime(text, pattern)


def reads_dates(pattern: str) -> bool:
    """Whether a date written in this format can be read back, and %M was not typed for the month."""
    sample = datetime.fromisoformat("2026-03-14T09:30+00:00")
    if "%M" in pattern and "%H" not in pattern and "%I" not in pattern:
        return False
    by = period_of_pattern(pattern)
    try:
        return period_name(parse_with(pattern, sample.strftime(pattern)).date(), by) == period_name(
            sample.date(), by
        )
    except (ValueError, re.error):
        return False
