"""The keys of a spec, with every shorthand written out. Their docstrings are an editor's help texts."""

import itertools
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from reportgen.spec import limits
from reportgen.spec.fields import (
    KEYWORD,
    AsNumber,
    Colour,
    Cost,
    Count,
    DataPath,
    Day,
    Days,
    Encoding,
    Flag,
    Mistake,
    Name,
    Number,
    OpenShare,
    PathText,
    Secret,
    Share,
    Text,
    Zone,
    to_flag,
    to_list,
    to_number,
)
from reportgen.spec.names import tidy


class SpecSection(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _skip_empty_keys(cls, given: Any) -> Any:
        """A key with nothing after it is as good as absent."""
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if value is not None or key not in cls.key_names()}

    @classmethod
    def key_names(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]


def _short_for(key: str) -> Any:
    return lambda given: {key: given} if isinstance(given, str) else given


def _plain_or_section(plain: Any, section: type[SpecSection]) -> Any:
    """Reads `key: value` pairs as the section. A union would report each fault once for either form."""

    def read(given: Any, as_plain: ValidatorFunctionWrapHandler) -> Any:
        return section.model_validate(given) if isinstance(given, dict) else as_plain(given)

    return WrapValidator(read, plain | section)


Names = Annotated[list[Name], BeforeValidator(to_list, Name | list[Name])]
Classes = Annotated[Names, Field(max_length=limits.CLASSES)]
DecimalMark = Annotated[Literal["point", "comma"], KEYWORD]

CLASS_FIELD = "{class}"
"""Where the class stands in a pattern for columns' names."""


def _read_class_columns(given: Any, as_mapping: ValidatorFunctionWrapHandler) -> Any:
    if isinstance(given, list):
        mend = 'Write {class: column, ...}, or a pattern in quotes, such as "p_{class}".'
        raise Mistake("a list does not say which class each column is for", mend)
    if not isinstance(given, str):
        return as_mapping(given)
    if not tidy(given) or len(given) > limits.NAME_LENGTH or given.count(CLASS_FIELD) > 1:
        raise Mistake("this is no column or pattern", 'Name a column of lists, or write "p_{class}".')
    return given


_ByClass = Annotated[dict[Name, Name], Field(max_length=limits.CLASSES)]
if TYPE_CHECKING:
    ClassColumns = dict[str, str] | str
else:
    # A union would report each fault twice, once for either form.
    ClassColumns = Annotated[_ByClass, WrapValidator(_read_class_columns, str | _ByClass)]


class Model(SpecSection):
    """A model's output: one of score, logit, scores, logits, prediction and recalibrate."""

    score: Name | None = None
    """The column of scores, where higher means positive."""
    logit: Name | None = None
    """The column of log-odds of the positive class."""
    # Reading the data turns a pattern into a mapping.
    scores: ClassColumns | None = None
    """Each class's column of scores, a pattern such as "p_{class}", or one column of lists."""
    logits: ClassColumns | None = None
    """As `scores`, for values that a softmax turns into probabilities."""
    # Loading fills it in.
    order: Classes = []
    """For a column of lists: the class of each item. By default `classes`."""
    prediction: Name | None = None
    """The column of predicted classes."""
    # Loading drops it from a multi-class spec, where it gives no class's score in every row.
    confidence: Name | None = None
    """With `prediction`: the column of the predicted class's probability."""
    abstain: Names = []
    """With `prediction`: the answers that mean no answer. The model is judged on the other rows."""
    direction: Annotated[Literal["higher", "lower"], KEYWORD] = "higher"
    """Which scores mean positive."""
    probability: Flag | None = None
    """Whether the scores are probabilities. By default they are if all lie from 0 to 1."""
    recalibrate: Name | None = None
    """Another model, whose scores this one gives with a new intercept and slope."""
    fitted_on: Name | None = None
    """With `recalibrate`: the dataset on which the two numbers are fitted."""

    @property
    def class_columns(self) -> dict[str, str] | str | None:
        return self.scores or self.logits

    @property
    def class_key(self) -> str:
        """The key under which `class_columns` were written."""
        return "logits" if self.logits else "scores"

    @property
    def pattern(self) -> str | None:
        written = self.class_columns
        return written if isinstance(written, str) and CLASS_FIELD in written else None

    @property
    def list_column(self) -> str | None:
        return self.class_columns if isinstance(self.class_columns, str) and not self.pattern else None

    @property
    def scored_classes(self) -> list[str]:
        """The class of each column, or of each item of its lists."""
        return list(self.class_columns) if isinstance(self.class_columns, dict) else self.order

    @property
    def has_logits(self) -> bool:
        return bool(self.logit or self.logits)

    @property
    def score_columns(self) -> list[str]:
        """The columns that its scores come from. Empty if it has none."""
        if isinstance(self.class_columns, dict):
            return list(self.class_columns.values())
        return list(
            filter(None, [self.score, self.logit, self.confidence, self.class_columns, self.recalibrate])
        )


