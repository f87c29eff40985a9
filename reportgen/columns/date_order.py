"""Whether a dataset's dates are day first or month first, which only all of them together can show."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import NamedTuple

from reportgen.columns.block_rows import BlockRows
from reportgen.columns.date_text import DAY_FIRST, MONTH_FIRST, ORDERS, YEAR_FIRST
from reportgen.read.partitions import Fault
from reportgen.spec.groupings import NUMERIC_DATE_FORMATS
from reportgen.spec.models import Time
from reportgen.spec.names import quoted
from reportgen.spec.period_names import EPOCH
from reportgen.stats.arrays import BoolArray, IntArray

_DIRECTIVES = {DAY_FIRST: "dmy", MONTH_FIRST: "mdy", YEAR_FIRST: "ymd"}
# Read from the wrong end, days of the month become years, so the dates spread over decades.
_MUCH_WIDER = 3


@dataclass
class DateScan:
    """What was seen of a partition's dates, by the order in which they are read."""

    unreadable: dict[str, list[Fault]] = field(default_factory=dict)
    # The first and last day of each block.
    ends: dict[str, list[int]] = field(default_factory=dict)
    # By pair of orders, the first date that they read differently.
    differences: dict[frozenset[str], Fault] = field(default_factory=dict)


class DateRange(NamedTuple):
    """A dataset's dates, once it is known in which of `ORDERS` they are."""

    order: int
    first: date
    last: date


def read_days(rows: BlockRows, time: Time, seen: DateScan) -> IntArray:
    """As `to_days`, adding to `seen`."""
    from reportgen.columns.date_columns import MISSING, UNREADABLE, to_days

    assert time.column
    days = to_days(rows.columns[time.column], time.format)
    rows.note_missing(time.column, days[0] == MISSING)
    by_order = dict(zip(ORDERS, itertools.cycle(days), strict=False))
    for order, own in by_order.items():
        if (unread := own == UNREADABLE).any():
            seen.unreadable.setdefault(order, []).append(_not_a_date(rows, time, unread, days))
        elif len(kept := own[~rows.incomplete]):
            seen.ends.setdefault(order, []).extend((int(kept.min()), int(kept.max())))
    for one, other in itertools.combinations(ORDERS[: len(days)], 2):
        pair = frozenset((one, other))
        if pair not in seen.differences and (differs := by_order[one] != by_order[other]).any():
            text = rows.text(time.column, int(differs.argmax()))
            mend = f"Give `time` a `format`: {_format_of(text, one)} or {_format_of(text, other)}."
            fault = rows.fault(
                time.column, differs, f"could be {one} or {other}, and so could every date", mend
            )
            seen.differences[pair] = replace(fault, count=1)
    return days


def _not_a_date(rows: BlockRows, time: Time, unread: BoolArray, days: IntArray) -> Fault:
    assert time.column
    what = f"is not a date in the format {quoted(time.format)}" if time.format else "is not a date"
    mend = 'Correct it, or say how dates are written in the `format` of `time`, such as "%d/%m/%Y".'
    row = int(unread.argmax())
    if days[:, row].max() > days[:, row].min():
        what = "has its day, month and year in another order than the other dates"
        mend = "Write all dates one way, such as 2026-03-14."
    elif re.search(r":\d\d\S* ?[A-Z]{3,4}$", rows.text(time.column, row)):
        mend = "Write a time zone as its offset, such as +01:00: its letters can mean several."
    elif re.fullmatch(r"-?\d+(\.\d+)?", rows.text(time.column, row)):
        mend += f" For numbers, it may be {', '.join(NUMERIC_DATE_FORMATS)}."
    return replace(rows.fault(time.column, unread, what, mend), kind="date")


def _format_of(text: str, order: str) -> str:
    """The format that reads a date such as 01/02/2026 in this order."""
    directives = iter(_DIRECTIVES[order])

    def directive(part: re.Match[str]) -> str:
        letter = next(directives)
        return "%b" if not part[0].isdigit() else "%Y" if len(part[0]) == 4 else f"%{letter}"

    return quoted(re.sub(r"\w+", directive, re.sub(r",?[ T]+\d\d?:.*", "", text), count=3))


def settle_order(scans: Sequence[DateScan]) -> tuple[DateRange | None, list[tuple[int, Fault]]]:
    """The dates' range, or else what stands in its way. Each fault comes with its partition's number."""
    unreadable = {
        order: [
            (number, fault) for number, scan in enumerate(scans) for fault in scan.unreadable.get(order, ())
        ]
        for order in ORDERS
    }
    if all(unreadable.values()):
        return None, min(unreadable.values(), key=lambda faults: sum(fault.count for _, fault in faults))
    ends = {
        order: [day for scan in scans for day in scan.ends.get(order, ())]
        for order in ORDERS
        if not unreadable[order]
    }
    if not all(ends.values()):
        return None, []
    widths = {order: max(days) - min(days) for order, days in ends.items()}
    if YEAR_FIRST in widths and len(widths) > 1:
        year_last = min(width for order, width in widths.items() if order != YEAR_FIRST)
        if widths[YEAR_FIRST] > _MUCH_WIDER * max(year_last, 365):
            del widths[YEAR_FIRST]
        elif year_last > _MUCH_WIDER * max(widths[YEAR_FIRST], 365):
            widths = {YEAR_FIRST: widths[YEAR_FIRST]}
    for pair in map(frozenset, itertools.combinations(widths, 2)):
        for number, scan in enumerate(scans):
            if pair in scan.differences:
                return None, [(number, scan.differences[pair])]
    order = next(iter(widths))
    first, last = (EPOCH + timedelta(end(ends[order])) for end in (min, max))
    return DateRange(ORDERS.index(order), first, last), []
