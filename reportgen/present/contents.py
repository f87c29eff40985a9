"""Which sections a report has, and in what order."""

from importlib import import_module

from reportgen.present.results_view import ResultsView
from reportgen.present.section_view import SectionView
from reportgen.results.sections import SECTIONS

# The view of each section is the class `IdView` of the module `sections/id.py`.
VIEWS: dict[str, type[SectionView]] = {
    id: getattr(import_module(f"{__package__}.sections.{id}"), f"{id.title()}View") for id in SECTIONS
}


def contents(report: ResultsView) -> dict[str, SectionView]:
    """The views by id. The checks lead, then the evidence on those that fail, then that on the concerns."""
    views = {id: view(report) for id, view in VIEWS.items() if id not in report.omitted}
    views = {id: view for id, view in views.items() if _applies(view)}
    failed = [check for check in report.results.checks if check.verdict == "fail" and check.is_blocking]
    first = [
        "checks",
        *(id for check in failed for id, view in views.items() if view.explains(check)),
        *(id for concern in report.concerns for id, view in views.items() if concern in view.findings),
    ]
    return {id: views[id] for id in (*first, *views) if id in views}


def _applies(view: SectionView) -> bool:
    """A switched section that is not for the headline's model may be for another."""
    report = view.report
    others = (type(view)(ResultsView(report.results, model.name)) for model in report.models[1:])
    return view.applies or (view.is_switched and any(other.applies for other in others))
