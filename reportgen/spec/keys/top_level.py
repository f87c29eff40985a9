"""The top-level keys of a spec."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PlainValidator, ValidatorFunctionWrapHandler, WrapValidator

from reportgen.spec import limits
from reportgen.spec.fields import (
    KEYWORD,
    AsNumber,
    Count,
    Day,
    Flag,
    Mistake,
    Name,
    OpenShare,
    Share,
    Text,
    to_flag,
    to_list,
)
from reportgen.spec.keys.checks import Check
from reportgen.spec.keys.datasets import CrossValidation, DatasetAsTyped
from reportgen.spec.keys.groups import CROSS, Breakdown, Slicing, SlicingAsTyped, Time
from reportgen.spec.keys.models import ModelAsTyped
from reportgen.spec.keys.report import Bootstrap, HeadlineChoice, Theme
from reportgen.spec.keys.section import Classes, Names, SpecSection
from reportgen.spec.keys.thresholds import Costs, ThresholdAsTyped


def _read_history(given: Any) -> bool | str:
    if not isinstance(given, str | bool) or given == "" or "\0" in str(given):
        raise Mistake("this must be true, false or a folder", "Write `history: true`.")
    return to_flag(given)


def _read_features(given: Any, as_columns: ValidatorFunctionWrapHandler) -> Any:
    return "all" if isinstance(given, str) and given.strip().lower() == "all" else as_columns(given)


if TYPE_CHECKING:
    Features = list[str] | Literal["all"]
else:
    Features = Annotated[Names, WrapValidator(_read_features, Name | list[Name])]


def _read_fact(given: Any) -> Any:
    is_list_of_texts = isinstance(given, list) and all(isinstance(item, str) for item in given)
    return "; ".join(given) if is_list_of_texts else given or ""


class Spec(SpecSection):
    """One report on one or more classifiers."""

    name: Name | None = None
    """The output folder. By default the spec file's name."""
    title: Annotated[Text, Field(max_length=1000)] | None = None
    """The report's title."""
    description: Text = ""
    """Markdown text for page 1."""
    about: dict[Name, Annotated[Text, BeforeValidator(_read_fact, Text | list[Text])]] = {}
    """Facts for page 1 under any keys, such as Version and Owner."""
    as_of: Day | None = None
    """The day that the report stands for. --as-of overrides it, and the default is today."""
    label: Name | None = None
    """The column of actual classes."""
    multi_label: Flag = False
    """A case may have several labels. `label` is then a column of lists, or a pattern such as "{class}"."""
    class_names: Annotated[dict[Name, Name], Field(max_length=10 * limits.CLASSES)] = {}
    """Names for the values in labels and predictions, such as {0: legit, 1: fraud}."""
    ignore_labels: Classes = []
    """Rows with these labels are left out, and counted on page 1."""
    positive_class: Name | None = None
    """The class that the models look for. Leave it out for a multi-class report."""
    negative_class: Classes = []
    """The class or classes that count as negative."""
    one_vs_rest: Flag = False
    """Count every class but the positive one as negative."""
    classes: Annotated[list[Name], Field(max_length=limits.CLASSES)] = []
    """Multi-class: every class, in the order to show."""
    # Loading gives a spec of published tables {"model": Model()}.
    models: Annotated[dict[Name, ModelAsTyped], Field(max_length=limits.MODELS)] = {}
    """Each model by name. A bare column is short for {score: column}."""
    # Loading fills it in.
    reference: Name | None = None
    """The model that the others are compared with. By default the first."""
    headline: HeadlineChoice = Field(default_factory=HeadlineChoice)
    """What page 1 is about."""
    datasets: Annotated[dict[Name, DatasetAsTyped], Field(max_length=limits.DATASETS)] = {}
    """Each dataset by name. A bare path is short for {path: path}."""
    # Loading makes it [0.5] if none is stated and a binary model has scores. It is empty if none has.
    thresholds: Annotated[
        list[ThresholdAsTyped],
        Field(max_length=limits.THRESHOLDS),
        BeforeValidator(to_list, ThresholdAsTyped | list[ThresholdAsTyped]),
    ] = []
    """Where scores are cut. By default 0.5, for probabilities only."""
    at_threshold: Annotated[Literal["negative", "positive"], KEYWORD] = "negative"
    """What a score exactly on the cut counts as."""
    costs: Costs | None = None
    """What each kind of error costs."""
    deployment_prevalence: OpenShare | None = None
    """The share of positives where the model will be used, if the data's differs."""
    weight: Name | None = None
    """The column of sampling weights."""
    count: Name | None = None
    """The column that says how many cases each row stands for, exactly as if they were written out."""
    cluster: Name | None = None
    """Rows that share a value in this column are resampled together."""
    # Each entry is a list of the columns that it crosses, most often one.
    slices: Annotated[
        list[Breakdown],
        Field(max_length=limits.SLICE_COLUMNS),
        BeforeValidator(to_list, SlicingAsTyped | list[Breakdown]),
    ] = []
    """Columns by whose values the metrics are broken down. A list within the list crosses its columns."""
    features: Features = []
    """The model's inputs, to search for weak segments and to watch; or `all` columns with no other job."""
    time: Time | None = None
    """Gives every metric by period."""
    cross_validation: CrossValidation | None = None
    """Says that the rows are out-of-fold predictions."""
    max_fpr: OpenShare | None = None
    """Gives partial_auc, up to this false positive rate."""
    top_k: Annotated[int, AsNumber(ge=1, le=limits.CLASSES)] | None = None
    """Multi-class: gives top_k_accuracy."""
    margins: dict[Name, Share] = {}
    """By metric, the least difference that matters to a finding."""
    min_slice_rows: Count = 10
    """Smaller slices are pooled as (small), so that none shows one person."""
    missing: Annotated[Literal["refuse", "drop", "pending"], KEYWORD] = "refuse"
    """What to do with rows that lack a label, score, weight or cluster. `pending` awaits their labels."""
    bootstrap: Bootstrap = Field(default_factory=Bootstrap)
    """How intervals are made."""
    checks: Annotated[
        list[Check], Field(max_length=limits.CHECKS), BeforeValidator(to_list, Check | list[Check])
    ] = []
    """Bounds that decide the verdict and the exit status."""
    history: Annotated[bool | str, PlainValidator(_read_history, bool | str)] = False
    """Keep each run's results, in history/NAME beside the spec or, given a folder, in FOLDER/NAME."""
    archive: Annotated[int, AsNumber(ge=0, le=limits.PERIODS)] = 0
    """With `history`: how many earlier runs keep a page."""
    theme: Theme = Field(default_factory=Theme)
    """The look of the report."""

    @property
    def slice_columns(self) -> dict[str, Slicing]:
        """Every column that is sliced by, alone or in a cross."""
        return {slicing.column: slicing for breakdown in self.slices for slicing in breakdown}

    @property
    def slicings(self) -> dict[str, list[str]]:
        """The columns of each breakdown, by its name: `region`, or `race & sex` for a cross."""
        crossed = [[slicing.column for slicing in breakdown] for breakdown in self.slices]
        return {CROSS.join(columns): columns for columns in crossed}

    @property
    def time_column(self) -> str | None:
        return self.time.column if self.time else None

    @property
    def has_timeline(self) -> bool:
        """Whether there are periods to follow, or stored runs in their place."""
        return bool(self.time_column or self.history)

    @property
    def is_multiclass(self) -> bool:
        if self.multi_label:
            return False
        return self.positive_class is None and any(d.counts is None for d in self.datasets.values())

    @property
    def named_classes(self) -> list[str]:
        """Every class that the spec spells out; for multi-class, in the order to show."""
        scored = [name for model in self.models.values() for name in model.scored_classes]
        return [*filter(None, [self.positive_class]), *self.negative_class, *self.classes, *scored]
