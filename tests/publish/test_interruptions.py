"""A kill, Ctrl-C, a full disk or a second build leaves a whole report and no stray process."""

import errno
import itertools
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import reportgen
from reportgen.present import renderer
from reportgen.publish.output import REPORT_FILES, Manifest, Site

# Publishes a report without a PDF, and is killed just before its Nth operation on a file.
KILLED_PUBLISHER = """
import itertools, os, signal, sys
from pathlib import Path
import filelock
from reportgen.publish import output
from reportgen.publish import swap

steps = itertools.count()
def kill(event, arguments):
    if event.startswith(("open", "os.", "shutil.", "ctypes.")) and next(steps) == step:
        os.kill(os.getpid(), signal.SIGKILL)

for step in map(int, sys.stdin):
    if os.fork() == 0:
        sys.addaudithook(kill)
        files = dict.fromkeys({*output.REPORT_FILES, "figures/new.svg"} - {"report.pdf"}, b"new")
        site = output.Site(Path("out"))
        site.publish("fraud", output.Manifest(None, None, {}, site.hashes("fraud", files, ())), files)
        os._exit(0)
    print(os.wait()[1], flush=True)
"""


FILES = [*REPORT_FILES, "figures/old.svg"]


def publish(site, content):
    files = dict.fromkeys(FILES, content)
    site.publish("fraud", Manifest(None, None, {}, site.hashes("fraud", files, ())), files)


def report_files(project):
    return {
        name: content
        for name, content in project.snapshot("out/fraud").items()
        if name in [*FILES, "figures/new.svg"]
    }


def test_a_kill_at_any_step_leaves_the_old_report_or_the_new(project):
    site = Site(project.folder / "out")
    old = dict.fromkeys(FILES, b"old")
    new = dict.fromkeys({*REPORT_FILES, "figures/new.svg"} - {"report.pdf"}, b"new")
    project.write("out/fraud/scans/signed.txt", "mine")
    found = []
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", KILLED_PUBLISHER], **pipes) as publisher:
        for step in itertools.count():
            publish(site, b"old")
            assert not site.has_leftovers
            print(step, file=publisher.stdin, flush=True)
            status = int(publisher.stdout.readline())
            found.append(report_files(project))

            assert found[-1] in (old, new), step
            assert site.is_intact("fraud", site.manifest("fraud"))
            assert project.read("out/fraud/scans/signed.txt") == "mine"
            if status != signal.SIGKILL:
                break

    assert status == 0
    assert min(found.count(old), found.count(new)) > 10


@pytest.mark.parametrize(
    "lacking", ["reportgen.publish.swap._exchange", "reportgen.publish.swap._make_stand_in"]
)
def test_file_systems_that_cannot_swap_folders_still_publish(project, monkeypatch, lacking):
    monkeypatch.setattr(lacking, lambda *arguments: False)
    for content in (b"old", b"new"):
        publish(Site(project.folder / "out"), content)

    assert report_files(project) == dict.fromkeys(FILES, b"new")


@pytest.mark.parametrize("writes_that_fit", range(6))
def test_a_full_disk_leaves_the_old_report(project, drawn, monkeypatch, writes_that_fit):
    project.run("build", "fraud.yaml")
    before = project.snapshot("out")
    project.data(caught=3)
    writes = itertools.count()

    def fsync(descriptor):
        if next(writes) >= writes_that_fit:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    ran = project.run("build", "fraud.yaml")

    assert ran.status == 2
    assert "No space left" in ran.err
    assert project.snapshot("out") == before


def test_builds_at_once_leave_one_whole_report_and_every_run(project, drawn):
    project.spec(more="history: true\n")
    files = [project.data(f"day{caught}.csv", caught) for caught in range(6)]
    with ThreadPoolExecutor(len(files)) as pool:
        list(pool.map(lambda file: reportgen.build("fraud.yaml", data={"test": file}), files))
    report = report_files(project)

    assert report["index.html"] == b"index.html" + report["results.json"]
    assert report["report.pdf"] == b"report.pdf" + report["results.json"]
    runs = sorted(project.folder.glob("history/fraud/0*.json.gz"))
    assert len(runs) == len(files)
    assert reportgen.load("out/fraud/results.json").rows == reportgen.load(runs[-1]).rows


@pytest.fixture
def held_up(project, drawn, monkeypatch):
    """Starts builds in threads, one after another. The first is held up while it draws."""
    is_drawing, may_go_on, draw = threading.Event(), threading.Event(), renderer.Renderer.render

    def render(*arguments, **options):
        if started and not is_drawing.is_set():
            is_drawing.set()
            may_go_on.wait(30)
        return draw(*arguments, **options)

    def start(file):
        started.append(file)
        build = pool.submit(reportgen.build, "fraud.yaml", data={"test": file})
        assert is_drawing.wait(30)
        while len(Site(project.folder / "out").queue("fraud").tickets) < len(started) and not build.done():
            time.sleep(0.005)
        return build

    started, start.release = [], may_go_on.set
    monkeypatch.setattr(renderer.Renderer, "render", render)
    with ThreadPoolExecutor(5) as pool:
        yield start
        may_go_on.set()


def test_the_build_that_began_last_is_the_one_published(project, drawn, held_up):
    # The last of them was built before, and so looks up to date.
    files = [project.data(f"day{caught}.csv", caught) for caught in range(5)]
    reportgen.build("fraud.yaml", data={"test": files[-1]})
    builds = [held_up(file) for file in files]
    held_up.release()
    last = [build.result() for build in builds][-1]

    assert [results.metrics.query("metric == 'tp'").value.item() for results in drawn] == [4, 0, 1, 2, 3, 4]
    assert reportgen.load("out/fraud/results.json") == last


def test_a_later_failure_is_not_hidden_by_an_earlier_build(project, held_up):
    first, second = held_up("fraud.csv"), held_up("absent.csv")
    held_up.release()

    assert (first.exception(), type(second.exception())) == (None, reportgen.InputError)
    assert "1 failed build" in project.read("out/index.html")


def test_a_build_does_not_wait_for_ever(held_up, monkeypatch):
    monkeypatch.setattr("reportgen.publish.disk.LONGEST_WAIT_MINUTES", 0.001)
    held_up("fraud.csv")

    with pytest.raises(reportgen.InputError, match="an earlier build"):
        held_up("fraud.csv").result()


@pytest.mark.parametrize(
    ("number", "specs"), [(signal.SIGINT, 1), (signal.SIGINT, 2), (signal.SIGTERM, 1), (signal.SIGKILL, 1)]
)
def test_a_signal_leaves_the_report_and_no_process(project, drawn, monkeypatch, number, specs):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    project.spec("second.yaml")
    names = ["fraud.yaml", "second.yaml"][:specs]
    project.run("build", *names)
    before = project.snapshot("out")

    with project.start("build", *names, "--force", start_new_session=True) as build:
        while len(helpers := psutil.Process(build.pid).children()) < 2:
            assert build.poll() is None
            time.sleep(0.01)
        time.sleep(0.2)
        # Ctrl-C reaches the whole process group; a kill reaches the command alone.
        (os.killpg if number == signal.SIGINT else os.kill)(build.pid, number)
        _, errors = build.communicate(timeout=60)

    assert build.returncode == (130 if number == signal.SIGINT else -number)
    assert "Traceback" not in errors
    assert {
        name: content for name, content in project.snapshot("out").items() if "/turn-" not in name
    } == before
    assert project.run("build", *names).status == 0
    assert project.snapshot("out") == before
    deadline = time.monotonic() + 30
    while any(map(is_running, helpers)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
