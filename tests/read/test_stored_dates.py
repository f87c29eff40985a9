"""Dates whose meaning only their source knows."""

import datetime

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

COLUMNS = {"y": ["sick", "well"], "p": [0.9, 0.25]}


def days(read, dataset, by="day"):
    table = read.inputs(dataset, time={"column": "at", "by": by}).tables["test"]
    return table.chunks[0].day.astype("M8[D]").astype(str).tolist()


def test_sparks_end_of_time(read):
    at = pa.array([datetime.datetime(2026, 3, 1), datetime.datetime(9999, 12, 31)], pa.timestamp("us"))
    pq.write_table(pa.table(COLUMNS | {"at": at}), "d.parquet", flavor="spark", store_schema=False)

    assert pq.read_metadata("d.parquet").schema.column(2).physical_type == "INT96"
    assert read.columns("d.parquet", slices="at")["at"] == ["2026-03-01", "9999-12-31"]


@pytest.mark.parametrize("from_1904", [False, True])
def test_a_workbooks_serial_numbers(read, from_1904):
    first_day = datetime.date(1904, 1, 1) if from_1904 else datetime.date(1899, 12, 30)
    with xlsxwriter.Workbook("d.xlsx", {"date_1904": from_1904}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["y", "p", "at"])
        sheet.write_row(1, 0, ["sick", 0.9, (datetime.date(2026, 3, 1) - first_day).days])
        sheet.write_row(2, 0, ["well", 0.25])
        sheet.write_datetime(2, 2, datetime.date(2026, 3, 2), book.add_format({"num_format": "yyyy-mm-dd"}))

    assert days(read, "d.xlsx") == ["2026-03-01", "2026-03-02"]


@pytest.mark.parametrize("save", [False, True])
def test_a_fiscal_quarter_starts_when_pandas_says(read, save):
    frame = pd.DataFrame(COLUMNS | {"at": pd.PeriodIndex(["2025Q1", "2025Q4"], freq="Q-MAR")})
    dataset = read.file(frame.to_parquet(), "d.parquet") if save else frame

    assert days(read, dataset, "quarter") == ["2024-04-01", "2025-01-01"]
    assert read.columns(dataset, slices="at")["at"] == ["2025Q1", "2025Q4"]


def test_a_databases_infinity(read):
    rows = "values ('sick', 0.9, date '2026-03-01'), ('well', 0.25, date 'infinity')"
    duckdb.sql(f"from ({rows}) t(y, p, until)").write_parquet("d.parquet")

    assert read.columns("d.parquet", slices="until")["until"] == ["2026-03-01", "(out of range)"]
    assert read.inputs("d.parquet", features="all").features["until"].kind == "category"
    assert '"(out of range)" in column "until" is not' in read.problem("d.parquet", time={"column": "until"})
