"""Rows of users' data as CSV that is safe in a spreadsheet, and in a terminal."""

import csv
from typing import TYPE_CHECKING, TextIO

from reportgen.publish.formats import inert
from reportgen.read.cells import as_text
from reportgen.spec.limits import LINE_BYTES
from reportgen.spec.names import printable

if TYPE_CHECKING:
    import pandas as pd


def write_csv(rows: "pd.DataFrame", file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    cells = rows.astype(object).where(rows.notna(), None).to_numpy().tolist()
    for line in (list(rows.columns), *cells):
        texts = [inert(cell) if isinstance(cell, str) else as_text(cell) for cell in line]
        writer.writerow([printable(text, LINE_BYTES) for text in texts] if file.isatty() else texts)
