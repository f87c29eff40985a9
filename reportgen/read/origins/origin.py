"""Where rows come from: a dataset has one origin, and one more for each entry of its `join`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from reportgen.problems import Problem
from reportgen.read.partitions import Request
from reportgen.results.context import Source
from reportgen.workers import Handle, Workers


class Origin:
    """The steps come in this order. Each adds to `problems`, or raises InputError if it cannot go on."""

    # Whether its rows can be read without troubling a server or using up a stream.
    is_at_hand = True

    def __init__(self, name: str, request: Request, workers: Workers) -> None:
        self.name, self.request = name, request
        self.header: Sequence[str] = []
        # About how many. An origin that cannot tell in advance leaves it at 0.
        self.rows = 0
        self.problems: list[Problem] = []
        self._workers = workers

    def open(self) -> None:
        """Find the header and check it against the request, reading as little as can be."""

    def read_header(self) -> Sequence[str]:
        """The header, even if finding it takes a query."""
        return self.header

    def partitions(self) -> list[Handle]:
        raise NotImplementedError

    def hash(self) -> None:
        """Runs beside the scan."""

    def check_unchanged(self) -> None:
        """After the scan and the hash."""

    def sources(self, rows_from: Counter[Path]) -> list[Source]:
        """For the report, given the rows that the scan met in each file."""
        raise NotImplementedError
