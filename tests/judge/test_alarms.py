"""A pass must mean that the model was seen to be fine: alarms on a column of dates, as of a stated day."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import reportgen
from benchmarks.findings.worlds import RANKED, separation
from reportgen import pipeline
from tests.judge.stored_runs import after_runs

MONDAY = date(2024, 1, 1)
ALARM = {"metric": "roc_auc", "since": "baseline", "min": -0.03, "judge": "alarm"}
DRIFT = {"metric": "psi", "since": "baseline", "max": 0.1, "judge": "alarm"}
GOOD, BROKEN = 0.85, 0.5


def days(aucs, rows=60, seed=0):
    """One true AUC for each day from a Monday on."""
    random, day = np.random.default_rng(seed), np.repeat(np.arange(len(aucs)), rows)
    is_positive = random.random(len(day)) < 0.3
    latent = random.normal(size=len(day)) + is_positive * separation(np.array(aucs)[day])
    at = np.datetime64(MONDAY, "s") + day.astype("timedelta64[D]")
    region = np.array(["east", "north", "south", "west"])[np.arange(len(day)) % 4]
    return pd.DataFrame(
        {"day": day, "at": at, "y": is_positive * 1.0, "p": 1 / (1 + np.exp(-latent)), "region": region}
    )


def weeks(*aucs, **how):
    return days(np.repeat(aucs, 7), **how)


def judged(frame, day=None, checks=(ALARM,), spec=None, **time):
    """As of that day, counted from the Monday; by default the one after the last row."""
    as_of = MONDAY + timedelta(int(frame.day.max()) + 1 if day is None else day)
    keys = {"time": {"column": "at", "by": "week"} | time, "as_of": str(as_of), "checks": list(checks)}
    keys |= {"missing": "pending", "bootstrap": {"resamples": 300}}
    return reportgen.evaluate(RANKED | keys | (spec or {}), data={"test": frame})


def outcome(results):
    return results.checks[0].verdict, results.checks[0].reason


STEADY = weeks(*[GOOD] * 9)


@pytest.mark.parametrize(
    ("age", "time", "verdict"),
    [
        (10, {}, "pass"),
        (11, {}, "inconclusive"),
        (42, {"max_age": 45}, "pass"),
        (4, {"max_age": 3}, "inconclusive"),
    ],
)
def test_an_alarm_goes_stale_after_a_period_and_a_half(age, time, verdict):
    results = judged(STEADY, 62 + age, [ALARM, {"metric": "data_age", "max": 100}], **time)

    assert (results.verdict, results.checks[1].row.value) == (verdict, age)
    assert (f"the newest row is {age} days old" in results.checks[0].message) == (verdict != "pass")


def test_weekends_count_as_usual_gaps_and_one_outage_does_not():
    weekdays = STEADY[(STEADY.day % 7 < 5) & ~STEADY.day.between(20, 33)]
    friday = 60

    assert [judged(weekdays, friday + age, by="day").verdict for age in (6, 7)] == ["pass", "inconclusive"]


def test_labels_that_stop_are_stale_unless_they_are_not_due():
    frame = STEADY.assign(y=STEADY.y.mask(STEADY.day >= 35))
    stopped = judged(frame)

    assert outcome(stopped) == ("inconclusive", "old_period")
    assert "labels_after" in stopped.checks[0].message
    assert outcome(judged(frame, labels_after=30)) == ("pass", None)
    assert outcome(judged(frame, labels_after=50)) == ("pass", "not_due")


def test_a_few_new_rows_do_not_end_a_silence():
    later = weeks(*[GOOD] * 14).query("day == 91")[:25]

    assert outcome(judged(pd.concat([STEADY, later]))) == ("inconclusive", "old_period")


def test_an_alarm_passes_without_a_figure_only_while_the_baseline_is_collected():
    ahead, past = {"from": "2024-W08", "to": "2024-W11"}, "2023-W05"

    assert outcome(judged(STEADY, baseline=ahead)) == ("pass", "collecting")
    assert outcome(judged(STEADY, 100, baseline=ahead)) == ("inconclusive", "old_data")
    assert outcome(judged(STEADY, baseline=past)) == ("inconclusive", "no_baseline")
    assert outcome(judged(STEADY.assign(y=STEADY.y * (STEADY.day < 56)))) == ("inconclusive", "undefined")
    with pytest.raises(reportgen.InputError, match="Check its year"):
        judged(STEADY, baseline="2025-W03")


def test_a_failure_stands_until_a_finished_period_shows_that_it_is_over():
    frame = weeks(*[GOOD] * 6, BROKEN, BROKEN, 0.9)
    # Days 42 to 55 are broken.
    found = {
        day: judged(frame[frame.day < day], baseline="2024-W04").checks[0] for day in (42, 45, 57, 62, 63)
    }

    assert [check.verdict for check in found.values()] == ["pass", "fail", "fail", "fail", "pass"]
    assert [found[day].is_standing for day in (45, 57)] == [False, True]
    assert {found[day].since for day in (45, 57, 62)} == {"at=2024-W07"}


def test_a_failure_shows_the_interval_that_it_rests_on():
    frame = weeks(*[GOOD] * 6, BROKEN, BROKEN)
    results = judged(frame, baseline="2024-W04")
    each = [rows for _, rows in frame.groupby(frame.day // 7)]
    aucs, positives = np.transpose([(roc_auc_score(rows.y, rows.p), rows.y.sum()) for rows in each])
    fall = np.average(aucs[6:], weights=positives[6:]) - np.average(aucs[:4], weights=positives[:4])
    row, found = results.checks[0].row, results.finding("got_worse").evidence["fall"]

    assert (row.value, found.value) == pytest.approx((fall, fall))
    assert row.lower < found.lower < found.upper < row.upper < -0.03


def test_the_default_baseline_stops_before_a_step_down_and_not_before_a_decay():
    step = judged(weeks(*[GOOD] * 3, *[0.7] * 21))
    decay = judged(weeks(*np.linspace(0.92, 0.6, 24)))

    assert [sum(period.in_baseline for period in each.timeline.periods) for each in (step, decay)] == [3, 8]
    assert (step.verdict, step.checks[0].since, step.timeline.step_down) == ("fail", *["at=2024-W04"] * 2)


def test_a_slow_decay_is_dated_from_its_start_by_check_and_finding_alike():
    results = judged(weeks(*[GOOD] * 8, *np.linspace(GOOD, 0.55, 13)[1:], rows=150), baseline="2024-W05")
    details = results.finding("got_worse").details

    assert details["is_gradual"]
    assert details["since"] == results.checks[0].since
    assert details["since"] in ("at=2024-W08", "at=2024-W09", "at=2024-W10")


def test_days_that_always_differ_ring_no_alarm_though_one_such_week_would_among_steady_ones():
    wobble = np.tile([0.07, -0.07, 0, 0.06, -0.06, 0.01], 2)

    def with_a_low_week(before):
        return judged(weeks(*(0.8 + before), 0.72, rows=500), baseline="2024-W12")

    calm, wobbling = with_a_low_week(0 * wobble), with_a_low_week(wobble)
    assert (calm.verdict, calm.finding("got_worse").answer) == ("fail", "yes")
    assert (wobbling.verdict, wobbling.finding("got_worse").answer) == ("pass", "not_established")


def test_periods_before_the_baseline_are_shown_and_not_judged():
    results = judged(weeks(BROKEN, BROKEN, *[GOOD] * 6), baseline={"from": "2024-W03"})
    periods = results.timeline.periods

    assert [(period.is_before_baseline, period.in_baseline) for period in periods[1:5]] == [
        (True, False),
        (False, True),
        (False, True),
        (False, False),
    ]
    assert {row.slice for row in results.changes if row.versus == "baseline"} == {p.key for p in periods[4:]}
    assert results.verdict == "pass"


def test_a_sudden_shift_of_scores_says_how_to_accept_it_and_that_works():
    frame = STEADY.assign(p=STEADY.p.mask(STEADY.day >= 31, STEADY.p**3))
    checks = [{"metric": "psi", "since": "baseline", "max": 0.1, "judge": "alarm"}]

    assert "baseline: {from: 2024-W06}" in judged(frame, checks=checks).checks[0].message
    assert judged(frame[frame.day < 38], checks=checks, labels_after=5).verdict == "fail"
    assert judged(frame, checks=checks, baseline={"from": "2024-W06"}).verdict == "pass"


def test_a_fall_in_one_slice_is_seen_where_the_whole_hides_it():
    frame = weeks(*[GOOD] * 9, rows=600)
    frame["region"] = np.where(frame.index % 30 == 0, "isle", frame.region)
    is_hit = (frame.region == "isle") & (frame.day >= 42)
    frame.loc[is_hit, "p"] = np.random.default_rng(0).permutation(frame.p[is_hit])
    results = judged(frame, checks=[ALARM, ALARM | {"slice": "region=*"}], spec={"slices": ["region"]})
    finding, failed = results.finding("got_worse"), [c for c in results.checks if c.verdict != "pass"]
    last = frame[is_hit & (frame.day >= 56)]

    assert (finding.reason, finding.details["slice"], finding.details["since"]) == (
        "in_slice",
        "region=isle",
        "at=2024-W07",
    )
    assert [(check.within, check.since) for check in failed] == [("region=isle", "at=2024-W07")]
    assert [track.baseline.slice for track in results.timeline.tracks] == ["region=isle"]
    assert results.timeline.tracks[0].figures[-1][0] == pytest.approx(roc_auc_score(last.y, last.p))


def deployed():
    """From the seventh week on, a weaker model with scores on another scale."""
    frame = weeks(*[GOOD] * 6, *[0.7] * 7, rows=300)
    return frame.assign(p=frame.p.mask(frame.day >= 42, frame.p**2))


def nightly(nights, checks=(ALARM,), past=None, **time):
    """The first check on each night, with stored runs. `nights` are the rows that each export holds."""
    past, found = [] if past is None else past, []
    for frame in nights:
        keys = {"time": {"column": "at", "by": "week"} | time, "checks": list(checks)}
        keys |= {"as_of": str(MONDAY + timedelta(int(frame.day.max()) + 1))}
        found.append(after_runs(RANKED | keys | {"bootstrap": {"resamples": 300}}, frame, past).checks[0])
    return found


def test_an_alarm_that_rang_early_in_a_week_stands_until_a_finished_week_clears_it():
    frame = days([*[GOOD] * 42, 0.6, *[GOOD] * 6, *[0.9] * 7], rows=150)
    found = nightly((frame[frame.day < day] for day in (43, 47, 48, 49, 55, 56)), baseline="2024-W04")
    week = frame[frame.day.between(42, 48)]

    assert roc_auc_score(week.y, week.p) < GOOD - 0.03
    assert judged(frame[frame.day < 48], baseline="2024-W04").verdict == "pass"
    assert [check.verdict for check in found] == ["fail"] * 5 + ["pass"]
    assert (found[4].reason, found[4].since, found[4].is_standing) == ("rang_earlier", "at=2024-W07", True)
    assert "It failed in an earlier run, and no finished week shows that to be over." in found[4].message


def weekly_runs(frame, check, past, **keys):
    """The check's verdict on each week's rows alone, so that the stored runs are the periods."""
    verdicts = []
    for week, rows in frame.groupby(frame.day // 7):
        spec = RANKED | keys | {"checks": [check], "bootstrap": {"resamples": 200}}
        spec |= {"as_of": str(MONDAY + timedelta(7 * int(week) + 6))}
        verdicts.append(after_runs(spec, rows, past).checks[0].verdict)
    return verdicts


def test_a_failure_of_stored_runs_stands_while_the_default_baseline_grows_into_the_fault():
    verdicts = weekly_runs(weeks(*[GOOD] * 6, *[0.79] * 18, rows=120), ALARM, [])

    assert set(verdicts[verdicts.index("fail") :]) == {"fail"}


@pytest.mark.parametrize("accepted_in", [8, 10, 12], ids=lambda week: f"week {week}")
@pytest.mark.parametrize("check", [ALARM, DRIFT], ids=["AUC", "PSI"])
def test_a_failure_of_stored_runs_ends_once_a_new_baseline_is_stated(check, accepted_in):
    frame, past = deployed(), []
    week = frame.day // 7
    before = weekly_runs(frame[week < accepted_in], check, past)
    after = weekly_runs(frame[week == accepted_in], check, past, time={"baseline": {"from": "2024-W07"}})

    assert (before[-1], after) == ("fail", ["pass"])


@pytest.mark.parametrize("accepted_on", [52, 58, 73, 80, 87], ids=lambda day: f"day {day}")
@pytest.mark.parametrize("check", [ALARM, DRIFT], ids=["AUC", "PSI"])
def test_an_alarm_against_the_old_baseline_ends_on_the_night_that_a_new_one_is_stated(check, accepted_on):
    frame, past = deployed(), []
    (before,) = nightly([frame[frame.day < accepted_on - 1]], [check], past, baseline="2024-W04")
    (after,) = nightly([frame[frame.day < accepted_on]], [check], past, baseline={"from": "2024-W07"})

    assert (before.verdict, after.verdict) == ("fail", "pass")


@pytest.mark.parametrize("first_day", [28, 56], ids=["a rolling window", "one week"])
def test_an_export_that_lost_its_baseline_does_not_start_again_by_itself(first_day):
    nights = [STEADY[STEADY.day < 56], STEADY[STEADY.day >= first_day]]
    lost, week = nightly(nights)[1], f"2024-W{first_day // 7 + 1:02}"

    assert (lost.verdict, lost.reason) == ("inconclusive", "lost_baseline")
    assert f"baseline: {{from: {week}}}" in lost.message
    assert nightly(nights, baseline={"from": week})[1].verdict == "pass"
    assert outcome(judged(nights[1], baseline={"from": "2024-W02"})) == ("inconclusive", "lost_baseline")


def test_a_rare_slice_is_said_to_be_rare_and_costs_no_other_its_figures():
    frame = STEADY.assign(region=STEADY.region.mask(STEADY.index % 127 == 0, "isle"))
    results = judged(frame, checks=[ALARM | {"slice": "region=*"}], spec={"slices": ["region"]})
    (unmet,) = (check for check in results.checks if check.verdict != "pass")

    assert unmet.within == "region=isle"
    assert "enough in none of 9 weeks. If it is that rare, choose longer periods" in unmet.message


@pytest.mark.parametrize("pending", [0, 0.2])
@pytest.mark.parametrize("columns", [["region", "currency"], ["currency", "region"]])
def test_a_column_that_nearly_copies_another_costs_no_slice_its_weeks(columns, pending):
    frame, random = weeks(*[GOOD] * 12, rows=120), np.random.default_rng(5)
    frame["currency"] = frame.region.str.upper().mask(random.random(len(frame)) < 0.003, "gold")
    frame["y"] = frame.y.mask(random.random(len(frame)) < pending)
    keys = {"time": {"column": "at", "by": "week"}, "missing": "pending", "slices": columns}
    loaded = pipeline.load(RANKED | keys | {"bootstrap": {"resamples": 100}}, {"test": frame})
    tracks = pipeline.measure(loaded, None)[0].timeline.tracks
    lost = {track.baseline.slice for track in tracks if any(value is None for value, *_ in track.figures[2:])}

    assert lost == {"currency=gold"}


def test_periods_that_are_all_too_small_are_not_blamed_on_the_labels():
    (check,) = judged(days([GOOD] * 30, rows=4), by="day").checks

    assert check.verdict == "inconclusive"
    assert check.message.endswith("if they never have more, choose longer periods.")
