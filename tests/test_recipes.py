"""Each spec in docs/recipes.md concludes what it should, on synthetic data with and without a fault."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML
from scipy.special import expit
from sklearn import metrics as sk

import reportgen

PAGE = (Path(__file__).parents[1] / "docs/recipes.md").read_text("utf-8")
RECIPES = dict(re.findall(r"(?s)## ([^\n]+)\n\n```yaml\n(.*?)```", PAGE))


@pytest.fixture
def follow(project):
    def run(recipe, as_of=None, **files):
        for name, columns in files.items():
            pd.DataFrame(columns).to_csv(f"{name}.csv", index=False)
        spec = project.write("recipe.yaml", RECIPES[recipe] + "bootstrap: {resamples: 400}")
        return reportgen.evaluate(spec, as_of=as_of)

    return run


@pytest.fixture
def random():
    return np.random.default_rng(0)


def failed(results):
    return {(check.row.metric, check.row.slice) for check in results.checks if check.verdict == "fail"}


def answer(results, question):
    return results.finding(question).answer


def applications(random, penalty, rows=12_000):
    race, defaults = random.choice(["Black", "White"], rows), random.random(rows) < 0.25
    return {
        "outcome": np.where(defaults, "default", "repaid"),
        "p": expit(1.5 * defaults + random.normal(size=rows) - 2 + penalty * (race == "Black")),
        "race": race,
        "sex": random.choice(["Female", "Male"], rows),
        "age": random.integers(18, 70, rows),
    }


def test_an_audit_passes_a_model_that_treats_groups_alike(follow, random):
    results = follow("A fairness audit", applications=applications(random, 0))

    assert results.verdict == "pass"
    assert "yes" not in (answer(results, "uneven_errors"), answer(results, "weak_slice"))


def test_an_audit_finds_false_alarms_that_fall_on_one_group(follow, random):
    results = follow("A fairness audit", applications=applications(random, 0.9))

    assert failed(results) == {("fpr", "race"), ("sensitivity", "race"), ("cleared_share", "race")}
    assert (answer(results, "uneven_errors"), results.finding("uneven_errors").subjects[0]) == ("yes", "race")
    assert answer(results, "weak_slice") != "yes"


def test_an_audit_of_few_cases_is_no_pass(follow, random):
    assert follow("A fairness audit", applications=applications(random, 0, 300)).verdict == "inconclusive"


def payments(random, *, prevalence=0.1, separation=(2, 2), shift=0.0, labelled=1.0, kept=1.0, weeks=2):
    """Sixteen weeks up to Sunday 26 April. The arguments describe the last `weeks` of them."""
    day = np.sort(random.integers(0, 112, rows := 24_000))
    is_late, is_app = day >= 112 - 7 * weeks, random.random(rows) < 0.25
    frauds = random.random(rows) < np.where(is_late, prevalence, 0.1)
    signal = np.where(is_late, np.where(is_app, *separation), 2) * frauds + random.normal(size=rows)
    is_pending = is_late & (random.random(rows) >= labelled)
    frame = {
        "id": np.arange(rows),
        "outcome": np.where(is_pending, "", np.where(frauds, "fraud", "legit")),
        "p": expit(signal + shift * is_late - 1.5),
        "decision": np.where(signal > 1.5, "fraud", "legit"),
        "scored_at": np.datetime64("2026-01-05") + day,
        "channel": np.where(is_app, "app", "web"),
    }
    return pd.DataFrame(frame)[~is_late | (random.random(rows) < kept)]


def unmet(results):
    return {check.name for check in results.checks if check.is_blocking}


LABELLED = {"Ranking", "Ranking by channel", "False alarms"}
NIGHTS = {
    "steady": ({}, set()),
    "rarer fraud": ({"prevalence": 0.04}, set()),
    "last week's labels are late": ({"labelled": 0.1, "weeks": 1}, set()),
    "labels have stopped": ({"labelled": 0, "weeks": 4}, LABELLED),
    "a fall": ({"separation": (0.8, 0.8)}, {"Ranking", "Ranking by channel"}),
    "moved scores": ({"shift": 1.0}, {"False alarms", "Drift"}),
    "moved scores before their labels": ({"shift": 1.0, "labelled": 0, "weeks": 1}, {"Drift"}),
    "a short export": ({"kept": 0.3, "weeks": 1}, {"Full weeks"}),
}


@pytest.mark.parametrize("night", NIGHTS)
def test_the_alarm_rings_for_a_fault_and_only_then(follow, random, night):
    change, alarms = NIGHTS[night]

    assert unmet(follow("A nightly alarm", "2026-04-27", scored=payments(random, **change))) == alarms


def test_the_alarm_names_the_channel_that_broke(follow, random):
    results = follow("A nightly alarm", "2026-04-27", scored=payments(random, separation=(0.5, 2)))

    assert {check.within for check in results.checks if check.verdict == "fail"} - {None} == {"channel=app"}


@pytest.mark.parametrize(("as_of", "alarms"), [("2026-04-28", set()), ("2026-04-29", {"Fresh data"})])
def test_an_export_that_has_stopped_rings_on_the_third_night(follow, random, as_of, alarms):
    assert unmet(follow("A nightly alarm", as_of, scored=payments(random))) == alarms


def test_with_a_named_baseline_an_export_of_only_the_last_weeks_does_not_pass(project, random):
    spec = YAML(typ="safe").load(RECIPES["A nightly alarm"])
    spec["time"]["baseline"] = {"from": "2026-W02", "to": "2026-W09"}
    scored = payments(random).query("scored_at >= '2026-04-13'")

    assert unmet(reportgen.evaluate(spec, {"live": scored}, as_of="2026-04-27")) == {*LABELLED, "Drift"}


def test_without_its_time_the_alarm_watches_a_file_for_each_night(project, drawn, random):
    recipe = re.sub(r"(time|archive): .*\n", "", RECIPES["A nightly alarm"])
    spec = project.write("nightly.yaml", recipe + "bootstrap: {resamples: 400}")
    weeks = [
        rows for _, rows in payments(random, separation=(0.5, 0.5), weeks=1).resample("W", on="scored_at")
    ]
    found = [
        unmet(reportgen.build(spec, data={"live": rows}, pdf=False, as_of=f"2026-05-{day:02}"))
        for day, rows in enumerate(weeks[-8:], 1)
    ]

    assert found[:-1] == [set()] * 7
    assert "Ranking" in found[-1]


def test_the_first_hours_of_a_week_raise_no_alarm(follow, random):
    scored = payments(random)
    monday = (scored.scored_at >= "2026-04-20").argmax()

    assert follow("A nightly alarm", "2026-04-20", scored=scored[: monday + 15]).verdict == "pass"


def test_the_additions_accept_a_deploy_and_refuse_a_doubled_day(project, random):
    (additions,) = re.findall(r"(?s)```yml\n(.*?)```", PAGE)
    additions = additions.replace("W17", "W09").replace("30", "3")
    spec = YAML(typ="safe").load(RECIPES["A nightly alarm"]) | YAML(typ="safe").load(additions)
    scored = payments(random, shift=1.0, weeks=9)
    scored.to_csv("scored.csv", index=False)
    assert reportgen.evaluate(spec, as_of="2026-04-27").verdict == "pass"

    pd.concat([scored, scored[scored.scored_at == "2026-04-20"]]).to_csv("scored.csv", index=False)
    with pytest.raises(reportgen.InputError, match=r"\bid\b"):
        reportgen.evaluate(spec, as_of="2026-04-27")


def holdout(random, branch, rows=6_000):
    """`branch` gives the branch's scores from the main model's signal and noise, and the shop's rows."""
    frauds, is_shop, noise = random.random(rows) < 0.2, random.random(rows) < 0.1, random.normal(size=rows)
    return {
        "outcome": np.where(frauds, "fraud", "legit"),
        "p_main": expit(1.5 * frauds + noise - 2),
        "p_branch": branch(1.5 * frauds, noise - 2, is_shop),
        "channel": np.where(is_shop, "shop", "web"),
    }


