"""A report's words, without drawing its charts."""

import re
from html import unescape

from reportgen.present.charts.figures import Figures
from reportgen.present.page import Page
from reportgen.present.wording import Wording


def page_html(results, templates=None, for_print=True):
    return Page(results, templates, Figures(results, None)).html(for_print, has_pdf=True)


def sections_of(results):
    figures = Figures(results, None)
    sections = Page(results, None, figures).sections(Wording(results, None, figures))
    return {section.id: section for section in sections}


def text_of(html):
    html = re.sub(r"<(style|script|pre|title)>.*?</\1>|</?(i|b|bdi|wbr|sup|code)>", "", html, flags=re.DOTALL)
    html = re.sub(r'<a class="term"[^>]*>(.*?)</a>', r"\1", html)
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", html)).split())
