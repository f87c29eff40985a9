"""The time that a build goes by, and the date that a run stands for."""

import os
from datetime import UTC, date, datetime, timedelta

from reportgen.problems import InputError, Problem

FUTURE_MEND = "Give the day that the data stands for, which is tomorrow at the latest."


def now() -> str:
    """In ISO 8601. SOURCE_DATE_EPOCH fixes it, for builds that repeat byte for byte."""
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        # An empty value cannot pass for unset: NumPy reads it too, and fails on it.
        moment = datetime.now(UTC) if epoch is None else datetime.fromtimestamp(int(epoch), UTC)
    except (ValueError, OverflowError, OSError):
        mend = "Set it to whole seconds since 1970, as `git log -1 --format=%ct` prints, or unset it."
        raise InputError(Problem(f"SOURCE_DATE_EPOCH is {epoch!r}, which is not a time", mend)) from None
    return moment.isoformat(timespec="seconds")


def today() -> date:
    """The day of the build, in UTC, which is the default as-of date."""
    return date.fromisoformat(now()[:10])


def is_in_the_future(day: date) -> bool:
    """Whether a day has begun nowhere on earth. East of Greenwich it may be tomorrow already."""
    return day > max(today(), datetime.now(UTC).date()) + timedelta(days=1)


def run_date(given: str | date | None) -> date | None:
    """The as-of date that a caller gave. Of a date with a time, it is the date as written."""
    if given is None:
        return None
    try:
        day = datetime.fromisoformat(str(given).strip()).date()
    except ValueError:
        mend = "Write the year, month and day, as in 2026-03-14."
        raise InputError(Problem(f"the as-of date is {str(given)!r}, which is not a date", mend)) from None
    if is_in_the_future(day):
        raise InputError(Problem(f"the as-of date {day} is in the future", FUTURE_MEND))
    return day
