"""Which sections a report can have. Asking here spares compiling the templates of the others."""

from reportgen.present.results_view import ResultsView
from reportgen.present.sections.appendix import AppendixView
from reportgen.present.sections.check_lines import ON_PAGE_ONE, ChecksView
from reportgen.present.sections.class_tables import ClassesView
from reportgen.present.sections.curve_readings import DecisionsView
from reportgen.present.sections.period_tables import TrendView
from reportgen.present.sections.prevalence import PrevalenceView
from reportgen.present.sections.slice_tables import SlicesView
from reportgen.present.sections.threshold_tables import ThresholdsView
from reportgen.results.sections import SECTIONS

# A spec that names one of these metrics or rules is that of a scorecard.
SCORECARD = {"gini", "lift", "ks", "top", "top_share"}
EVIDENCE = {
    "imbalance": ("beats_chance",),
    "thresholds": ("meets_target",),
    "abstentions": ("uneven_abstentions",),
    "ranking": ("separates_classes",),
    "classes": ("weak_class",),
    "comparison": ("better_model",),
    "datasets": ("worse_than_training",),
    "calibration": ("miscalibrated",),
    "decisions": ("pays_costs",),
    "slices": ("weak_slice", "uneven_errors", "misjudged_slice", "worse_in_slice"),
    "trend": ("got_worse", "scores_shifted"),
}


def views(report: ResultsView) -> dict[str, object]:
    """The sections' views, by the names under which templates know them."""
    return {
        "appendix_view": AppendixView(report),
        "checks": ChecksView(report),
        "classes": ClassesView(report),
        "decisions": DecisionsView(report),
        "prevalence": PrevalenceView(report),
        "slices": SlicesView(report),
        "thresholds": ThresholdsView(report),
        "trend": TrendView(report),
    }


def evidence_section(report: ResultsView, finding_id: str) -> str | None:
    """The id of the section that holds a finding's evidence, if this report has it."""
    return next((id for id in possible_sections(report) if finding_id in EVIDENCE.get(id, ())), None)


def possible_sections(report: ResultsView) -> list[str]:
    """In order. A section's template may still find that it has nothing to say."""
    results = report.results
    has_two_classes = report.is_binary and report.classes_present == 2
    applies = {
        "checks": len(results.checks) > ON_PAGE_ONE,
        "scores": not report.has_labels,
        "imbalance": report.classes_present > 1,
        "thresholds": report.is_binary and report.has_labels,
        "abstentions": any(model.may_abstain for model in report.models),
        "ranking": has_two_classes and report.curves,
        "scorecard": has_two_classes and _is_scorecard(report),
        "classes": not report.is_binary and report.has_labels,
        "comparison": report.has_several_models,
        "folds": report.folds,
        "datasets": len(results.datasets) > 1,
        "calibration": report.curves,
        "decisions": has_two_classes,
        "slices": results.slices,
        "trend": results.timeline or results.history,
    }
    return [id for id in SECTIONS if applies[id] and id not in report.omitted]


def _is_scorecard(report: ResultsView) -> bool:
    results, curves = report.results, report.curves.get(report.model.name)
    named = {
        report.headline.metric,
        *(check.row.metric for check in results.checks),
        *(threshold.rule for threshold in results.thresholds),
    }
    return (
        bool(named & SCORECARD or results.settings.max_fpr) and curves is not None and len(curves.tenths) > 1
    )
