"""One date as people type it, without its time of day."""

import contextlib
import re
from datetime import date, datetime
from typing import Any, NamedTuple

from reportgen.columns.chunk import UNDATED
from reportgen.spec.period_names import read_period

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = ORDERS = ("day first", "month first", "year first")
QUARTER = re.compile(r"\d{4}-?[Qq][1-4]")

UNREADABLE, TOO_COARSE = UNDATED + 1, UNDATED + 2
"""In place of a day: the text is no date, or it stands for more than one period."""

# By the kinds of a date's parts (Year of four digits, Month's name, number), what each is in either order.
_FIELDS: dict[str, str | dict[str, str]] = {
    "Ynn": "ymd",
    "YMn": "ymd",
    "nMY": "dmy",
    "MnY": "mdy",
    "Mnn": "mdy",
    "Yn": "ym",
    "YM": "ym",
    "nY": "my",
    "MY": "my",
    "nMn": {DAY_FIRST: "dmy", YEAR_FIRST: "ymd"},
    "nnY": {DAY_FIRST: "dmy", MONTH_FIRST: "mdy"},
    "nnn": {DAY_FIRST: "dmy", MONTH_FIRST: "mdy", YEAR_FIRST: "ymd"},
}
_FILLERS = frozenset({"st", "nd", "rd", "th", "of", "at", "t", "年", "月", "日"})


def position_among(word: str, names: list[str]) -> int | None:
    """Which month or weekday a folded word is, in full or cut short."""
    return next((place for place, name in enumerate(names) if len(word) >= 3 and name.startswith(word)), None)


class Span(NamedTuple):
    """The first day of what a date stands for, and about how many days that has."""

    start: date
    days: int = 1


def is_unread(days: Any) -> Any:
    return (days == UNREADABLE) | (days == TOO_COARSE)


def read_date(text: str) -> dict[str, Span]:
    """What the date is in each order that fits it."""
    # pandas writes a week as its first and last day.
    first, _, last = text.partition("/") if re.fullmatch(r"[\d-]{10}/[\d-]{10}", text) else (text, "", text)
    if (start := read_period(first)) and (end := read_period(last)):
        return dict.fromkeys(ORDERS, Span(start.start, (end.end - start.start).days + 1))
    with contextlib.suppress(ValueError):
        return dict.fromkeys(ORDERS, Span(datetime.fromisoformat(text).date()))
    kinds = ""
    parts: list[int] = []
    for word in re.findall(r"[0-9]+|[^\W0-9_]+", text[:100].lower()):
        if word.isascii() and word.isdigit() and len(word) in (1, 2, 4):
            kinds, parts = kinds + ("Y" if len(word) == 4 else "n"), [*parts, int(word)]
        elif (month := position_among(word, MONTHS)) is not None:
            kinds, parts = kinds + "M", [*parts, month + 1]
        elif word not in _FILLERS and position_among(word, WEEKDAYS) is None:
            return {}
    fields = _FIELDS.get(kinds, {})
    dates = {}
    for order, names in (dict.fromkeys(ORDERS, fields) if isinstance(fields, str) else fields).items():
        named = dict(zip(names, parts, strict=True))
        # As strptime does, take 69 to 99 for the last century.
        century = 0 if "Y" in kinds else 1900 if named["y"] >= 69 else 2000
        with contextlib.suppress(ValueError):
            day = date(century + named["y"], named["m"], named.get("d", 1))
            dates[order] = Span(day, 1 if "d" in named else 31)
    return dates
