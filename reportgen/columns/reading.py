"""One dataset on its way in: its origins are opened, split into partitions and scanned by the workers."""

import itertools
import operator
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from reportgen.columns.roles import request_for, roles_in
from reportgen.columns.scan import Scan, scan_partition, why_empty
from reportgen.problems import InputError, Problem
from reportgen.read import memory
from reportgen.read.origins.choice import dataset_origins
from reportgen.read.origins.file_origin import FileOrigin, without_echoes
from reportgen.read.origins.origin import Origin
from reportgen.read.partitions import Fault, locate_problems, merge_faults
from reportgen.results.context import Source
from reportgen.spec.load import LoadedSpec
from reportgen.workers import Handle, Workers


class Reading:
    """Each step adds to `problems` and raises nothing, so that all datasets' faults are told at once."""

    def __init__(self, loaded: LoadedSpec, name: str, workers: Workers) -> None:
        self.name = name
        self.roles = roles_in(loaded.spec, name)
        self.request = replace(
            request_for(loaded, name, self.roles),
            by_position=loaded.spec.datasets[name].by_position,
            classes=self.roles.named_classes,
            outputs=(*itertools.chain(*self.roles.scores.values()), *self.roles.predictions.values()),
        )
        self.problems: list[Problem] = []
        # Whether every row was seen, so that what is absent from the scans is absent from the data.
        self.is_whole = False
        self.partitions: list[Handle] = []
        # For each partition, its parsed blocks and its scan as a pair, and then the scan alone.
        self.parsed: list[Handle] = []
        self.scans: list[Scan] = []
        self._loaded, self._workers = loaded, workers
        self._origins: list[Origin] = []
        # Those of them that could be opened.
        self._open: list[Origin] = []

    def open(self) -> int:
        """Find the headers, and say about how many rows there are."""
        try:
            self._origins = dataset_origins(self._loaded, self.name, self.request, self._workers)
        except InputError as error:
            self.problems += error.problems
        self._open = list(self._for_each(self._origins, operator.methodcaller("open")))
        return max((origin.rows for origin in self._open), default=0)

    @property
    def is_at_hand(self) -> bool:
        """Whether the rows can be read without troubling a server or using up a stream."""
        return all(origin.is_at_hand for origin in self._origins)

    def header(self) -> list[str]:
        """In place of the other steps: every column that the dataset has, or none if it has problems."""
        self.open()
        headers = self._for_each(self._open, operator.methodcaller("read_header"))
        return [] if self.problems else list(dict.fromkeys(itertools.chain(*headers.values())))

    @property
    def bytes_needed(self) -> int:
        """About the most memory that reading and evaluating the rows takes in one process."""
        rows = [origin.rows for origin in self._open]
        evaluating = memory.to_evaluate(max(rows, default=0), self.request)
        return max(evaluating, memory.to_join(rows, self.request)) if len(rows) > 1 else evaluating

    def split(self) -> None:
        sides = list(self._for_each(self._open, operator.methodcaller("partitions")).values())
        if len(self._origins) == 1:
            self.partitions = sides[0] if sides else []
        elif sides and not self.problems:
            from reportgen.read.origins.join import JoinPartition

            self.partitions = [JoinPartition([origin.name for origin in self._origins], sides, self.request)]

    def scan(self) -> None:
        with ThreadPoolExecutor(1) as background:
            hashes = [background.submit(origin.hash) for origin in self._origins if not self.problems]
            if self.partitions:
                work = partial(scan_partition, request=self.request, roles=self.roles)
                self.parsed = self._workers.map(work, self.partitions)
                self.scans = self._workers.gather(self._workers.pick(self.parsed, 1))
        for hashing in hashes:
            hashing.result()
        self._for_each(self._open, operator.methodcaller("check_unchanged"))
        met = [problem for scan in self.scans for problem in scan.problems]
        self.problems = list(dict.fromkeys([*self.problems, *without_echoes(met)]))
        self.is_whole = not (self.problems or any(scan.has_too_many_values for scan in self.scans))
        self.report((number, fault) for number, scan in enumerate(self.scans) for fault in scan.faults)
        if not self.problems:
            self._check_rows()

    def sources(self) -> list[Source]:
        """What was read, with the hashes of those very bytes or rows."""
        rows_from: Counter[Path] = Counter()
        for scan in self.scans:
            rows_from.update(scan.rows_from)
        return [source for origin in self._origins for source in origin.sources(rows_from)]

    def report(self, faults: Iterable[tuple[int, Fault]]) -> None:
        """Add the first fault of each kind to `problems`, with its line. Each comes with its partition."""
        by_partition: dict[int, list[Fault]] = {}
        for number, fault in merge_faults(faults):
            by_partition.setdefault(number, []).append(fault)
        if by_partition:
            partitions = [self.partitions[number] for number in by_partition]
            calls = [partial(locate_problems, faults=found) for found in by_partition.values()]
            for problems in self._workers.collect(operator.call, calls, partitions):
                self.problems += sorted(problems, key=lambda problem: problem.line or 0)

    def _check_rows(self) -> None:
        if (reason := why_empty(self.scans, self.roles)) is None:
            return
        message, mend = reason
        self.is_whole = False
        origin = self._origins[0] if len(self._origins) == 1 else None
        if isinstance(origin, FileOrigin) and len(origin.files) == 1:
            self.problems.append(Problem(message, mend, origin.name))
        else:
            self.problems.append(self._loaded.problem(("datasets", self.name), message, mend))

    def _for_each(self, origins: Iterable[Origin], step: Callable[[Origin], Any]) -> dict[Origin, Any]:
        """What the step gives for each origin on which it does not fail."""
        outcomes = {}
        for origin in origins:
            try:
                outcomes[origin] = step(origin)
            except InputError as error:
                self.problems += error.problems
            self.problems += origin.problems
            origin.problems = []
        return outcomes


def readings_of(loaded: LoadedSpec, workers: Workers) -> list[Reading]:
    """One for each dataset that has rows."""
    return [
        Reading(loaded, name, workers) for name, dataset in loaded.spec.datasets.items() if not dataset.counts
    ]
