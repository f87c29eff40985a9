"""Each distinct run's results, one file a run. Runs are only ever added."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from reportgen.judge.conclude import reopened, to_store
from reportgen.problems import InputError, Problem
from reportgen.publish.build_inputs import run_files
from reportgen.publish.disk import write_whole, writing_to
from reportgen.publish.formats import read_results, results_gzip
from reportgen.publish.owner import NameTakenError, Owner
from reportgen.publish.run_digest import DigestEntry, checks_hash, drop_other_entries, entry_for
from reportgen.results import Results
from reportgen.results.runs import Run

OWNER = ".owner"


class StoredRun(NamedTuple):
    file: Path
    entry: DigestEntry


class History:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.warnings: list[str] = []
        self._stored: list[StoredRun] = []
        # Set by `place`: the runs that stand beside the new one, and the one that it only repeats.
        self.past: list[StoredRun] = []
        self.repeated: Run | None = None

    @contextmanager
    def writing(self, owner: Owner) -> Iterator[None]:
        """Read the runs, and keep other builds out so that one can be added."""
        with writing_to(self.folder):
            self._check_claim(owner)
            self._stored = self._read(self._files(), may_write=True)
            write_whole(self.folder / OWNER, json.dumps(asdict(owner)).encode(), self.folder)
            yield
            drop_other_entries(self.folder, self._files())

    def read(self, owner: Owner) -> None:
        """Read the runs and write nothing. Another spec's are left out."""
        try:
            self._check_claim(owner)
        except NameTakenError as error:
            self.warnings.append(f"{error.problems[0].message}, so those runs were left out")
        else:
            self._stored = self._read(self._files())

    def place(self, results: Results) -> None:
        """Find the stored runs that a new one, not yet judged, is to be set against."""
        self._now = DigestEntry.of(results)
        self.past, self.repeated = _standing(self._stored, self._now)
        # With a time column, the report itself knows how old the data is.
        if not (results.timeline and results.timeline.column):
            self._warn_of_old_data(self._now)

    def add(self, results: Results) -> None:
        """Store the run that was placed, now judged, unless it repeats the latest."""
        latest = self._stored[-1].entry if self._stored else None
        if latest and (latest.figures, latest.checks) == (self._now.figures, checks_hash(results)):
            return
        number = max(map(_number, self._files()), default=0) + 1
        file = self.folder / f"{number:05}-{results.date}.json.gz"
        write_whole(file, results_gzip(to_store(results)), self.folder)
        entry_for(file, may_write=True)

    def reopen(self, stored: StoredRun) -> Results:
        """One of the runs that were read, among those that led up to it."""
        past, _ = _standing(self._stored[: self._stored.index(stored)], stored.entry)
        return _made_whole(read_results(stored.file), [each.entry.run.model_copy() for each in past])

    def leading_up_to(self, file: Path, results: Results) -> list[Run] | None:
        """The runs before the one in this file. None if it is no run of a history."""
        if results.history or not (self.folder / OWNER).exists() or file not in (files := self._files()):
            return None
        past, _ = _standing(self._read(files[: files.index(file)]), DigestEntry.of(results))
        return [each.entry.run for each in past]

    def _warn_of_old_data(self, now: DigestEntry) -> None:
        """An export that has stopped would otherwise look like a model that holds steady."""
        as_of = now.run.as_of
        if not (as_of and now.sources and all(now.sources)):
            return
        dates = [entry.run.date for _, entry in self.past if entry.sources == now.sources]
        if dates and min(dates) < as_of:
            message = f"the data for {as_of} is exactly that of {min(dates)}"
            self.warnings.append(str(Problem(message, "Check the step that exports it.")))

    def _check_claim(self, claimant: Owner) -> None:
        record = self.folder / OWNER
        try:
            owner = Owner.from_record(json.loads(record.read_bytes()))
        except (OSError, AttributeError, LookupError, ValueError):
            return
        if owner and not owner.yields_to(claimant, self.folder):
            raise NameTakenError(
                Problem(
                    f'another spec named "{self.folder.name}" keeps its history in {self.folder}',
                    f"Give this spec a `name` of its own. If it replaces that spec, delete {record}.",
                )
            )

    def _files(self) -> list[Path]:
        """In the order in which they were stored: a clock can be set back."""
        return sorted(run_files(self.folder), key=lambda path: (_number(path), path.name))

    def _read(self, files: Sequence[Path], may_write: bool = False) -> list[StoredRun]:
        stored = []
        for file in files:
            try:
                stored.append(StoredRun(file, entry_for(file, may_write=may_write)))
            except InputError as error:
                mend = "It is left untouched, and out of the trend."
                self.warnings += [str(Problem(p.message, mend, p.file)) for p in error.problems]
        return stored


def reopen(file: Path) -> Results:
    """Any stored results, made whole. A run in a history folder gets the runs that led up to it."""
    results = read_results(file)
    return _made_whole(results, History(file.parent).leading_up_to(file, results))


def _made_whole(results: Results, past: Sequence[Run] | None) -> Results:
    whole = reopened(results, past)
    if not all(check.message for check in whole.checks):
        from reportgen.present.check_messages import add_messages

        add_messages(whole)
    return whole


def _standing(stored: Sequence[StoredRun], now: DigestEntry) -> tuple[list[StoredRun], Run | None]:
    """The stored runs that are not restated, and the latest one if `now` only repeats it.

    A run that was stored again with other verdicts counts once.
    """
    repeats = [list(group) for _, group in groupby(stored, key=lambda each: each.entry.figures)]
    repeated = None
    if repeats and repeats[-1][0].entry.figures == now.figures:
        # Its data is as old as its first copy, and whether a failure is new goes by its last.
        copies = [each.entry.run for each in repeats.pop()]
        repeated = copies[0].model_copy(update={"checks": copies[-1].checks})
    standing, later_by_date = [], defaultdict(list, {now.run.date: [now.run]})
    for *_, each in reversed(repeats):
        later = later_by_date[each.entry.run.date]
        if not any(_restates(run, each.entry.run) for run in later):
            standing.append(each)
        later.append(each.entry.run)
    return standing[::-1], repeated


def _restates(later: Run, earlier: Run) -> bool:
    """Whether a run replaces one of its day: it was given that date, or labels have come for the same cases.

    Published side by side, the two would show the late labels.
    """
    has_same_cases = later.rows + later.pending == earlier.rows + earlier.pending
    return later.as_of is not None or (has_same_cases and later.pending != earlier.pending)


def _number(file: Path) -> int:
    found = re.match(r"\d{5,}(?=-)", file.name)
    return int(found[0]) if found else 0
