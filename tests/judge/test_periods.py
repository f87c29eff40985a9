"""Figures by period, from a time column and from stored runs, and what is concluded from them."""

import dask.dataframe as dd
import numpy as np
import pytest
from sklearn import metrics as sk

import reportgen
from benchmarks.findings.worlds import SPEC, Group, draw
from reportgen.results.rows import Key, by_key
from tests.judge.stored_runs import after_runs

GOOD, BAD = Group(1500, 0.2, 0.88), Group(1500, 0.2, 0.7)
TIME = {"time": {"column": "at", "by": "month"}, "bootstrap": {"resamples": 400}}
ALARM = {"metric": "roc_auc", "since": "baseline", "min": -0.02, "judge": "alarm"}


def months(*groups):
    frame, _ = draw(np.random.default_rng(1), groups)
    days = (np.datetime64("2022-01") + frame.g.to_numpy()).astype(
        "datetime64[D]"
    ) + frame.index.to_numpy() % 28
    return frame.assign(at=days, region=np.array(["north", "south", "west"])[frame.index % 3])


def by_column(frame, **spec):
    """As of the day after the last month."""
    as_of = spec.get("as_of") or f"{np.datetime64(frame['at'].max(), 'M') + 1}-01"
    return reportgen.evaluate(SPEC | TIME | spec | {"as_of": as_of}, data={"test": frame})


def by_runs(frames, **spec):
    """`frames` are (date, rows), in the order in which they are run."""
    past, spec = [], SPEC | {"bootstrap": {"resamples": 400}} | spec
    for date, frame in frames:
        results = after_runs(spec | {"as_of": date}, frame, past)
    return results


def as_runs(frame):
    return [(f"2022-{month + 1:02}-01", rows) for month, rows in frame.groupby("g")]


def change(results, metric, place, versus="baseline", threshold=None):
    return by_key(results.changes)[
        Key(metric, "test", "m", threshold, versus, results.timeline.periods[place].key)
    ]


BOTH = pytest.mark.parametrize(
    "evaluated", [by_column, lambda frame, **spec: by_runs(as_runs(frame), **spec)], ids=["column", "runs"]
)


@BOTH
def test_the_baseline_pools_counts_but_averages_rankings(evaluated):
    frame = months(GOOD, Group(700, 0.5, 0.8), GOOD, BAD)
    results, each = evaluated(frame), [rows for _, rows in frame.groupby("g")]
    aucs, before = [sk.roc_auc_score(rows.y, rows.p) for rows in each], frame.query("g < 2")

    assert [period.in_baseline for period in results.timeline.periods] == [True, True, False, False]
    assert change(results, "roc_auc", 3).value == pytest.approx(
        aucs[3] - np.average(aucs[:2], weights=[rows.y.sum() for rows in each[:2]])
    )
    assert change(results, "roc_auc", 3, "previous").value == pytest.approx(aucs[3] - aucs[2])
    assert change(results, "precision", 3, threshold="0.5").value == pytest.approx(
        sk.precision_score(each[3].y, each[3].p > 0.5) - sk.precision_score(before.y, before.p > 0.5)
    )


@BOTH
def test_psi_is_over_the_baselines_tenths(evaluated):
    frame = months(Group(1000), Group(1000), Group(1000, shift=0.6))
    edges = np.quantile(frame.query("g == 0").p, np.arange(1, 10) / 10, method="averaged_inverted_cdf")
    shares = np.bincount(np.searchsorted(edges, frame.query("g == 2").p)) / 1000
    results = evaluated(frame)

    # Stored runs keep no rows, so theirs is interpolated.
    tolerance = 1e-9 if results.timeline.column else 0.08
    assert change(results, "psi", 2).value == pytest.approx(
        (shares - 0.1) @ np.log(shares / 0.1), rel=tolerance
    )
    assert results.finding("scores_shifted").answer == "yes"


def test_the_same_few_scores_have_no_psi_however_the_sizes_differ():
    frame = months(Group(5000), Group(100)).assign(p=lambda rows: np.where(rows.index % 5 < 2, 0.9, 0.1))

    assert change(by_column(frame), "psi", 1).value == pytest.approx(0)


@BOTH
def test_a_fall_is_dated_and_placed(evaluated):
    frame = months(*[GOOD] * 7)
    is_broken = (frame.g >= 4) & (frame.region == "west")
    frame.loc[is_broken, "p"] = np.random.default_rng(0).permutation(frame.p[is_broken])
    results = evaluated(frame, slices=["region"], checks=[ALARM])
    finding, may = results.finding("got_worse"), results.timeline.periods[4].key

    assert (finding.answer, finding.details["since"], finding.evidence["where"].slice) == (
        "yes",
        may,
        "region=west",
    )
    assert "roc_auc" in finding.subjects
    assert (results.checks[0].verdict, results.checks[0].since) == ("fail", may)


@BOTH
def test_a_fall_in_prevalence_is_explained_and_is_no_alarm(evaluated):
    results = evaluated(months(Group(3000, 0.3), Group(3000, 0.2), Group(3000, 0.05)), checks=[ALARM])
    finding = results.finding("got_worse")

    assert (finding.answer != "yes", results.verdict) == (True, "pass")
    assert (finding.parts[-1].reason, finding.parts[-1].details["precision_explained"] > 0.8) == (
        "rarer",
        True,
    )


