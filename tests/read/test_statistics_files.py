"""The files of SPSS, Stata and SAS."""

import datetime
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

DAYS = [datetime.date(2026, 3, 31), datetime.date(2026, 4, 1)]
FRAME = pd.DataFrame({"y": [1.0, 0.0], "p": [0.9, 0.25], "site": ["Zürich", ""], "day": DAYS})
WRITERS = {
    "d.sav": pyreadstat.write_sav,
    "d.zsav": lambda frame, name: pyreadstat.write_sav(frame, name, compress=True),
    "d.dta": pyreadstat.write_dta,
    "d.xpt": pyreadstat.write_xport,
    "d.sas7bdat": pyreadstat.write_sas7bdat,
}


@pytest.mark.parametrize("name", WRITERS)
def test_numbers_text_and_dates(read, name):
    WRITERS[name](FRAME.assign(at=pd.to_datetime(DAYS) + pd.Timedelta(hours=23)), name)
    columns = read.columns(name, positive_class=1, slices=["site", "day", "at"])

    assert columns == {
        "label": [1, 0],
        "m": [0.9, 0.25],
        "site": ["Zürich", "(blank)"],
        "day": ["2026-03-31", "2026-04-01"],
        "at": ["2026-03-31 23:00:00", "2026-04-01 23:00:00"],
    }


@pytest.mark.parametrize(
    ("name", "format", "stored", "shown"),
    [
        (
            "d.sav",
            "MOYR8",
            (datetime.date(2026, 3, 1) - datetime.date(1582, 10, 14)).days * 86400,
            "2026-03-01",
        ),
        ("d.sas7bdat", "MONYY7.", 24166, "2026-03-01"),
        ("d.sas7bdat", "WORDDATE18.", 24166, "2026-03-01"),
        ("d.sas7bdat", "DATEAMPM22.", 24166 * 86400, "2026-03-01"),
        ("d.sas7bdat", "DOLLAR8.", 24166, "24166"),
        ("d.dta", "%tdnn/dd/YY", 24166, "2026-03-01"),
        ("d.dta", "%tcDDmonCCYY_HH:MM:SS", 24166 * 86400_000, "2026-03-01"),
    ],
)
def test_dates_in_less_common_formats(read, name, format, stored, shown):
    WRITERS[name](FRAME.assign(day=float(stored)), name, variable_format={"day": format})

    assert read.columns(name, positive_class=1, slices="day")["day"] == [shown] * 2


def test_statas_periods(read):
    units = {"week": "tw", "month": "tm", "quarter": "tq", "half": "th"}
    days = pd.to_datetime(["2026-07-02", None])
    FRAME[["y", "p"]].assign(**dict.fromkeys(units, days)).to_stata("d.dta", convert_dates=units)
    columns = read.columns("d.dta", positive_class=1, slices=list(units))

    assert [columns[name][0] for name in units] == ["2026-07-02", "2026-07", "2026Q3", "2026-07"]
    assert {columns[name][1] for name in units} == {"(blank)"}


def test_codes_are_the_values_and_a_declared_missing_code_is_missing(read):
    frame = pd.DataFrame({"y": [1, 2, 9], "p": [0.9, 0.25, 0.5]})
    labels = {"y": {1: "ill", 2: "healthy", 9: "not asked"}}
    pyreadstat.write_sav(frame, "d.sav", variable_value_labels=labels, missing_ranges={"y": [9]})
    keys = {"class_names": {1: "sick", 2: "well"}}

    assert read.problem("d.sav", **keys).startswith('d.sav: row 3: column "y" has a missing value')
    assert read.columns("d.sav", missing="drop", **keys) == {"label": [1, 0], "m": [0.9, 0.25]}


def test_statas_float_is_not_widened(read):
    pd.DataFrame({"y": [1, 0, 0], "p": np.array([0.3, 0.1, np.nan], np.float32)}).to_stata("d.dta")
    (chunk,) = read.inputs("d.dta", positive_class=1, missing="drop").tables["test"].chunks

    assert list(map(str, chunk.scores["m"])) == ["0.3", "0.1"]


@pytest.mark.parametrize("name", ["d.sav", "d.dta", "d.sas7bdat", "d.xpt"])
def test_a_file_that_is_cut_short_or_something_else(read, name):
    WRITERS[name](pd.concat([FRAME] * 500), name)
    content = Path(name).read_bytes()

    for damaged in (content[: len(content) // 2 + 3], b"y,p\n1,0.9\n"):
        assert "cannot be read as a file of" in read.problem(read.file(damaged, name), positive_class=1)


def test_the_extra_is_named(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)

    assert 'pip install ".[stats]"' in read.problem(read.file("x", "d.dta"))
