"""The questions that every report is asked."""

from collections.abc import Callable

from reportgen.judge.findings.by_class import weak_class
from reportgen.judge.findings.calibration import miscalibrated
from reportgen.judge.findings.inputs import inputs_shifted, mix_changed
from reportgen.judge.findings.misjudged_slice import misjudged_slice
from reportgen.judge.findings.operating_point import meets_target, pays_costs
from reportgen.judge.findings.over_time import got_worse
from reportgen.judge.findings.rivals import better_model, worse_in_slice
from reportgen.judge.findings.segments import weak_segment
from reportgen.judge.findings.shift import scores_shifted
from reportgen.judge.findings.skill import beats_chance, separates_classes
from reportgen.judge.findings.trust import few_cases, optimistic, selective_labels, worse_than_training
from reportgen.judge.findings.uneven import uneven_abstentions, uneven_errors
from reportgen.judge.findings.weak_slice import weak_slice
from reportgen.results import Results
from reportgen.results.conclusions import BIASED_LABELS, Finding
from reportgen.stats.tasks import TASKS

# Each is named after its finding. Page 1 keeps this order within a severity, and a question may read the
# answers to those before it.
QUESTIONS: list[Callable[[Results], Finding | None]] = [
    optimistic,
    selective_labels,
    few_cases,
    got_worse,
    mix_changed,
    scores_shifted,
    inputs_shifted,
    uneven_abstentions,
    meets_target,
    separates_classes,
    beats_chance,
    pays_costs,
    better_model,
    worse_in_slice,
    weak_class,
    weak_slice,
    weak_segment,
    miscalibrated,
    misjudged_slice,
    uneven_errors,
    worse_than_training,
]
# The findings that still hold where only some kinds of case get a label.
ANY_LABELS = ("optimistic", "selective_labels", "few_cases", "scores_shifted", "inputs_shifted")


def findings_of(results: Results) -> list[Finding]:
    """The answer to each question that applies."""
    answered = results.model_copy(update={"findings": []})
    for question in QUESTIONS:
        if question.__name__ not in TASKS[results.task].unasked and (finding := question(answered)):
            answered.findings.append(finding)
    labels = answered.finding("selective_labels")
    if labels and labels.reason == "biased":
        return [each if each.id in ANY_LABELS else _unsettled(each) for each in answered.findings]
    return answered.findings


def _unsettled(finding: Finding) -> Finding:
    parts = [_unsettled(part) if part.id == finding.id else part for part in finding.parts]
    update = {"answer": "not_established", "severity": "none", "reason": BIASED_LABELS, "parts": parts}
    return finding.model_copy(update=update)
