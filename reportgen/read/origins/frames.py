"""pandas and Dask DataFrames."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from reportgen.read.header import Selection, check_width, select_columns
from reportgen.read.origins.origin import Origin
from reportgen.read.partitions import Block, Fault, Place, Request
from reportgen.results.context import Source
from reportgen.spec.limits import CHUNK_ROWS
from reportgen.spec.names import fold
from reportgen.workers import Handle, Workers

# What a frame's rows are counted under, as a file's are under its path.
_NO_FILE = Path()


def is_partitioned(frame: Any) -> bool:
    return hasattr(type(frame), "to_delayed")


class FrameOrigin(Origin):
    def __init__(self, frame: Any, name: str, request: Request, workers: Workers) -> None:
        super().__init__(name, request, workers)
        self._frame = frame
        self.is_at_hand = not is_partitioned(frame)

    def open(self) -> None:
        frame, request = self._frame, self.request
        names = list(map(str, frame.columns))
        if request.given_header and list(frame.columns) == list(range(len(names))):
            check_width(request, len(names), self.name)
            names = list(request.given_header)
        # A level that is also a column, as after set_index(drop=False), is read from the column.
        levels = [frame.index.name] if is_partitioned(frame) else frame.index.names
        headings = set(map(fold, names))
        self._levels = [p for p, level in enumerate(levels) if level and fold(str(level)) not in headings]
        self._selection = select_columns(
            [*names, *(str(levels[p]) for p in self._levels)], request, self.name, cells_at=self._cells_at
        )
        self.header = self._selection.header
        self.rows = 0 if is_partitioned(frame) else len(frame)

    def _cells_at(self, place: int) -> Iterable[Any]:
        frame = self._frame
        if place >= len(frame.columns) or frame.dtypes.iloc[place].kind in "fiubmM":
            return ()
        if not is_partitioned(frame):
            return frame.iloc[:, place]
        # Dask must compute a column to show its cells, so only one that a path leads into is looked at.
        name = frame.columns[place]
        if fold(str(name)) not in self.request.path_starts:
            return ()
        return (cell for part in frame[name].partitions for cell in part.compute())

    def partitions(self) -> list[Handle]:
        frame, selection = self._frame, self._selection
        # Only the named columns are computed, or sent to a cluster.
        width = len(frame.columns)
        kept = [place for place in selection.used if place < width]
        selection = selection.moved(lambda p: kept.index(p) if p < width else p - width + len(kept))
        make = partial(FramePartition, selection, self._levels)
        if is_partitioned(frame):
            parts = frame[[frame.columns[place] for place in kept]].to_delayed()
            names = [f"{self.name}, partition {number}" for number in range(len(parts))]
            return self._workers.map(partial(make, 0), names, parts)
        frame = frame.iloc[:, kept]
        return [
            make(start, self.name, frame.iloc[start : start + CHUNK_ROWS])
            for start in range(0, len(frame), CHUNK_ROWS)
        ]

    def sources(self, rows_from: Counter[Path]) -> list[Source]:
        return [Source(name="DataFrame", rows=rows_from[_NO_FILE])]


@dataclass(frozen=True, eq=False)
class FramePartition:
    # Places after the frame's columns are those of `levels` of its index.
    selection: Selection
    levels: list[int]
    first_row: int
    name: str
    frame: Any

    def blocks(self) -> Iterator[Block]:
        for start in range(0, len(self.frame), CHUNK_ROWS):
            rows = self.frame.iloc[start : start + CHUNK_ROWS]
            columns = self.selection.pick(len(rows), partial(self._column, rows))
            yield Block(columns, {_NO_FILE: len(rows)}, header=self.selection.header)

    def locate(self, faults: Sequence[Fault]) -> list[Place]:
        return [Place(self.name, row=f"iloc[{self.first_row + fault.row}]") for fault in faults]

    def _column(self, rows: Any, place: int) -> Any:
        width = len(rows.columns)
        return (
            rows.iloc[:, place] if place < width else rows.index.get_level_values(self.levels[place - width])
        )

    def __sizeof__(self) -> int:
        """Dask spills to disk by this."""
        return int(self.frame.memory_usage().sum())
