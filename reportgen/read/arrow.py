"""Between Arrow, NumPy and lists. pyarrow's own `array` and `to_numpy` import pandas, which is slow."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from reportgen.spec.limits import CHUNK_ROWS
from reportgen.stats.arrays import BoolArray, IntArray


def to_numpy(values: pa.Array, null: float = 0) -> NDArray[Any]:
    """Numbers or booleans, with `null` for nulls. Numbers without nulls are a read-only view."""
    if pa.types.is_boolean(values.type):
        return to_numpy(values.cast(pa.uint8()), null).astype(bool)
    if values.null_count and values.type == pa.float16():
        # Older releases of Arrow cannot fill this type.
        return to_numpy(values.cast(pa.float32()), null).astype(np.float16)
    if values.null_count:
        values = values.fill_null(from_numpy(np.array([null], np.from_dlpack(values[:0]).dtype))[0])
    return np.from_dlpack(values)


def is_null(values: pa.Array) -> BoolArray:
    return to_numpy(values.is_null()) if values.null_count else np.zeros(len(values), bool)


def from_numpy(values: NDArray[Any], nulls: BoolArray | None = None) -> pa.Array:
    """Numbers or booleans. Numbers without nulls are a view."""
    if nulls is not None and nulls.any():
        import pyarrow.compute as pc

        return pc.if_else(from_numpy(nulls), pa.NA, from_numpy(values))
    if values.dtype == bool:
        return from_numpy(values.view(np.uint8)).cast(pa.bool_())
    content = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, content])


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
    if values.num_chunks == 1:
        return values.chunk(0)
    if pa.types.is_dictionary(kind := values.type):
        # Arrow merges no dictionaries that hold a null, nor into more values than their codes can number.
        wider = pa.dictionary(pa.int32(), kind.value_type, kind.ordered)
        has_null = any(piece.dictionary.null_count for piece in values.chunks)
        values = values.cast(kind.value_type if has_null else wider)
    return values.combine_chunks()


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


def is_list(values: pa.Array) -> bool:
    return hasattr(values, "value_lengths") and not pa.types.is_map(values.type)


def decoded(values: pa.Array) -> pa.Array:
    return values.dictionary_decode() if pa.types.is_dictionary(values.type) else values


def only(values: pa.Array, rows: BoolArray) -> pa.Array:
    return values if rows.all() else values.take(from_numpy(np.flatnonzero(rows)))


def matching(texts: pa.Array, pattern: str) -> BoolArray:
    import pyarrow.compute as pc

    return to_numpy(pc.match_substring_regex(texts, pattern))


def text_bytes(texts: pa.Array) -> tuple[IntArray, NDArray[np.uint8]]:
    """Where each of these large strings starts and the last one ends, and the bytes of them all."""
    _, offsets, content = texts.buffers()
    edges = np.frombuffer(offsets, np.int64, len(texts) + 1, texts.offset * 8)
    return edges - edges[0], np.frombuffer(content or b"", np.uint8)[edges[0] : edges[-1]]
