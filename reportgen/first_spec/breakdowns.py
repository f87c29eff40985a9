"""Columns to break the figures down by: slices, which are only suggested, and time."""

from typing import Any

import numpy as np

from reportgen.first_spec import vocabulary as words
from reportgen.first_spec.columns import SampledColumn, determines
from reportgen.first_spec.doubts import Setting
from reportgen.spec.period_names import count_periods

_MOST_SLICES, _MOST_VALUES, _FEWEST_ROWS = 5, 20, 10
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


def _is_group(column: SampledColumn) -> bool:
    if not (column.is_categorical and 1 < len(column.texts) <= _MOST_VALUES):
        return False
    unfit = words.PERSONAL | words.IDENTIFIER | words.OUTPUT | words.BY_PRODUCT | words.TUNING
    is_personal = any("@" in text or sum(map(str.isdigit, text)) > 6 for text in column.texts)
    if is_personal or (column.is_called(unfit) and column.words[-1:] != ["version"]):
        return False
    is_person = bool(column.words) and column.words[-1] in words.SUBJECT
    return not is_person and bool(np.median(column.counts) >= _FEWEST_ROWS)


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
