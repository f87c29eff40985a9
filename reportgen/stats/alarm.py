"""Watching one figure through time: when it fell, whether that is over, and since when it has been so.

Low is bad here. Negate a series in which high is.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reportgen.stats.arrays import BoolArray, FloatArray, IntArray, ratio
from reportgen.stats.intervals import Interval, z_for
from reportgen.stats.series import Excess, Mean, Series

FEWEST_LOOKS, MONTH = 6, 28
"""An interval of months is made for those of half a year."""
NIGHTS = 365
"""One of shorter periods is made for two looks at each in that time: when it is finished, and before."""
ROOM_THAT_COUNTS = 0.75
"""A steady figure must cross the room that its bound leaves before it rings, so this share of the room is
taken off the widening. With all of it, false alarms are about twice as common."""
STEPS = np.array([1, 0.7, 0.4, 0.15])
"""How much of a step its first period shows."""
MUST_GAIN = 4.0
"""In χ². A freer shape fits the noise around a plain step as often as not, and would date it too early."""


class Stretch(NamedTuple):
    """Places of periods, both included."""

    first: int
    last: int


class Fault(NamedTuple):
    # The period from which the figure is best fitted as lower, and the one in which that was established.
    since: int
    rang: int
    # All the time since then, if that rings. Or else the clearest of the last stretches that did.
    shown_by: Stretch
    # Whether it came gradually.
    is_ramp: bool
    # The first period that shows it to be over, and the one in which that was established.
    recovery: Stretch | None = None


@dataclass(frozen=True)
class Watch:
    """A fault is a stretch whose interval is under `limit`, and whose estimate is so by `margin`.

    It stands until later, finished periods are back within that, and are clearly better than it was or
    outweigh it.
    """

    # Of one figure. Periods that are not to be judged have no weight.
    series: Series
    # What is taken from each stretch's mean: the baseline, or nothing.
    reference: Mean
    limit: float
    confidence: float
    # (period): its length in days so far, and whether it has ended.
    lengths: FloatArray
    is_finished: BoolArray
    margin: float = 0.0
    # How many such series are watched for one conclusion.
    among: int = 1
    # How far the figure's usual level is from `limit`.
    room: float = 0.0
    # False for a figure that is judged one period at a time, on the interval that it comes with.
    is_averaged: bool = True

    @cached_property
    def judged(self) -> IntArray:
        return np.flatnonzero(self.series.weights[0])

    def change(self, stretch: Stretch) -> Interval:
        """With the interval that decides whether that stretch rings."""
        return self._changes(*np.array(stretch)[:, None])[0]

    def step(self, earlier: int, later: int) -> Interval:
        """One period minus another, with as wide an interval."""
        each, places = self.series.each()[0], np.array([later])
        return self._widened(each[places] - each[earlier], places, places)[0]

    @cached_property
    def faults(self) -> list[Fault]:
        """Oldest first, without those that turned out to be chance. Only the last can still stand."""
        firsts, excess = self._stretches
        faults: list[Fault] = []
        floor, earliest = 0, 0
        while True:
            rings = np.where(firsts >= floor, excess, 0) > 0
            ringing = np.flatnonzero(rings.any(axis=1) & (self.judged >= earliest))
            if not len(ringing):
                return faults
            clearest = np.where(rings, excess, -np.inf).argmax(axis=1)
            stretches = [Stretch(int(firsts[at, clearest[at]]), int(self.judged[at])) for at in ringing]
            recovery = self.recovery(stretches[0].first, stretches[0].last + 1)
            end = recovery.first - 1 if recovery else int(self.judged[-1])
            since, is_ramp = self._onset(floor, stretches[0].last, end)
            shown_by = Stretch(since, int(self.judged[self.judged <= end][-1]))
            if not (self.is_averaged and self._rings(self.change(shown_by)).all()):
                shown_by = [stretch for stretch in stretches if stretch.last <= end][-1]
            if recovery is None or self._gain(shown_by, recovery).lower > 0:
                faults.append(Fault(since, stretches[0].last, shown_by, is_ramp, recovery))
            if recovery is None:
                return faults
            floor, earliest = recovery

    @property
    def standing(self) -> Fault | None:
        return self.faults[-1] if self.faults and self.faults[-1].recovery is None else None

    def _changes(self, first: IntArray, last: IntArray) -> Interval:
        return self._widened(self.series.mean(first, last)[0] - self.reference, first, last)

    def _widened(self, change: Mean, first: IntArray, last: IntArray) -> Interval:
        """The interval of each stretch, allowing for how often periods as short as its own are looked at."""
        plain = change.interval(self.series.z)
        if not self.is_averaged:
            return plain
        elapsed = np.append(0, self.lengths.clip(1).cumsum())
        count, days = last + 1 - first, elapsed[last + 1] - elapsed[first]
        # Longer stretches overlap more from one look to the next.
        nightly = np.where(days < MONTH * count, NIGHTS * np.sqrt(count) / days, 0)
        looks, places = np.unique(nightly.round().clip(FEWEST_LOOKS), return_inverse=True)
        z = np.array([z_for(self.confidence, int(each) * self.among) for each in looks])
        wide, room = change.interval(z[places].reshape(first.shape)), ROOM_THAT_COUNTS * self.room
        return Interval(
            plain.value,
            np.minimum(plain.lower, wide.lower + room),
            np.maximum(plain.upper, wide.upper - room),
        )

    @cached_property
    def _stretches(self) -> tuple[IntArray, FloatArray]:
        """By (last period, length): where the last 1, 2, 4 and so on start, and how clearly they ring."""
        count = len(self.judged)
        lengths = 1 << np.arange((count - 1).bit_length() + 1 if self.is_averaged else 1)
        firsts = self.judged[(np.arange(count)[:, None] - lengths + 1).clip(0)]
        found = self._changes(firsts, np.broadcast_to(self.judged[:, None], firsts.shape))
        return firsts, self._rings(found) * np.nan_to_num(
            (self.limit - found.value) / np.maximum(found.above, 1e-12)
        )

    def _rings(self, found: Interval) -> BoolArray:
        return (found.upper < self.limit) & (found.value <= self.limit - self.margin)

    def _gain(self, before: Stretch, after: Stretch) -> Interval:
        first, last = np.array([before, after]).T
        means = self.series.mean(first, last)[0]
        return (means[1] - means[0]).interval(z_for(self.confidence))

    def recovery(self, since: int, earliest: int) -> Stretch | None:
        """The first stretch of finished periods, from `earliest` on, that shows a fault to be over."""
        later = self.judged[(self.judged >= earliest) & self.is_finished[self.judged]]
        lengths = np.unique(np.geomspace(1, max(len(later), 1), 16).round().astype(int))
        starts = np.arange(len(later))[:, None] - lengths + 1
        first, last = later[starts.clip(0)], np.broadcast_to(later[:, None], starts.shape)
        began = np.full_like(first, since)
        after, throughout = (self.series.mean(start, last)[0] for start in (first, began))
        gain = (after - self.series.mean(began, first - 1)[0]).interval(z_for(self.confidence, FEWEST_LOOKS))
        floor = self.reference.value + self.limit - self.margin
        cases = np.append(0, self.series.weights[0].cumsum())
        is_over = (
            (after.value > floor)
            & ((gain.lower > 0) | (throughout.value > floor))
            & (cases[last + 1] - cases[first] >= np.median(self.series.weights[0, self.judged]) / 2)
        )
        if not is_over.any():
            return None
        at = is_over.any(axis=1).argmax()
        clearest = np.where(is_over[at], gain.value[at] / np.maximum(gain.below[at], 1e-12), -np.inf).argmax()
        return Stretch(int(first[at, clearest]), int(later[at]))

    def _onset(self, floor: int, rang: int, end: int) -> tuple[int, bool]:
        """The period from which a step or a ramp fits best, and whether that is the ramp."""
        places = self.judged[(self.judged >= floor) & (self.judged <= end)]
        own = self.series.each()[0, places]
        # The baseline is the level to fall from. Without one, the limit is.
        is_level = not self.reference.above
        level = self.reference.value + (self.limit if is_level else 0)
        precisions = _precisions(np.append(self.reference.above, own.above))
        at, is_ramp = _best_fall(np.append(level, own.value), precisions, int((places <= rang).sum()))
        return int(places[at - 1]), is_ramp


def lasting_step(
    series: Series, count: int, margin: float, confidence: float, between_days: Excess | None
) -> int | None:
    """The place of a lasting step down that the first `count` periods of one figure establish."""
    judged = np.flatnonzero(series.weights[0])
    own = judged[judged < count]
    if len(own) < 2:
        return None
    # The next period tells whether a fall in the last is lasting.
    places, is_own = judged[: len(own) + 1], np.arange(len(series)) < count
    each = series.each()[0, places]
    at, is_ramp = _best_fall(each.value, _precisions(each.above), len(own) - 1, ramp_must_gain=0)
    if is_ramp or at + 1 == len(places):
        return None
    start, step = own[:1], own[at : at + 1]
    size = float((series.mean(start, step - 1) - series.mean(step, own[-1:])).value[0, 0])
    lift = size * (np.arange(len(series)) >= step)
    level = replace(series, own=Interval(*(ends + lift for ends in vars(series.own).values())))
    series = replace(series, spread=level.with_spread(is_own, between_days).spread)
    before = series.mean(start, step - 1)
    fall = (before - series.mean(step, own[-1:])).interval(z_for(confidence, max(len(own), FEWEST_LOOKS)))
    lately = (before - series.mean(places[(at + len(places)) // 2 :][:1], places[-1:])).value[0, 0]
    is_lasting = size >= margin and fall.lower[0, 0] > 0 and lately > size / 2
    return int(step[0]) if is_lasting else None


def _precisions(variances: FloatArray) -> FloatArray:
    """A figure with no error would outweigh all others, so none weighs over a hundred usual ones."""
    return 1 / np.maximum(variances, max(float(np.median(variances)) / 100, 1e-12))


def _best_fall(
    values: FloatArray, precisions: FloatArray, latest: int, ramp_must_gain: float = MUST_GAIN / 2
) -> tuple[int, bool]:
    """The place, from 1 to `latest`, at which a step down or a ramp best starts; and whether it is a ramp."""
    steps, *partial, ramps = _falls(values, precisions)[:, 1 : latest + 1]
    # A step may come in the middle of a period, which then lies between the two levels.
    sudden = np.maximum(steps, np.max(partial, axis=0) - MUST_GAIN)
    is_ramp = bool(ramps.max() > max(steps.max(), np.max(partial) - MUST_GAIN / 2) + ramp_must_gain)
    return 1 + int((ramps if is_ramp else sudden).argmax()), is_ramp


def _falls(values: FloatArray, precisions: FloatArray) -> FloatArray:
    """(shape, place of its start): the χ² that each fall explains. The shapes are STEPS, and last a ramp."""
    residuals = precisions * (values - np.average(values, weights=precisions))

    def from_each_on(terms: FloatArray) -> FloatArray:
        return terms[::-1].cumsum()[::-1]

    def explained(product: FloatArray, total: FloatArray, squares: FloatArray) -> FloatArray:
        spread = (squares - total**2 / precisions.sum()).clip(0)
        return np.nan_to_num(ratio(np.minimum(product, 0) ** 2, spread * (spread > 1e-9 * squares)))

    product, weight, first = from_each_on(residuals), from_each_on(precisions), STEPS[:, None]
    steps = explained(
        product - (1 - first) * residuals,
        weight - (1 - first) * precisions,
        weight - (1 - first**2) * precisions,
    )
    # A ramp is a sum of steps, one at each place from its start on.
    in_ramp = from_each_on(weight)
    return np.vstack([steps, explained(from_each_on(product), in_ramp, 2 * from_each_on(in_ramp) - in_ramp)])