class PublishedTable(SpecSection):
    """A published confusion matrix."""

    tp: Count
    """Positive cases called positive."""
    fp: Count
    """Negative cases called positive."""
    fn: Count
    """Positive cases called negative."""
    tn: Count
    """Negative cases called negative."""


class Joined(SpecSection):
    """A file with further columns for a dataset's rows."""

    path: DataPath
    """A file, a glob or a folder, relative to the spec."""
    rename: dict[Name, Name] = {}
    """New names for its columns, as {name in the file: name in the spec}."""
    columns: Names = []
    """The names of its columns, if it has no header."""
    rows: Name | None = None
    """Where the rows are, if the file is a JSON document."""
    sheet: Name | None = None
    """The sheet of a workbook. By default the dataset's."""
    encoding: Encoding | None = None
    """The encoding of a text file. By default the dataset's."""


JoinedAsTyped = Annotated[Joined, BeforeValidator(_short_for("path"), str | Joined)]


class CrossValidation(SpecSection):
    """The rows are out-of-fold predictions."""

    fold: Name
    """The column that names each row's fold."""
    repeat: Name | None = None
    """The column that names each row's repeat."""
    case: Name | None = None
    """The column that names the case, which occurs once in each repeat."""


class Dataset(SpecSection):
    """Rows to evaluate, or a published table."""

    path: DataPath | None = None
    """A file, a glob, a folder of Parquet files or a Delta table: relative to the spec, or in a bucket."""
    database: Secret | None = Field(default=None, repr=False)
    """A SQLAlchemy URL, in place of a file. ${NAME} stands for an environment variable."""
    query: Secret | None = Field(default=None, repr=False)
    """With `database`: the SQL that gives the rows."""
    counts: PublishedTable | None = None
    """A published table, in place of a file."""
    role: Annotated[Literal["train", "validation", "test"], KEYWORD] = "test"
    """What the rows were used for. Figures on training rows are optimistic."""
    label: Name | None = None
    """This dataset's column of actual classes, if it differs from the spec's."""
    weight: Name | None = None
    """This dataset's column of weights."""
    cluster: Name | None = None
    """This dataset's column of clusters."""
    count: Name | None = None
    """This dataset's column of counts."""
    cross_validation: CrossValidation | None = None
    """Says that this dataset's rows are out-of-fold predictions."""
    rows: Name | None = None
    """Where the rows are in a JSON document, such as results.samples."""
    sheet: Name | None = None
    """The sheet of a workbook. Needed only if several have the columns."""
    encoding: Encoding | None = None
    """The encoding of a text file that is not UTF-8, such as cp1252 or utf-16."""
    decimal: DecimalMark | None = None
    """The decimal mark. Needed only if numbers such as 1,234 leave it open."""
    columns: Names = []
    """The names of the columns, for a file with no header."""
    where: dict[Name, Annotated[Names, Field(min_length=1)]] = {}
    """Keep only the rows that have these values: one or a list for each column."""
    join: Annotated[list[JoinedAsTyped], BeforeValidator(to_list, JoinedAsTyped | list[JoinedAsTyped])] = []
    """Files with further columns for the same rows."""
    key: Name | None = None
    """The column that names each row, and matches rows across joined files. A repeat is refused."""
    by_position: Flag = False
    """Match joined files by the order of their rows, in place of a `key`."""


Rule = Literal[
    "value",
    "min_sensitivity",
    "min_specificity",
    "min_precision",
    "top",
    "top_share",
    "maximize",
    "minimize",
    "flagged",
]


def _read_cuts(given: Any) -> float | dict[str, float]:
    cuts = given.values() if isinstance(given, dict) else [given]
    if not all(isinstance(cut, str | float | int) for cut in cuts):
        raise Mistake("a cut is one number", "Write `value: 0.5`, or `value: {model: 0.5, other: 620}`.")
    return (
        {name: to_number(cut) for name, cut in given.items()} if isinstance(given, dict) else to_number(given)
    )


def _name_bare_cut(given: Any) -> Any:
    if isinstance(given, str):
        to_number(given)
        given = {"value": given}
    if isinstance(given, dict) and isinstance(given.get("value"), str):
        return {"name": given["value"].strip()[: limits.NAME_LENGTH], **given}
    return given


