"""Columns of `features`: their kinds, and those that `all` skips."""

import numpy as np
import pandas as pd
import pytest

from reportgen.columns.chunk import Feature

ROWS = 300
RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "y": RANDOM.choice(["sick", "well"], ROWS),
        "p": RANDOM.random(ROWS),
        "row": RANDOM.permutation(ROWS),
        "patient_id": RANDOM.integers(0, 100, ROWS),
        "token": [f"t{number}" for number in range(ROWS)],
        "note": [f"seen on visit {number}" for number in range(ROWS)],
        "version": "v1",
        "income": RANDOM.choice(10**6, ROWS, replace=False),
        "age": np.where(RANDOM.random(ROWS) < 0.1, np.nan, RANDOM.integers(18, 90, ROWS)),
        "joined": pd.to_datetime("2020-01-01") + pd.to_timedelta(RANDOM.integers(0, 900, ROWS), "D"),
        "postcode": RANDOM.choice(["02134", "10001"], ROWS),
        "smokes": RANDOM.random(ROWS) < 0.3,
        "region": RANDOM.choice(["west", "east", None], ROWS),
    }
)


@pytest.mark.parametrize("saved", ["frame", "parquet", "csv", "european csv"])
def test_all_gives_the_same_inputs_however_they_are_saved(read, saved):
    if saved == "parquet":
        TABLE.to_parquet("d.parquet")
    elif saved != "frame":
        options = (
            {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y", "na_rep": ""} if " " in saved else {}
        )
        TABLE.to_csv("d.csv", index=False, **options)
    inputs = read.inputs(TABLE if saved == "frame" else f"d.{saved.split()[-1]}", features="all")
    (chunk,) = inputs.tables["test"].chunks

    assert inputs.skipped_features == {
        "row": "identifier",
        "patient_id": "identifier",
        "token": "identifier",
        "note": "free text",
        "version": "constant",
    }
    assert inputs.features == {
        "income": Feature("number"),
        "age": Feature("number"),
        "joined": Feature("date"),
        "postcode": Feature("category", ("02134", "10001")),
        "smokes": Feature("category", ("False", "True")),
        "region": Feature("category", ("east", "west", "(blank)")),
    }
    assert chunk.features.keys() == inputs.features.keys()
    np.testing.assert_array_equal(chunk.features["age"], TABLE.age)
    np.testing.assert_array_equal(chunk.features["joined"], (TABLE.joined - pd.Timestamp(0)).dt.days)
    np.testing.assert_array_equal(
        chunk.features["region"], TABLE.region.map({"east": 0, "west": 1}).fillna(2)
    )


def test_one_late_word_makes_a_category_of_numbers(read, small_chunks):
    data = TABLE[:9].assign(rooms=["1", "2"] * 4 + ["many"])
    inputs = read.inputs(data, features=["rooms"])

    assert inputs.features["rooms"].values == ("1", "2", "many")
    assert [code for c in inputs.tables["test"].chunks for code in c.features["rooms"]] == [0, 1] * 4 + [2]


def test_datasets_share_codes_and_only_the_headline_needs_every_feature(read):
    train = {"path": TABLE[["y", "p"]].assign(region="north"), "role": "train"}
    inputs = read.inputs(None, datasets={"train": train, "test": TABLE}, features=["age", "region"])
    features = inputs.tables["train"].chunks[0].features

    assert inputs.features["region"].values == ("east", "north", "west", "(blank)")
    assert {name: set(codes) for name, codes in features.items()} == {"region": {1}}


def test_a_blank_feature_drops_no_row(read):
    assert read.inputs(TABLE, features=["age", "region"], missing="drop").tables["test"].dropped == 0


def test_what_cannot_be_a_feature_is_refused(read):
    wide = TABLE.join(pd.DataFrame(np.zeros((ROWS, 100))).add_prefix("x"))
    texts = pd.DataFrame({"y": "sick", "p": 0.5, "note": [f"n{number}" for number in range(1001)]})

    assert "limit of 100" in read.problem(wide, features="all")
    assert "1,000 categories" in read.problem(texts, features=["note"])
    assert '"y" is the label' in read.problem(TABLE, features=["y"])
    assert 'Did you mean "age"' in read.problem(TABLE, features=["agee"])
