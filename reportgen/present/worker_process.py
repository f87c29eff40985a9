"""A process for a job that is slow to start. It warms up while the data is read, and is then reused.

It is a plain subprocess. `concurrent.futures` would run an unguarded script a second time. loky starts three
processes for one, and they outlive a parent that is killed.
"""

import atexit
import gc
import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import Any

# An idle process holds about 150 MB, which a notebook should get back.
IDLE_SECONDS = 300
ADDRESS_SPACE = (
    ". Address space is capped here, and the chart engine reserves about 70 GB of it that it never uses. "
    "Lift `ulimit -v`, and cap memory with a cgroup or a container instead"
)


class WorkerProcess:
    """Calls a module's functions in turn. Until the first call, it takes the steps of its `warm_up`."""

    def __init__(self, module: str) -> None:
        self.module, self.import_path = module, _import_path()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # Ctrl-C is for the parent alone, which then closes the worker.
            start_new_session=True,
            env={**os.environ, "PYTHONPATH": self.import_path},
        )
        # Requests are sent without waiting for answers, so that the worker is never kept idle.
        self._sending, self._receiving = ThreadPoolExecutor(max_workers=1), ThreadPoolExecutor(max_workers=1)
        self._in_order = threading.Lock()
        self.is_reusable = True

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def submit(self, function: str, *arguments: object) -> Future[Any]:
        # Twice, so that the thread that listens has nothing to import.
        request = pickle.dumps(pickle.dumps((function, arguments)))
        with self._in_order:
            self._sending.submit(self._send, request)
            return self._receiving.submit(self._receive)

    def close(self) -> None:
        self._process.kill()
        for thread in (self._sending, self._receiving):
            thread.shutdown(cancel_futures=True)
        # Closing the pipes flushes whatever an interrupted request left in them.
        with suppress(BrokenPipeError), self._process:
            pass

    def _send(self, request: bytes) -> None:
        """If the process has ended this fails unheard, and `_receive` reports it."""
        assert self._process.stdin
        self._process.stdin.write(request)
        self._process.stdin.flush()

    def _receive(self) -> Any:
        assert self._process.stdout
        try:
            answer, failure = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            ending = f"{self.module} ended with status {self._process.wait()}"
            if _is_address_space_capped():
                ending += ADDRESS_SPACE
            raise ChildProcessError(ending) from None
        if failure:
            raise RuntimeError(f"{self.module} failed:\n{failure}")
        return answer


class _Pool:
    """The workers of this process. Each is lent to one report at a time."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.idle: dict[WorkerProcess, threading.Timer] = {}
        self.lent: set[WorkerProcess] = set()

    def take(self, module: str) -> WorkerProcess:
        path = _import_path()
        with self.lock:
            fit = (one for one in self.idle if (one.module, one.import_path) == (module, path))
            if worker := next((one for one in fit if one.is_alive), None):
                self.idle.pop(worker).cancel()
            worker = worker or WorkerProcess(module)
            self.lent.add(worker)
        return worker

    def give_back(self, worker: WorkerProcess) -> None:
        timer = threading.Timer(IDLE_SECONDS, self._retire, [worker])
        timer.daemon = True
        with self.lock:
            self.lent.discard(worker)
            if is_kept := worker.is_reusable and worker.is_alive:
                self.idle[worker] = timer
        if is_kept:
            timer.start()
        else:
            worker.close()

    def close(self) -> None:
        with self.lock:
            workers, timers = [*self.lent, *self.idle], list(self.idle.values())
            self.lent.clear()
            self.idle.clear()
        for timer in timers:
            timer.cancel()
        for worker in workers:
            worker.close()

    def _retire(self, worker: WorkerProcess) -> None:
        with self.lock:
            is_idle = self.idle.pop(worker, None)
        if is_idle:
            worker.close()


_pool = _Pool()


@contextmanager
def borrowed(module: str) -> Iterator[WorkerProcess]:
    """An idle worker, or else a new one. Ctrl-C ends it; otherwise it stays for the next report."""
    worker = _pool.take(module)
    try:
        yield worker
    except KeyboardInterrupt:
        worker.is_reusable = False
        raise
    finally:
        _pool.give_back(worker)


@atexit.register
def close_workers() -> None:
    """Ends them all, busy or idle. Whoever waits for one gets an error."""
    _pool.close()


def _forget_workers() -> None:
    global _pool
    _pool = _Pool()


if sys.platform != "win32":
    # A forked child that spoke to its parent's workers would get its parent's answers.
    os.register_at_fork(after_in_child=_forget_workers)


def _import_path() -> str:
    return os.pathsep.join(str(Path(folder).absolute()) for folder in sys.path if folder)


def _is_address_space_capped() -> bool:
    if sys.platform == "win32":
        return False
    import resource

    return resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY


def _listen(requests: SimpleQueue[bytes]) -> None:
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        # The pipe closes however the parent ends, even by SIGKILL.
        os._exit(0)


def _serve(module: str) -> None:
    # Libraries print, and that must not reach the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    # Layout makes millions of objects; collecting between requests, not during them, is a fifth faster.
    gc.disable()
    with suppress(Exception):  # The first request meets the same failure, and reports it.
        for _ in import_module(module).warm_up():
            if not requests.empty():
                break
    gc.freeze()
    while True:
        request = requests.get()
        reply: tuple[object, str | None]
        try:
            function, arguments = pickle.loads(request)
            reply = (getattr(import_module(module), function)(*arguments), None)
        except Exception:
            reply = (None, traceback.format_exc())
        pickle.dump(reply, answers)
        answers.flush()
        if requests.empty():
            gc.collect()


if __name__ == "__main__":
    _serve(sys.argv[1])
