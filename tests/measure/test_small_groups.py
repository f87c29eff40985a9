"""No group that is shown, or that subtraction gives, is small enough to show a person."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.measure.samples import evaluate, find, patients


def sliced(sizes, **spec):
    regions = [name for name, size in sizes.items() for _ in range(size)]
    return evaluate(patients(len(regions)).assign(region=regions), resamples=40, slices=["region"], **spec)


def shown(results):
    return [(info.value, info.rows, info.pooled) for info in results.slices]


def test_small_slices_are_pooled_and_their_names_appear_nowhere():
    results = sliced({"north": 35, "Lundy": 6, "Rockall": 5})

    assert shown(results) == [("north", 35, 0), ("(small)", 11, 2)]
    assert "Lundy" not in results.model_dump_json()


@pytest.mark.parametrize("small", [{"Rockall": 1}, {"Lundy": 1, "Rockall": 1}, {"Lundy": 4, "Rockall": 5}])
def test_a_pool_that_is_too_small_joins_the_largest_and_spares_the_minority(small):
    results = sliced({"few": 10, "many": 40} | small)

    assert shown(results) == [("few", 10, 0), ("many", 40 + sum(small.values()), len(small))]
    assert (
        sum(find(results, "tp", "0.5", slice=info.key).value for info in results.slices)
        == find(results, "tp", "0.5").value
    )


def test_too_few_rows_in_all_get_no_slices_and_a_minimum_of_one_lifts_the_rule():
    assert shown(sliced({"a": 4, "b": 5})) == []
    assert shown(sliced({"a": 20, "b": 1}, min_slice_rows=1)) == [("a", 20, 0), ("b", 1, 0)]


def test_a_slice_needs_three_clusters_unless_it_is_one():
    frame = patients(120).assign(
        who=np.arange(120) // 12, illness=["common"] * 60 + ["other"] * 36 + ["rare"] * 24
    )
    results = evaluate(frame, cluster="who", slices=["illness", "who"])

    assert shown(results)[:3] == [("common", 84, 1), ("other", 36, 0), ("0", 12, 0)]


def test_a_slice_with_many_rows_but_few_labels_shows_only_what_needs_none():
    frame = patients(90).assign(region=["a"] * 40 + ["b"] * 30 + ["c"] * 20)
    frame.loc[72:, "y"] = None
    results = evaluate(frame, slices=["region"], missing="pending")

    assert find(results, "tp", "0.5", slice="region=c").value is None
    assert find(results, "labelled_share", slice="region=c").value == 0.1
    assert find(results, "detection_prevalence", "0.5", slice="region=c").value == (frame.p[70:] > 0.5).mean()
    assert [(info.rows, info.pooled) for info in results.slices] == [(42, 1), (30, 0), (0, 0)]


def test_a_cross_without_published_margins_hides_only_its_small_cells():
    cells = {"ax": 30, "ay": 30, "bx": 6, "by": 30, "cx": 30, "cy": 6}
    first, second = zip(*(cell for cell, size in cells.items() for _ in range(size)), strict=True)
    results = evaluate(patients(len(first)).assign(f=first, s=second), slices=[["f", "s"]])

    assert [info.key for info in results.slices] == [
        "f=a & s=x",
        "f=a & s=y",
        "f=b & s=y",
        "f=c & s=x",
        "f & s=(small)",
    ]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    sizes=st.lists(st.sampled_from([0, 1, 3, 6, 12, 15, 20, 25, 30]), min_size=9, max_size=9).filter(any),
    margins=st.sampled_from([["f"], ["f", "s"]]),
)
def test_a_cross_lets_no_small_set_of_cells_be_worked_out_that_its_margins_did_not(sizes, margins):
    cells = [cell for cell, size in zip(itertools.product("abc", "xyz"), sizes, strict=True) if size]
    sizes = np.array([size for size in sizes if size])
    first, second = np.repeat(cells, sizes, axis=0).T
    # Each cell's total weight is a power of two, so a published total spells out the cells that it holds.
    frame = patients(len(first)).assign(
        f=first, s=second, w=np.repeat(2.0 ** np.arange(len(cells)) / sizes, sizes)
    )
    results = evaluate(frame, resamples=2, weight="w", slices=[*margins, ["f", "s"]])

    def members(info):
        return [round(sum(info.class_weights)) >> place & 1 for place in range(len(cells))]

    def can_be_worked_out(cells, totals):
        return np.linalg.matrix_rank([*totals, cells]) == np.linalg.matrix_rank(totals)

    alone = [[1] * len(cells), *(members(info) for info in results.slices if info.column != "f & s")]
    everything = [*alone, *map(members, results.slices)]
    for chosen in itertools.product((0, 1), repeat=len(cells)):
        if 0 < sizes @ chosen < 10:
            assert can_be_worked_out(chosen, everything) == can_be_worked_out(chosen, alone)
