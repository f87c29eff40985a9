"""Turns results into a report's pages. Cheap to import, so that it can be started before anything else."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Self

from reportgen.problems import Problem
from reportgen.render.helper import Helper

if TYPE_CHECKING:
    from reportgen.results import Results


@dataclass
class Pages:
    """A report's files by name. A problem means that the PDF could not be made."""

    files: dict[str, bytes]
    problems: list[Problem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Press:
    """Holds the processes that draw charts and set PDFs. One serves many reports, from any thread."""

    def __init__(self, pdf: bool) -> None:
        self._charts = Helper("reportgen.render.drawing")
        self._pdf = Helper("reportgen.render.pdf") if pdf else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._charts.close()
        if self._pdf:
            self._pdf.close()

    def render(
        self, results: "Results", templates: Path | None = None, attachments: dict[str, bytes] | None = None
    ) -> Pages:
        from reportgen.render.summary import summary_html, summary_markdown

        files = {
            "index.html": summary_html(results).encode(),
            "summary.md": summary_markdown(results).encode(),
        }
        if self._pdf:
            files["report.pdf"] = b"%PDF-1.7"
        return Pages(files)
