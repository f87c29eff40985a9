"""Shared rows and selective labels: when they are found, and what they do to figures and checks."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import reportgen
from benchmarks.findings import trust_scenarios as worlds
from reportgen.stats.label_arrival import ShareGap
from tests.measure.samples import CLASS_SPEC, find, specimens
from tests.present.reading import page_html, text_of

GOOD_AUC = {"metric": "roc_auc", "min": 0.85}


def judged(world, seed=0, edit=lambda frame: frame, **keys):
    frame, spec = world(np.random.default_rng(seed))
    frame = edit(frame)
    return frame, reportgen.evaluate(spec | {"bootstrap": {"resamples": 200}} | keys, data={"test": frame})


def verdicts(results):
    return [(check.verdict, check.reason) for check in results.checks]


def test_a_check_must_pass_on_the_new_rows_too():
    checks = [GOOD_AUC, {"metric": "roc_auc", "min": 0.6}, GOOD_AUC | {"min": 0.8, "allow_optimistic": True}]
    frame, results = judged(worlds.copied(1100), checks=checks)
    new = frame[1100:]

    assert [(each.source, each.rows, each.new_rows) for each in results.overlaps] == [("train", 1100, 400)]
    assert find(results, "roc_auc", slice="overlap=new").value == pytest.approx(roc_auc_score(new.y, new.p))
    assert verdicts(results) == [("fail", "shared_rows"), ("pass", None), ("pass", None)]
    assert (results.finding("optimistic").reason, results.finding("worse_than_training")) == ("shared", None)


def test_with_too_few_new_rows_none_is_shown_and_nothing_passes():
    _, results = judged(worlds.copied(1497), checks=[GOOD_AUC, {"metric": "rows", "min": 10}])

    assert verdicts(results) == [("inconclusive", "shared_rows"), ("pass", None)]
    assert {row.slice for row in results.rows} == {None}


@pytest.mark.parametrize(
    "saved",
    [
        lambda scores: scores.round(4),
        lambda scores: scores.astype(np.float32),
        lambda scores: scores.map("{:.5g}".format).astype(float),
    ],
)
def test_shared_rows_are_found_however_their_scores_were_saved(saved):
    _, results = judged(worlds.copied(1400, decimals=15), edit=lambda frame: frame.assign(p=saved(frame.p)))

    assert 1400 <= results.overlaps[0].rows < 1425


def test_oversampling_is_a_leak_only_before_the_split():
    assert judged(worlds.oversampled(before_split=True), checks=[GOOD_AUC])[1].verdict == "inconclusive"
    assert not judged(worlds.oversampled(before_split=False))[1].overlaps


@pytest.mark.parametrize(
    "world",
    [
        worlds.copied(0, decimals=2),
        worlds.copied(9),
        worlds.few_inputs(300),
        worlds.shared_clusters(30, 60, spread=0.3),
    ],
)
def test_what_chance_explains_is_no_overlap(world):
    assert judged(world)[1].finding("optimistic") is None


@pytest.mark.parametrize("role", ["weight", "count"])
def test_two_tables_of_grouped_rows_share_their_scores_and_no_rows(role):
    def grouped(seed):
        rows = worlds.scored(np.random.default_rng(seed), 20_000, 0.8, decimals=2)
        return rows.groupby(["y", "p"]).size().reset_index(name="n")

    assert not judged(lambda _: (grouped(1), worlds.with_training(grouped(2), **{role: "n"})))[1].overlaps


def test_clusters_are_shared_if_the_model_does_better_on_them():
    frame, results = judged(worlds.shared_clusters(600, 2, auc_if_seen=0.97), checks=[GOOD_AUC])
    new = frame[frame.c >= 400]

    assert [(each.by, each.rows) for each in results.overlaps] == [("clusters", 800)]
    assert find(results, "roc_auc", slice="overlap=new").value == pytest.approx(roc_auc_score(new.y, new.p))
    assert results.checks[0].reason == "shared_rows"


@pytest.mark.parametrize(
    "world", [worlds.shared_clusters(600, 2, auc_if_seen=0.97), worlds.oversampled(before_split=True)]
)
def test_a_leak_that_only_another_model_shows_lets_no_check_on_it_pass(world):
    def with_a_rule(frame):
        return frame.assign(rule=(frame.p * 1e7).round() % 2)

    frame, spec = world(np.random.default_rng(0))
    spec |= {"models": {"m": "p", "rule": {"prediction": "rule"}}, "checks": [GOOD_AUC | {"model": "m"}]}
    train = with_a_rule(spec["datasets"]["train"]["path"])
    results = reportgen.evaluate(spec, data={"train": train, "test": with_a_rule(frame)})

    assert (results.headline.model, results.checks[0].reason) == ("rule", "shared_rows")


def test_rows_that_chose_a_cut_spoil_only_the_checks_at_it():
    rows = worlds.scored(np.random.default_rng(0), 1500, 0.9)
    spec = worlds.RANKED | {
        "datasets": {"tune": {"path": rows[5:], "role": "validation"}},
        "thresholds": [{"name": "best", "maximize": "f1", "chosen_on": "tune"}],
        "checks": [GOOD_AUC, {"metric": "f1", "min": 0.1}],
    }
    _, results = judged(lambda _: (rows, spec))

    assert verdicts(results) == [("pass", None), ("inconclusive", "shared_rows")]
    assert results.finding("optimistic").details["use"] == "chose_cut"


def test_shared_rows_of_many_classes():
    rows = specimens(600)
    spec = CLASS_SPEC | {"datasets": {"train": {"path": rows[:400], "role": "train"}}}

    assert judged(lambda _: (rows[300:], spec))[1].overlaps[0].rows == 100


def test_labels_only_for_flagged_cases_leave_only_precision_to_check():
    checks = [
        {"metric": metric, "min": 0.1} for metric in ("sensitivity", "precision", "detection_prevalence")
    ]
    _, results = judged(worlds.arriving(worlds.flagged_only), checks=checks)
    finding = results.finding("selective_labels")

    assert (finding.reason, finding.details["share"], finding.details["rest_share"]) == ("biased", 1, 0)
    assert verdicts(results) == [("inconclusive", "selective_labels"), ("pass", None), ("pass", None)]


def test_selective_labels_are_found_without_dates_and_where_the_cut_flags_nobody():
    frame, _ = worlds.arriving(worlds.flagged_only)(np.random.default_rng(0))
    _, results = judged(lambda _: (frame, worlds.RANKED), missing="pending", thresholds=[2])

    assert results.finding("selective_labels").details["among"] == "high_scores"


def test_labels_only_for_the_unsure_cases_of_many_classes():
    rows = specimens(1500)
    rows["y"] = rows.y.where(rows.filter(like="p_").max(axis=1) < 0.6)
    _, results = judged(lambda _: (rows, CLASS_SPEC), missing="pending")

    assert results.finding("selective_labels").details["among"] == "confident"


@pytest.mark.parametrize("rival", [{"score": "rival0"}, {"prediction": "said"}])
def test_labels_that_another_model_chose_let_no_check_on_it_pass(rival):
    _, results = judged(
        worlds.beside_rivals(worlds.flagged_by_a_rival),
        edit=lambda frame: frame.assign(said=(frame.rival0 > 0.5) * 1),
        models={"old": rival, "m": "m"},
        checks=[{"metric": "sensitivity", "model": "old", "min": 0.9}, {"metric": "precision", "min": 0.1}],
    )
    [found] = results.selective_labels

    assert (found.model, found.among, found.share, found.rest_share) == ("old", "flagged", 1, 0)
    assert verdicts(results) == [("inconclusive", "selective_labels")] * 2
    assert re.search(r"100(\.0)?% of the cases that \W?old\W? flags", text_of(page_html(results)))


def test_labels_that_follow_a_stricter_cut_than_the_headlines():
    def audited(random, rows):
        return (rows.m > 0.78) | (random.random(len(rows)) < 0.2)

    _, results = judged(worlds.beside_rivals(audited, rows=6000, thresholds=(0.2, 0.78)))

    assert [(each.model, each.threshold) for each in results.selective_labels] == [(None, "0.78")]


@pytest.mark.parametrize(("few", "missing"), [(5, 1), (30, 3), (30, 5), (300, 12), (3000, 55)])
def test_a_few_missing_labels_on_a_small_side_count_as_by_fishers_test(few, missing):
    table = np.array([[[100, 9900], [missing, few - missing]]], float)
    exact = stats.norm.isf(stats.fisher_exact(table[0], alternative="less").pvalue)

    assert ShareGap(table, table).z == pytest.approx(exact, abs=0.45)


def test_periods_that_are_filling_up_count_as_pending():
    frame, results = judged(
        worlds.arriving(worlds.positives_sooner, daily=150), checks=[GOOD_AUC | {"min": 0.6}]
    )
    found = results.selective_labels[0]
    kept = frame[frame["at"] < found.pending_from]

    # The slowest labels take six weeks.
    assert found.pending_from == "2025-04-14"
    assert found.set_aside == frame.y.count() - kept.y.count()
    assert find(results, "prevalence", "0.2").value == pytest.approx(kept.y.mean())
    assert (results.finding("selective_labels").reason, results.verdict) == ("filling_up", "pass")


@pytest.mark.parametrize(("days", "reason"), [(42, None), (7, "overdue")])
def test_labels_after_is_taken_at_its_word(days, reason):
    time = {"column": "at", "by": "week", "labels_after": days}
    _, results = judged(worlds.arriving(worlds.positives_sooner, daily=150), time=time)
    finding = results.finding("selective_labels")

    assert (finding and finding.reason) == reason


@pytest.mark.parametrize(
    "world",
    [
        worlds.arriving(worlds.late_at_random, drift=1.5),
        worlds.arriving(worlds.late_by_hospital, hospitals=25),
        worlds.arriving(lambda random, rows: random.random(len(rows)) > 0.03 * (rows.p > 0.2), daily=150),
    ],
)
def test_labels_that_are_late_at_random_or_hardly_selective_are_kept(world):
    frame, results = judged(world)

    assert (results.selective_labels, results.headline_dataset.rows) == ([], frame.y.count())


def reviewed_by_a_person(seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"p": rng.random(1000), "reviewed": rng.integers(0, 2, 1000)})
    return frame.assign(y=(rng.random(1000) < frame.p) * 1)


LOGGED = {"name": "live", "flagged": "reviewed"}
PENDING = {"title": "t", "label": "y", "positive_class": 1, "models": {"m": "p"}, "missing": "pending"}


def test_labels_that_follow_logged_decisions_are_selective_whichever_cut_leads():
    frame = reviewed_by_a_person()
    checks = [{"metric": "sensitivity", "threshold": "live", "min": 0.9}, {"metric": "precision", "min": 0.1}]
    spec = PENDING | {"thresholds": [0.5, LOGGED], "checks": checks}
    results = reportgen.evaluate(spec, data={"test": frame.assign(y=frame.y.where(frame.reviewed == 1))})

    assert verdicts(results) == [("inconclusive", "selective_labels")] * 2


def test_a_dataset_without_the_logged_decisions_is_split_by_its_scores():
    earlier = reviewed_by_a_person(1).drop(columns="reviewed")
    data = {"earlier": earlier.assign(y=earlier.y.where(earlier.p > 0.5)), "test": reviewed_by_a_person()}
    spec = PENDING | {"thresholds": [LOGGED], "datasets": {"earlier": {"role": "validation"}, "test": {}}}
    found = reportgen.evaluate(spec, data=data).selective_labels

    assert [(each.dataset, each.among) for each in found] == [("earlier", "high_scores")]


def test_logged_decisions_have_no_net_benefit_to_check():
    spec = PENDING | {"thresholds": [LOGGED], "checks": [{"metric": "net_benefit", "min": 0}]}

    with pytest.raises(reportgen.InputError, match="needs a cut on probabilities"):
        reportgen.evaluate(spec, data={"test": reviewed_by_a_person()})
