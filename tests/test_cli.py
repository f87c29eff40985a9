"""Commands, options, exit statuses and what is printed."""

import json
import os
import pty
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest

import reportgen
from reportgen.present import renderer
from reportgen.problems import Problem

FILES = {"index.html", "report.pdf", "results.json", "metrics.csv", "summary.md"}


def true_positives(path):
    return reportgen.load(path).metrics.query("metric == 'tp'").value.item()


def test_the_same_inputs_give_the_same_bytes_anywhere(project, tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    project.spec("specs/fraud.yaml", data="../fraud.csv", more="history: true\n")
    copy = shutil.copytree(project.folder, tmp_path / "deeper/copy")
    builds = [
        project.start("build", cwd=folder, env=os.environ | {"PYTHONHASHSEED": seed, "TZ": zone})
        for folder, seed, zone in [(project.folder, "1", "UTC"), (copy, "2", "Asia/Tokyo")]
    ]
    (out, errors), _ = (build.communicate() for build in builds)

    assert [build.returncode for build in builds] == [0, 0]
    assert errors == ""
    assert "\x1b" not in out
    assert all(f"Wrote out/fraud/{name}" in out for name in FILES)
    assert project.snapshot("out/fraud")["report.pdf"].startswith(b"%PDF")
    assert project.snapshot("out") == project.snapshot(copy / "out")


def test_a_terminal_gets_progress_and_a_file_build_never_imports_pandas(project):
    project.write(
        "watch/sitecustomize.py", "import sys\nif '-P' not in sys.orig_argv: sys.modules['pandas'] = None"
    )
    screen, device = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "PYTHONPATH": "watch"}
    with project.start(
        "build", "fraud.yaml", "--no-pdf", stdout=device, stderr=device, env=environment
    ) as build:
        os.close(device)
        shown = b""
        with suppress(OSError):  # Linux ends a terminal's output with an error.
            while piece := os.read(screen, 4096):
                shown += piece
    os.close(screen)

    assert build.returncode == 0
    assert b"fraud.yaml: drawing the pages" in shown
    assert b"87.5%" in shown


@pytest.mark.parametrize(
    ("least", "status", "word"), [(0.2, 0, "PASS"), (0.75, 1, "INCONCLUSIVE"), (0.99, 1, "FAIL")]
)
def test_the_exit_status_follows_the_verdict(project, drawn, least, status, word):
    project.spec(more=f"checks: [{{metric: sensitivity, min: {least}}}]\n")
    ran = project.run("build", "fraud.yaml")

    assert ran.status == status
    assert word in ran.out
    assert {path.name for path in (project.folder / "out/fraud").glob("[!.]*")} == FILES


def test_one_bad_spec_does_not_stop_the_others(project, drawn):
    project.spec("a_bad.yml", more="thresholdz: [0.5]\nchecks: [{metric: sensitivty, min: 0.9}]\n")
    ran = project.run("build", ".", "absent.yaml", "fraud.yaml", "--quiet")

    assert (ran.status, ran.out) == (2, "")
    assert all(text in ran.err for text in ("a_bad.yml:7: ", "a_bad.yml:8: ", "2 problems", "absent.yaml: "))
    assert [results.name for results in drawn] == ["fraud"]


def test_figures_come_and_go_with_the_report_and_the_users_own_stay(project, drawn):
    project.run("build", "fraud.yaml", "--figures", "SVG,png", "--figures", "json")
    assert set(project.snapshot("out/fraud/figures")) == {"roc.svg", "roc.png", "roc.json"}

    project.run("build", "fraud.yaml")
    assert not (project.folder / "out/fraud/figures").exists()

    project.write("out/fraud/figures/roc.pdf", "mine")
    assert project.run("render", "out/fraud/results.json", "--figures", "svg").status == 0
    assert set(project.snapshot("out/fraud/figures")) == {"roc.svg", "roc.pdf"}
    assert project.run("build", "fraud.yaml", "--figures", "pdf").status == 2
    assert project.run("build", "fraud.yaml").status == 0
    assert project.snapshot("out/fraud/figures") == {"roc.pdf": b"mine"}


