"""`results.json` and `metrics.csv`."""

import codecs
import re
from dataclasses import fields
from datetime import datetime
from operator import attrgetter
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import from_json, to_json

from reportgen.problems import InputError, Problem
from reportgen.results import FORMAT, Results
from reportgen.results.rows import ROW_KEYS, Row

NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII | re.IGNORECASE)
# Where a cell may begin, also for a spreadsheet that splits lines at semicolons or tabs.
FORMULA = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=\s*[=+\-@])")
NEEDS_QUOTES = re.compile('[",\r\n]')


def results_json(results: Results) -> bytes:
    return results.model_dump_json().encode() + b"\n"


def read_results(path: Path) -> Results:
    """Stored results, or an `InputError` that says why this file is not."""

    def refusal(message: str, mend: str) -> InputError:
        return InputError(Problem(message, mend, str(path)))

    try:
        content = path.read_bytes()
    except OSError as error:
        raise refusal(f"cannot be read: {error.strerror}", "Give the path of a results.json.") from None
    restore = "Restore it from a copy, or build the report again."
    try:
        stored = from_json(content.removeprefix(codecs.BOM_UTF8))
    except ValueError as error:
        raise refusal(f"is damaged, or is not JSON: {error}", restore) from None
    number = stored.get("format") if isinstance(stored, dict) else None
    if type(number) is not int or number < 1:
        raise refusal("is not a results file: it has no `format` number", "Give the path of a results.json.")
    if number > FORMAT:
        raise refusal(
            f"has format {number}, which is newer than this reportgen reads (format {FORMAT})",
            "Upgrade reportgen.",
        )
    try:
        results = Results.model_validate(stored)
    except ValidationError as error:
        first = error.errors()[0]
        raise refusal(f"is damaged at {'.'.join(map(str, first['loc']))}: {first['msg']}", restore) from None
    for key, moment in (("created", results.created), ("as_of", results.as_of or results.created)):
        try:
            datetime.fromisoformat(moment)
        except ValueError:
            raise refusal(f"is damaged at {key}: this is not a date", restore) from None
    if results.headline.dataset not in (dataset.name for dataset in results.datasets) or not any(
        (row.dataset, row.model) == (results.headline.dataset, results.headline.model) for row in results.rows
    ):
        raise refusal("is damaged: it has no figures for its headline", restore)
    return results


def metrics_csv(results: Results) -> bytes:
    """Made a column at a time, which for many rows is several times as quick as the csv module."""
    columns = []
    for field in fields(Row):
        values = list(map(attrgetter(field.name), results.rows))
        columns.append(_number_cells(values) if field.type == float | None else _text_cells(values))
    text = "\r\n".join([",".join(ROW_KEYS), *map(",".join, zip(*columns, strict=True)), ""])
    # Excel reads accents only after a byte-order mark. Other readers prefer none, so ASCII gets none.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def _number_cells(values: list[float | None]) -> list[str]:
    """With the digits that results.json gives them."""
    return to_json(values, inf_nan_mode="null")[1:-1].replace(b"null", b"").decode().split(",")


def _text_cells(values: list[str | None]) -> list[str]:
    cells = {value: _text_cell(value or "") for value in set(values)}
    return list(map(cells.__getitem__, values))


def _text_cell(text: str) -> str:
    """Text that a spreadsheet shows and does not run."""
    inert = text if NUMBER.fullmatch(text) else FORMULA.sub("'", text)
    return '"' + inert.replace('"', '""') + '"' if NEEDS_QUOTES.search(inert) else inert
