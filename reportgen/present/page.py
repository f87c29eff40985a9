"""The report as HTML: for the screen, or for WeasyPrint."""

from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from markupsafe import Markup

from reportgen.present import colours, first_page, glossary
from reportgen.present.charts.figures import Figures
from reportgen.present.contents import possible_sections
from reportgen.present.environment import blaming
from reportgen.present.text import description_html, tidy
from reportgen.present.wording import Wording
from reportgen.results import Results
from reportgen.results.sections import APPENDIX


@dataclass
class Section:
    """From `content/ID.html`."""

    id: str
    title: Markup
    # Its line in the contents.
    subject: Markup
    parts: dict[str, Markup]


class Page:
    """Writes the page with a slot for each chart, so that it need not wait for the drawings."""

    def __init__(self, results: Results, templates: Path | None, figures: Figures) -> None:
        self._results = results
        self._templates = templates
        self._figures = figures

    def html(self, for_print: bool, has_pdf: bool) -> str:
        results, omit = self._results, set(self._results.look.omit)
        with blaming(self._templates):
            wording = Wording(results, self._templates, self._figures, for_print)
            sections = self.sections(wording)
            terms = glossary.terms_in(wording, [part for found in sections for part in found.parts.values()])
            script = wording.jinja.get_template("report.js").render().strip()
            html = wording.jinja.get_template("report.html").render(
                wording.context,
                opening=wording.opening,
                sections=sections,
                appendix=wording.run("content/appendix.html", used_terms=terms),
                description=description_html(results.description) if results.description else "",
                first_page=first_page.fit(results, wording.opening, len(sections), for_print),
                accent=colours.accent(results),
                has_pdf=has_pdf,
                has_appendix="appendix" not in omit and not omit.issuperset(APPENDIX),
                script=Markup(script),
                script_hash=b64encode(sha256(script.encode()).digest()).decode(),
            )
        return html if for_print else glossary.linked(html, terms)

    def sections(self, wording: Wording) -> list[Section]:
        """A section with nothing to say is left out."""
        made = (_section(wording, id) for id in possible_sections(wording.report) if not self._is_emptied(id))
        return [section for section in made if section.parts]

    def _is_emptied(self, section: str) -> bool:
        """An empty override takes a section out of the contents and the numbering too."""
        override = self._templates / "sections" / f"{section}.html" if self._templates else None
        return override is not None and override.is_file() and not override.read_bytes().strip()


def _section(wording: Wording, id: str) -> Section:
    parts: dict[str, Markup] = {}

    def part(name: str, caller: Callable[[], Markup] | None = None) -> str:
        """Without a body, a part that themes may name although it shows nothing of its own."""
        if caller is None:
            parts[name] = Markup()
        elif html := caller().strip():
            parts[name] = html
        return ""

    words = wording.run(f"content/{id}.html", part=part)
    return Section(id, tidy(getattr(words, "title", "")), tidy(getattr(words, "subject", "")), parts)
