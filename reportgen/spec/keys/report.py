"""The keys of the headline, the intervals and the theme."""

from typing import Annotated, Literal

from reportgen.spec import limits
from reportgen.spec.fields import KEYWORD, AsNumber, Colour, Name, OpenShare, PathText
from reportgen.spec.keys.section import Names, SpecSection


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
