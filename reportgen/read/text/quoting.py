"""Where the quoted cells of delimited text begin and end, so that it can be cut between rows."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

# What a quoted cell may hold: quotes that are doubled, or, from Spark and R's write.table, after a backslash.
_DOUBLED = rb'(?:[^"]++|"")*+'
_BACKSLASHED = rb'(?:[^"\\]++|\\.)*+'
_TAIL_BYTES = 1 << 16


class _Style(NamedTuple):
    uses_backslashes: bool
    # Where a cell opens that the text does not close.
    open_at: int | None


@dataclass(frozen=True)
class Quoting:
    separator: str
    # Quoted cells have spaces before them.
    is_padded: bool = False
    # The file's first rows have backslashes, which settles text that could be in either style.
    expects_backslashes: bool = False

    @property
    def _edges(self) -> bytes:
        return self.separator.encode() + (b"\r\n " if self.is_padded else b"\r\n")

    def learn(self, first_rows: bytes) -> "Quoting":
        style = self._consistent_style(first_rows)
        return replace(self, expects_backslashes=bool(style and style.uses_backslashes))

    def open_cell(self, text: bytes) -> int | None:
        """Where the quoted cell begins in which the text ends, if it does. The text starts with a cell."""
        if style := self._consistent_style(text):
            return style.open_at
        if b'"' not in text:
            return None
        return _end_short_of(
            text, rb'[^"]++|%b|"%b"' % (self._stray, _DOUBLED), self._late_point_outside(text)
        )

    def with_doubled_quotes(self, text: bytes) -> bytes:
        """The text as the parsers take it, with the same lines."""
        style = self._consistent_style(text)
        if style is None or not style.uses_backslashes:
            return text
        # NUL stands in for an escaped backslash, which must not escape the quote after it.
        return text.replace(b"\\\\", b"\0").replace(b'\\"', b'""').replace(b"\0", b"\\")

    def unclosed_quote(self, text: bytes) -> int | None:
        """Where a quote opens that would swallow the rows after it, in either parser."""
        on_one_line = rb'"(?:[^"\r\n]++|"")*+"'
        at_cell_end = rb'"%b"(?![^%b])' % (_DOUBLED, re.escape(self._edges))
        return _end_short_of(text, rb'[^"]++|%b|%b|%b' % (self._stray, on_one_line, at_cell_end))

    @property
    def _stray(self) -> bytes:
        """A quote within a cell, as in 5" disk, which is an ordinary character."""
        return rb'(?<=[^%b])"' % re.escape(self._edges)

    def _late_point_outside(self, text: bytes) -> int:
        """Saves going through the whole text: a lone quote that cannot open a cell leaves none open."""
        lone_quote = re.compile(rb'[^"%b]"(?!")' % re.escape(self._edges))
        found = lone_quote.search(text, max(len(text) - _TAIL_BYTES, 0))
        return found.end() if found else 0

    def _consistent_style(self, text: bytes) -> _Style | None:
        """Given a backslash before a quote: the style in which every quote is in its place, if any."""
        # Looking for one byte is many times faster than for two.
        if b"\\" not in text or b'\\"' not in text:
            return None
        edges = re.escape(self._edges)
        unfinished = None
        for inside in (_BACKSLASHED, _DOUBLED) if self.expects_backslashes else (_DOUBLED, _BACKSLASHED):
            opening = rb'(?<![^%b])"%b' % (edges, inside)
            end = _end_short_of(text, rb'[^"]++|%b"(?![^%b])' % (opening, edges))
            style = _Style(inside is _BACKSLASHED, end)
            if end is None:
                return style
            if unfinished is None and re.compile(opening, re.DOTALL).fullmatch(text, end):
                if self.expects_backslashes:
                    return style
                unfinished = style
        return unfinished


def _end_short_of(text: bytes, tokens: bytes, start: int = 0) -> int | None:
    """How far the text consists of these tokens, or None if it does throughout."""
    match = re.compile(b"(?:%b)*+" % tokens, re.DOTALL).match(text, start)
    return match.end() if match and match.end() < len(text) else None
