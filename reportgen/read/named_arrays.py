"""Named arrays, one for each column: a dict of them, or those of a NumPy file."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.problems import InputError, Problem
from reportgen.read.header import Selection, check_width
from reportgen.read.libraries import refusing
from reportgen.read.nested import examples_of
from reportgen.read.partitions import Request
from reportgen.spec.limits import CHUNK_ROWS
from reportgen.spec.names import quoted


def name_columns(array: Any, request: Request, source: str) -> Mapping[str, Any]:
    """The columns of one array: its fields, or those that the spec names. One name may take a whole row."""
    if array.dtype.names:
        return {name: array[name] for name in array.dtype.names}
    if not request.given_header:
        mend = "Name them in the dataset's `columns`. A single name makes each row one list of scores."
        raise InputError(Problem("the array's columns have no names", mend, source))
    if len(request.given_header) == 1:
        return {request.given_header[0]: array}
    check_width(request, array.shape[1] if array.ndim > 1 else 1, source)
    return {name: array[:, place] for place, name in enumerate(request.given_header)}


def read_arrays(selection: Selection, array_at: Callable[[int], Any]) -> Iterator[dict[str, pa.Array]]:
    """The selected columns, a chunk of rows at a time."""
    source, names = selection.source, selection.used
    arrays = {place: _as_column(array_at(place), name, source) for place, name in names.items()}
    lengths = {len(array): names[place] for place, array in arrays.items()}
    if len(lengths) > 1:
        sizes = " and ".join(f"{quoted(name)} has {length:,}" for length, name in lengths.items())
        mend = "Give each column one value, or one list of scores, for every case."
        raise InputError(Problem(f"the columns differ in their number of rows: {sizes}", mend, source))
    _check_indexes({names[place]: array for place, array in arrays.items() if hasattr(array, "iloc")}, source)
    rows = max(lengths, default=0)
    for start in range(0, rows, CHUNK_ROWS):
        part = slice(start, min(start + CHUNK_ROWS, rows))
        yield selection.pick(
            part.stop - start, {p: _part(own, part) for p, own in arrays.items()}.__getitem__
        )


def cells_in(column: Any) -> Iterable[Any]:
    """The cells of a column that is given in Python, if they may be nested."""
    if type(column).__module__.startswith("polars") and not hasattr(column, "columns"):
        column = pa.chunked_array(column)
    if isinstance(column, pa.Array | pa.ChunkedArray):
        return examples_of(column.type, lambda: [column], is_asked_into=True)
    is_flat = getattr(getattr(column, "dtype", None), "kind", "O") in "fiubmM" and np.ndim(column) == 1
    is_series = hasattr(column, "iloc") and column.ndim == 1
    is_rows = isinstance(column, list | tuple) or (isinstance(column, np.ndarray) and column.ndim > 0)
    return column if not is_flat and (is_series or is_rows) else ()


def _as_column(given: Any, name: str, source: str) -> Any:
    """A Series, an Arrow array, a list, or a NumPy array of one or two axes."""
    if hasattr(given, "iloc") and given.ndim == 1:
        return given
    if isinstance(given, list | tuple | pa.Array | pa.ChunkedArray):
        return given
    if type(given).__module__.startswith("pandas") and hasattr(given, "dtype"):
        import pandas as pd

        return pd.Series(given)
    if hasattr(given, "__arrow_c_stream__") and not hasattr(given, "columns"):
        return pa.chunked_array(given)
    with refusing(source, f"column {quoted(name)} cannot be made an array", "Give a NumPy array or a list."):
        array = given if isinstance(given, np.ma.MaskedArray) else np.asarray(given)
    if array.ndim not in (1, 2) or not all(array.shape[1:]):
        message = f"column {quoted(name)} has the shape {array.shape}"
        raise InputError(
            Problem(message, "Give it the shape (cases,), or (cases, classes) for scores.", source)
        )
    return array


def _check_indexes(series: Mapping[str, Any], source: str) -> None:
    """Rows are paired in order. pandas would pair these by their index, so either may be meant."""
    for (first, own), (name, other) in itertools.combinations(series.items(), 2):
        if not own.index.equals(other.index) and own.index.isin(other.index).all():
            message = f"the Series {quoted(first)} and {quoted(name)} have the same index in different orders"
            mend = "Give a DataFrame to pair their rows by index, or use .to_numpy() to pair them in order."
            raise InputError(Problem(message, mend, source))


def _part(column: Any, rows: slice) -> Any:
    cells = column.iloc[rows] if hasattr(column, "iloc") else column[rows]
    if not isinstance(cells, list | tuple):
        return cells
    # A loop over batches leaves a list of NumPy's or PyTorch's own scalars.
    are_scalars = all(hasattr(kind, "__array__") for kind in set(map(type, cells))) and not np.ndim(cells[0])
    return np.asarray(cells) if are_scalars else list(cells)
