"""Rows from files: one, a glob, a folder, or the current files of a Delta table."""

import operator
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from reportgen.problems import InputError, Problem
from reportgen.read.absent import absent_columns
from reportgen.read.header import first_spellings
from reportgen.read.opening import open_file
from reportgen.read.origins.origin import Origin
from reportgen.read.partitions import Opened, Request
from reportgen.read.storage.data_file import DataFile, EmptyFile, content_digest, known_digest
from reportgen.read.storage.endings import Format, format_by_name
from reportgen.results.context import Source
from reportgen.spec.document import whole_text
from reportgen.spec.names import fold, others
from reportgen.workers import Handle, Workers


class FileOrigin(Origin):
    def __init__(self, files: Sequence[DataFile], request: Request, workers: Workers) -> None:
        name = files[0].name if len(files) == 1 else f"{files[0].name} and the files beside it"
        super().__init__(name, request, workers)
        self.files = list(files)
        self.is_at_hand = files[0].store_root is None
        self._opened: dict[DataFile, Opened] = {}
        self._digests: dict[DataFile, str] = {}

    def open(self) -> None:
        is_sparse = len(self.files) > 1 and all(
            format_by_name(f.path.name) is Format.JSON for f in self.files
        )
        self._opened = self._open_sparse() if is_sparse else self._open(self.files, self.request)
        self.header = _union(opened.header for opened in self._opened.values())
        self.rows = sum(opened.rows for opened in self._opened.values())

    def partitions(self) -> list[Handle]:
        split = self._sound(self._attempt(operator.methodcaller("partitions"), self._opened))
        return [partition for partitions in split.values() for partition in partitions]

    def hash(self) -> None:
        self._digests = {file: digest for file in self.files if (digest := known_digest(file))}
        unhashed = {file: file for file in self.files if file not in self._digests}
        self._digests |= self._sound(self._attempt(content_digest, unhashed))

    def check_unchanged(self) -> None:
        # A worker on another machine can only compare a file's size.
        for file in self.files if not self._workers.is_local else ():
            file.check_unchanged()

    def sources(self, rows_from: Counter[Path]) -> list[Source]:
        return [
            Source(name=whole_text(file.path.name), rows=rows_from[file.path], sha256=self._digests[file])
            for file in self.files
        ]

    def _open(self, files: Iterable[DataFile], request: Request) -> dict[DataFile, Opened]:
        outcomes = self._attempt(partial(open_file, request=request), {file: file for file in files})
        filled = {file: outcome for file, outcome in outcomes.items() if not isinstance(outcome, EmptyFile)}
        # Of joined files, that of the labels may be empty until the first of them arrives.
        may_be_empty = self.request.pending_label and (self.request.key or self.request.by_position)
        return self._sound(filled if filled or may_be_empty else outcomes)

    def _open_sparse(self) -> dict[DataFile, Opened]:
        """Spark leaves out a JSON key while it is null, so a part may lack a column that another has."""
        request = self.request
        opened = self._open(self.files, replace(request, optional=tuple(request.columns)))
        keys = set(map(fold, header := _union(file.header for file in opened.values())))
        if opened and (absent := [column for column in request.required if fold(column) not in keys]):
            raise InputError(absent_columns(absent, header, request, self.name))
        incomplete = []
        for file, own in opened.items():
            lacking = keys - set(map(fold, own.header))
            if blanks := {column: "" for column in request.columns if fold(column) in lacking}:
                incomplete.append(replace(file, constants=file.constants | blanks))
        return opened | self._open(incomplete, request)

    def _attempt(self, step: Callable[[Any], Any], inputs: Mapping[DataFile, Any]) -> dict[DataFile, Any]:
        """For each file, what the step returns or raises."""
        outcomes = self._workers.collect(partial(_outcome, step), list(inputs.values())) if inputs else []
        return dict(zip(inputs, outcomes, strict=True))

    def _sound(self, outcomes: Mapping[DataFile, Any]) -> dict[DataFile, Any]:
        failures = [outcome for outcome in outcomes.values() if isinstance(outcome, InputError)]
        self.problems += without_echoes([problem for failure in failures for problem in failure.problems])
        return {file: outcome for file, outcome in outcomes.items() if not isinstance(outcome, InputError)}


def _outcome(step: Callable[[Any], Any], argument: Any) -> Any:
    try:
        return step(argument)
    except InputError as error:
        return error


def _union(headers: Iterable[Sequence[str]]) -> list[str]:
    return first_spellings(name for header in headers for name in header)


def without_echoes(problems: list[Problem]) -> list[Problem]:
    """One problem for a fault that many files share."""
    alike: dict[str, list[Problem]] = {}
    for problem in problems:
        alike.setdefault(problem.message, []).append(problem)
    return [
        replace(first, message=first.message + others(len({p.file for p in (first, *rest)}), "file"))
        for first, *rest in alike.values()
    ]
