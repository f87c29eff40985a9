"""The report as HTML: for the screen, or for WeasyPrint."""

from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from markupsafe import Markup

from reportgen.present import colours, glossary
from reportgen.present.charts.figures import Figures
from reportgen.present.environment import blaming
from reportgen.present.first_page import first_page
from reportgen.present.results_view import ResultsView
from reportgen.present.section_view import SectionView
from reportgen.present.sections.appendix import AppendixView
from reportgen.present.text import description_html, tidy
from reportgen.present.wording import Wording
from reportgen.results import Results
from reportgen.results.sections import APPENDIX


@dataclass
class Section:
    """From `content/ID.html`."""

    id: str
    title: Markup
    parts: dict[str, Markup]


class Page:
    """Writes the page with a slot for each chart, so that it need not wait for the drawings."""

    def __init__(self, results: Results, templates: Path | None, figures: Figures) -> None:
        self._results = results
        self._templates = templates
        self._figures = figures

    def html(self, for_print: bool, has_pdf: bool) -> str:
        with blaming(self._templates):
            return self._html(Wording(self._results, self._templates, self._figures, for_print), has_pdf)

    def sections(self, wording: Wording) -> list[Section]:
        """A section with nothing to say is left out."""
        ids = [id for id in wording.contents if not self._is_emptied(id)]
        return [section for id in ids if (section := self._section(wording, id)).parts]

    def _html(self, wording: Wording, has_pdf: bool) -> str:
        results, report, for_print = self._results, wording.report, wording.context["for_print"]
        sections = self.sections(wording)
        script = wording.jinja.get_template("report.js").render().strip()
        layout = wording.context | {
            "opening": wording.opening,
            "sections": sections,
            "description": description_html(results.description) if results.description else "",
            "first_page": first_page(results, wording.opening, [each.id for each in sections], for_print),
            "accent": colours.accent(results),
            "has_pdf": has_pdf,
            "has_appendix": "appendix" not in report.omitted and not report.omitted.issuperset(APPENDIX),
            "script": Markup(script),
            "script_hash": b64encode(sha256(script.encode()).digest()).decode(),
        }
        # The glossary is filled once the pages that use its terms are written.
        terms: list[glossary.Term] = []
        layout["appendix"] = wording.run("content/appendix.html", view=AppendixView(report), used_terms=terms)
        # Paper explains the terms of page 1. A screen links those of every section to their meanings.
        passages = [wording.jinja.get_template("sections/opening.html").render(layout)]
        if not for_print:
            passages += [part for section in sections for part in section.parts.values()]
        terms += glossary.terms_in(passages, wording.run("content/glossary.html", glossary=glossary).entries)
        html = wording.jinja.get_template("report.html").render(layout)
        return html if for_print else glossary.linked(html, terms)

    def _section(self, wording: Wording, id: str) -> Section:
        """In a browser, a switched section is written for each model on each dataset."""
        own: SectionView = wording.context[id]
        if not own.is_switched:
            return _written(wording, id, own)
        views = {
            choice: view
            for choice in self._figures.views()
            if (view := type(own)(ResultsView(self._results, choice.model, choice.dataset))).applies
        }
        if wording.context["for_print"] or len(views) < 2:
            return _written(wording, id, next(iter(views.values()), own))
        written = [_written(wording, id, view) for view in views.values()]
        names = dict.fromkeys(name for section in written for name in section.parts)
        choose = wording.context["fig"].choose
        parts = {name: choose(list(views), [one.parts.get(name, "") for one in written]) for name in names}
        return Section(id, written[0].title, parts)

    def _is_emptied(self, section: str) -> bool:
        """An empty override takes a section out of the contents and the numbering too."""
        override = self._templates / "sections" / f"{section}.html" if self._templates else None
        return override is not None and override.is_file() and not override.read_bytes().strip()


def _written(wording: Wording, id: str, view: SectionView) -> Section:
    """The section about the model and dataset of that view."""
    parts: dict[str, Markup] = {}

    def part(name: str, caller: Callable[[], Markup] | None = None) -> str:
        """Without a body, a part that themes may name although it shows nothing of its own."""
        if caller is None:
            parts[name] = Markup()
        elif html := caller().strip():
            parts[name] = html
        return ""

    about = {}
    if view.report is not wording.report:
        report = view.report
        about = {"report": report, "row": report.row, "say": wording.run("phrases.html", report=report)}
    words = wording.run(f"content/{id}.html", part=part, view=view, **about)
    return Section(id, tidy(getattr(words, "title", "")), parts)
