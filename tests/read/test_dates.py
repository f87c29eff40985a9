"""The column of `time`: every way of saving a date gives its day, or a message."""

from datetime import UTC, date, datetime, timedelta, timezone

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.columns.dates.days import DayReader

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
    assert days(read, dated([written]), by="year") == ["2026-01-01"]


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
        (44592, "days since 1904-01-01"),
        (2085523200, "Seconds since 1960"),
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
        ([None, "NA"], "no row has a date"),
        ([2051308800], "as seconds since 1970 it would be 2035-01-02"),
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


@pytest.mark.parametrize(
    ("written", "by", "words", "form", "first"),
    [
        # SAS's seconds for the first days of 2015, 2016 and 2020.
        ([1735689600, 1767225600, 1893456000], "year", "2030-01-01", "seconds since 1960", "2015-01-01"),
        ([202602, 202603, 202610], "month", '"%Y%m". For a year and its ISO week', "%G%V", "2026-01-05"),
        (["2026Q1", "2026Q1", "2026Q4"], "quarter", "fiscal year", None, None),
    ],
)
def test_a_guess_that_ends_in_the_future_is_refused(read, monkeypatch, written, by, words, form, first):
    monkeypatch.setattr("reportgen.clock.today", lambda: date(2026, 3, 14))

    assert words in refusal(read, written, by=by)
    if form:
        assert days(read, dated(written), by=by, format=form)[0] == first


def test_a_stray_future_time_among_seconds_is_only_left_out(read):
    """The last is in 2065."""
    inputs = read.inputs(dated([1773446400] * 30 + [3000000000]), time={"column": "at"})

    assert inputs.tables["test"].future == 1


def test_a_date_must_fit_its_format(read):
    assert 'not a date in the format "%d/%m/%Y"' in refusal(read, ["02/13/2026"], format="%d/%m/%Y")


@pytest.mark.parametrize(
    ("by", "first", "last"),
    [
        ("day", "2000-01-03", "2005-06-24"),
        ("week", "1980-01-07", "2018-05-06"),
        ("month", "1800-01-01", "1966-08-31"),
    ],
)
def test_two_thousand_periods_are_the_most(read, by, first, last):
    beyond = str(date.fromisoformat(last) + timedelta(1))

    assert days(read, dated([first, last]), by=by) == [first, last]
    assert "limit of 2,000 periods" in refusal(read, [first, beyond], by=by)


@pytest.mark.parametrize(
    ("written", "by"),
    [("2026", "quarter"), ("2026Q1", "month"), ("Mar 2026", "week"), (202402, "week"), ("2026-W11", "day")],
)
def test_a_date_that_is_longer_than_a_period_is_refused(read, written, by):
    assert f"stands for more than a {by}" in refusal(read, [written], by=by)


def test_a_format_that_is_longer_than_a_period_is_refused(read):
    assert "gives only the month" in refusal(read, ["202603"], by="week", format="%Y%m")


@pytest.mark.parametrize("weeks", [[202402, 202403], [202411, 202412, 202413], ["2024-02", "2024-30"]])
def test_years_with_their_weeks_are_told_their_format(read, weeks):
    assert "%V" in refusal(read, weeks, by="week")


# 2025 starts on a Wednesday: ISO counts that week as the first, and %W and %U as week 0.
@pytest.mark.parametrize(
    ("form", "monday"), [("%G%V", "2025-01-06"), ("%Y%W", "2025-01-13"), ("%Y%U", "2025-01-13")]
)
def test_a_week_without_a_weekday_is_its_monday(read, form, monday):
    assert days(read, dated([202502]), by="week", format=form) == [monday]


def test_a_fiscal_quarter_is_its_own_days(read):
    assert days(read, dated(["2024-04-01/2024-06-30"]), by="quarter") == ["2024-04-01"]
    assert "more than a month" in refusal(read, ["2024-04-01/2024-06-30"])


BERLIN_MIDNIGHTS = pd.to_datetime(["2025-01-01", "2025-07-01"]).tz_localize("Europe/Berlin")
WAYS_TO_SAVE = {
    "typed": lambda times: times,
    "objects": lambda times: pd.Series(list(times.to_pydatetime()), dtype=object),
    "offsets": lambda times: pd.Series([datetime.fromisoformat(str(time)) for time in times], dtype=object),
    "iso": lambda times: [time.isoformat() for time in times],
    "compact": lambda times: times.strftime("%Y%m%dT%H%M%S%z"),
    "american": lambda times: times.strftime("%b %d, %Y %I:%M %p %z"),
}


