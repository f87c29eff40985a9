"""Slices, folds and copies, as the data turns out to have them, and the limit on the whole job."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from reportgen.columns.inputs import load_inputs
from reportgen.read.values.identifiers import to_identifiers
from reportgen.spec.load import load_spec
from reportgen.spec.names import value_key

FOLDS = {"fold": "fold", "repeat": "rep", "case": "id"}


def frame(**columns):
    return pd.DataFrame({**columns, "y": "sick", "p": 0.5})


def sample(rows=40, seed=0):
    generator = np.random.default_rng(seed)
    return pd.DataFrame({"y": ["sick", "well"] * (rows // 2), "p": generator.random(rows)})


@pytest.mark.parametrize(
    "names",
    [
        ["-10", "-2.5", "1e-05", "0.5", "3", "20", "unknown", "(blank)"],
        ["Jan", "February", "may", "Sept", "Dec", "n/a"],
        ["Mon", "Tue", "Sunday"],
        ["31/12/2025", "02/01/2026", "01/02/2026"],
        ["12/31/2025", "01/02/2026", "02/01/2026"],
        ["Dec 2025", "Jan 2026", "Feb 2026"],
        ["2025-12", "2026-01", "2026-10"],
        ["<25", "25-34", "35 to 99", "100+"],
        ["(-inf, -5]", "(-5, 25]", "(25,100]", "(100, inf]"],
        ["under $5,000", "$5,000 to $20,000", "$20k-$1m", "over $1m"],
        ["1.2.10", "1.9.1", "1.10.2"],
        ["grade 2", "grade 10", "Mar", "Zoo"],
    ],
    ids=lambda names: names[0],
)
def test_slices_are_in_natural_order(read, names):
    data = frame(s=[name.replace("(blank)", "") for name in sorted(names, reverse=True)])

    assert read.inputs(data, slices="s").tables["test"].slice_values["s"] == names


def test_a_categorical_keeps_its_own_order(read):
    data = frame(s=pd.Categorical(["high", None, "low"], ["low", "mid", "high"], ordered=True))

    assert read.inputs(data, slices="s").tables["test"].slice_values["s"] == ["low", "high", "(blank)"]


@pytest.mark.parametrize("kind", [np.float32, np.float64, str])
def test_a_band_holds_its_lower_edge(read, kind):
    data = frame(s=np.array([45, 0.7, -np.inf, np.nan, 0.69, 44.9]).astype(kind), t="x")
    keys = {"slices": [{"column": "s", "bands": [0.7, 45]}, ["t", "S"]]}
    low, middle, high = bands = ["under 0.7", "0.7 to 45", "45 and over"]

    assert read.columns(data, **keys)["s"] == [high, middle, low, "(blank)", low, middle]
    assert read.inputs(data, **keys).tables["test"].slice_values == {"s": [*bands, "(blank)"], "t": ["x"]}


def test_a_score_can_be_banded_too(read):
    assert read.columns(frame(s=[1]), slices={"column": "p", "bands": [0.5]})["p"] == ["0.5 and over"]


def test_the_reference_is_spelt_as_its_slice(read):
    spec = {"label": "y", "positive_class": "sick", "models": {"m": "p"}}
    loaded = load_spec(
        spec | {"slices": {"column": "s", "reference": "WEST"}}, {"a": frame(s=["West", "east"])}
    )
    load_inputs(loaded, read.workers)

    assert loaded.spec.slice_columns["s"].reference == "West"
    assert 'Did you mean "West"?' in read.problem(
        frame(s=["West"]), slices={"column": "s", "reference": "Wst"}
    )


def test_a_cross_has_a_limit(read):
    cells = np.arange(1001)

    assert read.inputs(frame(a=range(101), b=range(101)), slices=[["a", "b"]])
    assert "1,000 slices" in read.problem(frame(a=cells // 40, b=cells % 40), slices=[["a", "b"]])


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.lists(st.text("017.+-eE \t\x1fßSİ１\ufeff", max_size=7) | st.text(max_size=3), min_size=1))
@example(["Straße", "STRASSE", "7.000", "1e+05", "-0.0", "True", "1.0.0", "1.0e+00.0", "7.0"])
def test_clusters_and_keys_match_as_slices_do(texts):
    assert to_identifiers(pa.array(texts))[0].to_pylist() == list(map(value_key, texts))


def test_folds_are_in_natural_order(read, small_chunks):
    data = frame(rep=["R10"] * 3 + ["r2", "R2", "R2"], fold=[2, 1, 2, 10, 9, 9], id=list("abcABC"))
    table = read.inputs(data, cross_validation=FOLDS).tables["test"]
    cases = np.concatenate([chunk.case for chunk in table.chunks])

    assert table.folds == [("R2", "9"), ("R2", "10"), ("R10", "1"), ("R10", "2")]
    assert np.concatenate([chunk.fold for chunk in table.chunks]).tolist() == [3, 2, 3, 1, 0, 0]
    assert cases[:3].tolist() == cases[3:].tolist()


@pytest.mark.parametrize(
    ("names", "folds"),
    [
        (["b", "a"], [(None, "a"), (None, "b")]),
        (["Fold2.Rep1", "Fold1.Rep1"], [("Rep1", "Fold1"), ("Rep1", "Fold2")]),
    ],
)
def test_folds_without_a_column_of_repeats(read, names, folds):
    assert read.inputs(frame(fold=names), cross_validation={"fold": "fold"}).tables["test"].folds == folds


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"rep": 1, "fold": [1, 2, 1, 2, 2], "id": list("abcdA")}, 'iloc[4]: this case in column "id"'),
        ({"rep": 1, "fold": 1, "id": list("ab")}, "only one fold"),
        ({"rep": [1, 1, 2], "fold": [1, 2, 1], "id": list("abc")}, 'repeat "2"'),
        ({"rep": 1, "fold": [1, 2, None], "id": list("abc")}, "missing value"),
        ({"rep": 1, "id": list("ab")}, 'no column "fold"'),
    ],
)
def test_folds_that_cannot_be(read, small_chunks, columns, words):
    assert words in read.problem(frame(**columns), cross_validation=FOLDS)


def test_folds_numbered_right_through_are_put_in_repeats_by_their_cases(read):
    keys = {"cross_validation": {"fold": "fold", "case": "id"}}
    folds = [0, 0, 1, 2, 3, 3]
    table = read.inputs(frame(fold=folds, id=list("abccab")), **keys).tables["test"]

    assert table.folds == [("1", "0"), ("1", "1"), ("2", "2"), ("2", "3")]
    assert table.chunks[0].fold.tolist() == folds
    assert "occurred before" in read.problem(frame(fold=folds, id=list("abacbc")), **keys)


@pytest.mark.parametrize("columns", [{}, {"fold": None}, {"fold": -1}], ids=str)
def test_other_datasets_may_have_no_folds(read, columns):
    datasets = {"cv": frame(fold=[1, 2]), "held_out": frame(id=[1, 2, 3], **columns)}
    table = read.inputs(None, datasets=datasets, cross_validation={"fold": "fold"}).tables["held_out"]

    assert (table.folds, table.chunks[0].fold) == ([], None)


def test_a_copy_in_another_order_and_format_is_found(read, small_chunks):
    sample().to_csv("train.csv", index=False)
    sample()[::-1].astype({"p": np.float32}).to_parquet("copy.parquet")
    datasets = {
        "test": "copy.parquet",
        "other": sample(seed=1),
        "train": {"path": "train.csv", "role": "train"},
    }
    tables = read.inputs(None, datasets=datasets).tables
    check = {"metric": "auc", "min": 0.5}

    assert [table.copy_of for table in tables.values()] == ["train", None, None]
    assert 'same rows as "train"' in read.problem(None, datasets=datasets, checks=check)
    assert read.inputs(None, datasets=datasets, checks=check | {"allow_optimistic": True})


@pytest.mark.parametrize("decimals", [4, 6, 10])
def test_a_copy_with_rounded_scores_is_found(read, small_chunks, decimals):
    data = sample()
    datasets = {
        "train": {"path": data, "role": "train"},
        "rounded": data[::-1].round({"p": decimals}),
        "shuffled": data.assign(p=data.p.to_numpy()[::-1]),
        "rescored": data.assign(p=data.p**1.05),
    }
    tables = read.inputs(None, datasets=datasets).tables

    assert [table.copy_of for table in tables.values()] == [None, "train", None, None]


def test_a_copy_of_the_rows_that_chose_a_cut_spoils_only_checks_at_that_cut(read):
    keys = {
        "datasets": {"test": sample(), "tune": sample()},
        "thresholds": {"name": "t", "maximize": "f1", "chosen_on": "tune"},
    }

    assert "allow_optimistic" in read.problem(None, **keys, checks={"metric": "f1", "min": 0.1})
    assert read.inputs(None, **keys, checks={"metric": "auc", "min": 0.1}).tables["test"].copy_of == "tune"


def test_the_same_four_counts_make_a_copy_only_in_the_same_order(read, small_chunks):
    calls = sample().assign(p=lambda data: np.where(data.p > 0.5, "sick", "well"))
    calls.to_csv("same.csv", index=False)
    datasets = {"a": calls, "b": calls[::-1], "c": "same.csv"}
    tables = read.inputs(None, datasets=datasets, models={"m": {"prediction": "p"}}).tables

    assert [table.copy_of for table in tables.values()] == [None, None, "a"]


def test_the_limit_is_on_the_whole_job(read):
    data = sample(2000).assign(ten=np.arange(2000) % 10, many=np.arange(2000) % 200)
    keys = {"models": {f"m{n}": "p" for n in range(50)}, "thresholds": [n / 100 for n in range(100)]}

    assert read.inputs(data, **keys, slices="ten")
    assert "200 slices, 100 thresholds, 50 models" in read.problem(data, **keys, slices="many")
    assert "resamples" in read.problem(data, **keys, slices="ten", bootstrap={"resamples": 20_000})
    assert "periods" in read.problem(
        data.assign(at=46000 + data.many), **keys, time={"column": "at", "by": "day"}
    )


def test_large_jobs_within_the_limit(read):
    data = sample(10_000).assign(s=np.arange(10_000) % 1000, at=44000 + np.arange(10_000) % 2000)
    models = {f"m{n}": "p" for n in range(5)}
    calls = {name: {"prediction": "s"} for name in models}

    assert read.inputs(
        data, models=models, thresholds=[0.1, 0.5, 0.9], slices="s", time={"column": "at", "by": "day"}
    )
    assert len(read.inputs(data, label="s", positive_class=None, models=calls, slices="y").classes) == 1000
