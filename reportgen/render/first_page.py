"""Fits page 1 to its sheet, from an estimate of its lines. Trial layouts would take far too long."""

import re
from dataclasses import dataclass
from itertools import accumulate

from reportgen.render.sections.opening import Opening
from reportgen.render.text import is_wide
from reportgen.results import Results

# More than this would push the answers off page 1, so it follows them.
LONGEST_STANDFIRST = 520
MOST_ABOUT_LINES = 8
LINES_PER_PAGE = {"a4": 58, "letter": 54}
# The kicker, the rule below the title, and a margin for error.
HEADER_LINES = 2.5
SIGN_OFF_LINES = 7.5
SMALLEST_SCALE, LARGEST_SCALE = 0.8, 1.14


@dataclass
class FirstPage:
    has_description: bool
    about: dict[str, str]
    # The entries of `about` for which there was no room.
    more_about: dict[str, str]
    # Of the type, against that of the other pages.
    scale: float
    has_full_contents: bool
    # Where there is room, the reviewer signs the page that holds the answers.
    has_sign_off: bool
    # If not, what spills over must not get a page to itself.
    fits: bool


def fit(results: Results, opening: Opening, sections: int) -> FirstPage:
    entries = list(results.about.items())
    heights = [_lines(key + value, 110) * 0.9 for key, value in entries]
    kept = sum(total <= MOST_ABOUT_LINES for total in accumulate(heights))
    has_description = _is_short(results.description)
    lines = _opening_lines(opening) + sum(heights[:kept]) + 2.3 * _lines(results.title, 56)
    if has_description and results.description:
        # A blank line, a list item or a row of a table starts a block.
        lines += sum(
            _lines(block, 112) + 0.5 for block in re.split(r"\n(?=\W|\d)", results.description.strip())
        )

    brief_contents, full_contents = 1.2 * (sections // 3 + 1) + 2, 1.7 * (sections + 1) + 2.5
    room = LINES_PER_PAGE[results.look.paper] - HEADER_LINES - brief_contents
    # The sign-off is worth slightly smaller type.
    has_sign_off = lines <= 1.18 * (room - SIGN_OFF_LINES)
    room -= SIGN_OFF_LINES * has_sign_off
    has_full_contents = lines <= room - (full_contents - brief_contents)
    room -= (full_contents - brief_contents) * has_full_contents
    # Larger type takes both taller lines and more of them.
    scale = min((room / lines) ** 0.55, LARGEST_SCALE)
    return FirstPage(
        has_description,
        dict(entries[:kept]),
        dict(entries[kept:]),
        round(max(scale, SMALLEST_SCALE), 2),
        has_full_contents,
        has_sign_off,
        fits=scale > 0.95 * SMALLEST_SCALE,
    )


def _is_short(description: str) -> bool:
    return (
        len(description) <= LONGEST_STANDFIRST
        and description.strip().count("\n\n") < 2
        and description.count("\n") < 9
    )


def _lines(text: str, letters_per_line: int) -> int:
    return (len(text) + sum(map(is_wide, text))) // letters_per_line + 1


def _opening_lines(opening: Opening) -> float:
    lines = _lines(opening.scope + opening.caution, 112) + 0.5
    for question, verdict, text in opening.answers:
        lines += max(_lines(question, 24), _lines(verdict + text, 90)) + 0.45
    for table, letters_per_line in ((opening.checks, 52), (opening.models, 26)):
        if table:
            lines += 4.5 + 0.8 * _lines(table.remark + " ".join(table.footnotes), 135)
            lines += sum(0.3 + 0.85 * _lines(line.cells[0].text, letters_per_line) for line in table.lines)
    return lines
