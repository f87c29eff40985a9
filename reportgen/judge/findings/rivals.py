"""Is any model better than the reference: in ranking, in its decisions, or in its probabilities?"""

from typing import Literal

from reportgen.judge.findings.judging import Effects, headline_row, interval_of, margin, needed_z, overall
from reportgen.results import Results
from reportgen.results.conclusions import Answer, Finding, Severity
from reportgen.results.rows import Row
from reportgen.stats.tasks import TASKS

Ground = Literal["ranking", "decisions", "probabilities"]
# What a difference can come to, the most telling first.
OUTCOMES = ("worse", "yes", "small", "slightly_worse", "looks", "not_established", "tiny", "no", "same")


def better_model(results: Results) -> Finding | None:
    """A yes is better on one ground, and clearly worse neither in ranking nor in decisions.

    Parts are the other models, the best first. If the headline model is one, the answer is about it alone.
    A model's own parts are its grounds, each with its metric as the subject and the details `ground` and
    `margin`. Evidence: `own`, `reference` and `difference`, for a model those of its most telling ground.
    Reasons: `tiny` and `small` as in any finding, `worse` for a loss that matters, `slightly_worse` for one
    that is only established, `same` for a duplicate, `looks` for an interval that clears zero but does not
    allow for so many looks, and `mixed` for a model that is better on one ground and worse on another.
    Details: `rivals`, how many were looked at.
    """
    rivals = {model.name: differences(results, model.name) for model in results.models}
    z = needed_z(results, sum(map(len, rivals.values())))
    parts = [_of_model(results, rows, z) for rows in rivals.values() if rows]
    parts.sort(key=_standing)
    own = [part for part in parts if part.subjects == [results.headline.model]]
    finding = overall("better_model", own or parts, rivals=len(parts))
    if finding:
        finding.parts = parts
    return finding


def differences(results: Results, model: str) -> dict[Ground, Row]:
    """A model minus the reference, on each ground that both can be judged on."""
    task, chosen = TASKS[results.task], results.headline.metric
    candidates: dict[Ground, tuple[str, ...]] = {
        "ranking": (chosen, task.ranking) if task.metrics[chosen].kind == "ranking" else (task.ranking,),
        "decisions": ("cost", "balanced_accuracy"),
        "probabilities": ("brier",),
    }
    found = {}
    for ground, metrics in candidates.items():
        rows = (headline_row(results, id, model=model, versus=results.reference) for id in metrics)
        if row := next((row for row in rows if row and row.lower is not None), None):
            found[ground] = row
    return found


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
    metric = TASKS[results.task].metrics[row.metric]
    own, reference = (headline_row(results, metric.id, model=name) for name in (row.model, row.versus))
    assert own
    assert reference
    gain = interval_of([row]) if metric.better == "higher" else -interval_of([row])
    least = float(margin(results, metric, interval_of([reference]).value[0]))
    better, worse = (Effects.of_difference(results, size, least) for size in (gain, -gain))
    answer, reason = better.verdict(0, z)
    if row.lower == row.upper == 0:
        answer, reason = "no", "same"
    elif worse.z[0] >= z:
        reason = "worse" if worse.matter(z)[0] else "slightly_worse"
    elif answer != "yes" and not reason and (gain.lower[0] > 0 or gain.upper[0] < 0):
        reason = "looks"
    return Finding(
        id="better_model",
        answer=answer,
        subjects=[metric.id],
        reason=reason,
        evidence={"own": own, "reference": reference, "difference": row},
        details={"ground": ground, "margin": least},
    )


def _standing(rival: Finding) -> tuple[bool, float]:
    """Those that are better first, then by the gain on the first ground."""
    row = rival.parts[0].evidence["difference"]
    gain = -(row.value or 0) if row.metric in ("cost", "brier") else row.value or 0
    return rival.answer != "yes", -gain
