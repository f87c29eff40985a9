"""What is wrong with a user's input, where, and how to mend it."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """One fault. `line` is the line that an editor shows, or a sheet's row."""

    message: str
    mend: str = ""
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part is not None)
        heading = f"{place}: {self.message}" if place else self.message
        return f"{heading}\n  {self.mend}" if self.mend else heading


class InputError(ValueError):
    """A spec, a data file or the machine's set-up must be mended before a report can be made."""

    def __init__(self, problems: Problem | Iterable[Problem]) -> None:
        self.problems = [problems] if isinstance(problems, Problem) else list(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.problems))


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
