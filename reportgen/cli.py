"""The command line: arguments and exit statuses."""

import gc
import io
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reportgen.clock import run_date
from reportgen.problems import InputError, Problem
from reportgen.publish.brief import has_passed
from reportgen.version import VERSION

if TYPE_CHECKING:
    from reportgen.publish.output import Outcome
    from reportgen.terminal import Terminal


class Status(IntEnum):
    PASSED = 0
    CHECK_NOT_PASSED = 1
    NOT_BUILT = 2
    INTERRUPTED = 130


app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    # Plain help: Rich is slow to import, and would read brackets in a mistyped argument as markup.
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

AsOf = Annotated[
    str | None, typer.Option(metavar="DATE", help="The day that the report stands for. Default: today.")
]
Data = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=PATH", help="Today's file for one of the spec's datasets. May be repeated."),
]
Figures = Annotated[
    list[str] | None,
    typer.Option(metavar="FORMAT", help="Also write each chart as svg, png, pdf or json. May be repeated."),
]
Tables = Annotated[
    list[str] | None,
    typer.Option(metavar="FORMAT", help="Also write the tables as docx or tex. May be repeated."),
]
NoPdf = Annotated[bool, typer.Option("--no-pdf", help="Write no PDF, and remove an earlier one.")]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Print only problems and warnings.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Evaluate on Dask: `local`, or a scheduler's address.")
]


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"reportgen {VERSION}")
        raise typer.Exit


@app.callback()
def reportgen(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """HTML and PDF reports that tell the truth about a classifier.

    \b
    Examples:
      reportgen init predictions.csv      write a spec for your file
      reportgen build predictions.yaml    build it into out/predictions/
      reportgen build                     build every spec in specs/

    \b
    Exit status:
      0  built, and every check passed
      1  built, but a check failed or is inconclusive
      2  something could not be built
    """


@app.command()
def build(
    specs: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[SPEC or FOLDER]...", help="Specs, or folders of them. Default: specs/.", readable=False
        ),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the site is written.")] = Path("out"),
    data: Data = None,
    as_of: AsOf = None,
    no_pdf: NoPdf = False,
    figures: Figures = None,
    tables: Tables = None,
    summary: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write what failed and a line for each other report, as Markdown."),
    ] = None,
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the checks as test cases, in JUnit XML.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Also build reports that are up to date.")] = False,
    quiet: Quiet = False,
    scheduler: Scheduler = None,
) -> None:
    """Build each spec's report, and the site's index.

    \b
    Examples:
      reportgen build
      reportgen build fraud.yaml --out public --no-pdf
      reportgen build fraud.yaml --data test=today.parquet --as-of 2026-03-14 --quiet
      reportgen build paper.yaml --figures pdf --tables docx
      reportgen build huge.yaml --scheduler local
    """
    from reportgen import batch
    from reportgen.builder import Builder
    from reportgen.publish.build_inputs import BuildOptions
    from reportgen.publish.index import refresh_index
    from reportgen.publish.output import INDEX

    with _terminal(quiet) as terminal, batch.Job(summary, junit) as job:
        options = BuildOptions.read(figures, tables, as_of, pdf=not no_pdf, force=force, scheduler=scheduler)
        builder = Builder(out, options)
        files, problems = batch.find_specs(specs or [])
        inputs = batch.read_specs(files, batch.parse_data(data or []))
        clashes = batch.name_clashes(inputs, builder.site)
        terminal.problems(problems)
        job.outcomes |= {Path(problem.file or ""): InputError(problem) for problem in problems}

        def attempt(file: Path) -> "Outcome":
            if file in clashes:
                return InputError(clashes[file])
            try:
                return builder.build(inputs[file], partial(terminal.progress, file))
            except Exception as error:
                return error

        # What needs attention is told at once, and the rest after it.
        passed = []
        try:
            for file, outcome in zip(files, batch.side_by_side(attempt, files), strict=True):
                job.outcomes[file] = outcome
                if _status(outcome) == Status.PASSED:
                    passed.append(file)
                else:
                    terminal.outcome(file, outcome)
        except KeyboardInterrupt:
            builder.is_interrupted = True
            raise
        finally:
            for file in passed:
                terminal.outcome(file, job.outcomes[file])
            has_index = refresh_index(builder.site)
        if 0 < len(passed) < len(files):
            terminal.say(f"Did not pass: {', '.join(str(file) for file in files if file not in passed)}")
        if has_index:
            terminal.say(f"Index: {builder.site.folder / INDEX}")
    raise typer.Exit(max(map(_status, job.outcomes.values())))


@app.command()
def validate(
    specs: Annotated[
        list[Path], typer.Argument(metavar="SPEC...", help="Specs, or folders of them.", readable=False)
    ],
    data: Data = None,
    as_of: AsOf = None,
    quiet: Quiet = False,
    scheduler: Scheduler = None,
) -> None:
    """Check specs and their data, and write nothing.

    \b
    Examples:
      reportgen validate fraud.yaml
      reportgen validate specs --data test=today.csv
    """
    from reportgen import batch, pipeline

    with _terminal(quiet) as terminal:
        day = run_date(as_of)
        files, problems = batch.find_specs(specs)
        inputs = batch.read_specs(files, batch.parse_data(data or []))
        clashes = batch.name_clashes(inputs)
        terminal.problems([*problems, *clashes.values()])
        is_valid = not (problems or clashes)
        for file in files:
            try:
                terminal.warn(
                    pipeline.validate(inputs[file], day, scheduler, partial(terminal.progress, file))
                )
            except Exception as error:
                terminal.failure(file, error)
                is_valid = False
            else:
                if file not in clashes:
                    terminal.say(f"{file}: the spec and its data are valid")
    raise typer.Exit(Status.PASSED if is_valid else Status.NOT_BUILT)


