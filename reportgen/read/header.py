"""Finds the spec's columns among a source's."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from reportgen.problems import InputError, Problem
from reportgen.read.arrow import from_numpy, from_texts
from reportgen.read.column_types import to_column
from reportgen.read.comparison import rows_that_differ
from reportgen.read.nested import Steps, examples_of, paths_in, splits, steps_to
from reportgen.read.partitions import Request
from reportgen.spec.names import choices, did_you_mean, fold, listed, others, printable, quoted

_ABSENT_TOLD = 10
_COLUMNS_TOLD = 20


class Candidate(NamedTuple):
    """A row that may be the header, and whatever its reader needs to go on from there."""

    cells: Sequence[str]
    line: int
    context: Any = None


@dataclass(frozen=True)
class Selection:
    """Where a source has the requested columns."""

    request: Request
    # By column as the spec spells it. A column may occur twice, if the two agree.
    places: dict[str, list[int]]
    # For a column that is a path, the way to it within the cells at its place.
    steps: dict[str, Steps]
    # Every column and path that the source has, as the spec would call it.
    header: list[str]
    source: str
    line: int | None = None
    constants: dict[str, str] = field(default_factory=dict)

    @property
    def used(self) -> dict[int, str]:
        """The places to read, in order, each with a column that is there."""
        return dict(sorted((place, name) for name, places in self.places.items() for place in places))

    @property
    def keeps_empty_rows(self) -> bool:
        """Where a source has further columns, such as an id, a row without anything is no case."""
        return self.request.keeps_empty_rows and len(self.used) >= sum(map(bool, self.header)) - len(
            self.constants
        )

    def pick(self, rows: int, read: Callable[[int], Any]) -> dict[str, pa.Array]:
        """The columns, given a function from a place to its values in any form that `to_column` takes."""
        columns = {}
        read = cache(read)
        for name, (first, *duplicates) in self.places.items():
            columns[name] = to_column(read(first), name, self.request, self.steps.get(name, ()))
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


def count_named(cells: Iterable[str], request: Request) -> int:
    keys = set(map(fold, request.renamed(cells)))
    return sum(fold(column) in keys for column in request.columns)


def likeliest_header(candidates: Iterable[Candidate], request: Request) -> Candidate | None:
    """The first row that has the most of the spec's columns. If none has any, the first of the fullest."""
    best, best_rank = None, (0, 0)
    for candidate in candidates:
        named = count_named(candidate.cells, request)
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
    names = request.renamed([*cells, *extra])
    places: dict[str, list[int]] = {}
    for place, name in enumerate(names):
        places.setdefault(fold(name), []).append(place)
    found = {column: places[fold(column)] for column in request.columns if fold(column) in places}

    def find_path(path: str) -> tuple[int, Steps] | None:
        for start, rest in splits(path):
            for place in (own for own in places.get(fold(start), ()) if rest and own < len(cells)):
                if steps := next(filter(None, (steps_to(cell, rest) for cell in cells_at(place))), None):
                    return place, steps
        return None

    # A path that is renamed goes by its new name alone.
    written = {fold(old): "" for old in request.rename} | {
        fold(new): old for old, new in request.rename.items()
    }
    steps = {}
    for column in request.columns:
        if column not in found and (path := find_path(written.get(fold(column), column))):
            found[column], steps[column] = [path[0]], path[1]

    paths = [
        path for place, name in enumerate(names[: len(cells)]) for path in paths_in(name, cells_at(place))
    ]
    header = [*request.renamed(paths), *names[len(cells) :]]
    listed_keys = set(map(fold, header))
    header += [column for column in found if fold(column) not in listed_keys]
    unknown = [
        old for old in request.rename if fold(old) not in map(fold, [*cells, *extra]) and not find_path(old)
    ]
    problems = [Problem(*words, source, line) for words in _naming_faults(cells, unknown, header, request)]
    absent = [column for column in request.required if column not in found]
    if problems := problems or absent_columns(absent, header, request, source, line):
        raise InputError(problems)
    values = dict(enumerate(extra.values(), len(cells)))
    return Selection(
        request=request,
        places={
            name: [p for p in own if p not in values] for name, own in found.items() if own[0] not in values
        },
        steps=steps,
        constants={name: values[own[0]] for name, own in found.items() if own[0] in values},
        header=header,
        source=source,
        line=line,
    )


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


def _naming_faults(
    cells: Sequence[str], unknown: Sequence[str], header: Sequence[str], request: Request
) -> Iterator[tuple[str, str]]:
    if request.given_header and tuple(cells[: len(request.given_header)]) != request.given_header:
        mend = f"Delete `columns`, which is for data without a header. Its own are {listed(cells, 20)}."
        yield "the data names its columns itself", mend
    for old in unknown:
        yield f"there is no column {quoted(old)} to rename", choices(old, filter(str.strip, header))


def check_width(request: Request, width: int, source: str, line: int | None = None) -> None:
    """For data without a header: `columns` must name every column, or the names could slip."""
    count = len(request.given_header)
    if count != width:
        message = f"`columns` gives {counted(count, 'name')}, but the rows have {counted(width, 'cell')}"
        raise InputError(
            Problem(message, "Name every column in order, also those that are not used.", source, line)
        )


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def absent_columns(
    columns: Sequence[str], header: Sequence[str], request: Request, source: str, line: int | None = None
) -> list[Problem]:
    names = [cell for cell in header if cell.strip()]
    lacks_header = any(map(_is_number, names)) and not count_named(names, request)
    problems = []
    for told, column in enumerate(columns[:_ABSENT_TOLD], 1):
        message = (
            f"there is no column {quoted(column)}, which {request.named_at.get(column, 'the spec')} names"
        )
        message += others(len(columns) - told + 1, "column") if told == _ABSENT_TOLD else ""
        mend = f"The columns are {_listed_paths(_nearest_first(names, column)) or 'unnamed'}."
        if lacks_header:
            mend = f"The first row is {listed(names)}. If there is no header, name the columns in `columns`."
        problems.append(Problem(message, _suggestion(column, names) + mend, source, line))
    return problems


def _suggestion(column: str, names: Sequence[str]) -> str:
    """A question that ends in a space: a path that ends in this name, or else a name that is near."""
    deeper = [name for name in names if fold(name).endswith(f".{fold(column)}")]
    return f"Did you mean {_listed_paths(deeper[:1])}? " if deeper else did_you_mean(column, names)


def _nearest_first(names: Sequence[str], path: str) -> list[str]:
    """A log may have hundreds of paths, so those that share the most steps with this one come first."""
    starts = [fold(start) for start, rest in splits(path) if rest]
    return sorted(names, key=lambda name: -sum(map(fold(name).startswith, starts)))


def _listed_paths(names: Sequence[str]) -> str:
    """As `listed`, but long enough for a path to be copied whole."""
    shown = ", ".join(f'"{printable(name)}"' for name in names[:_COLUMNS_TOLD])
    return f"{shown} and {len(names) - _COLUMNS_TOLD:,} more" if len(names) > _COLUMNS_TOLD else shown


def _is_number(cell: str) -> bool:
    return cell.strip(" +-").lower().strip("0123456789.,e+-") == "" and any(map(str.isdigit, cell))
