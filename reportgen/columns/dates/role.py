"""The time column: which rows lie in the future, and how the dates were read."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import Self

import numpy as np

from reportgen import clock
from reportgen.columns.block_rows import COUNT, DAY, BlockRows, Parsed
from reportgen.columns.chunk import UNDATED
from reportgen.columns.dates.text import (
    DAY_FIRST,
    MONTH_FIRST,
    ORDERS,
    QUARTER,
    TOO_COARSE,
    YEAR_FIRST,
    is_unread,
)
from reportgen.columns.role import Column, Role
from reportgen.read.partitions import Fault
from reportgen.spec.date_formats import NUMBER_FORMATS
from reportgen.spec.keys.groups import Time
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.names import quoted
from reportgen.spec.period_names import EPOCH
from reportgen.stats.arrays import BoolArray, IntArray

_DIRECTIVES = {DAY_FIRST: "dmy", MONTH_FIRST: "mdy", YEAR_FIRST: "ymd"}


def as_of(spec: Spec) -> date:
    return spec.as_of or clock.today()


def last_day_due(spec: Spec, dataset: str) -> int | None:
    """The last day whose rows' labels are due, if `labels_after` applies to the dataset."""
    time = spec.time
    if not (time and time.column and time.labels_after and dataset == spec.headline.dataset):
        return None
    return math.floor((as_of(spec) - EPOCH).days - time.labels_after)


@dataclass
class DateScan:
    """What was seen of a partition's dates."""

    # By the order in which they are read: the faults, and each block's first and last day.
    unreadable: dict[str, list[Fault]] = field(default_factory=dict)
    ends: dict[str, list[int]] = field(default_factory=dict)
    # By pair of orders, the first date that they read differently.
    differences: dict[frozenset[str], Fault] = field(default_factory=dict)
    # How the blocks were read, where it mattered: the order, and whether zones were left aside.
    orders: set[str] = field(default_factory=set)
    as_written: set[bool] = field(default_factory=set)
    # Each block's first and last day, of the rows that are kept and of those in the future.
    kept: list[int] = field(default_factory=list)
    future: list[int] = field(default_factory=list)
    undated: int = 0


