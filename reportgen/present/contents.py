"""Which sections a report has, and in what order."""

from reportgen.present.results_view import ResultsView
from reportgen.present.section_view import SectionView
from reportgen.present.sections.views import VIEWS


def possible_sections(report: ResultsView) -> list[str]:
    """Their ids. The checks lead, then the evidence on those that fail, then that on the concerns."""
    views = _views(report)
    failed = [check for check in report.results.checks if check.verdict == "fail" and check.is_blocking]
    concerns = [finding for finding in report.results.findings if finding.severity == "concern"]
    first = [
        "checks",
        *(id for check in failed for id, view in views.items() if view.explains(check)),
        *(id for finding in concerns for id, view in views.items() if finding.id in view.findings),
    ]
    return [id for id in dict.fromkeys((*first, *views)) if id in views]


def evidence_section(report: ResultsView, finding_id: str) -> str | None:
    """The id of the section that holds a finding's evidence, if this report has it."""
    return next((id for id, view in _views(report).items() if finding_id in view.findings), None)


def _views(report: ResultsView) -> dict[str, SectionView]:
    views = {id: view(report) for id, view in VIEWS.items() if id not in report.omitted}
    return {id: view for id, view in views.items() if _applies(view)}


def _applies(view: SectionView) -> bool:
    """A switched section that is not for the headline's model may be for another."""
    report = view.report
    others = (type(view)(ResultsView(report.results, model.name)) for model in report.models[1:])
    return view.applies or (view.is_switched and any(other.applies for other in others))
