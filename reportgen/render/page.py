"""The report as HTML: for the screen, or for WeasyPrint."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from markupsafe import Markup

from reportgen.render import colours, first_page
from reportgen.render.document import Document
from reportgen.render.environment import blaming, environment
from reportgen.render.text import description_html


class Page:
    """Writes the page with a slot for each chart, so that it need not wait for the drawings."""

    def __init__(self, document: Document, templates: Path | None) -> None:
        self._document = document
        self._templates = templates
        self._jinja = environment(templates)

    def html(self, for_print: bool, has_pdf: bool) -> str:
        document, results = self._document, self._document.facts.results
        sections = [section for section in document.sections if not self._is_removed(section.id)]
        with blaming(self._templates):
            script = self._jinja.get_template("report.js").render()
            return self._jinja.get_template("report.html").render(
                results=results,
                row=document.facts.row,
                opening=document.opening,
                sections=sections,
                appendix=document.appendix,
                description=description_html(results.description) if results.description else "",
                first_page=first_page.fit(results, document.opening, len(sections)),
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
