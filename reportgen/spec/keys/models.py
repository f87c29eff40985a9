"""The keys of a model: where its output is."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidatorFunctionWrapHandler, WrapValidator

from reportgen.spec import limits
from reportgen.spec.fields import KEYWORD, Flag, Mistake, Name
from reportgen.spec.keys.section import Classes, Names, SpecSection, short_for
from reportgen.spec.names import tidy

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


ModelAsTyped = Annotated[Model, BeforeValidator(short_for("score"), Name | Model)]
