"""A report in brief, which the terminal, the index and `--summary` all print.

It is kept in the report's manifest, so that none of them has to open the results. Its sentences mark names
as `present.text` describes.
"""

from typing import TYPE_CHECKING, TypedDict

if TYPE_CHECKING:
    from reportgen.results.checks import Verdict


class Alert(TypedDict):
    """A check that did not pass, or the worst of one check's slices."""

    verdict: "Verdict"
    is_warning: bool
    # None if there is no earlier run or period to tell by.
    is_standing: bool | None
    message: str
    note: str | None


class Statement(TypedDict):
    """A finding that is a concern or a note."""

    is_concern: bool
    statement: str
    text: str
    next_step: str


class Figure(TypedDict):
    label: str
    value: str
    interval: str
    charlatan: str


class Trend(TypedDict):
    """The headline metric over time."""

    label: str
    unit: str
    since: str
    first: str
    last: str
    # (estimate, lower, upper), scaled from 0 to 1.
    points: list[list[float]]


class Brief(TypedDict):
    """In the order of page 1."""

    title: str
    created: str
    as_of: str | None
    verdict: "Verdict | None"
    tally: str
    alerts: list[Alert]
    more_alerts: int
    # The statements that bear on the alerts, best first.
    clues: list[Statement]
    scope: str
    behaviour: str
    figures: list[Figure]
    # The headings of the figures' last two columns.
    confidence: str
    baseline: str
    trend: Trend | None
    statements: list[Statement]
    # What is fine, and what cannot be told.
    closing_lines: list[str]


def has_passed(brief: Brief) -> bool:
    """Whether it leaves the exit status at 0, as a report without checks does too."""
    return brief["verdict"] in (None, "pass")


def concerns(brief: Brief) -> list[Statement]:
    return [statement for statement in brief["statements"] if statement["is_concern"]]


def alert_label(alert: Alert) -> str:
    """Such as `Failed (new)` or `Warning (standing)`."""
    label = "Failed" if alert["verdict"] == "fail" else "Inconclusive"
    if alert["is_warning"]:
        label = "Warning"
    if alert["is_standing"] is None:
        return label
    return f"{label} ({'standing' if alert['is_standing'] else 'new'})"