BRANCHES = {
    "unchanged": (lambda signal, noise, shop: expit(signal + noise), set()),
    "better": (lambda signal, noise, shop: expit(1.3 * signal + noise), set()),
    "worse in the shop": (
        lambda signal, noise, shop: expit(np.where(shop, 0.3, 1.3) * signal + noise),
        {"Ranks as well in each channel"},
    ),
    "a little worse": (
        lambda signal, noise, shop: expit(0.9 * signal + noise),
        {"Ranks as well", "Catches as much"},
    ),
    "catches nothing": (
        lambda signal, noise, shop: expit(signal + noise) / 4,
        {"Catches as much", "Catches enough"},
    ),
    "flags everything": (lambda signal, noise, shop: expit(signal + noise + 5), {"No more false alarms"}),
}


@pytest.mark.parametrize("change", BRANCHES)
def test_the_gate_stops_a_loss_in_ranking_or_at_the_cut(follow, random, change):
    branch, faults = BRANCHES[change]
    results = follow("A pull-request gate", holdout=holdout(random, branch))

    assert {check.name for check in results.checks if check.verdict == "fail"} == faults
    assert results.verdict == ("fail" if faults else "pass")


@pytest.mark.parametrize(("forest", "is_better"), [(1.2, False), (2.6, True)])
def test_the_paper_counts_each_patient_once_and_averages_over_folds(follow, random, forest, is_better):
    ill, noise = np.arange(200) < 70, random.normal(size=(2, 200))
    frame = pd.concat(
        pd.DataFrame(
            {
                "patient": range(200),
                "repeat": repeat,
                "fold": random.permutation(200) % 5,
                "diagnosis": np.where(ill, "malignant", "benign"),
                "p_logistic": expit(1.2 * ill + noise[0] + 0.1 * random.normal(size=200) - 1),
                "p_forest": expit(forest * ill + noise[1] + 0.1 * random.normal(size=200) - 1),
            }
        )
        for repeat in range(5)
    )
    results = follow("A cross-validated paper", out_of_fold=frame)
    folds = [rows for _, rows in frame.groupby(["repeat", "fold"])]
    own = {
        row.metric: row.value
        for row in results.rows
        if row.model == "forest" and not (row.versus or row.slice)
    }
    means = {row.metric: row.value for row in results.fold_means if row.model == "forest" and not row.versus}

    assert own["tp"] + own["fn"] == pytest.approx(70)
    assert means["roc_auc"] == pytest.approx(
        np.mean([sk.roc_auc_score(f.diagnosis, f.p_forest) for f in folds])
    )
    assert (answer(results, "better_model") == "yes") == is_better


def accounts(random, separation=50, mean=640, rows=8_000):
    is_bad = random.random(rows) < 0.12
    return {
        "status": np.where(is_bad, "bad", "good"),
        "points": random.normal(mean - separation * is_bad, 45).round(),
    }


@pytest.mark.parametrize(
    ("change", "faults"), [({}, set()), ({"separation": 20}, {"gini"}), ({"mean": 615}, {"psi"})]
)
def test_the_scorecard_fails_if_it_has_weakened_or_the_applicants_have_changed(
    follow, random, change, faults
):
    recent = accounts(random, **change)
    results = follow("A scorecard", development=accounts(random), recent=recent)
    own = {row.metric: row.value for row in results.rows if row.dataset == "recent"}
    is_bad = recent["status"] == "bad"

    assert (results.verdict, {metric for metric, _ in failed(results)}) == (
        "fail" if faults else "pass",
        faults,
    )
    assert own["gini"] == pytest.approx(2 * sk.roc_auc_score(is_bad, -recent["points"]) - 1)
    assert own["tp"] == (is_bad & (recent["points"] < 580)).sum()
