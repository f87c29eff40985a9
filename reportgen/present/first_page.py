"""How much of the spec's own text, and of the findings, page 1 has room for."""

from dataclasses import dataclass
from itertools import accumulate

from reportgen.present.results_view import ResultsView
from reportgen.present.wording import Opening

# In letters. More would push the findings off page 1, so it follows them.
LONGEST_DESCRIPTION, LONGEST_ABOUT = 520, 600
LINE = 110
# With more statements than this, the spec's own text gives way to them.
MOST_IN_FULL = 6


@dataclass
class FirstPage:
    has_description: bool
    about: dict[str, str]
    # The entries of `about` for which there was no room.
    more_about: dict[str, str]
    # The ids of the notes that are given by their statement alone. A concern is always given in full.
    shortened: list[str]
    has_contents: bool

    # For themes. The page is never scaled, and what does not fit runs on to the next.
    scale = 1
    fits = True
    has_full_contents = False
    has_sign_off = False


def first_page(report: ResultsView, opening: Opening) -> FirstPage:
    results = report.results
    entries = list(results.about.items())
    lengths = (max(len(key + value), LINE // 2) for key, value in entries)
    kept = sum(total <= LONGEST_ABOUT for total in accumulate(lengths))
    description = results.description.strip()
    is_short = len(description) + LINE * description.count("\n") // 2 <= LONGEST_DESCRIPTION
    if len(opening.reasons) + len(opening.statements) > MOST_IN_FULL:
        kept, is_short = 0, not description
    return FirstPage(
        has_description=is_short,
        about=dict(entries[:kept]),
        more_about=dict(entries[kept:]),
        shortened=[answer.id for answer in opening.statements[MOST_IN_FULL:] if not answer.is_concern],
        has_contents="contents" not in report.omitted,
    )
