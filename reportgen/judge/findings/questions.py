"""The questions that every report is asked."""

from collections.abc import Callable

from reportgen.judge.findings.by_class import weak_class
from reportgen.judge.findings.calibration import miscalibrated
from reportgen.judge.findings.for_whom import uneven_abstentions, uneven_errors, weak_slice
from reportgen.judge.findings.operating_point import meets_target, pays_costs
from reportgen.judge.findings.over_time import got_worse
from reportgen.judge.findings.rival_by_slice import worse_in_slice
from reportgen.judge.findings.rivals import better_model
from reportgen.judge.findings.shift import scores_shifted
from reportgen.judge.findings.skill import beats_chance, separates_classes
from reportgen.judge.findings.trust import few_cases, optimistic, worse_than_training
from reportgen.results import Results
from reportgen.results.conclusions import Finding

# In the order in which page 1 answers them, after it has put the bad news first.
QUESTIONS: list[Callable[[Results], Finding | None]] = [
    optimistic,
    few_cases,
    uneven_abstentions,
    meets_target,
    beats_chance,
    separates_classes,
    weak_class,
    weak_slice,
    uneven_errors,
    got_worse,
    scores_shifted,
    pays_costs,
    better_model,
    worse_in_slice,
    worse_than_training,
    miscalibrated,
]


def findings_of(results: Results) -> list[Finding]:
    """A question that does not apply gives None."""
    return [finding for question in QUESTIONS if (finding := question(results))]
