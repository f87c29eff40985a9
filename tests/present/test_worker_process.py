import os
import subprocess
import sys
import time

import psutil
import pytest

from reportgen.present import worker_process
from reportgen.present.worker_process import borrowed

JOBS = """
import os, time
from os import getpid
def warm_up():
    print("noise")
    yield
def shout(text): return text.upper()
def fail(): return 1 / 0
def die(): os._exit(3)
def hang(): time.sleep(600)
"""


@pytest.fixture(autouse=True)
def jobs(tmp_path, monkeypatch):
    (tmp_path / "jobs.py").write_text(JOBS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(worker_process, "_pool", worker_process._Pool())
    yield
    worker_process.close_workers()


def pid_of_next_worker():
    with borrowed("jobs") as worker:
        return worker.submit("getpid").result()


def test_answers_keep_their_order_past_a_failure_and_past_a_full_pipe():
    with borrowed("jobs") as worker:
        first, failed, last = (
            worker.submit("shout", "a" * 10**6),
            worker.submit("fail"),
            worker.submit("shout", "again"),
        )
        assert (first.result(), last.result()) == ("A" * 10**6, "AGAIN")
        with pytest.raises(RuntimeError, match="ZeroDivisionError"):
            failed.result()


def test_a_death_is_an_error_not_a_wait_and_the_next_report_gets_a_new_worker():
    with borrowed("jobs") as worker, pytest.raises(ChildProcessError, match="status 3"):
        worker.submit("die").result()
    assert psutil.pid_exists(pid_of_next_worker())


def test_a_death_under_a_cap_on_address_space_names_the_cap(monkeypatch):
    monkeypatch.setattr("resource.getrlimit", lambda _: (2**34, 2**34))
    with borrowed("jobs") as worker, pytest.raises(ChildProcessError, match="ulimit -v"):
        worker.submit("die").result()


def test_a_worker_serves_the_next_report_but_never_two_at_once():
    first = pid_of_next_worker()
    with pytest.raises(ValueError, match="bad input"), borrowed("jobs"):
        raise ValueError("bad input")
    with borrowed("jobs") as held:
        assert held.submit("getpid").result() == first != pid_of_next_worker()


def test_ctrl_c_ends_a_busy_worker():
    pid, held = pid_of_next_worker(), borrowed("jobs")
    held.__enter__().submit("hang")
    held.__exit__(KeyboardInterrupt, KeyboardInterrupt(), None)
    assert not psutil.pid_exists(pid)


def test_an_idle_worker_is_ended(monkeypatch):
    monkeypatch.setattr(worker_process, "IDLE_SECONDS", 0)
    pid, deadline = pid_of_next_worker(), time.monotonic() + 10
    while psutil.pid_exists(pid) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not psutil.pid_exists(pid)


def unguarded(folder, *lines):
    script = folder / "no_main_guard.py"
    script.write_text(
        "\n".join(["import os", "from reportgen.present.worker_process import borrowed", *lines])
    )
    return subprocess.Popen(
        [sys.executable, "-W", "error::ResourceWarning", script], stdout=subprocess.PIPE, text=True
    )


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_has_workers_of_its_own(tmp_path):
    ask = "with borrowed('jobs') as worker: print(worker.submit('getpid').result(), flush=True)"
    with unguarded(tmp_path, ask, "if os.fork(): os.wait()", ask) as parent:
        before, of_child, after = parent.stdout.read().split()
    assert before == after != of_child


def test_a_busy_worker_ends_when_its_parent_is_killed(tmp_path):
    with unguarded(
        tmp_path,
        "with borrowed('jobs') as worker:",
        "    ready, busy = worker.submit('shout', 'ready'), worker.submit('hang')",
        "    print(ready.result(), flush=True)",
        "    busy.result()",
    ) as parent:
        assert parent.stdout.readline() == "READY\n"
        children = psutil.Process(parent.pid).children()
        parent.kill()
    _, left = psutil.wait_procs(children, timeout=3)
    assert children
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in left)
