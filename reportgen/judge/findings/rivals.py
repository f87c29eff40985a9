"""Whether any model is better than the reference."""

import numpy as np

from reportgen.judge.findings.judging import (
    Effects,
    headline_row,
    interval_of,
    margin,
    needed_z,
    overall,
)
from reportgen.results import Results
from reportgen.results.conclusions import Finding, Severity
from reportgen.stats.tasks import TASKS


def better_model(results: Results) -> Finding | None:
    """By the headline metric, or by balanced accuracy if that has no direction or the reference lacks it.

    Parts are the other models. Evidence: `own`, `reference` and `difference`. Details: `margin`, and
    `rivals`, how many were looked at. Reasons: `tiny` and `small` as in any finding, `worse` for a loss that
    matters, `slightly_worse` for one that is only established, `same` for a twin, and `looks` for an interval
    that clears zero but does not allow for so many rivals. If the headline model is a rival, the answer is
    about it alone.
    """
    metrics = TASKS[results.task].metrics
    metric, reference = (
        metrics[results.headline.metric],
        headline_row(results, results.headline.metric, model=results.reference),
    )
    if metric.better is None or reference is None or reference.lower is None:
        metric, reference = (
            metrics["balanced_accuracy"],
            headline_row(results, "balanced_accuracy", model=results.reference),
        )
    found = (
        headline_row(results, metric.id, model=model.name, versus=results.reference)
        for model in results.models
    )
    rows = [row for row in found if row and row.lower is not None]
    if not rows or reference is None:
        return None
    gains = interval_of(rows) if metric.better == "higher" else -interval_of(rows)
    least, z = float(margin(results, metric, reference.value)), needed_z(results, len(rows))
    better, worse = (Effects.of_difference(results, size, least) for size in (gains, -gains))
    parts = []
    for index in np.argsort(-gains.value).tolist():
        (answer, reason), row = better.verdict(index, z), rows[index]
        if worse.z[index] >= z:
            reason = "worse" if worse.matter(z)[index] else "slightly_worse"
        elif row.lower == row.upper == 0:
            reason = "same"
        elif answer != "yes" and not reason and (gains.lower[index] > 0 or gains.upper[index] < 0):
            reason = "looks"
        severity: Severity = "note" if answer == "yes" or reason in ("small", "slightly_worse") else "none"
        if reason == "worse" and row.model == results.headline.model:
            severity = "concern"
        evidence = {
            "own": headline_row(results, metric.id, model=row.model) or row,
            "reference": reference,
            "difference": row,
        }
        parts.append(
            Finding(
                id="better_model",
                answer=answer,
                severity=severity,
                subjects=[row.model],
                reason=reason,
                evidence=evidence,
                details={"margin": least},
            )
        )
    own = [part for part in parts if part.subjects == [results.headline.model]]
    finding = overall("better_model", own or parts, rivals=len(parts))
    assert finding
    finding.parts = parts
    return finding
