"""Finds the spec's columns among a source's."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from reportgen.problems import InputError, Problem, counted
from reportgen.read.absent import absent_columns
from reportgen.read.arrow import from_numpy, from_texts
from reportgen.read.column_types import to_column
from reportgen.read.comparison import rows_that_differ
from reportgen.read.nested import Steps, examples_of, paths_in, splits, steps_to
from reportgen.read.partitions import Request
from reportgen.spec.names import choices, fold, listed, quoted


class Candidate(NamedTuple):
    """A row that may be the header, and whatever its reader needs to go on from there."""

    cells: Sequence[str]
    line: int
    context: Any = None


@dataclass(frozen=True)
class Selection:
    """Where a source has the requested columns."""

    request: Request
    # Every column and path that the source has, as the spec would call it.
    header: list[str]
    source: str
    line: int | None
    # By column as the spec spells it. A column may occur twice, if the two agree.
    places: dict[str, list[int]] = field(default_factory=dict)
    # For a column that is a path, the way to it within the cells at its place.
    steps: dict[str, Steps] = field(default_factory=dict)
    constants: dict[str, str] = field(default_factory=dict)

    @property
    def used(self) -> dict[int, str]:
        """The places to read, in order, each with a column that is there."""
        return dict(sorted((place, name) for name, places in self.places.items() for place in places))

    @property
    def keeps_empty_rows(self) -> bool:
        """Where a source has further columns, such as an id, a row without anything is no case."""
        stored = sum(map(bool, self.header)) - len(self.constants)
        return self.request.keeps_empty_rows and len(self.used) >= stored

    def moved(self, new_place: Callable[[int], int]) -> "Selection":
        return replace(self, places={name: list(map(new_place, own)) for name, own in self.places.items()})

    def pick(self, rows: int, read: Callable[[int], Any]) -> dict[str, pa.Array]:
        """The columns, given a function from a place to its values in any form that `to_column` takes."""
        columns = {}
        read = cache(read)
        for name, (first, *duplicates) in self.places.items():
            columns[name] = to_column(read(first), name, self.request, self.steps[name])
            for other in duplicates:
                if rows_that_differ(columns[name], to_column(read(other), name, self.request)).any():
                    message = (
                        f"columns {first + 1} and {other + 1} are each called {quoted(name)}, and differ"
                    )
                    mend = "Rename or delete all but one. Letter case and surrounding spaces do not count."
                    raise InputError(Problem(message, mend, self.source, self.line))
        for name, value in self.constants.items():
            columns[name] = pa.DictionaryArray.from_arrays(
                from_numpy(np.zeros(rows, np.int8)), from_texts([value])
            )
        return columns


def first_spellings(names: Iterable[str]) -> list[str]:
    spellings: dict[str, str] = {}
    for name in dict.fromkeys(names):
        spellings.setdefault(fold(name), name)
    return list(spellings.values())


def likeliest_header(candidates: Iterable[Candidate], request: Request) -> Candidate | None:
    """The first row that has the most of the spec's columns. If none has any, the first of the fullest."""
    best, best_rank = None, (0, 0)
    for candidate in candidates:
        named = request.count_in(candidate.cells)
        if named and named == len(request.columns):
            return candidate
        rank = (named, sum(map(bool, candidate.cells)))
        if rank > best_rank and (named > best_rank[0] or not named or (best and best.line == candidate.line)):
            best, best_rank = candidate, rank
    return best


def select_columns(
    cells: Sequence[str],
    request: Request,
    source: str,
    line: int | None = None,
    constants: Mapping[str, str] | None = None,
    cells_at: Callable[[int], Iterable[Any]] = lambda place: (),
) -> Selection:
    """Match the request to a header's cells.

    `constants` count as columns, unless the header has them too. `cells_at` gives the values in a column
    that may be nested, lazily, as few of them are needed.
    """
    stored = set(map(fold, cells))
    extra = {name: value for name, value in (constants or {}).items() if fold(name) not in stored}
    names = _Names(cells, list(extra), request, cells_at)
    found = {column: own for column in request.columns if (own := names.find(column)).places}
    header = names.listing(found)
    problems = [Problem(*words, source, line) for words in names.faults(header)]
    absent = [column for column in request.required if column not in found]
    if problems := problems or absent_columns(absent, header, request, source, line):
        raise InputError(problems)
    selection = Selection(request, header, source, line)
    for column, (places, steps) in found.items():
        if in_file := [place for place in places if place < len(cells)]:
            selection.places[column], selection.steps[column] = in_file, steps
        else:
            selection.constants[column] = list(extra.values())[places[0] - len(cells)]
    return selection


