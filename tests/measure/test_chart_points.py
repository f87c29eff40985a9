"""The points of a two-class dataset's charts against direct calculation, and what they must not show."""

from decimal import Decimal

import numpy as np
import pytest
from scipy.special import expit
from sklearn import metrics as sk

from reportgen.stats.binning import find_bins
from tests.measure.samples import evaluate, patients, scored

FRAME = patients(3000, decimals=4).query("w > 0")
y, p, w = (FRAME.y == "sick").to_numpy(), FRAME.p.to_numpy(), FRAME.w.to_numpy()


@pytest.fixture(scope="module")
def results():
    return evaluate(FRAME, weight="w", resamples=8000)


def test_a_small_sample_keeps_every_corner_of_its_roc_curve():
    frame = patients(600, prevalence=0.05, decimals=8)
    sweep = evaluate(frame).curves[0].sweep

    assert np.trapezoid(sweep["sensitivity"], sweep["fpr"]) == pytest.approx(
        sk.roc_auc_score(frame.y != "well", frame.p)
    )


def test_reliability_groups_are_runs_of_the_sorted_rows(results):
    curve = results.curves[0].reliability
    groups = np.split(np.argsort(p), np.cumsum(curve.rows)[:-1])

    assert curve.predicted == pytest.approx([np.average(p[rows], weights=w[rows]) for rows in groups])
    assert curve.observed == pytest.approx([np.average(y[rows], weights=w[rows]) for rows in groups])


def test_a_stray_probability_gets_no_reliability_group_of_its_own():
    scores = np.repeat([0.1, 0.5, 0.9], [100, 1, 100])
    groups = evaluate(scored(np.arange(201) % 2, scores), min_slice_rows=1).curves[0].reliability

    assert sorted(groups.rows) == [100, 101]


def test_net_benefit_and_its_interval(results):
    curves = results.decisions[0]
    shown = [place for place, value in enumerate(curves.models["m"]) if value is not None]

    assert len(shown) > 40
    for place in shown:
        risk = curves.risk[place]
        gains = np.where(y, 1, -risk / (1 - risk))
        benefit = np.average((p > risk) * gains, weights=w)
        error = np.linalg.norm(w * ((p > risk) * gains - benefit)) / w.sum()
        assert curves.models["m"][place] == pytest.approx(benefit)
        assert curves.flag_all[place] == pytest.approx(np.average(gains, weights=w))
        if risk < 0.7:
            width = curves.upper["m"][place] - curves.lower["m"][place]
            assert width == pytest.approx(2 * 1.96 * error, rel=0.15)


def test_the_table_of_tenths_and_the_gains():
    frame = patients(1000, decimals=8).sort_values("p", ascending=False)
    sick, scores = (frame.y == "sick").to_numpy().reshape(10, 100), frame.p.to_numpy().reshape(10, 100)
    tenths = evaluate(frame).curves[0].tenths

    assert [line.positives for line in tenths] == sick.sum(axis=1).tolist()
    assert [line.expected for line in tenths] == pytest.approx(scores.sum(axis=1))
    assert [line.share_of_positives for line in tenths] == pytest.approx(sick.sum(1).cumsum() / sick.sum())
    assert tenths[1].lift == pytest.approx(sick[:2].mean() / sick.mean())
    assert scores[0, -1] > tenths[0].cutoff > scores[1, 0]


@pytest.mark.parametrize("extreme", [9999, np.finfo(float).max])
def test_a_stand_in_score_does_not_flatten_the_histogram(extreme):
    scores = np.array([-extreme, extreme, *np.log(p[2:])])
    histogram = evaluate(scored(y, scores), thresholds=[-1]).curves[0].histogram

    assert sum(histogram.negative) == pytest.approx(1)
    assert max(histogram.negative) < 0.8


def scores_of(shape, logits):
    return {
        "probabilities": expit(logits - 1),
        "rare": expit(2 * logits - 7),
        "rounded": expit(logits - 1).round(2),
        "saturated": expit(30 * logits - 20).astype(np.float32),
        "points": 600 - 40 * logits,
        "ratings": logits.round().clip(-1, 3) + 2,
    }[shape]