class Threshold(SpecSection):
    """A name, and one key that says how the cut is found."""

    name: Name
    """What the report and the checks call it. One fixed cut is named as it was typed."""
    value: Annotated[
        float | dict[str, float] | None, PlainValidator(_read_cuts, Number | dict[str, Number])
    ] = None
    """A fixed cut, or one for each model."""
    min_sensitivity: Share | None = None
    """Flag the fewest rows that catch this share of positives."""
    min_specificity: Share | None = None
    """Catch the most positives while keeping this specificity."""
    min_precision: Share | None = None
    """Catch the most positives while keeping this precision."""
    top: Count | None = None
    """Flag at most this many rows of each dataset."""
    top_share: Share | None = None
    """Flag at most this share of each dataset."""
    maximize: Annotated[Literal["youden_j", "f1", "mcc", "balanced_accuracy"], KEYWORD] | None = None
    """Take the cut at which this metric is highest."""
    minimize: Annotated[Literal["cost"], KEYWORD] | None = None
    """Take the cheapest cut, given `costs`."""
    flagged: Name | None = None
    """The column of the classes that were acted on, whatever the cut was at the time."""
    chosen_on: Name | None = None
    """The dataset on which the cut is chosen."""
    confidence: OpenShare | None = None
    """With min_sensitivity or min_specificity: how sure the cut must be to meet its target on new data."""

    @property
    def rules(self) -> list[Rule]:
        return [rule for rule in get_args(Rule) if getattr(self, rule) is not None]

    @property
    def rule(self) -> Rule:
        """The one key that says how the cut is found."""
        return self.rules[0]


class CostColumn(SpecSection):
    """A cost that differs from row to row."""

    column: Name
    """The column of amounts."""
    times: Cost = 1.0
    """What each amount is multiplied by, such as the share of a loan that is lost."""


if TYPE_CHECKING:
    ErrorCost = float | CostColumn
else:
    ErrorCost = Annotated[Cost, _plain_or_section(Cost, CostColumn)]


class Costs(SpecSection):
    """What each kind of error costs, in any one unit."""

    false_positive: ErrorCost
    """The cost of a false alarm."""
    false_negative: ErrorCost
    """The cost of a miss."""


class Bootstrap(SpecSection):
    """How intervals are made."""

    resamples: Annotated[int, AsNumber(ge=2, le=limits.RESAMPLES)] = 2000
    """How many replicates are drawn."""
    confidence: OpenShare = 0.95
    """The level of every interval."""
    seed: Annotated[int, AsNumber(ge=0, lt=2**63)] = 0
    """The same seed gives the same intervals."""
    method: Annotated[Literal["smoothed", "percentile"], KEYWORD] = "smoothed"
    """The textbook percentile bootstrap is too narrow when errors are few."""


class HeadlineChoice(SpecSection):
    """What page 1 is about."""

    # Loading fills in every key; `threshold` stays None only if no binary model has scores.
    model: Name | None = None
    """By default the last model."""
    dataset: Name | None = None
    """By default the first test dataset, else validation, else train."""
    threshold: Name | None = None
    """By default the first threshold."""
    metric: Name | None = None
    """By default AUC, or balanced accuracy without scores."""


class Check(SpecSection):
    """A bound that a figure must meet."""

    # Loading turns other names into metric ids and fills in dataset, model and threshold.
    # `threshold` is then exactly that of the row to be judged, so None where the row has none.
    metric: Name
    """The metric to judge."""
    name: Name | None = None
    """What reports and messages call this check."""
    note: Annotated[Text, Field(max_length=1000)] | None = None
    """What to tell whoever finds that it did not pass, such as whom to call."""
    level: Annotated[Literal["error", "warning"], KEYWORD] = "error"
    """A warning is judged and shown, and changes neither the verdict nor the exit status."""
    dataset: Name | None = None
    """By default the headline's."""
    model: Name | None = None
    """By default the headline's."""
    versus: Name | None = None
    """The reference model: judge the difference from it."""
    threshold: Name | None = None
    """By default the headline's."""
    slice: Text | None = None
    """Judge one slice, written column=value, or every slice: column=*."""
    class_name: Name | None = Field(None, alias="class")
    """Judge this class or label against the rest, or every one: "*"."""
    gap: Name | None = None
    """A slice column: judge its largest slice minus its smallest."""
    ratio: Name | None = None
    """A slice column: judge its smallest slice over its largest."""
    period: Name | None = None
    """Judge one period: `latest`, or one such as 2026-03."""
    since: Name | None = None
    """Judge the change since `baseline`, the `previous` period, or a dataset."""
    min: Number | None = None
    """The lowest value that passes."""
    max: Number | None = None
    """The highest value that passes."""
    judge: Annotated[Literal["interval", "estimate", "alarm"], KEYWORD] = "interval"
    """What must meet the bound: the whole interval, the estimate, or for an alarm any of the interval."""
    allow_optimistic: Flag = False
    """Allow a check on training rows, or on the rows that chose its cut."""


