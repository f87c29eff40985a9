"""Where work on chunks runs: threads of this process, unless a Dask cluster stands in."""

import gc
import math
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, lru_cache, reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

if TYPE_CHECKING:
    from distributed import Client

T = TypeVar("T")
_OBJECTS_BETWEEN_COLLECTIONS = 200_000

Handle = Any
"""A value that stays where it was computed: here the value itself, on a cluster a future."""

Progress = Callable[[str], None]
"""Is told each stage of the work as it begins."""

Scheduler: TypeAlias = "str | Client | None"
"""A Dask client, a scheduler's address, or "local"."""

BUNDLE = 8
"""Chunks whose pieces travel together. A cluster takes longer over a task than over a small piece."""

MOST_THREADS = 8
MEMBERSHIPS = Path("/proc/self/cgroup")
CGROUPS = Path("/sys/fs/cgroup")


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """Results are very many small objects with no cycles, so searching them for garbage only takes time."""
    usual = gc.get_threshold()
    # Another thread, or the command, may have seen to it already.
    is_ours = 0 < usual[0] < _OBJECTS_BETWEEN_COLLECTIONS
    if is_ours:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        if is_ours:
            gc.set_threshold(*usual)


class Workers:
    """Runs functions over handles. Functions and their other arguments must pickle."""

    is_local = True

    def map(self, function: Callable[..., Any], *columns: Sequence[Any]) -> list[Handle]:
        """Like the built-in. An argument may be a plain value, a handle or a list of handles."""
        threads = min(len(columns[0]), usable_cores(), MOST_THREADS)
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
        for start in range(0, len(columns[0]), MOST_THREADS):
            yield from self.collect(function, *(column[start : start + MOST_THREADS] for column in columns))


def usable_cores() -> int:
    """The cores that this process may run on, or fewer if its container has a quota."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([allowed, *_cpu_quotas()])


@cache
def _cpu_quotas() -> list[int]:
    quotas = []
    for folder in cgroup_folders("cpu"):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            # Without a limit the files are absent, or the quota is "max" or -1.
            with suppress(OSError, ValueError):
                quota, period = map(int, " ".join((folder / name).read_text() for name in names).split())
                if quota > 0:
                    quotas.append(math.ceil(quota / period))
    return quotas


def cgroup_folders(controller: str) -> Iterator[Path]:
    """This process's cgroup and each one around it, in versions 1 and 2. A limit on any of them holds."""
    try:
        memberships = os.fsdecode(MEMBERSHIPS.read_bytes()).splitlines()
    except OSError:
        return
    for membership in memberships:
        _, controllers, path = membership.split(":", 2)
        if not controllers or controller in controllers.split(","):
            # A container may see only its own cgroup, mounted as the root.
            root, inner = CGROUPS / controller if controllers else CGROUPS, Path(path.lstrip("/"))
            yield from (root / part for part in (inner, *inner.parents))


@lru_cache(maxsize=1)
def _thread_pools(imported_modules: int) -> Any:
    """Finding the libraries is slow, so it is done again only after an import."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


class _BlasLimit:
    """BLAS has one setting for the whole process, so it is put back only when the last user leaves."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._limits = ExitStack()
        self._users = 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            # Each user sets it, since another copy of BLAS may have been loaded since the first did.
            self._limits.enter_context(_thread_pools(len(sys.modules)).limit(limits=1, user_api="blas"))
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limits.close()


one_blas_thread = _BlasLimit()