@pytest.mark.parametrize("shape", ["probabilities", "rare", "rounded", "saturated", "points", "ratings"])
@pytest.mark.parametrize(("rows", "at_threshold"), [(15, "negative"), (200, "positive"), (1500, "negative")])
def test_every_published_cut_gives_its_counts_and_no_two_bracket_a_few_rows(shape, rows, at_threshold):
    random = np.random.default_rng(rows)
    sick, weight = random.random(rows) < 0.3, random.lognormal(size=rows)
    scores = scores_of(shape, random.normal(size=rows) + 1.5 * sick)
    sign, stated = -1 if shape == "points" else 1, {"points": 570, "ratings": 2.5}.get(shape, 0.5)
    results = evaluate(
        scored(sick, scores, w=weight),
        resamples=2,
        weight="w",
        models={"m": {"score": "p", "direction": "lower" if sign < 0 else "higher"}},
        thresholds=[stated],
        at_threshold=at_threshold,
    )
    curves, decisions = results.curves[0], results.decisions[0]

    def flagged(cut):
        return sign * scores >= sign * cut if at_threshold == "positive" else sign * scores > sign * cut

    cuts = [line.cutoff for line in curves.tenths]
    for cut, tp, fp in zip(*(curves.sweep[key] for key in ("cutoff", "tp", "fp")), strict=True):
        if cut is not None:
            cuts.append(cut)
            assert (tp, fp) == pytest.approx(
                (weight[flagged(cut) & sick].sum(), weight[flagged(cut) & ~sick].sum())
            )
    if histogram := curves.histogram:
        cuts += histogram.edges[1:-1]
        below = [weight[(flagged(cut) == (sign < 0)) & sick].sum() for cut in histogram.edges[1:-1]]
        assert np.cumsum(histogram.positive) == pytest.approx([*below / weight[sick].sum(), 1])
    if results.models[0].is_probability:
        benefits = decisions.models.get("m", [])
        cuts += [risk for risk, value in zip(decisions.risk, benefits, strict=False) if value is not None]
        sums_end_at = {*np.cumsum(curves.reliability.rows[::-1]), *np.cumsum([t.rows for t in curves.tenths])}
        assert np.diff(sorted({0, *sums_end_at})).min() >= 10

    exempt = {0, flagged(stated).sum(), rows}
    places = exempt | {flagged(cut).sum() for cut in cuts if cut is not None}
    assert all(abs(place - other) >= 10 for place in places - exempt for other in places - {place})
    assert len(places) > {15: 1, 200: 3, 1500: 4}[rows]


def test_the_extreme_scores_leave_no_mark():
    frame = patients(300, decimals=9)
    moved = frame.assign(p=frame.p + 1e-4 * (frame.p == frame.p.max()) - 1e-4 * (frame.p == frame.p.min()))
    first, second = (evaluate(rows).curves[0] for rows in (frame, moved))

    assert (first.sweep, first.histogram) == (second.sweep, second.histogram)


def test_a_cut_is_round_or_the_shortest_decimal_between_its_neighbours():
    frame = patients(200, decimals=9)
    cuts = [
        cut for cut in evaluate(frame, min_slice_rows=1).curves[0].sweep["cutoff"] if cut not in (None, 0.5)
    ]

    assert len(cuts) > 140
    for cut in (cut for cut in cuts if cut != round(cut, 3)):
        low, high = frame.p[frame.p < cut].max(), frame.p[frame.p > cut].min()
        shorter = round((low + high) / 2, -Decimal(repr(cut)).as_tuple().exponent - 1)
        assert not low < shorter < high


@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_bins_found_by_table_are_those_found_by_search(precision):
    random = np.random.default_rng(0)
    awkward = [0.0, -0.0, 1, -1, np.finfo(precision).max, np.finfo(precision).min, np.finfo(precision).tiny]
    values = np.append(awkward, random.standard_cauchy(50_000) ** 3).astype(precision)
    edges = np.unique(values[:300])

    assert (find_bins(edges, values) == np.searchsorted(edges, values)).all()
