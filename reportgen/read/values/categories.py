"""Columns of classes and slice values, as small codes and the texts that they stand for."""

import sys
from typing import NamedTuple, cast

import numpy as np
import pyarrow as pa

from reportgen.read.arrow import from_numpy, from_texts, is_text, to_numpy
from reportgen.read.cells import as_text, python_cells
from reportgen.stats.arrays import IntArray


class Coded(NamedTuple):
    codes: IntArray
    texts: list[str]


def code_type(count: int) -> np.dtype[np.signedinteger]:
    """The smallest type for the codes of so many values."""
    return np.min_scalar_type(-max(count, 1))


def as_texts(values: pa.Array) -> pa.Array:
    """A column of any type as large strings."""
    if is_text(values):
        return values.cast(pa.large_string())
    codes, texts = distinct_texts(values)
    return from_texts(texts).take(from_numpy(codes))


def distinct_texts(values: pa.Array) -> Coded:
    """The column's values as text, blank for null."""
    return cast(Coded, few_texts(values, sys.maxsize))


def few_texts(values: pa.Array, most: int) -> Coded | None:
    """As `distinct_texts`, or None if there are more than `most`."""
    if values.null_count == len(values):
        return Coded(np.zeros(len(values), np.int8), [""])
    if isinstance(values.type, pa.BaseExtensionType) or pa.types.is_nested(values.type):
        values = from_texts([as_text(cell) for cell in python_cells(values)])
    if values.type == pa.float16():
        values = values.cast(pa.float32())
    encoded = values if pa.types.is_dictionary(values.type) else values.dictionary_encode()
    distinct, indices = encoded.dictionary, encoded.indices
    codes = to_numpy(indices.cast(pa.int32()), len(distinct)) if indices.null_count else to_numpy(indices)
    if len(distinct) > most:
        # A categorical column remembers values that none of these rows has.
        used, codes = np.unique(codes, return_inverse=True)
        if len(used) > most:
            return None
        distinct = distinct.take(from_numpy(used[used < len(distinct)]))
    cells = to_numpy(distinct, np.nan) if pa.types.is_floating(distinct.type) else python_cells(distinct)
    return Coded(codes.astype(code_type(len(cells) + 1)), [*map(as_text, cells), ""])
