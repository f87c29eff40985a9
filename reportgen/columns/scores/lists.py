"""A column with a list of scores in each row: Arrow's lists, Spark's vectors, or lists written as text."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.columns.block_rows import BlockRows
from reportgen.columns.scores.named import as_named_scores, read_named_scores
from reportgen.read.arrow import decoded, from_texts, is_list, is_null, is_text, only, to_numpy
from reportgen.read.cells import MISSING_MARKERS
from reportgen.read.values.numbers import to_numbers
from reportgen.spec import limits
from reportgen.spec.outputs import ClassNames
from reportgen.stats.arrays import BoolArray, FloatArray

_NOT_A_LIST = "is not a list of numbers"
_MEND = "Write it like [0.1, 0.9]. A column with one score in each row is written {score: column}."
# What Python, NumPy, PyTorch, R and Spark put around the numbers.
_WRAPPERS = ((r"np\.float\d+", ""), (r"(?s)^.*\[([^\[\]]*)\].*$", r"\1"), (r"^c\(|[(){}]", ""))


def read_score_lists(
    rows: BlockRows, column: str, order: Sequence[str], class_names: ClassNames, found: set[str]
) -> FloatArray | None:
    """(classes, rows). Without an `order` it only adds to `found` the classes that the column names."""
    named = as_named_scores(rows.columns[column], class_names)
    if not order:
        found.update(named.classes.texts if named else ())
        return None
    if named:
        scores = read_named_scores(rows, column, named, order)
    else:
        scores = _read_plain_lists(rows, column, len(order))
    rows.require_finite(column, scores)
    return scores


def _read_plain_lists(rows: BlockRows, column: str, length: int) -> FloatArray:
    """(items, rows), with NaN where a list or an item is missing. A faulty list becomes zeros."""
    values, missing = as_lists(rows.columns[column])
    if values is None:
        rows.refuse(column, ~missing, _NOT_A_LIST, _MEND)
        return np.tile(np.where(missing, np.nan, 0.0), (length, 1))
    fits = (to_numpy(values.value_lengths()) == length) & ~missing
    what = f"is not a list of {length:,} scores, one for each class"
    rows.refuse(column, ~fits & ~missing, what, "Check the column, and the classes in `order` or `classes`.")
    items = only(values, fits).flatten()
    numbers, faults = to_numbers(items, column, "point", "point")
    unread = np.zeros(len(values), bool)
    unread[np.flatnonzero(fits)[[fault.row // length for fault in faults]]] = True
    rows.refuse(column, unread, _NOT_A_LIST, _MEND)
    scores = np.zeros((length, len(values)), numbers.dtype)
    scores[:, slice(None) if fits.all() else fits] = numbers.reshape(-1, length).T
    scores[:, missing] = np.nan
    return scores


def as_lists(values: pa.Array) -> tuple[pa.Array | None, BoolArray]:
    """Arrow lists of numbers or their texts, unless the column cannot hold any; and the rows without one."""
    values = decoded(values)
    if values.null_count == len(values):
        return None, np.ones(len(values), bool)
    if is_text(values):
        return _split(values.cast(pa.large_string()))
    if pa.types.is_struct(values.type) and {"size", "indices", "values"} <= {f.name for f in values.type}:
        values = _from_spark(values)
    return values if is_list(values) else None, is_null(values)


def _split(texts: pa.Array) -> tuple[pa.Array, BoolArray]:
    """Lists of texts, and which rows have no value."""
    texts = pc.ascii_lower(pc.ascii_trim_whitespace(texts))
    missing = to_numpy(pc.or_(pc.is_in(texts, from_texts([*MISSING_MARKERS, "[]"])), texts.is_null()))
    bare = pc.ascii_trim(texts, "[]")
    if pc.any(pc.match_substring_regex(bare, r"[\[\](){}]")).as_py():
        bare = texts
        for pattern, replacement in _WRAPPERS:
            bare = pc.replace_substring_regex(bare, pattern, replacement)
    for separator in ",;":
        bare = pc.replace_substring(bare, separator, " ")
    return pc.ascii_split_whitespace(pc.ascii_trim_whitespace(bare)), missing


def _from_spark(vectors: pa.Array) -> pa.Array:
    """A dense vector has only `values`. A sparse one leaves out its zeros, and is rare among scores."""
    fields = dict(zip((field.name for field in vectors.type), vectors.flatten(), strict=True))
    if fields["indices"].null_count == len(vectors):
        return fields["values"]
    dense = []
    for size, indices, values in zip(
        *(fields[name].to_pylist() for name in ("size", "indices", "values")), strict=True
    ):
        stored = None if indices is None else dict(zip(indices, values or [], strict=False))
        dense.append(
            values
            if stored is None
            else [stored.get(item, 0.0) for item in range(min(size or 0, limits.CLASSES + 1))]
        )
    return pa.array(dense, pa.list_(pa.float64()))
