"""Axes that stay legible for rare classes and tiny cuts."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from reportgen.render import numbers


@dataclass(frozen=True)
class Axis:
    """Titles and tick labels are our own words, never a user's."""

    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    stretch: Callable[[float], float] = float

    def share(self, value: float) -> float:
        """How far along the axis a value lies: from 0 to 1 if it is within range."""
        low = self.stretch(self.low)
        return (self.stretch(value) - low) / (self.stretch(self.high) - low)


def round_range(low: float, high: float, steps: int) -> tuple[float, float, float]:
    """Round ends that hold the range, and the step between at most `steps` + 1 round ticks."""
    if high - low <= max(abs(low), abs(high)) * 1e-9 + 1e-300:
        margin = abs(high) / 10 or 0.1
        low, high = (low - margin if low else 0), (high + margin if high != 1 else 1)
    power = 10.0 ** math.floor(math.log10((high - low) / steps))
    step = next(
        power * factor for factor in (1, 2, 5, 10, 20) if power * factor * steps >= (high - low) * 0.999
    )
    return math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step, step


def linear(title: str, low: float, high: float, as_percent: bool = False) -> Axis:
    low, high, step = round_range(low, high, 5)
    values = [number * step for number in range(round(low / step), round(high / step) + 1)]
    return Axis(title, low, high, _labelled(values, as_percent))


def shares(title: str) -> Axis:
    return linear(title, 0, 1, as_percent=True)


def logarithmic(title: str, low: float, high: float, as_percent: bool = False) -> Axis:
    if high < 3 * low:
        low = high / 3
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for factors in ((1,), (1, 3), (1, 2, 5), range(1, 10)):
        candidates = (factor * 10.0**power for power in powers for factor in factors)
        values = [value for value in candidates if low * 0.999 <= value <= high * 1.001]
        if len(values) >= 3:
            break
    values = values[:: -math.ceil(len(values) / 6)][::-1]
    ticks = _labelled(values, as_percent)
    if not as_percent and len(factors) == 1 and values[0] < 1e-4:
        ticks = [(value, numbers.power_of_ten(round(math.log10(value)))) for value in values]
    return Axis(f"{title} (log scale)", low, high, ticks, _log)


def odds(title: str, low: float, high: float) -> Axis:
    """Shares, with both ends stretched."""
    rare = [10.0**-power for power in range(9, 0, -1)]
    values = [
        value
        for value in (*rare, 0.5, *(1 - tail for tail in reversed(rare)))
        if low * 0.999 <= value <= high + 1e-9
    ]
    return Axis(f"{title} (log-odds scale)", low, high, _labelled(values, True), _logit)


def _labelled(values: Sequence[float], as_percent: bool) -> list[tuple[float, str]]:
    labels = [numbers.stated(float(f"{value:.10g}"), as_percent) for value in values]
    every = 2 if len(labels) > 4 and sum(map(len, labels)) > 42 else 1
    return list(zip(values, labels, strict=True))[::every]


def _log(value: float) -> float:
    return math.log(max(value, 1e-300))


def _logit(share: float) -> float:
    return _log(share) - _log(1 - share)
