"""A process that does one slow-starting job, so that it can warm up while the data is read.

It is a plain subprocess, because multiprocessing would run a calling script a second time.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
import traceback
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from typing import Any

ADDRESS_SPACE = (
    ". Address space is capped here, and the chart engine reserves about 70 GB of it that it never uses. "
    "Lift `ulimit -v`, and cap memory with a cgroup or a container instead"
)


class Helper:
    """Runs `module.work(*arguments)` for each request, after `module.warm_up()`."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # Ctrl-C is for the parent alone, which then closes the helper.
            start_new_session=True,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path)))},
        )
        self._turns = ThreadPoolExecutor(max_workers=1)

    def submit(self, *arguments: object) -> Future[Any]:
        return self._turns.submit(self._ask, arguments)

    def close(self) -> None:
        self._process.kill()
        self._turns.shutdown(cancel_futures=True)
        # Closing the pipes flushes whatever an interrupted request left in them.
        with suppress(BrokenPipeError), self._process:
            pass

    def _ask(self, arguments: tuple[object, ...]) -> Any:
        assert self._process.stdin
        assert self._process.stdout
        try:
            pickle.dump(arguments, self._process.stdin)
            self._process.stdin.flush()
            answer, failure = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            ending = f"{self._module} ended with status {self._process.wait()}"
            raise ChildProcessError(ending + ADDRESS_SPACE * _is_address_space_capped()) from None
        if failure:
            raise RuntimeError(f"{self._module} failed:\n{failure}")
        return answer


def _is_address_space_capped() -> bool:
    if sys.platform == "win32":
        return False
    import resource

    return resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY


def _listen(requests: SimpleQueue[tuple[object, ...]]) -> None:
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
    requests: SimpleQueue[tuple[object, ...]] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    # Layout makes millions of objects; collecting between requests, not during them, is a fifth faster.
    gc.disable()
    with suppress(Exception):  # The first request meets the same failure, and reports it.
        import_module(module).warm_up()
    gc.freeze()
    while True:
        arguments = requests.get()
        reply: tuple[object, str | None]
        try:
            reply = (import_module(module).work(*arguments), None)
        except Exception:
            reply = (None, traceback.format_exc())
        pickle.dump(reply, answers)
        answers.flush()
        gc.collect()


if __name__ == "__main__":
    _serve(sys.argv[1])
