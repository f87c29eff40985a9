"""The report as HTML: for the screen, or for WeasyPrint."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from markupsafe import Markup

from reportgen.render import colours
from reportgen.render.environment import blaming, environment
from reportgen.render.facts import Facts
from reportgen.render.parts import Figure, Section
from reportgen.render.sections import (
    calibration,
    checks,
    classes,
    comparison,
    datasets,
    decisions,
    imbalance,
    ranking,
    slices,
    thresholds,
    trend,
)
from reportgen.render.sections.appendix import appendix
from reportgen.render.sections.opening import Opening, opening
from reportgen.render.text import description_html
from reportgen.results import Results

BINARY_SECTIONS = (
    checks,
    imbalance,
    thresholds,
    ranking,
    comparison,
    datasets,
    calibration,
    decisions,
    slices,
    trend,
)
MULTICLASS_SECTIONS = (checks, imbalance, classes, comparison, datasets, slices, trend)
# A longer description would push the answers off page 1, so it follows them.
LONGEST_STANDFIRST = 520
LETTERS_PER_LINE = 118
LINES_PER_PAGE = {"a4": 50, "letter": 47}


class Page:
    def __init__(self, results: Results, templates: Path | None) -> None:
        self._facts = facts = Facts(results)
        self._templates = templates
        self._jinja = environment(templates)
        made = (
            module.section(facts) for module in (BINARY_SECTIONS if facts.is_binary else MULTICLASS_SECTIONS)
        )
        self._sections: list[Section] = [section for section in made if section.parts]
        self.figures: list[Figure] = [figure for section in self._sections for figure in section.figures()]

    def html(self, for_print: bool, has_pdf: bool) -> str:
        """The page with a slot for each chart, which `with_charts` fills."""
        facts, results = self._facts, self._facts.results
        first = opening(facts)
        with blaming(self._templates):
            script = self._jinja.get_template("report.js").render()
            return self._jinja.get_template("report.html").render(
                results=results,
                row=facts.row,
                opening=first,
                sections=self._sections,
                appendix=appendix(facts),
                description=description_html(results.description) if results.description else "",
                description_is_short=_is_short(results.description),
                opening_scale=_opening_scale(results, first),
                accent=colours.accent(results),
                for_print=for_print,
                has_pdf=has_pdf,
                script=Markup(script),
                script_hash=b64encode(sha256(script.encode()).digest()).decode(),
            )

    def with_charts(self, html: str, drawings: list[str], for_print: bool) -> str:
        """Fill the slots. They let the page be written while its charts are drawn."""
        for figure, svg in zip(self.figures, drawings, strict=True):
            if for_print:
                html = html.replace(
                    f'<img data-chart="{figure.id}"',
                    f'<img src="data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"',
                )
            else:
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
