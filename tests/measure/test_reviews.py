"""Cross-validation, abstentions, and the cases that a new model fixed and broke."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn import metrics as sk

from reportgen.results.rows import Key, by_key
from tests.measure.samples import CLASS_SPEC, CLASSES, cells, evaluate, find, patients, specimens

CASES = patients(200, decimals=6)
RANDOM = np.random.default_rng(2)
REPEATED = pd.concat(
    CASES.assign(
        case=range(200),
        repeat=repeat,
        fold=RANDOM.permutation(200) % 5,
        p=special.expit(special.logit(CASES.p) + RANDOM.normal(0, 0.1, 200)),
    )
    for repeat in range(4)
)
DESIGN = {"fold": "fold", "repeat": "repeat"}


@pytest.fixture(scope="module")
def repeated():
    return evaluate(REPEATED, resamples=2000, cross_validation=DESIGN, checks=[{"metric": "auc", "min": 0.5}])


def test_the_mean_over_folds_has_nadeau_and_bengios_interval_and_is_what_checks_judge(repeated):
    aucs = [sk.roc_auc_score(rows.y == "sick", rows.p) for _, rows in REPEATED.groupby(["repeat", "fold"])]
    mean = np.mean(aucs)
    reach = stats.t.ppf(0.975, 19) * np.std(aucs, ddof=1) * np.sqrt(1 / 20 + 1 / 4) / (mean * (1 - mean))
    row = by_key(repeated.fold_means)[Key("roc_auc", "test", "m")]

    assert row.value == pytest.approx(mean)
    assert row.lower <= special.expit(special.logit(mean) - reach) + 1e-9
    assert (row.lower, row.upper) == pytest.approx(
        special.expit(special.logit(mean) + np.array([-reach, reach])), abs=0.02
    )
    assert repeated.checks[0].row == row


def test_what_small_folds_would_overstate_is_pooled(repeated):
    assert set(repeated.folds[0].pooled_metrics) >= {"calibration_slope", "ece"}
    assert repeated.reported[Key("ece", "test", "m")].value == find(repeated, "ece").value


def test_repeats_are_not_new_cases(repeated):
    once, row = find(evaluate(CASES, resamples=2000), "roc_auc"), find(repeated, "roc_auc")

    assert (repeated.datasets[0].rows, sum(cells(repeated, "0.5"))) == (200, pytest.approx(200))
    assert row.upper - row.lower == pytest.approx(once.upper - once.lower, rel=0.15)


def test_repeats_are_counted_from_the_cases_when_folds_are_numbered_through(repeated):
    results = evaluate(
        REPEATED.eval("fold = 5 * repeat + fold"), cross_validation={"fold": "fold", "case": "case"}
    )

    assert (results.folds[0].folds, results.folds[0].repeats) == (5, 4)
    assert [row.value for row in results.fold_means] == pytest.approx(
        [row.value for row in repeated.fold_means]
    )


def test_cases_without_a_label_are_not_cases_of_the_cross_validation():
    frame = REPEATED.assign(y=REPEATED.y.mask(REPEATED.case < 50))

    assert evaluate(frame, cross_validation=DESIGN, missing="pending").folds[0].cases == 150


def test_leave_one_out_is_pooled_and_shows_no_fold():
    results = evaluate(CASES.assign(fold=range(200)), cross_validation={"fold": "fold"})

    assert by_key(results.fold_means)[Key("roc_auc", "test", "m")].value == pytest.approx(
        sk.roc_auc_score(CASES.y == "sick", CASES.p)
    )
    assert "roc_auc" in results.folds[0].pooled_metrics
    assert {row.slice for row in results.rows} == {None}


def test_folds_without_an_error_do_not_make_a_certainty():
    frame = CASES.assign(p=np.where(CASES.y == "sick", 0.9, 0.1), fold=np.arange(200) % 5)
    row = by_key(evaluate(frame, cross_validation={"fold": "fold"}).fold_means)[
        Key("sensitivity", "test", "m", "0.5")
    ]

    assert row.lower < 0.98 < row.value


def test_a_model_that_abstains_is_judged_on_its_answers_and_at_its_worst():
    frame = patients(1000)
    is_unsure = frame.p.between(0.5, 0.75)
    frame["says"] = np.where(is_unsure, "unsure", np.where(frame.p > 0.5, "sick", "well"))
    results = evaluate(frame, models={"m": {"prediction": "says", "abstain": ["unsure"]}}, slices=["region"])
    answered, west = frame[~is_unsure], frame.region == "west"

    assert find(results, "accuracy").value == pytest.approx(sk.accuracy_score(answered.y, answered.says))
    assert find(results, "answered_share", slice="region=west").value == pytest.approx(
        1 - is_unsure[west].mean()
    )
    assert by_key(results.worst_cases)[Key("accuracy", "test", "m")].value == pytest.approx(
        (frame.y == frame.says).mean()
    )
    assert results.finding("uneven_abstentions").subjects == ["sick"]


def test_abstaining_on_one_slice_is_a_finding():
    frame = patients(1000).assign(says=lambda f: f.y.mask((f.region == "west") & (f.ward % 2 == 0), "unsure"))
    results = evaluate(frame, models={"m": {"prediction": "says", "abstain": "unsure"}}, slices=["region"])

    assert results.finding("uneven_abstentions").subjects == ["region=west"]
    assert "abstains more on cases with" in results._repr_markdown_()


def test_many_classes_can_abstain():
    frame = specimens()
    scores = frame.filter(like="p_").to_numpy()
    frame["says"] = np.where(scores.max(axis=1) < 0.5, "pass", np.array(CLASSES)[scores.argmax(axis=1)])
    results = evaluate(frame, CLASS_SPEC, models={"m": {"prediction": "says", "abstain": "pass"}})
    answered = frame.query("says != 'pass'")

    assert find(results, "f1_macro").value == pytest.approx(
        sk.f1_score(answered.y, answered.says, average="macro")
    )
    assert [row.value for row in results.worst_cases] == pytest.approx(
        [
            (frame.y == frame.says).mean(),
            sk.recall_score(frame.y, frame.says, labels=CLASSES, average="macro"),
        ]
    )


def test_fixed_and_broken_count_the_cases_that_only_one_model_gets_right():
    frame = patients().assign(rule=lambda f: np.where(f.q > 0.4, "sick", "well"))
    results = evaluate(frame, models={"old": {"prediction": "rule"}, "m": "p"}, weight="w")
    new, old = (frame.p > 0.5) == (frame.y == "sick"), frame.rule == frame.y

    assert [find(results, metric, "0.5", versus="old").value for metric in ("fixed", "broken")] == [
        frame.w[new & ~old].sum(),
        frame.w[old & ~new].sum(),
    ]
