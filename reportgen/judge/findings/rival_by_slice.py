"""A model that wins overall may still lose for some group."""

from reportgen.judge.findings.judging import (
    Effects,
    headline_row,
    interval_of,
    margin,
    needed_z,
    overall,
)
from reportgen.judge.findings.rivals import differences
from reportgen.results import Results
from reportgen.results.conclusions import Finding, Severity
from reportgen.stats.tasks import TASKS


def worse_in_slice(results: Results) -> Finding | None:
    """Is the model that `better_model` is about worse than the reference in some slice, in ranking?

    Without scores it goes by decisions. Parts are the slices that are a yes, or else the most pressing.
    Evidence: `difference`.
    """
    keys = [info.key for info in results.slices if info.dataset == results.headline.dataset]
    comparison = results.finding("better_model") if keys else None
    if comparison is None:
        return None
    whole = next(iter(differences(results, comparison.evidence["difference"].model).values()))
    metric = TASKS[results.task].metrics[whole.metric]
    rows = [
        headline_row(results, metric.id, model=whole.model, versus=whole.versus, slice=key) for key in keys
    ]
    levels = interval_of([headline_row(results, metric.id, model=whole.versus, slice=key) for key in keys])
    losses = -interval_of(rows) if metric.better == "higher" else interval_of(rows)
    effects = Effects.of_difference(results, losses, margin(results, metric, levels.value))
    z = needed_z(results, effects.looks)
    # Another model's loss is no fault of this one, and a loss overall is said once.
    is_news = whole.model == results.headline.model and comparison.reason != "worse"
    severity: Severity = "concern" if is_news else "none"
    parts = []
    for index in effects.pressing_first(z)[: max(int(effects.matter(z).sum()), 1)]:
        (answer, reason), row = effects.verdict(index, z), rows[index]
        assert row
        evidence = {"difference": row}
        parts.append(
            Finding(
                id="worse_in_slice",
                answer=answer,
                severity=severity if answer == "yes" else "none",
                subjects=[keys[index]],
                reason=reason,
                evidence=evidence,
            )
        )
    return overall("worse_in_slice", parts)
