"""Columns from Arrow, NumPy and pandas, brought to the few types that validation knows.

Those are numbers, booleans, text, dates and times, lists of numbers, Spark's vectors, and dictionaries.
A dictionary is `ordered` if its source gave the values an order.
"""

import json
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from reportgen.read.arrow import from_numpy, from_texts, in_one_piece, is_null, is_text, to_numpy
from reportgen.read.cells import as_text, from_cells
from reportgen.read.nested import Steps, follow
from reportgen.read.partitions import Request


def to_column(given: Any, name: str, request: Request, steps: Steps = ()) -> pa.Array:
    """One column as its source has it, or what `steps` lead to in its cells.

    That is a list, an array of NumPy or Arrow, an Arrow table of one column, or a Series or Index.
    """
    is_numeric, is_date = request.is_numeric(name), name in request.dates
    if steps:
        if isinstance(given, list) or getattr(given, "dtype", None) == np.dtype(object):
            return to_column(follow(list(given), steps), name, request)
        return to_column(follow(to_column(given, "", request), steps), name, request)
    if isinstance(given, list | tuple):
        return from_cells(given, is_numeric)
    if isinstance(given, np.ndarray):
        return from_array(given, is_numeric, name in request.lists)
    if isinstance(given, pa.Array | pa.ChunkedArray):
        return from_arrow(in_one_piece(given), is_numeric, is_date=is_date)
    if isinstance(given, pa.Table | pa.RecordBatch):
        values = from_arrow(in_one_piece(given.column(0)), is_numeric, given.field(0).metadata, is_date)
        return with_own_order(values) if is_categorical(given.field(0), given.schema) else values
    return from_pandas(given, is_numeric, is_date)


def from_arrow(
    values: pa.Array, is_numeric: bool, metadata: dict[bytes, bytes] | None = None, is_date: bool = False
) -> pa.Array:
    """`metadata` is the field's, where an extension type is named whose library has not been imported."""
    kind = values.type
    extension = (metadata or {}).get(b"ARROW:extension:name", b"").decode()
    settings = (metadata or {}).get(b"ARROW:extension:metadata", b"")
    if isinstance(kind, pa.ExtensionType):
        extension, settings = kind.extension_name, kind.__arrow_ext_serialize__()
    if pa.types.is_dictionary(kind):
        return _with_dictionary(
            values, from_arrow(values.dictionary, is_numeric, metadata, is_date), kind.ordered
        )
    if extension in ("pandas.period", "pandas.interval"):
        return _from_pandas_extension(getattr(values, "storage", values), json.loads(settings), is_date)
    if isinstance(kind, pa.BaseExtensionType):
        is_container = pa.types.is_nested(kind.storage_type)
        return values.storage if is_container else from_cells(values.to_pylist(), is_numeric)
    if pa.types.is_decimal(kind):
        return _from_decimals(values, is_numeric)
    if kind in (pa.string_view(), pa.binary_view()):
        return values.cast(pa.large_string() if is_text(values) else pa.large_binary())
    if pa.types.is_run_end_encoded(kind):
        import pyarrow.compute as pc

        return from_arrow(pc.run_end_decode(values), is_numeric)
    if pa.types.is_list_view(kind) or pa.types.is_large_list_view(kind):
        return from_cells(values.to_pylist(), is_numeric)
    return values


def is_categorical(field: pa.Field, schema: pa.Schema) -> bool:
    """Whether it is one of pandas, or a factor of R. Other dictionaries are in order of appearance."""
    return pa.types.is_dictionary(field.type) and bool({b"pandas", b"r"} & set(schema.metadata or ()))


def with_own_order(values: pa.Array) -> pa.Array:
    """For a categorical of pandas or R: it has an order of its own, unless it is merely sorted as text."""
    if not pa.types.is_dictionary(values.type) or values.type.ordered:
        return values
    names = values.dictionary.to_pylist() if is_text(values.dictionary) else []
    is_sorted = None in names or names == sorted(names) or names == sorted(names, key=str.lower)
    return _with_dictionary(values, values.dictionary, ordered=not is_sorted)


def _with_dictionary(values: pa.Array, dictionary: pa.Array, ordered: bool) -> pa.Array:
    if pa.types.is_dictionary(dictionary.type):
        return dictionary.take(values.indices)
    # Polars' codes are unsigned.
    codes = (
        values.indices if pa.types.is_signed_integer(values.indices.type) else values.indices.cast(pa.int32())
    )
    return pa.DictionaryArray.from_arrays(codes, dictionary, ordered=ordered, safe=False)


