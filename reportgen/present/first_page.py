"""What page 1 has room for. Heights are estimated, in lines of running text, a little on the long side."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate

from reportgen.present.tables import Table
from reportgen.present.text import is_wide, sentence_of
from reportgen.present.wording import Opening
from reportgen.results import Results

ROOM = {"a4": 57.5, "letter": 53.6}
# How many letters fill a line of running text, of a title, of a table, and of a remark.
TEXT, TITLE, TABLE, REMARK = 118, 50, 128, 146
# In lines. More would push the findings out of sight, on a screen too, so it follows them.
LONGEST_DESCRIPTION, LONGEST_ABOUT = 6, 6
ALWAYS_IN_FULL = 2
SCALES = (0.95, 0.9, 0.85, 0.8)


@dataclass(frozen=True)
class FirstPage:
    has_description: bool
    about: dict[str, str]
    # The entries of `about` for which there was no room.
    more_about: dict[str, str]
    has_contents: bool
    # The ids of the findings that are given here by their statement, and in full where their evidence is.
    shortened: tuple[str, ...] = ()
    # Of the type.
    scale: float = 1
    fits: bool = True

    # For themes.
    has_full_contents = False
    has_sign_off = False


def first_page(results: Results, opening: Opening, sections: Collection[str], for_print: bool) -> FirstPage:
    """On a screen everything. On paper the fullest page that fits, or else the shortest."""
    entries = list(results.about.items())
    kept = sum(total <= LONGEST_ABOUT for total in accumulate(map(_about, entries)))
    fullest = FirstPage(
        has_description=_description(results.description) <= LONGEST_DESCRIPTION,
        about=dict(entries[:kept]),
        more_about=dict(entries[kept:]),
        has_contents="contents" not in results.look.omit,
    )
    for page in _ever_shorter(fullest, results, opening, sections):
        if not for_print or _height(page, results, opening, len(sections)) <= ROOM[results.look.paper]:
            return page
    return replace(page, fits=False)


def _ever_shorter(
    page: FirstPage, results: Results, opening: Opening, sections: Collection[str]
) -> Iterator[FirstPage]:
    yield page
    yield (page := replace(page, has_contents=False))
    yield (page := replace(page, about={}, more_about=results.about))
    yield (page := replace(page, has_description=not results.description))
    for answer in reversed(opening.statements[ALWAYS_IN_FULL:]):
        if answer.section in sections:
            yield (page := replace(page, shortened=(*page.shortened, answer.id)))
    for scale in SCALES:
        yield replace(page, scale=scale)


def _height(page: FirstPage, results: Results, opening: Opening, sections: int) -> float:
    def lines(*texts: str, letters: float = TEXT) -> int:
        return _lines(" ".join(map(sentence_of, texts)), letters / page.scale)

    def remark(table: Table) -> float:
        return 0.3 + 0.77 * lines(table.remark, *table.footnotes, letters=REMARK)

    height = 2.6 + 1.77 * lines(results.title, letters=TITLE * (0.75 if results.look.logo else 1))
    height += _description(results.description) if page.has_description else 0
    height += sum(map(_about, page.about.items()))
    if checks := opening.checks:
        height += 3.7 + sum(0.2 + lines(reason) for reason in opening.reasons) + remark(checks)
        for line in checks.lines:
            cells = zip(line.cells, checks.widths, strict=True)
            height += 0.26 + 0.81 * max(lines(c.text, c.detail, letters=TABLE * w / 100) for c, w in cells)
    height += 0.45 + lines(opening.scope, opening.caution)
    if opening.behaviour:
        height += 0.45 + lines(opening.behaviour.statement, opening.behaviour.text)
    if picture := opening.models:
        height += 2.3 + lines(picture.caption) + remark(picture)
        for line in picture.lines:
            least = 2.8 if line.style == "class" else 1.05
            height += max(least, 0.9 * lines(line.cells[0].text, letters=0.2 * TABLE))
    for answer in opening.statements:
        detail = () if answer.id in page.shortened else (answer.text, answer.next_step)
        height += 0.48 + lines(answer.statement, *detail, "→ A section’s title, page 10", letters=TEXT - 4)
    for answers in filter(None, (opening.fine, opening.untold)):
        height += 0.48 + lines("Too few cases to tell:", *(answer.phrase + ";" for answer in answers))
    contents = 1.7 + 1.15 * math.ceil((sections + 1) / 3) if page.has_contents else 0
    return page.scale * height + contents


def _description(markdown: str) -> float:
    """Any line of it may be an item of a list, and a blank one is the gap between paragraphs."""
    return sum(_lines(line, TEXT) or 0.45 for line in [*markdown.splitlines(), ""])


def _about(entry: tuple[str, str]) -> float:
    """Short entries share a line."""
    text = " ".join(entry)
    return 0.9 * _lines(text, TABLE) if len(text) > 40 else 0.45


def _lines(text: str, letters: float) -> int:
    return math.ceil((len(text.strip()) + sum(map(is_wide, text))) / letters)
