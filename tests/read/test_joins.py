"""Files that hold different columns of the same rows."""

import numpy as np
import pandas as pd
import pytest

from reportgen.columns.chunk import PENDING

CLEAN = {"label": [1, 0], "m": [0.9, 0.25]}


def joined(read, scores, labels="id,y\n1,sick\nB,well\n"):
    return {"path": read.file(labels, "labels.csv"), "join": [read.file(scores, "scores.csv")], "key": "id"}


def test_a_join_follows_the_first_files_order(read):
    assert read.columns(joined(read, "Scores\nID;p;y\n b;0,25;WELL\n1.0;0,9;sick\n")) == CLEAN


def test_keys_that_differ_only_in_case_are_told_apart(read):
    assert read.columns(joined(read, "id,p\nA,0.25\na,0.9\n", "id,y\na,sick\nA,well\n")) == CLEAN


def test_a_join_across_formats(read):
    pd.DataFrame({"id": [7, 8], "y": ["sick", "well"]}).to_excel("d.xlsx")
    pd.DataFrame({"id": [8, 7], "p": [0.25, 0.9]}).to_parquet("d.parquet")

    assert read.columns({"path": "d.xlsx", "join": "d.parquet", "key": "id"}) == CLEAN


@pytest.mark.parametrize(
    ("scores", "start"),
    [
        ("id,p\n1,0.9\n", 'labels.csv:3: "B" in column "id" is not in scores.csv'),
        ("id,p\n1,0.9\nB,0\nC,0\n", 'scores.csv:4: "C" in column "id" is not in labels.csv'),
        ("id,p\n1,0.9\nB,0\n1,0\n", 'scores.csv:4: "1" in column "id" occurs more than once'),
        ("id,p\n1,0.9\nB,0\nNA,0\n", 'scores.csv:4: "NA" in column "id" is missing'),
        ("id,p\nB,\n1,0.9\n", 'scores.csv:2: column "p" has a missing value'),
        ("id,p\nB,0\n1,x\n", 'scores.csv:3: "x" in column "p" is not a number'),
        ("id,p,y\nB,0,sick\n1,1,sick\n", 'scores.csv:2: "sick" in column "y" differs'),
        ("key,p\n1,0.9\nB,0\n", 'scores.csv:1: there is no column "id"'),
        ("id,pp\n1,0.9\nB,0\n", 'Did you mean "pp"?'),
    ],
)
def test_join_faults(read, scores, start):
    assert start in read.problem(joined(read, scores))


def test_keys_match_as_slice_values_do(read):
    assert (
        read.columns(joined(read, "id,p\nSTRASSE,0.25\n7.000,0.9\n", "id,y\n7,sick\nStraße,well\n")) == CLEAN
    )


def test_a_shuffled_join_of_many_parts_agrees_with_pandas(read, small_chunks):
    random = np.random.default_rng(0)
    labels = pd.DataFrame({"id": [f"case {n}" for n in range(40)], "y": random.choice(["sick", "well"], 40)})
    scores = labels[["id"]].assign(p=random.random(40).round(3)).sample(frac=1, random_state=0)
    labels.to_csv("labels.csv")
    scores[:25].to_csv("scores_1.csv")
    scores[25:].to_parquet("scores_2.parquet")
    expected = labels.merge(scores)
    columns = read.columns({"path": "labels.csv", "join": "scores_*", "key": "id"}, cluster="id")

    assert (columns["label"], columns["m"]) == ((expected.y == "sick").tolist(), expected.p.tolist())
    assert len(set(columns["cluster"])) == 40


def renamed(read, **rename):
    dataset = joined(read, "Case,Y\nB,0.25\n1,0.9\n")
    return {**dataset, "join": [{"path": "scores.csv", "rename": rename}]}


def test_a_joined_files_columns_can_be_renamed(read):
    assert read.columns(renamed(read, y="p", case="id")) == CLEAN
    assert 'there is no column "cases" to rename' in read.problem(renamed(read, y="p", cases="id"))


def paired(read, labels, scores):
    return {
        "path": read.file(labels, "labels.csv"),
        "join": read.file(scores, "scores.csv"),
        "by_position": True,
    }


@pytest.mark.parametrize(
    "scores", ["p\n0.9\n0.25\n\n\n", "p\r\r\n0.9\r\r\n0.25\r\r\n", "p,y\n0.9,sick\n0.25,well"]
)
def test_rows_pair_by_position(read, scores):
    assert read.columns(paired(read, "y\nsick\nwell\n", scores)) == CLEAN


