"""Which sections a report can have. Asking here spares compiling the templates of the others."""

from reportgen.present.results_view import ResultsView
from reportgen.present.sections.check_lines import ON_PAGE_ONE
from reportgen.results.sections import SECTIONS

# A spec that names one of these metrics or rules is that of a scorecard.
SCORECARD = {"gini", "lift", "ks", "top", "top_share"}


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
    return [id for id in SECTIONS if applies[id] and id not in results.look.omit]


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
