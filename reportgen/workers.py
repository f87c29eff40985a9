"""Where work on chunks runs: threads of this process, unless a Dask cluster stands in."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from typing import Any, TypeVar

T = TypeVar("T")

Handle = Any
"""A value that stays where it was computed: here the value itself, on a cluster a future."""


class Workers:
    """Runs functions over handles. Functions and their other arguments must pickle."""

    is_local = True

    def map(self, function: Callable[..., Any], *columns: Sequence[Any]) -> list[Handle]:
        """Like the built-in. An argument may be a plain value, a handle or a list of handles."""
        threads = min(len(columns[0]), os.cpu_count() or 1, 8)
        if threads <= 1:
            return list(map(function, *columns))
        pool = ThreadPoolExecutor(threads)
        try:
            return list(pool.map(function, *columns))
        finally:
            pool.shutdown(cancel_futures=True)

    def gather(self, handles: Sequence[Handle]) -> list[Any]:
        """Bring small results to the caller. Never rows."""
        return list(handles)

    def collect(self, function: Callable[..., T], *columns: Sequence[Any]) -> list[T]:
        return self.gather(self.map(function, *columns))

    def total(self, function: Callable[..., T], add: Callable[[T, T], T], *columns: Sequence[Any]) -> T:
        """Map, then add up in order, holding few results at a time."""
        return reduce(add, self._in_batches(function, columns))

    def pick(self, handles: Sequence[Handle], key: Any) -> list[Handle]:
        """Item `key` of each handle's value."""
        return [handle[key] for handle in handles]

    def transpose(self, handles: Sequence[Handle], length: int) -> list[list[Handle]]:
        """For lists of that length: all the first items, all the second items, and so on."""
        return [self.pick(handles, index) for index in range(length)]

    def _in_batches(self, function: Callable[..., T], columns: Sequence[Sequence[Any]]) -> Iterable[T]:
        for start in range(0, len(columns[0]), 8):
            yield from self.collect(function, *(column[start : start + 8] for column in columns))
