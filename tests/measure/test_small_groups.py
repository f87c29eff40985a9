"""No group that is shown, or that subtraction gives, is small enough to show a person."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.stats.subtraction import Cells, new_groups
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


@settings(max_examples=25, deadline=None, derandomize=True)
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


def people(cells, columns):
    """Each cell's total weight is a power of two, so a published total spells out the cells that it holds."""
    sizes = np.array(list(cells.values()))
    values = np.repeat(list(cells), sizes, axis=0).T
    weights = np.repeat(2.0 ** np.arange(len(sizes)) / sizes, sizes)
    return patients(sizes.sum()).assign(w=weights, **dict(zip(columns, values, strict=True)))


def fewest_left(first, second, sizes):
    """By brute force: the fewest rows, other than none, that any sum of two breakdowns' groups rests on."""
    groups = np.array([*first, *(-np.array(second))])
    choices = np.array(list(itertools.product((0, 1), repeat=len(groups))))
    left = (choices @ groups != 0) @ sizes
    return left[left > 0].min()


def breakdowns(results, cells):
    """By column, which cells each of its slices holds."""
    found = {}
    for info in results.slices:
        total = round(sum(info.class_weights))
        found.setdefault(info.column, []).append([total >> place & 1 for place in range(cells)])
    return found


def test_one_male_nurse_cannot_be_had_by_subtraction():
    cells = {
        ("F", "nurse"): 50,
        ("M", "nurse"): 1,
        ("F", "clerk"): 30,
        ("M", "clerk"): 40,
        ("M", "porter"): 25,
    }
    results = evaluate(people(cells, ["sex", "job"]), weight="w", slices=["sex", "job", ["sex", "job"]])
    found, sizes = breakdowns(results, len(cells)), np.array(list(cells.values()))

    assert min(fewest_left(*pair, sizes) for pair in itertools.combinations(found.values(), 2)) >= 10
    # The columns keep their rows, and the cross gives way.
    assert [(info.key, info.rows) for info in results.slices if " & " not in info.column] == [
        ("sex=F", 80),
        ("sex=M", 66),
        ("job=clerk", 70),
        ("job=nurse", 51),
        ("job=porter", 25),
    ]


def test_the_later_of_two_columns_that_differ_by_a_row_takes_it_and_says_so():
    cells = {("DE", "EUR"): 40, ("FR", "EUR"): 30, ("US", "USD"): 50, ("US", "EUR"): 1, ("UK", "GBP"): 20}
    results = evaluate(people(cells, ["country", "currency"]), slices=["country", "currency"])

    assert [(info.value, info.rows, info.moved) for info in results.slices] == [
        ("DE", 40, 0),
        ("FR", 30, 0),
        ("UK", 20, 0),
        ("US", 51, 0),
        ("EUR", 70, 0),
        ("GBP", 20, 0),
        ("USD", 51, 1),
    ]


def test_columns_that_differ_by_one_labelled_row_are_kept_apart_too():
    cells = {("DE", "EUR"): 40, ("US", "USD"): 50, ("US", "EUR"): 20}
    frame = people(cells, ["country", "currency"])
    frame.loc[91:, "y"] = None
    results = evaluate(frame, slices=["country", "currency"], missing="pending")

    assert [(info.value, info.rows) for info in results.slices] == [
        ("DE", 40),
        ("US", 51),
        ("EUR", 40),
        ("USD", 51),
    ]
    assert (
        find(results, "detection_prevalence", "0.5", slice="currency=USD").value
        == (frame.p[40:90] > 0.5).mean()
    )


def test_a_slice_gives_way_to_the_periods():
    cells = {("2025-01-15", "old"): 60, ("2025-02-15", "old"): 2, ("2025-02-16", "new"): 50}
    results = evaluate(
        people(cells, ["at", "version"]), slices=["version"], time={"column": "at", "by": "month"}
    )

    assert [(info.value, info.rows, info.moved) for info in results.slices] == [
        ("new", 52, 2),
        ("old", 60, 0),
    ]
    assert [find(results, "rows", slice=f"at=2025-0{month}").value for month in (1, 2)] == [60, 52]


def test_a_row_is_moved_among_very_many_too():
    frame = patients(120_000).assign(first=np.arange(120_000) % 2, second=np.arange(120_000) % 2)
    frame.loc[7, "second"] = 0
    results = evaluate(frame, resamples=2, slices=["region", "first", "second"])

    assert [info.moved for info in results.slices] == [0, 0, 0, 0, 0, 0, 1]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    cells=st.dictionaries(
        st.tuples(*map(st.sampled_from, ("ab", "xyz", "uvw"))),
        st.sampled_from([1, 1, 2, 4, 7, 12, 20, 30]),
        min_size=4,
        max_size=10,
    ),
    crosses=st.lists(st.sampled_from([["f", "s"], ["s", "t"]]), max_size=2, unique_by=tuple),
)
def test_no_two_breakdowns_leave_a_small_group(cells, crosses):
    results = evaluate(people(cells, "fst"), resamples=2, weight="w", slices=["f", "s", "t", *crosses])
    found, sizes = breakdowns(results, len(cells)), np.array(list(cells.values()))

    assert all(np.sum(groups, axis=0).tolist() == [1] * len(cells) for groups in found.values())
    for first, second in itertools.combinations([*found.values(), [[1] * len(cells)]], 2):
        assert fewest_left(first, second, sizes) >= 10


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([0, 0, 0, 0, 1, 2, 3, 5, 8, 15]), min_size=25, max_size=25))
def test_rows_move_only_where_a_sum_leaves_too_few_and_then_none_does(sizes):
    table = np.reshape(sizes, (5, 5))
    table[:, 0] += np.maximum(10 - table.sum(axis=1), 0)
    staying, yielding = np.nonzero(table)
    rows = table[staying, yielding]
    moved = new_groups(Cells(staying, yielding, rows), 10)

    def left(groups):
        return fewest_left(np.eye(5, dtype=int)[staying].T, np.eye(5, dtype=int)[groups].T, rows)

    assert left(moved) >= 10
    assert (moved == yielding).all() == (left(yielding) >= 10)
