"""Which inputs have moved, and how much of a fall is only a new mix of cases."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import reportgen
from benchmarks.findings import input_scenarios as worlds
from reportgen.stats.input_shift import influence_on_auc, shares_of_values, shares_up_to

QUICK = {"bootstrap": {"resamples": 200}}


def drawn(change=None, **how):
    frame, spec = worlds.year(change, **{"monthly": 900} | how)(np.random.default_rng(0))
    return frame, spec | QUICK | {"features": ["x0", "x4", "c2", "c3"]}


def evaluate(frame, spec, **keys):
    return reportgen.evaluate(spec | keys, data={"test": frame})


def test_a_new_mix_is_told_from_a_harmless_drift():
    frame, spec = drawn(worlds.new_mix)
    results = evaluate(frame, spec)
    shifted, mix = results.finding("inputs_shifted"), results.finding("mix_changed")
    baseline, late = frame[frame["at"] < "2025-05"], frame[frame["at"] >= "2025-10"]

    assert (shifted.subjects, shifted.details["since"]) == (["c2", "x4"], "at=2025-10")
    assert (mix.subjects, mix.details["condition"]) == (["c2"], "c2 = e")
    assert mix.details["before"] == pytest.approx((baseline.c2 == "e").mean())
    assert mix.details["after"] == pytest.approx((late.c2 == "e").mean())
    # The new rows, weighted back to the old mix, show what the model would have done.
    weights = late.c2.map(baseline.c2.value_counts() / late.c2.value_counts())
    before, after = (roc_auc_score(rows.y, rows.p) for rows in (baseline, late))
    share = (roc_auc_score(late.y, late.p, sample_weight=weights) - after) / (before - after)
    assert mix.details["share"] == pytest.approx(share, abs=0.2)
    assert "input_profiles" not in results.model_dump()


def test_a_model_that_broke_is_not_excused_by_inputs_that_drifted():
    results = evaluate(*drawn(worlds.breaks_while_inputs_drift))

    assert results.finding("inputs_shifted").severity == "concern"
    assert results.finding("mix_changed").answer != "yes"


def test_an_input_that_goes_blank_is_named_before_any_label_arrives():
    frame, spec = drawn(worlds.goes_blank)
    results = evaluate(frame.assign(y=frame.y.where(frame["at"] < "2025-09")), spec, missing="pending")
    finding = results.finding("inputs_shifted")

    assert (finding.details["condition"], finding.severity) == ("x4 = (blank)", "note")
    assert results.finding("mix_changed") is None


@pytest.mark.parametrize("how", [{}, {"monthly": 40}, {"cluster_rows": 100}])
def test_steady_inputs_have_not_moved(how):
    frame, spec = drawn(**how)

    assert evaluate(frame, spec, features=["x5", "c3"]).finding("inputs_shifted").answer != "yes"


def test_the_first_days_of_a_week_are_no_shift_in_the_weekday():
    frame, spec = drawn(monthly=300)
    frame["at"] = pd.Timestamp("2025-01-06") + pd.to_timedelta(np.arange(len(frame)) // 100, "D")
    frame["weekday"] = frame["at"].dt.day_name()
    keys = {"time": {"column": "at", "by": "week"}, "as_of": "2025-02-10", "features": ["weekday"]}

    assert evaluate(frame, spec, **keys).finding("inputs_shifted").answer == "no"


def test_against_training_data_that_lacks_a_feature():
    frame, spec = worlds.against_training(worlds.new_mix, rows=2000)(np.random.default_rng(0))
    spec["datasets"]["train"]["path"] = spec["datasets"]["train"]["path"].drop(columns="x4")
    results = evaluate(frame, spec | QUICK)

    assert [results.finding(id).subjects for id in ("inputs_shifted", "mix_changed")] == [["c2"], ["c2"]]


def test_stored_runs_keep_enough_and_name_no_rare_value(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame, spec = drawn(worlds.new_mix, monthly=1500)
    frame.loc[::1000, "c3"] = "Rockall"
    spec = {key: value for key, value in spec.items() if key not in ("time", "as_of")}
    for month in ("2025-01", "2025-02", "2025-03", "2025-04", "2025-11", "2025-12"):
        rows, day = frame[frame["at"] == month], f"{month}-28"
        keys = {"name": "nightly", "history": "runs", "as_of": day}
        built = reportgen.build(spec | keys, data={"test": rows}, out="site", pdf=False)
    findings = {finding.id: finding for finding in built.findings}

    assert findings["inputs_shifted"].subjects == ["c2", "x4"]
    assert findings["mix_changed"].subjects == ["c2"]
    assert not [file for file in tmp_path.rglob("*") if file.is_file() and b"Rockall" in file.read_bytes()]


def test_influence_is_what_one_more_row_does_to_the_auc():
    tally = np.array([[500.0, 300, 100], [20, 40, 70]])
    auc, influence = influence_on_auc(tally)

    def exact(weights):
        return roc_auc_score([0, 0, 0, 1, 1, 1], [0, 1, 2] * 2, sample_weight=weights)

    steps = [exact(tally.ravel() + 1e-4 * cell) - exact(tally.ravel()) for cell in np.eye(6)]
    assert auc == pytest.approx(exact(tally.ravel()))
    assert influence.ravel() == pytest.approx(np.array(steps) / 1e-4 * tally.sum(), rel=1e-4)


def test_sums_are_shared_out_among_other_bins_without_a_false_move():
    weights = np.array([10.0, 10, 500, 10])
    below = shares_up_to(np.array([0.0, 1, 5]), weights, np.array([-1, 0.5, 4.9, 5])) @ weights
    by_value = shares_of_values(["a"], np.array([90.0, 10]), {"a": 0.8, "b": 0.06}) @ [90, 10]

    # Nearly all of the heavy bin is taken to be ties on 5.
    assert below == pytest.approx([0, 15, 44, 520], abs=1)
    assert by_value == pytest.approx([90, 6, 4])


def noise(rows, columns, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.random((rows, columns)), columns=[f"x{place}" for place in range(columns)])
    return frame.assign(p=rng.random(rows), y=rng.integers(0, 2, rows))


PLAIN = {"title": "t", "label": "y", "positive_class": 1, "models": {"m": "p"}} | QUICK


def test_a_move_is_dated_however_many_other_inputs_are_in_doubt():
    frame = noise(1700, 90).assign(at=np.repeat(["2025-01-01", "2025-02-01"], [1500, 200]))
    frame["kind"] = np.where(np.arange(1700) * 37 % 100 < np.repeat([20, 35], [1500, 200]), "new", "old")
    finding = evaluate(frame, PLAIN, time={"column": "at"}, features="all").finding("inputs_shifted")

    assert (finding.subjects, finding.details["since"]) == (["kind"], "at=2025-02")


def test_a_move_is_dated_though_a_stored_run_lacks_the_feature(tmp_path):
    spec = PLAIN | {"name": "t", "history": str(tmp_path / "runs")}
    for day, features in enumerate([["x0", "x1"], ["x0"], ["x0", "x1"]], 1):
        data = {"test": noise(400, 2, day).assign(x1=lambda rows, day=day: rows.x1 + (day == 3))}
        results = reportgen.build(
            spec | {"features": features}, tmp_path / "out", data, pdf=False, as_of=f"2025-01-0{day}"
        )

    assert results.finding("inputs_shifted").details["since"] == "run=2025-01-03"


def test_periods_that_are_all_too_small_are_not_set_against_a_dataset():
    data = {
        "train": noise(100, 1),
        "test": noise(12, 1, 1).assign(at=pd.date_range("2025-01-01", periods=12)),
    }
    keys = {
        "datasets": {"train": {"role": "train"}, "test": {}},
        "time": {"column": "at", "by": "day", "baseline": "train"},
        "as_of": "2025-01-13",
        "checks": [{"metric": "psi", "since": "baseline", "max": 0.1, "judge": "alarm"}],
    }

    assert reportgen.evaluate(PLAIN | keys, data=data).verdict == "inconclusive"
