"""The headline dataset over time."""

from typing import Literal

from reportgen.results.rows import Record, Row


class Period(Record):
    """A period of the time column, or a stored run that stands for one."""

    # The `slice` of its rows, such as `scored_at=2026-03` or `run=2026-03-14`.
    key: str
    # Its first and last day, as ISO 8601.
    start: str
    end: str
    # Labelled or not.
    rows: int
    labelled_share: float | None = None
    # Only a `judged` period counts for findings. A `thin` one has under half its labels. A `small` one would
    # show a person, so its rows are in the period `counted_in`. So are any period's labels, if too few.
    state: Literal["judged", "thin", "small", "empty"] = "judged"
    counted_in: str | None = None
    in_baseline: bool = False
    # A stored run's place in `history`.
    run: int | None = None
    # The data ends within it.
    is_unfinished: bool = False
    # The headline model's scores: the share in each of the baseline's tenths, likeliest positive first.
    tenths: list[float] = []
    # Precision and accuracy, had its prevalence been the baseline's.
    at_baseline_prevalence: dict[str, float] = {}
    # What a stored run's checks came to, or what the checks on periods make of this period.
    verdict: Literal["pass", "fail", "inconclusive"] | None = None

    @property
    def is_shown(self) -> bool:
        return self.state in ("judged", "thin")

    @property
    def name(self) -> str:
        return self.key.rpartition("=")[2]


class Timeline(Record):
    """The headline dataset over time, oldest first."""

    # Both are None where stored runs stand for periods.
    column: str | None = None
    by: Literal["day", "week", "month", "quarter", "year"] | None = None
    periods: list[Period]
    # The dataset that is the baseline, if no periods are.
    baseline_dataset: str | None = None
    # The keys of the newest period with at least half its labels, and of the newest with any rows.
    latest: str | None = None
    newest: str | None = None
    # The headline model in the baseline as a whole, and the share of its scores in each of its tenths.
    baseline: list[Row] = []
    baseline_tenths: list[float] = []
    # Once it has got worse: each slice since then, minus the same slice in the baseline.
    slice_changes: list[Row] = []
