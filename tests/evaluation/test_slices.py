import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from reportgen.stats.weakness import holm, p_of_weakness
from tests.evaluation.samples import CLASS_SPEC, evaluate, find, patients, scored, specimens


@pytest.mark.parametrize(
    ("frame", "spec"),
    [(patients(), {"weight": "w"}), (specimens().assign(region=["west", "east"] * 200), CLASS_SPEC)],
)
def test_a_slice_has_the_figures_of_its_rows_alone(frame, spec):
    spec = dict(spec)
    base = {"base": spec} if "label" in spec else spec
    sliced, alone = (
        evaluate(frame, slices=["region"], **base),
        evaluate(frame.query("region == 'west'"), **base),
    )

    def values(rows, part):
        return {r.key._replace(slice=None): r.value for r in rows if r.slice == part and r.metric != "cutoff"}

    assert values(sliced.rows, "region=west") == pytest.approx(values(alone.rows, None))
    charlatan = [row for row in alone.baselines if row.model == "charlatan"]
    assert values(sliced.baselines, "region=west") == pytest.approx(values(charlatan, None))


def test_small_slices_are_pooled_and_their_names_appear_nowhere():
    frame = patients(40).assign(region=["north"] * 35 + ["Lundy"] * 3 + ["Rockall"] * 2)
    results = evaluate(frame, slices=["region"])

    assert [(info.value, info.rows, info.pooled) for info in results.slices] == [
        ("north", 35, 0),
        ("(small)", 5, 2),
    ]
    assert "Lundy" not in results.model_dump_json()


def test_a_pool_of_one_row_shows_no_figures():
    results = evaluate(patients(40).assign(region=["north"] * 39 + ["Rockall"]), slices=["region"])

    assert (results.slices[-1].value, results.slices[-1].class_rows) == ("(small)", [])
    assert {row.slice for row in results.rows + results.baselines} == {None, "region=north"}


def test_a_slice_with_one_class_is_undefined_and_not_judged():
    frame = patients().assign(region=lambda f: f.region.mask((f.y == "well") & (f.ward < 5), "island"))
    results = evaluate(frame, slices=["region"])

    assert find(results, "roc_auc", slice="region=island").note == "only one class occurs"
    assert {test.slice for test in results.slice_tests} == {"region=north", "region=south", "region=west"}


def test_a_slice_where_the_model_guesses_is_the_only_one_named():
    frame = patients(1500)
    frame.loc[frame.region == "west", "p"] = np.random.default_rng(1).random((frame.region == "west").sum())
    weaker = [test for test in evaluate(frame, slices=["region"]).slice_tests if test.weaker]

    assert [test.slice for test in weaker] == ["region=west"]
    assert weaker[0].rest == pytest.approx(
        find(evaluate(frame.query("region != 'west'")), "balanced_accuracy", "0.5").value
    )


def test_one_bad_cluster_is_not_a_weak_slice():
    rows = patients(600)
    unlucky = scored([1, 0] * 30, [0.1, 0.9] * 30, ward=999, region="island")
    frame = pd.concat([rows, unlucky])

    assert any(test.weaker for test in evaluate(frame, slices=["region"]).slice_tests)
    assert not any(test.weaker for test in evaluate(frame, slices=["region"], cluster="ward").slice_tests)


@pytest.mark.parametrize(
    ("class_rows", "rates"),
    [
        ([50, 2], [0.9, 0.9]),
        ([10, 10], [0.8, 0.8]),
        ([500, 5], [0.99, 0.6]),
        ([900, 300], [0.7, 0.7]),
        ([9] * 6, [0.8] * 6),
    ],
)
def test_twenty_slices_of_noise_name_a_weak_one_in_under_one_report_in_twenty(class_rows, rates):
    random, reports = np.random.default_rng(0), 500
    size = random.poisson(class_rows, (reports, 20, len(rates))) + 1
    right = random.binomial(size, rates)

    def with_rest(counts):
        return (
            np.stack([counts, counts.sum(axis=1, keepdims=True) - counts], axis=2).reshape(-1, 2, len(rates))
            * 1.0
        )

    p_values = p_of_weakness(with_rest(right), with_rest(size)).reshape(reports, 20)
    assert np.mean([holm(report).min() < 0.05 for report in p_values]) <= 0.05


def test_with_many_cases_the_test_is_the_usual_z_test():
    size, rates = np.array([[4000, 2000], [30_000, 9000]]), np.array([[0.8, 0.68], [0.8, 0.71]])
    z = (rates[1] - rates[0]).sum() / np.sqrt((rates * (1 - rates) / size).sum())

    assert p_of_weakness((size * rates)[None], size[None])[0] == pytest.approx(2 * stats.norm.sf(z), rel=0.15)


def test_holm_is_statsmodels():
    p_values = np.array([0.04, 0.001, 0.5, 0.012, 0.012])

    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])
