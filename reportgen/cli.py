"""The command line."""

import sys
from pathlib import Path

import typer

from reportgen import pipeline
from reportgen.problems import InputError

app = typer.Typer(pretty_exceptions_enable=False)


@app.command()
def build(
    specs: list[Path], out: Path = Path("out"), pdf: bool = True, force: bool = False, scheduler: str = ""
) -> None:
    status = 0
    for spec in specs:
        try:
            results = pipeline.build(spec, out, None, pdf, scheduler)
            status = max(status, int(results.verdict in ("fail", "inconclusive")))
        except InputError as error:
            print(error, file=sys.stderr)
            status = 2
    raise typer.Exit(status)


@app.callback()
def options() -> None:
    """Reports that tell the truth about a classifier."""


def main() -> None:
    app()
