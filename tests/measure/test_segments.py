"""The search of the features for where the model fails."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import reportgen
from benchmarks.findings import segment_scenarios as worlds
from reportgen.stats.round_quantiles import round_quantiles


def rows(count=8000, seed=0):
    frame, spec = worlds.searched(count)(np.random.default_rng(seed))
    return frame, spec | {"bootstrap": {"resamples": 200}}


def searched(frame, spec, is_noise, **keys):
    noise = np.random.default_rng(1).permutation(frame.p)
    frame = frame.assign(p=np.where(is_noise, noise, frame.p))
    return frame, reportgen.evaluate(spec | keys, data={"test": frame})


def test_a_segment_of_two_conditions_is_named_with_figures_of_held_out_rows():
    frame, spec = rows()
    frame, results = searched(frame, spec, (frame.x2 > 0) & (frame.c3 == "b"))
    [segment] = results.segments
    own = frame[worlds.rows_of(frame, segment)]

    assert segment.name == "x2 above 0 and c3 = b"
    assert results.finding("weak_segment").subjects == [segment.name]
    assert segment.rows == len(own)
    assert 0.4 < segment.held_out_rows / segment.rows < 0.6
    assert segment.own.lower < roc_auc_score(own.y, own.p) < segment.own.upper < segment.promised


@pytest.mark.parametrize(
    ("values", "is_noise", "name"),
    [
        (lambda x: x.where(x < 1.2), pd.Series.isna, "v = (blank)"),
        (lambda x: (10 * x).round(), lambda v: v.between(-2, 2), "v above -3, up to 2"),
        (
            lambda x: np.select([x > 1.2, x < -1.2], ["high", "low"], "usual"),
            lambda v: v != "usual",
            "v = high or low",
        ),
        (
            lambda x: np.where(x > 1, "2026-03-02", "2026-02-27"),
            lambda v: v > "2026-03",
            "v after 2026-02-27",
        ),
    ],
)
def test_blanks_ranges_categories_and_dates(values, is_noise, name):
    frame, spec = rows()
    frame["v"] = values(frame.x5)
    _, results = searched(frame, spec, is_noise(frame.v), features=["x0", "v"])

    assert [segment.name for segment in results.segments] == [name]


def test_two_segments_come_worst_first_and_without_echoes():
    frame, spec = rows(16_000)
    _, results = searched(frame, spec, (frame.c1 == "a") | ((frame.c2 == "e") & (frame.c3 == "b")))

    assert [segment.name for segment in results.segments] == ["c1 = a", "c2 = e and c3 = b"]
    assert results.segments[1].rows == ((frame.c1 != "a") & (frame.c2 == "e") & (frame.c3 == "b")).sum()


@pytest.mark.parametrize(
    ("is_noise", "name"),
    [(worlds.all_but_one_site, "site other than a"), (lambda frame: frame.x4 <= 1, "x4 up to 1")],
)
def test_a_fault_in_most_rows_is_held_to_what_the_sound_scores_would_give(is_noise, name):
    sound, spec = rows(20_000)
    frame, results = searched(sound, spec, is_noise(sound))
    [segment] = results.segments

    assert segment.name == name
    assert worlds.rows_of(frame, segment).equals(is_noise(frame))
    assert segment.promised == pytest.approx(roc_auc_score(sound.y, sound.p), abs=0.06)


def test_a_rare_value_that_a_segment_leaves_out_is_not_named():
    frame, spec = rows()
    frame.loc[:2, "site"] = "Tristan da Cunha"
    _, results = searched(frame, spec, worlds.all_but_one_site(frame))

    assert [segment.name for segment in results.segments] == ["site other than a or (small)"]
    assert "Tristan" not in results.segments[0].model_dump_json()


@pytest.mark.parametrize("told", [True, False])
def test_most_rows_may_be_harder_than_the_rest(told):
    frame, spec = worlds.mostly_alike(told=told)(np.random.default_rng(0))

    assert reportgen.evaluate(spec, data={"test": frame}).segments == []


@pytest.mark.parametrize("told", [True, False])
def test_a_segment_that_is_only_riskier_is_not_blamed(told):
    frame, spec = worlds.searched(8000, riskier=2, told=told)(np.random.default_rng(0))

    assert reportgen.evaluate(spec, data={"test": frame}).segments == []


@pytest.mark.parametrize(
    "world",
    [
        *(
            worlds.searched(noise=worlds.in_corner, design=design)
            for design in ("weights", "clusters", "hard labels")
        ),
        worlds.many_classes(worlds.in_corner),
    ],
)
def test_every_design_and_kind_of_model(world):
    frame, spec = world(np.random.default_rng(0))

    assert worlds.first_named(frame, spec | {"bootstrap": {"resamples": 200}})[worlds.FIRST_NAMED] == "yes"


def test_the_repeats_of_a_case_cannot_confirm_each_other():
    frame, spec = rows(600)
    repeats = [frame.assign(repeat=n, fold=np.arange(600) % 3) for n in range(20)]
    design = {"fold": "fold", "repeat": "repeat"}

    assert searched(pd.concat(repeats), spec, False, cross_validation=design)[1].segments == []


@pytest.mark.parametrize("times", [1, 1000])
def test_counted_rows_are_searched_as_the_cases_that_they_stand_for(times):
    frame, spec = rows()
    frame, _ = searched(frame, spec, frame.c1 == "a")
    counted = frame.round({"p": 1}).groupby(["y", "p", "c1", "c2"]).size().reset_index(name="n")
    counted["n"] *= times
    segment = searched(counted, spec, False, count="n", features=["c1", "c2"])[1].segments[0]

    assert (segment.name, segment.rows) == ("c1 = a", times * (frame.c1 == "a").sum())
    assert segment.held_out_rows == pytest.approx(segment.rows / 2, rel=0.1 / times**0.5)


def test_a_segment_of_two_people_is_not_named():
    frame, spec = rows()
    frame["who"] = np.where(np.arange(8000) < 1600, np.arange(8000) % 2, np.arange(8000))
    frame["rare"] = np.where(frame.who < 2, "yes", "no")

    assert searched(frame, spec, frame.who < 2, cluster="who", features=["rare"])[1].segments == []


@pytest.mark.parametrize("few", [1, 2, 12])
def test_too_few_rows_to_search_say_nothing(few):
    frame, spec = rows()
    finding = searched(frame[:few], spec, False, features=["x0", "c0"])[1].finding("weak_segment")

    assert finding.answer == "not_established"


def test_edges_are_round_and_leave_rows_on_both_sides():
    quartiles = np.array([0.25, 0.5, 0.75])

    assert round_quantiles(np.linspace(0, 1203, 5000), quartiles, 0.01).tolist() == [300, 600, 900]
    assert round_quantiles(np.array([-1.0] * 5 + [7.0] * 95 + [np.nan]), quartiles, 0.01).tolist() == [-1]
    assert round_quantiles(np.array([3.0, 3.0]), quartiles, 0.01).tolist() == []


def test_a_segment_that_is_a_weak_slice_is_no_second_concern():
    frame, spec = rows()
    _, results = searched(frame, spec, frame.c1 == "a", slices=["c1"])
    finding = results.finding("weak_segment")

    assert results.finding("weak_slice").subjects == ["c1=a"]
    assert (finding.answer, finding.subjects, finding.severity) == ("yes", ["c1 = a"], "none")
