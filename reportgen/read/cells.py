"""Typed cells as the text that a user would call them by."""

import contextlib
import datetime
import json
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.read.arrow import from_numpy, from_texts
from reportgen.spec.names import BLANK

# What spreadsheets, R, pandas and databases write for no value, folded.
MISSING_MARKERS = frozenset(
    {"", BLANK, "na", "n/a", "n.a.", "nan", "-nan", "null", "none", "<na>", "nat", "\\n", "?", "."}
    | {"#n/a", "#na", "#null!", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#spill!", "#calc!"}
)


_SPARK_VECTOR = pa.struct(
    {"type": pa.int8(), "size": pa.int32(), "indices": pa.list_(pa.int32()), "values": pa.list_(pa.float64())}
)


def as_text(cell: Any) -> str:
    """Blank for no value, and 1 for 1.0, so that a value reads the same in every format."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float | np.floating):
        return "" if np.isnan(cell) else str(int(cell)) if cell.is_integer() else str(cell)
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    if isinstance(cell, Decimal):
        text = "" if cell.is_nan() else f"{cell:f}"
        return text.rstrip("0").rstrip(".") if "." in text else text
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, dict | list | tuple):
        with contextlib.suppress(TypeError, ValueError, RecursionError):
            return json.dumps(cell, ensure_ascii=False, default=_as_json)
    return "" if cell is None else str(cell)


def python_cells(values: pa.Array) -> list[Any]:
    """The values as Python's. It has no dates beyond the year 9999, such as a database's `infinity`."""
    try:
        return values.to_pylist()
    except OverflowError:
        return list(map(_python_cell, values))


def _python_cell(cell: pa.Scalar) -> Any:
    try:
        return cell.as_py()
    except OverflowError:
        return "(out of range)"


def _as_json(item: Any) -> Any:
    """What JSON has no form for: PostgreSQL's numeric[] holds Decimals, and a frame's lists NumPy's types."""
    if isinstance(item, np.ndarray):
        return list(item)
    if isinstance(item, Decimal | np.floating):
        return float(str(item))
    return item.item() if isinstance(item, np.integer | np.bool_) else as_text(item)


def from_cells(cells: Sequence[Any], is_numeric: bool) -> pa.Array:
    """A column of Python values: typed if they are all of a kind that Arrow has, and otherwise text."""
    kinds = set(map(type, cells))
    has_nulls = type(None) in kinds
    kinds.discard(type(None))
    if kinds and (kinds == {float} or (is_numeric and kinds <= {float, int, bool, Decimal})):
        with contextlib.suppress(OverflowError):
            numbers = np.array(cells, np.float64)
            return from_numpy(numbers, np.isnan(numbers) if has_nulls else None)
    if kinds == {int} and not has_nulls:
        with contextlib.suppress(OverflowError):
            return from_numpy(np.array(cells, np.int64))
    if kinds == {str}:
        return from_texts([cell or "" for cell in cells] if has_nulls else cells)
    if kinds and all(hasattr(kind, "toArray") for kind in kinds):
        # Spark's vectors.
        return from_cells([None if cell is None else cell.toArray() for cell in cells], is_numeric)
    if kinds and kinds <= {list, tuple, np.ndarray} and _holds_numbers(cells):
        with contextlib.suppress(pa.ArrowException, TypeError, ValueError, OverflowError):
            return pa.array(cells, pa.list_(pa.float64()))
    if kinds == {dict} and all({"type", "values"} <= cell.keys() for cell in cells if cell is not None):
        with contextlib.suppress(pa.ArrowException, TypeError, ValueError, OverflowError):
            return pa.array(cells, _SPARK_VECTOR)
    return from_texts(list(map(_as_number if is_numeric else as_text, cells)))


def _holds_numbers(lists: Sequence[Any]) -> bool:
    """Going by the first item, which saves a slow failure on lists of anything else."""
    first = next((item for items in lists if items is not None for item in items), 0)
    return first is None or isinstance(first, int | float | np.number)


def _as_number(cell: Any) -> str:
    """With an exponent, a true 1.234 cannot be taken for a thousand by the rules for typed numbers."""
    text = as_text(cell)
    is_number = isinstance(cell, float | np.floating | Decimal)
    return f"{text}e0" if is_number and "." in text and "e" not in text else text
