"""Turns `quantiles` into `bands`, from the headline's rows."""

import math
from collections.abc import Iterator
from decimal import ROUND_FLOOR, Decimal
from functools import partial

import numpy as np

from reportgen.columns.block_rows import COUNT, Slot
from reportgen.columns.groups.slices import Slices
from reportgen.columns.reading import Reading
from reportgen.columns.scan import Scanned
from reportgen.read.values.numbers import widen
from reportgen.spec.faults import SpecFault
from reportgen.spec.names import quoted
from reportgen.stats.arrays import FloatArray
from reportgen.workers import Workers

# An edge may move this share of a band's cases, to be a rounder number.
_SLACK = 0.02


def settle_quantiles(headline: Reading, workers: Workers) -> Iterator[SpecFault]:
    for role in headline.of_kind(Slices):
        if role.slicing.quantiles:
            numbers = workers.map(partial(_numbers_and_cases, role.slot), headline.scanned)
            role.slicing.bands = workers.collect(partial(_edges, role.slicing.quantiles), [numbers])[0]
            if not role.slicing.bands:
                message = f"column {quoted(role.column)} does not have two different numbers, so no quantiles"
                yield SpecFault(role.columns[0].place, message, "Check the column, or delete `quantiles`.")


def _numbers_and_cases(slot: Slot, scanned: Scanned) -> FloatArray:
    """(2, rows), without the blanks."""
    parts = [np.zeros((2, 0))]
    for block in scanned.blocks:
        numbers = widen(block.values[slot])
        parts.append(
            np.stack([numbers, block.values.get(COUNT, np.ones(len(numbers)))])[:, np.isfinite(numbers)]
        )
    return np.concatenate(parts, axis=1)


def _edges(bands: int, parts: list[FloatArray]) -> list[float]:
    """Equal numbers stay together, so there may be fewer bands than were asked for."""
    numbers, cases = np.concatenate(parts, axis=1)
    values, codes = np.unique(numbers, return_inverse=True)
    if len(values) < 2:
        return []
    # The cases under an edge that comes after each value but the last.
    under = np.cumsum(np.bincount(codes, cases))[:-1]
    size = cases.sum() / bands
    edges = set()
    for band in range(1, bands):
        distance = np.abs(under - band * size)
        near = np.flatnonzero(distance <= max(distance.min(), _SLACK * size))
        edges.add(_roundest(float(values[near[0]]), float(values[near[-1] + 1])))
    return sorted(edges)


def _roundest(above: float, up_to: float) -> float:
    """The number with the fewest digits in this range."""
    if above < 0 <= up_to:
        return 0.0
    highest = Decimal(repr(up_to))
    power = math.ceil(math.log10(max(abs(above), abs(up_to))))
    while (edge := float(highest.quantize(Decimal(1).scaleb(power), ROUND_FLOOR))) <= above:
        power -= 1
    return edge
