"""The hash that stands in for a file's, where there is no file."""

import hashlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.read.arrow import is_null, is_text, text_bytes, to_numpy
from reportgen.spec.names import fold


class RowDigest:
    """The SHA-256 of the columns that were read: of their names, and their values in order."""

    def __init__(self) -> None:
        self._columns: dict[str, Any] = {}

    def add(self, columns: Mapping[str, pa.Array]) -> None:
        for name, values in columns.items():
            digest = self._columns.setdefault(fold(name), hashlib.sha256())
            for part in _contents(values):
                digest.update(part)

    def hex(self) -> str:
        named = sorted((name, digest.hexdigest()) for name, digest in self._columns.items())
        return hashlib.sha256(repr(named).encode()).hexdigest()


def _contents(values: pa.Array) -> Iterator[Any]:
    """Bytes that depend on the values alone. Arrow's buffers may hold anything under a null."""
    kind = values.type
    yield str(kind).encode()
    if pa.types.is_null(kind):
        yield str(len(values)).encode()
    elif pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind):
        yield from (is_null(values), np.ascontiguousarray(to_numpy(values)))
    elif pa.types.is_temporal(kind) and kind.bit_width in (32, 64):
        yield from _contents(values.view(pa.int32() if kind.bit_width == 32 else pa.int64()))
    elif is_text(values) and not values.null_count:
        edges, content = text_bytes(values.cast(pa.large_string()))
        yield from (np.diff(edges), content)
    else:
        yield repr(values.to_pylist()).encode()
