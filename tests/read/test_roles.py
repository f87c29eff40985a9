"""Counts, costs, logged decisions, quantiles and a dataset's own folds, as the statistics receive them."""

import numpy as np
import pandas as pd
import pytest

CASES = pd.DataFrame({"y": ["sick", "well", "well", "sick"], "p": [0.9, 0.2, 0.6, 0.4]})


def chunk_of(read, data, **keys):
    (chunk,) = read.inputs(data, **keys).tables["test"].chunks
    return chunk


def test_a_count_of_zero_is_no_row_and_brings_no_class(read):
    chunk = chunk_of(read, CASES.assign(n=[3, 10**9, 0, 1], y=["sick", "well", "other", "sick"]), count="n")

    assert (chunk.count.tolist(), chunk.label.tolist(), chunk.weight) == ([3, 10**9, 1], [1, 0, 1], None)


def test_what_is_left_out_is_counted_in_cases(read):
    data = CASES.assign(n=[3, 5, 7, 11], y=["sick", "well", "unsure", "sick"], p=[0.9, 0.2, 0.6, None])
    table = read.inputs(data, count="n", ignore_labels="unsure", missing="drop").tables["test"]

    assert (table.ignored, table.dropped) == (7, 11)


@pytest.mark.parametrize(
    ("counts", "words"),
    [
        ([1, 2.5, 1, 1], '"2.5" in column "n" is not a whole number'),
        ([1, -2, 1, 1], "negative count"),
        ([1, None, 1, 1], "missing value"),
        ([0] * 4, "count of 0"),
        ([9e14] * 4, "add up to over the limit"),
    ],
)
def test_what_is_no_count_is_refused(read, counts, words):
    assert words in read.problem(CASES.assign(n=counts), count="n")


def test_a_cost_is_its_column_times_its_factor(read):
    costs = {"false_positive": 20, "false_negative": {"column": "amount", "times": 0.5}}
    chunk = chunk_of(read, CASES.assign(amount=["$1,200.50", "0", "30", "8"]), costs=costs)

    assert {error: own.tolist() for error, own in chunk.costs.items()} == {
        "false_negative": [600.25, 0, 0, 4]
    }
    assert "negative cost" in read.problem(CASES.assign(amount=[-1, 1, 1, 1]), costs=costs)


def test_logged_decisions_are_classes(read):
    live = [{"name": "live", "flagged": "did"}]

    chunk = chunk_of(read, CASES.assign(did=["Sick", "well", "well", "sick "]), thresholds=live)
    assert chunk.flagged["live"].tolist() == [1, 0, 0, 1]
    problem = read.problem(CASES.assign(did=["sick", "well", "review", "sick"]), thresholds=live)
    assert '"review" in column "did" is none of the classes' in problem


def test_logged_decisions_may_be_true_and_false_unless_those_are_classes(read):
    live, did = [{"name": "live", "flagged": "did"}], [True, False, True, True]
    numbered = CASES.assign(y=[0, 1, 1, 0], did=did)

    assert chunk_of(read, CASES.assign(did=did), thresholds=live).flagged["live"].tolist() == [1, 0, 1, 1]
    assert chunk_of(read, numbered, thresholds=live, positive_class=0).flagged["live"].tolist() == [
        0,
        1,
        0,
        0,
    ]


@pytest.mark.parametrize("train", [CASES[:3], CASES[:3].assign(did=None)])
def test_training_data_needs_no_logged_decisions(read, train):
    datasets = {"train": {"path": train, "role": "train"}, "test": CASES.assign(did="sick")}
    tables = read.inputs(None, datasets=datasets, thresholds=[{"name": "live", "flagged": "did"}]).tables

    assert [list(table.chunks[0].flagged) for table in tables.values()] == [[], ["live"]]


def test_plus_one_is_one(read):
    data = read.file("y,p,g\n+1,0.9,+7\n-1,0.2,7\n1,0.8,8\n")
    columns = read.columns(data, positive_class=1, cluster="g")

    assert columns["label"] == [1, 0, 1]
    assert columns["cluster"][0] == columns["cluster"][1] != columns["cluster"][2]


def test_a_blank_can_be_named_but_a_pending_label_stays_pending(read):
    data = read.file("id,y,found\n1,sick,sick\n2,,\n3,well,\n")
    keys = {"models": {"m": {"prediction": "found"}}, "class_names": {"(blank)": "well"}}

    assert read.columns(data, **keys) == {"label": [1, 0, 0], "m": [1, 0, 0]}
    assert read.columns(data, missing="pending", **keys) == {"label": [1, -1, 0], "m": [1, 0, 0]}


def bands(read, numbers, quantiles=4, counts=1):
    data = pd.DataFrame({"y": "sick", "p": 0.5, "x": numbers, "n": counts})
    return pd.Series(read.columns(data, count="n", slices=[{"column": "x", "quantiles": quantiles}])["x"])


def test_quantiles_have_round_edges_and_about_equal_shares(read):
    numbers = np.random.default_rng(0).lognormal(10, 1, 4000)
    found = bands(read, numbers).value_counts()

    assert found.between(960, 1040).all()
    assert len(found) == 4
    assert all(len(word.strip("0")) <= 3 for name in found.index for word in name.split() if word.isdigit())


def test_quantiles_keep_ties_together_and_go_by_cases(read, small_chunks):
    assert set(bands(read, [0] * 9 + [5, None])) == {"under 5", "5 and over", "(blank)"}
    assert bands(read, [1, 2, 3, 4], 2, counts=[3, 1, 1, 1]).tolist() == ["under 2", *["2 and over"] * 3]


def test_one_number_has_no_quantiles(read):
    assert "two different numbers" in read.problem(
        CASES.assign(x=3), slices=[{"column": "x", "quantiles": 2}]
    )


def test_an_absent_column_is_not_blamed_for_its_quantiles(read):
    assert 'no column "x"' in read.problem(CASES, slices=[{"column": "x", "quantiles": 2}])


def test_folds_can_belong_to_one_dataset(read):
    internal = {"path": CASES.assign(k=[1, 1, 2, 2]), "role": "validation", "cross_validation": {"fold": "k"}}
    tables = read.inputs(None, datasets={"internal": internal, "test": CASES[:3]}).tables

    assert (tables["internal"].folds, tables["test"].folds) == ([(None, "1"), (None, "2")], [])
    assert '"k"' in read.problem(None, datasets={"internal": internal | {"path": CASES}, "test": CASES[:3]})
