"""Paths into nested data, such as response.choices[0].text: which exist, and the values at one.

A path is matched against the data and not parsed, so a key may hold dots, brackets or spaces.
"""

import contextlib
import itertools
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.read.arrow import from_numpy, to_numpy
from reportgen.read.cells import as_text
from reportgen.spec import names

Steps = tuple[Any, ...]
"""The keys and list positions that lead from a cell to a value inside it."""

ROWS_LISTED = 1_000
"""The paths that exist are listed from this many rows. One that is asked for is sought in all."""

_DEEPEST = 20
_POSITION = re.compile(r"\[(-?\d{1,9})\]")
_fold = lru_cache(1 << 12)(names.fold)


class _AnyLength(list[Any]):
    """An example of a list type, whose one item is at every position."""

    def __getitem__(self, position: Any) -> Any:
        return super().__getitem__(0)


def splits(path: str) -> Iterator[tuple[str, str]]:
    """Each way to read a path as a key and what follows it, the longest key first."""
    yield path, ""
    for found in reversed(list(re.finditer(r"[.\[]", path))):
        yield path[: found.start()], path[found.start() :]


def steps_to(cell: Any, rest: str) -> Steps | None:
    """The steps for a path's `rest`, such as .choices[0].text, or None if the cell does not have it."""
    if not rest:
        return ()
    cell = _opened(cell)
    options: list[tuple[Any, str]] = []
    if isinstance(cell, Mapping) and rest.startswith("."):
        keys = {_fold(as_text(key)): key for key in cell}
        options = [
            (key if key in cell else keys[_fold(key)], after)
            for key, after in splits(rest[1:])
            if _fold(key) in keys
        ]
    elif isinstance(cell, list) and (position := _POSITION.match(rest)):
        options = [(int(position[1]), rest[position.end() :])]
    for step, after in options:
        with contextlib.suppress(IndexError):
            if (further := steps_to(cell[step], after)) is not None:
                return (step, *further)
    return None


def paths_in(name: str, cells: Iterable[Any]) -> list[str]:
    """The paths to the single values and lists in a column's first cells. Without any, the column's name."""
    paths: dict[str, None] = {}
    objects = set()

    def add(path: str, cell: Any, depth: int) -> None:
        paths[path] = None
        cell = _opened(cell) if depth < _DEEPEST else None
        if isinstance(cell, Mapping) and cell:
            objects.add(path)
            for key, value in cell.items():
                add(f"{path}.{as_text(key)}", value, depth + 1)
        elif isinstance(cell, list) and cell and isinstance(cell[0], Mapping):
            add(f"{path}[0]", cell[0], depth + 1)

    for cell in itertools.islice(cells, ROWS_LISTED):
        add(name, cell, 0)
    return [path for path in paths if path not in objects] or [name]


def examples_of(
    kind: pa.DataType, arrays: Callable[[], Iterable[pa.Array]], is_asked_into: bool
) -> Iterable[Any]:
    """Cells that show an Arrow column's paths. Its `arrays` are only read if its type does not tell."""
    is_json = "arrow.json" in str(kind) or (is_asked_into and "string" in str(kind) and not kind.num_fields)
    if is_json or "map<" in str(kind):
        return (cell.as_py() for values in arrays() for cell in values)
    return [_example_of(kind)]


def _example_of(kind: pa.DataType) -> Any:
    kind = getattr(kind, "storage_type", kind)
    if pa.types.is_struct(kind):
        return {field.name: _example_of(field.type) for field in kind}
    return _AnyLength([_example_of(kind.value_type)]) if hasattr(kind, "value_field") else None


def follow(values: pa.Array | Sequence[Any], steps: Steps) -> pa.Array | Sequence[Any]:
    """Each cell's value at the end of the steps, and a null where it has none."""
    for step in steps:
        if isinstance(values, pa.Array):
            values = _step_in_arrow(values, step)
        else:
            values = [_step_in(cell, step) for cell in values]
    return values


def _step_in_arrow(values: pa.Array, step: Any) -> pa.Array | list[Any]:
    """Arrow's own types are followed as they are, so that a float32 stays one."""
    import pyarrow.compute as pc

    values = getattr(values, "storage", values)
    if pa.types.is_struct(values.type):
        keys = [field.name for field in values.type]
        return pc.struct_field(values, [keys.index(step)]) if step in keys else pa.nulls(len(values))
    if pa.types.is_map(values.type):
        return pc.map_lookup(values, pa.scalar(step, values.type.key_type), "first")
    if isinstance(step, str) or not hasattr(values, "value_lengths"):
        return [_step_in(cell, step) for cell in values.to_pylist()]
    lengths = to_numpy(values.value_lengths()).astype(np.int64)
    positions = lengths + step if step < 0 else np.full(len(values), step)
    is_beyond = (positions < 0) | (positions >= lengths)
    return values.flatten().take(from_numpy(np.cumsum(lengths) - lengths + positions, is_beyond))


def _step_in(cell: Any, step: Any) -> Any:
    cell = _opened(cell)
    if isinstance(cell, list):
        return cell[step] if isinstance(step, int) and -len(cell) <= step < len(cell) else None
    if not isinstance(cell, Mapping):
        return None
    if step in cell:
        return cell[step]
    wanted = _fold(as_text(step))
    return next((value for key, value in cell.items() if _fold(as_text(key)) == wanted), None)


def _opened(cell: Any) -> Any:
    """A cell with any object as a mapping and any list as a list, also if it holds them as JSON text."""
    if isinstance(cell, str) and cell.lstrip().startswith(("{", "[")):
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(cell)
    if isinstance(cell, tuple) or (isinstance(cell, np.ndarray) and cell.ndim):
        cell = list(cell)
    # Arrow and pandas give a map as a list of pairs.
    if isinstance(cell, list) and cell and all(type(pair) is tuple and len(pair) == 2 for pair in cell):
        return dict(cell)
    return cell
