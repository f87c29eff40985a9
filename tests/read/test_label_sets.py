"""Several labels to a case, and scores that name their classes."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

CLASSES = ["hate speech", "spam", "threat"]
TAGS = [["spam"], [], ["hate speech", "threat"]]
FLAGS = [[0, 0, 1], [1, 0, 0], [0, 0, 1]]
"""By class."""
SEVERAL = {"multi_label": True, "positive_class": None, "models": {"m": {"prediction": "y"}}}


@pytest.mark.parametrize(
    "written",
    [
        TAGS,
        pa.array(TAGS),
        list(map(str, TAGS)),
        list(map(json.dumps, TAGS)),
        [str(np.array(tags)) for tags in TAGS],
        [str(list(np.array(tags))) for tags in TAGS],
        ["{spam}", "{}", '{"hate speech",threat}'],
        ["SPAM", "[]", "hate speech | threat"],
        ["spam", "[]", "hate speech;threat"],
        ["('spam',)", "set()", 'c("hate speech", "threat")'],
        np.array(FLAGS).T,
        [str(row) for row in np.array(FLAGS, float).T],
    ],
    ids=lambda written: str(getattr(written, "type", written))[:40],
)
def test_lists_of_labels_however_they_are_written(read, written):
    data = pa.table({"y": written}) if isinstance(written, pa.Array) else {"y": written}

    assert read.columns(data, classes=CLASSES, **SEVERAL) == {"label": FLAGS, "m": FLAGS}


def test_the_classes_are_those_found_if_the_spec_names_none(read, small_chunks):
    assert read.inputs({"y": ["spam"] * 8 + ["threat|abuse"]}, **SEVERAL).classes == [
        "abuse",
        "spam",
        "threat",
    ]


def columns_for(**columns):
    return pd.DataFrame({"a": [1, 0], "b": [True, False], "z_a": [0.0, 2.0], "z_b": [0.0, -2.0]} | columns)


BY_COLUMN = SEVERAL | {"label": "{class}", "models": {"m": {"logits": "z_{class}"}}}


def test_each_logit_stands_alone(read):
    columns = read.columns(columns_for(), **BY_COLUMN)

    assert columns["label"] == [[1, 0], [1, 0]]
    np.testing.assert_allclose(columns["m"], [[0.5, 0.880797], [0.5, 0.119203]], atol=1e-6)


def test_a_case_is_pending_only_while_all_its_labels_are(read):
    keys = BY_COLUMN | {"missing": "pending"}
    partly = columns_for(a=[1, None], b=[None, None])

    assert read.columns(columns_for(a=[1, None], b=[0, None]), **keys)["label"] == [[1, -1], [0, -1]]
    assert "though the case has other labels" in read.problem(partly, **keys)
    assert 'no column "b"' in read.problem(partly.drop(columns="b"), class_names={"(blank)": 0}, **keys)
    assert read.columns(partly, class_names={"(blank)": 0}, **keys)["label"] == [[1, -1], [0, -1]]


def test_faulty_labels_are_refused(read):
    assert '"-1" in column "a" is neither 0 nor 1' in read.problem(columns_for(a=[1, -1]), **BY_COLUMN)
    assert 'Did you mean "spam"' in read.problem({"y": ["spam", "['spa']"]}, classes=CLASSES, **SEVERAL)
    assert "If a blank means no label" in read.problems({"y": ["spam", ""]}, classes=CLASSES, **SEVERAL)[0]
    assert "multi_label: true" in read.problem(
        {"y": list(map(str, TAGS))}, **SEVERAL | {"multi_label": False}
    )


BY_CLASS = [{"well": 0.25, "sick": 0.75}, {"sick": 0.0, "well": 1}]
LABELLED = [[{"score": score, "label": name} for name, score in row.items()] for row in BY_CLASS]
NAMED = {"models": {"m": {"scores": "p"}}}


@pytest.mark.parametrize(
    "scores",
    [
        pa.array(BY_CLASS),
        pa.array([list(row.items()) for row in BY_CLASS], pa.map_(pa.string(), pa.float64())),
        pa.array(LABELLED),
        *(pa.array(list(map(write, rows))) for write in (str, json.dumps) for rows in (BY_CLASS, LABELLED)),
    ],
    ids=lambda scores: str(scores.type),
)
def test_scores_that_name_their_classes_need_no_order(read, scores):
    assert read.columns(pa.table({"y": ["sick", "well"], "p": scores}), **NAMED)["m"] == [0.75, 0]


def test_many_named_classes_are_put_in_order(read):
    rows = [[{"label": 2, "p": 0.7}, {"label": 0, "p": 0.2}, {"label": 1, "p": 0.1}]]
    (chunk,) = (
        read.inputs(pa.table({"y": [2], "p": rows}), positive_class=None, **NAMED).tables["test"].chunks
    )

    assert (chunk.scores["m"].tolist(), chunk.predictions["m"].tolist()) == ([[0.2], [0.1], [0.7]], [2])


@pytest.mark.parametrize(
    ("second", "words"),
    [
        (str(LABELLED[1][1:]), 'has no score for "sick"'),
        (str(LABELLED[1] * 2), "two scores for one class"),
        ("{'sick': 'high', 'well': 0}", "does not give each class one number"),
        ("", "missing value"),
    ],
)
def test_faulty_named_scores_are_refused(read, second, words):
    assert words in read.problem({"y": ["sick", "well"], "p": [str(LABELLED[0]), second]}, **NAMED)


def test_plain_lists_still_need_an_order(read):
    assert "add `order" in read.problem({"y": ["sick"], "p": [[0.2, 0.8]]}, **NAMED)


@pytest.mark.parametrize(
    "keys", [{"classes": [0, 1]}, {"classes": ["a", "b"], "class_names": {0: "a", 1: "b"}}]
)
@pytest.mark.parametrize("lists", [[[0], [0, 1], [1], []], [[1, 0], [1, 1], [0, 1], [0, 0]]])
def test_two_labels_that_are_numbered_0_and_1(read, lists, keys):
    assert read.columns({"y": lists}, **keys, **SEVERAL)["label"] == [[1, 1, 0, 0], [0, 1, 1, 0]]