@BOTH
def test_a_fault_that_is_over_is_no_longer_a_yes(evaluated):
    finding = evaluated(months(GOOD, GOOD, GOOD, BAD, BAD, GOOD, GOOD)).finding("got_worse")

    assert (finding.answer != "yes", finding.reason) == (True, "recovered")


@BOTH
def test_an_alarm_passes_with_nothing_to_compare(evaluated):
    results = evaluated(months(BAD), checks=[ALARM])

    assert (results.verdict, results.finding("got_worse")) == ("pass", None)


@BOTH
def test_latest_skips_a_thinly_labelled_period_except_for_what_needs_no_label(evaluated):
    frame = months(GOOD, GOOD, BAD)
    frame.loc[(frame.g == 2) & (frame.index % 5 > 0), "y"] = np.nan
    checks = [
        {"metric": "roc_auc", "period": "latest", "min": 0.8},
        {"metric": "labelled_share", "period": "latest", "min": 0.5},
        {"metric": "selection_rate", "period": "latest", "max": 1},
    ]
    results = evaluated(frame, missing="pending", checks=checks)
    periods = results.timeline.periods

    assert [period.state for period in periods] == ["judged", "judged", "thin"]
    assert [(check.row.slice, check.verdict) for check in results.checks[:2]] == [
        (periods[1].key, "pass"),
        (periods[2].key, "fail"),
    ]
    assert results.checks[2].row.value == pytest.approx((frame.query("g == 2").p > 0.5).mean())


@BOTH
def test_the_baseline_waits_for_the_first_labels(evaluated):
    frame = months(GOOD, GOOD, GOOD, GOOD, BAD)
    results = evaluated(frame.assign(y=frame.y.mask(frame.g < 2)), missing="pending", checks=[ALARM])

    assert (results.finding("got_worse").answer, results.verdict) == ("yes", "fail")


def test_a_period_too_small_to_tell_does_not_end_a_failure():
    results = by_column(months(GOOD, GOOD, BAD, Group(30, 0.4, 0.75), BAD), checks=[ALARM])

    assert [period.verdict for period in results.timeline.periods[2:]] == ["fail"] * 3
    assert results.checks[0].since == "at=2022-03"


def test_an_easy_class_that_stops_occurring_is_no_fall_but_a_real_one_is_still_seen():
    frame = months(*[Group(900)] * 4).assign(y=lambda rows: rows.index % 3)
    luck = np.random.default_rng(0).random(len(frame))

    def finding(error_rate):
        is_wrong = (frame.y > 0) & (luck < np.where(frame.g == 3, error_rate, 0.3))
        rows = frame.assign(says=frame.y.mask(is_wrong, 3 - frame.y)).query("y > 0 or g < 2")
        spec = TIME | {"label": "y", "models": {"m": {"prediction": "says"}}}
        return reportgen.evaluate(spec, data={"test": rows}).finding("got_worse")

    assert (finding(0.3).answer != "yes", finding(0.5).answer) == (True, "yes")


def test_a_model_that_stops_answering_has_got_worse():
    frame = months(GOOD, GOOD, GOOD)
    frame["says"] = np.where(frame.g == 2, 2, frame.p > 0.5)

    finding = by_column(frame, models={"m": {"prediction": "says", "abstain": 2}}).finding("got_worse")
    assert (finding.answer, finding.subjects) == ("yes", ["answered_share"])


def test_runs_on_the_same_data_go_stale_and_are_no_further_evidence():
    first, second = (rows for _, rows in months(GOOD, GOOD).groupby("g"))
    runs = [
        ("2022-01-01", first),
        ("2022-01-02", second),
        ("2022-01-09", second),
        ("2022-01-11", second[::-1]),
    ]
    checks = [ALARM, {"metric": "data_age", "max": 7}]
    fresh, stale = by_runs(runs[:3], checks=checks), by_runs(runs, checks=checks)

    assert [(check.verdict, check.reason) for check in fresh.checks] == [("pass", None)] * 2
    assert [(check.verdict, check.reason) for check in stale.checks] == [
        ("inconclusive", "old_data"),
        ("fail", None),
    ]
    assert (stale.checks[1].row.value, stale.checks[1].is_standing) == (9, False)
    assert [period.is_repeat for period in stale.timeline.periods] == [False, False, True, True]


def test_runs_on_a_rolling_window_are_seen_to_overlap():
    frame = months(Group(3400, 0.3))
    dates = [f"2022-01-{day + 1:02}" for day in range(8)]
    rolling = [(date, frame[50 * day : 3000 + 50 * day]) for day, date in enumerate(dates)]
    apart = [(date, frame[400 * day : 400 * day + 400]) for day, date in enumerate(dates)]

    assert by_runs(rolling).timeline.fresh_share < 0.1
    assert by_runs(apart).timeline.fresh_share == 1


