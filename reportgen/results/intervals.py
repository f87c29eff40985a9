"""From rows to the arrays that `stats/intervals.py` works on, and back."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.results.rows import Row
from reportgen.stats.intervals import Interval


def intervals_of(rows: Sequence[Row | None]) -> Interval:
    """The rows' figures and limits as arrays, with NaN for what is missing."""
    figures = [(row.value, row.lower, row.upper) if row else (None,) * 3 for row in rows]
    return Interval(*np.array(figures, float).reshape(-1, 3).T)


def with_figures(like: Row, found: Interval, bounds: tuple[float, float] = (-np.inf, np.inf)) -> Row:
    """That row with one estimate and its limits, each None where it is undefined."""
    value, lower, upper = (
        float(np.clip(x, *bounds)) if np.isfinite(x) else None for x in vars(found).values()
    )
    return replace(like, value=value, lower=lower, upper=upper)
