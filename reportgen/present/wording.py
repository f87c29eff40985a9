"""Puts results into words, by running the templates that hold the sentences."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import TemplateNotFound
from jinja2.environment import TemplateModule
from markupsafe import Markup

from reportgen.present.environment import environment
from reportgen.present.results_view import ResultsView
from reportgen.present.sections.appendix import AppendixView
from reportgen.present.sections.check_lines import ChecksView
from reportgen.present.sections.class_tables import ClassesView
from reportgen.present.sections.curve_readings import DecisionsView
from reportgen.present.sections.period_tables import TrendView
from reportgen.present.sections.prevalence import PrevalenceView
from reportgen.present.sections.slice_tables import SlicesView
from reportgen.present.sections.threshold_tables import ThresholdsView
from reportgen.present.tables import Table
from reportgen.present.text import sentence_of, tidy
from reportgen.results import Results
from reportgen.results.checks import Verdict
from reportgen.results.conclusions import Finding

if TYPE_CHECKING:
    from reportgen.present.charts.figures import Figures

# The choosing and arithmetic that a section's words need, by the name under which templates know it.
# Each is made for every page, so it does its work only when asked.
VIEWS = {
    "appendix_view": AppendixView,
    "checks": ChecksView,
    "classes": ClassesView,
    "decisions": DecisionsView,
    "prevalence": PrevalenceView,
    "slices": SlicesView,
    "thresholds": ThresholdsView,
    "trend": TrendView,
}


@dataclass
class Answer:
    """One question of page 1, from `answers/ID.html`."""

    id: str
    question: Markup
    # The answer in a word or two, if it has one.
    verdict: Markup
    # What a crowded page keeps of `text`.
    brief: Markup
    text: Markup
    is_concern: bool


@dataclass
class Opening:
    """Page 1, from `content/opening.html`."""

    scope: Markup
    caution: Markup
    tally: Markup
    checks: Table | None
    answers: list[Answer]
    models: Table | None


class Wording:
    def __init__(
        self,
        results: Results,
        templates: Path | None = None,
        figures: "Figures | None" = None,
        for_print: bool = False,
    ) -> None:
        """Without `figures` there are only words and tables."""
        self.results = results
        self.jinja = environment(templates)
        self.report = report = ResultsView(results)
        self.context: dict[str, Any] = {
            "results": results,
            "report": report,
            "row": report.row,
            "figures": figures,
            "for_print": for_print,
            **{name: view(report) for name, view in VIEWS.items()},
        }
        self.terms: dict[str, str] = self.run("terms.html").terms
        self.context["terms"] = self.terms
        for name, template in (("say", "phrases.html"), ("parts", "parts.html")):
            self.context[name] = self.run(template)
        if figures is not None:
            self.context["fig"] = self.run("figures.html")

    def run(self, template: str, **more: Any) -> Any:
        """A template's macros and top-level names, as attributes. As a string, what it wrote."""
        module: TemplateModule = self.jinja.get_template(template).make_module(self.context | more)
        return module

    @cached_property
    def answers(self) -> list[Answer]:
        """What is wrong comes first."""
        asked = [("behaviour", None), *((finding.id, finding) for finding in self.results.findings)]
        answers = [answer for id, finding in asked if (answer := self._answer(id, finding))]
        return sorted(answers, key=lambda answer: not answer.is_concern)

    @cached_property
    def opening(self) -> Opening:
        page = self.run("content/opening.html")
        return Opening(
            scope=tidy(page.scope),
            caution=tidy(page.caution),
            tally=tidy(page.tally),
            checks=page.check_table,
            answers=self.answers,
            models=page.model_table,
        )

    def concerns(self) -> list[tuple[str, str, str]]:
        """Each question whose answer is bad news, with its verdict and its text in brief."""
        return [
            (sentence_of(answer.question), sentence_of(answer.verdict), sentence_of(answer.brief))
            for answer in self.answers
            if answer.is_concern
        ]

    def unmet_checks(self, most: int = 3) -> list[tuple[Verdict, str]]:
        """A sentence on each check that did not pass, failures first."""
        unmet = [line for line in self.context["checks"].worst_first if line.worst.verdict != "pass"]
        return [
            (line.worst.verdict, sentence_of(self.run("checks.html").sentence(line))) for line in unmet[:most]
        ]

    def _answer(self, id: str, finding: Finding | None) -> Answer | None:
        """None if no template words this finding as an answer, or if that has nothing to say."""
        name = f"answers/{id}.html"
        try:
            self.jinja.get_template(name)
        except TemplateNotFound:
            return None
        words = self.run(name, finding=finding)
        question, verdict, more = (tidy(getattr(words, part, "")) for part in ("question", "verdict", "more"))
        text = tidy(Markup(words))
        if not verdict and not text:
            return None
        is_concern = bool(getattr(words, "is_concern", False))
        return Answer(
            id, question, verdict, tidy(getattr(words, "brief", text)), tidy(text + " " + more), is_concern
        )
