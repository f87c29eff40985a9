"""Each distinct run's results, one file a run. Runs are only ever added."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path

from reportgen.judge.conclude import conclude, reopened, to_store
from reportgen.problems import InputError, Problem
from reportgen.publish.build_inputs import RUN_FILES
from reportgen.publish.disk import write_whole, writing_to
from reportgen.publish.formats import read_results, results_json
from reportgen.publish.owner import NameTakenError, Owner
from reportgen.publish.run_digest import (
    DigestEntry,
    checks_hash,
    drop_other_entries,
    entry_for,
    figures_hash,
    headline_sources,
)
from reportgen.results import Results
from reportgen.results.runs import Run
from reportgen.spec.models import Spec

OWNER = ".owner"


class History:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.warnings: list[str] = []

    def record(self, results: Results, spec: Spec, owner: Owner) -> Results:
        """Conclude a run in the light of the stored ones, and store it unless it repeats the latest."""
        with writing_to(self.folder):
            self._check_claim(owner)
            files, figures = self._files(), figures_hash(results)
            entries = self._entries(files, may_write=True)
            results = conclude(results, spec, _runs_before(figures, entries))
            self._warn_of_old_data(results, entries)

            write_whole(self.folder / OWNER, json.dumps(asdict(owner)).encode(), self.folder)
            if not entries or (entries[-1].figures, entries[-1].checks) != (figures, checks_hash(results)):
                number = _number(files[-1]) + 1 if files else 1
                files.append(self.folder / f"{number:05}-{results.as_of or results.created[:10]}.json")
                write_whole(files[-1], results_json(to_store(results)), self.folder)
                entry_for(files[-1], may_write=True)
            drop_other_entries(self.folder, files)
        return results

    def consult(self, results: Results, spec: Spec, owner: Owner) -> Results:
        """Conclude a run as `record` would, and write nothing. Another spec's runs are left out."""
        try:
            self._check_claim(owner)
        except NameTakenError as error:
            self.warnings.append(f"{error.problems[0].message}, so those runs were left out")
            return conclude(results, spec, [])
        return conclude(results, spec, _runs_before(figures_hash(results), self._entries(self._files())))

    def leading_up_to(self, file: Path, results: Results) -> list[Run] | None:
        """The runs before the one in this file. None if it is no run of a history."""
        if results.history or not (self.folder / OWNER).exists() or file not in (files := self._files()):
            return None
        return _runs_before(figures_hash(results), self._entries(files[: files.index(file)]))

    def _warn_of_old_data(self, results: Results, entries: Sequence[DigestEntry]) -> None:
        """An export that has stopped would otherwise look like a model that holds steady."""
        sources = headline_sources(results)
        if not (results.as_of and sources and all(sources)):
            return
        standing = {entry.run.date: entry for entry in entries if entry.run.date < results.as_of}
        if dates := [date for date, entry in standing.items() if entry.sources == sources]:
            message = f"the data for {results.as_of} is exactly that of {min(dates)}"
            self.warnings.append(str(Problem(message, "Check the step that exports it.")))

    def _check_claim(self, claimant: Owner) -> None:
        record = self.folder / OWNER
        try:
            owner = Owner.from_record(json.loads(record.read_bytes()))
        except (OSError, ValueError, TypeError):
            return
        if not owner.yields_to(claimant, self.folder):
            raise NameTakenError(
                Problem(
                    f'another spec named "{self.folder.name}" keeps its history in {self.folder}',
                    f"Give this spec a `name` of its own. If it replaces that spec, delete {record}.",
                )
            )

    def _files(self) -> list[Path]:
        """In the order in which they were stored: a clock can be set back."""
        return sorted(self.folder.glob(RUN_FILES), key=lambda path: (_number(path), path.name))

    def _entries(self, files: Sequence[Path], may_write: bool = False) -> list[DigestEntry]:
        entries = []
        for file in files:
            try:
                entries.append(entry_for(file, may_write=may_write))
            except InputError as error:
                mend = "It is left untouched, and out of the trend."
                self.warnings += [str(Problem(p.message, mend, p.file)) for p in error.problems]
        return entries


def reopen(file: Path) -> Results:
    """Any stored results, made whole. A run in a history folder gets the runs that led up to it."""
    results = read_results(file)
    return reopened(results, History(file.parent).leading_up_to(file, results))


def _runs_before(figures: str, entries: Sequence[DigestEntry]) -> list[Run]:
    """The past of a run with these figures. One that was stored again with other checks counts once."""
    distinct = [list(repeats)[-1] for _, repeats in groupby(entries, key=lambda entry: entry.figures)]
    if distinct and distinct[-1].figures == figures:
        distinct.pop()
    return [entry.run for entry in distinct]


def _number(file: Path) -> int:
    found = re.match(r"\d{5,}(?=-)", file.name)
    return int(found[0]) if found else 0
