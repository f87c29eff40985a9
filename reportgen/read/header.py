"""Finds the spec's columns among a source's."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from reportgen.problems import InputError, Problem
from reportgen.read.arrow import from_numpy, from_texts
from reportgen.read.comparison import rows_that_differ
from reportgen.read.partitions import Request
from reportgen.spec.names import choices, did_you_mean, fold, listed, others, quoted

_ABSENT_TOLD = 10


class Candidate(NamedTuple):
    """A row that may be the header, and whatever its reader needs to go on from there."""

    cells: Sequence[str]
    line: int
    context: Any = None


@dataclass(frozen=True)
class Selection:
    """Where a source has the requested columns."""

    # By column as the spec spells it. A column may occur twice, if the two agree.
    places: dict[str, list[int]]
    # Every column that the source has, as the spec would call it.
    header: list[str]
    source: str
    line: int | None = None
    constants: dict[str, str] = field(default_factory=dict)

    @property
    def used(self) -> dict[int, str]:
        """The places to read, in order, each with a column that is there."""
        return dict(sorted((place, name) for name, places in self.places.items() for place in places))

    def pick(self, rows: int, read: Callable[[int, str], pa.Array]) -> dict[str, pa.Array]:
        """The columns, given a function from a place and the column's name to its values."""
        columns = {}
        for name, (first, *twins) in self.places.items():
            columns[name] = read(first, name)
            for twin in twins:
                if rows_that_differ(columns[name], read(twin, name)).any():
                    message = f"columns {first + 1} and {twin + 1} are each called {quoted(name)}, and differ"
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
) -> Selection:
    """Match the request to a header's cells. `constants` count as columns, unless the header has them too."""
    stored = set(map(fold, cells))
    extra = {name: value for name, value in (constants or {}).items() if fold(name) not in stored}
    header = request.renamed([*cells, *extra])
    places: dict[str, list[int]] = {}
    for place, cell in enumerate(header):
        places.setdefault(fold(cell), []).append(place)
    found = {column: places[fold(column)] for column in request.columns if fold(column) in places}
    absent = [column for column in request.required if column not in found]
    problems = [Problem(*words, source, line) for words in _naming_faults([*cells, *extra], request)]
    if problems := problems or absent_columns(absent, header, request, source, line):
        raise InputError(problems)
    values = dict(enumerate(extra.values(), len(cells)))
    return Selection(
        places={
            name: [p for p in own if p not in values] for name, own in found.items() if own[0] not in values
        },
        constants={name: values[own[0]] for name, own in found.items() if own[0] in values},
        header=header,
        source=source,
        line=line,
    )


def _naming_faults(cells: Sequence[str], request: Request) -> Iterator[tuple[str, str]]:
    if request.given_header and tuple(cells[: len(request.given_header)]) != request.given_header:
        mend = f"Delete `columns`, which is for data without a header. Its own are {listed(cells, 20)}."
        yield "the data names its columns itself", mend
    for old in request.rename:
        if fold(old) not in map(fold, cells):
            yield f"there is no column {quoted(old)} to rename", choices(old, filter(str.strip, cells))


def check_width(request: Request, width: int, source: str, line: int | None = None) -> None:
    """For data without a header: `columns` must name every column, or the names could slip."""
    count = len(request.given_header)
    if count != width:
        message = f"`columns` gives {count} name{'s' * (count != 1)}, but the rows have {width}"
        message += f" cell{'s' * (width != 1)}"
        raise InputError(
            Problem(message, "Name every column in order, also those that are not used.", source, line)
        )


def absent_columns(
    columns: Sequence[str], header: Sequence[str], request: Request, source: str, line: int | None = None
) -> list[Problem]:
    names = [cell for cell in header if cell.strip()]
    if any(map(_is_number, names)) and not count_named(names, request):
        mend = f"The first row is {listed(names)}. If there is no header, name the columns in `columns`."
    else:
        mend = f"The columns are {listed(names, 20) or 'unnamed'}."
    problems = []
    for told, column in enumerate(columns[:_ABSENT_TOLD], 1):
        message = (
            f"there is no column {quoted(column)}, which {request.named_at.get(column, 'the spec')} names"
        )
        message += others(len(columns) - told + 1, "column") if told == _ABSENT_TOLD else ""
        problems.append(Problem(message, did_you_mean(column, names) + mend, source, line))
    return problems


def _is_number(cell: str) -> bool:
    return cell.strip(" +-").lower().strip("0123456789.,e+-") == "" and any(map(str.isdigit, cell))