def test_tables_come_and_go_with_their_option(project, drawn):
    def tables():
        return {path.name for path in project.folder.glob("out/fraud/tables.*")}

    project.run("build", "fraud.yaml")
    assert "Wrote out/fraud/tables.tex" in project.run("build", "fraud.yaml", "--tables", "docx,tex").out
    assert tables() == {"tables.docx", "tables.tex"}

    project.run("render", "out/fraud/results.json", "--tables", "tex")
    assert tables() == {"tables.tex"}


def test_figures_do_not_follow_a_link_out_of_the_report(project, drawn):
    project.run("build", "fraud.yaml")
    (project.folder / "paper").mkdir()
    (project.folder / "out/fraud/figures").symlink_to(project.folder / "paper")

    assert project.run("build", "fraud.yaml", "--figures", "svg").status == 2
    assert project.snapshot("paper") == {}


def test_without_pango_the_html_is_written_and_the_next_build_tries_again(project, drawn, monkeypatch):
    pages = renderer.Pages(
        {"index.html": b"", "summary.md": b""}, [Problem("Pango is missing", "Install it.")]
    )
    monkeypatch.setattr(renderer.Renderer, "render", lambda *arguments, **options: pages)

    for _ in range(2):
        ran = project.run("build", "fraud.yaml")
        assert ran.status == 2
        assert "Pango is missing" in ran.err
    assert (project.folder / "out/fraud/index.html").exists()


def test_data_goes_to_the_specs_that_have_that_dataset(project, drawn):
    project.spec("specs/daily.yaml", data="absent.csv")
    project.write("specs/fixed.yaml", project.read("fraud.yaml").replace("test: ", "march: ../"))
    project.data("day=2.csv", caught=3)

    assert project.run("build", "--data", "test=day=2.csv").status == 0
    assert true_positives("out/daily/results.json") == 3
    assert true_positives("out/fixed/results.json") == 8


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["build"], "no specs/ folder"),
        (["build", "empty"], "no spec in this folder"),
        (["build", "x" * 300], "cannot read the spec"),
        (["build", "fraud.csv"], "fraud.csv:1"),
        (["build", "fraud.yaml", "--data", "fraud.csv"], "NAME=PATH"),
        (["build", "fraud.yaml", "--data", "tset=fraud.csv"], 'Did you mean "test"'),
        (["build", "fraud.yaml", "--data", "test=a.csv", "--data", "test=b.csv"], "twice"),
        (["build", "fraud.yaml", "--out", "fraud.csv"], "cannot write here"),
        (["build", "fraud.yaml", "--as-of", "03/04/2026"], "as in 2026-03-14"),
        (["build", "fraud.yaml", "--as-of", ""], "not a date"),
        (["build", "fraud.yaml", "--figures", "jpg"], '"jpg"'),
        (["build", "--summary", "fraud.yaml"], "only Markdown"),
        (["build", "fraud.yaml", "--tables", "xlsx"], "docx"),
        (["build", "--junit", "fraud.yaml"], "only XML"),
        (["build", "--colour"], "No such option"),
        (["validate", "fraud.yaml", "--data", "test=absent.csv"], "absent.csv"),
        (["render", "absent.json"], "absent.json: cannot be read"),
        (["render", "absent.json", "--templates", "absent"], "no such folder"),
        (["init", "absent.csv"], "absent.csv"),
    ],
)
def test_bad_arguments_are_explained(project, drawn, arguments, message):
    (project.folder / "empty").mkdir()
    ran = project.run(*arguments)

    assert ran.status == 2
    assert message in ran.err


def test_validate_gives_the_problems_that_build_gives(project, drawn):
    project.write("fraud.csv", "outcome,p\nfraud,0.9\nlegit,high\n")
    validated = project.run("validate", "fraud.yaml")

    assert validated.status == 2
    assert validated.err.startswith("fraud.csv:3: ")
    assert not (project.folder / "out").exists()
    assert project.run("build", "fraud.yaml").err.startswith(validated.err)


