"""The verdicts of checks."""

from typing import Literal

from reportgen.results.rows import Record, Row

Verdict = Literal["pass", "fail", "inconclusive"]
WORST_FIRST: tuple[Verdict, ...] = ("fail", "inconclusive", "pass")


class CheckResult(Record):
    # The row that was judged; for a slice absent from this run, one with no value and a note.
    row: Row
    min: float | None = None
    max: float | None = None
    judge: Literal["interval", "estimate", "alarm"]
    # The table that the row is from. A check on `column=*` gives one result for each slice.
    table: str = "metrics"
    verdict: Verdict
    optimistic: bool = False
    # If inconclusive: roughly how many rows in all would settle it, were the estimate to hold.
    rows_to_settle: int | None = None
    # If it did not pass: the key of the period since which it has not, without a break.
    since: str | None = None

    @property
    def id(self) -> str:
        """What names it from run to run, as long as it judges the same figure by the same bounds."""
        return "|".join(
            str(part or "") for part in (self.table, *self.row.key, repr(self.min), repr(self.max))
        )
