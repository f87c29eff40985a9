"""Which findings may explain a check that did not pass."""

from reportgen.results import Results
from reportgen.results.checks import CheckResult
from reportgen.results.conclusions import Finding
from reportgen.stats.tasks import TASKS

# Each with the likeliest explanation first.
CAUTIONS = ("optimistic", "selective_labels")
OVER_TIME = ("got_worse", "mix_changed", "inputs_shifted", "scores_shifted")
BY_SLICE = ("weak_slice", "misjudged_slice", "uneven_errors", "worse_in_slice", "uneven_abstentions")
AGAINST_A_MODEL = ("better_model", "worse_in_slice")
AGAINST_TRAINING = ("worse_than_training", "mix_changed", "inputs_shifted", "scores_shifted")
OF_PROBABILITIES = ("miscalibrated", "misjudged_slice", "weak_segment")
OF_SKILL = ("separates_classes", "weak_segment", "weak_slice", "weak_class", "worse_than_training")
OF_DECISIONS = ("meets_target", "pays_costs", "beats_chance", *OF_SKILL)


def clues(results: Results, check: CheckResult) -> list[Finding]:
    """The concerns and notes that bear on a check, the best clue first."""
    found = filter(None, map(results.finding, dict.fromkeys(_related(results, check))))
    news = [finding for finding in found if finding.severity != "none"]
    return sorted(news, key=lambda finding: finding.severity != "concern")


def _related(results: Results, check: CheckResult) -> tuple[str, ...]:
    row = check.row
    metric = TASKS[results.task].metric(row.metric, row.class_name)
    if row.metric == "labelled_share":
        return ("selective_labels",)
    if row.metric in ("rows", "data_age") or row.value is None:
        return ()
    cautions = CAUTIONS if metric.needs_labels else ()
    slices = {name for info in results.slices for name in (info.key, info.column)}
    if check.table == "changes" or (row.slice and row.slice not in slices):
        return (*cautions, *OVER_TIME)
    if check.table == "gaps":
        return (*cautions, *AGAINST_TRAINING)
    if row.versus in {model.name for model in results.models}:
        return (*cautions, *AGAINST_A_MODEL)
    if row.slice:
        return (*cautions, *BY_SLICE, "got_worse")
    by_kind = {"probability": OF_PROBABILITIES, "ranking": OF_SKILL}
    return (*cautions, *OVER_TIME, *by_kind.get(metric.kind, OF_DECISIONS))
