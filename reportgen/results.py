"""Everything that a report is drawn from. `results.json` is exactly this, so mind its format."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1

Verdict = Literal["pass", "fail", "inconclusive"]
WORST_FIRST: tuple[Verdict, ...] = ("fail", "inconclusive", "pass")
Series = list[float | None]
"""Values along a curve; None where undefined."""


class Record(BaseModel):
    model_config = ConfigDict(
        validate_by_name=True, serialize_by_alias=True, allow_inf_nan=False, defer_build=True
    )


class Key(NamedTuple):
    """What identifies a row."""

    metric: str
    dataset: str
    model: str
    threshold: str | None = None
    versus: str | None = None
    slice: str | None = None
    class_name: str | None = None


class Row(Record):
    """One figure. A test's `value` is its p-value. With `versus`, `value` is a difference."""

    dataset: str
    model: str
    versus: str | None = None
    slice: str | None = None
    threshold: str | None = None
    class_name: str | None = Field(default=None, alias="class")
    metric: str
    value: float | None = None
    lower: float | None = None
    upper: float | None = None
    p_value: float | None = None
    method: str | None = None
    note: str | None = None

    @property
    def key(self) -> Key:
        return Key(
            self.metric, self.dataset, self.model, self.threshold, self.versus, self.slice, self.class_name
        )


ROW_KEYS = [field.alias or name for name, field in Row.model_fields.items()]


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
    # In the order of `Results.classes`. Without weights the two are equal.
    class_rows: list[int]
    class_weights: list[float]
    # Column names, and how many clusters there are (estimated to about 1% above 65,535).
    weight: str | None = None
    cluster: str | None = None
    clusters: int | None = None
    sources: list[Source] = []


class ModelInfo(Record):
    name: str
    has_scores: bool
    is_probability: bool = False
    direction: Literal["higher", "lower"] = "higher"
    columns: list[str] = []


class ThresholdInfo(Record):
    """`rule` is the spec's key. `target` is its number, or `objective` the metric it optimises."""

    name: str
    rule: str
    target: float | None = None
    objective: str | None = None
    chosen_on: str | None = None
    at_deployment_prevalence: bool = False


class CutInfo(Record):
    """How one threshold came out for one scored model on one dataset."""

    dataset: str
    model: str
    threshold: str
    # "all" and "none" are rules that no cut expresses; they and "unreachable" have no `cutoff`.
    flags: Literal["by_score", "all", "none", "unreachable"]
    cutoff: float | None = None
    rows_on_cut: int = 0
    # The cut was chosen on these very rows.
    optimistic: bool = False
    # For a min_* rule: whether the estimate here reaches the target.
    target_held: bool | None = None


class Band(Record):
    """Pointwise interval of the ROC curve: sensitivity at each false positive rate."""

    fpr: list[float]
    lower: list[float]
    upper: list[float]


class Histogram(Record):
    """Each class's share by score, in ascending bins that are equally wide on `scale`."""

    scale: Literal["linear", "log"]
    edges: list[float]
    positive: Series
    negative: Series


class Reliability(Record):
    """Up to ten groups of similar probability, lowest first. Rates are weighted; `rows` are not."""

    rows: list[int]
    predicted: list[float]
    observed: list[float]
    lower: list[float]
    upper: list[float]


class Curves(Record):
    """A scored model over all thresholds; with `class_name`, that class against the rest."""

    dataset: str
    model: str
    class_name: str | None = None
    # Exact points from flagging none to flagging all, with the spec's cuts among them: at most a few hundred.
    # Keys: cutoff (None at the two ends), tp, fp, fn, tn, sensitivity, specificity, fpr, precision, npv,
    # accuracy, balanced_accuracy, f1, and cost if the spec has costs. A class has only fpr and sensitivity.
    sweep: dict[str, Series]
    # Where in `sweep` each threshold is.
    cut_positions: dict[str, int] = {}
    band: Band | None = None
    histogram: Histogram | None = None
    reliability: Reliability | None = None
    # For probabilities: how many positives they add up to.
    expected_positives: float | None = None


class DecisionCurves(Record):
    """Net benefit against the risk at which acting is worthwhile. Flagging none is zero throughout."""

    dataset: str
    risk: list[float]
    flag_all: list[float]
    # Probabilities are cut at each risk; any other model keeps its calls at the headline threshold.
    models: dict[str, list[float]]


class PrevalenceCurves(Record):
    """A model's sensitivity and specificity at the headline threshold, carried to other prevalences."""

    dataset: str
    model: str
    threshold: str | None
    # Keys: prevalence (ascending), accuracy, balanced_accuracy, precision, npv, f1, no_information_rate
    # (the charlatan's accuracy), and tp, fp, fn, tn as shares of all cases.
    sweep: dict[str, Series]
    observed_position: int
    deployment_position: int | None = None


