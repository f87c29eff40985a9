"""Users' text inside our sentences, and how a sentence becomes HTML, Markdown or plain text.

Templates write HTML, with each name in <bdi>. Outside a page, a sentence is an ordinary string in which
each name stands between Unicode's isolate marks.
"""

import re
import unicodedata
from html import unescape

from markupsafe import Markup, escape

OPEN, CLOSE = "\u2068", "\u2069"
NAME = re.compile(f"{OPEN}(.*?){CLOSE}", re.DOTALL)
TAG = re.compile(r"<[^>]*>")
# HTML's white space, which leaves out the no-break space.
SPACES = re.compile(r"[ \t\r\n]+")
# What XML forbids, and the marks that could reverse the sentence around a name.
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# Punctuation that Markdown or GitHub would act on. An underscore inside a word is harmless.
MARKDOWN = re.compile(r"[\\`*\[\]<>|~$&#!]|(?<![^\W_])_|_(?![^\W_])")
# GitHub links addresses, and notifies whoever is mentioned, even when they are escaped.
LINKED = re.compile(r"(?<=@)(?=\w)|(?<=:)(?=//)|(?<=www)(?=\.)", re.IGNORECASE)
# A longer name, such as that of a column, may break after an underscore rather than anywhere.
LONGEST_UNBROKEN = 16


def plain(text: str) -> str:
    return unicodedata.normalize("NFC", CONTROLS.sub("", text))


def named(name: str) -> str:
    """A model, dataset, threshold or slice. Pages set it in italics."""
    return f"{OPEN}{' '.join(plain(' '.join(name.split())).split())}{CLOSE}"


def quoted(class_name: str) -> str:
    """A class. Any text can be one, so sentences use it as an adjective and never inflect it."""
    return named(f"“{class_name}”")


def prose(sentence: str) -> Markup:
    """A sentence as HTML."""
    if isinstance(sentence, Markup):
        return sentence
    pieces = NAME.split(sentence)
    for position, piece in enumerate(pieces):
        text = escape(plain(piece))
        if position % 2:
            if len(piece) > LONGEST_UNBROKEN:
                text = breakable(text)
            text = Markup("<i><bdi>{}</bdi></i>" if _is_italic(piece) else "<bdi>{}</bdi>").format(text)
        pieces[position] = text
    return Markup("".join(pieces))


def breakable(html: str) -> Markup:
    """HTML that may break after an underscore."""
    return escape(html).replace("_", Markup("_<wbr>"))


def name_html(name: str) -> Markup:
    return prose(named(name))


def class_html(name: str) -> Markup:
    return prose(quoted(name))


def verbatim_html(text: str) -> Markup:
    """Users' text that needs nothing to set it off, as in a table's first column."""
    return Markup("<bdi>{}</bdi>").format(plain(text))


def tidy(html: str) -> Markup:
    """A template's output without the template's own line breaks and indents."""
    return Markup(SPACES.sub(" ", escape(html)).strip(" "))


def sentence_of(html: str) -> str:
    """The reverse of `prose`. Other markup is dropped."""
    if not isinstance(html, Markup):
        return html
    return unescape(TAG.sub("", str(tidy(html)).replace("<bdi>", OPEN).replace("</bdi>", CLOSE)))


def _is_italic(name: str) -> bool:
    """Classes have quotation marks instead, and only Latin, Greek and Cyrillic letters have italics."""
    return not name.startswith("“") and max(name, default="\uffff") < "\u0530"


def markdown(sentence: str) -> str:
    """A sentence as one line of Markdown."""
    pieces = NAME.split(SPACES.sub(" ", sentence_of(sentence)).strip())
    for position, piece in enumerate(pieces):
        text = LINKED.sub("\u2060", MARKDOWN.sub(r"\\\g<0>", plain(piece)))
        pieces[position] = f"*{text}*" if position % 2 and _is_italic(piece) else text
    return "".join(pieces)


def description_html(source: str) -> Markup:
    """The spec's Markdown, without raw HTML or images, and with headings below the report's own."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    tokens = parser.parse(plain(source))
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag, token.attrs = "p", {"class": "heading"} if token.nesting == 1 else {}
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def is_wide(letter: str) -> bool:
    """Whether it takes the room of two Latin letters."""
    return unicodedata.east_asian_width(letter) in "WF"


def shortened(text: str, most: int) -> str:
    """Cut from the middle, since long names often differ only at the end."""
    if len(text) <= most:
        return text
    tail = most // 3
    return f"{text[: most - tail - 1]}…{text[-tail:]}"
