"""Each finding says yes where it should, and not where it should not. The findings study gives the rates."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import reportgen
from benchmarks.findings import __main__ as study
from benchmarks.findings.scenarios import with_false_alarms
from benchmarks.findings.worlds import Group, calibrated_slices, many_classes, rivals, sliced
from reportgen.stats.intervals import Interval, Likelihood, z_for
from tests.measure.samples import evaluate, patients, scored


def judged(world, **more):
    frame, spec = world(np.random.default_rng(3))
    return reportgen.evaluate(spec | {"bootstrap": {"resamples": 400}} | more, data={"test": frame})


def test_a_useless_slice_is_the_only_one_named():
    finding = judged(sliced(Group(600, auc=0.5), *[Group(600)] * 4)).finding("weak_slice")

    assert (finding.answer, finding.subjects) == ("yes", ["g=0"])
    assert finding.evidence["rest"].value == pytest.approx(0.8, abs=0.03)


def test_prevalence_alone_makes_no_slice_weak_and_is_said_to_explain_precision():
    assert judged(calibrated_slices(0.02, 0.1, 0.3, 0.6, rows=8000)).finding("weak_slice").answer != "yes"

    finding = judged(sliced(Group(8000, 0.05), Group(8000, 0.4))).finding("uneven_errors")
    assert finding.answer != "yes"
    assert finding.parts[0].parts[-1].details["precision_explained"] == pytest.approx(1, abs=0.1)


def test_uneven_false_alarms_name_the_column():
    results = judged(sliced(with_false_alarms(110, 0.19), with_false_alarms(1100, 0.05)))
    finding = results.finding("uneven_errors")

    assert (finding.answer, finding.subjects) == ("yes", ["g"])
    assert ("g=0", "fpr") in {
        (p.evidence["own"].slice, p.evidence["own"].metric) for p in finding.parts[0].parts
    }


def test_a_real_but_tiny_difference_is_called_tiny_unless_the_spec_says_that_it_matters():
    world = sliced(Group(200_000, 0.5, 0.79), Group(200_000, 0.5, 0.8))
    finding = judged(world).finding("weak_slice")

    assert (finding.answer, finding.reason, finding.subjects) == ("no", "tiny", [])
    assert judged(world, margins={"roc_auc": 0.005}).finding("weak_slice").answer == "yes"


def test_few_cases_never_reassure():
    results = judged(sliced(Group(100), Group(100)))

    assert {results.finding(id).answer for id in ("weak_slice", "uneven_errors")} == {"not_established"}


def test_one_bad_cluster_among_three_is_not_a_weak_slice():
    unlucky = scored([1, 0] * 30, [0.1, 0.9] * 30, ward=999, region="island")
    frame = pd.concat([patients(600), unlucky, patients(30).assign(region="island", ward=[997, 998] * 15)])

    assert evaluate(frame, slices=["region"]).finding("weak_slice").answer == "yes"
    assert evaluate(frame, slices=["region"], cluster="ward").finding("weak_slice").answer != "yes"


def test_many_classes_have_weak_slices_too():
    assert judged(many_classes(4, 400, weak=0.5)).finding("weak_slice").subjects == ["g=0"]


def test_only_the_better_rival_is_named():
    assert judged(rivals(3, 3000, gain=0.05)).finding("better_model").subjects == ["m1"]


def test_a_question_that_does_not_apply_is_absent():
    assert not {"weak_slice", "uneven_errors", "got_worse", "scores_shifted", "better_model"} & {
        finding.id for finding in evaluate(patients()).findings
    }


def test_two_intervals_give_the_likelihood_ratio_test_of_their_counts():
    hits, size = np.array([21, 55]), np.array([110, 1100])
    both = Interval(
        hits / size, *(stats.beta.ppf(tail, hits + 0.5, size - hits + 0.5) for tail in (0.025, 0.975))
    )
    table = stats.chi2_contingency([hits, size - hits], correction=False, lambda_="log-likelihood")

    assert Likelihood((0, 1), z_for(0.95)).z_of_excess(both[0], both[1]) == pytest.approx(
        table.statistic**0.5, rel=0.03
    )


def test_the_published_rates_are_of_todays_scenarios_and_meet_their_bounds():
    rates = study.stored()

    assert [(row["scenario"], row["question"]) for row in rates] == [
        (s.name, q) for s in study.SCENARIOS for q in s.truths
    ]
    assert study.table() in Path(__file__).parents[2].joinpath("docs/methods.md").read_text("utf-8")
    # 5%, and twice the study's own noise.
    assert max(float(row["yes"]) for row in rates if row["truth"] == "no") <= 7.2