class SliceInfo(Record):
    dataset: str
    column: str
    value: str
    rows: int
    class_rows: list[int]
    # For `(small)`: how many values it pools. A pool of one row shows no figures, and no `class_rows`.
    pooled: int = 0

    @property
    def key(self) -> str:
        return f"{self.column}={self.value}"


class SliceTest(Record):
    """Is a slice's balanced accuracy below that of all the other rows? Absent if it cannot be judged."""

    dataset: str
    model: str
    threshold: str | None
    slice: str
    rest: float
    # Two-sided scale, after Holm's adjustment over all the dataset's slices; 1 if the slice is no lower.
    p_value: float
    weaker: bool


class Confusion(Record):
    """A multi-class confusion matrix: (actual, predicted, count) for each cell that is not empty."""

    dataset: str
    model: str
    cells: list[tuple[int, int, float]]


class CheckResult(Record):
    # The row that was judged; for a slice absent from this run, one with no value and a note.
    row: Row
    min: float | None = None
    max: float | None = None
    judge: Literal["interval", "estimate"]
    verdict: Verdict
    optimistic: bool = False
    # If inconclusive: roughly how many rows in all would settle it, were the estimate to hold.
    rows_to_settle: int | None = None


class Headline(Record):
    """What page 1 is about. `threshold` is None if no binary model has scores."""

    dataset: str
    model: str
    threshold: str | None
    metric: str


class Settings(Record):
    at_threshold: Literal["negative", "positive"]
    false_positive_cost: float | None
    false_negative_cost: float | None
    deployment_prevalence: float | None
    min_slice_rows: int
    resamples: int
    confidence: float
    seed: int
    method: Literal["smoothed", "percentile"]


class Look(Record):
    accent: str | None = None
    paper: Literal["a4", "letter"] = "a4"
    # A data: URI, so that stored results draw without the file.
    logo: str | None = None


class Run(Record):
    """One run in a report's history: the headline model's main rows on the headline dataset."""

    created: str
    verdict: Verdict | None
    headline: Headline
    rows: int
    metrics: list[Row]


class Results(Record):
    """The evaluation of one spec."""

    format: int = FORMAT
    name: str | None
    title: str
    # ISO 8601, in UTC.
    created: str
    verdict: Verdict | None
    description: str = ""
    about: dict[str, str] = {}
    task: Literal["binary", "multiclass"]
    # Binary: [negative, positive], where the negative name may stand for all of `negative_classes`.
    classes: list[str]
    negative_classes: list[str] = []
    datasets: list[DatasetInfo]
    models: list[ModelInfo]
    reference: str
    thresholds: list[ThresholdInfo] = []
    headline: Headline
    settings: Settings
    look: Look = Look()
    checks: list[CheckResult] = []
    rows: list[Row] = Field(alias="metrics", repr=False)
    # Their `threshold` is always None. Slices have the charlatan only; multi-class has no contrarian.
    baselines: list[Row] = Field(repr=False)
    # With `deployment_prevalence`: threshold metrics at it, of models and baselines; tp to tn are shares.
    deployment: list[Row] = Field(default=[], repr=False)
    # Accuracy, cost and Brier score minus those of the baseline that `versus` names, with paired intervals.
    leads: list[Row] = Field(default=[], repr=False)
    # Each other dataset minus the first training dataset, which `versus` names.
    gaps: list[Row] = Field(default=[], repr=False)
    cuts: list[CutInfo] = Field(default=[], repr=False)
    curves: list[Curves] = Field(default=[], repr=False)
    decisions: list[DecisionCurves] = Field(default=[], repr=False)
    prevalence_curves: list[PrevalenceCurves] = Field(default=[], repr=False)
    slices: list[SliceInfo] = Field(default=[], repr=False)
    slice_tests: list[SliceTest] = Field(default=[], repr=False)
    confusions: list[Confusion] = Field(default=[], repr=False)
    # With `history`: the distinct runs, oldest first, ending with this one.
    history: list[Run] = Field(default=[], repr=False)
    # The spec as YAML, without comments or folders.
    spec: str = Field(repr=False)
    versions: dict[str, str]

    @property
    def metrics(self) -> "pd.DataFrame":
        """The rows of `metrics.csv`."""
        import pandas as pd

        frame = pd.DataFrame([tuple(vars(row).values()) for row in self.rows], columns=ROW_KEYS)
        return frame.astype(dict.fromkeys(("value", "lower", "upper", "p_value"), float))

    @cached_property
    def by_key(self) -> Mapping[Key, Row]:
        """The rows of `metrics`, for look-up."""
        return {row.key: row for row in self.rows}
