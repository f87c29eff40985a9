"""A column of dates or times, as days since 1970 in UTC."""

import contextlib
import re
from collections.abc import Callable
from datetime import date, datetime
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.columns.date_text import ORDERS, in_utc, read_date
from reportgen.read.arrow import from_numpy, from_texts, is_null, is_text, to_numpy
from reportgen.read.cells import MISSING_MARKERS
from reportgen.read.values.categories import distinct_texts
from reportgen.spec.groupings import NUMERIC_DATE_FORMATS
from reportgen.spec.period_names import EPOCH
from reportgen.stats.arrays import BoolArray, FloatArray, IntArray

MISSING, UNREADABLE = -(2**31), -(2**31) + 1

_FIRST_DAY, _LAST_DAY = (date.min - EPOCH).days, (date.max - EPOCH).days
_EXCEL_DAYS_TO_1970 = 25_569
_PER_DAY = {"s": 86_400, "ms": 86_400e3, "us": 86_400e6, "ns": 86_400e9}
_UNITS = dict(zip(NUMERIC_DATE_FORMATS, (1, 1, *_PER_DAY.values()), strict=True))
# Without a `format`, a number counts from an epoch only if that puts it from 1990 to 2099.
_LIKELY_DAYS = (7_305, 47_482)
_CLOCK = (
    r"(?i)^[ t_]?(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?::\d\d(?:[.,]\d+)?)?"
    r"(?:(?: |\xe2\x80\xaf)?(?P<half>[ap])\.?m\.?)? ?(?:z|utc|gmt)?"
    r"(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?: [a-z]{3,5}| ?[\[(].*[\])])?)?$"
)
_FAILURES_BORNE = 100


def to_days(values: pa.Array, written_as: str | None) -> IntArray:
    """(orders, rows): the days as read in each of `ORDERS`, or just once if they all agree."""
    values = values.dictionary_decode() if pa.types.is_dictionary(values.type) else values
    kind = values.type
    if values.null_count == len(values):
        return np.full((1, len(values)), MISSING, np.int32)
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return _from_typed(values)[None]
    if (pa.types.is_integer(kind) or pa.types.is_floating(kind)) and not _is_pattern(written_as):
        return _from_numbers(to_numpy(values.cast(pa.float64(), safe=False), np.nan), written_as)[None]
    if not is_text(values):
        coded = distinct_texts(values)
        assert coded
        values = from_texts(coded.texts).take(from_numpy(coded.codes))
    texts = pc.utf8_trim_whitespace(values.cast(pa.large_string()))
    missing = to_numpy(texts.is_null())
    if pc.min(pc.binary_length(texts)).as_py() <= max(map(len, MISSING_MARKERS)):
        missing |= to_numpy(pc.is_in(pc.ascii_lower(texts), from_texts(sorted(MISSING_MARKERS))))
    days = np.full((len(ORDERS), len(texts)), MISSING, np.int32)
    if not missing.all():
        days[:, ~missing if missing.any() else slice(None)] = _from_texts(_only(texts, ~missing), written_as)
    return days[:1].copy() if (days == days[0]).all() else days


def _is_pattern(written_as: str | None) -> bool:
    return written_as is not None and written_as not in _UNITS


def _only(values: pa.Array, rows: BoolArray) -> pa.Array:
    return values if rows.all() else values.take(from_numpy(np.flatnonzero(rows)))


def _checked(days: FloatArray | IntArray, fits: BoolArray | bool, missing: BoolArray | bool) -> IntArray:
    days = np.where(fits & (days >= _FIRST_DAY) & (days <= _LAST_DAY), days, UNREADABLE)
    return np.where(missing, MISSING, days).astype(np.int32)


