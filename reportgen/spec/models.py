"""The keys of a spec, with every shorthand written out."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Model(Section):
    """Exactly one of score, prediction and scores; none for the model of published tables."""

    score: str | None = None
    prediction: str | None = None
    scores: dict[str, str] | None = None
    direction: Literal["higher", "lower"] = "higher"
    probability: bool | None = None


class Table(Section):
    tp: int
    fp: int
    fn: int
    tn: int


class Dataset(Section):
    path: str | None = None
    counts: Table | None = None
    role: Literal["train", "validation", "test"] = "test"
    label: str | None = None
    weight: str | None = None
    cluster: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    join: list[str] = []
    key: str | None = None


Rule = Literal[
    "value", "min_sensitivity", "min_specificity", "min_precision", "top", "top_share", "maximize", "minimize"
]


class Threshold(Section):
    name: str
    value: float | dict[str, float] | None = None
    min_sensitivity: float | None = None
    min_specificity: float | None = None
    min_precision: float | None = None
    top: int | None = None
    top_share: float | None = None
    maximize: Literal["youden_j", "f1", "mcc", "balanced_accuracy"] | None = None
    minimize: Literal["cost"] | None = None
    chosen_on: str | None = None

    @property
    def rule(self) -> Rule:
        """The one key that says how the cut is found."""
        rules: tuple[Rule, ...] = Rule.__args__  # type: ignore[attr-defined]
        return next(rule for rule in rules if getattr(self, rule) is not None)


class Costs(Section):
    false_positive: float
    false_negative: float


class Bootstrap(Section):
    resamples: int = 2000
    confidence: float = 0.95
    seed: int = 0
    method: Literal["smoothed", "percentile"] = "smoothed"


class Headline(Section):
    """Loading fills in every key; `threshold` stays None only if no binary model has scores."""

    model: str | None = None
    dataset: str | None = None
    threshold: str | None = None
    metric: str | None = None


class Check(Section):
    """Loading turns other names into metric ids and fills in dataset, model and threshold.

    `threshold` is then exactly that of the row to be judged, so None where the row has none.
    """

    metric: str
    dataset: str | None = None
    model: str | None = None
    versus: str | None = None
    threshold: str | None = None
    slice: str | None = None
    class_name: str | None = Field(None, alias="class")
    min: float | None = None
    max: float | None = None
    judge: Literal["interval", "estimate"] = "interval"
    allow_optimistic: bool = False


class Theme(Section):
    logo: str | None = None
    accent: str | None = None
    paper: Literal["a4", "letter"] = "a4"
    templates: str | None = None


class Spec(Section):
    """Loading fills in `reference`, and `models` and `thresholds` as the comments say."""

    name: str | None = None
    title: str | None = None
    description: str = ""
    about: dict[str, str] = {}
    label: str | None = None
    positive_class: str | None = None
    negative_class: list[str] = []
    one_vs_rest: bool = False
    classes: list[str] = []
    # A spec of published tables gets {"model": Model()}.
    models: dict[str, Model] = {}
    reference: str | None = None
    headline: Headline = Headline()
    datasets: dict[str, Dataset] = {}
    # [0.5] if none is stated and a binary model has scores; empty if none has.
    thresholds: list[Threshold] = []
    at_threshold: Literal["negative", "positive"] = "negative"
    costs: Costs | None = None
    deployment_prevalence: float | None = None
    weight: str | None = None
    cluster: str | None = None
    slices: list[str] = []
    min_slice_rows: int = 10
    missing: Literal["refuse", "drop"] = "refuse"
    bootstrap: Bootstrap = Bootstrap()
    checks: list[Check] = []
    history: bool | str = False
    theme: Theme = Theme()

    @property
    def is_multiclass(self) -> bool:
        return self.positive_class is None and any(d.counts is None for d in self.datasets.values())
