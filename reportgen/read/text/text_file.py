"""A text file, perhaps gzipped or in another encoding, as runs of whole lines in UTF-8."""

import codecs
import gzip
import io
import itertools
import math
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from reportgen.problems import InputError, Problem
from reportgen.read.storage.data_file import DataFile
from reportgen.read.text.quoting import Quoting
from reportgen.spec import limits
from reportgen.spec.limits import CHUNK_ROWS
from reportgen.spec.names import printable

RUN_BYTES = 1 << 25
_HEAD_BYTES = 1 << 20
_EMPTY_ROWS = 1_000
_LINE_END = re.compile(rb"[\r\n]")


class Span(NamedTuple):
    """Bytes of the text from `start`, which is on `line`, to be read in runs of about `size`."""

    start: int
    line: int
    size: int
    # Otherwise the span goes on to the end of the text.
    is_one_run: bool = False


class Head(NamedTuple):
    """A file's first lines with their ends, and estimates for the whole."""

    lines: list[str]
    total_lines: int
    total_bytes: int


def count_lines(text: bytes) -> int:
    """How many line ends there are, of any kind."""
    codes = np.frombuffer(text, np.uint8)
    feeds = codes == ord("\n")
    count = np.count_nonzero(feeds)
    if b"\r" in text:
        returns = codes == ord("\r")
        count += np.count_nonzero(returns[:-1] > feeds[1:]) + returns[-1]
    return int(count)


@dataclass(frozen=True)
class TextFile:
    file: DataFile
    encoding: str | None
    # Where a line end may belong to a cell.
    quoting: Quoting | None = None

    @classmethod
    def at(cls, file: DataFile, encoding: str | None) -> "TextFile":
        return cls(file, None if encoding in ("utf-8", "utf-8-sig") else encoding)

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def _is_gzipped(self) -> bool:
        return self.file.path.suffix.lower() == ".gz"

    def start(self, size: int) -> bytes:
        """The first bytes of the text."""
        with self.open() as (stream, _):
            return stream.read(size)

    def head(self) -> Head:
        with self.open() as (stream, raw):
            text = stream.read(_HEAD_BYTES)
            is_whole = len(text) < _HEAD_BYTES
            total = len(text) if is_whole else len(text) * self.file.stamp.size // raw.tell()
            text += self._read_line(stream)
        lines = list(itertools.islice(io.StringIO(self.decode(text), newline=""), limits.HEADER_LINES + 100))
        if not any(map(str.strip, lines)):
            raise self.file.empty()
        return Head(lines, (count_lines(text) + 1) * total // len(text), total)

    def spans(self, head: Head, skipped_lines: int) -> list[Span]:
        """Parts of about one chunk each. Text that can only be read from its start is one span."""
        start = len("".join(head.lines[:skipped_lines]).encode())
        parts = math.ceil(max(head.total_lines / CHUNK_ROWS, head.total_bytes / RUN_BYTES))
        whole = Span(start, skipped_lines + 1, head.total_bytes // parts + 1)
        # Finding where to cut takes a pass over the text, which from an object store is a download.
        if parts <= 1 or self._is_gzipped or self.encoding or self.file.store_root:
            return [whole]
        spans = []
        for text, line in self._cut(whole):
            spans.append(Span(start, line, len(text), is_one_run=True))
            start += len(text)
        return spans

    def runs(self, span: Span) -> Iterator[tuple[bytes, int]]:
        """Valid text that ends with a row, and the line on which it starts."""
        for text, line in self._cut(span):
            if not text.isascii():
                self.decode(text, line)
            yield text, line

    def _cut(self, span: Span) -> Iterator[tuple[bytes, int]]:
        with self.open() as (stream, _):
            if span.is_one_run:
                stream.seek(span.start, io.SEEK_CUR)
                yield stream.read(span.size), span.line
                return
            stream.read(span.start)
            line = span.line
            while text := stream.read(span.size):
                text += self._rest_of_row(stream, text)
                yield text, line
                line += count_lines(text)

    def _rest_of_row(self, stream: io.BufferedReader, text: bytes) -> bytes:
        lines = [self._read_line(stream)]
        # An empty row goes with the row after it, since one at the very end does not count.
        for _ in range(_EMPTY_ROWS):
            if lines[-1] and not lines[-1].strip(b'\r\n\t ",;|'):
                lines.append(self._read_line(stream))
        unsettled = bytearray(text + b"".join(lines))
        # Only a quote can close a cell. The bound is for one that nothing ever closes.
        while self.quoting and (start := self.quoting.open_cell(bytes(unsettled))) is not None:
            del unsettled[:start]
            while len(unsettled) <= limits.LINE_BYTES and (line := self._read_line(stream)):
                lines.append(line)
                unsettled += line
                if b'"' in line:
                    break
            else:
                break
        return b"".join(lines)

    def _read_line(self, stream: io.BufferedReader) -> bytes:
        """Like readline, but a lone carriage return ends a line too, and a line has a limit."""
        line = bytearray()
        while (ahead := stream.peek(1)) and not line.endswith((b"\r", b"\n")):
            end = _LINE_END.search(ahead)
            line += stream.read(end.end() if end else len(ahead))
            if len(line) > limits.LINE_BYTES:
                message = f"a line is longer than the limit of {limits.LINE_BYTES:,} bytes"
                raise InputError(Problem(message, "Write each row on a line of its own.", self.name))
        # Python's csv module on Windows writes two carriage returns.
        if line.endswith(b"\r") and (feed := re.match(rb"\r?\n", ahead)):
            line += stream.read(feed.end())
        return bytes(line)

    def decode(self, text: bytes, first_line: int = 1) -> str:
        try:
            return text.decode()
        except UnicodeDecodeError as error:
            raise self._wrong_encoding(first_line + count_lines(text[: error.start])) from None

    def _wrong_encoding(self, line: int | None = None) -> InputError:
        mend = (
            "Save it as UTF-8, or give the dataset its `encoding`: on Windows that is often cp1252 or utf-16."
        )
        return InputError(Problem(f"this is not {self.encoding or 'UTF-8'} text", mend, self.name, line))

    @contextmanager
    def open(self) -> Iterator[tuple[io.BufferedReader, io.BufferedReader]]:
        """The text in UTF-8 after any byte-order mark, and the file under it."""
        with self.file.open() as raw:
            try:
                with ExitStack() as stack:
                    stream = stack.enter_context(gzip.open(raw)) if self._is_gzipped else raw
                    if self.encoding:
                        recoded = pa.transcoding_input_stream(pa.input_stream(stream), self.encoding, "utf-8")
                        stream = stack.enter_context(io.BufferedReader(recoded))
                    if stream.peek(3).startswith(codecs.BOM_UTF8):
                        stream.read(3)
                    yield stream, raw  # type: ignore[misc]
            except UnicodeError:
                raise self._wrong_encoding() from None
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                message = f"this gzip file is damaged or cut short ({printable(error)})"
                raise InputError(Problem(message, "Write or copy it again.", self.name)) from None