@BOTH
def test_psi_sees_a_move_of_a_score_that_many_rows_share(evaluated):
    frame = months(GOOD, GOOD, GOOD).assign(p=lambda rows: 0.5 + rows.p / 2)
    frame.loc[frame.index % 2 == 0, "p"] = np.where(frame.g == 2, 0.2, 0.1)[::2]
    results = evaluated(frame)

    assert change(results, "psi", 1).value < 0.05
    assert change(results, "psi", 2).value > 1


def test_a_run_that_fills_in_the_past_is_checked_as_of_its_own_date():
    first, second, third = as_runs(months(GOOD, GOOD, BAD))
    results = by_runs([first, third, second], checks=[ALARM])

    assert [period.verdict for period in results.timeline.periods] == ["pass", "pass", "fail"]
    assert results.finding("got_worse").answer == "yes"


def test_any_check_says_since_which_run_it_has_failed():
    results = by_runs(as_runs(months(BAD, GOOD, BAD, BAD)), checks=[{"metric": "roc_auc", "min": 0.8}])

    assert results.checks[0].since == "run=2022-03-01"


def test_empty_small_and_unfinished_periods_are_marked_and_a_bound_on_rows_sees_them():
    frame = months(GOOD, GOOD, Group(2000), Group(3)).query("g != 1")
    checks = [{"metric": "rows", "period": "latest", "min": 100}]
    results, finished = by_column(frame, checks=checks, as_of="2022-04-30"), by_column(frame, checks=checks)

    assert [(p.name, p.state, p.counted_in, p.is_unfinished) for p in results.timeline.periods] == [
        ("2022-01", "judged", None, False),
        ("2022-02", "empty", None, False),
        ("2022-03", "judged", None, False),
        ("2022-04", "small", "at=2022-03", True),
    ]
    assert {row.slice for row in results.rows} == {None, "at=2022-01", "at=2022-03"}
    assert [(each.verdict, each.checks[0].row.slice) for each in (results, finished)] == [
        ("pass", "at=2022-03"),
        ("fail", "at=2022-04"),
    ]


def test_the_baseline_is_never_longer_than_twelve_periods_and_may_be_a_dataset():
    frame = months(*[Group(60, 0.4)] * 40)
    assert sum(period.in_baseline for period in by_column(frame).timeline.periods) == 12

    earlier, frame = months(GOOD).drop(columns="at"), months(BAD, BAD)
    spec = SPEC | TIME | {"time": {"column": "at", "by": "month", "baseline": "before"}}
    results = reportgen.evaluate(spec, data={"test": frame, "before": earlier})
    first = frame.query("g == 0")
    assert change(results, "roc_auc", 0).value == pytest.approx(
        sk.roc_auc_score(first.y, first.p) - sk.roc_auc_score(earlier.y, earlier.p)
    )


def test_without_any_label_the_scores_are_still_followed():
    frame = months(GOOD, Group(1500, shift=1)).assign(y=np.nan)
    results = by_column(
        frame, missing="pending", slices=["region"], thresholds=[{"name": "top", "top_share": 0.1}]
    )

    assert {row.metric for row in results.rows if row.value is not None} <= {
        *("rows", "labelled_share", "data_age", "cutoff", "detection_prevalence", "cleared_share")
    }
    assert results.by_key[Key("detection_prevalence", "test", "m", "top")].value == pytest.approx(0.1)
    assert (results.finding("scores_shifted").answer, results.finding("got_worse")) == ("yes", None)


def test_dask_gives_the_same_periods():
    frame = months(GOOD, GOOD, BAD)
    frame.loc[frame.index % 7 == 0, "y"] = np.nan
    local, parted = (
        by_column(rows, missing="pending", slices=["region"], as_of="2022-04-01")
        for rows in (frame, dd.from_pandas(frame, npartitions=5))
    )

    assert (parted.changes, parted.findings) == (local.changes, local.findings)


@pytest.mark.parametrize("grows", [False, True], ids=["a file for each week", "one that grows"])
def test_runs_whose_labels_have_stopped_do_not_pass_once_those_are_due(grows):
    frame = months(*[Group(400, 0.3)] * 6).assign(y=lambda rows: rows.y.mask(rows.g == 5))
    runs = [
        (str(np.datetime64("2022-01-03") + 7 * week), frame[frame.g <= week if grows else frame.g == week])
        for week in range(6)
    ]
    due, not_due = (
        by_runs(runs, missing="pending", checks=[ALARM], **more).checks[0]
        for more in ({}, {"time": {"labels_after": 3}})
    )

    assert (due.verdict, due.reason, due.details["age"]) == ("inconclusive", "old_period", 7)
    assert not_due.verdict == "pass"


def test_a_slice_that_a_run_has_lost_is_missed_by_a_check_on_all_slices():
    frame = months(*[Group(400, 0.3)] * 3).query("g < 2 or region != 'west'")
    results = by_runs(as_runs(frame), slices=["region"], checks=[ALARM | {"slice": "region=*"}])

    assert [check.verdict for check in results.checks] == ["pass", "pass", "inconclusive"]
    assert "region = west cannot be judged: every run of the baseline had" in results.checks[2].message
