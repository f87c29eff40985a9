"""How far the figures can be trusted: were the rows seen before, are they few, and was training better?"""

from reportgen.judge.findings.against_marks import exceeds, row_in
from reportgen.judge.findings.judging import headline_row, margin
from reportgen.results import Results
from reportgen.results.conclusions import Finding
from reportgen.stats.tasks import TASKS

FEW_CASES = 10


def optimistic(results: Results) -> Finding | None:
    """Present only as a yes. Reasons: these rows `trained` the model, or they `chose_cut`."""
    judged, cut = results.headline_dataset, results.headline_cut
    original = judged.copy_of or judged.name
    if any(info.role == "train" and (info.copy_of or info.name) == original for info in results.datasets):
        return Finding(id="optimistic", answer="yes", reason="trained")
    if cut and cut.optimistic:
        return Finding(id="optimistic", answer="yes", reason="chose_cut")
    return None


def few_cases(results: Results) -> Finding | None:
    """Present only as a yes, for the rarer of two classes. Details: its `cases`."""
    dataset = results.headline_dataset
    rows, name = min(zip(dataset.class_rows, results.classes, strict=True))
    if results.task != "binary" or not rows:
        return None
    total = sum(dataset.class_rows)
    distinct = next((folds.cases for folds in results.folds if folds.dataset == dataset.name), total)
    cases = round(rows * distinct / total)
    if cases >= FEW_CASES:
        return None
    return Finding(id="few_cases", answer="yes", subjects=[name], details={"cases": cases})


def worse_than_training(results: Results) -> Finding | None:
    """By the headline metric. Evidence: `gap`. Reasons: `tiny`, `small`, `better`."""
    metric = TASKS[results.task].metrics[results.headline.metric]
    training = next((info.name for info in results.datasets if info.role == "train"), None)
    gap, trained = (
        row_in(results.gaps, results, metric.id, versus=training),
        headline_row(results, metric.id, dataset=training),
    )
    # A copy of the training rows cannot show a fall, so it must not rule one out.
    seen = optimistic(results)
    if seen and seen.reason == "trained":
        return None
    if gap is None or trained is None or trained.value is None or metric.better is None:
        return None
    least = float(margin(results, metric, trained.value))
    answer, reason = exceeds(results, gap, 0, least, sign=-1 if metric.better == "higher" else 1)
    reason = "better" if reason == "opposite" else reason
    return Finding(id="worse_than_training", answer=answer, reason=reason, evidence={"gap": gap})
