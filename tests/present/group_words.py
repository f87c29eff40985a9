"""The words of a report on slices and time, and the rows to check them by."""

import re
from functools import cache
from html import unescape

from sklearn.metrics import roc_auc_score

from reportgen.present.charts.figures import Figures
from reportgen.present.page import Page
from reportgen.present.wording import Wording
from reportgen.results.sections import SECTIONS
from tests.present.group_cases import CASES, evaluated


def text(html):
    """Cells are parted by ` | `, and a footnote's letter is left out."""
    html = re.sub(r"<sup>.*?</sup>|<slot \d+>|</?(i|bdi|wbr)>", "", re.sub(r"</t[hd]>", " | ", html))
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", html)).split())


def worded(results):
    """By id, the HTML of each answer and of each part of the two sections."""
    figures = Figures(results, None)
    wording = Wording(results, figures=figures, for_print=True)
    found = {answer.id: f"{answer.verdict} {answer.text}" for answer in wording.answers}
    omit = [id for id in SECTIONS if id not in ("slices", "trend")]
    only = results.model_copy(update={"look": results.look.model_copy(update={"omit": omit})})
    for section in Page(only, None, figures).sections(wording):
        found |= {f"{section.id}.{name}": str(part) for name, part in section.parts.items()}
    return found


@cache
def html(name):
    return worded(evaluated(name))


def said(name, place):
    return text(html(name)[place])


def rows_of(name):
    frame = CASES[name]()[1]["test"]
    return frame.assign(is_fraud=frame.y == "fraud", is_flagged=frame.p0 > 0.5)


def auc(frame, score="p0"):
    return roc_auc_score(frame.is_fraud, frame[score])


def red_cells(name, place):
    return [text(cell) for cell in re.findall(r'fail strong">(.*?)[<(]', html(name)[place])]
