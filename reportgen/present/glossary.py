"""Which terms a report uses, and the links from them to their meanings."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from markupsafe import escape

from reportgen.present.results_view import ResultsView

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


class Finder:
    """Finds terms in HTML, singular or plural, the longest first."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self._ids = {_stem(escape(name)): term.id for term in terms for name in (term.label, *term.aliases)}
        longest_first = sorted(self._ids, key=len, reverse=True)
        # A template's line may break within a term. Before an object, `misses` is a verb.
        names = "|".join(r"\s+".join(map(re.escape, name.split())) for name in longest_first)
        self.pattern = re.compile(
            rf"(?<![\w-])(?!misses\s+(?:it|its|the)\b)({names})(?:e?s)?(?![\w-])", re.IGNORECASE | re.ASCII
        )

    def id_of(self, name: str) -> str:
        return self._ids[" ".join(name.lower().split())]


def _stem(name: str) -> str:
    return " ".join(name.lower().split()).removesuffix("s")


def of_metrics(report: ResultsView, aliases: Mapping[str, Sequence[str]]) -> list[Term]:
    """A term for each metric of the results. With formal terms, a count has no other name."""
    is_formal = report.results.look.terms == "formal"
    return [
        Term(
            id,
            metric.label,
            metric.description,
            () if is_formal and metric.kind == "count" else metric.other_names,
            metric.formula,
            aliases.get(id, ()),
        )
        for id, metric in (dict(report.task.per_class) | report.metrics).items()
        if id in report.measured and id != "rows"
    ]


def terms_in(passages: Iterable[str], terms: Sequence[Term]) -> list[Term]:
    """Those of the terms that the HTML uses, in alphabetical order."""
    finder = Finder(terms)
    used = set(map(finder.id_of, finder.pattern.findall(UNTOUCHED.sub(" | ", " ".join(passages)))))
    return sorted((term for term in terms if term.id in used), key=lambda term: term.label.lower())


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
            id = finder.id_of(found[1])
            if tag != "th":
                if id in seen:
                    return found[0]
                seen.add(id)
            return f'<a class="term" href="#term-{id}">{found[0]}</a>'

        pieces = UNTOUCHED.split(passage[0])
        pieces[::2] = [finder.pattern.sub(link, piece) for piece in pieces[::2]]
        return "".join(pieces)

    return html[:start] + PASSAGE.sub(link_passage, html[start:end]) + html[end:]
