"""The scenarios of the findings study. Every module here named `*scenarios` lists some as `SCENARIOS`."""

import pkgutil
from collections import Counter
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import numpy as np

import reportgen

RESAMPLES = 500
CHECK_ANSWERS = {"fail": "yes", "pass": "no", "inconclusive": "not_established"}


def answer(results, question):
    """`question` is a finding's id. With `:concern` after it, a yes that is only a note counts as no."""
    if question == "check":
        return CHECK_ANSWERS[results.verdict]
    id, _, severity = question.partition(":")
    finding = results.finding("better_model" if id == "told_apart" else id)
    if finding is None:
        return "absent"
    if id == "told_apart" and finding.reason in ("worse", "slightly_worse", "tiny", "small"):
        return "yes"
    if severity and finding.answer == "yes" and finding.severity != severity:
        return "no"
    return finding.answer


class Scenario(NamedTuple):
    name: str
    # From a random generator to a table and its spec.
    world: Callable
    # By question. "check" is the spec's check failing, and "told_apart" any model's win or loss.
    truths: dict
    # For questions that no single finding answers: from the table and spec to "yes" or "no" by question.
    ask: Callable | None = None
    # For a slow scenario.
    most_reports: int | None = None

    def answers(self, reports):
        """How often each answer was given, by question."""
        counts = {question: Counter() for question in self.truths}
        for number in range(reports):
            frame, spec = self.world(np.random.default_rng([number, *self.name.encode()]))
            spec = spec | {"bootstrap": {"resamples": RESAMPLES, "seed": number}}
            for question, said in (self.ask or self._ask_one_report)(frame, spec).items():
                counts[question][said] += 1
        return counts

    def _ask_one_report(self, frame, spec):
        results = reportgen.evaluate(spec, data={"test": frame})
        return {question: answer(results, question) for question in self.truths}


def all_scenarios():
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    modules = [import_module(f"{__package__}.{name}") for name in names if name.endswith("scenarios")]
    return [scenario for module in modules for scenario in module.SCENARIOS]
