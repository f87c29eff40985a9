"""The keys of thresholds and costs."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, PlainValidator

from reportgen.spec import limits
from reportgen.spec.fields import KEYWORD, Cost, Count, Mistake, Name, Number, OpenShare, Share, to_number
from reportgen.spec.keys.section import SpecSection, plain_or_section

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
    ErrorCost = Annotated[Cost, plain_or_section(Cost, CostColumn)]


class Costs(SpecSection):
    """What each kind of error costs, in any one unit."""

    false_positive: ErrorCost
    """The cost of a false alarm."""
    false_negative: ErrorCost
    """The cost of a miss."""


ThresholdAsTyped = Annotated[Threshold, BeforeValidator(_name_bare_cut, Number | Threshold)]
