"""The report as HTML: for the screen, or for WeasyPrint."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from markupsafe import Markup

from reportgen.render import colours
from reportgen.render.document import Document
from reportgen.render.environment import blaming, environment
from reportgen.render.sections.opening import Opening
from reportgen.render.text import description_html
from reportgen.results import Results

# A longer description would push the answers off page 1, so it follows them.
LONGEST_STANDFIRST = 520
LETTERS_PER_LINE = 118
LINES_PER_PAGE = {"a4": 55, "letter": 52}


class Page:
    """Writes the page with a slot for each chart, so that it need not wait for the drawings."""

    def __init__(self, document: Document, templates: Path | None) -> None:
        self._document = document
        self._templates = templates
        self._jinja = environment(templates)

    def html(self, for_print: bool, has_pdf: bool) -> str:
        document, results = self._document, self._document.facts.results
        with blaming(self._templates):
            script = self._jinja.get_template("report.js").render()
            return self._jinja.get_template("report.html").render(
                results=results,
                row=document.facts.row,
                opening=document.opening,
                sections=[section for section in document.sections if not self._is_removed(section.id)],
                appendix=document.appendix,
                description=description_html(results.description) if results.description else "",
                description_is_short=_is_short(results.description),
                opening_scale=_opening_scale(results, document.opening),
                accent=colours.accent(results),
                for_print=for_print,
                has_pdf=has_pdf,
                script=Markup(script),
                script_hash=b64encode(sha256(script.encode()).digest()).decode(),
            )

    def _is_removed(self, section: str) -> bool:
        """An empty override takes a section out of the contents and the numbering too."""
        override = self._templates / "sections" / f"{section}.html" if self._templates else None
        return override is not None and override.is_file() and not override.read_bytes().strip()

    def with_charts(self, html: str, drawings: list[str]) -> str:
        """Browsers get each chart inline, in the page's font; WeasyPrint draws an image twice as fast."""
        for figure, svg in zip(self._document.figures, drawings, strict=True):
            image = f'<img src="data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"'
            html = html.replace(f'<img data-chart="{figure.id}"', image)
            html = html.replace(f'<svg data-chart="{figure.id}"></svg>', svg)
        return html


def _is_short(description: str) -> bool:
    return (
        len(description) <= LONGEST_STANDFIRST
        and description.strip().count("\n\n") < 2
        and description.count("\n") < 9
    )


def _opening_scale(results: Results, first: Opening) -> float:
    """How far to shrink page 1's type so that it fits, from an estimate of its lines."""
    texts = [first.scope, first.caution, *(" ".join(answer) for answer in first.answers)]
    if _is_short(results.description):
        texts.append(results.description)
    lines = sum(len(text) // LETTERS_PER_LINE + 1.4 for text in texts if text)
    lines += 2.3 * (len(results.title) // 48 + 1) + sum(
        len(key + value) // 100 + 0.8 for key, value in results.about.items()
    )
    for table in filter(None, (first.checks, first.models)):
        lines += 4.5 + len(table.footnotes) / 2
        lines += sum(
            0.35 + 0.85 * (len(line.cells[0].text) // (55 if table is first.checks else 26) + 1)
            for line in table.lines
        )
    room = LINES_PER_PAGE[results.look.paper]
    return round(min(max((room / lines) ** 0.7, 0.8), 1), 2)
