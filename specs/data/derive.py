"""Writes the example files that are derived from others, or invented. It needs only Python."""

import csv
import random
from collections.abc import Iterable, Sequence
from pathlib import Path

HERE = Path(__file__).parent
VALIDATION_SHARE = 0.4


def write(file: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    with file.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream, lineterminator="\n").writerows([header, *rows])


def split_loans(folder: Path) -> None:
    """Deal the loans at random into validation and test, and number the grades A to G from 1 to 7."""
    with (HERE / "loans.csv").open(newline="", encoding="utf-8") as stream:
        loans = [
            {**loan, "grade_rank": "ABCDEFG".index(loan["grade"]) + 1} for loan in csv.DictReader(stream)
        ]
    # random() is the one method whose sequence Python promises to keep.
    draw = random.Random(0).random
    parts = ["validation" if draw() < VALIDATION_SHARE else "test" for _ in loans]
    for name in ("validation", "test"):
        rows = (loan.values() for loan, part in zip(loans, parts, strict=True) if part == name)
        write(folder / f"loans_{name}.csv", list(loans[0]), rows)


def invent_patients(file: Path, always: str, tp: int, fn: int, fp: int, tn: int) -> None:
    """Patients on whom a screening test has these counts, beside a test that always gives one answer."""
    sick, well = "disorder", "healthy"
    cells = {(sick, sick): tp, (sick, well): fn, (well, sick): fp, (well, well): tn}
    rows = [(*cell, always) for cell, count in cells.items() for _ in range(count)]
    write(file, ["status", "screening", "constant"], rows)


def derive(folder: Path) -> None:
    split_loans(folder)
    invent_patients(folder / "rare_disorder.csv", always="healthy", tp=45, fn=5, fp=396, tn=4554)
    invent_patients(folder / "common_disorder.csv", always="disorder", tp=78, fn=12, fp=1, tn=9)


if __name__ == "__main__":
    derive(HERE)