def _from_decimals(values: pa.Array, is_numeric: bool) -> pa.Array:
    if values.type.bit_width < 128:
        values = values.cast(pa.decimal128(values.type.precision, values.type.scale))
    if is_numeric:
        # Straight to a float, 0.07 could land a hair off the 0.07 of a spec.
        return values.cast(pa.string()).cast(pa.float64())
    if values.type.scale == 0:
        return values.cast(pa.large_string())
    encoded = values.dictionary_encode()
    return from_texts(list(map(as_text, encoded.dictionary.to_pylist()))).take(encoded.indices)


def _from_pandas_extension(storage: pa.Array, settings: dict[str, Any], is_date: bool) -> pa.Array:
    """Periods and intervals, of which only pandas knows how to write the stored numbers."""
    import pandas as pd

    if "freq" in settings:
        ordinals = to_numpy(storage, np.iinfo(np.int64).min)
        return from_pandas(pd.PeriodIndex.from_ordinals(ordinals, freq=settings["freq"]), False, is_date)
    present = ~is_null(storage)
    left, right = (edge.to_pandas() for edge in storage.drop_null().flatten())
    bands = from_pandas(pd.IntervalIndex.from_arrays(left, right, settings["closed"]), False)
    return bands.take(from_numpy(np.cumsum(present) - 1, ~present))


def from_pandas(column: Any, is_numeric: bool, is_date: bool = False) -> pa.Array:
    """A Series or an Index."""
    import pandas as pd

    if column.dtype in (np.float32, np.float64):
        return from_numpy(column.to_numpy())
    if isinstance(column.dtype, pd.PeriodDtype | pd.IntervalDtype):
        column = pd.Categorical(column, ordered=True)
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, categories = pd.Categorical(column).codes, column.dtype.categories
        is_written_by_pandas = isinstance(categories.dtype, pd.PeriodDtype | pd.IntervalDtype)
        names = (
            from_texts([_period_as_dates(own) if is_date else str(own) for own in categories])
            if is_written_by_pandas
            else from_pandas(categories, is_numeric)
        )
        ordered = bool(column.dtype.ordered) or is_written_by_pandas
        return with_own_order(
            pa.DictionaryArray.from_arrays(from_numpy(codes, codes < 0), names, ordered=ordered)
        )
    with suppress(pa.ArrowException, TypeError, ValueError, OverflowError):
        values = in_one_piece(pa.array(column, from_pandas=True))
        # Arrow moves Python's times to the first one's zone, and counts a number among them from 1970.
        are_times = column.dtype == object and pa.types.is_temporal(values.type)
        if not are_times or pd.api.types.infer_dtype(column) in ("date", "timedelta"):
            return from_arrow(values, is_numeric)
    return from_cells(column.astype(object).where(column.notna(), None).tolist(), is_numeric)


def _period_as_dates(period: Any) -> str:
    """A fiscal 2027Q1 may start in April 2026, so it is written as its first and last day."""
    if getattr(period, "freqstr", "").startswith(("Q-", "Y-")) and not period.freqstr.endswith("DEC"):
        return f"{period.start_time:%Y-%m-%d}/{period.end_time:%Y-%m-%d}"
    return str(period)


def from_array(array: NDArray[Any], is_numeric: bool, is_list: bool) -> pa.Array:
    """An array of shape (rows,), or (rows, classes) as a column of lists."""
    if array.ndim == 2 and (array.shape[1] > 1 or is_list):
        if array.dtype.kind not in "fiub":
            return from_cells(array.tolist(), is_numeric)
        return pa.FixedSizeListArray.from_arrays(from_array(array.reshape(-1), True, False), array.shape[1])
    array = array.reshape(-1)
    if array.dtype.kind in "fiub" and array.dtype.itemsize <= 8:
        nulls = np.ma.getmaskarray(array) if hasattr(array, "mask") else None
        return from_numpy(np.asarray(array, array.dtype.newbyteorder("=")), nulls)
    if array.dtype.kind == "M":
        is_date = np.datetime_data(array.dtype)[0] in ("Y", "M", "W", "D")
        times = np.asarray(array, "M8[D]" if is_date else "M8[us]")
        ticks = from_numpy(times.view(np.int64).astype(np.int32 if is_date else np.int64), np.isnat(times))
        return ticks.view(pa.date32() if is_date else pa.timestamp("us"))
    return from_cells(array.tolist(), is_numeric)
