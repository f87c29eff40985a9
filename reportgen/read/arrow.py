"""Between Arrow, NumPy and lists. pyarrow's own conversions import pandas, which is slow."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from reportgen.spec.limits import CHUNK_ROWS
from reportgen.stats.arrays import BoolArray


def _bits(buffer: pa.Buffer, values: pa.Array) -> BoolArray:
    bits = np.unpackbits(
        np.frombuffer(buffer, np.uint8), count=values.offset + len(values), bitorder="little"
    )
    return bits[values.offset :].view(bool)


def to_numpy(values: pa.Array, null: float = 0) -> NDArray[Any]:
    """Numbers or booleans, with `null` for nulls. Numbers without nulls are a view."""
    kind = values.type
    if pa.types.is_boolean(kind):
        plain: NDArray[Any] = _bits(values.buffers()[1] or b"", values)
    else:
        letter = "f" if pa.types.is_floating(kind) else "i" if pa.types.is_signed_integer(kind) else "u"
        content = values.buffers()[1] or b""
        plain = np.frombuffer(
            content, f"{letter}{kind.byte_width}", len(values), values.offset * kind.byte_width
        )
    return np.where(is_null(values), plain.dtype.type(null), plain) if values.null_count else plain


def is_null(values: pa.Array) -> BoolArray:
    return ~_bits(values.buffers()[0], values) if values.null_count else np.zeros(len(values), bool)


def from_numpy(values: NDArray[Any], nulls: BoolArray | None = None) -> pa.Array:
    """Numbers, as a view."""
    valid = None if nulls is None else pa.py_buffer(np.packbits(~nulls, bitorder="little"))
    content = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [valid, content])


def from_texts(texts: Sequence[str]) -> pa.Array:
    whole = "".join(texts)
    parts = texts if whole.isascii() else [text.encode(errors="replace") for text in texts]
    ends = np.zeros(len(texts) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, parts), np.int64, len(texts)), out=ends[1:])
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(whole.encode(errors="replace"))]
    return pa.Array.from_buffers(pa.large_string(), len(texts), buffers)


def in_one_piece(values: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(values, pa.Array):
        return values
    if values.num_chunks == 0:
        return pa.nulls(0)
    return values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()


def in_chunks(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    """The same rows in tables of one chunk each, however their source had batched them."""
    held: list[pa.RecordBatch] = []
    room = CHUNK_ROWS
    for batch in batches:
        while len(batch):
            held.append(batch.slice(0, room))
            batch, room = batch.slice(len(held[-1])), room - len(held[-1])
            if not room:
                yield pa.Table.from_batches(held)
                held, room = [], CHUNK_ROWS
    if held:
        yield pa.Table.from_batches(held)


def is_text(values: pa.Array) -> bool:
    return values.type in (pa.string(), pa.large_string(), pa.string_view())
