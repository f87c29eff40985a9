"""A spec before it is checked: nested dicts, lists and text, and the line of each."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reportgen.problems import InputError, Problem
from reportgen.spec import limits
from reportgen.spec.names import printable

Location = tuple[str | int, ...]

GAP = "???"
"""Starts a value that `init` could not tell."""


def path_from(base: Path, written: str | os.PathLike[str]) -> Path:
    # Path.expanduser would raise on a file whose name merely starts with a tilde.
    return base / os.path.expanduser(written)  # noqa: PTH111


def shown_path(path: Path) -> str:
    """A path as the user would type it from the working directory."""
    whole, here = Path(os.path.normpath(path.absolute())), Path.cwd()
    if whole.is_relative_to(here):
        return printable(whole.relative_to(here), 500)
    return printable(os.path.normpath(path), 500)


@dataclass
class Document:
    """Every scalar in `content` is text or None, whether it came from YAML or from Python."""

    content: dict[str, Any]
    file: Path | None = None
    lines: dict[Location, int] = field(default_factory=dict)

    def problem(self, location: Location, message: str, mend: str = "") -> Problem:
        file = shown_path(self.file) if self.file else None
        return Problem(
            f"{_dotted(location)}: {message}" if location else message, mend, file, self._line(location)
        )

    def gaps(self) -> Iterator[Problem]:
        """A problem for each value that is still a question."""
        for location, text in _texts_in(self.content, ()):
            # A glob such as ???.csv is no gap.
            if text.partition(" ")[0] == GAP and location[0] not in ("title", "description", "about"):
                message = f"this is still to be filled in. {printable(text.removeprefix(GAP).strip())}"
                yield self.problem(
                    location, message.strip(), f"Put the answer in place of the text from {GAP} on."
                )

    def cite(self, location: Location) -> str:
        """How a message about the data refers to this place in the spec."""
        return f"{shown_path(self.file)}:{self._line(location)}" if self.file else f"`{_dotted(location)}`"

    def _line(self, location: Location) -> int | None:
        """The line of `location`, or of the nearest thing around it that was written."""
        around = (location[:length] for length in range(len(location), -1, -1))
        return next((self.lines[place] for place in around if place in self.lines), None)


def _texts_in(value: Any, location: Location) -> Iterator[tuple[Location, str]]:
    if isinstance(value, str):
        yield location, value
    elif isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts_in(item, (*location, step))


def _dotted(location: Location) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{printable(step, 60)}" for step in location)
    return "".join(steps).removeprefix(".")


class SizeGuard:
    """Stops a spec that nests too deeply, or grows too large once its aliases are written out."""

    def __init__(self, file: str | None = None) -> None:
        self._file = file
        self._values = self._characters = 0

    def spend(self, depth: int, text: str = "", line: int | None = None) -> None:
        self._values += 1
        self._characters += len(text)
        if depth > limits.SPEC_DEPTH:
            excess = f"nests deeper than the limit of {limits.SPEC_DEPTH} levels"
        elif self._values > limits.SPEC_VALUES:
            excess = f"holds more than the limit of {limits.SPEC_VALUES:,} values, counting aliases in full"
        elif self._characters > limits.SPEC_BYTES:
            excess = (
                f"holds more than the limit of {limits.SPEC_BYTES:,} characters, counting aliases in full"
            )
        else:
            return
        mend = "A spec names files and columns; the data itself belongs in those files."
        raise InputError(Problem(f"the spec {excess}", mend, self._file, line))

    def typed(self, value: Any, depth: int = 0, line: int | None = None) -> Any:
        """A copy in which every scalar is text, so that a dict follows the same rules as a file."""
        self.spend(depth, value if isinstance(value, str) else "", line)
        if isinstance(value, Mapping):
            return {self.typed(str(k), depth, line): self.typed(v, depth + 1, line) for k, v in value.items()}
        if isinstance(value, set | frozenset):
            value = sorted(value, key=str)
        if isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) == 1:
            return [self.typed(item, depth + 1, line) for item in value]
        return None if value is None else whole_text(str(value))


def whole_text(text: str) -> str:
    """Text that can be saved: escapes such as JSON's may leave a character in halves."""
    if re.search("[\ud800-\udfff]", text):
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text
