"""What only all of a dataset's dates show: whether the day or the month comes first, and their range."""

import itertools
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from reportgen.columns.dates.role import Dates, DateScan
from reportgen.columns.dates.text import ORDERS, YEAR_FIRST
from reportgen.columns.reading import Reading
from reportgen.read.partitions import Fault
from reportgen.spec import limits
from reportgen.spec.faults import SpecFault
from reportgen.spec.period_names import EPOCH, count_periods

# Read from the wrong end, days of the month become years, so the dates spread over decades.
_MUCH_WIDER = 3


class DatesFound(NamedTuple):
    """The dates of the rows that are kept."""

    ends: tuple[date, date] | None = None
    periods: int = 0
    undated: int = 0
    zone: str | None = None
    warning: str | None = None
    fault: SpecFault | None = None


def settle_dates(reading: Reading) -> None:
    """Read all dates in one way, which takes a second scan if some block went by another."""
    for role in reading.of_kind(Dates):
        scans = reading.seen(role)
        role.order, faults = _order_of(scans)
        reading.late_faults += faults
        role.may_be_midnights = all(False not in scan.as_written for scan in scans)
        if role.order and any(
            scan.orders - {role.order} or scan.as_written - {role.may_be_midnights} for scan in scans
        ):
            reading.scan_again()


def dates_found(reading: Reading) -> DatesFound:
    role = next(iter(reading.of_kind(Dates)), None)
    scans = reading.seen(role) if role else []
    days = [day for scan in scans for day in scan.kept]
    if not (role and role.order and days):
        return DatesFound()
    first, last = (EPOCH + timedelta(end(days)) for end in (min, max))
    periods = count_periods(first, last, role.time.by)
    if periods > limits.PERIODS:
        message = f"from {first} to {last} are {periods:,} {role.time.by}s"
        message += f", more than the limit of {limits.PERIODS:,} periods"
        mend = "Choose a longer period in `by`, or leave out or correct the outlying dates."
        return DatesFound(fault=SpecFault(("time",), message, mend))
    warning = None
    if future := reading.left_out("future"):
        how, mend = role.about_the_future(scans)
        rows = "1 row was" if future == 1 else f"{future:,} rows were"
        warning = str(reading.problem(f"{rows} left out for being {how}", mend))
    zone = None if role.may_be_midnights else role.zone
    return DatesFound((first, last), periods, sum(scan.undated for scan in scans), zone, warning)


def _order_of(scans: Sequence[DateScan]) -> tuple[str | None, list[tuple[int, Fault]]]:
    """The one order that fits, or else the faults in its way, each with its partition's number."""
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
    widths = {order: max(days, default=0) - min(days, default=0) for order, days in ends.items()}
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
    return next(iter(widths)), []