@pytest.mark.parametrize("zone", [None, "America/Denver"])
@pytest.mark.parametrize("saved", WAYS_TO_SAVE.values(), ids=WAYS_TO_SAVE)
def test_midnights_are_dates_as_written(read, saved, zone):
    assert days(read, dated(saved(BERLIN_MIDNIGHTS)), zone=zone) == ["2025-01-01", "2025-07-01"]


@pytest.mark.parametrize("saved", WAYS_TO_SAVE.values(), ids=WAYS_TO_SAVE)
def test_one_late_time_of_day_makes_times_of_all_the_midnights(read, small_chunks, saved):
    times = BERLIN_MIDNIGHTS[[0] * 8].append(BERLIN_MIDNIGHTS[1:] + pd.Timedelta(hours=9))

    assert days(read, dated(saved(times))) == ["2024-12-31"] * 8 + ["2025-07-01"]


@pytest.mark.parametrize("saved", [*WAYS_TO_SAVE.values(), lambda times: [t.timestamp() for t in times]])
def test_the_zone_gives_the_calendar_in_winter_and_summer(read, saved):
    times = pd.to_datetime(["2025-01-31 22:30Z", "2025-01-31 23:30Z", "2025-07-31 22:30Z"])

    assert days(read, dated(saved(times)), zone="Europe/Berlin") == ["2025-01-31", "2025-02-01", "2025-08-01"]


@pytest.mark.parametrize(
    ("written", "used"),
    [("2025-01-31 23:30", None), ("2025-01-31 00:00+01:00", None), ("2025-01-31 12:00Z", "Asia/Tokyo")],
)
def test_the_calendar_is_told_only_if_it_was_used(read, written, used):
    table = read.inputs(dated([written]), time={"column": "at", "zone": "Asia/Tokyo"}).tables["test"]

    assert (table.zone, table.dates[0]) == (used, date(2025, 1, 31))


def test_rows_over_a_day_after_the_as_of_date_are_left_out_unread(read):
    data = dated(["2026-03-14", "2026-03-15", "2026-03-16", "9999-12-31", None])
    data.loc[2, "y"] = "to be decided"
    inputs = read.inputs(data, time={"column": "at"}, as_of="2026-03-14")
    table = inputs.tables["test"]

    assert (table.future, table.undated, len(table.chunks[0])) == (2, 1, 3)
    assert table.dates == (date(2026, 3, 14), date(2026, 3, 15))
    assert "2 rows were left out for being dated from 2026-03-16 to 9999-12-31" in inputs.warnings[0]


def test_the_future_goes_by_the_order_that_all_dates_show(read, small_chunks):
    data = dated(["01/12/2026"] * 8 + ["01/13/2026"])
    table = read.inputs(data, time={"column": "at"}, as_of="2026-02-01").tables["test"]

    assert (table.future, table.dates[0]) == (0, date(2026, 1, 12))


def test_nothing_but_the_future_is_refused(read):
    problem = read.problem(dated(["2026-05-01"] * 2), time={"column": "at"}, as_of="2026-03-14")

    assert "all 2 rows are dated on 2026-05-01, after the as-of date, 2026-03-14" in problem


@pytest.mark.parametrize("missing", [None, "refuse", "drop", "pending"])
def test_labels_that_are_not_due_are_pending_whether_or_not_they_have_come(read, missing):
    data = dated(["2026-03-04", "2026-03-05", "2026-03-14", None]).assign(y=["sick", "sick", None, "well"])
    time = {"column": "at", "labels_after": 10}

    assert read.columns(data, time=time, as_of="2026-03-14", missing=missing)["label"] == [1, -1, -1, 0]


def test_a_dropped_row_has_no_say_in_the_range_and_an_undated_one_stays(read):
    data = dated(["2026-03-14", "1026-03-14", ""]).assign(p=[0.5, None, 0.5])
    table = read.inputs(data, time={"column": "at"}, missing="drop").tables["test"]

    assert (table.dropped, table.undated, table.dates[0].year) == (1, 1, 2026)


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

    for written_as in (None, form):
        assert DayReader(written_as, zone="UTC").read(texts).tolist() == [expected]


@pytest.mark.parametrize("first", [date(2026, 3, 13), datetime(2026, 3, 13)])
@pytest.mark.parametrize("number", [46095, 46095.5, 20260314])
def test_a_number_among_pythons_dates(read, first, number):
    assert days(read, dated(pd.Series([first, number], dtype=object))) == ["2026-03-13", "2026-03-14"]
