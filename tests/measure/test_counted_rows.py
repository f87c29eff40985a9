"""A row with a count gives what its cases would, written out."""

import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from reportgen.measure import dataset_rows
from tests.measure.samples import CLASS_SPEC, assert_same_figures, evaluate, find, patients, scored, specimens

CASES = patients(6000, decimals=1)[["y", "p", "q", "region"]].assign(ward=lambda frame: frame.index % 40)
SPEC = {
    "models": {"m": "p", "rival": "q"},
    "slices": ["region"],
    "thresholds": [0.45, {"name": "sure", "min_sensitivity": 0.8, "chosen_on": "test"}],
}


def grouped(frame):
    return frame.value_counts().rename("n").reset_index()


@pytest.fixture
def never_written_out(monkeypatch):
    monkeypatch.setattr(dataset_rows, "STANDARD_ORDER_ROWS", 0)


def test_a_few_cases_get_the_very_same_intervals():
    frame = CASES.drop(columns="ward")

    assert_same_figures(evaluate(grouped(frame), count="n", **SPEC), evaluate(frame, **SPEC))


@pytest.mark.usefixtures("never_written_out")
@pytest.mark.parametrize(
    ("frame", "spec"),
    [
        (CASES.drop(columns="ward"), SPEC),
        (CASES, SPEC | {"cluster": "ward"}),
        (CASES.assign(ward=1 + CASES.ward % 2), SPEC | {"weight": "ward"}),
        (specimens(300).loc[lambda frame: frame.index.repeat(20)], {"base": CLASS_SPEC, "slices": ["w"]}),
    ],
    ids=["plain", "clusters", "weights", "many classes"],
)
def test_many_cases_get_the_same_figures_and_intervals_as_wide(frame, spec):
    counted = evaluate(grouped(frame), resamples=1000, count="n", **spec)
    written = evaluate(frame, resamples=1000, **spec)

    assert_same_figures(counted, written, fields=("value", "p_value"), tolerance=1e-7)
    assert [info.class_rows for info in counted.slices] == [info.class_rows for info in written.slices]
    own, other = ((table.upper - table.lower).dropna() for table in (counted.metrics, written.metrics))
    ratios = (own / other)[other > 0]
    assert ratios.median() == pytest.approx(1, abs=0.04)
    assert ratios.between(0.75, 1.3).all()


def test_a_few_positives_among_a_billion_cases_keep_their_wide_interval():
    frame = scored([1, 1, 0, 0], [0.9, 0.1, 0.9, 0.1], n=[27, 2, 10**6, 10**9])
    results = evaluate(frame, resamples=4000, count="n")

    assert results.datasets[0].class_rows == [10**9 + 10**6, 29]
    for metric, right, total in (("sensitivity", 27, 29), ("fpr", 10**6, 10**9 + 10**6)):
        row, limits = find(results, metric, "0.5"), proportion_confint(right, total, method="jeffreys")
        assert (row.lower, row.upper) == pytest.approx(limits, abs=0.07 * np.ptp(limits))


@pytest.mark.usefixtures("never_written_out")
def test_a_slice_is_small_by_its_cases_and_not_by_its_rows():
    sites = ["large"] * 2 + ["other"] * 2 + ["tiny"] * 4
    frame = scored([0, 1] * 4, [0.2, 0.7] * 4, site=sites, n=[500, 300, 50, 30, 1, 1, 1, 1])

    results = evaluate(frame, count="n", slices=["site"])

    assert {info.value: info.rows for info in results.slices} == {"large": 804, "other": 80}
