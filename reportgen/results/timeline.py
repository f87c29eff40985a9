"""The headline dataset over time."""

from typing import Literal

from reportgen.results.checks import Verdict
from reportgen.results.rows import Record, Row

NO_FIGURE = (None, None, None, 0)
"""In a track, for a period that has none."""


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
    # The rows that it took from other periods, since subtracting another breakdown would single them out.
    moved: int = 0
    in_baseline: bool = False
    # It precedes the baseline's `from`, and is shown but not judged.
    is_before_baseline: bool = False
    # A stored run's place in `history`.
    run: int | None = None
    # A stored run that has the data of an earlier one, and so is no further evidence.
    is_repeat: bool = False
    # The as-of date is not past its end; and some of its labels are not due, for that reason or another.
    is_unfinished: bool = False
    awaits_labels: bool = False
    # How many days of equal size its labelled rows amount to, and all its rows.
    days: float = 1.0
    days_of_all: float = 1.0
    # The headline model's scores: the share in each of the baseline's tenths, likeliest positive first.
    tenths: list[float] = []
    # Precision and accuracy, had its prevalence been the baseline's.
    at_baseline_prevalence: dict[str, float] = {}
    # What a stored run's checks came to, or what the checks on periods make of this period.
    verdict: Verdict | None = None

    @property
    def is_shown(self) -> bool:
        return self.state in ("judged", "thin")

    def can_judge(self, needs_labels: bool) -> bool:
        return self.state == "judged" if needs_labels else self.is_shown

    @property
    def is_after_baseline(self) -> bool:
        return not self.in_baseline and not self.is_before_baseline

    @property
    def name(self) -> str:
        return self.key.rpartition("=")[2]


class Track(Record):
    """One figure through the periods, as alarms and findings judge it."""

    # Its figure in the baseline. The key says what is followed, with `slice` None for all the rows.
    baseline: Row
    # By period: the estimate, its limits, and the cases that it rests on.
    figures: list[tuple[float | None, float | None, float | None, float]]
    # Variances beyond that of sampling, each with its degrees of freedom. Blocks are periods, or else weeks.
    between_days: tuple[float, float] = (0, 0)
    between_blocks: tuple[float, float] = (0, 0)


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
    # The period of a lasting step down, before which the default baseline stops.
    step_down: str | None = None
    # The day of the newest row or, of stored runs, of the first that had the newest data.
    newest_day: str | None = None
    # How many days old that may be, unless the spec says.
    max_age: float | None = None
    # The share of a stored run's rows that the one before lacks, where runs are seen to overlap.
    fresh_share: float = 1.0
    # What is followed. Once judged, only the slice that a finding or a failed check names is kept.
    tracks: list[Track] = []
    # Once it has got worse: each slice since then, minus the same slice in the baseline.
    slice_changes: list[Row] = []

    def leading(self, needs_labels: bool = True) -> Period | None:
        """The period to speak of: the newest that can be judged, unless far smaller than the one before."""
        periods = [period for period in self.periods if period.can_judge(needs_labels)]
        sizes = [period.rows * (period.labelled_share or 0 if needs_labels else 1) for period in periods]
        while len(periods) > 1 and 3 * sizes[-1] < sizes[-2]:
            del periods[-1], sizes[-1]
        return periods[-1] if periods else None
