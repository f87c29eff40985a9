"""Several labels to a case: each is two classes, and the figures over all are scikit-learn's."""

import numpy as np
import pytest
from sklearn import metrics as sk

from tests.measure.samples import LABEL_SPEC, LABELS, evaluate, find, posts

RIVALS = {
    "m": {"scores": "p_{class}"},
    "rival": {"scores": "q_{class}"},
    "rules": {"prediction": "r_{class}"},
}


FRAME = posts()
CHOSEN = {"name": "wide", "min_sensitivity": 0.9, "chosen_on": "test"}


def of(frame, prefix):
    return frame[[prefix + label for label in LABELS]].to_numpy()


@pytest.fixture(scope="module")
def results():
    return evaluate(FRAME, LABEL_SPEC, models=RIVALS, weight="w", slices=["forum"], thresholds=[0.5, CHOSEN])


@pytest.mark.parametrize("forum", [None, "b"])
def test_the_figures_over_all_labels(results, forum):
    frame = FRAME[FRAME.forum == forum] if forum else FRAME
    has, scores, by_weight = of(frame, ""), of(frame, "p_"), {"sample_weight": frame.w}
    expected = {
        ("f1_macro", "0.5"): sk.f1_score(has, scores > 0.5, average="macro", **by_weight),
        ("f1_micro", "0.5"): sk.f1_score(has, scores > 0.5, average="micro", **by_weight),
        ("exact_match", "0.5"): sk.accuracy_score(has, scores > 0.5, **by_weight),
        ("hamming_loss", "0.5"): sk.hamming_loss(has, scores > 0.5, **by_weight),
        ("accuracy", "0.5"): 1 - sk.hamming_loss(has, scores > 0.5, **by_weight),
        ("balanced_accuracy", "0.5"): sk.roc_auc_score(has, scores > 0.5, **by_weight),
        ("no_information_rate", "0.5"): 1 - sk.hamming_loss(has, 0 * has, **by_weight),
        ("roc_auc_macro", None): sk.roc_auc_score(has, scores, **by_weight),
        ("average_precision_macro", None): sk.average_precision_score(has, scores, **by_weight),
    }

    for key, value in expected.items():
        row = find(results, *key, slice=forum and f"forum={forum}")
        assert row.value == pytest.approx(value), key
        assert row.lower < value < row.upper, key


def test_a_label_has_the_rows_of_its_own_two_class_report(results):
    models = {"m": "p_spam", "rival": "q_spam", "rules": {"prediction": "r_spam"}}
    base = {"label": "spam", "positive_class": 1, "models": models}
    alone = evaluate(FRAME, base, weight="w", slices=["forum"], thresholds=[0.5, CHOSEN])

    expected = {row.key: row.value for row in alone.rows if row.metric not in ("rows", "labelled_share")}
    found = {row.key._replace(class_name=None): row.value for row in results.rows if row.class_name == "spam"}
    assert found == pytest.approx(expected)


def test_each_label_has_its_own_cut(results):
    cuts = {cut.class_name: cut.cutoff for cut in results.cuts if (cut.model, cut.threshold) == ("m", "wide")}
    given = of(FRAME, "p_") > [cuts[label] for label in LABELS]

    assert len(set(cuts.values())) == 3
    exact = sk.accuracy_score(of(FRAME, ""), given, sample_weight=FRAME.w)
    assert find(results, "exact_match", "wide").value == pytest.approx(exact)


def test_the_charlatan_gives_no_label(results):
    has = of(FRAME, "")
    found = {row.metric: row.value for row in results.baselines if row.slice is None}

    assert found["accuracy"] == pytest.approx(1 - np.average(has.mean(axis=1), weights=FRAME.w))
    assert found["exact_match"] == pytest.approx(np.average(~has.any(axis=1), weights=FRAME.w))
    assert (found["f1_macro"], found["roc_auc_macro"]) == (0, 0.5)
    assert (results.datasets[0].rows, results.datasets[0].class_rows) == (len(has), has.sum(axis=0).tolist())


def test_labels_are_resampled_by_case():
    copies = FRAME.assign(**{p + label: FRAME[p + "insult"] for label in LABELS for p in ("", "p_")})
    results = evaluate(copies, LABEL_SPEC, resamples=2000)

    mean, one = find(results, "roc_auc_macro"), find(results, "roc_auc", class_name="insult")
    assert mean.upper - mean.lower == pytest.approx(one.upper - one.lower, rel=0.1)


def test_a_label_that_never_occurs_is_left_out_of_the_means():
    frame = FRAME.assign(threat=0, p_threat=0.01)
    row = find(evaluate(frame, LABEL_SPEC), "f1_macro", "0.5")

    expected = sk.f1_score(of(frame, ""), of(frame, "p_") > 0.5, average="macro", zero_division=np.nan)
    assert (row.value, row.note) == (pytest.approx(expected), "the mean over 2 of 3 labels")


def test_periods_with_labels_still_to_come():
    late = FRAME.index % 7 == 0
    frame = FRAME.assign(**{label: FRAME[label].mask(late) for label in LABELS})
    results = evaluate(
        frame, LABEL_SPEC, missing="pending", time={"column": "day", "by": "month"}, as_of="2026-05-01"
    )

    march = FRAME[~late & (FRAME.day.dt.month == 3)]
    expected = sk.f1_score(of(march, ""), of(march, "p_") > 0.5, average="micro")
    assert find(results, "f1_micro", "0.5", slice="day=2026-03").value == pytest.approx(expected)
    flagged = find(results, "detection_prevalence", "0.5", class_name="spam")
    assert flagged.value == pytest.approx((FRAME.p_spam > 0.5).mean())
