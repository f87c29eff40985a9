"""Everything that a report is drawn from. `results.json` is exactly this, so mind its format."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from pydantic import ConfigDict, Field

from reportgen.results.checks import CheckResult, Verdict
from reportgen.results.conclusions import Finding
from reportgen.results.context import CutInfo, DatasetInfo, Headline, Look, ModelInfo, Settings, ThresholdInfo
from reportgen.results.curves import Confusion, Curves, DecisionCurves, PrevalenceCurves, Series
from reportgen.results.groups import BASELINE, Folds, SliceInfo
from reportgen.results.profiles import InputProfile
from reportgen.results.recalibration import Recalibration
from reportgen.results.rows import ROW_KEYS, Key, Record, Row, by_key, row_values
from reportgen.results.runs import Run, ScoreDistribution
from reportgen.results.segments import Segment, SegmentSearch
from reportgen.results.timeline import Timeline
from reportgen.results.trust import Overlap, SelectiveLabels

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 3


class Results(Record):
    """The evaluation of one spec."""

    # Keys that this release does not use, such as an earlier one's, are kept as they were stored.
    model_config = ConfigDict(extra="allow")

    format: int = FORMAT
    name: str | None
    title: str
    # ISO 8601, in UTC.
    created: str
    # The date that the run stands for, if it was given one.
    as_of: str | None = None
    verdict: Verdict | None
    description: str = ""
    about: dict[str, str] = {}
    task: Literal["binary", "multiclass", "multilabel"]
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
    findings: list[Finding] = Field(default=[], repr=False)
    rows: list[Row] = Field(alias="metrics", repr=False)
    # Their `threshold` is always None. Slices have the charlatan only; multi-class has no contrarian.
    baselines: list[Row] = Field(repr=False)
    # With `deployment_prevalence`: threshold metrics at it, of models and baselines; tp to tn are shares.
    deployment: list[Row] = Field(default=[], repr=False)
    # Accuracy, cost and Brier score minus those of the baseline that `versus` names, with paired intervals.
    leads: list[Row] = Field(default=[], repr=False)
    # Each other dataset minus the first training dataset, which `versus` names.
    gaps: list[Row] = Field(default=[], repr=False)
    # Over a column's slices, which `slice` names: the largest minus the smallest, and smallest over largest.
    slice_gaps: list[Row] = Field(default=[], repr=False)
    slice_ratios: list[Row] = Field(default=[], repr=False)
    # Each slice minus the reference slice, or minus the `rest`.
    slice_differences: list[Row] = Field(default=[], repr=False)
    # Each period minus the `baseline`, and minus the `previous` one.
    changes: list[Row] = Field(default=[], repr=False)
    # With cross-validation: the mean over folds.
    fold_means: list[Row] = Field(default=[], repr=False)
    # For a model that abstains: its figures were every abstention wrong.
    worst_cases: list[Row] = Field(default=[], repr=False)
    timeline: Timeline | None = Field(default=None, repr=False)
    folds: list[Folds] = Field(default=[], repr=False)
    score_distribution: ScoreDistribution | None = Field(default=None, repr=False)
    overlaps: list[Overlap] = Field(default=[], repr=False)
    selective_labels: list[SelectiveLabels] = Field(default=[], repr=False)
    # With `features`: the weak segments, worst first, and where they were looked for.
    segments: list[Segment] = Field(default=[], repr=False)
    segment_search: SegmentSearch | None = Field(default=None, repr=False)
    recalibrations: list[Recalibration] = Field(default=[], repr=False)
    # With `features` and `history`: how they lie in the headline dataset, for later runs.
    input_profile: InputProfile | None = Field(default=None, repr=False)
    # The same by a period's key or a dataset's name, while the findings are made. It is never stored.
    input_profiles: dict[str, InputProfile] = Field(default={}, repr=False, exclude=True)
    cuts: list[CutInfo] = Field(default=[], repr=False)
    curves: list[Curves] = Field(default=[], repr=False)
    decisions: list[DecisionCurves] = Field(default=[], repr=False)
    prevalence_curves: list[PrevalenceCurves] = Field(default=[], repr=False)
    slices: list[SliceInfo] = Field(default=[], repr=False)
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

        frame = pd.DataFrame(map(row_values, self.rows), columns=ROW_KEYS)
        return frame.astype(dict.fromkeys(("value", "lower", "upper", "p_value"), float))

    @cached_property
    def by_key(self) -> Mapping[Key, Row]:
        """The rows of `metrics`, for look-up."""
        return by_key(self.rows)

    @cached_property
    def reported(self) -> Mapping[Key, Row]:
        """The rows that page 1, findings and checks go by: a mean over folds stands in for the pooled row."""
        return (
            {**self.by_key, **{row.key: row for row in self.fold_means}} if self.fold_means else self.by_key
        )

    def period_rows(self) -> dict[tuple[str, str], Row]:
        """The headline model's figures over time, by a period's key, or `baseline`, and the metric."""
        if self.timeline is None:
            return {}
        found = {(BASELINE, row.metric): row for row in self.timeline.baseline}
        if self.timeline.column is None:
            periods = (period for period in self.timeline.periods if period.run is not None)
            return found | {
                (p.key, row.metric): row for p in periods for row in self.history[p.run or 0].metrics
            }
        keys = {period.key for period in self.timeline.periods}
        return found | {
            (row.slice, row.metric): row
            for row in self.rows
            if row.slice in keys and self.headline.is_of(row)
        }

    @property
    def date(self) -> str:
        """The day that the run stands for."""
        return self.as_of or self.created[:10]

    @property
    def headline_dataset(self) -> DatasetInfo:
        return next(info for info in self.datasets if info.name == self.headline.dataset)

    @property
    def headline_cut(self) -> CutInfo | None:
        key = (self.headline.dataset, self.headline.model, self.headline.threshold)
        return next((cut for cut in self.cuts if (cut.dataset, cut.model, cut.threshold) == key), None)

    def confusion_cells(
        self, dataset: str | None = None, model: str | None = None
    ) -> list[tuple[int, int, float]]:
        """Of several classes. Whatever is left out is the headline's."""
        key = (dataset or self.headline.dataset, model or self.headline.model)
        return next((found.cells for found in self.confusions if (found.dataset, found.model) == key), [])

    def headline_sweep(self) -> dict[str, Series]:
        """The headline model's figures at every cut, if it has scores for two classes."""
        key = (self.headline.dataset, self.headline.model, None)
        return next((c.sweep for c in self.curves if (c.dataset, c.model, c.class_name) == key), {})

    def finding(self, id: str) -> Finding | None:
        """The answer to that question, if it applies."""
        return next((finding for finding in self.findings if finding.id == id), None)
