"""Costs that differ from row to row, logged decisions, and net benefit."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen import InputError
from tests.measure.samples import cells, evaluate, find, patients

FRAME = patients(1500).assign(amount=np.random.default_rng(1).lognormal(6, 1, 1500).round(2))
COSTS = {"false_positive": 200, "false_negative": {"column": "amount", "times": 0.6}}
SICK = (FRAME.y == "sick").to_numpy()


def costs_of(flagged):
    return np.where(SICK, ~flagged * 0.6 * FRAME.amount, flagged * 200)


def row_of(table, metric, **where):
    return next(r for r in table if r.metric == metric and all(getattr(r, k) == v for k, v in where.items()))


@pytest.fixture(scope="module")
def results():
    thresholds = [0.3, {"name": "cheap", "minimize": "cost", "chosen_on": "test"}]
    models = {"m": "p", "rival": "q"}
    return evaluate(
        FRAME, resamples=2000, costs=COSTS, thresholds=thresholds, slices=["region"], models=models
    )


def test_cost_is_the_mean_of_each_rows_own(results):
    own, north = costs_of(FRAME.p > 0.3), FRAME.region == "north"

    assert find(results, "cost", "0.3").value == pytest.approx(own.mean())
    assert find(results, "cost", "0.3", slice="region=north").value == pytest.approx(own[north].mean())
    assert find(results, "sensitivity", "0.3").value == pytest.approx((FRAME.p[SICK] > 0.3).mean())
    assert row_of(results.baselines, "cost", model="charlatan").value == pytest.approx(
        costs_of(FRAME.p > 1).mean()
    )
    assert results.settings.false_negative_cost == pytest.approx(0.6 * FRAME.amount[SICK].mean())


@pytest.mark.parametrize("missing", ["refuse", "drop", "pending"])
@pytest.mark.parametrize("unused", [np.nan, -1])
def test_an_amount_is_not_read_where_that_error_cannot_occur(missing, unused):
    frame = FRAME.assign(amount=FRAME.amount.where(SICK, unused), fee=np.where(SICK, unused, 200))
    if missing == "pending":
        frame = pd.concat([frame, frame[:50].assign(y=None, amount=unused, fee=unused)])
    costs = COSTS | {"false_positive": {"column": "fee"}}
    results = evaluate(frame, costs=costs, thresholds=[0.3], missing=missing)

    assert find(results, "cost", "0.3").value == pytest.approx(costs_of(FRAME.p > 0.3).mean())


def test_an_amount_need_not_be_there_before_its_label_is_due():
    is_due = FRAME.index < 1000
    frame = FRAME.assign(at=np.where(is_due, "2025-01-15", "2025-06-15"), amount=FRAME.amount.where(is_due))
    time = {"column": "at", "labels_after": 90}
    results = evaluate(frame, costs=COSTS, thresholds=[0.3], time=time, as_of="2025-06-30")

    assert find(results, "cost", "0.3").value == pytest.approx(costs_of(FRAME.p > 0.3)[is_due].mean())


def test_a_positive_needs_its_amount_even_if_it_was_caught():
    frame = FRAME.assign(amount=FRAME.amount.mask(FRAME.index == FRAME.p[SICK].idxmax()))

    with pytest.raises(InputError, match='"amount" has a missing value'):
        evaluate(frame, costs=COSTS)


def test_a_difference_in_cost_is_paired(results):
    moved = costs_of(FRAME.q > 0.3) - costs_of(FRAME.p > 0.3)
    row = find(results, "cost", "0.3", model="rival", versus="m")

    assert row.value == pytest.approx(moved.mean())
    assert 0.9 < (row.upper - row.lower) / (2 * 1.96 * moved.std() / np.sqrt(len(moved))) < 1.5


def test_the_cheapest_cut_is_cheapest_in_money_and_lies_on_its_curve(results):
    least = min(costs_of(FRAME.p > cut).mean() for cut in [0, *FRAME.p.unique()])
    curves = results.curves[0]

    assert find(results, "cost", "cheap").value == pytest.approx(least)
    assert curves.sweep["cost"][curves.cut_positions["cheap"]] == pytest.approx(least)


def test_a_column_of_one_amount_is_a_flat_cost_at_any_prevalence():
    spec = {
        "deployment_prevalence": 0.05,
        "thresholds": [{"name": "cheap", "minimize": "cost", "chosen_on": "test"}],
    }
    by_row = evaluate(FRAME.assign(amount=5000), costs=COSTS, **spec)
    flat = evaluate(FRAME, costs=COSTS | {"false_negative": 3000}, **spec)

    for table in ("rows", "deployment", "leads"):
        own, other = (
            [r.value for r in getattr(each, table) if r.metric == "cost"] for each in (by_row, flat)
        )
        assert own == pytest.approx(other)


def test_a_large_amount_that_was_caught_by_luck_widens_the_interval():
    lucky = FRAME.assign(amount=FRAME.amount.mask(FRAME.index == FRAME.p[SICK].idxmax(), 1e6))
    plain, wide = (find(evaluate(frame, costs=COSTS), "cost", "0.5") for frame in (FRAME, lucky))

    assert wide.value == pytest.approx(plain.value)
    assert wide.upper > plain.upper + 0.6 * 1e6 / len(FRAME) / 2


def test_logged_decisions_are_measured_as_they_were_made():
    acted = np.where(FRAME.index < 700, FRAME.p > 0.6, FRAME.p > 0.2)
    frame = FRAME.assign(decision=np.where(acted, "sick", "well"))
    results = evaluate(frame, thresholds=[{"name": "live", "flagged": "decision"}, 0.5], costs=COSTS)

    assert cells(results, "live") == [
        (acted & SICK).sum(),
        (acted & ~SICK).sum(),
        (~acted & SICK).sum(),
        (~acted & ~SICK).sum(),
    ]
    assert find(results, "cost", "live").value == pytest.approx(costs_of(acted).mean())
    assert find(results, "cutoff", "live").value is None
    assert [cut.flags for cut in results.cuts] == ["as_logged", "by_score"]


@pytest.mark.parametrize("positive_class", ["a", None])
def test_logged_decisions_without_scores_are_sent_to_the_models(positive_class):
    spec = {"label": "y", "positive_class": positive_class, "models": {"m": {"prediction": "said"}}}
    data = {"test": pd.DataFrame({"y": [*"abc"], "said": [*"abb"], "did": [*"aab"]})}

    with pytest.raises(InputError, match=r'as "live": \{prediction: "did"\}'):
        reportgen.evaluate(spec | {"thresholds": [{"name": "live", "flagged": "did"}]}, data=data)


def test_net_benefit_in_a_slice_and_its_lead_over_flagging_all(results):
    gains, west = np.where(SICK, 1, -0.3 / 0.7), FRAME.region == "west"
    own = gains * (FRAME.p > 0.3)
    lead = row_of(
        results.leads, "net_benefit", slice="region=west", versus="flag_all", threshold="0.3", model="m"
    )

    assert find(results, "net_benefit", "0.3", slice="region=west").value == pytest.approx(own[west].mean())
    assert lead.value == pytest.approx((own - gains)[west].mean())
    assert lead.upper - lead.lower == pytest.approx(2 * 1.96 * (own - gains)[west].sem(), rel=0.15)


def test_net_benefits_at_different_cuts_are_not_subtracted(results):
    assert [
        row.threshold for row in results.rows if row.metric == "net_benefit" and row.versus and not row.slice
    ] == ["0.3"]
