"""Columns of clusters and join keys, which may have as many values as rows."""

import contextlib
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.read.arrow import decoded, from_numpy, from_texts, text_bytes, to_numpy
from reportgen.read.cells import MISSING_MARKERS
from reportgen.read.values.categories import as_texts
from reportgen.spec.names import tidy, value_key
from reportgen.stats.arrays import BoolArray, HashArray, scramble

_ASCII_SPACES = "".join(filter(str.isspace, map(chr, range(128))))
# All the ASCII whose key may differ from it by more than letter case.
_RESPELT = r"(?i)^(\+\d+|[+-]?\d+\.0+|[+-]?\d(\.\d+)?e[+-]\d+|true|false)$"
_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


def to_identifiers(values: pa.Array, keep_case: bool = False) -> tuple[pa.Array, BoolArray]:
    """Each row's `value_key`, and which rows have no value."""
    values = decoded(values)
    if values.type == pa.float64():
        with contextlib.suppress(pa.ArrowInvalid):
            values = values.cast(pa.int64())
    if pa.types.is_integer(values.type):
        return values.cast(pa.large_string()), to_numpy(values.is_null())
    # Most identifiers are plain enough for Arrow to make their keys, which is many times faster.
    texts = pc.ascii_trim(as_texts(values), _ASCII_SPACES)
    if pc.any(pc.ends_with(texts, ".0")).as_py():
        texts = pc.replace_substring_regex(texts, r"^(\d+)\.0$", r"\1")
    is_plain = pc.and_not(pc.string_is_ascii(texts), pc.match_substring_regex(texts, _RESPELT))
    if len(others := np.flatnonzero(~to_numpy(is_plain, True))):
        encoded = texts.take(from_numpy(others)).dictionary_encode()
        keys = from_texts(
            list(map(_key_with_case if keep_case else value_key, encoded.dictionary.to_pylist()))
        )
        rows = np.arange(len(texts))
        rows[others] = len(texts) + to_numpy(encoded.indices)
        texts = pa.concat_arrays([texts, keys]).take(from_numpy(rows))
    lower = pc.ascii_lower(texts)
    missing = pc.or_(pc.is_in(lower, from_texts(sorted(MISSING_MARKERS))), texts.is_null())
    return texts if keep_case else lower, to_numpy(missing)


def _key_with_case(text: str) -> str:
    return tidy(unicodedata.normalize("NFKC", text))


def hash_texts(texts: pa.Array) -> HashArray:
    """A hash of each text's bytes alone, so that it is the same in every block, process and format."""
    edges, content = text_bytes(texts)
    padded = np.concatenate([content, np.zeros(8, np.uint8)])
    # The eight bytes that start at each byte, as one number.
    words = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
    starts, left = edges[:-1], np.diff(edges)
    hashes = scramble(left.astype(np.uint64))
    rows = np.arange(len(texts))
    while len(rows):
        hashes[rows] = scramble(hashes[rows] ^ (words[starts] & _LOW_BYTES[np.minimum(left, 8)]))
        longer = left > 8
        rows, starts, left = rows[longer], starts[longer] + 8, left[longer] - 8
    return hashes
