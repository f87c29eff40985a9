from typing import Any

from reportgen.columns.dates.days import DayReader
from reportgen.columns.dates.text import UNREADABLE

__all__ = ["UNREADABLE", "to_days"]


def to_days(values: Any, written_as: None) -> Any:
    return DayReader().read(values)
