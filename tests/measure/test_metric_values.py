"""An independent value for every declared metric, with weights. A new metric needs a line here."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit, logit
from sklearn import metrics as sk

from reportgen.stats.metrics import BINARY, MULTICLASS
from tests.measure.samples import CLASS_SPEC, CLASSES, evaluate, find, patients, scored, specimens

PATIENTS = patients().assign(w=lambda frame: frame.w * 0.7 + 0.1)
y, p, w = (PATIENTS.y == "sick").to_numpy(), PATIENTS.p.to_numpy(), PATIENTS.w.to_numpy()
called, by_weight = p > 0.5, {"sample_weight": w}
tn, fp, fn, tp = sk.confusion_matrix(y, called, **by_weight).ravel()


REPEATS = (10 * w).round().astype(int)
# These need a second model, a second dataset or abstentions: see test_reviews.py and test_periods.py.
ELSEWHERE = ("fixed", "broken", "psi", "answered_share", "data_age")


def calibration_error(outcome, forecast, weight):
    """A score belongs to the first tenth whose share of the weight has room for all its rows."""
    at_or_above = np.array([weight[forecast >= score].sum() for score in forecast])
    tenth = np.ceil(10 * at_or_above / weight.sum() - 1e-9).astype(int)
    return np.abs(np.bincount(tenth, weight * (outcome - forecast))).sum() / weight.sum()


def logistic_fit(outcome, terms, **options):
    return sm.GLM(outcome, terms, sm.families.Binomial(), **options).fit(tol=1e-13).params


EXPECTED = {
    "tp": tp,
    "fp": fp,
    "fn": fn,
    "tn": tn,
    "cutoff": 0.5,
    "accuracy": sk.accuracy_score(y, called, **by_weight),
    "error_rate": sk.zero_one_loss(y, called, **by_weight),
    "balanced_accuracy": sk.balanced_accuracy_score(y, called, **by_weight),
    "kappa": sk.cohen_kappa_score(y, called, **by_weight),
    "mcc": sk.matthews_corrcoef(y, called, **by_weight),
    "sensitivity": sk.recall_score(y, called, **by_weight),
    "specificity": sk.recall_score(~y, ~called, **by_weight),
    "precision": sk.precision_score(y, called, **by_weight),
    "npv": sk.precision_score(~y, ~called, **by_weight),
    "fpr": np.average(called[~y], weights=w[~y]),
    "fnr": np.average(~called[y], weights=w[y]),
    "f1": sk.f1_score(y, called, **by_weight),
    "youden_j": sk.balanced_accuracy_score(y, called, adjusted=True, **by_weight),
    "lr_positive": sk.class_likelihood_ratios(y, called, **by_weight)[0],
    "lr_negative": sk.class_likelihood_ratios(y, called, **by_weight)[1],
    "prevalence": np.average(y, weights=w),
    "detection_rate": np.average(y & called, weights=w),
    "detection_prevalence": np.average(called, weights=w),
    "cleared_share": np.average(~called, weights=w),
    "lift": sk.precision_score(y, called, **by_weight) / np.average(y, weights=w),
    "gini": stats.somersd(np.repeat(y, REPEATS), np.repeat(p, REPEATS)).statistic,
    "partial_auc": sk.roc_auc_score(y, p, max_fpr=0.15, **by_weight),
    "ece": calibration_error(y, p, w),
    "rows": len(y),
    "labelled_share": 1,
    "no_information_rate": np.average(~y, weights=w),
    "cost": np.average(2 * (called & ~y) + 7 * (y & ~called), weights=w),
    "net_benefit": np.average(np.where(y, 1, -1) * called, weights=w),
    "roc_auc": sk.roc_auc_score(y, p, **by_weight),
    "average_precision": sk.average_precision_score(y, p, **by_weight),
    "ks": np.abs(np.subtract(*sk.roc_curve(y, p, **by_weight)[:2])).max(),
    "brier": sk.brier_score_loss(y, p, **by_weight),
    "log_loss": sk.log_loss(y, p, **by_weight),
    "calibration_slope": logistic_fit(y, sm.add_constant(logit(p)), var_weights=w)[1],
    "calibration_intercept": logistic_fit(y, np.ones(len(y)), offset=logit(p), var_weights=w)[0],
    "observed_expected": (w @ y) / (w @ p),
}

SPECIMENS = specimens().query("w > 0")
# scikit-learn's Hand and Till takes no weights, so rows are repeated.
REPEATED = SPECIMENS.loc[SPECIMENS.index.repeat(SPECIMENS.w)]
actual, scores = REPEATED.y, REPEATED.filter(like="p_").to_numpy()
predicted = np.array(CLASSES)[scores.argmax(axis=1)]

EXPECTED_MULTICLASS = {
    "accuracy": sk.accuracy_score(actual, predicted),
    "balanced_accuracy": sk.balanced_accuracy_score(actual, predicted),
    "kappa": sk.cohen_kappa_score(actual, predicted),
    "mcc": sk.matthews_corrcoef(actual, predicted),
    "no_information_rate": actual.value_counts(normalize=True).max(),
    "f1_macro": sk.f1_score(actual, predicted, average="macro"),
    "f1_weighted": sk.f1_score(actual, predicted, average="weighted"),
    "roc_auc_macro": sk.roc_auc_score(actual, scores, multi_class="ovr"),
    "roc_auc_hand_till": sk.roc_auc_score(actual, scores, multi_class="ovo"),
    "log_loss": sk.log_loss(actual, scores),
    "brier": sk.brier_score_loss(actual, scores),
    "top_k_accuracy": sk.top_k_accuracy_score(actual, scores, k=2),
    "ece": calibration_error((actual == predicted).to_numpy(), scores.max(axis=1), np.ones(len(actual))),
    "rows": len(SPECIMENS),
    "labelled_share": 1,
}


@pytest.fixture(scope="module")
def binary_rows():
    results = evaluate(PATIENTS, weight="w", max_fpr=0.15, costs={"false_positive": 2, "false_negative": 7})
    return {row.metric: row for row in results.rows}


@pytest.fixture(scope="module")
def multiclass_rows():
    return {
        row.metric: row
        for row in evaluate(SPECIMENS, CLASS_SPEC, weight="w", top_k=2).rows
        if not row.class_name
    }


def check(metric, row, expected):
    # The classical metrics are held to R in test_reference_cases.py.
    if metric.kind == "classical":
        assert (row.value, row.note) == (None, "it would ignore the weights, clusters or repeats")
    else:
        assert row.value == pytest.approx(expected[metric.id], rel=1e-8)


@pytest.mark.parametrize("name", [name for name in BINARY if name not in ELSEWHERE])
def test_two_classes(name, binary_rows):
    check(BINARY[name], binary_rows[name], EXPECTED)


@pytest.mark.parametrize("name", [name for name in MULTICLASS if name not in ELSEWHERE])
def test_many_classes(name, multiclass_rows):
    check(MULTICLASS[name], multiclass_rows[name], EXPECTED_MULTICLASS)


def test_each_of_many_classes_is_ranked_against_the_rest():
    results = evaluate(SPECIMENS, CLASS_SPEC, weight="w")

    for name, own in zip(CLASSES, scores.T, strict=True):
        for metric, score in (
            ("roc_auc", sk.roc_auc_score),
            ("average_precision", sk.average_precision_score),
        ):
            assert find(results, metric, class_name=name).value == pytest.approx(score(actual == name, own))


def test_ks_is_scipys_even_for_a_backwards_model():
    assert find(evaluate(scored(y, 1 - p)), "ks").value == pytest.approx(
        stats.ks_2samp(p[y], p[~y]).statistic
    )


@pytest.mark.parametrize(("scale", "shift"), [(8, 0), (0.001, -5), (1, -60), (-1, 0), (0.5, 20)])
def test_calibration_fits_converge_however_wrong_the_probabilities(scale, shift):
    logits = logit(expit(scale * logit(p) + shift).clip(0, 1 - 1e-15))
    results = evaluate(scored(y, expit(logits)))

    slope = logistic_fit(y, sm.add_constant(logits - logits.mean()))[1]
    assert find(results, "calibration_slope").value == pytest.approx(slope, rel=1e-6)
    intercept = find(results, "calibration_intercept").value
    assert expit(logits + intercept).sum() == pytest.approx(y.sum(), rel=1e-8)


def test_a_certain_forecast_that_is_right_has_no_bearing_on_the_fits():
    results = evaluate(scored([*y, 1, 0], [*p, 1, 0]))

    assert find(results, "calibration_slope").value == pytest.approx(
        logistic_fit(y, sm.add_constant(logit(p)))[1]
    )
    assert find(results, "log_loss").value == pytest.approx(sk.log_loss(y, p, normalize=False) / (len(y) + 2))


@pytest.mark.parametrize(
    "scores", [[0.9, 0.8, 0.2, 0.1], [0.9, 0.5, 0.5, 0.1], [0.3] * 4, [0.1, 0.2, 0.8, 0.9]]
)
def test_the_slope_is_undefined_without_overlap(scores):
    assert find(evaluate(scored([1, 1, 0, 0], scores)), "calibration_slope").value is None


def test_an_average_says_when_it_leaves_out_a_class():
    frame = SPECIMENS.query("y != 'd'")
    row = find(evaluate(frame, CLASS_SPEC), "balanced_accuracy")

    answers = np.array(CLASSES)[frame.filter(like="p_").to_numpy().argmax(axis=1)]
    assert row.value == pytest.approx(sk.recall_score(frame.y, answers, labels=CLASSES[:3], average="macro"))
    assert row.note == "the mean over 3 of 4 classes"
