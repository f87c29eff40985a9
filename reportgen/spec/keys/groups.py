"""The keys of slices and time."""

import itertools
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from reportgen.spec import limits
from reportgen.spec.fields import KEYWORD, AsNumber, Days, Mistake, Name, Number, Zone, to_list
from reportgen.spec.keys.section import SpecSection, plain_or_section, short_for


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
    Baseline = Annotated[Name, plain_or_section(Name, BaselineSpan)]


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


SlicingAsTyped = Annotated[Slicing, BeforeValidator(short_for("column"), Name | Slicing)]
Breakdown = Annotated[
    list[SlicingAsTyped], Field(min_length=1), BeforeValidator(to_list, SlicingAsTyped | list[SlicingAsTyped])
]