def test_files_without_headers_pair_by_position(read):
    np.save("scores.npy", [[0.1, 0.9], [0.75, 0.25]])
    dataset = {"path": read.file("sick\nwell\n"), "columns": "y", "by_position": True}
    dataset["join"] = [{"path": "scores.npy", "columns": "p"}]

    assert read.columns(dataset, models={"m": {"scores": "p", "order": ["well", "sick"]}}) == CLEAN


def test_files_of_different_lengths_cannot_be_paired(read):
    problem = read.problem(paired(read, "y\nsick\nwell\n", "p\n0.9\n"), missing="pending")

    assert "2 rows and scores.csv has 1" in problem


@pytest.mark.parametrize("blank", ["", '""'])
def test_an_empty_row_keeps_its_position(read, blank):
    dataset = paired(read, f"y\n{blank}\nsick\nsick\nwell\n", f"p\n0.5\n0.9\n{blank}\n0.25\n")

    assert read.columns(dataset, missing="drop") == CLEAN
    assert [problem[:12] for problem in read.problems(dataset)] == ["labels.csv:2", "scores.csv:4"]


def test_an_empty_row_of_a_sheet_keeps_its_position(read):
    pd.DataFrame({"y": ["sick", None, "well"]}).to_excel("d.xlsx", index=False)
    dataset = {"path": "d.xlsx", "join": read.file("p\n0.9\n0.5\n0.25\n"), "by_position": True}

    assert read.columns(dataset, missing="drop") == CLEAN


@pytest.mark.parametrize("labels_first", [False, True])
@pytest.mark.parametrize(
    ("labels", "expected"),
    [("id,y\nc,well\na,sick\n", [1, PENDING, 0]), ("id,y\n", [PENDING] * 3), ("", [PENDING] * 3)],
)
def test_a_row_whose_label_has_not_joined_is_pending(read, labels, expected, labels_first):
    files = [read.file("id,p\na,0.9\nb,0.5\nc,0.25\n"), read.file(labels, "labels.csv")]
    path, other = files[::-1] if labels_first else files
    columns = read.columns(
        {"path": path, "join": other, "key": "id"}, missing="pending", negative_class="well"
    )

    assert columns == {"label": expected, "m": [0.9, 0.5, 0.25]}


@pytest.mark.parametrize(
    ("scores", "labels", "words"),
    [
        ("id,p\n1,0.9\n", "id,y\n1,sick\n2,well\n", '"2" in column "id" is not in scores.csv'),
        ("id,p\n1,0.9\n", "id,why\n1,sick\n", 'there is no column "y"'),
        ("id,s\n1,a\n2,b\n", "id,y,p\n1,sick,0.9\n", '"2" in column "id" is not in labels.csv'),
    ],
)
def test_only_labels_may_be_pending(read, scores, labels, words):
    assert words in read.problem(joined(read, scores, labels), missing="pending")


@pytest.mark.parametrize("scores", ["id,p\n2,0.25\n1,0.9\n", "id,p\n2,0.25\n3,x\n1,0.9\n"])
def test_rows_that_where_leaves_out_need_no_partner(read, scores):
    labels = "id,y,split\n1,well,train\n3,other,train\n1,sick,test\n2,well,test\n"

    assert read.columns({**joined(read, scores, labels), "where": {"split": "test"}}) == CLEAN


@pytest.mark.parametrize(("lacking", "text"), [("y", "id,p\n3,0.5\n"), ("p", "id,y\n3,sick\n")])
def test_one_file_without_a_column_does_not_take_it_from_the_others(read, lacking, text):
    read.file("id,y,p\n1,sick,0.9\n2,well,0.25\n", "in/a.csv")
    read.file(text, "in/b.csv")
    dataset = {"path": "in/*.csv", "join": read.file("id,s\n1,a\n2,b\n3,a\n"), "key": "id"}

    problem = read.problem(dataset, missing="pending", slices="s")

    assert problem.startswith(f'in/b.csv: there is no column "{lacking}", though the files beside it')


def test_a_join_of_more_folders_than_a_byte_can_number(read):
    days = list(map(str, range(100, 230)))
    for day in days:
        read.file(f"id,y\n{day},sick\n", f"t/day={day}/part-0.csv")
    scores = read.file("id,p\n" + "".join(f"{day},0.5\n" for day in days))

    assert read.columns({"path": "t", "join": scores, "key": "id"}, slices="day")["day"] == days


def test_two_rows_without_a_key_are_no_partners(read):
    dataset = joined(read, "id,p\n1,0.9\n,0.25\n", "id,y,split\n1,sick,test\n,well,train\n")

    assert 'scores.csv:3: "" in column "id" is missing' in read.problem(
        dataset | {"where": {"split": "test"}}
    )
