"""Is any model better than the reference, in ranking, decisions or probabilities, or worse in some slice?"""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from reportgen.judge.findings.judging import Effects, headline_row, margin, needed_z, overall
from reportgen.results import Results
from reportgen.results.conclusions import Answer, Finding, Severity
from reportgen.results.intervals import intervals_of
from reportgen.results.rows import Row
from reportgen.stats.tasks import TASKS

Ground = Literal["ranking", "decisions", "probabilities"]
# What a difference can come to, the most telling first.
OUTCOMES = ("worse", "yes", "small", "slightly_worse", "looks", "not_established", "tiny", "no", "same")


def better_model(results: Results) -> Finding | None:
    """A yes is better on one ground, and clearly worse neither in ranking nor in decisions.

    Parts are the other models, the best first. If the headline model is one, the answer is about it alone.
    A model's own parts are its grounds, each with its metric as the subject and the details `ground`,
    `margin`, and whether it is at the `deployed` prevalence.
    Evidence: `own`, `reference` and `difference`, for a model those of its most telling ground.
    Reasons: `tiny` and `small` as in any finding, `worse` for a loss that matters, `slightly_worse` for one
    that is only established, `same` for a duplicate, `looks` for an interval that clears zero but does not
    allow for so many looks, and `mixed` for a model that is better on one ground and worse on another.
    Details: `rivals`, how many were looked at.
    """
    rivals = {model.name: _differences(results, model.name) for model in results.models}
    z = needed_z(results, sum(map(len, rivals.values())))
    parts = [_of_model(results, rows, z) for rows in rivals.values() if rows]
    parts.sort(key=_standing)
    own = [part for part in parts if part.subjects == [results.headline.model]]
    finding = overall("better_model", own or parts, rivals=len(parts))
    if finding:
        finding.parts = parts
    return finding


def worse_in_slice(results: Results) -> Finding | None:
    """Whether the model that `better_model` is about is worse than the reference in some slice, in ranking.

    Without scores it goes by decisions. Parts are the slices that are a yes, or else the most pressing.
    Evidence: `difference`.
    """
    keys = [info.key for info in results.slices if info.dataset == results.headline.dataset]
    comparison = results.finding("better_model") if keys else None
    if comparison is None:
        return None
    model, reference = comparison.evidence["difference"].model, results.reference
    metric = next(iter(_differences(results, model).values())).metric
    if _table_for(results, metric) is not None:
        # A slice has no deployment prevalence of its own.
        metric = "balanced_accuracy"
    rows = [headline_row(results, metric, model=model, versus=reference, slice=key) for key in keys]
    levels = [headline_row(results, metric, model=reference, slice=key) for key in keys]
    _, losses = _gains_and_losses(results, metric, rows, levels)
    z = needed_z(results, losses.looks)
    # Another model's loss is no fault of this one, and a loss overall is said once.
    is_news = model == results.headline.model and comparison.reason != "worse"
    parts = []
    for index in losses.pressing_first(z)[: max(int(losses.matter(z).sum()), 1)]:
        (answer, reason), row = losses.verdict(index, z), rows[index]
        assert row
        part = Finding(
            id="worse_in_slice", answer=answer, subjects=[keys[index]], evidence={"difference": row}
        )
        part.reason, part.severity = reason, "concern" if is_news and answer == "yes" else "none"
        parts.append(part)
    return overall("worse_in_slice", parts)


def _differences(results: Results, model: str) -> dict[Ground, Row]:
    """A model minus the reference, on each ground that both can be judged on."""
    task, chosen = TASKS[results.task], results.headline.metric
    candidates: dict[Ground, tuple[str, ...]] = {
        "ranking": (chosen, task.ranking) if task.metrics[chosen].kind == "ranking" else (task.ranking,),
        "decisions": ("cost", "balanced_accuracy"),
        "probabilities": ("brier",),
    }
    found, where = {}, {"model": model, "versus": results.reference}
    for ground, metrics in candidates.items():
        rows = (headline_row(results, id, _table_for(results, id), **where) for id in metrics)
        if row := next((row for row in rows if row and row.lower is not None), None):
            found[ground] = row
    return found


def _table_for(results: Results, metric: str) -> list[Row] | None:
    """Which model costs less, or has the lower Brier score, can turn with the prevalence.

    So where a deployment prevalence is stated, they count only as far as they were measured at it.
    """
    is_stated = results.settings.deployment_prevalence is not None
    return results.deployment if is_stated and metric in ("cost", "brier") else None


def _gains_and_losses(
    results: Results, id: str, differences: Sequence[Row | None], references: Sequence[Row | None]
) -> tuple[Effects, Effects]:
    metric = TASKS[results.task].metrics[id]
    gain = intervals_of(differences) if metric.better == "higher" else -intervals_of(differences)
    least = margin(results, metric, intervals_of(references).value)
    return Effects.of_difference(results, gain, least), Effects.of_difference(results, -gain, least)


def _of_model(results: Results, rows: dict[Ground, Row], z: float) -> Finding:
    grounds = [_on_ground(results, ground, row, z) for ground, row in rows.items()]
    gains = [part for part in grounds if part.answer == "yes"]
    if gains:
        # Whatever would stand in the way of a yes needs no allowance for other looks.
        single = [_on_ground(results, ground, row, needed_z(results, 1)) for ground, row in rows.items()]
        grounds = [b if b.reason == "worse" else a for a, b in zip(grounds, single, strict=True)]
    losses = [p for p in grounds if p.reason == "worse" and p.details["ground"] != "probabilities"]
    telling = min(losses or gains or grounds, key=lambda part: OUTCOMES.index(part.reason or part.answer))
    answer: Answer = telling.answer
    if not losses and not gains and any(part.answer == "not_established" for part in grounds):
        answer = "not_established"
    reason = "mixed" if gains and losses else telling.reason
    model = telling.evidence["difference"].model
    severity: Severity = "note" if gains or reason == "small" else "none"
    if model == results.headline.model:
        is_news = answer != "not_established" or reason in ("small", "worse", "slightly_worse")
        severity = "concern" if losses else "note" if is_news else "none"
    update = {"answer": answer, "severity": severity, "subjects": [model], "reason": reason, "parts": grounds}
    return telling.model_copy(update=update)


def _on_ground(results: Results, ground: Ground, row: Row, z: float) -> Finding:
    table = _table_for(results, row.metric)
    own, reference = (
        headline_row(results, row.metric, table, model=name) for name in (row.model, row.versus)
    )
    assert own
    assert reference
    better, worse = _gains_and_losses(results, row.metric, [row], [reference])
    answer, reason = better.verdict(0, z)
    if row.lower == row.upper == 0:
        answer, reason = "no", "same"
    elif worse.z[0] >= z:
        reason = "worse" if worse.matter(z)[0] else "slightly_worse"
    elif answer != "yes" and not reason and (better.size.lower[0] > 0 or worse.size.lower[0] > 0):
        reason = "looks"
    return Finding(
        id="better_model",
        answer=answer,
        subjects=[row.metric],
        reason=reason,
        evidence={"own": own, "reference": reference, "difference": row},
        details={"ground": ground, "margin": float(np.max(better.margin)), "deployed": table is not None},
    )


def _standing(rival: Finding) -> tuple[bool, float]:
    """Those that are better first, then by the gain on the first ground."""
    row = rival.parts[0].evidence["difference"]
    gain = -(row.value or 0) if row.metric in ("cost", "brier") else row.value or 0
    return rival.answer != "yes", -gain
