"""One dataset on its way in: its origins are opened, split into partitions and scanned by the workers."""

import itertools
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from reportgen.columns.dates.role import Dates
from reportgen.columns.role import Role, Seen
from reportgen.columns.roles import AnyRole, Where, request_for, roles_in
from reportgen.columns.scan import Scan, scan_partition
from reportgen.problems import InputError, Problem
from reportgen.read import memory
from reportgen.read.keys import repeated_keys
from reportgen.read.origins.choice import dataset_origins
from reportgen.read.origins.file_origin import FileOrigin, without_echoes
from reportgen.read.origins.origin import Origin
from reportgen.read.partitions import Fault, locate_problems, merge_faults
from reportgen.results.context import Source
from reportgen.spec.load import LoadedSpec
from reportgen.spec.names import fold, listed, quoted, tidy
from reportgen.workers import Handle, Workers

R = TypeVar("R", bound=AnyRole)


class Reading:
    """Each step adds to `problems` and raises nothing, so that all datasets' faults are told at once."""

    def __init__(self, loaded: LoadedSpec, name: str, workers: Workers) -> None:
        self.name = name
        self.roles = roles_in(loaded.spec, name)
        self.request = request_for(loaded, name, self.roles)
        self.problems: list[Problem] = []
        # Whether every row was seen, so that what is absent from the scans is absent from the data.
        self.is_whole = False
        self.partitions: list[Handle] = []
        # For each partition its `Scanned`, which stays with the workers, and the summary in it.
        self.scanned: list[Handle] = []
        self.scans: list[Scan] = []
        # Faults that only all the scans together show, each with its partition's number.
        self.late_faults: list[tuple[int, Fault]] = []
        self._loaded, self._workers = loaded, workers
        self._origins: list[Origin] = []
        # Those of them that could be opened.
        self._open: list[Origin] = []

    def ask_for(self, header: Sequence[str]) -> None:
        """Before opening: also read these columns, which have no job."""
        taken = set(map(fold, self.request.columns))
        others = tuple(name for name in header if fold(name) not in taken and tidy(name))
        identifiers, optional = self.request.identifiers + others, self.request.optional + others
        self.request = replace(self.request, identifiers=identifiers, optional=optional)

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
            self.scan_again()
        for hashing in hashes:
            hashing.result()

    def scan_again(self) -> None:
        """For when the first scan has shown that a role must read its column in another way."""
        missing = self._loaded.spec.missing
        work = partial(scan_partition, request=self.request, roles=self.roles, missing=missing)
        self.scanned, self.scans = [], []
        if self.partitions:
            self.scanned = self._workers.map(work, self.partitions)
            self.scans = self._workers.gather(self._workers.pick(self.scanned, 1))

    def close(self) -> None:
        """After the last scan, turn its faults into problems."""
        self._for_each(self._open, operator.methodcaller("check_unchanged"))
        met = [problem for scan in self.scans for problem in scan.problems]
        self.problems = list(dict.fromkeys([*self.problems, *without_echoes(met)]))
        self.is_whole = not (self.problems or any(scan.has_too_many_values for scan in self.scans))
        self.report((number, fault) for number, scan in enumerate(self.scans) for fault in scan.faults)
        self.report(self.late_faults)
        if self.request.unique and self.scanned:
            keys = self._workers.pick(self.scanned, 2)
            self.problems += repeated_keys(keys, self.partitions, self.request, self._workers)
        if not self.problems and (reason := self._why_useless()):
            self.is_whole = False
            self.problems.append(self.problem(*reason))

    def of_kind(self, kind: type[R]) -> list[R]:
        return [role for role in self.roles if isinstance(role, kind)]

    def seen(self, role: Role[Any, Seen]) -> list[Seen]:
        """The role's summary of each partition."""
        return [scan.seen[role.slot] for scan in self.scans]

    def has(self, role: AnyRole) -> bool:
        """Whether every block has the role's values, which an optional column may not."""
        return not any(role.slot in scan.lacking for scan in self.scans)

    def left_out(self, reason: str) -> int:
        return sum(scan.left_out[reason] for scan in self.scans)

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

    def problem(self, message: str, mend: str) -> Problem:
        """About the dataset as a whole: at its file if it has just one, and otherwise in the spec."""
        origin = self._origins[0] if len(self._origins) == 1 else None
        if isinstance(origin, FileOrigin) and len(origin.files) == 1:
            return Problem(message, mend, origin.name)
        return self._loaded.problem(("datasets", self.name), message, mend)

    def _why_useless(self) -> tuple[str, str] | None:
        if any(scan.block_rows for scan in self.scans):
            return next(filter(None, (role.why_useless(self.seen(role)) for role in self.roles)), None)
        mend = "Check the step that wrote the data."
        if dropped := self.left_out("dropped"):
            return f"all {dropped:,} rows have a missing value", mend
        if future := self.left_out("future"):
            (dates,) = self.of_kind(Dates)
            message, mend = dates.about_the_future(self.seen(dates))
            return f"all {future:,} rows are {message}", mend
        if ignored := self.left_out("ignored"):
            return f"all {ignored:,} rows have one of `ignore_labels`", mend
        if self.left_out("uncounted"):
            return "every row has a count of 0", mend
        if excluded := self.left_out("excluded"):
            (where,) = self.of_kind(Where)
            found = {column: texts for seen in self.seen(where) for column, texts in seen.items()}
            mend = " ".join(f"Column {quoted(name)} holds {listed(texts)}." for name, texts in found.items())
            return f"none of the {excluded:,} rows matches `where`", mend
        return "there are no rows", mend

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


def header_and_free_columns(loaded: LoadedSpec, workers: Workers) -> tuple[list[str], list[str]]:
    """Every column of the headline's dataset, and those of them that have no job yet."""
    with_rows = [name for name, dataset in loaded.spec.datasets.items() if not dataset.counts]
    headline = str(loaded.spec.headline.dataset)
    reading = Reading(loaded, headline if headline in with_rows else with_rows[0], workers)
    header = reading.header()
    if reading.problems:
        raise InputError(reading.problems)
    taken = set(map(fold, [*reading.request.columns, *filter(None, [reading.request.key])]))
    return header, [column for column in header if fold(column) not in taken]
