"""What the commands print. With no terminal it is the same text, without colour or progress."""

import os
import re
import sys
import threading
import traceback
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Self, TextIO

import typer

from reportgen.problems import InputError, Problem, counted
from reportgen.publish.brief import Brief, Statement, alert_label, concerns, has_passed
from reportgen.publish.output import FIGURE_FILE, FIGURES, INDEX, REPORT_FILES, TABLE_FILES, Outcome, Report

if TYPE_CHECKING:
    from rich.status import Status

# What a terminal would obey, and the marks that would reverse the rest of a line.
CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
COLOURS = {"pass": "green", "fail": "red", "inconclusive": "yellow"}
# A page's sentences set names between isolates, and keep words together with no-break spaces.
SENTENCE_MARKS = str.maketrans("\u00a0", " ", "\u2068\u2069")


class Terminal:
    def __init__(self, quiet: bool = False) -> None:
        self._quiet = quiet
        self._status: Status | None = None
        self._turn = threading.Lock()
        self._shows_progress = not quiet and _is_terminal(sys.stderr)

    def progress(self, subject: object, stage: str) -> None:
        with self._turn:
            if not self._shows_progress:
                return
            from rich.console import Console
            from rich.status import Status
            from rich.text import Text

            text = Text(_line(f"{subject}: {stage}"), no_wrap=True, overflow="ellipsis")
            self._status = self._status or Status(text, console=Console(stderr=True))
            self._status.update(text)
            self._status.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        """Take the progress line away for good, and give the cursor back."""
        with self._turn:
            self._shows_progress = False
            if self._status:
                self._status.stop()

    def say(self, text: str) -> None:
        if not self._quiet:
            self._print(_plain(text), sys.stdout)

    @property
    def can_ask(self) -> bool:
        return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))

    def choose(self, question: str, options: Sequence[str]) -> int | None:
        """The place of the option that the user picks, or None if they pick none."""
        numbers = [str(number) for number in range(1, len(options) + 1)]
        listing = (f"{number:>3}. {option}" for number, option in zip(numbers, options, strict=True))
        self._print("\n".join(map(_line, [question, *listing])), sys.stdout)
        with suppress(EOFError):
            while answer := input("Number, or Enter to leave it open: ").strip():
                if answer in numbers:
                    return numbers.index(answer)
        return None

    def outcome(self, subject: object, outcome: Outcome) -> None:
        """How a build ended. With `quiet`, only what someone should act on, to standard error."""
        if isinstance(outcome, Exception):
            self.failure(subject, outcome)
            if isinstance(outcome, InputError):
                count = counted(len(outcome.problems), "problem")
                self.complain(f"{count}. No report was written for {subject}.\n")
            return
        brief = outcome.brief
        if not self._quiet:
            lines = [*_alerts(brief), *_body(outcome), *_files(outcome)]
            self._print(_indented(_heading(outcome), lines), sys.stdout)
        elif not has_passed(brief) or any(not alert["is_standing"] for alert in brief["alerts"]):
            lines = [*_alerts(brief), *_clues(brief), f"Report: {outcome.folder / INDEX}"]
            self._print(_indented(_heading(outcome), lines), sys.stderr)
        self.warn(outcome.warnings)
        self.problems(outcome.problems)

    def warn(self, warnings: Iterable[str]) -> None:
        for warning in warnings:
            self._print(_plain(f"warning: {warning}\n"), sys.stderr)

    def problems(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            self._print(_plain(f"{problem}\n"), sys.stderr)

    def failure(self, subject: object, error: Exception) -> None:
        """Tracebacks are kept for faults in reportgen itself."""
        if isinstance(error, InputError):
            self.problems(error.problems)
        elif isinstance(error, MemoryError):
            mend = "Free some, or evaluate in parts with --scheduler local."
            self.problems([Problem("there is not enough memory", mend, str(subject))])
        elif isinstance(error, OSError):
            self.problems([Problem(str(error), "", str(subject))])
        else:
            self._print(_plain("".join(traceback.format_exception(error))), sys.stderr)
            mend = "This is a fault in reportgen. Please report it with the lines above."
            self.problems([Problem("could not be built", mend, str(subject))])

    def complain(self, text: str) -> None:
        self._print(_plain(text), sys.stderr)

    def _print(self, text: str, stream: TextIO) -> None:
        with self._turn:
            if self._status:
                self._status.stop()
            # A reader that has gone, as after `| head`, is no reason to leave reports unbuilt.
            with suppress(OSError):
                print(text, file=stream, flush=True)


def _indented(heading: str, lines: Iterable[str]) -> str:
    return "\n  ".join([heading, *(_line(line.translate(SENTENCE_MARKS)) for line in lines if line)]) + "\n"


def _heading(report: Report) -> str:
    brief = report.brief
    as_of = f", as of {brief['as_of']}" if brief["as_of"] else ""
    names = ": ".join(dict.fromkeys([report.folder.name, brief["title"]]))
    title = _style(_line(names + as_of), bold=True)
    if brief["verdict"] is None:
        return f"{title}  (no checks)"
    verdict = _style(brief["verdict"].upper(), fg=COLOURS[brief["verdict"]], bold=True)
    return f"{title}  {verdict} ({brief['tally']})"


def _alerts(brief: Brief) -> list[str]:
    lines = []
    for alert in brief["alerts"]:
        lines.append(f"{alert_label(alert)}: {alert['message']}")
        if alert["note"]:
            lines.append(f"  Note: {' '.join(alert['note'].split())}")
    if brief["more_alerts"]:
        lines.append(f"And {brief['more_alerts']:,} more.")
    return lines


def _clues(brief: Brief) -> list[str]:
    return [f"Clue: {_in_full(clue)}" for clue in brief["clues"]]


def _body(report: Report) -> list[str]:
    """Page 1 after its checks. If one did not pass, without the findings that have nothing to do with it."""
    brief = report.brief
    if not has_passed(brief):
        others = len([concern for concern in concerns(brief) if concern not in brief["clues"]])
        more = f"The report has {counted(others, 'other concern')}." if others else ""
        return [*_clues(brief), brief["scope"], *_figures(brief), more]
    statements = [_in_full(each) if each["is_concern"] else each["statement"] for each in brief["statements"]]
    return [brief["scope"], brief["behaviour"], *_figures(brief), *statements, *brief["closing_lines"]]


def _in_full(statement: Statement) -> str:
    return " ".join(filter(None, [statement["statement"], statement["text"], statement["next_step"]]))


def _figures(brief: Brief) -> list[str]:
    if not brief["figures"]:
        return []
    table = [("", "estimate", f"{brief['confidence']} interval", brief["baseline"].lower())]
    table += [(row["label"], row["value"], row["interval"], row["charlatan"]) for row in brief["figures"]]
    label, value, interval, charlatan = (max(map(len, column)) for column in zip(*table, strict=True))
    return [f"  {a:{label}}  {b:>{value}}  {c:{interval}}  {d:>{charlatan}}".rstrip() for a, b, c, d in table]


def _files(report: Report) -> list[str]:
    if report.results is None:
        return [f"Up to date: {report.folder}"]
    files = report.manifest.files
    lines = [f"Wrote {report.folder / file}" for file in (*REPORT_FILES, *TABLE_FILES) if file in files]
    if figures := [file for file in files if FIGURE_FILE.fullmatch(file)]:
        lines.append(f"Wrote {counted(len(figures), 'file')} in {report.folder / FIGURES}")
    return lines


def _is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def _style(text: str, fg: str | None = None, bold: bool = False) -> str:
    is_coloured = _is_terminal(sys.stdout) and not os.environ.get("NO_COLOR")
    return typer.style(text, fg=fg, bold=bold) if is_coloured else text


def _plain(text: str) -> str:
    return CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def _line(text: str) -> str:
    """One line, so that a name cannot pose as a line of the log."""
    return _plain(text).replace("\n", "\\n")
