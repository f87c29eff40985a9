"""The column of `time`: every way of saving a date gives its day in UTC, or a message."""

from datetime import UTC, date, datetime, timedelta, timezone

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.columns.date_columns import to_days

EPOCH = date(1970, 1, 1)


def dated(dates):
    return pd.DataFrame({"y": "sick", "p": 0.5, "at": dates})


def days(read, dataset, **time):
    chunks = read.inputs(dataset, time={"column": "at", **time}).tables["test"].chunks
    return [str(EPOCH + timedelta(day)) for chunk in chunks for day in chunk.day.tolist()]


def refusal(read, dates, **time):
    return read.problem(dated(dates), time={"column": "at", **time})


@pytest.mark.parametrize(
    "written",
    [
        *("2026-03-14", " 2026/3/14 ", "2026.03.14", "20260314", "2026年3月14日", "2026-W11-6"),
        *("2026-03-14 23:59:59.9999999999", "2026-03-14T00:00:00Z", "20260314T093000Z", "20260314093000"),
        *("2026-03-13T22:30:00-02:00", "2026-03-15 00:30:00+01", "2026-03-14 09:30:00 UTC"),
        *("2026-03-15 05:00:00 +0530 IST", "2026-03-15T00:30+01:00[Europe/Paris]"),
        *("14/03/2026", "14.3.2026 9:30", "3/14/2026 11:59:00 PM", "3/14/2026, 9:30\u202fAM", "03/14/26"),
        *("3/13/2026 11:30 pm -01:00", "3/15/2026 12:30 AM +01:00"),
        *("14 March 2026", "March 14th, 2026", "14MAR2026", "Sat, 14 Mar 2026 09:30:00 GMT"),
        *(
            "46095",
            "46095,75",
            46095.99,
            20260314,
            1773480600,
            1773480600_000,
            "1773480600000000",
            1773480600 * 10**9,
        ),
        *(
            date(2026, 3, 14),
            pd.Timestamp("2026-03-14 23:59"),
            pd.Timestamp("2026-03-15 08:00", tz="Asia/Tokyo"),
        ),
        pd.Period("2026-03-14"),
    ],
    ids=str,
)
def test_one_day_however_it_is_written(read, written):
    assert days(read, dated([written] * 2)) == ["2026-03-14"] * 2


@pytest.mark.parametrize(
    ("written", "day"),
    [
        ("Tue, 14 Apr 2026 00:00:00 +0000", "2026-04-14"),
        ("Thursday 1 October 2026", "2026-10-01"),
        ("2026-OCT", "2026-10-01"),
    ],
)
def test_the_t_of_a_name_is_not_the_one_before_a_time(read, written, day):
    assert days(read, dated([written])) == [day]


@pytest.mark.parametrize("written", ["2026-01", "Jan 2026", "01/2026", 202601, "2026Q1", "2026", 2026.0])
def test_a_longer_period_is_its_first_day(read, written):
    assert days(read, dated([written])) == ["2026-01-01"]


@pytest.mark.parametrize(
    ("written", "form"),
    [
        ("01/02/2026", "%d/%m/%Y"),
        ("02/01/2026 09:30", "%m/%d/%Y"),
        ("02.01.26 9:30 PM", "%m.%d.%y %I:%M %p"),
        ("31/Jan/2026:23:30:00 -0100", "%d/%b/%Y:%H:%M:%S %z"),
        ("Sun Feb  1 10:41:21 2026", "%a %b %d %H:%M:%S %Y"),
        ("2026-02-01", "%d/%m/%Y"),
        ("2026-01-02", "%Y-%d-%m"),
        (260201, "%y%m%d"),
        (2026020109, "%Y%m%d%H"),
        (20485, "days"),
        ("46054", "Excel"),
    ],
)
def test_a_format_settles_it(read, written, form):
    assert days(read, dated([written]), format=form) == ["2026-02-01"]


@pytest.mark.parametrize(
    ("last", "first"), [("13/02/2026", "2026-02-01"), ("02/13/2026", "2026-01-02")], ids=["day", "month"]
)
def test_one_late_row_settles_the_order_of_all(read, small_chunks, last, first):
    assert days(read, dated(["01/02/2026"] * 9 + [last])) == [first] * 9 + ["2026-02-13"]


