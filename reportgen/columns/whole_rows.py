"""A few of a dataset's rows with all their columns, as the source has them."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from reportgen.columns.reading import Reading
from reportgen.columns.scan import Scanned
from reportgen.read.arrow import from_numpy
from reportgen.read.cells import python_cells
from reportgen.read.partitions import Partition
from reportgen.spec.names import fold
from reportgen.stats.arrays import IntArray
from reportgen.workers import Workers

Cells = dict[str, Any]


class WholeRows:
    """Made from a reading that asked for every column, before its rows become chunks."""

    def __init__(self, reading: Reading, header: Sequence[str], workers: Workers) -> None:
        self._partitions, self._workers = reading.partitions, workers
        self._headings = {fold(name): name for name in header if fold(name)}
        places = workers.collect(_places_kept, reading.scanned)
        # Rows are numbered right through the partitions, counting those that were left out.
        self._starts = np.cumsum([0, *(scan.rows for scan in reading.scans)])
        self._numbers = np.concatenate([np.zeros(0, np.int64), *map(np.add, places, self._starts)])

    @property
    def header(self) -> list[str]:
        return list(self._headings.values())

    def take(self, rows: IntArray) -> dict[int, Cells]:
        """For these rows of the chunks, in that order: each one's number in the data, and its cells."""
        numbers = self._numbers[rows]
        owners = np.searchsorted(self._starts, numbers, side="right") - 1
        found: dict[int, Cells] = {}
        for owner in np.unique(owners).tolist():
            work = partial(_cells_of, np.sort(numbers[owners == owner]), int(self._starts[owner]))
            found |= self._workers.collect(work, [self._partitions[owner]])[0]
        return {
            number: {self._headings.get(fold(name), name): cell for name, cell in found[number].items()}
            for number in numbers.tolist()
        }


def _places_kept(scanned: Scanned) -> IntArray:
    return np.concatenate([np.zeros(0, np.int64), *(np.asarray(block.places) for block in scanned.blocks)])


def _cells_of(numbers: IntArray, start: int, partition: Partition) -> dict[int, Cells]:
    """`start` is the number of the partition's first row."""
    found: dict[int, Cells] = {}
    for block in partition.blocks():
        own = numbers[(numbers >= start) & (numbers < start + len(block))]
        columns = {
            name: python_cells(cells.take(from_numpy(own - start))) for name, cells in block.columns.items()
        }
        for position, number in enumerate(own.tolist()):
            found[number] = {name: cells[position] for name, cells in columns.items()}
        start += len(block)
    return found
