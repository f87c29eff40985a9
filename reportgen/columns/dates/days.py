"""A column of dates or times, as days since 1970."""

import contextlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import partial
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen import clock
from reportgen.columns.chunk import UNDATED
from reportgen.columns.dates.clocks import (
    CLOCK,
    FIRST_DAY,
    LAST_DAY,
    MIDNIGHT,
    SECONDS_A_DAY,
    ZONED,
    local_seconds,
    seconds_from_utc_midnight,
    split_at_clock,
    without_joiner,
)
from reportgen.columns.dates.text import ORDERS, QUARTER, TOO_COARSE, UNREADABLE, Span, is_unread, read_date
from reportgen.read.arrow import decoded, from_texts, is_null, matching, only, to_numpy
from reportgen.read.cells import MISSING_MARKERS
from reportgen.read.values.categories import as_texts
from reportgen.spec.date_formats import (
    LONGEST_DAYS,
    UNITS_PER_DAY,
    Counting,
    parse_with,
    period_of_pattern,
    read_counting,
)
from reportgen.spec.period_names import EPOCH
from reportgen.stats.arrays import BoolArray, FloatArray, IntArray

_ARROW_UNITS = {"s": "seconds", "ms": "milliseconds", "us": "microseconds", "ns": "nanoseconds"}
# Days since 1970 are not among these, since they could as well be Excel's or SAS's.
_UNSTATED_FORMATS = ("excel", *_ARROW_UNITS.values())
_START_OF_1990, _START_OF_2100 = 7_305, 47_482
# So few rows in the future come from a wrong clock, and not from a wrong guess.
_STRAY_SHARE = 0.05
_FAILURES_BORNE = 100


def days_in(values: pa.Array, by: str = "year") -> list[IntArray]:
    """Each different way in which every value is a date or blank, as days since 1970."""
    fitting = (days for days in DayReader(by=by).read(values) if not is_unread(days).any())
    return list({days.tobytes(): days for days in fitting}.values())


