"""Which findings may explain a check that did not pass."""

from reportgen.results import Results
from reportgen.results.checks import CheckResult
from reportgen.results.conclusions import Finding
from reportgen.stats.tasks import TASKS

# Each with the likeliest explanation first.
OVER_TIME = ("got_worse", "mix_changed", "inputs_shifted", "scores_shifted")
OF_DRIFT = ("inputs_shifted", "scores_shifted")
BY_SLICE = ("weak_slice", "misjudged_slice", "uneven_errors", "worse_in_slice", "uneven_abstentions")
AGAINST_A_MODEL = ("better_model", "worse_in_slice")
AGAINST_TRAINING = ("worse_than_training", "mix_changed", "inputs_shifted", "scores_shifted")
OF_PROBABILITIES = ("miscalibrated", "misjudged_slice", "weak_segment")
OF_SKILL = ("separates_classes", "weak_segment", "weak_slice", "weak_class", "worse_than_training")
OF_DECISIONS = ("meets_target", "pays_costs", "beats_chance", *OF_SKILL)

MOST_CLUES = 2


def best_clues(results: Results) -> list[Finding]:
    """The concerns that bear on the checks that keep a report from passing; failing those, one note."""
    unmet = sorted((c for c in results.checks if c.is_blocking), key=lambda check: check.verdict != "fail")
    found = {finding.id: finding for check in unmet for finding in _related(results, check)}
    concerns = [finding for finding in found.values() if finding.severity == "concern"]
    notes = [finding for finding in found.values() if finding.severity == "note"]
    return concerns[:MOST_CLUES] or notes[:1]


def _related(results: Results, check: CheckResult) -> list[Finding]:
    found = filter(None, map(results.finding, _questions(results, check)))
    # Each slice's key and each column's name, with the column.
    columns = {name: info.column for info in results.slices for name in (info.key, info.column)}
    own = check.within or check.row.slice
    if own not in columns:
        return list(found)

    def names_it(subject: str) -> bool:
        return subject in (own, columns[own]) or columns.get(subject) == own

    return [f for f in found if f.id not in BY_SLICE or any(map(names_it, f.subjects))]


def _questions(results: Results, check: CheckResult) -> tuple[str, ...]:
    row = check.row
    if row.metric == "labelled_share" or check.reason == "selective_labels":
        return ("selective_labels",)
    if check.reason == "shared_rows":
        return ("optimistic",)
    if check.reason == "too_wide":
        return ("few_cases",)
    # Old or missing data explains itself, and says nothing of the model.
    if check.verdict != "fail" or row.metric in ("rows", "data_age"):
        return ()
    if row.metric == "psi":
        return OF_DRIFT
    if check.period or check.table == "changes":
        return OVER_TIME
    if check.table == "gaps":
        return AGAINST_TRAINING
    if row.versus in {model.name for model in results.models}:
        return AGAINST_A_MODEL
    if row.slice:
        return BY_SLICE
    kind = TASKS[results.task].metric(row.metric, row.class_name).kind
    return (*OVER_TIME, *{"probability": OF_PROBABILITIES, "ranking": OF_SKILL}.get(kind, OF_DECISIONS))
