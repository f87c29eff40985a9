"""The verdicts of checks."""

from typing import Literal

from reportgen.results.rows import Record, Row

Verdict = Literal["pass", "fail", "inconclusive"]
WORST_FIRST: tuple[Verdict, ...] = ("fail", "inconclusive", "pass")

Reason = Literal[
    # Of a pass with no figure: the baseline is still being collected, or no label after it is due.
    "collecting",
    "not_due",
    # Of a failure: the latest period would not fail on its own, and does not show that the fault is over.
    "not_over",
    # The same, where the periods rang in an earlier run and would not now.
    "rang_earlier",
    # The others are of an inconclusive check. Its interval holds the bound, or its row's note says why not.
    "too_wide",
    # For a slice over time, these two have the details `periods` and `with_a_figure`.
    "undefined",
    "no_baseline",
    # The detail `is_gone` is for a slice that every run of the baseline had.
    "no_slice",
    "no_period",
    # The data begins too late to hold the baseline that it had. Detail: `first`, its first period.
    "lost_baseline",
    # Details: `age` and `max_age`, in days: of the newest row, or of the newest period that can be judged,
    # for which `labels_after` is allowed too. With `is_small`, as for `no_period`, later ones lack rows.
    "old_data",
    "old_period",
    # The rows with no value in the column break the bound on its gap or ratio. Evidence: `blank`.
    "blank_slice",
    "selective_labels",
    "shared_rows",
]


class CheckResult(Record):
    """One figure against its bounds. A check on `column=*` gives one result for each slice."""

    # The row that was judged, with the interval that decided. If there is none, one with no value.
    row: Row
    min: float | None = None
    max: float | None = None
    judge: Literal["interval", "estimate", "alarm"]
    # The table that the row is from.
    table: str = "metrics"
    verdict: Verdict
    optimistic: bool = False
    # If inconclusive: roughly how many rows in all would settle it, were the estimate to hold.
    rows_to_settle: int | None = None
    # If it did not pass: the key of the period since which it has not.
    since: str | None = None
    # As the spec gives them. A warning changes neither the report's verdict nor the exit status.
    name: str | None = None
    note: str | None = None
    level: Literal["error", "warning"] = "error"
    # The sentences that the page gives, as plain text.
    message: str = ""
    reason: Reason | None = None
    # Of an alarm that fails: `is_gradual`, and `accept_from`, where a baseline without the old rows starts.
    details: dict[str, bool | int | float | str] = {}
    evidence: dict[str, Row] = {}
    # If it did not pass: whether the run or period before had the same verdict. None if there is none.
    is_standing: bool | None = None
    # Of a check over time: the period that the spec names, or `latest`, and the slice that it follows.
    # `row.slice` is then the last period that the figure covers, and `first_period` the first.
    period: str | None = None
    within: str | None = None
    first_period: str | None = None
    # The slices that a gap or ratio leaves out.
    left_out: list[str] = []

    @property
    def id(self) -> str:
        """What names it from run to run, as long as it judges the same figure in the same way."""
        key = self.row.key
        if self.period:
            key = key._replace(slice=f"{self.within or ''}@{self.period}")
        parts = (self.table, *key, repr(self.min), repr(self.max), self.judge)
        return "|".join(str(part or "") for part in parts)

    @property
    def rang_for(self) -> tuple[str, str] | None:
        """Of an alarm that fails until later periods clear it: the first and last period that it shows."""
        is_ringing = self.verdict == "fail" and self.first_period and self.row.slice
        return (str(self.first_period), str(self.row.slice)) if is_ringing else None

    @property
    def is_blocking(self) -> bool:
        """Whether it keeps the report from passing."""
        return self.verdict != "pass" and self.level == "error"
