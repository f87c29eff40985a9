"""How far the figures can be trusted: were the rows seen before, are their labels selective or few?"""

from reportgen.judge.findings.judging import exceeds, fault_severity, headline_row, margin, ranking_metric
from reportgen.results import Results
from reportgen.results.conclusions import Finding
from reportgen.results.trust import Overlap
from reportgen.stats.tasks import TASKS

FEW_CASES = 10


def optimistic(results: Results) -> Finding | None:
    """Whether the headline's rows had a part in making the model. Present only as a yes.

    Reasons: these very rows `trained` it, `fitted` its recalibration or `chose_cut`; or some are `shared`
    with rows that did. Details of that: `source`, `by`, `rows`, `new_rows`, and `use`, which is one of the
    other reasons. Evidence: a figure on `all` rows and on the `new` ones.
    """
    headline, cut = results.headline, results.headline_cut
    originals = {info.name: info.copy_of or info.name for info in results.datasets}
    same_rows = {name for name, original in originals.items() if original == originals[headline.dataset]}
    if any(info.role == "train" and info.name in same_rows for info in results.datasets):
        return Finding(id="optimistic", answer="yes", severity="concern", reason="trained")
    overlaps = [each for each in results.overlaps if each.dataset == headline.dataset]
    for overlap in sorted(overlaps, key=lambda each: (not each.trained, -each.rows)):
        if overlap.source not in same_rows and (finding := _shared(results, overlap)):
            return finding
    if any(model.name == headline.model and model.fitted_on in same_rows for model in results.models):
        return Finding(id="optimistic", answer="yes", severity="note", reason="fitted")
    if cut and cut.optimistic:
        return Finding(id="optimistic", answer="yes", severity="note", reason="chose_cut")
    return None


def _shared(results: Results, overlap: Overlap) -> Finding | None:
    if overlap.trained:
        use, metric = "trained", ranking_metric(results).id
    elif results.headline.model in overlap.models:
        use, metric = "fitted", "brier"
    elif results.headline.threshold in overlap.thresholds:
        use, metric = "chose_cut", "balanced_accuracy"
    else:
        return None
    whole = headline_row(results, metric)
    new = headline_row(results, metric, slice=overlap.new_slice) if overlap.new_slice else None
    return Finding(
        id="optimistic",
        answer="yes",
        severity="concern" if overlap.trained else "note",
        reason="shared",
        evidence={"all": whole, "new": new} if whole and new and new.value is not None else {},
        details=overlap.model_dump(include={"source", "by", "rows", "new_rows"}) | {"use": use},
    )


def selective_labels(results: Results) -> Finding | None:
    """Whether getting a label depends on some model's output. Present only as a yes.

    Reasons: the figures are `biased`; the labels of periods that are `filling_up` were set aside; or labels
    are `overdue` in the newest periods. Details: the fields of `SelectiveLabels`.
    """
    found = next(
        (each for each in results.selective_labels if each.dataset == results.headline.dataset), None
    )
    if found is None:
        return None
    return Finding(
        id="selective_labels",
        answer="yes",
        severity="note" if found.pending_from and not found.is_biased else "concern",
        reason="biased" if found.is_biased else "filling_up" if found.pending_from else "overdue",
        details=found.model_dump(exclude={"dataset", "unbiased_metrics"}),
    )


def few_cases(results: Results) -> Finding | None:
    """Whether the rarer of two classes has under ten cases. Present only as a yes. Details: its `cases`."""
    dataset = results.headline_dataset
    rows, name = min(zip(dataset.class_rows, results.classes, strict=True))
    if not TASKS[results.task].has_positive_class or not rows:
        return None
    total = sum(dataset.class_rows)
    distinct = next((folds.cases for folds in results.folds if folds.dataset == dataset.name), total)
    cases = round(rows * distinct / total)
    if cases >= FEW_CASES:
        return None
    return Finding(id="few_cases", answer="yes", severity="note", subjects=[name], details={"cases": cases})


def worse_than_training(results: Results) -> Finding | None:
    """Whether the headline metric is below that on the training rows.

    Evidence: `gap`. Reasons: `tiny`, `small`, `better`.
    """
    metric = TASKS[results.task].metrics[results.headline.metric]
    training = next((info.name for info in results.datasets if info.role == "train"), None)
    gap = headline_row(results, metric.id, results.gaps, versus=training)
    trained = headline_row(results, metric.id, dataset=training)
    # Rows of the training data cannot show a fall, so it must not rule one out.
    seen = optimistic(results)
    if seen and "trained" in (seen.reason, seen.details.get("use")):
        return None
    if not (gap and trained and metric.better) or gap.value is None or trained.value is None:
        return None
    least = float(margin(results, metric, trained.value))
    answer, reason = exceeds(results, gap, 0, least, sign=-1 if metric.better == "higher" else 1)
    reason = "better" if reason == "opposite" else reason
    return Finding(
        id="worse_than_training",
        answer=answer,
        severity=fault_severity(answer),
        reason=reason,
        evidence={"gap": gap},
    )