def test_users_text_stays_text(project, drawn):
    project.spec(title=r'"[red]a[/oops] \e[2J\e]0;x\a \u202eb"')
    ran = project.run("build", "fraud.yaml", "\x1b[31m.yaml")

    assert "[red]a[/oops]" in ran.out
    assert not {"\x1b", "\a", "\u202e"} & set(ran.out + ran.err)


@pytest.mark.parametrize("data", [[], ["predictions.csv"]])
def test_init_says_how_to_build_what_it_wrote(project, drawn, data):
    project.data("predictions.csv")
    last_line = project.run("init", *data).out.splitlines()[-1]

    assert project.run(*last_line.removeprefix("Next: reportgen ").split()).status == 0
    assert len(drawn) == 1


@pytest.mark.parametrize(("key", "status"), [(KeyboardInterrupt, 130), (EOFError, 0)])
def test_a_question_may_be_interrupted_or_left_open(project, monkeypatch, key, status):
    def press(prompt):
        raise key

    project.write("doubtful.csv", "a,b,p\n" + "x,u,0.9\ny,u,0.2\nx,v,0.7\ny,v,0.1\n" * 10)
    monkeypatch.setattr("reportgen.terminal.Terminal.can_ask", True)
    monkeypatch.setattr("builtins.input", press)

    assert project.run("init", "doubtful.csv").status == status
    assert [("???" in path.read_text()) for path in project.folder.glob("doubtful.yaml")] == (
        [] if status else [True]
    )


def test_closed_output_leaves_the_exit_status_as_it_is(project):
    command = f'"{sys.executable}" -m reportgen build fraud.yaml --no-pdf >&- 2>&-'

    assert subprocess.run(["sh", "-c", command], check=False).returncode == 0
    assert "Card fraud" in project.read("out/fraud/index.html")


def test_schema_is_json(project):
    assert "positive_class" in json.loads(project.run("schema").out)["properties"]


@pytest.mark.parametrize(
    "command", [[], ["build"], ["validate"], ["mistakes"], ["init"], ["render"], ["schema"]]
)
def test_help_has_examples(project, command):
    ran = project.run(*command, "--help")

    assert ran.status == 0
    assert "Example" in ran.out


def test_version_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "reportgen", "--version"]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)

    assert ran.stdout == f"reportgen {reportgen.__version__}\n"
    assert not any(name in ran.stderr for name in ("numpy", "pydantic", "jinja2", "ruamel"))


@pytest.mark.parametrize("command", ["build", "validate"])
def test_problems_in_the_spec_and_in_its_data_are_told_together(project, drawn, command):
    project.spec(more="treshold: 0.5\n")
    project.write("fraud.csv", "outcome,p\nfraud,0.9\nlegit,\nlegit,0.1\nlgit,0.2\n")
    ran = project.run(command, "fraud.yaml")

    assert ran.status == 2
    assert [line.split(" ")[0] for line in ran.err.splitlines() if line.startswith("fraud.")] == [
        "fraud.yaml:7:",
        "fraud.csv:3:",
        "fraud.csv:5:",
    ]


def test_a_slip_in_the_spec_is_not_blamed_on_the_rows(project):
    project.spec(more="mising: drop\n")
    project.write("fraud.csv", "outcome,p\nfraud,0.9\nlegit,\n")

    assert "fraud.csv" not in project.run("validate", "fraud.yaml").err
    assert (
        "there is no file absent.csv"
        in project.run("validate", "fraud.yaml", "--data", "test=absent.csv").err
    )


def test_a_data_file_in_place_of_a_spec_leaves_no_failure_on_the_index(project, drawn):
    ran = project.run("build", "fraud.csv")

    assert (ran.status, "reportgen init" in ran.err) == (2, True)
    assert not (project.folder / "out").exists()


def test_a_tilde_that_the_shell_left_is_the_home_folder(project, drawn, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    project.run("build", "fraud.yaml", "--out=~/site")

    assert (tmp_path / "site/fraud/results.json").exists()
