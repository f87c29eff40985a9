"""What was evaluated, and how: the spec's choices with their defaults filled in."""

from typing import Literal

from reportgen.results.rows import Record, Row


class Source(Record):
    """A file that was read: its name without folders, and its hash. A DataFrame has no hash."""

    name: str
    rows: int
    sha256: str | None = None


class DatasetInfo(Record):
    name: str
    role: Literal["train", "validation", "test"]
    # A published table has no rows behind it, and so no curves, slices or sources.
    is_published: bool = False
    rows: int
    dropped: int = 0
    # Rows with weight 0 stand for nobody. They are not counted in `rows`.
    weightless: int = 0
    # Nor are rows whose label is one of `ignore_labels`, or has yet to arrive.
    ignored: int = 0
    pending: int = 0
    # Nor are rows dated after the as-of date. Undated rows are counted, and are in no period.
    future: int = 0
    undated: int = 0
    # The calendar of the times that have a zone. None if all are taken as written.
    zone: str | None = None
    # The dataset whose rows these are a copy of.
    copy_of: str | None = None
    # In the order of `Results.classes`. Without weights the two are equal. With several labels they
    # count the cases that have each label, and do not add up to `rows`.
    class_rows: list[int]
    class_weights: list[float]
    # Column names, and how many clusters there are (estimated to about 1% above 65,535).
    weight: str | None = None
    # With `count`, every number of rows here and elsewhere is of the cases that they stand for.
    count: str | None = None
    cluster: str | None = None
    clusters: int | None = None
    # With weights: how many unweighted cases would tell as much, by class. With several labels, one total.
    effective_rows: list[float] | None = None
    sources: list[Source] = []


class ModelInfo(Record):
    name: str
    has_scores: bool
    is_probability: bool = False
    direction: Literal["higher", "lower"] = "higher"
    columns: list[str] = []
    may_abstain: bool = False
    # For a recalibrated model, the dataset that fitted it.
    fitted_on: str | None = None


class ThresholdInfo(Record):
    """`rule` is the spec's key. `target` is its number, or `objective` the metric it optimises."""

    name: str
    rule: str
    target: float | None = None
    objective: str | None = None
    # For the rule `flagged`: the column of the decisions that were logged.
    column: str | None = None
    chosen_on: str | None = None
    at_deployment_prevalence: bool = False
    # How sure the cut is to meet its target on new data, if the spec asks.
    confidence: float | None = None


class CutInfo(Record):
    """How one threshold came out for one scored model on one dataset."""

    dataset: str
    model: str
    threshold: str
    # With several labels, each has a cut of its own.
    class_name: str | None = None
    # Only "by_score" has a `cutoff`. "all" and "none" are rules that no cut expresses.
    flags: Literal["by_score", "all", "none", "unreachable", "as_logged"]
    cutoff: float | None = None
    rows_on_cut: int = 0
    # The cut was chosen on these very rows.
    optimistic: bool = False
    # For a min_* rule: whether the estimate here reaches the target.
    target_held: bool | None = None


class Headline(Record):
    """What page 1 is about. `threshold` is None if no binary model has scores."""

    dataset: str
    model: str
    threshold: str | None
    metric: str

    def is_of(self, row: Row) -> bool:
        """Whether the row is of this model, dataset and threshold, and of all classes."""
        is_own = row.model == self.model and row.dataset == self.dataset and row.versus is None
        return is_own and row.class_name is None and row.threshold in (None, self.threshold)


class CostColumnInfo(Record):
    """An error that costs a multiple of each row's value in a column."""

    column: str
    times: float


class Settings(Record):
    at_threshold: Literal["negative", "positive"]
    # For a cost that is a column: its mean over the headline dataset's cases of that class.
    false_positive_cost: float | None
    false_negative_cost: float | None
    cost_columns: dict[Literal["false_positive", "false_negative"], CostColumnInfo] = {}
    deployment_prevalence: float | None
    min_slice_rows: int
    resamples: int
    confidence: float
    seed: int
    method: Literal["smoothed", "percentile"]
    max_fpr: float | None = None
    top_k: int | None = None
    # By metric, the least difference that matters to a finding, where the spec states one.
    margins: dict[str, float] = {}
    # The dataset, or the last period, that `time` names as the baseline.
    baseline: str | None = None
    # The first period of the baseline, if `time` names one.
    baseline_from: str | None = None


class Look(Record):
    accent: str | None = None
    paper: Literal["a4", "letter"] = "a4"
    # A data: URI, so that stored results draw without the file.
    logo: str | None = None
    terms: Literal["plain", "formal"] = "plain"
    # The ids of sections to leave out.
    omit: list[str] = []
