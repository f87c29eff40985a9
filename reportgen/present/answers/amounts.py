"""Sizes that answers give without a row behind them."""

import math

from reportgen.present import numbers


def rounded_up(value: float, digits: int = 2) -> float:
    """To significant digits, so that what is said to be ruled out is."""
    if value <= 0:
        return 0
    unit = 10.0 ** (math.floor(math.log10(value)) - digits + 1)
    return math.ceil(value / unit - 1e-9) * unit


def at_most_text(metric: str, value: float) -> str:
    """The limit of a difference in a metric, without its sign: `0.17`, `12 points`."""
    if numbers.declared(metric).display != "percent":
        return numbers.score(rounded_up(abs(value)), 2)
    points = numbers.score(rounded_up(100 * abs(value)), 2)
    return f"{points} point" if points == "1" else f"{points} points"
