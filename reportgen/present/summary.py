"""Page 1 in brief: for a pull-request comment, and for a notebook."""

from pathlib import Path

from reportgen.present import numbers
from reportgen.present.answers import Answer
from reportgen.present.environment import blaming
from reportgen.present.tables import Cell, Table
from reportgen.present.text import markdown
from reportgen.present.wording import Wording
from reportgen.results import Results


def summary_markdown(results: Results, templates: Path | None = None) -> str:
    with blaming(templates):
        wording = Wording(results, templates)
        first, closing_lines = wording.opening, wording.closing_lines()
    blocks = [f"## {markdown(results.title)}"]
    if results.verdict and first.checks:
        blocks.append(f"**Verdict: {results.verdict}.** {markdown(first.tally)}")
        blocks.append("\n".join(f"- {markdown(reason)}" for reason in first.reasons))
        blocks.append(_table(first.checks))
    blocks.append(f"{numbers.day(results.as_of or results.created)}. {markdown(first.scope)}")
    if first.caution:
        blocks.append(f"> {markdown(first.caution)}")
    if first.behaviour:
        blocks.append(_paragraph(first.behaviour))
    if first.models:
        blocks += [markdown(first.models.caption) + ":", _table(first.models)]
    blocks += [*map(_paragraph, first.statements), *map(markdown, closing_lines)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def summary_html(results: Results) -> str:
    """Plain elements, which take on a notebook's own style."""
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable("table").render(summary_markdown(results))


def _paragraph(answer: Answer) -> str:
    statement = f"**{markdown(answer.statement)}** " if answer.statement else ""
    return (statement + _joined(answer.text, answer.next_step)).strip()


def _joined(*texts: str | None) -> str:
    return " ".join(filter(None, (markdown(text or "") for text in texts)))


def _table(table: Table) -> str:
    letters = table.footnotes

    def entry(cell: Cell) -> str:
        return _joined(cell.text, cell.detail, cell.note and f"({letters[cell.note]})")

    lines = [
        [markdown(column.title) for column in table.columns],
        ["--:" if column.style == "number" else ":--" for column in table.columns],
        *(list(map(entry, line.cells)) for line in table.lines),
    ]
    notes = _joined(
        table.remark, *(text for note, letter in letters.items() for text in (f"({letter})", note))
    )
    return "\n\n".join(filter(None, ("\n".join(f"| {' | '.join(line)} |" for line in lines), notes)))
