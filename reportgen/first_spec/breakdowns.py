"""Columns to break the figures down by: slices and features, which are only suggested, and time."""

from typing import Any

import numpy as np

from reportgen.first_spec import vocabulary as words
from reportgen.first_spec.columns import SampledColumn, determines
from reportgen.first_spec.doubts import Setting
from reportgen.spec.period_names import count_periods

_MOST_SLICES, _MOST_VALUES, _FEWEST_ROWS = 5, 20, 10
_MOST_FEATURES = 12
_UNFIT = words.PERSONAL | words.IDENTIFIER | words.OUTPUT | words.BY_PRODUCT | words.TUNING
_FEWEST_PERIODS, _MOST_PERIODS, _ROWS_IN_A_PERIOD = 3, 60, 20


def suggest_slices(columns: list[SampledColumn], label: SampledColumn) -> Setting:
    """A report publishes its slices' values, so none is chosen for the user, and no personal one offered."""
    slices: list[Any] = []
    for column in sorted(columns, key=lambda column: not column.is_called(words.ATTRIBUTE)):
        if column.words == ["age"] and column.numbers is not None and len(column.texts) > _MOST_VALUES:
            edges = np.unique(np.round(np.nanquantile(column.numbers, [1 / 3, 2 / 3]) / 5) * 5)
            slices.append({"column": column.name, "bands": edges.tolist()})
        elif _is_group(column) and not determines([column], label):
            slices.append(column.name)
    return Setting(slices[:_MOST_SLICES] or ["column"], "shows for whom a model fails", is_suggestion=True)


def suggest_features(columns: list[SampledColumn]) -> Setting | None:
    """Only suggested, since a report publishes the values that describe a weak segment."""
    measured = [column for column in columns if column.is_fractional or column.is_categorical]
    names = [column.name for column in measured if len(column.texts) > 1 and not _is_unfit(column)]
    if len(names) < 2:
        return None
    return Setting(
        names[:_MOST_FEATURES], "searches the model's inputs for where it fails", is_suggestion=True
    )


def _is_unfit(column: SampledColumn) -> bool:
    if column.is_called(_UNFIT) and column.words[-1:] != ["version"]:
        return True
    if column.words and column.words[-1] in words.SUBJECT:
        return True
    return column.numbers is None and any("@" in t or sum(map(str.isdigit, t)) > 6 for t in column.texts)


def _is_group(column: SampledColumn) -> bool:
    is_few = column.is_categorical and 1 < len(column.texts) <= _MOST_VALUES
    return is_few and not _is_unfit(column) and bool(np.median(column.counts) >= _FEWEST_ROWS)


def propose_time(columns: list[SampledColumn], rows: float) -> Setting | None:
    """Periods, if one column clearly dates the predictions and they span enough of them."""
    dated = [column for column in columns if column.is_date and not column.is_called(words.BIRTH)]
    scoring = [column for column in dated if column.is_called(words.PREDICTION | {"scored", "score"})]
    if not dated:
        return None
    column = (scoring or dated)[0]
    setting = {"column": column.name, "by": "month"}
    if column.days is None:
        return Setting(setting | {"format": "%d/%m/%Y"}, "say how the dates are written", is_suggestion=True)
    for by in ("month", "week", "day", "quarter", "year"):
        periods = count_periods(*column.days, by)
        if _FEWEST_PERIODS <= periods <= min(_MOST_PERIODS, rows / _ROWS_IN_A_PERIOD):
            is_doubtful = len(scoring or dated) > 1 or column.has_missing
            return Setting(setting | {"by": by}, "shows since when a model fails", is_doubtful)
    return Setting(setting, "shows since when a model fails, given enough periods", is_suggestion=True)
