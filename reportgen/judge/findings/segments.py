"""Where in the features' range the model fails."""

from reportgen.results import Results
from reportgen.results.conclusions import Answer, Finding
from reportgen.results.segments import Segment


def weak_segment(results: Results) -> Finding | None:
    """Whether the model does worse in some segment than elsewhere, and worse than its scores promise.

    Subjects are the names of `results.segments`. Evidence: the `own` figure and the `rest` of the first
    that is more than a slice that `weak_slice` blames. If none is, the reason is `known`, and it is no news.
    A no rules out a shortfall of the margin in any segment with 10% to 90% of the cases.
    """
    search = results.segment_search
    if search is None or not search.columns:
        return None
    answer: Answer = "not_established"
    if results.segments:
        answer = "yes"
    elif search.most_shortfall is not None and search.most_shortfall < search.margin:
        answer = "no"
    weak_slice = results.finding("weak_slice")
    parts = weak_slice.parts if weak_slice else []
    blamed = {key for part in parts if part.severity == "concern" for key in part.subjects}
    news = [segment for segment in results.segments if not _lies_in(segment, blamed)]
    return Finding(
        id="weak_segment",
        answer=answer,
        severity="concern" if news else "none",
        reason="known" if results.segments and not news else None,
        subjects=[segment.name for segment in results.segments],
        evidence={role: getattr(first, role) for first in news[:1] for role in ("own", "rest")},
    )


def _lies_in(segment: Segment, slices: set[str]) -> bool:
    """Whether its only condition is to be in some of these slices."""
    [condition, *others] = segment.conditions
    keys = {f"{condition.column}={value}" for value in condition.values or ()}
    return bool(keys) and not others and keys <= slices
