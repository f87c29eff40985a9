"""`results.json`, stored runs and `metrics.csv`."""

import codecs
import csv
import gzip
import io
import re
import zlib
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from reportgen.problems import InputError, Problem
from reportgen.publish.upgrade import upgrade_results
from reportgen.results import FORMAT, Results
from reportgen.results.rows import ROW_KEYS, row_values

NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII | re.IGNORECASE)
# Where a cell may begin, also for a spreadsheet that splits lines at semicolons or tabs.
FORMULA = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=\s*[=+\-@])")
RESTORE = "Restore it from a copy, or build the report again."
NOT_RESULTS = "Give the path of a results.json, or of a run in a history folder."


def results_json(results: Results) -> bytes:
    return results.model_dump_json().encode() + b"\n"


def results_gzip(results: Results) -> bytes:
    """About an eighth of the size, and without a time, so that builds repeat byte for byte."""
    return gzip.compress(results_json(results), compresslevel=6, mtime=0)


def read_results(path: Path) -> Results:
    """Stored results in today's format, or an `InputError` that says why this file holds none."""
    stored = _parse(path)
    try:
        upgrade_results(stored)
        results = Results.model_validate(stored)
    except ValidationError as error:
        first = error.errors()[0]
        raise _refusal(path, f"is damaged at {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        raise _refusal(path, f"is damaged: it is not what format {stored['format']} holds") from None
    for key, moment in (("created", results.created), ("as_of", results.as_of or results.created)):
        try:
            datetime.fromisoformat(moment)
        except ValueError:
            raise _refusal(path, f"is damaged at {key}: this is not a date") from None
    if results.headline.dataset not in (dataset.name for dataset in results.datasets) or not any(
        (row.dataset, row.model) == (results.headline.dataset, results.headline.model) for row in results.rows
    ):
        raise _refusal(path, "is damaged: it has no figures for its headline")
    return results


def _parse(path: Path) -> dict[str, Any]:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise _refusal(path, f"cannot be read: {error.strerror}", NOT_RESULTS) from None
    try:
        content = gzip.decompress(content) if path.suffix == ".gz" else content
        stored = from_json(content.removeprefix(codecs.BOM_UTF8))
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise _refusal(path, f"is damaged, or is not JSON: {error}") from None
    number = stored.get("format") if isinstance(stored, dict) else None
    if type(number) is not int or number < 1:
        raise _refusal(path, "is not a results file: it has no `format` number", NOT_RESULTS)
    if number > FORMAT:
        message = f"has format {number}, which is newer than this reportgen reads (format {FORMAT})"
        raise _refusal(path, message, "Upgrade reportgen.")
    return dict(stored)


def _refusal(path: Path, message: str, mend: str = RESTORE) -> InputError:
    return InputError(Problem(message, mend, str(path)))


def metrics_csv(results: Results) -> bytes:
    file, as_text = io.StringIO(), cache(inert)
    writer = csv.writer(file)
    writer.writerow(ROW_KEYS)
    for row in results.rows:
        writer.writerow([as_text(cell) if isinstance(cell, str) else cell for cell in row_values(row)])
    text = file.getvalue()
    # Excel reads accents only after a byte-order mark. Other readers prefer none, so ASCII gets none.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def inert(text: str) -> str:
    """Text that a spreadsheet shows and does not run."""
    return text if NUMBER.fullmatch(text) else FORMULA.sub("'", text)
