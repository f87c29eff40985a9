"""The inputs that moved, each with its largest move and its share of a fall."""

from functools import cached_property

from reportgen.present import numbers
from reportgen.present.section_view import SectionView
from reportgen.present.tables import Cell, Line, line
from reportgen.present.text import name_html
from reportgen.results.conclusions import Finding


class InputsView(SectionView):
    findings = ("inputs_shifted", "mix_changed")

    @property
    def applies(self) -> bool:
        return bool(self.shifts or self.mixes)

    @cached_property
    def shifts(self) -> list[Finding]:
        return self.report.parts("inputs_shifted", "yes")

    @cached_property
    def mixes(self) -> list[Finding]:
        return self.report.parts("mix_changed", "yes")

    @property
    def shift_lines(self) -> list[Line]:
        return [
            line(
                _move(part),
                numbers.value_of("psi", _number(part, "psi")),
                numbers.period(str(since)) if (since := part.details.get("since")) else None,
            )
            for part in self.shifts
        ]

    @property
    def mix_lines(self) -> list[Line]:
        lines = []
        for part in self.mixes:
            share, lower, upper = (f"{_number(part, name):.0%}" for name in ("share", "lower", "upper"))
            lines.append(line(_move(part), Cell(share, f"({lower} to {upper})")))
        return lines


def _number(part: Finding, name: str) -> float:
    return float(part.details[name] or 0)


def _move(part: Finding) -> list[str]:
    shares = (numbers.percent(_number(part, name)) for name in ("before", "after"))
    return [name_html(str(part.details["condition"])), *shares]
