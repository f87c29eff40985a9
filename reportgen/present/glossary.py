"""Which terms a report uses, and the links from them to their meanings."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from markupsafe import escape

from reportgen.present.wording import Wording

# Only running text and tables have terms, and a section's start is where each is linked afresh.
PASSAGE = re.compile(r"<section\b|<(p|dd|th|td)\b.*?</\1>", re.DOTALL)
# Users' text, controls and tags.
UNTOUCHED = re.compile(
    r"(<(?:bdi|a|label|output|select|svg)\b.*?</(?:bdi|a|label|output|select|svg)>|<[^>]*>)", re.S
)


@dataclass
class Term:
    id: str
    label: str
    description: str
    other_names: Sequence[str] = ()
    formula: str = ""
    # What else the pages call it.
    aliases: Sequence[str] = ()
    # Listed although the pages do not use its label, as for a line of caret's block.
    is_kept: bool = False


class Finder:
    """Finds terms in HTML, singular or plural, the longest first."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self.ids = {
            str(escape(name)).lower().removesuffix("s"): term.id
            for term in terms
            for name in (term.label, *term.aliases)
        }
        names = "|".join(map(re.escape, sorted(self.ids, key=len, reverse=True)))
        self.pattern = re.compile(rf"(?<![\w-])({names})(?:e?s)?(?![\w-])", re.IGNORECASE | re.ASCII)


def terms_in(wording: Wording, parts: Iterable[str]) -> list[Term]:
    """The terms of page 1 and of those parts, in alphabetical order."""
    opening, show = wording.opening, wording.context["parts"].table
    first = [opening.scope, opening.caution, opening.tally]
    first += [text for answer in opening.answers for text in (answer.question, answer.verdict, answer.text)]
    first += [show(table) for table in (opening.checks, opening.models) if table]
    terms: list[Term] = wording.run("content/glossary.html", Term=Term).entries
    finder = Finder(terms)
    text = UNTOUCHED.sub(" ", " ".join((*first, *parts)))
    used = {finder.ids[name.lower()] for name in finder.pattern.findall(text)}
    return sorted((term for term in terms if term.is_kept or term.id in used), key=lambda t: t.label.lower())


def linked(html: str, terms: Sequence[Term]) -> str:
    """Links a term where each section's text first uses it, and wherever it heads a line or a column."""
    listed = [term for term in terms if f'id="term-{term.id}"' in html]
    start, end = html.find("<main"), html.find('<div class="glossary"')
    if not listed or not 0 <= start < end:
        return html
    finder = Finder(listed)
    seen: set[str] = set()

    def link_passage(passage: re.Match[str]) -> str:
        tag = passage[1]
        if tag is None:
            seen.clear()
            return passage[0]

        def link(found: re.Match[str]) -> str:
            id = finder.ids[found[1].lower()]
            if tag != "th":
                if id in seen:
                    return found[0]
                seen.add(id)
            return f'<a class="term" href="#term-{id}">{found[0]}</a>'

        pieces = UNTOUCHED.split(passage[0])
        pieces[::2] = [finder.pattern.sub(link, piece) for piece in pieces[::2]]
        return "".join(pieces)

    return html[:start] + PASSAGE.sub(link_passage, html[start:end]) + html[end:]