@app.command()
def mistakes(
    spec: Annotated[Path, typer.Argument(metavar="SPEC", help="A spec.", readable=False)],
    top: Annotated[int, typer.Option(metavar="N", help="How many rows to print.")] = 50,
    in_slice: Annotated[
        str | None, typer.Option("--slice", metavar="COLUMN=VALUE", help="Only this slice or period.")
    ] = None,
    segment: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this weak segment, by its name or number.")
    ] = None,
    data: Data = None,
    as_of: AsOf = None,
) -> None:
    """Print the most confident mistakes as CSV, worst first.

    They are rows of your data, so they never enter the site.

    \b
    Examples:
      reportgen mistakes fraud.yaml > mistakes.csv
      reportgen mistakes fraud.yaml --top 200 --slice region=west
    """
    from reportgen import batch, pipeline
    from reportgen.publish.mistakes_csv import write_csv

    with _terminal(quiet=True) as terminal:
        inputs = batch.read_specs([spec], batch.parse_data(data or []))[spec]
        rows, warnings = pipeline.mistakes(inputs, run_date(as_of), top, in_slice, segment)
        terminal.warn(warnings)
        with suppress(BrokenPipeError):
            write_csv(rows, sys.stdout)


@app.command()
def init(
    data: Annotated[str | None, typer.Argument(metavar="[DATA]", help="A file of labels and scores.")] = None,
) -> None:
    """Write a commented spec for a data file, or an example.

    It goes in the working directory, and never overwrites a file. What the data leaves open is asked
    on a terminal, and otherwise marked ??? for you to fill in.

    \b
    Examples:
      reportgen init predictions.csv
      reportgen init
    """
    import shlex

    from reportgen.first_spec.starter import write_starter

    with _terminal() as terminal:
        starter = write_starter(data, Path(), terminal.choose if terminal.can_ask else None)
        for line in [*(f"Wrote {path}" for path in starter.paths), *starter.notes]:
            terminal.say(line)
        spec = shlex.quote(str(starter.paths[0]))
        first = f"fill in each ??? in {spec}, then " if starter.has_gaps else ""
        terminal.say(f"Next: {first}reportgen build {spec}")


@app.command()
def render(
    results: Annotated[
        Path, typer.Argument(metavar="RESULTS.json", help="A report's results.json, or a run in its history.")
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Default: the site that holds the file, if one does, or else out."),
    ] = None,
    templates: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Templates that override the built-in ones.")
    ] = None,
    no_pdf: NoPdf = False,
    figures: Figures = None,
    tables: Tables = None,
    quiet: Quiet = False,
) -> None:
    """Draw the pages again from stored results, without the data.

    A report that shows another run is never replaced: the pages then go in NAME-DATE-TIME.

    \b
    Examples:
      reportgen render out/fraud/results.json
      reportgen render history/fraud/00012-2026-03-01.json.gz --out march
    """
    from reportgen.present.renderer import Renderer
    from reportgen.publish.build_inputs import BuildOptions
    from reportgen.publish.index import refresh_index
    from reportgen.publish.output import Site, site_holding

    with _terminal(quiet) as terminal:
        if templates and not templates.is_dir():
            raise InputError(Problem("there is no such folder", "Check --templates.", str(templates)))
        options = BuildOptions.read(figures, tables, pdf=not no_pdf)
        site = Site(out or site_holding(results) or Path("out"))
        terminal.progress(results, "drawing the pages")
        with Renderer(options.pdf) as renderer:
            from reportgen import pipeline

            report = pipeline.redraw(results, site, options, renderer, templates)
        terminal.outcome(results, report)
        refresh_index(site)
    raise typer.Exit(_status(report))


@app.command()
def schema() -> None:
    """Print the spec's JSON Schema, for completion in editors.

    \b
    Example:
      reportgen schema > reportgen.schema.json
    Then begin a spec with:
      # yaml-language-server: $schema=reportgen.schema.json
    """
    from reportgen.spec.schema import json_schema

    print(json.dumps(json_schema(), indent=2))


@contextmanager
def _terminal(quiet: bool = False) -> Iterator["Terminal"]:
    """A terminal, which also reports whatever stops the command."""
    from reportgen.terminal import Terminal

    with Terminal(quiet) as terminal:
        try:
            yield terminal
        except KeyboardInterrupt:
            terminal.complain("Interrupted. Each report is whole, old or new.")
            raise typer.Exit(Status.INTERRUPTED) from None
        except Exception as error:
            terminal.failure("reportgen", error)
            raise typer.Exit(Status.NOT_BUILT) from None


def _status(outcome: "Outcome") -> Status:
    if isinstance(outcome, Exception) or outcome.problems:
        return Status.NOT_BUILT
    return Status.PASSED if has_passed(outcome.brief) else Status.CHECK_NOT_PASSED


def main() -> None:
    """Run the command, and end the process."""
    # Imports make many objects and little garbage; collecting every 700 of them wastes a tenth of a build.
    gc.set_threshold(200_000)
    # Evaluation holds BLAS to one thread anyway, and the others would spin for a while on starting.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A job runner may start the command with its output closed.
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()
    if sys.argv[1:2] in (["build"], ["render"]):
        from reportgen.present.renderer import start_chart_engine

        start_chart_engine()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="reportgen")
    except SystemExit as ending:
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError):
                stream.flush()
        # Everything is written and closed. Unloading the libraries would only take time.
        os._exit(ending.code if isinstance(ending.code, int) else Status.NOT_BUILT)
