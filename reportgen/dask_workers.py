"""`Workers` on Dask. Handles are futures, so rows stay on the cluster and a lost worker's are made again."""

import logging
import operator
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import partial, reduce
from importlib import import_module
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from dask.base import compute
from dask.delayed import Delayed
from dask.sizeof import sizeof
from distributed import Client, Future, KilledWorker, LocalCluster, get_client
from distributed.comm.core import CommClosedError

from reportgen.columns.block_rows import Parsed
from reportgen.columns.chunk import Chunk
from reportgen.problems import InputError, Problem
from reportgen.version import VERSION
from reportgen.workers import Handle, Scheduler, Workers, usable_cores

T = TypeVar("T")

PATIENCE_SECONDS = 60
FAN_IN = 8

# Dask spills to disk by these sizes, and does not look inside a dataclass.
sizeof.register((Chunk, Parsed), lambda holder: sizeof(vars(holder)))


class _Plain:
    """Hides a value from Dask, which would take tuples for tasks and text for keys."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _hidden(value: Any) -> Any:
    if isinstance(value, Future):
        return value
    return [_hidden(item) for item in value] if type(value) is list else _Plain(value)


def _run(function: Callable[..., T], *arguments: Any) -> T:
    return function(*map(_shown, arguments))


def _shown(value: Any) -> Any:
    if isinstance(value, _Plain):
        return value.value
    return [_shown(item) for item in value] if type(value) is list else value


def _is_delayed(column: Sequence[Any]) -> bool:
    return bool(column) and isinstance(column[0], Delayed)


class ClusterWorkers(Workers):
    is_local = False

    def __init__(self, client: Any) -> None:
        self._client = client

    def map(self, function: Callable[..., Any], *columns: Sequence[Any], priority: int = 0) -> list[Handle]:
        arguments = [self._client.compute(list(c)) if _is_delayed(c) else _hidden(list(c)) for c in columns]
        name = getattr(getattr(function, "func", function), "__name__", "pass").strip("_")
        keys = [f"{name}-{os.urandom(16).hex()}" for _ in columns[0]]
        return (
            self._client.map(partial(_run, function), *arguments, key=keys, priority=priority) if keys else []
        )

    def gather(self, handles: Sequence[Handle]) -> list[Any]:
        has_ended, is_deserted = threading.Event(), threading.Event()
        threading.Thread(target=self._watch, args=(handles, has_ended, is_deserted), daemon=True).start()
        try:
            return self._client.gather(list(handles))
        except KilledWorker:
            message = "Dask workers died again and again on the same task"
            mend = "They most likely ran out of memory: give them more, or split the data into smaller parts."
        except (CancelledError, CommClosedError):
            message, mend = "the Dask scheduler went away, or cancelled the work", "See its log."
            if is_deserted.is_set():
                message = f"the last Dask worker has gone, and no other came in {PATIENCE_SECONDS} seconds"
                mend = "See its log: it may have run out of memory."
        finally:
            has_ended.set()
        raise InputError(Problem(message, mend))

    def _watch(
        self, handles: Sequence[Handle], has_ended: threading.Event, is_deserted: threading.Event
    ) -> None:
        """Cancel the work once no worker is left, since Dask would wait for a new one for ever."""
        last_seen = time.monotonic()
        # A scheduler that has gone cancels the work itself.
        with suppress(OSError, RuntimeError, CancelledError):
            while not has_ended.wait(PATIENCE_SECONDS / 20):
                if self._client.nthreads():
                    last_seen = time.monotonic()
                elif time.monotonic() - last_seen > PATIENCE_SECONDS:
                    is_deserted.set()
                    self._client.cancel(list(handles))
                    return

    def total(self, function: Callable[..., T], add: Callable[[T, T], T], *columns: Sequence[Any]) -> T:
        handles = self.map(function, *columns)
        while len(handles) > 1:
            groups = [handles[start : start + FAN_IN] for start in range(0, len(handles), FAN_IN)]
            # Adding first frees the tallies as fast as they are made.
            handles = self.map(partial(reduce, add), groups, priority=1)
        return self.gather(handles)[0]

    def pick(self, handles: Sequence[Handle], key: Any) -> list[Handle]:
        return self.map(operator.getitem, handles, [key] * len(handles), priority=1)

    def transpose(self, handles: Sequence[Handle], length: int) -> list[list[Handle]]:
        # Dask keeps the order only within one call. Out of order, a list comes back from disk for every item.
        lists = [handle for handle in handles for _ in range(length)]
        items = self.map(operator.getitem, lists, [*range(length)] * len(handles), priority=1)
        return [items[place::length] for place in range(length)]


class ThreadWorkers(Workers):
    """For a Dask DataFrame where there is no cluster."""

    def map(self, function: Callable[..., Any], *columns: Sequence[Any]) -> list[Handle]:
        return super().map(
            function, *(compute(*column) if _is_delayed(column) else column for column in columns)
        )


@contextmanager
def connect(scheduler: Scheduler) -> Iterator[Workers]:
    """None stands for whatever Dask itself would use. A client of the caller's is left open."""
    with ExitStack() as stack:
        client = None
        if scheduler is None:
            with suppress(ValueError):
                client = get_client()
        elif isinstance(scheduler, Client):
            client = scheduler
        else:
            client = stack.enter_context(
                _client(_local_cluster(stack) if scheduler == "local" else scheduler)
            )
        if client is not None:
            _check_workers(client)
        yield ThreadWorkers() if client is None else ClusterWorkers(client)


def _local_cluster(stack: ExitStack) -> Any:
    """One worker in this process, with a thread for each core. What it adds is spilling to disk."""
    cluster = LocalCluster(
        n_workers=1,
        threads_per_worker=usable_cores(),
        processes=False,
        protocol="inproc://",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        local_directory=stack.enter_context(TemporaryDirectory(prefix="reportgen-")),
        silence_logs=logging.ERROR,
    )
    return stack.enter_context(cluster)


def _client(address: Any) -> Any:
    try:
        return Client(address, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        mend = "Give the address that `dask scheduler` prints, such as tcp://HOST:8786, or `local`."
        raise InputError(Problem(f"cannot reach a Dask scheduler at {address!r}: {error}", mend)) from None


def _check_workers(client: Any) -> None:
    def version() -> str:
        try:
            return import_module("reportgen.version").VERSION
        except ImportError:
            return "none"

    if client.status != "running":
        raise InputError(Problem(f"the Dask client is {client.status}", "Give one that is connected."))
    try:
        # An adaptive cluster starts workers only once it has a task.
        found = {client.submit(version, pure=False).result(PATIENCE_SECONDS), *client.run(version).values()}
    except TimeoutError:
        message = f"no Dask worker took a task in {PATIENCE_SECONDS} seconds"
        raise InputError(Problem(message, "Start one with `dask worker ADDRESS`.")) from None
    if others := ", ".join(sorted(found - {VERSION})):
        message = f"the Dask workers' version of reportgen is {others}, and this one is {VERSION}"
        raise InputError(Problem(message, "Install the same version on every worker."))
