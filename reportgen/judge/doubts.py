"""When a check cannot be taken at its word: its rows were seen before, or its labels are selective."""

from collections.abc import Callable

from reportgen.results import Results
from reportgen.results.checks import CheckResult, Reason, Verdict
from reportgen.results.rows import Row
from reportgen.spec.keys.checks import Check
from reportgen.stats.tasks import TASKS


def doubted(
    result: CheckResult, check: Check, results: Results, verdict_of: Callable[[Row], Verdict]
) -> CheckResult:
    """The result, unless its figure is biased or flattered. `verdict_of` holds a row to the check's bounds.

    Evidence for the reason `shared_rows`: `new`, the same figure on the other rows, if there is one.
    """
    row, metric = result.row, TASKS[results.task].metric(check.metric, check.class_name)
    if not metric.needs_labels:
        return result
    if _is_biased(row, results):
        return _overruled(result, "inconclusive", "selective_labels")
    overlap = next((each for each in results.overlaps if each.flatters(row, metric.kind == "ranking")), None)
    if overlap is None:
        return result
    if check.allow_optimistic or result.verdict == "fail":
        return result.model_copy(update={"optimistic": True})
    new = None
    if overlap.new_slice and row.slice is None and not check.since:
        new = results.by_key.get(row.key._replace(slice=overlap.new_slice))
    if new is None or new.value is None:
        return _overruled(result, "inconclusive", "shared_rows")
    verdict = verdict_of(new)
    if verdict == "pass":
        return result
    return _overruled(result, verdict, "shared_rows", new=new)


def _overruled(result: CheckResult, verdict: Verdict, reason: Reason, **evidence: Row) -> CheckResult:
    unknown: dict[str, object] = {"rows_to_settle": None, "since": None, "details": {}}
    return result.model_copy(update={"verdict": verdict, "reason": reason, "evidence": evidence, **unknown})


def _is_biased(row: Row, results: Results) -> bool:
    headline = results.headline
    is_headline = row.model == headline.model and row.threshold in (None, headline.threshold)
    is_own_figure = is_headline and all(row.versus != model.name for model in results.models)
    return any(
        found.is_biased and not (is_own_figure and row.metric in found.unbiased_metrics)
        for found in results.selective_labels
        if found.dataset == row.dataset
    )