@pytest.mark.parametrize("form", ["%d.%m.%y", "%y/%m/%d", "%d-%b-%y", "%m/%d/%y"])
def test_short_years_are_at_the_end_that_does_not_spread_them_over_decades(read, form):
    dates = pd.date_range("2026-01-01", "2026-01-28")

    assert days(read, dated(dates.strftime(form))) == list(dates.strftime("%F"))


def test_dates_that_read_the_same_either_way_need_no_format(read):
    assert days(read, dated(["01/01/2026", "02/02/2026"])) == ["2026-01-01", "2026-02-02"]


@pytest.mark.parametrize(
    ("dates", "words"),
    [
        (["01/01/2026", "01/02/2026 09:30"], '`format`: "%d/%m/%Y" or "%m/%d/%Y"'),
        (["13/01/2026", "14/01/2026", "01/15/2026"], 'iloc[2]: "01/15/2026" in column "at" has its day'),
        (["2026-02-28", "2026-02-30"], '"2026-02-30" in column "at" is not a date'),
        (["2026-02-28 25:00"], "not a date"),
        (["2026-02-28 09:00 EST"], "offset"),
        (["2026-02-28", "soon"], '"soon"'),
        (["2026-02-28", None], "missing value"),
        (["2026-02-28", "NA"], "missing value"),
        ([20485], "days"),
        ([2026031409], "`format`"),
        ([1773480600, 1773480600, 0], '"0"'),
        ([20260314, 20260314, 20260231], '"20260231"'),
        ([float("inf")], "not a date"),
        ([True], "not a date"),
    ],
)
def test_what_is_not_clearly_a_date_is_refused(read, dates, words):
    assert words in refusal(read, dates)


def test_a_date_must_fit_its_format(read):
    assert 'not a date in the format "%d/%m/%Y"' in refusal(read, ["02/13/2026"], format="%d/%m/%Y")


@pytest.mark.parametrize(
    ("by", "last"), [("day", "2005-06-24"), ("week", "2038-04-25"), ("month", "2166-08-31")]
)
def test_two_thousand_periods_are_the_most(read, by, last):
    beyond = str(date.fromisoformat(last) + timedelta(1))
    first = "2000-01-03" if by == "day" else "2000-01-01"

    assert days(read, dated([first, last]), by=by) == [first, last]
    assert "limit of 2,000 periods" in refusal(read, [first, beyond], by=by)


def test_a_baseline_before_the_data_is_refused(read):
    assert "starts in 2026-03" in refusal(read, ["2026-03-14"], baseline="2026-02")


def test_a_dropped_row_has_no_say_in_the_range(read):
    data = dated(["2026-03-14", "1026-03-14", ""]).assign(p=[0.5, None, 0.5])
    table = read.inputs(data, time={"column": "at"}, missing="drop").tables["test"]

    assert (table.dropped, len(table.chunks[0].day)) == (2, 1)


def test_only_the_headline_needs_dates(read):
    datasets = {"train": {"path": dated([0]).drop(columns="at"), "role": "train"}, "test": dated(["2026-03"])}
    tables = read.inputs(None, datasets=datasets, time={"column": "at"}).tables

    assert (tables["train"].chunks[0].day, tables["test"].chunks[0].day.tolist()) == (None, [20513])


@pytest.mark.parametrize("kind", [pa.date32(), pa.date64(), pa.timestamp("ms"), pa.timestamp("ns", "EST")])
def test_parquet_dates_before_1970(read, kind):
    at = pa.array([datetime(1969, 12, 31)], pa.timestamp("s")).cast(kind)
    pyarrow.parquet.write_table(pa.table({"y": ["sick"], "p": [0.5], "at": at}), "d.parquet")

    assert days(read, "d.parquet") == ["1969-12-31"]


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    st.lists(
        st.tuples(st.datetimes(datetime(1971, 1, 1), datetime(2099, 1, 1)), st.integers(-48, 56)), min_size=1
    ),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S.%f%z", "%Y/%m/%d %H:%M %z", "%b %d, %Y %I:%M:%S %p %z"]),
)
def test_zones_agree_with_the_standard_library(drawn, form):
    moments = [moment.replace(tzinfo=timezone(timedelta(minutes=15 * zone))) for moment, zone in drawn]
    expected = [(moment.astimezone(UTC).date() - EPOCH).days for moment in moments]
    texts = pa.array([moment.strftime(form) for moment in moments])

    assert to_days(texts, None).tolist() == to_days(texts, form).tolist() == [expected]
