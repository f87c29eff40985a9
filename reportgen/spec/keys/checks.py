"""The keys of a check."""

from typing import Annotated, Literal

from pydantic import Field

from reportgen.spec.fields import KEYWORD, Flag, Name, Number, Text
from reportgen.spec.keys.section import SpecSection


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
