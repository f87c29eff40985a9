"""The most confident mistakes, against pandas on the same rows."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.columns import recode
from reportgen.read.origins import frames

RANDOM = np.random.default_rng(0)
ROWS = pd.DataFrame(
    {
        "code": [f"{number:05}" for number in range(200)],
        "y": RANDOM.integers(0, 2, 200),
        "p": RANDOM.random(200).round(6),
        "team": RANDOM.choice(["R & D", "sales"], 200),
        "at": RANDOM.choice(["2026-01-15", "2026-02-15"], 200),
        "age": RANDOM.integers(18, 90, 200),
    }
)
SPEC = {"label": "y", "positive_class": 1, "models": {"m": "p"}, "bootstrap": {"resamples": 20}}


def expected(rows, cut=0.5):
    wrong = rows[(rows.p > cut) != (rows.y == 1)]
    return wrong.loc[(wrong.p - wrong.y).abs().sort_values(ascending=False).index]


@pytest.mark.parametrize("saved", ["frame", "csv", "parquet"])
def test_whole_rows_come_worst_first_with_their_numbers(tmp_path, monkeypatch, saved):
    for module in (frames, recode):
        monkeypatch.setattr(module, "CHUNK_ROWS", 64)
    data = ROWS if saved == "frame" else tmp_path / f"d.{saved}"
    if saved != "frame":
        getattr(ROWS, f"to_{saved}")(data, index=False)
    spec = SPEC | {"thresholds": [0.3], "datasets": {"test": {"where": {"team": "sales"}}}}
    found = reportgen.mistakes(spec, {"test": data}, top=12)

    wanted = expected(ROWS[ROWS.team == "sales"], 0.3)[:12]
    pd.testing.assert_frame_equal(found, wanted, check_names=False, check_dtype=False)


def test_they_can_be_narrowed_to_a_slice_in_a_period():
    spec = SPEC | {"slices": ["team"], "time": {"column": "at"}}
    found = reportgen.mistakes(spec, {"test": ROWS}, top=999, slice="team=r & d & at=2026-02")

    assert list(found.index) == list(expected(ROWS[(ROWS.team == "R & D") & (ROWS["at"] > "2026-02")]).index)


def test_a_pending_label_and_an_abstention_are_no_mistakes():
    data = pd.DataFrame({"y": [1, None, 0, 0, 1], "said": ["0", "1", "pass", "1", "1"]})
    spec = SPEC | {"models": {"m": {"prediction": "said", "abstain": "pass"}}, "missing": "pending"}

    assert list(reportgen.mistakes(spec, {"test": data}).index) == [0, 3]


def test_scores_that_are_no_probabilities_go_by_their_distance_from_the_cut():
    data = pd.DataFrame({"y": [1, 0, 1, 0, 1], "p": [650, 400, 900, 700, 500]})
    spec = SPEC | {"models": {"m": {"score": "p", "direction": "lower"}}, "thresholds": [600]}

    assert list(reportgen.mistakes(spec, {"test": data}).index) == [2, 1, 0]


def test_among_many_classes_the_widest_lead_over_the_right_one_comes_first():
    data = {"y": ["a", "b", "c"], "p": np.array([[0.3, 0.4, 0.3], [0.1, 0.8, 0.1], [0.9, 0.1, 0.0]])}
    spec = {"label": "y", "classes": ["a", "b", "c"], "models": {"m": {"scores": "p"}}}

    assert list(reportgen.mistakes(spec, {"test": data}).y) == ["c", "a"]


def test_with_several_labels_a_case_goes_by_its_worst():
    data = pd.DataFrame(
        {"a": [1, 0, 0, 1], "b": [0, 1, 0, 1], "p_a": [0.4, 0.1, 0.6, 0.8], "p_b": [0.1, 0.9, 0.95, 0.2]}
    )
    spec = {"multi_label": True, "label": "{class}", "models": {"m": {"scores": "p_{class}"}}}

    assert list(reportgen.mistakes(spec, {"test": data}).index) == [2, 3, 0]


def test_logged_decisions_are_judged_as_they_were_made():
    spec = SPEC | {"thresholds": [{"name": "live", "flagged": "did"}]}
    data = pd.DataFrame({"y": [1, 0, 1], "p": [0.9, 0.8, 0.2], "did": [0, 0, 0]})

    assert list(reportgen.mistakes(spec, {"test": data}).index) == [2, 0]


def test_a_model_without_mistakes_gives_the_columns_and_no_rows():
    found = reportgen.mistakes(SPEC, {"test": ROWS.assign(p=ROWS.y)})

    assert (len(found), list(found)) == (0, list(ROWS))


@pytest.mark.parametrize(
    ("narrowed", "words"),
    [
        ({"slice": "team=sails"}, 'Did you mean "sales"'),
        ({"slice": "age=30"}, 'one of "team"'),
        ({"segment": 1}, "no segment"),
        ({"top": 0}, "how many rows"),
    ],
)
def test_what_is_not_there_is_refused(narrowed, words):
    with pytest.raises(reportgen.InputError, match=words):
        reportgen.mistakes(SPEC | {"slices": ["team"]}, {"test": ROWS}, **narrowed)
