import subprocess
import sys

import psutil
import pytest

from reportgen.render.helper import Helper

JOBS = """
import os, time
def warm_up(): print("noise")
def work(job):
    mishaps = {"fail": lambda: 1 / 0, "die": lambda: os._exit(3), "hang": lambda: time.sleep(600)}
    return mishaps.get(job, job.upper)()
"""


@pytest.fixture
def helper(tmp_path, monkeypatch):
    (tmp_path / "jobs.py").write_text(JOBS)
    monkeypatch.syspath_prepend(tmp_path)
    started = Helper("jobs")
    yield started
    started.close()


def test_a_failure_is_passed_on_and_the_helper_goes_on(helper):
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        helper.submit("fail").result()
    assert helper.submit("again").result() == "AGAIN"


def test_a_death_is_an_error_not_a_wait(helper):
    with pytest.raises(ChildProcessError, match="status 3"):
        helper.submit("die").result()


def test_a_death_under_a_cap_on_address_space_names_the_cap(helper, monkeypatch):
    monkeypatch.setattr("resource.getrlimit", lambda _: (2**34, 2**34))
    with pytest.raises(ChildProcessError, match="ulimit -v"):
        helper.submit("die").result()


def test_a_busy_helper_ends_when_its_parent_is_killed(tmp_path):
    (tmp_path / "jobs.py").write_text(JOBS)
    script = tmp_path / "no_main_guard.py"
    script.write_text(
        "from reportgen.render.helper import Helper\n"
        "helper = Helper('jobs')\n"
        "ready, busy = helper.submit('ready'), helper.submit('hang')\n"
        "print(ready.result(), flush=True)\n"
        "busy.result()\n"
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE, text=True) as parent:
        assert parent.stdout.readline() == "READY\n"
        children = psutil.Process(parent.pid).children()
        parent.kill()
    _, left = psutil.wait_procs(children, timeout=3)
    assert children
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in left)