class Theme(SpecSection):
    """The look of the report."""

    logo: PathText | None = None
    """A PNG, JPEG or SVG file, relative to the spec."""
    accent: Colour | None = None
    """A colour in quotes, such as "#0b5394"."""
    paper: Annotated[Literal["a4", "letter"], KEYWORD] = "a4"
    """The PDF's page size."""
    templates: PathText | None = None
    """A folder of templates that replace the built-in ones of the same name."""
    terms: Annotated[Literal["plain", "formal"], KEYWORD] = "plain"
    """`formal` says "majority-class baseline" for the charlatan, and the like."""
    omit: Names = []
    """Sections to leave out."""


def _read_edges(given: Any) -> Any:
    if isinstance(given, str):
        mend = "Write `quantiles: 4` for four bands of equal size, or the edges as a list: `bands: [25, 45]`."
        raise Mistake("one number could be a count of bands or an edge", mend)
    return given


class Slicing(SpecSection):
    """A column by whose values the metrics are broken down."""

    column: Name
    """The column."""
    bands: Annotated[
        list[Number], Field(max_length=limits.SLICE_VALUES - 1), BeforeValidator(_read_edges)
    ] = []
    """For a column of numbers: the edges between bands, ascending. A band holds its lower edge."""
    quantiles: Annotated[int, AsNumber(ge=2, le=100)] | None = None
    """For a column of numbers: how many bands of about equal size to make, in place of `bands`."""
    # Reading the data spells it as the slice is spelt.
    reference: Name | None = None
    """The slice that the others are set against. By default each is set against the rest."""

    @property
    def band_names(self) -> list[str]:
        edges = [f"{edge:.15g}" for edge in self.bands]
        between = [f"{lower} to {upper}" for lower, upper in itertools.pairwise(edges)]
        return [f"under {edges[0]}", *between, f"{edges[-1]} and over"] if edges else []


CROSS = " & "
"""Joins the columns in a cross's name, and the parts of its slices' keys."""


class BaselineSpan(SpecSection):
    """The periods of the baseline. Earlier ones are shown and not judged."""

    first: Name | None = Field(None, alias="from")
    """The first period of the baseline. By default the first of all."""
    last: Name | None = Field(None, alias="to")
    """The last period of the baseline. By default, the default baseline of the periods from `from` on."""


if TYPE_CHECKING:
    Baseline = str | BaselineSpan
else:
    Baseline = Annotated[Name, _plain_or_section(Name, BaselineSpan)]


class Time(SpecSection):
    """How the figures are followed over time."""

    column: Name | None = None
    """The column of dates or times. Without it, stored runs stand for periods."""
    by: Annotated[Literal["day", "week", "month", "quarter", "year"], KEYWORD] = "month"
    """The length of a period."""
    # Loading spells a period as its rows' keys do: 2026-03, or for stored runs a date.
    baseline: Baseline | None = None
    """A dataset, the baseline's last period, or {from, to}. By default the first third of the periods."""
    format: Name | None = None
    """How dates are written, such as %d/%m/%Y. Needed only if they leave it open."""
    zone: Zone | None = None
    """The calendar of times that have a zone, such as Europe/Berlin. By default UTC."""
    labels_after: Days | None = None
    """How many days it takes until a row's label is due."""
    max_age: Days | None = None
    """How many days old the newest data may be before an alarm on it is inconclusive."""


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


ModelAsTyped = Annotated[Model, BeforeValidator(_short_for("score"), Name | Model)]
DatasetAsTyped = Annotated[Dataset, BeforeValidator(_short_for("path"), str | Dataset)]
ThresholdAsTyped = Annotated[Threshold, BeforeValidator(_name_bare_cut, Number | Threshold)]
SlicingAsTyped = Annotated[Slicing, BeforeValidator(_short_for("column"), Name | Slicing)]
Breakdown = Annotated[
    list[SlicingAsTyped], Field(min_length=1), BeforeValidator(to_list, SlicingAsTyped | list[SlicingAsTyped])
]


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
        columns: dict[str, Slicing] = {}
        for slicing in itertools.chain.from_iterable(self.slices):
            if slicing.column not in columns or slicing.bands or slicing.reference:
                columns[slicing.column] = slicing
        return columns

    @property
    def slicings(self) -> dict[str, list[str]]:
        """The columns of each breakdown, by its name: `region`, or `race & sex` for a cross."""
        crossed = [[slicing.column for slicing in breakdown] for breakdown in self.slices]
        return {CROSS.join(columns): columns for columns in crossed}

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
