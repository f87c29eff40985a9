"""Findings in words.

`templates/answers/ID.html` holds a finding's sentences. The class `View` of a module `ID` here does any
choosing and arithmetic that they need.
"""

import pkgutil
from dataclasses import dataclass
from importlib import import_module

from jinja2.environment import TemplateModule
from markupsafe import Markup

from reportgen.present.results_view import ResultsView
from reportgen.present.text import tidy
from reportgen.results.conclusions import Finding, Severity

WITH_VIEWS = {module.name for module in pkgutil.iter_modules(__path__)}


@dataclass
class Answer:
    """One finding in words: a statement with its text, or else a phrase for a line that lists several."""

    id: str
    severity: Severity
    # False if the data cannot tell.
    is_settled: bool
    question: Markup
    statement: Markup
    text: Markup
    next_step: Markup
    phrase: Markup
    # The id of the section that holds the evidence.
    section: str | None
    # What follows `question`, for a theme that lays page 1 out as questions.
    verdict: Markup

    @property
    def is_concern(self) -> bool:
        return self.severity == "concern"

    @classmethod
    def of(cls, finding: Finding, words: TemplateModule, section: str | None) -> "Answer | None":
        """From what the finding's template set and wrote. None if that is nothing."""
        question, verdict, statement, more, next_step, phrase = (
            tidy(getattr(words, name, ""))
            for name in ("question", "verdict", "statement", "more", "next_step", "phrase")
        )
        text, is_settled = tidy(Markup(words) + " " + more), finding.answer != "not_established"
        if not (verdict or statement or text or phrase):
            return None
        # Only what is no news at all may shrink to a phrase.
        if phrase and finding.severity == "none":
            verdict = Markup("Fine:" if is_settled else "Cannot be told:")
            statement, text, next_step = Markup(), phrase + ".", Markup()
        else:
            statement, verdict = statement or tidy(verdict and question + " " + verdict), verdict or statement
            phrase = Markup()
        id, severity = finding.id, finding.severity
        return cls(id, severity, is_settled, question, statement, text, next_step, phrase, section, verdict)


@dataclass
class AnswerView:
    """The choosing and arithmetic of one finding's words. Its template has it as `view`."""

    report: ResultsView
    finding: Finding


def view_of(report: ResultsView, finding: Finding) -> AnswerView | None:
    """What the finding's template knows as `view`, or None if it needs none."""
    if finding.id not in WITH_VIEWS:
        return None
    view: type[AnswerView] = import_module(f"{__name__}.{finding.id}").View
    return view(report, finding)
