"""Fixtures for testing through the command and the API."""

import signal
import subprocess
import sys
from typing import NamedTuple

import pytest
from typer.testing import CliRunner

from reportgen.cli import app
from reportgen.present import renderer

SPEC = """\
title: {title}
label: outcome
positive_class: fraud
models: {{detector: p}}
datasets: {{test: {data}}}
bootstrap: {{resamples: 200}}
"""


class Ran(NamedTuple):
    status: int
    out: str
    err: str


class Project:
    """A folder with specs and data in it, which is the working directory."""

    def __init__(self, folder):
        self.folder = folder

    def data(self, name="fraud.csv", caught=8):
        """10 frauds, of which a cut at 0.5 finds `caught`, and 30 others, of which it flags 3."""
        rows = ["fraud,0.9"] * caught + ["fraud,0.2"] * (10 - caught) + ["legit,0.7"] * 3 + ["legit,0.1"] * 27
        return self.write(name, "\n".join(["outcome,p", *rows, ""]))

    def spec(self, name="fraud.yaml", more="", title="Card fraud", data="fraud.csv"):
        return self.write(name, SPEC.format(title=title, data=data) + more)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def snapshot(self, name):
        """The content of every file under a folder."""
        root = self.folder / name
        return {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}

    def run(self, *arguments):
        """The command, in this process."""
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert "Traceback" not in result.stderr, result.stderr
        return Ran(result.exit_code, result.stdout, result.stderr)

    def start(self, *arguments, **options):
        """The command, in a process of its own."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        # Tests started in the background ignore Ctrl-C, and their children would too.
        pipes["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        return subprocess.Popen([sys.executable, "-m", "reportgen", *arguments], **(pipes | options))


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A project that holds fraud.yaml and fraud.csv."""
    made = Project(tmp_path / "project")
    made.data()
    made.spec()
    monkeypatch.chdir(made.folder)
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)
    return made


@pytest.fixture
def drawn(monkeypatch):
    """Stands in for the slow drawing of pages, and lists the results that were drawn."""
    record = []

    class QuickRenderer:
        def __init__(self, pdf):
            self.names = ["index.html", "summary.md", *(["report.pdf"] if pdf else [])]

        def __enter__(self):
            return self

        def __exit__(self, *exception):
            pass

        def render(self, results, templates=None, attachments=None, figures=(), tables=(), meanwhile=None):
            record.append(results)
            names = [*self.names, *(f"figures/roc.{ending}" for ending in figures)]
            names += [f"tables.{ending}" for ending in tables]
            return renderer.Pages({name: name.encode() + attachments["results.json"] for name in names})

        def screen_page(self, results, templates=None):
            record.append(results)
            return results.model_dump_json().encode()

    monkeypatch.setattr(renderer, "Renderer", QuickRenderer)
    return record
