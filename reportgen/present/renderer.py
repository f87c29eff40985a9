"""Turns results into a report's pages. Cheap to import, so that it can be started before anything else."""

from collections.abc import Callable, Collection
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.present.charts import CHART_ENGINE
from reportgen.present.worker_process import borrowed
from reportgen.problems import Problem

if TYPE_CHECKING:
    from reportgen.results import Results

PDF_ENGINE = "reportgen.present.pdf"
FIGURE_FORMATS = ("svg", "png", "pdf", "json")
TABLE_FORMATS = ("docx", "tex")


@dataclass
class Pages:
    """A report's files by name. A problem means that the PDF could not be made."""

    files: dict[str, bytes]
    problems: list[Problem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def start_chart_engine() -> None:
    """For the next Renderer. A small report waits for the engine, so a head start shortens it by as much."""
    with borrowed(CHART_ENGINE):
        pass


class Renderer(ExitStack):
    """Borrows the processes that draw charts and set PDFs. New ones warm up until `render` is called."""

    def __init__(self, pdf: bool) -> None:
        super().__init__()
        self._charts = self.enter_context(borrowed(CHART_ENGINE))
        self._pdf = self.enter_context(borrowed(PDF_ENGINE)) if pdf else None

    def render(
        self,
        results: "Results",
        templates: Path | None = None,
        attachments: dict[str, bytes] | None = None,
        figures: Collection[str] = (),
        tables: Collection[str] = (),
        meanwhile: Callable[[], object] = lambda: None,
    ) -> Pages:
        """Raises InputError if one of the user's `templates` is broken.

        `attachments` go into the PDF. `figures` and `tables` are the formats in which those are exported.
        `meanwhile` is called when there is nothing to do but wait for the charts or the PDF.
        """
        from reportgen.present.charts.figures import Figures

        charts = Figures(results, self._charts)
        charts.start_usual()

        # Jinja loads while the charts are drawn.
        from reportgen.present.page import Page
        from reportgen.present.summary import summary_markdown

        page = Page(results, templates, charts)
        pages = Pages({})
        printing = None
        printed = page.html(for_print=True, has_pdf=True) if self._pdf or tables else ""
        if self._pdf:
            html = charts.filled(printed, for_print=True)
            printing = self._pdf.submit("write_pdf", html, attachments or {}, results.created)
        html = page.html(for_print=False, has_pdf=printing is not None)
        pages.files["summary.md"] = summary_markdown(results, templates).encode()
        meanwhile()
        pages.files["index.html"] = charts.filled(html, for_print=False).encode()
        pages.files |= charts.exported(figures) if figures else {}
        if tables:
            from reportgen.present.export import exported_tables

            pages.files |= exported_tables(printed, results, tables)
        if self._pdf and printing:
            outcome = printing.result()
            if isinstance(outcome, Problem):
                pages.problems.append(outcome)
                html = page.html(for_print=False, has_pdf=False)
                pages.files["index.html"] = charts.filled(html, for_print=False).encode()
            else:
                pages.files["report.pdf"], pages.warnings = outcome
            # It would not see a library or a font that is installed for the next build.
            self._pdf.is_reusable &= not (pages.problems or pages.warnings)
        return pages

    def screen_page(self, results: "Results", templates: Path | None = None) -> bytes:
        """The HTML page alone, with no PDF beside it."""
        from reportgen.present.charts.figures import Figures
        from reportgen.present.page import Page

        charts = Figures(results, self._charts)
        charts.start_usual()
        html = Page(results, templates, charts).html(for_print=False, has_pdf=False)
        return charts.filled(html, for_print=False).encode()
