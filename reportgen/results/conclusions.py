"""What is concluded from the figures: findings."""

from typing import Literal

from reportgen.results.rows import Record, Row

Answer = Literal["yes", "no", "not_established"]
Severity = Literal["concern", "note", "none"]
GRAVEST_FIRST: tuple[Severity, ...] = ("concern", "note", "none")
BIASED_LABELS = "biased_labels"
"""The reason of a finding that cannot be trusted either way, since only some kinds of case get a label."""


class Finding(Record):
    """The answer to one question. The function that decides it says what its other fields hold."""

    id: str
    # Yes: established, allowing for the number of looks, and large enough to matter. No: that is ruled out.
    answer: Answer
    # A concern is bad news, and a note is worth saying but is not. Nothing else decides that.
    severity: Severity = "none"
    subjects: list[str] = []
    # A code for what lies behind the answer, such as `tiny` for an effect that is real but does not matter.
    reason: str | None = None
    # The figures that it rests on, by the part that each plays.
    evidence: dict[str, Row] = {}
    details: dict[str, bool | int | float | str | None] = {}
    # The same question of each column, slice, model or metric, and side questions: most pressing first.
    parts: list["Finding"] = []
