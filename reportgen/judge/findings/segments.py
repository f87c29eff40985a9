"""Where in the features' range the model fails."""

from reportgen.judge.findings.judging import fault_severity
from reportgen.results import Results
from reportgen.results.conclusions import Answer, Finding


def weak_segment(results: Results) -> Finding | None:
    """Whether the model does worse in some segment than elsewhere, and worse than its scores promise.

    Subjects are the names of `results.segments`. Evidence: the first one's `own` figure and the `rest`.
    A no rules out a shortfall of the margin in any segment with a tenth of the cases.
    """
    search = results.segment_search
    if search is None or not search.columns:
        return None
    answer: Answer = "not_established"
    if results.segments:
        answer = "yes"
    elif search.most_shortfall is not None and search.most_shortfall < search.margin:
        answer = "no"
    return Finding(
        id="weak_segment",
        answer=answer,
        severity=fault_severity(answer),
        subjects=[segment.name for segment in results.segments],
        evidence={role: getattr(first, role) for first in results.segments[:1] for role in ("own", "rest")},
    )
