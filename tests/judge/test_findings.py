"""Each finding says yes where it should, and not where it should not. The findings study gives the rates."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.stats import binom
from sklearn.metrics import roc_auc_score

import reportgen
from benchmarks.findings import __main__ as study
from benchmarks.findings.risk_scenarios import Site, challenger, sites
from benchmarks.findings.scenarios import with_false_alarms
from benchmarks.findings.worlds import Group, calibrated_slices, many_classes, rivals, sliced
from reportgen.stats.intervals import Interval, Likelihood, z_for
from tests.measure.samples import evaluate, patients, scored
from tests.present.reading import page_html, text_of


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


def concerns_of(results):
    return {finding.id: finding.subjects for finding in results.findings if finding.severity == "concern"}


def test_true_risks_are_not_blamed_for_a_riskier_or_a_harder_group():
    results = judged(
        sites(Site(3000), Site(3000), Site(3000, offset=1.2), Site(3000, offset=0.5, spread=0.5))
    )
    weak, uneven = results.finding("weak_slice"), results.finding("uneven_errors")

    assert concerns_of(results) == {}
    assert (weak.answer, weak.severity, weak.reason, weak.subjects[0]) == ("yes", "note", "harder", "g=3")
    assert (uneven.answer, uneven.severity, uneven.reason) == ("yes", "note", "rightly_stated")


@pytest.mark.parametrize(
    "audit",
    [{"slices": [{"column": "g", "reference": 0}]}, {"checks": [{"metric": "fpr", "gap": "g", "max": 0.9}]}],
)
def test_uneven_errors_in_an_audited_column_are_a_concern_even_with_true_risks(audit):
    assert concerns_of(judged(sites(Site(2000), Site(2000, offset=1.2)), **audit)) == {"uneven_errors": ["g"]}


@pytest.mark.parametrize(("others", "error"), [(1, -0.9), (1, 0.9), (3, -1.5), (3, 1.5)])
def test_only_the_misjudged_slice_is_named_though_it_is_in_the_others_rest(others, error):
    finding = judged(sites(Site(4000, error=error), *[Site(4000)] * others)).finding("misjudged_slice")

    assert (finding.subjects, finding.severity, finding.details["understated"]) == (
        ["g=0"],
        "concern",
        error < 0,
    )


def test_useless_slices_do_not_mask_poor_ones():
    world = sites(*[Site(3000, shuffled=1)] * 2, *[Site(3000, shuffled=0.25)] * 2, *[Site(3000)] * 3)

    assert sorted(concerns_of(judged(world))["weak_slice"]) == ["g=0", "g=1", "g=2", "g=3"]


def test_a_finding_cites_the_contrast_that_the_tables_hold():
    world = sites(Site(1000, shuffled=1, error=1), Site(1000), Site(1000))
    results = judged(world, slices=[{"column": "g", "reference": 1}])

    for id in ("weak_slice", "misjudged_slice", "uneven_errors"):
        assert results.finding(id).evidence["difference"] in results.slice_differences


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_the_promised_auc_is_that_of_outcomes_drawn_from_the_risks(direction):
    frame, spec = sites(Site(20_000), Site(5000, spread=0.5))(np.random.default_rng(0))
    risks = frame.p[frame.g == 1].to_numpy()
    expected = roc_auc_score(
        np.repeat([1, 0], len(risks)), np.tile(risks, 2), sample_weight=np.append(risks, 1 - risks)
    )
    scores = frame.assign(p=np.log(frame.p) * (1 if direction == "higher" else -1))
    models = {"m": {"score": "p", "direction": direction}}
    results = reportgen.evaluate(spec | {"models": models, "bootstrap": {"resamples": 200}}, {"test": scores})

    assert results.slices[1].promised_auc == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ((0.6, -1.5), (0.6, 0), ("yes", "note", "cost")),
        ((1, 0), (0, -1.8), ("no", "concern", "cost")),
        ((0, 0), (2, 0), ("no", "concern", "roc_auc")),
    ],
)
def test_a_rival_is_weighed_on_ranking_and_on_costs(old, new, expected):
    finding = judged(challenger(4000, old, new)).finding("better_model")

    assert (finding.answer, finding.severity, finding.evidence["difference"].metric) == expected


def bolder_rival(**keys):
    """On even classes, `new` finds 20 points more of the positives, for 10 points more false alarms."""
    cells = {(1, 1, 1): 600, (1, 0, 1): 200, (1, 0, 0): 200, (0, 1, 1): 50, (0, 0, 1): 100, (0, 0, 0): 850}
    frame = pd.DataFrame(
        [cell for cell, count in cells.items() for _ in range(count)], columns=["y", "old", "new"]
    )
    models = {"third": {"prediction": "y", "abstain": "?"}} | {
        name: {"prediction": name} for name in ("old", "new")
    }
    spec = {"label": "y", "positive_class": 1, "models": models, "reference": "old"}
    return reportgen.evaluate(
        spec | {"costs": {"false_positive": 1, "false_negative": 2}} | keys, data={"test": frame}
    )


@pytest.mark.parametrize(("prevalence", "answer"), [(0.02, "no"), (0.5, "yes")])
def test_a_rivals_cost_is_compared_at_the_deployment_prevalence(prevalence, answer):
    results = bolder_rival(deployment_prevalence=prevalence)
    finding = results.finding("better_model")
    difference = finding.evidence["difference"]
    error = np.hypot(2 * prevalence * np.sqrt(0.2 * 0.8 / 1000), (1 - prevalence) * np.sqrt(0.1 * 0.9 / 1000))

    assert (finding.answer, difference.metric) == (answer, "cost")
    assert difference.value == pytest.approx(0.1 * (1 - prevalence) - 2 * 0.2 * prevalence)
    assert difference.upper - difference.lower == pytest.approx(2 * 1.96 * error, rel=0.15)
    assert "in deployment is" in text_of(page_html(results))


def test_a_rival_is_compared_on_the_same_cases_although_a_third_model_abstains():
    assert "On the same 2,000 cases" in text_of(page_html(bolder_rival()))


def test_probabilities_that_suit_only_the_samples_prevalence_are_no_gain():
    world = challenger(4000, old=(0.6, -1.5), costs=None, thresholds=[{"name": "top", "top_share": 0.2}])
    frame, spec = world(np.random.default_rng(0))
    sample, deployed = (
        reportgen.evaluate(spec | {"deployment_prevalence": share}, data={"test": frame}).finding(
            "better_model"
        )
        for share in (None, 0.05)
    )

    assert (sample.answer, sample.evidence["difference"].metric) == ("yes", "brier")
    assert deployed.answer != "yes"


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
    assert study.table() in Path(__file__).parents[2].joinpath("docs/studies.md").read_text("utf-8")
    # More false yeses than a true rate of 5% gives once in 1,000 runs. Half a year of nights may have 10%.
    for row in filter(lambda row: row["truth"] == "no", rates):
        reports, allowed = int(row["reports"]), 0.1 if row["scenario"].startswith("Nightly") else 0.05
        assert round(float(row["yes"]) * reports / 100) <= binom.isf(0.001, reports, allowed), row