class _Found(NamedTuple):
    places: list[int]
    steps: Steps = ()


class _Names:
    """The names that a source answers to: its columns, then its constants, and the paths into its columns."""

    def __init__(
        self,
        cells: Sequence[str],
        constants: list[str],
        request: Request,
        cells_at: Callable[[int], Iterable[Any]],
    ) -> None:
        self._cells, self._constants, self._request, self._cells_at = cells, constants, request, cells_at
        self._places: dict[str, list[int]] = {}
        for place, name in enumerate(request.renamed([*cells, *constants])):
            self._places.setdefault(fold(name), []).append(place)

    def find(self, column: str) -> _Found:
        """A column of that very name comes first. A path that is renamed goes by its new name alone."""
        if fold(column) in self._places:
            return _Found(self._places[fold(column)])
        for old, new in self._request.rename.items():
            if fold(new) == fold(column):
                return self._find_path(old)
        return _Found([]) if fold(column) in map(fold, self._request.rename) else self._find_path(column)

    def listing(self, asked_for: Iterable[str]) -> list[str]:
        """With whatever was `asked_for` and found, which may be in a late row."""
        names = self._request.renamed(self._cells)
        paths = [path for place, name in enumerate(names) for path in paths_in(name, self._cells_at(place))]
        header = self._request.renamed([*paths, *self._constants])
        keys = set(map(fold, header))
        return header + [column for column in asked_for if fold(column) not in keys]

    def faults(self, header: Sequence[str]) -> Iterator[tuple[str, str]]:
        """The message and mend of each fault in the dataset's `columns` and `rename`."""
        cells, given = self._cells, self._request.given_header
        if given and tuple(cells[: len(given)]) != given:
            mend = f"Delete `columns`, which is for data without a header. Its own are {listed(cells, 20)}."
            yield "the data names its columns itself", mend
        for old in self._request.rename:
            if fold(old) not in map(fold, [*cells, *self._constants]) and not self._find_path(old).places:
                yield f"there is no column {quoted(old)} to rename", choices(old, filter(str.strip, header))

    def _find_path(self, path: str) -> _Found:
        for start, rest in splits(path):
            for place in self._places.get(fold(start), ()):
                for cell in self._cells_at(place) if rest and place < len(self._cells) else ():
                    if steps := steps_to(cell, rest):
                        return _Found([place], steps)
        return _Found([])


def select_fields(
    schema: pa.Schema,
    arrays_at: Callable[[int], Iterable[pa.Array]],
    request: Request,
    source: str,
    constants: Mapping[str, str] | None = None,
    more_names: Sequence[str] = (),
) -> Selection:
    """`select_columns` for Arrow's data, whose types tell most paths without a look at the rows."""
    asked_into = request.path_starts

    def cells_at(place: int) -> Iterable[Any]:
        if place >= len(schema):
            return ()
        field = schema.field(place)
        return examples_of(field.type, partial(arrays_at, place), fold(field.name) in asked_into)

    return select_columns([*schema.names, *more_names], request, source, None, constants, cells_at)


def check_width(request: Request, width: int, source: str, line: int | None = None) -> None:
    """For data without a header: `columns` must name every column, or the names could slip."""
    count = len(request.given_header)
    if count != width:
        message = f"`columns` gives {counted(count, 'name')}, but the rows have {counted(width, 'cell')}"
        raise InputError(
            Problem(message, "Name every column in order, also those that are not used.", source, line)
        )
