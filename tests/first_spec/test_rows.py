"""Splits, folds, repeated cases, dates and slices: how the rows came about."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

import reportgen
from tests.first_spec.samples import CALL, COIN, DAYS, FEATURES, ROWS, WEAKER, P, Y, named

SERIAL = np.arange(ROWS)
PLAIN = pd.DataFrame({"y": Y, "p": P})


def value(metric, dataset="test", threshold=None):
    results = reportgen.evaluate("d.yaml")
    return results.by_key[metric, dataset, results.headline.model, threshold, None, None, None].value


def repeats(columns):
    """Three repeats of five folds, each in its own order."""
    random = np.random.default_rng(0)
    frames = (PLAIN.assign(**columns(repeat, random.permutation(ROWS) % 5 + 1)) for repeat in (1, 2, 3))
    return pd.concat(frames).sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    ("split", "roles"),
    [
        ({"split": named(SERIAL % 3, "test", "train", "val")}, ["train", "validation", "test"]),
        ({"dataType": named(SERIAL % 3, "Test", "Training", "Training")}, ["train", "test"]),
        ({"is_train": SERIAL % 3 > 0}, ["train", "test"]),
        ({"fold": named(SERIAL % 3, "holdout", "train", "train")}, ["train", "test"]),
    ],
)
def test_training_rows_are_kept_apart(init, split, roles):
    spec = init({**split, **PLAIN})

    assert [dataset.role for dataset in spec.datasets.values()] == roles
    assert value("roc_auc") == pytest.approx(sk.roc_auc_score(Y[::3], P[::3]))


def test_training_rows_alone_do_not_pass_for_test_rows(init):
    assert [dataset.role for dataset in init(PLAIN.assign(split="train")).datasets.values()] == ["train"]
    assert value("roc_auc", "train") == pytest.approx(sk.roc_auc_score(Y, P))


def test_a_split_without_labels_is_left_out(init):
    spec = init({"set": named(COIN, "test", "valid"), "y": np.where(COIN, Y, np.nan), "p": P})

    assert list(spec.datasets) == ["validation"]
    assert value("roc_auc", "validation") == pytest.approx(sk.roc_auc_score(Y[COIN == 1], P[COIN == 1]))


FOLDS = {
    "plain": (lambda r, f: {"patient": SERIAL, "repeat": r, "fold": f}, ("fold", "repeat", "patient")),
    "no case": (lambda r, f: {"rep": r, "fold": f}, ("fold", "rep", None)),
    "any name for the case": (
        lambda r, f: {"woman": SERIAL, "seed": r, "cv_fold": f},
        ("cv_fold", "seed", "woman"),
    ),
    "tidymodels": (
        lambda r, f: {
            "id": f"Repeat{r}",
            "id2": [f"Fold{k}" for k in f],
            ".row": SERIAL,
            ".config": "Model1",
        },
        ("id2", "id", ".row"),
    ),
    "caret": (
        lambda r, f: {"rowIndex": SERIAL, "mtry": 2, "Resample": [f"Fold{k}.Rep{r}" for k in f]},
        ("Resample", None, "rowIndex"),
    ),
    "scikit-learn": (lambda r, f: {"index": SERIAL, "fold": 5 * r + f}, ("fold", None, "index")),
}


@pytest.mark.parametrize("layout", FOLDS)
def test_repeated_folds_are_not_new_cases(init, layout):
    columns, expected = FOLDS[layout]
    folds = init(repeats(columns)).cross_validation

    assert (folds.fold, folds.repeat, folds.case) == expected
    assert value("tp", threshold="0.5") == pytest.approx((Y & CALL).sum())


def test_each_folds_training_rows_are_left_out(init):
    frames = (
        PLAIN.assign(id=SERIAL, fold=k, split=named(1 * (k == SERIAL % 4), "train", "test")) for k in range(4)
    )
    spec = init(pd.concat(frames))

    assert (list(spec.datasets), spec.cross_validation.fold) == (["test"], "fold")
    assert value("tp", threshold="0.5") == pytest.approx((Y & CALL).sum())


def test_bootstrap_resamples_are_clustered_by_case(init):
    frames = (
        PLAIN.assign(rowIndex=SERIAL, Resample=f"Resample{k}").sample(90, random_state=k) for k in range(5)
    )
    spec = init(pd.concat(frames))

    assert (spec.cross_validation, spec.cluster) == (None, "rowIndex")


def test_a_patients_rows_are_a_cluster(init):
    assert init(PLAIN.assign(patient_id=SERIAL // 4)).cluster == "patient_id"


def test_folds_that_keep_a_patients_rows_together(init):
    spec = init(PLAIN.assign(patient_id=SERIAL // 4, fold=SERIAL // 4 % 5))

    assert value("tp", threshold="0.5") == pytest.approx((Y & CALL).sum())
    assert (spec.cross_validation.fold, spec.cluster) == ("fold", "patient_id")


@pytest.mark.parametrize(
    ("first", "second", "answer"),
    [
        ({"model": "lr"}, {"model": "rf"}, "rf"),
        ({"who": "alice"}, {"who": "bob"}, "bob"),
        (
            {"rowIndex": SERIAL, "fold": SERIAL % 5, "C": 0.25},
            {"rowIndex": SERIAL, "fold": SERIAL % 5, "C": 0.5},
            '"0.5"',
        ),
    ],
)
def test_stacked_models_are_not_pooled(init, first, second, answer):
    spec = init(pd.concat([PLAIN.assign(p=WEAKER, **first), PLAIN.assign(**second)]), answer)

    assert list(spec.models) == ["p"]
    assert value("tp", threshold="0.5") == pytest.approx((Y & CALL).sum())


@pytest.mark.parametrize("name", ["n", "count_star()", "f0_", "total"])
@pytest.mark.parametrize("output", [{"pred": CALL}, {"p": P.round(1)}], ids=["classes", "scores"])
def test_the_rows_of_a_group_by_are_not_cases(init, name, output):
    counted = pd.DataFrame({"y": Y, **output}).value_counts(ascending=True).reset_index(name=name)
    init(counted, "a count")
    rows = reportgen.evaluate("d.yaml").rows

    assert sum(row.value for row in rows if row.metric in ("tp", "fn")) == Y.sum()


def test_weights(init):
    weights = 1 + SERIAL % 5
    init(PLAIN.assign(sample_weight=weights))

    assert value("roc_auc") == pytest.approx(sk.roc_auc_score(Y, P, sample_weight=weights))


@pytest.mark.parametrize(
    ("dates", "by"),
    [
        (DAYS, "month"),
        (pd.Series(DAYS).dt.strftime("%d/%m/%Y %H:%M"), "month"),
        (pd.Series(DAYS).dt.strftime("%Y%m%d"), "month"),
        (DAYS[0] + SERIAL % 5, "day"),
    ],
)
def test_time_is_proposed(init, dates, by):
    time = init(PLAIN.assign(date_of_birth=DAYS - 9000, scored_at=dates)).time

    assert (time.column, time.by) == ("scored_at", by)
    assert value("roc_auc") == pytest.approx(sk.roc_auc_score(Y, P))


@pytest.mark.parametrize(
    "dates",
    [
        {"day": [f"0{1 + k % 9}/0{1 + k % 7}/2026" for k in SERIAL]},
        {"opened": DAYS, "closed": DAYS + 9},
        {"week": 202401 + SERIAL % 12},
        {"date": 44_000 + SERIAL},
    ],
)
def test_time_is_only_suggested_if_the_dates_leave_a_doubt(init, dates):
    assert init(PLAIN.assign(**dates)).time is None
    assert "# time: {column: " in Path("d.yaml").read_text()


def test_nothing_personal_is_suggested_as_a_slice(init):
    init(
        PLAIN.assign(
            contact=[f"u{k % 6}@example.org" for k in SERIAL],
            surname=named(SERIAL % 3, "Aa", "Bb", "Cc"),
            reach=[f"555-010-000{k % 4}" for k in SERIAL],
            region=FEATURES["region"],
        )
    )
    text = Path("d.yaml").read_text()

    assert "# slices: [region] " in text
    assert "@" not in text


def test_inputs_are_suggested_as_features(init):
    assert not init(PLAIN.assign(customer_id=SERIAL, age=FEATURES["age"], income=FEATURES["income"])).features
    assert "# features: [age, income] " in Path("d.yaml").read_text()