@dataclass
class Dates(Role[IntArray, DateScan]):
    """Only the headline's dataset is followed over time."""

    time: Time
    as_of: date
    # Until all the dates have shown these, each block goes by its own.
    order: str | None = None
    may_be_midnights: bool = True

    @classmethod
    def declared(cls, spec: Spec, dataset: str) -> Iterator[Self]:
        if spec.time and spec.time.column and dataset == spec.headline.dataset:
            yield cls(
                DAY, [Column(spec.time.column, "identifiers", ("time", "column"))], spec.time, as_of(spec)
            )

    @property
    def zone(self) -> str:
        return self.time.zone or "UTC"

    def nothing_seen(self) -> DateScan:
        return DateScan()

    def read(self, rows: BlockRows, seen: DateScan) -> IntArray:
        # Imported late, as Arrow's kernels are slow to load.
        from reportgen.columns.dates.days import DayReader

        reader = DayReader(self.time.format, self.time.by, self.zone)
        readings = reader.read(rows.columns[self.column])
        if reader.has_zones:
            is_dates = self.may_be_midnights and not reader.has_times
            seen.as_written.add(is_dates)
            if is_dates:
                readings = replace(reader, zone=None).read(rows.columns[self.column])
        by_order = dict(zip(ORDERS, itertools.cycle(readings), strict=False))
        self._note_orders(rows, by_order, len(readings) > 1, seen)
        order = self.order or min(ORDERS, key=lambda order: np.count_nonzero(is_unread(by_order[order])))
        if len(readings) > 1:
            seen.orders.add(order)
        days = np.where(is_unread(by_order[order]), UNDATED, by_order[order])
        is_future = days > (self.as_of - EPOCH).days + 1
        seen.future += _ends(days[is_future])
        rows.leave_out(is_future, "future")
        return days[~is_future]

    def record(self, values: IntArray, block: Parsed, seen: DateScan) -> None:
        is_undated = values == UNDATED
        seen.kept += _ends(values[~is_undated])
        seen.undated += int(
            block.values[COUNT][is_undated].sum() if COUNT in block.values else is_undated.sum()
        )

    def why_useless(self, seen: Sequence[DateScan]) -> tuple[str, str] | None:
        if any(own.kept or own.unreadable for own in seen):
            return None
        if any(own.future for own in seen):
            message, mend = self.about_the_future(seen)
            return f"all rows that have a date are {message}", mend
        return f"no row has a date in column {quoted(self.column)}", "Check the column, or delete `time`."

    def about_the_future(self, seen: Sequence[DateScan]) -> tuple[str, str]:
        """How the rows that were left out are dated, and what to do about it."""
        first, last = (
            EPOCH + timedelta(end(day for own in seen for day in own.future)) for end in (min, max)
        )
        span = f"on {first}" if first == last else f"from {first} to {last}"
        mend = f"Check the dates in column {quoted(self.column)}, their `format`, and the as-of date."
        return f"dated {span}, after the as-of date, {self.as_of}", mend

    def _note_orders(
        self, rows: BlockRows, by_order: dict[str, IntArray], differ: bool, seen: DateScan
    ) -> None:
        for order, days in by_order.items():
            if (unread := is_unread(days)).any():
                seen.unreadable.setdefault(order, []).append(self._not_a_date(rows, unread, days, by_order))
            else:
                seen.ends.setdefault(order, []).extend(_ends(days[days != UNDATED]))
        for one, other in itertools.combinations(ORDERS if differ else (), 2):
            pair = frozenset((one, other))
            if pair not in seen.differences and (differs := by_order[one] != by_order[other]).any():
                text = rows.text(self.column, int(differs.argmax()))
                mend = f"Give `time` a `format`: {_format_of(text, one)} or {_format_of(text, other)}."
                what = f"could be {one} or {other}, and so could every date"
                seen.differences[pair] = replace(rows.fault(self.column, differs, what, mend), count=1)

    def _not_a_date(
        self, rows: BlockRows, unread: BoolArray, days: IntArray, by_order: dict[str, IntArray]
    ) -> Fault:
        written_as, row = self.time.format, int(unread.argmax())
        text = rows.text(self.column, row)
        what = f"is not a date in the format {quoted(written_as)}" if written_as else "is not a date"
        mend = 'Correct it, or say how dates are written in the `format` of `time`, such as "%d/%m/%Y".'
        if days[row] == TOO_COARSE:
            what = f"stands for more than a {self.time.by}, which is the period in `time`"
            mend = "Choose a longer period in `by`, or write full dates."
        elif not all(is_unread(own[row]) for own in by_order.values()):
            what = "has its day, month and year in another order than the other dates"
            mend = "Write all dates one way, such as 2026-03-14."
        elif re.search(r":\d\d\S* ?[A-Z]{3,4}$", text):
            mend = "Write a time zone as its offset, such as +01:00: its letters can mean several."
        elif not written_as and QUARTER.fullmatch(text):
            what = "has not begun, so these may be the quarters of a fiscal year"
            mend = "Write each quarter as its first day, such as 2026-04-01."
        elif not written_as and re.fullmatch(r"20\d\d(0[1-9]|1[0-2])", text):
            what = "could be a month that has not begun, or a week"
            mend = 'For a year and its month, give `time` the `format` "%Y%m".'
        elif re.fullmatch(r"-?\d+(\.\d+)?", text):
            if not written_as and 1.5e9 < float(text) < 1e10:
                what += f": as seconds since 1970 it would be {EPOCH + timedelta(seconds=float(text))}"
            mend += f" For numbers, it may be {NUMBER_FORMATS}."
        if re.fullmatch(r"\d{4}\D?[0-5]\d", text):
            mend += f" For a year and its ISO week, the `format` is {quoted('%G' + text[4:-2] + '%V')}."
        return replace(rows.fault(self.column, unread, what, mend), kind="date")


def _ends(days: IntArray) -> list[int]:
    return [int(days.min()), int(days.max())] if len(days) else []


def _format_of(text: str, order: str) -> str:
    """The format that reads a date such as 01/02/2026 in this order."""
    directives = iter(_DIRECTIVES[order])

    def directive(part: re.Match[str]) -> str:
        letter = next(directives)
        return "%b" if not part[0].isdigit() else "%Y" if len(part[0]) == 4 else f"%{letter}"

    return quoted(re.sub(r"\w+", directive, re.sub(r",?[ T]+\d\d?:.*", "", text), count=3))
