"""Does the model know anything: do its answers beat chance, and do its scores tell the classes apart?"""

from reportgen.judge.findings.judging import exceeds, headline_row, margin
from reportgen.results import Results
from reportgen.results.conclusions import Finding
from reportgen.stats.tasks import TASKS

# Less than this far above chance is a real skill, but a slight one.
SLIGHT = 0.1
# Classes are even if none is more than half as large again as another.
EVEN = 1.5


def beats_chance(results: Results) -> Finding | None:
    """Is balanced accuracy above the charlatan's?

    Evidence: the model's `balanced` and `accuracy`, and the charlatan's, `chance` and `free`.
    Details: `even_classes`, `has_skill`, `less_accurate`, and `on_answered` if `free` leaves out abstentions.
    The reason says what imbalance has to do with the accuracy: `same_answers` as the charlatan,
    `worse_than_chance`, `less_accurate` than the charlatan with little skill to show for it,
    `mostly_imbalance` or `partly_imbalance`. Or it is `tiny`, `small`, `one_class` or `undefined`.
    """
    weights = _weights_of_answers(results)
    present = [weight for weight in weights if weight]
    if not present:
        return None
    is_even = len(present) > 1 and max(present) <= EVEN * min(present)
    finding = Finding(id="beats_chance", answer="not_established", details={"even_classes": is_even})
    if len(present) == 1:
        finding.reason, finding.severity = "one_class", "note"
        return finding
    metrics = ("balanced_accuracy", "accuracy")
    balanced, accuracy = (headline_row(results, metric) for metric in metrics)
    chance, free = (headline_row(results, metric, results.baselines, model="charlatan") for metric in metrics)
    if chance is None or free is None or chance.value is None:
        return None
    answered, own_rate = (
        headline_row(results, metric) for metric in ("answered_share", "no_information_rate")
    )
    if answered and answered.value != 1 and own_rate and own_rate.value is not None:
        free, finding.details["on_answered"] = own_rate, True
    finding.evidence = {"chance": chance, "free": free}
    if balanced is None or accuracy is None or balanced.value is None or accuracy.value is None:
        finding.reason, finding.severity = "undefined", "concern"
        return finding

    least = float(margin(results, TASKS[results.task].metrics["balanced_accuracy"]))
    finding.answer, reason = exceeds(results, balanced, chance.value, least)
    has_skill = finding.answer == "yes" or reason in ("tiny", "small")
    is_slight = balanced.value < chance.value + SLIGHT
    is_less_accurate = accuracy.value < (free.value or 0) - 1e-12
    finding.evidence |= {"balanced": balanced, "accuracy": accuracy}
    finding.details |= {"has_skill": has_skill, "less_accurate": is_less_accurate}
    if _only_names(results, weights.index(max(weights))):
        finding.answer, finding.reason = "no", "same_answers"
    elif reason == "opposite":
        finding.reason = "worse_than_chance"
    elif is_even:
        finding.reason = reason
    elif is_less_accurate:
        finding.reason = "less_accurate" if is_slight else reason
    elif has_skill and balanced.value + SLIGHT < accuracy.value < (free.value or 0) + SLIGHT:
        finding.reason = "mostly_imbalance" if is_slight else "partly_imbalance"
    else:
        finding.reason = reason
    if finding.answer != "yes" or finding.reason in ("less_accurate", "mostly_imbalance"):
        finding.severity = "concern"
    elif finding.reason == "partly_imbalance":
        finding.severity = "note"
    return finding


def separates_classes(results: Results) -> Finding | None:
    """Is AUC above 0.5? Evidence: `ranking`. Reasons: `slight`, `tiny`, `small`, `backwards`."""
    is_chosen = results.headline.metric == "roc_auc_hand_till"
    auc = headline_row(results, results.headline.metric if is_chosen else TASKS[results.task].ranking)
    if auc is None or auc.value is None:
        return None
    answer, reason = exceeds(
        results, auc, 0.5, float(margin(results, TASKS[results.task].metrics[auc.metric]))
    )
    if reason == "opposite":
        reason = "backwards"
    elif answer == "yes" and auc.value < 0.5 + SLIGHT:
        reason = "slight"
    return Finding(
        id="separates_classes",
        answer=answer,
        severity="none" if answer == "yes" and reason is None else "concern",
        reason=reason,
        evidence={"ranking": auc},
    )


def _weights_of_answers(results: Results) -> list[float]:
    """How common each right answer is. With several labels those are "does not apply" and "applies"."""
    dataset = results.headline_dataset
    if not TASKS[results.task].has_several_labels:
        return dataset.class_weights
    given = sum(dataset.class_rows)
    return [dataset.rows * len(results.classes) - given, given]


def _only_names(results: Results, position: int) -> bool:
    """Whether the model gives every case the class at that position, or of several labels gives none."""
    if TASKS[results.task].has_several_labels:
        shares = (headline_row(results, "detection_prevalence", class_name=name) for name in results.classes)
        return all(share and share.value == 0 for share in shares)
    if TASKS[results.task].has_positive_class:
        others = ("fn", "tn") if position else ("tp", "fp")
        counts = (headline_row(results, cell) for cell in others)
        return all(count and count.value == 0 for count in counts)
    return {given for _, given, _ in results.confusion_cells()} == {position}
