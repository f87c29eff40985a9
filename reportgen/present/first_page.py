"""Fits page 1 to its sheet, from an estimate of its lines. Trial layouts would take far too long."""

import re
from dataclasses import dataclass
from itertools import accumulate

from reportgen.present.answers import Answer
from reportgen.present.text import is_wide, plain, sentence_of
from reportgen.present.wording import Opening
from reportgen.results import Results

# More than this would push the answers off page 1, so it follows them.
LONGEST_STANDFIRST = 520
MOST_ABOUT_LINES = 8
LINES_PER_PAGE = {"a4": 58, "letter": 54}
# The kicker, the rule below the title, and a margin for error.
HEADER_LINES = 3.2
SIGN_OFF_LINES = 7.5
SMALLEST_SCALE, COMFORTABLE_SCALE, LARGEST_SCALE = 0.78, 0.88, 1.14
# Larger type takes both taller lines and more of them.
SCALING = 0.55


@dataclass
class FirstPage:
    has_description: bool
    about: dict[str, str]
    # The entries of `about` for which there was no room.
    more_about: dict[str, str]
    # The ids of the answers that are given in brief.
    shortened: list[str]
    # Of the type, against that of the other pages.
    scale: float
    has_contents: bool
    has_full_contents: bool
    # Where there is room, the reviewer signs the page that holds the answers.
    has_sign_off: bool
    # If not, what spills over must not get a page to itself.
    fits: bool


def fit(results: Results, opening: Opening, sections: int, for_print: bool = True) -> FirstPage:
    """What page 1 holds. A screen is never crowded.

    A crowded sheet gives up, in turn: its sign-off, the detail of good news, the spec's own text, the
    contents, and the detail of bad news.
    """
    omit = results.look.omit
    entries = list(results.about.items())
    heights = [_lines(key + value, 110) * 0.9 for key, value in entries]
    kept = sum(total <= MOST_ABOUT_LINES for total in accumulate(heights))
    has_description, has_contents = _is_short(results.description), "contents" not in omit
    description = _description_lines(results.description) * has_description
    lines = _opening_lines(opening) + description + sum(heights[:kept]) + 2.3 * _lines(results.title, 56)
    brief_contents, full_contents = 1.2 * (sections // 3 + 1) + 2, 1.7 * (sections + 1) + 2.5
    room = LINES_PER_PAGE[results.look.paper] - HEADER_LINES - brief_contents * has_contents
    shortened: list[str] = []

    def is_crowded() -> bool:
        return for_print and (room / lines) ** SCALING < COMFORTABLE_SCALE

    def shorten(concerns: bool) -> None:
        nonlocal lines
        for answer in reversed(opening.answers):
            if answer.is_concern == concerns and is_crowded():
                lines -= _answer_lines(answer, answer.text) - _answer_lines(answer, answer.text)
                shortened.append(answer.id)

    shorten(concerns=False)
    if is_crowded():
        lines, kept = lines - sum(heights[:kept]), 0
    if is_crowded() and description:
        lines, has_description = lines - description, False
    if is_crowded() and has_contents:
        room, has_contents = room + brief_contents, False
    shorten(concerns=True)

    # The sign-off is worth slightly smaller type.
    has_sign_off = "sign_off" not in omit and lines <= 1.18 * (room - SIGN_OFF_LINES)
    room -= SIGN_OFF_LINES * has_sign_off
    has_full_contents = has_contents and lines <= room - (full_contents - brief_contents)
    room -= (full_contents - brief_contents) * has_full_contents
    scale = min((room / lines) ** SCALING, LARGEST_SCALE)
    return FirstPage(
        has_description=has_description,
        about=dict(entries[:kept]),
        more_about=dict(entries[kept:]),
        shortened=shortened,
        scale=round(max(scale, SMALLEST_SCALE), 2),
        has_contents=has_contents,
        has_full_contents=has_full_contents,
        has_sign_off=has_sign_off,
        fits=scale > 0.95 * SMALLEST_SCALE,
    )


def _is_short(description: str) -> bool:
    return (
        len(description) <= LONGEST_STANDFIRST
        and description.strip().count("\n\n") < 2
        and description.count("\n") < 9
    )


def _lines(words: str, letters_per_line: int) -> int:
    text = plain(sentence_of(words))
    return (len(text) + sum(map(is_wide, text))) // letters_per_line + 1


def _description_lines(description: str) -> float:
    # A blank line, a list item or a row of a table starts a block.
    blocks = re.split(r"\n(?=\W|\d)", description.strip())
    return sum(_lines(block, 112) + 0.5 for block in blocks if block)


def _answer_lines(answer: Answer, text: str) -> float:
    return max(_lines(answer.question, 24), _lines(answer.verdict + text, 90)) + 0.45


def _opening_lines(opening: Opening) -> float:
    lines = _lines(opening.scope + opening.caution, 112) + 0.5
    lines += sum(_answer_lines(answer, answer.text) for answer in opening.answers)
    for table in filter(None, (opening.checks, opening.models)):
        notes = "".join(map(sentence_of, (table.remark, *table.footnotes)))
        lines += 4.5 + 0.8 * _lines(notes, 135)
        letters_per_width = 125 / sum(column.width for column in table.columns)
        for line in table.lines:
            heights = (
                _lines(
                    sentence_of(cell.text) + sentence_of(cell.detail), int(letters_per_width * column.width)
                )
                for cell, column in zip(line.cells, table.columns, strict=True)
                if column.style == "text"
            )
            lines += 0.3 + 0.85 * max(heights)
    return lines