@dataclass
class DayReader:
    """Gives each row's day, or else UNDATED, UNREADABLE or TOO_COARSE."""

    format: str | None = None
    by: str = "year"
    # The calendar of times that have a zone. None takes them as they are written.
    zone: str | None = None
    # Whether it has met times that have a zone, and any such that is not midnight there.
    has_zones: bool = False
    has_times: bool = False

    def read(self, values: pa.Array) -> IntArray:
        """(orders, rows): the days as read in each of `ORDERS`, or just once if they all agree."""
        values = decoded(values)
        kind = values.type
        if values.null_count == len(values):
            return np.full((1, len(values)), UNDATED, np.int32)
        if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
            return self._from_typed(values)[None]
        if (pa.types.is_integer(kind) or pa.types.is_floating(kind)) and not self._pattern:
            return self._from_numbers(to_numpy(values.cast(pa.float64(), safe=False), np.nan))[None]
        texts = pc.utf8_trim_whitespace(as_texts(values))
        missing = to_numpy(texts.is_null())
        if pc.min(pc.binary_length(texts)).as_py() <= max(map(len, MISSING_MARKERS)):
            missing = missing | to_numpy(pc.is_in(pc.ascii_lower(texts), from_texts(sorted(MISSING_MARKERS))))
        days = np.full((len(ORDERS), len(texts)), UNDATED, np.int32)
        if not missing.all():
            days[:, ~missing if missing.any() else slice(None)] = self._from_texts(only(texts, ~missing))
        return days[:1].copy() if (days == days[0]).all() else days

    @property
    def _pattern(self) -> str | None:
        return self.format if self.format and "%" in self.format else None

    def _note_zoned(self, are_midnights: bool | np.bool_) -> None:
        self.has_zones = True
        self.has_times |= not are_midnights

    def _in_calendar(self, utc_seconds: IntArray) -> IntArray:
        return local_seconds(utc_seconds, self.zone or "UTC") // SECONDS_A_DAY

    def _day_of(self, span: Span | None) -> int:
        if span is None:
            return UNREADABLE
        return TOO_COARSE if span.days > LONGEST_DAYS[self.by] else (span.start - EPOCH).days

    def _from_typed(self, values: pa.Array) -> IntArray:
        missing = is_null(values)
        if values.type == pa.date32():
            return _checked(to_numpy(values.view(pa.int32())), True, missing)
        per_second = UNITS_PER_DAY[_ARROW_UNITS[getattr(values.type, "unit", "ms")]] // SECONDS_A_DAY
        seconds = to_numpy(values.view(pa.int64())) // per_second
        if not (own_zone := getattr(values.type, "tz", None)):
            return _checked(seconds // SECONDS_A_DAY, True, missing)
        if self.zone is None:
            return _checked(local_seconds(seconds, own_zone) // SECONDS_A_DAY, True, missing)
        present = seconds[~missing]
        self._note_zoned(
            all(not (local_seconds(own, own_zone) % SECONDS_A_DAY).any() for own in (present[:100], present))
        )
        return _checked(self._in_calendar(seconds), True, missing)

    def _from_numbers(self, numbers: FloatArray) -> IntArray:
        """Without a `format`, the one reading that suits the typical value must suit them all.

        A guess must not end in the future, which is where SAS's seconds and weeks taken for months go.
        """
        missing = np.isnan(numbers)
        numbers = np.where(np.isfinite(numbers), numbers, -1e300)
        if counting := read_counting(self.format or ""):
            return _checked(self._from_counts(numbers, counting, missing), True, missing)
        typical = np.sort(numbers[~missing][:1000])
        typical = typical[len(typical) // 2 :][:1]
        for digits, by in ((4, "year"), (6, "month"), (8, "day"), (12, "day"), (14, "day")):
            if _from_digits(typical, digits)[1].any():
                days = _checked(*_from_digits(numbers, digits), missing)
                if LONGEST_DAYS[by] > LONGEST_DAYS[self.by]:
                    return np.where(days > TOO_COARSE, TOO_COARSE, days)
                return np.where(days > _tomorrow(), UNREADABLE, days) if by == "month" else days
        # 2026031409 seconds could as well be an hour in 2026.
        if not _from_digits(numbers[~missing], 10)[1].all():
            for counting in filter(None, map(read_counting, _UNSTATED_FORMATS)):
                day = typical // counting.per_day + (counting.start - EPOCH).days
                if _is_likely(day).any():
                    counted = self._from_counts(numbers, counting, missing)
                    is_future = (counted > _tomorrow()) & (counted < _START_OF_2100) & ~missing
                    is_stray = is_future & (is_future.mean() <= _STRAY_SHARE)
                    return _checked(counted, _is_likely(counted) | is_stray, missing)
        return _checked(numbers, False, missing)

    def _from_counts(self, numbers: FloatArray, counting: Counting, missing: BoolArray) -> IntArray:
        counts = np.clip(np.where(missing, 0, numbers), -1e8 * counting.per_day, 1e8 * counting.per_day)
        # A float cannot hold every count of nanoseconds, so a midnight may be a hair short.
        seconds = np.floor(counts * (SECONDS_A_DAY / counting.per_day) + 1e-5).astype(np.int64)
        if not counting.is_utc:
            return seconds // SECONDS_A_DAY + (counting.start - EPOCH).days
        self._note_zoned(not (seconds[~missing] % SECONDS_A_DAY).any())
        return self._in_calendar(seconds)

    def _from_texts(self, texts: pa.Array) -> IntArray:
        """(orders, rows) or (rows,), for texts that are all filled in."""
        if self._pattern:
            return self._from_pattern(texts, self._pattern)
        # Arrow reads ISO 8601 quickly. It forgets the offsets, so it is no use for what may be midnights.
        has_times = self.zone and not matching(split_at_clock(texts.slice(0, 100))[1], MIDNIGHT).all()
        for kind in (pa.date32(), pa.timestamp("ns"), *([pa.timestamp("ns", "UTC")] if has_times else [])):
            with contextlib.suppress(pa.ArrowInvalid):
                # It is slow to fail on a whole column.
                texts.slice(0, 100).cast(kind)
                typed = texts.cast(kind)
                if getattr(kind, "tz", None):
                    self._note_zoned(False)
                return self._from_typed(typed)
        days = np.empty((len(ORDERS), len(texts)), np.int32)
        is_number = matching(texts, r"^-?\d+([.,]\d+)?([eE]\+?\d+)?$")
        if is_number.any():
            numbers = pc.replace_substring(only(texts, is_number), ",", ".").cast(pa.float64())
            days[:, is_number] = self._from_numbers(to_numpy(numbers))
        if not is_number.all():
            days[:, ~is_number] = self._from_date_and_clock(only(texts, ~is_number), self._read_freely)
        return days

    def _from_date_and_clock(self, texts: pa.Array, read: Callable[[str], dict[str, Span]]) -> IntArray:
        """(orders, rows). A million times fall on few dates, so each date is read once."""
        dates, clocks = split_at_clock(texts)
        encoded = dates.dictionary_encode()
        readings = (
            read(without_joiner(raw.decode(errors="replace"))) for raw in encoded.dictionary.to_pylist()
        )
        table = [[self._day_of(found.get(order)) for order in ORDERS] for found in readings]
        days = np.array(table, np.int64).T[:, to_numpy(encoded.indices)]
        fits = to_numpy(pc.binary_length(clocks)) == 0
        if not fits.all():
            fits = fits | matching(clocks, CLOCK)
            if (is_zoned := fits & matching(clocks, ZONED)).any():
                days[:, is_zoned] = self._moved_to_calendar(days[:, is_zoned], only(clocks, is_zoned))
        return np.where(days == TOO_COARSE, TOO_COARSE, _checked(days, fits, False))

    def _moved_to_calendar(self, days: IntArray, clocks: pa.Array) -> IntArray:
        """`days` are as written, (orders, rows), and each of the clocks has a zone."""
        self._note_zoned(matching(clocks, MIDNIGHT).all())
        if self.zone is None or (self.zone == "UTC" and not matching(clocks, r"[+-][0:]*[1-9]").any()):
            return days
        seconds = seconds_from_utc_midnight(clocks)
        return np.array(
            [np.where(is_unread(own), own, self._in_calendar(own * SECONDS_A_DAY + seconds)) for own in days]
        )

    def _from_pattern(self, texts: pa.Array, pattern: str) -> IntArray:
        days = np.full(len(texts), UNREADABLE, np.int32)
        of_date, *of_clock = re.split("%[HI]:", pattern, maxsplit=1)
        # The short cut serves wherever the date comes before a time of day with colons.
        if not re.search("%[HIc]", of_date) and not re.search("%[YyG]", "".join(of_clock)):
            days = self._from_date_and_clock(texts, partial(self._read_as, without_joiner(of_date)))[0]
        unread = days == UNREADABLE
        if unread.any():
            encoded = only(texts, unread).dictionary_encode()
            table, failures = np.full(len(encoded.dictionary), UNREADABLE), 0
            for code, text in enumerate(encoded.dictionary.to_pylist()):
                table[code] = self._day_of(self._read_as(pattern, text).get(ORDERS[0]))
                if table[code] == UNREADABLE and (failures := failures + 1) > _FAILURES_BORNE:
                    break
            days[unread] = table[to_numpy(encoded.indices)]
        return days

    def _read_freely(self, text: str) -> dict[str, Span]:
        """A time of day without colons, as in 20260314T093000Z, is still part of the text."""
        with contextlib.suppress(ValueError, OverflowError):
            if (moment := datetime.fromisoformat(text)).tzinfo:
                return dict.fromkeys(ORDERS, Span(self._date_of(moment)))
        found = read_date(text)
        # A quarter that has not begun belongs to a fiscal year, whose start the text does not give.
        if QUARTER.fullmatch(text) and any((own.start - EPOCH).days > _tomorrow() for own in found.values()):
            return {}
        return found

    def _read_as(self, pattern: str, text: str) -> dict[str, Span]:
        try:
            day = self._date_of(parse_with(pattern, text))
        except (ValueError, OverflowError):
            # A workbook's real dates arrive as ISO 8601, beside those that were typed as text.
            is_iso = not pattern.startswith("%Y-%d") and re.match(r"\d{4}-\d\d-\d\d", text)
            return self._read_freely(text) if is_iso else {}
        return dict.fromkeys(ORDERS, Span(day, LONGEST_DAYS[period_of_pattern(pattern)]))

    def _date_of(self, moment: datetime) -> date:
        if moment.tzinfo:
            self._note_zoned(moment.time() == time.min)
        return (moment.astimezone(ZoneInfo(self.zone)) if moment.tzinfo and self.zone else moment).date()


def _tomorrow() -> int:
    return (clock.today() - EPOCH).days + 1


def _is_likely(days: FloatArray | IntArray) -> BoolArray:
    return (days >= _START_OF_1990) & (days <= _tomorrow())


def _checked(days: FloatArray | IntArray, fits: BoolArray | bool, missing: BoolArray | bool) -> IntArray:
    days = np.where(fits & (days >= FIRST_DAY) & (days <= LAST_DAY), days, UNREADABLE)
    return np.where(missing, UNDATED, days).astype(np.int32)


def _from_digits(numbers: FloatArray, digits: int) -> tuple[IntArray, BoolArray]:
    """The days of numbers such as 2026, 202603 and 20260314, perhaps with a time after it; and which fit."""
    whole = np.clip(numbers, 0, 1e15).astype(np.int64)
    fits = whole == numbers
    if digits > 8:
        fits &= whole // 10 ** (digits - 10) % 100 < 24
    stamp = whole // 10 ** (digits - 8) if digits >= 8 else whole * 100 + 1
    if digits == 4:
        stamp = whole * 10_000 + 101
    year, month, day = stamp // 10_000, stamp // 100 % 100, stamp % 100
    fits &= (year >= 1900) & (year < 2100) & (month >= 1) & (month <= 12) & (day >= 1)
    months = np.where(fits, (year - 1970) * 12 + month - 1, 0).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + np.where(fits, day - 1, 0)
    return days.astype(np.int64), fits & (days.astype("datetime64[M]") == months)
