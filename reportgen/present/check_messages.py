"""Gives each check the sentences that the page has for it, for readers of results.json."""

from pathlib import Path

from reportgen.present.environment import blaming
from reportgen.present.sections.checks import CheckLine
from reportgen.present.text import sentence_of
from reportgen.present.wording import Wording
from reportgen.results import Results

# A page's sentences set names between isolates, and keep words together with no-break spaces.
PLAIN = str.maketrans("\u00a0", " ", "\u2068\u2069")


def add_messages(results: Results, templates: Path | None = None) -> None:
    """Fill in the `message` of each check that has none."""
    unworded = [check for check in results.checks if not check.message]
    if not unworded:
        return
    with blaming(templates):
        words = Wording(results, templates).run("checks.html")
        for check in unworded:
            check.message = sentence_of(words.sentence(CheckLine([check]))).translate(PLAIN)
