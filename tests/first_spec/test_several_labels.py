"""Lists of labels are no classes."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn import metrics as sk

import reportgen

NAMES = np.array(["insult", "spam", "threat"])
RANDOM = np.random.default_rng(5)
ACTUAL = RANDOM.random((200, 3)) < 0.25
SCORES = expit(2 * ACTUAL + RANDOM.normal(size=ACTUAL.shape) - 1.5)
BY_LABEL = {f"p_{name}": column for name, column in zip(NAMES, SCORES.T, strict=True)}


def lists(marks):
    return [NAMES[row].tolist() for row in marks]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize(
    ("columns", "answers"),
    [
        ({"labels": lists(ACTUAL), "predicted": lists(SCORES > 0.5)}, []),
        ({"tags": lists(ACTUAL), "found": lists(SCORES > 0.5)}, ["yes"]),
        ({"labels": lists(ACTUAL), **BY_LABEL}, []),
        ({**dict(zip(NAMES.tolist(), ACTUAL.T * 1, strict=True)), **BY_LABEL}, ["all of them"]),
    ],
)
def test_each_layout_gives_scikit_learns_f1(init, columns, answers, suffix):
    getattr(pd.DataFrame(columns), f"to_{suffix}")(f"d.{suffix}", index=False)
    spec = init(f"d.{suffix}", *answers)
    found = {row.metric: row.value for row in reportgen.evaluate("d.yaml").rows if row.class_name is None}

    assert (spec.multi_label, spec.classes) == (True, NAMES.tolist())
    assert found["f1_macro"] == pytest.approx(sk.f1_score(ACTUAL, SCORES > 0.5, average="macro"))


def test_repeated_cases_are_not_new_ones(init):
    once = pd.DataFrame({"id": range(200), "fold": np.arange(200) % 5, "labels": lists(ACTUAL), **BY_LABEL})
    spec = init(pd.concat([once.assign(repeat=1), once.assign(repeat=2)]))
    cells = [
        row.value for row in reportgen.evaluate("d.yaml").rows if row.metric in ("tp", "fn") and not row.slice
    ]

    assert spec.cross_validation.case == "id"
    assert sum(cells) == pytest.approx(ACTUAL.sum())
