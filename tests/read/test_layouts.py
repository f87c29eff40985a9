"""Models' outputs in each layout, and the keys that choose and name rows."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from scipy.special import expit, softmax
from scipy.stats import rankdata

from reportgen.columns.chunk import ABSTAINED, PENDING

TWO = pd.DataFrame({"y": ["sick", "well", "well"], "p_sick": [0.75, 0.25, 0.5], "p_well": [0.25, 0.75, 0.5]})
LISTS = {"m": {"scores": "p", "order": ["well", "sick"]}}
CALLS = {"m": {"prediction": "p"}}


def frame(y, **columns):
    return pd.DataFrame({"y": y.split(" "), **columns})


def scores(read, data, model, **keys):
    return read.columns(data, models={"m": model}, **keys)["m"]


def class_scores(read, data, model, **keys):
    inputs = read.inputs(data, models={"m": model}, positive_class=None, **keys)
    (chunk,) = inputs.tables["test"].chunks
    return inputs.classes, chunk.scores["m"], chunk.predictions["m"]


@pytest.mark.parametrize("written", [{"well": "p_well", "SICK": "p_sick"}, "P_{class}"])
def test_two_classes_scores_give_the_positive_ones(read, written):
    assert scores(read, TWO, {"scores": written}) == [0.75, 0.25, 0.5]


def test_two_raw_columns_must_say_what_they_are(read):
    models = {"m": {"scores": {"well": "p_well", "sick": "p_sick"}}}

    assert "`logits`" in read.problem(TWO.assign(p_well=3), models=models)


def test_logits_are_the_probabilities_that_scipy_gives(read):
    z = np.random.default_rng(0).normal(0, 5, (200, 4)) + np.arange(200)[:, None]
    data = pd.DataFrame(z, columns=["z_sick", "z_b", "z_c", "z_d"]).assign(y=["sick", "b", "c", "d"] * 50)
    classes, found, winners = class_scores(
        read, data, {"logits": "z_{class}"}, classes=["d", "c", "b", "sick"]
    )
    two = {"logits": {"b": "z_b", "sick": "z_sick"}}
    only_two = data.assign(y="sick", gap=z[:, 0] - z[:, 1])

    assert classes == ["d", "c", "b", "sick"]
    np.testing.assert_allclose(found.T[:, ::-1], softmax(z, axis=1), rtol=1e-12)
    assert winners.tolist() == (3 - z.argmax(axis=1)).tolist()
    np.testing.assert_allclose(scores(read, only_two, two), expit(z[:, 0] - z[:, 1]), rtol=1e-12)
    assert scores(read, only_two, {"logit": "gap"}) == scores(read, only_two, two)
    assert scores(read, data, {"logits": "z_{class}"}, one_vs_rest=True) == found[3].tolist()


def test_saturating_logits_keep_their_order_over_chunks_and_datasets(read, small_chunks):
    z = np.array([40, -800, 50, 36.5, 1e6, 0, 50, -1e6, 36.6, -750, 25, 25 + 1e-9, -30, -800.5])
    datasets = {"a": frame("sick " * 8 + "sick", z=z[:9]), "b": frame("sick " * 4 + "sick", z=z[9:])}
    tables = read.inputs(None, datasets=datasets, models={"m": {"logit": "z"}}).tables
    found = np.concatenate([chunk.scores["m"] for table in tables.values() for chunk in table.chunks])

    assert rankdata(found).tolist() == rankdata(z).tolist()
    assert 0 < found.min() < found.max() < 1
    np.testing.assert_allclose(found, expit(z), atol=1e-14, rtol=0)


def test_a_class_far_ahead_of_the_others_is_still_ranked(read):
    data = frame("a b c", z_a=[900, 2000, 60], z_b=[0, 0, 0], z_c=[1, -5, 2])
    _, found, _ = class_scores(read, data, {"logits": "z_{class}"})

    assert rankdata(found, axis=1).tolist() == [[2, 3, 1], [2, 1, 3], [2, 1, 3]]


def test_patterns_leave_other_columns_alone(read):
    data = TWO.assign(p_new_sick=0.1, p_new_well=0.9, p_weight=2)
    models = {"m": {"scores": "p_{class}"}, "new": {"scores": "p_new_{class}"}}
    found = read.columns(data, models=models, weight="p_weight")

    assert (found["m"], found["new"]) == ([0.75, 0.25, 0.5], [0.1] * 3)


def test_a_pattern_takes_no_stray_column_for_a_class(read):
    data = TWO.assign(p_max=0.75)

    assert '"p_max"' in read.problem(data, models={"m": {"logits": "p_{class}"}})
    assert '"p_max"' in read.problem(data, models={"m": {"scores": "p_{class}"}})
    assert scores(read, data, {"scores": "p_{class}", "order": ["well", "sick"]}) == [0.75, 0.25, 0.5]


def test_a_pattern_may_have_a_class_that_no_row_has(read):
    data = frame("0 1", p_0=0.5, p_1=0.25, p_2=0.25)

    assert class_scores(read, data, {"scores": "p_{class}"})[0] == ["0", "1", "2"]


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ({"scores": "q_{class}"}, 'no column matches "q_{class}"'),
        ({"scores": "p_{class}", "order": ["sick", "other"]}, 'no column "p_other"'),
        ({"scores": "p_w{class}"}, "lacks the positive class"),
    ],
)
def test_a_pattern_without_its_columns(read, model, words):
    assert words in read.problem(TWO, models={"m": model})


@pytest.mark.parametrize(
    "cell",
    [
        *("[0.25, 0.75]", "[0.25 0.75]", "[ 2.5e-01\n  7.5e-01]", "(0.25, 0.75)", "{0.25,0.75}", "0.25;0.75"),
        *("[[0.25, 0.75]]", "[np.float64(0.25), np.float64(0.75)]", "array([0.25, 0.75], dtype=float32)"),
        *("tensor([0.2500, 0.7500], device='cuda:0')", "DenseVector([0.25, 0.75])", "c(0.25, 0.75)"),
        *([0.25, 0.75], np.float32([0.25, 0.75])),
    ],
    ids=repr,
)
def test_lists_as_people_save_them(read, cell):
    assert read.columns(frame("sick well", p=[cell] * 2), models=LISTS)["m"] == [0.75] * 2


def test_sparks_vectors_dense_and_sparse(read):
    dense = {"type": 1, "size": None, "indices": None, "values": [0.25, 0.75]}
    sparse = {"type": 0, "size": 2, "indices": [0], "values": [1.0]}
    pyarrow.parquet.write_table(pa.table({"y": ["sick"] * 3, "p": [dense, sparse, None]}), "d.parquet")

    assert read.columns("d.parquet", models=LISTS, missing="drop")["m"] == [0.75, 0]


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("[0.2, 0.3, 0.5]", "not a list of 2 scores"),
        ("0.5", "not a list of 2 scores"),
        ("[0.5, high]", "not a list of numbers"),
        ("[0.5, nan]", "missing value"),
        ("", "missing value"),
        ("[0.5, inf]", "infinite"),
    ],
)
def test_a_faulty_list_is_refused_at_its_row(read, cell, words):
    problem = read.problem(frame("sick well", p=["[0.5, 0.5]", cell]), models=LISTS)

    assert "iloc[1]" in problem
    assert words in problem


def test_lists_are_in_the_order_of_the_classes(read):
    data = frame("a", p=[[0.5, 0.3, 0.2]])

    assert class_scores(read, data, {"scores": "p"}, classes=["c", "a", "b"])[1].ravel().tolist() == [
        0.5,
        0.3,
        0.2,
    ]
    assert class_scores(read, data, {"scores": "p", "order": ["c", "a", "b"]}, classes=["a", "b", "c"])[
        1
    ].ravel().tolist() == [0.3, 0.2, 0.5]


def test_confidence_is_of_the_predicted_class(read):
    data = frame("sick well well sick", says=["sick", "well", "well", "sick"], sure=[0.9, 0.7, 0.5, 0.5])
    found = scores(read, data, {"prediction": "says", "confidence": "sure"})

    assert found[:3] == [0.9, 0.3, 0.5]
    assert 0.5 < found[3] < 0.5 + 1e-15


@pytest.mark.parametrize(("sure", "words"), [(0.2, "{score: column}"), (80, "90% or 0.9")])
def test_what_is_no_confidence_is_refused(read, sure, words):
    data = frame("sick well well well well", says="well", sure=sure)

    assert words in read.problem(data, models={"m": {"prediction": "says", "confidence": "sure"}})


def test_abstentions(read):
    models = {"m": {"prediction": "p", "abstain": ["unsure", "NA", "(blank)"]}}
    data = frame("sick well well sick well", p=["sick", "Unsure ", "na", None, "well"])

    assert read.columns(data, models=models)["m"] == [1, ABSTAINED, ABSTAINED, ABSTAINED, 0]
    assert "`abstain`" in read.problems(data, models=CALLS)[0]


def test_probabilities_a_hair_outside_count_as_0_and_1(read):
    data = frame("sick well well", p=[1.00001, -1e-7, 0.5])

    assert scores(read, data, "p") == [1, 0, 0.5]
    assert scores(read, data, {"score": "p", "probability": False}, thresholds=0.5) == [1.00001, -1e-7, 0.5]


def test_tiny_margins_are_not_taken_for_rounded_probabilities(read):
    assert scores(read, frame("sick well", p=[-1e-7, -2e-7]), "p", thresholds=0) == [-1e-7, -2e-7]


def test_where_comes_before_validation(read):
    file = read.file(
        "y,p,split,on\nx,?,train,1\nsick,0.9,Test ,true\nwell,0.1,,1.0\nsick,0.5,test,0\nwell,y,test,1\n"
    )
    where = {"split": ["test", "(blank)"], "on": True}

    assert read.problem({"path": file, "where": where}).startswith('d.csv:6: "y"')
    assert read.columns({"path": file, "where": where | {"p": [0.9, 0.1]}})["m"] == [0.9, 0.1]


def test_a_section_with_only_a_path_is_no_dict_of_arrays(read):
    assert read.columns({"path": frame("sick", p=0.5)}) == read.columns({"y": ["sick"], "p": [0.5]})


def test_where_that_matches_nothing_says_what_there_is(read):
    data = frame("sick well", p=0.5, split=["train", "dev"])

    assert '"train", "dev"' in read.problem({"path": data, "where": {"split": "test"}})


def test_ignored_rows_are_counted_and_not_validated(read):
    data = frame("1 -100.0 0 ?", p=[0.9, None, 0.1, np.inf])
    table = read.inputs(data, positive_class=1, ignore_labels=[-100, "?"]).tables["test"]

    assert (table.ignored, table.dropped, table.chunks[0].label.tolist()) == (2, 0, [1, 0])


@pytest.mark.parametrize("positive", ["sick", 1])
def test_class_names_apply_to_labels_and_predictions(read, positive):
    names = {1: "sick", 0: "well", "LABEL_1": "sick", "LABEL_0": "well"}
    data = frame("True 0.0 sick", p=["label_0", "LABEL_1", "1"])
    inputs = read.inputs(data, models=CALLS, class_names=names, positive_class=positive)
    (chunk,) = inputs.tables["test"].chunks

    assert (inputs.classes, chunk.label.tolist(), chunk.predictions["m"].tolist()) == (
        ["well", "sick"],
        [1, 0, 1],
        [0, 1, 1],
    )


def test_true_and_false_among_several_classes_are_words(read):
    data = frame("true false unproven", p=[0, 1, 2])
    found = read.columns(
        data, models=CALLS, positive_class=None, class_names={0: "true", 1: "false", 2: "unproven"}
    )

    assert found["label"] == found["m"]
    assert "none of the classes" in read.problem(data, models=CALLS, positive_class=None)


@pytest.mark.parametrize("one", ["1.000000000000000000e+00", "true", "TRUE", "1.000000000", "1E+0"])
def test_ways_to_write_the_class_one(read, one):
    assert read.columns(frame(f"{one} 0E-9 false -0.0 1", p=0.5), positive_class=1)["label"] == [
        1,
        0,
        0,
        0,
        1,
    ]


def test_pending_labels(read):
    data = frame("sick  NA well", p=0.5)

    assert read.columns(data, missing="pending")["label"] == [1, PENDING, PENDING, 0]
    assert "only a label" in read.problem(data.assign(p=[0.5, None, 0.5, 0.5]), missing="pending")


@pytest.mark.parametrize("text", ["y,p\n,0.9\n,0.1\n", "id,p\n1,0.9\n2,0.1\n"], ids=["blank", "no column"])
def test_no_label_has_arrived_yet(read, text):
    assert read.columns(read.file(text), missing="pending") == {"label": [PENDING] * 2, "m": [0.9, 0.1]}


def test_a_misspelt_label_is_not_a_pending_one(read):
    file = read.file("outcome,p\nsick,0.9\n")

    assert 'Did you mean "outcome"?' in read.problem(file, label="outcom", missing="pending")
