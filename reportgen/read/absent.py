"""What is said of a column that a source lacks."""

from collections.abc import Sequence

from reportgen.problems import Problem
from reportgen.read.nested import splits
from reportgen.read.partitions import Request
from reportgen.spec.names import did_you_mean, fold, listed, others, printable, quoted

_ABSENT_TOLD = 10
_COLUMNS_TOLD = 20


def absent_columns(
    columns: Sequence[str], header: Sequence[str], request: Request, source: str, line: int | None = None
) -> list[Problem]:
    names = [cell for cell in header if cell.strip()]
    lacks_header = any(map(_is_number, names)) and not request.count_in(names)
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
