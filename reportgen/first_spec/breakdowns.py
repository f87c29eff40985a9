"""Columns to break the figures down by: slices and features, which are only suggested, and time."""

import statistics
from datetime import timedelta
from typing import Any

from reportgen.columns.dates.days import days_in
from reportgen.first_spec import vocabulary as words
from reportgen.first_spec.columns import Column, determines
from reportgen.first_spec.doubts import Setting
from reportgen.read.arrow import from_texts
from reportgen.spec.document import GAP
from reportgen.spec.period_names import EPOCH, count_periods

_MOST_SLICES, _MOST_VALUES, _FEWEST_ROWS, _MOST_FEATURES = 5, 20, 10, 12
_UNFIT = words.PERSONAL | words.IDENTIFIER | words.OUTPUT | words.BY_PRODUCT | words.TUNING
_FEWEST_PERIODS, _MOST_PERIODS, _ROWS_IN_A_PERIOD = 3, 60, 20


def suggest_groups(columns: list[Column], label: Column) -> dict[str, Setting]:
    """A report publishes their values, so none is chosen for the user, and no personal one is offered."""
    fit = [c for c in columns if (c.is_fractional or c.is_categorical) and c.texts[1:] and not _is_unfit(c)]
    slices: list[Any] = []
    for column in sorted(fit, key=lambda column: not column.is_called(words.ATTRIBUTE)):
        if len(column.texts) > _MOST_VALUES:
            slices += [{"column": column.name, "quantiles": 3}] if column.words == {"age"} else []
        elif len(slices) < _MOST_SLICES and _is_group(column, label):
            slices.append(column.name)
    features = [column.name for column in fit[:_MOST_FEATURES]] if len(fit) > 1 else []
    return {
        "slices": Setting(slices[:_MOST_SLICES] or ["column"], "shows for whom a model fails", True),
        "features": Setting(features, "searches the model's inputs for where it fails", True),
    }


def _is_group(column: Column, label: Column) -> bool:
    return statistics.median(column.counts.values()) >= _FEWEST_ROWS and not determines([column], label)


def _is_unfit(column: Column) -> bool:
    last = (words.words_of(column.name) or [""])[-1]
    if last in words.SUBJECT or (column.is_called(_UNFIT) and last != "version"):
        return True
    return column.numbers is None and any("@" in t or sum(map(str.isdigit, t)) > 6 for t in column.texts)


def propose_time(columns: list[Column], rows: float) -> Setting | None:
    """Periods, if one column clearly dates the predictions and they span enough of them."""
    dated = [column for column in columns if column.is_date and not column.is_called(words.BIRTH)]
    dated = [column for column in dated if column.is_called(words.PREDICTION | {"scored", "score"})] or dated
    if not dated:
        return None
    column, setting = dated[0], {"column": dated[0].name, "by": "month"}
    readings = days_in(from_texts(column.texts))
    # Only a whole date shows what a number means: 202603 may be a week, and a count may start anywhere.
    if len(readings) != 1 or (column.numbers is not None and not column.is_written(r"(19|20)\d{6}")):
        return Setting(
            setting | {"format": GAP}, 'such as "%d/%m/%Y", "%Y%m", "%G%V", excel or seconds', True
        )
    first, last = (EPOCH + timedelta(int(day)) for day in (readings[0].min(), readings[0].max()))
    for by in ("month", "week", "day", "quarter", "year"):
        is_enough = (
            _FEWEST_PERIODS <= count_periods(first, last, by) <= min(_MOST_PERIODS, rows / _ROWS_IN_A_PERIOD)
        )
        if is_enough and days_in(from_texts(column.texts[:20]), by):
            is_doubtful = len(dated) > 1 or column.has_missing
            return Setting(setting | {"by": by}, "shows since when a model fails", is_doubtful)
    return Setting(setting, "shows since when a model fails, given enough periods", True)