def _from_typed(values: pa.Array) -> IntArray:
    """Arrow keeps a time that has a zone in UTC already."""
    if values.type == pa.date32():
        return _checked(to_numpy(values.view(pa.int32())), True, is_null(values))
    per_day = int(_PER_DAY[getattr(values.type, "unit", "ms")])
    return _checked(to_numpy(values.view(pa.int64())) // per_day, True, is_null(values))


def _from_numbers(numbers: FloatArray, unit: str | None) -> IntArray:
    """Without a unit, the one reading that suits the typical value must suit them all."""
    missing = np.isnan(numbers)
    numbers = np.where(np.isfinite(numbers), numbers, -1e300)
    if unit:
        return _checked(_count_from_epoch(numbers, unit), True, missing)
    typical = np.sort(numbers[~missing][:1000])
    typical = typical[len(typical) // 2 :][:1]
    for digits in (4, 6, 8, 12, 14):
        if _from_digits(typical, digits)[1].any():
            return _checked(*_from_digits(numbers, digits), missing)
    # Days since 1970 could as well be Excel's or SAS's, and 2026031409 seconds as well an hour in 2026.
    if not _from_digits(numbers[~missing], 10)[1].all():
        for unit in (unit for unit in _UNITS if unit != "days"):
            if _is_likely(_count_from_epoch(typical, unit)).any():
                days = _count_from_epoch(numbers, unit)
                return _checked(days, _is_likely(days), missing)
    return _checked(numbers, False, missing)


def _count_from_epoch(numbers: FloatArray, unit: str) -> FloatArray:
    return np.floor(numbers / _UNITS[unit]) - (_EXCEL_DAYS_TO_1970 if unit == "excel" else 0)


def _is_likely(days: FloatArray) -> BoolArray:
    return (days >= _LIKELY_DAYS[0]) & (days < _LIKELY_DAYS[1])


def _from_digits(numbers: FloatArray, digits: int) -> tuple[IntArray, BoolArray]:
    """The days of numbers such as 2026, 202603 and 20260314, perhaps with a time after it; and which fit."""
    whole = np.clip(numbers, 0, 1e15).astype(np.int64)
    fits = whole == numbers
    if digits > 8:
        fits &= whole // 10 ** (digits - 10) % 100 < 24
    stamp = (
        whole * 10_000 + 101
        if digits == 4
        else whole * 100 + 1
        if digits == 6
        else whole // 10 ** (digits - 8)
    )
    year, month, day = stamp // 10_000, stamp // 100 % 100, stamp % 100
    fits &= (year >= 1900) & (year < 2100) & (month >= 1) & (month <= 12) & (day >= 1)
    months = np.where(fits, (year - 1970) * 12 + month - 1, 0).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + np.where(fits, day - 1, 0)
    return days.astype(np.int64), fits & (days.astype("datetime64[M]") == months)


def _from_texts(texts: pa.Array, written_as: str | None) -> IntArray:
    """(orders, rows) or (rows,), for texts that are all filled in."""
    if _is_pattern(written_as):
        return _from_pattern(texts, str(written_as))
    for kind in (pa.date32(), pa.timestamp("ns"), pa.timestamp("ns", "UTC")):
        # Arrow reads ISO 8601 quickly, but is slow to fail on a whole column.
        with contextlib.suppress(pa.ArrowInvalid):
            texts.slice(0, 100).cast(kind)
            return _from_typed(texts.cast(kind))
    days = np.empty((len(ORDERS), len(texts)), np.int32)
    is_number = to_numpy(pc.match_substring_regex(texts, r"^-?\d+([.,]\d+)?([eE]\+?\d+)?$"))
    if is_number.any():
        numbers = pc.replace_substring(_only(texts, is_number), ",", ".").cast(pa.float64())
        days[:, is_number] = _from_numbers(to_numpy(numbers), written_as)
    if not is_number.all():
        days[:, ~is_number] = _from_date_and_clock(_only(texts, ~is_number), read_date)
    return days


def _from_date_and_clock(texts: pa.Array, read: Callable[[str], dict[str, date]]) -> IntArray:
    """(orders, rows). A million times fall on few dates, so each date is read once."""
    dates, clocks = _split_at_clock(texts)
    encoded = dates.dictionary_encode()
    readings = (read(_trimmed(raw.decode(errors="replace"))) for raw in encoded.dictionary.to_pylist())
    table = [
        [(found[order] - EPOCH).days if order in found else UNREADABLE for order in ORDERS]
        for found in readings
    ]
    days = np.array(table, np.int64).T[:, to_numpy(encoded.indices)]
    fits = to_numpy(pc.binary_length(clocks)) == 0
    if not fits.all():
        fits |= to_numpy(pc.match_substring_regex(clocks, _CLOCK))
        has_zone = fits & to_numpy(pc.match_substring_regex(clocks, r"[+-][0:]*[1-9]"))
        if has_zone.any():
            days[:, has_zone] += _days_to_utc(_only(clocks, has_zone))
    return _checked(days, fits, False)


def _trimmed(text: str) -> str:
    """A date, or its pattern, without what parts it from the clock. The T of `Tue` or `OCT` stays."""
    return re.sub(r"(?<![A-Z]{2})T$", "", text.strip(" ,_")).rstrip()


def _split_at_clock(texts: pa.Array) -> tuple[pa.Array, pa.Array]:
    """The bytes before the hour, which is taken to be the two before the first colon, and the rest."""
    _, offsets, content = texts.buffers()
    edges = np.frombuffer(offsets, np.int64, len(texts) + 1, texts.offset * 8)
    colons = to_numpy(pc.find_substring(texts, ":"))
    halves = np.repeat(edges, 2)[:-1]
    halves[1::2] = np.where(colons < 0, edges[1:], edges[:-1] + np.maximum(colons - 2, 0))
    both = pa.Array.from_buffers(pa.large_binary(), 2 * len(texts), [None, pa.py_buffer(halves), content])
    dates = np.arange(0, len(both), 2)
    return both.take(from_numpy(dates)), both.take(from_numpy(dates + 1))


def _days_to_utc(clocks: pa.Array) -> IntArray:
    """-1, 0 or 1 for each time that has an offset."""
    encoded = clocks.dictionary_encode()
    parts = pc.extract_regex(encoded.dictionary, _CLOCK)

    def number(name: str) -> IntArray:
        return to_numpy(pc.ascii_lpad(parts.field(name).cast(pa.string()), 1, "0").cast(pa.int64()))

    def holds(name: str, pattern: str) -> BoolArray:
        return to_numpy(pc.match_substring_regex(parts.field(name), pattern))

    hour = np.where(holds("half", "."), number("hour") % 12 + 12 * holds("half", "[pP]"), number("hour"))
    offset = np.where(holds("sign", "-"), -1, 1) * (60 * number("hours") + number("minutes"))
    return ((60 * hour + number("minute") - offset) // (24 * 60))[to_numpy(encoded.indices)]


def _from_pattern(texts: pa.Array, pattern: str) -> IntArray:
    days = np.full(len(texts), UNREADABLE, np.int32)
    of_date, *of_clock = re.split("%[HI]:", pattern, maxsplit=1)
    # The short cut serves wherever the date comes before a time of day with colons.
    if not re.search("%[HIc]", of_date) and not re.search("%[YyG]", "".join(of_clock)):
        days = _from_date_and_clock(texts, partial(_read_as, _trimmed(of_date)))[0]
    unread = days == UNREADABLE
    if unread.any():
        encoded = _only(texts, unread).dictionary_encode()
        table, failures = np.full(len(encoded.dictionary), UNREADABLE), 0
        for code, text in enumerate(encoded.dictionary.to_pylist()):
            if found := _read_as(pattern, text):
                table[code] = (found[ORDERS[0]] - EPOCH).days
            elif (failures := failures + 1) > _FAILURES_BORNE:
                break
        days[unread] = table[to_numpy(encoded.indices)]
    return days


def _read_as(pattern: str, text: str) -> dict[str, date]:
    try:
        return dict.fromkeys(ORDERS, in_utc(datetime.strptime(text, pattern)))
    except (ValueError, OverflowError):
        # A workbook's real dates arrive as ISO 8601, beside those that were typed as text.
        is_iso = not pattern.startswith("%Y-%d") and re.match(r"\d{4}-\d\d-\d\d", text)
        return read_date(text) if is_iso else {}
