"""Puts results into words, by running the templates that hold the sentences."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import Template, TemplateNotFound
from markupsafe import Markup

from reportgen.present.answers import Answer, view_of
from reportgen.present.contents import VIEWS, contents
from reportgen.present.environment import environment
from reportgen.present.opening import OpeningView
from reportgen.present.results_view import ResultsView
from reportgen.present.tables import Table
from reportgen.present.text import sentence_of, tidy
from reportgen.results import Results
from reportgen.results.conclusions import BIASED_LABELS, GRAVEST_FIRST, Finding

if TYPE_CHECKING:
    from reportgen.present.charts.figures import Figures


@dataclass
class Opening:
    """Page 1, from `content/opening.html`."""

    scope: Markup
    caution: Markup
    tally: Markup
    # Why the verdict is no pass: a sentence on each of the checks that fare worst.
    reasons: list[Markup]
    checks: Table | None
    # What the model does.
    behaviour: Answer | None
    # The concerns and then the notes. The other findings get a phrase each.
    statements: list[Answer]
    fine: list[Answer]
    untold: list[Answer]
    # The model beside the charlatan.
    models: Table | None

    @property
    def answers(self) -> list[Answer]:
        """All of them, in the order of the page."""
        return [*filter(None, [self.behaviour]), *self.statements, *self.fine, *self.untold]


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
        self.contents = contents(report)
        self.context: dict[str, Any] = {
            "results": results,
            "report": report,
            "row": report.row,
            "figures": figures,
            "for_print": for_print,
            **{id: view(report) for id, view in VIEWS.items()},
        }
        self.context["terms"] = self.run("terms.html").terms
        for name, template in (("say", "phrases.html"), ("parts", "parts.html")):
            self.context[name] = self.run(template)
        if figures is not None:
            self.context["fig"] = self.run("figures.html")

    def run(self, template: str | Template, **more: Any) -> Any:
        """A template's macros and top-level names, as attributes. As a string, what it wrote."""
        return self.jinja.get_template(template).make_module(self.context | more)

    @cached_property
    def answers(self) -> list[Answer]:
        """The findings in words: concerns, then notes, then the rest."""
        findings = [finding for finding in self.results.findings if finding.reason != BIASED_LABELS]
        findings.sort(key=lambda finding: GRAVEST_FIRST.index(finding.severity))
        return list(filter(None, map(self._answer, findings)))

    @cached_property
    def opening(self) -> Opening:
        page = self.run("content/opening.html", view=OpeningView(self.report))
        # It states figures and concludes nothing, so the results hold no such finding.
        behaviour = self._answer(Finding(id="behaviour", answer="yes"))
        return Opening(
            scope=tidy(page.scope),
            caution=tidy(page.caution),
            tally=tidy(page.tally),
            reasons=list(map(tidy, getattr(page, "reasons", ()))),
            checks=page.check_table,
            behaviour=behaviour,
            statements=[answer for answer in self.answers if not answer.phrase],
            fine=[answer for answer in self.answers if answer.phrase and answer.is_settled],
            untold=[answer for answer in self.answers if answer.phrase and not answer.is_settled],
            models=page.model_table,
        )

    def closing_lines(self) -> list[str]:
        """The line on what is fine and that on what cannot be told, as plain sentences."""
        words = self.run("answer_lines.html")
        lines = (tidy(words.fine(self.opening.fine)), tidy(words.untold(self.opening.untold)))
        return [sentence_of(line) for line in lines if line]

    def _answer(self, finding: Finding) -> Answer | None:
        """None if no template words this finding, or if that has nothing to say."""
        try:
            template = self.jinja.get_template(f"answers/{finding.id}.html")
        except TemplateNotFound:
            return None
        view, cases = view_of(self.report, finding), OpeningView(self.report).cases
        words = self.run(template, finding=finding, view=view, concerns=self.report.concerns, cases=cases)
        evidence = (id for id, section in self.contents.items() if finding.id in section.findings)
        return Answer.of(finding, words, next(evidence, None))
