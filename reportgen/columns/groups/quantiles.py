"""Turns `quantiles` into `bands`, from the headline's rows."""

from collections.abc import Iterator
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
from reportgen.stats.round_quantiles import round_quantiles
from reportgen.workers import Workers

# An edge may move this share of a band's cases, to be a rounder number.
_SLACK = 0.02
_MOST_CASES = 1_000_000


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
    numbers, cases = np.concatenate([np.zeros((2, 0)), *parts], axis=1)
    if not len(numbers):
        return []
    order, total = np.argsort(numbers), cases.sum()
    size = int(min(total, _MOST_CASES))
    evenly_spread = numbers[order][
        np.searchsorted(np.cumsum(cases[order]), (np.arange(size) + 0.5) * total / size)
    ]
    # Worked out from the top, since a band holds its lower edge.
    shares = np.arange(1, bands) / bands - 0.5 / size
    return sorted(0.0 - edge for edge in round_quantiles(-evenly_spread, shares, _SLACK / bands).tolist())
