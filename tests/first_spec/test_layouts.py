"""However a tool lays out the same predictions, the first spec gives the same figures, or asks."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

import reportgen
from tests.first_spec.samples import (
    ANIMALS,
    CALL,
    CLASS,
    COIN,
    CONFIDENCE,
    DAYS,
    FEATURES,
    FLAG,
    LOGITS,
    NOISE,
    ROWS,
    RULE,
    SHARES,
    WEAKER,
    WINNER,
    P,
    Y,
    Z,
    by_class,
    lists,
    named,
)

YES_NO, CALLED = named(Y, "no", "yes"), named(CALL, "no", "yes")
JUICE, JUICE_CALLED = named(Y, "CH", "MM"), named(CALL, "CH", "MM")
SERIAL = np.arange(ROWS)

ONE_MODEL = {
    "scikit-learn": {"y_test": Y, "y_pred": CALL, "y_proba": P},
    "scikit-learn, both columns": {"y": YES_NO, "0": 1 - P, "1": P},
    "scikit-learn, log-probabilities": {"y": Y, "log_proba_0": np.log(1 - P), "log_proba_1": np.log(P)},
    "tidymodels": {".pred_class": CALLED, ".pred_no": 1 - P, ".pred_yes": P, "attrition": YES_NO},
    "tidymodels, augmented": {
        **FEATURES,
        "owner": named(FLAG, "no", "yes"),
        "churn": YES_NO,
        ".pred_no": 1 - P,
        ".pred_yes": P,
    },
    "caret": {
        "pred": CALLED,
        "obs": YES_NO,
        "no": 1 - P,
        "yes": P,
        "rowIndex": SERIAL + 1,
        "mtry": 2,
        "cp": 0.01,
    },
    "caret, made names": {"pred": CALL, "obs": Y, "X0": 1 - P, "X1": P},
    "H2O": {"predict": CALL, "p0": 1 - P, "p1": P, "CAPSULE": Y},
    "PyCaret": {
        **FEATURES,
        "Purchase": JUICE,
        "prediction_label": JUICE_CALLED,
        "prediction_score": CONFIDENCE,
    },
    "PyCaret, raw scores": {
        "Purchase": JUICE,
        "prediction_label": JUICE_CALLED,
        "prediction_score_CH": 1 - P,
        "prediction_score_MM": P,
    },
    "PyCaret 2": {"store7": FLAG, "Purchase": JUICE, "Label": JUICE_CALLED, "Score": CONFIDENCE},
    "AutoGluon": {"class": named(Y, " <=50K", " >50K"), " <=50K": 1 - P, " >50K": P},
    "AutoGluon, numbers": {"label": Y, "0": 1 - P, "1": P},
    "AutoGluon Cloud": {"target": Y, "pred": CALL, "0_proba": 1 - P, "1_proba": P},
    "Spark": {
        "features": lists(NOISE, COIN),
        "label": Y * 1.0,
        "rawPrediction": lists(-Z, Z),
        "probability": lists(1 - P, P),
        "prediction": CALL * 1.0,
    },
    "Spark, indexed": {
        "label": YES_NO,
        "indexedLabel": Y * 1.0,
        "probability": lists(1 - P, P),
        "prediction": CALL * 1.0,
    },
    "Hugging Face pipeline": {
        "sentiment": Y,
        "label": named(CALL, "LABEL_0", "LABEL_1"),
        "score": CONFIDENCE,
    },
    "Hugging Face pipeline, named": {
        "gold": Y,
        "label": named(CALL, "NEGATIVE", "POSITIVE"),
        "score": CONFIDENCE,
    },
    "Hugging Face trainer": {"label_ids": Y, "predictions": lists(NOISE, NOISE + Z)},
    "two logits": {"label": Y, "logit_0": NOISE, "logit_1": NOISE + Z},
    "two logits by other names": {"label": Y, "logit_keep": NOISE, "logit_block": NOISE + Z},
    "another label's score": {"toxic": Y, "obscene": COIN * 0, "p_toxic": P, "p_obscene": WEAKER},
    "a class called error": {"y": named(Y, "ok", "error"), "p_ok": 1 - P, "p_error": P},
    "a group called a target": {"target_group": named(COIN, "a", "b"), "clicked": Y, "p": P},
    "one logit": {"label": Y, "logit": Z},
    "True and False": {"is_fraud": Y == 1, "prob_False": 1 - P, "prob_True": P},
    "-1 and 1": {"y": 2 * Y - 1, "p_-1": 1 - P, "p_1": P},
    "1 and 2": {"y": Y + 1, "p": P},
    "a date before the label": {"day": named(COIN, "2026-01-01", "2026-01-02"), "readmit": Y, "p": P},
    "a date called a target": {"target_date": DAYS, "readmit": Y, "p": P},
    "an id before the label": {"batch_id": COIN, "store_id": SERIAL % 7, "bought": Y, "p": P},
    "an id called a class": {"class_id": SERIAL, "bought": Y, "p": P},
    "a flag before the label": {"smoker": COIN, "sex": named(FLAG, "f", "m"), "relapse": Y, "p": P},
    "a row number": {"Unnamed: 0": SERIAL, "pred_no": SERIAL + 1, "y": Y, "xgb": P},
    "constants": {"y": Y, "p": P, "model_alpha": 0.3, "threshold": 0.5, "prior_prob": 0.3},
    "a complement": {"y": Y, "p_good": 1 - P, "p_bad": P},
    "a complement apart": {"y": Y, "prob": P, "age": FEATURES["age"], "prob_other": 1 - P},
    "a complement after": {"y": YES_NO, "score_a": P, "score_b": 1 - P},
    "restatements": {"y": Y, "p": P, "logit": Z, "score": (1000 * P).astype(int), "confidence": CONFIDENCE},
    "by-products": {
        "y": Y,
        "p": P,
        "correct": Y == CALL,
        "loss": np.abs(Y - P),
        "p_true": np.where(Y, P, 1 - P),
    },
    "a copy of the label": {"label": Y, "label_text": YES_NO, "p": P},
    "a coded group": {"employed": Y, "predicted_probability": P, "RAC1P": 1 + SERIAL % 9},
    "scikit-learn, among features": {**FEATURES, "y_test": Y, "y_proba": P, "credit_score": None},
    "a negation": {"y": named(Y, "not late", "late"), "p": P},
}


# What no name settles is asked. These are words of the right answers, by layout.
ANSWERS = {
    "two logits by other names": ["logits"],
    "by-products": ["none"],
    "a flag before the label": ["relapse"],
    "a probability and any name": ["sherlock"],
    "no telling names": ["all of"],
    "points and a probability": ["risk_score"],
    "two models' logits": ["two models"],
    "one of them useless": ["dice"],
    "a rule beside high scores": ["the positive class"],
    "any name": ["sherlock"],
    "two judges": ["all of"],
    "class numbers that no row has": ["predicted classes"],
}


def headline(metric, threshold=None):
    results = reportgen.evaluate("d.yaml")
    wanted = (metric, results.headline.dataset, results.headline.model, threshold, None, None, None)
    return results.by_key[wanted].value


def figures():
    results = reportgen.evaluate("d.yaml")
    own = (row for row in results.rows if (row.dataset, row.model) == ("test", results.headline.model))
    return {row.metric: row.value for row in own if not (row.versus or row.slice or row.class_name)}


@pytest.mark.parametrize("layout", ONE_MODEL)
def test_one_model_of_two_classes(init, layout):
    assert len(init(ONE_MODEL[layout], *ANSWERS.get(layout, [])).models) == 1
    found = figures()

    assert found["average_precision"] == pytest.approx(sk.average_precision_score(Y, P))
    assert found["brier"] == pytest.approx(sk.brier_score_loss(Y, P), abs=1e-5)
    assert found["tp"] == (Y & CALL).sum()


SEVERAL_MODELS = {
    "a probability and an algorithm": {"y": Y, "prob": WEAKER, "xgb": P},
    "a probability and any name": {"y": Y, "prob": WEAKER, "sherlock": P},
    "no telling names": {"y": Y, "alice": WEAKER, "bob": P},
    "a probability and a logit": {"y": Y, "p_old": WEAKER, "logit_new": Z},
    "points and a probability": {"y": Y, "risk_score": 1000 * WEAKER, "prob": P},
    "numbered from 0": {"y": Y, "model_0": WEAKER, "model_1": P},
    "numbered from 1": {"y": Y, "score_1": WEAKER, "score_2": P},
    "two pairs": {"y": Y, "lr_p0": 1 - WEAKER, "lr_p1": WEAKER, "rf_p0": 1 - P, "rf_p1": P},
    "a pair and a single": {"y": Y, "baseline": WEAKER, "p0": 1 - P, "p1": P},
    "with their calls": {"y": Y, "lr_pred": WEAKER > 0.5, "lr_prob": WEAKER, "rf_pred": CALL, "rf_prob": P},
    "with confidences": {
        "y": Y,
        "a_pred": WEAKER > 0.5,
        "a_conf": np.maximum(WEAKER, 1 - WEAKER),
        "b_pred": CALL,
        "b_conf": CONFIDENCE,
    },
    "two models' logits": {"y": Y, "logit_a": np.log(WEAKER / (1 - WEAKER)), "logit_b": Z},
    "one of them useless": {"y": Y, "dice": 1 / (1 + np.exp(NOISE)), "prob": P},
    "named for their tuning": {"y": Y, "p_depth3": WEAKER, "p_depth9": P},
    "a rule beside high scores": {"y": Y, "pred": RULE, "prob": 0.5 + P / 2},
    "a rule after scores": {"y": Y, "p": P, "rule": RULE},
    "among features": {"age": FEATURES["age"], "y": Y, "old": WEAKER, "new": P},
}


@pytest.mark.parametrize("layout", SEVERAL_MODELS)
def test_neither_of_two_models_is_dropped(init, layout):
    assert len(init(SEVERAL_MODELS[layout], *ANSWERS.get(layout, [])).models) == 2
    assert figures()["roc_auc"] == pytest.approx(sk.roc_auc_score(Y, P))


SPECIES, GUESSED = ANIMALS[CLASS], ANIMALS[WINNER]
MULTICLASS = {
    "tidymodels": {"kind": SPECIES, **by_class(".pred_{}", ANIMALS), ".pred_class": GUESSED},
    "caret": {"pred": GUESSED, "obs": SPECIES, **by_class("{}", ANIMALS, SHARES), "k": 5},
    "H2O": {"predict": WINNER + 1, **by_class("p{}", [1, 2, 3]), "cover": CLASS + 1},
    "numbered columns": {"y": SPECIES, **by_class("prob_{}", range(3))},
    "numbered in another order": {
        "y": named(CLASS, "low", "medium", "high"),
        **by_class("prob_{}", range(3)),
    },
    "abbreviated": {"y": SPECIES, **by_class("p_{}", "bcd")},
    "log-probabilities": {"y": SPECIES, **by_class("lp_{}", ANIMALS, np.log(SHARES))},
    "numbered log-probabilities": {"y": CLASS, **by_class("lp{}", range(3), np.log(SHARES))},
    "logits": {"label": CLASS, **by_class("logit_{}", range(3), LOGITS)},
    "logits and probabilities": {
        "label": CLASS,
        **by_class("logit_{}", range(3), LOGITS),
        **by_class("p{}", range(3)),
    },
    "lists": {"label": SPECIES, "probs": SHARES.tolist()},
    "NumPy's lists": {"label": CLASS, "logits": [np.array2string(row, precision=12) for row in LOGITS]},
    "-1 as a class": {"y": CLASS - 1, **by_class("p_{}", [-1, 0, 1])},
}


@pytest.mark.parametrize("layout", MULTICLASS)
def test_one_model_of_three_classes(init, layout):
    assert len(init(MULTICLASS[layout]).models) == 1
    found = figures()

    assert found["accuracy"] == pytest.approx(sk.accuracy_score(CLASS, WINNER))
    assert found["log_loss"] == pytest.approx(sk.log_loss(CLASS, SHARES))


HARD_LABELS = {
    "two classes": ({"y_pred": CALL, "y_true": Y}, Y, CALL),
    "any name": ({"label": Y, "sherlock": CALL}, Y, CALL),
    "three classes": ({"predicted": GUESSED, "animal": SPECIES}, CLASS, WINNER),
    "two judges": (
        {"gold": SPECIES, "alice": ANIMALS[np.where(COIN, CLASS, 0)], "bob": GUESSED},
        CLASS,
        WINNER,
    ),
    "PyCaret": (
        {"kind": SPECIES, "prediction_label": GUESSED, "prediction_score": SHARES.max(axis=1)},
        CLASS,
        WINNER,
    ),
    "Hugging Face": (
        {"y": CLASS, "label": [f"LABEL_{k}" for k in WINNER], "score": SHARES.max(axis=1)},
        CLASS,
        WINNER,
    ),
    "class numbers that no row has": ({"target": 2 * Y, "prediction": WINNER}, 2 * Y, WINNER),
    "abstentions": (
        {"gold": YES_NO, "judge": np.where(COIN & FLAG, "unsure", CALLED)},
        Y[COIN & FLAG == 0],
        CALL[COIN & FLAG == 0],
    ),
}


@pytest.mark.parametrize("layout", HARD_LABELS)
def test_predicted_classes(init, layout):
    columns, actual, predicted = HARD_LABELS[layout]
    init(columns, *ANSWERS.get(layout, []))

    assert figures()["balanced_accuracy"] == pytest.approx(sk.balanced_accuracy_score(actual, predicted))


def test_a_class_that_no_row_has_keeps_its_column(init):
    rows = CLASS < 2
    spec = init(pd.DataFrame({"y": SPECIES, **by_class("p_{}", ANIMALS)})[rows])

    assert spec.named_classes == list(ANIMALS)
    assert figures()["accuracy"] == pytest.approx(sk.accuracy_score(CLASS[rows], WINNER[rows]))


@pytest.mark.parametrize(
    "columns",
    [
        {"predict": (P > 0.31).astype(int), "p0": 1 - P, "p1": P},
        {"prediction_label": (P > 0.31).astype(int), "prediction_score": np.where(P > 0.31, P, 1 - P)},
        {"pred": (P > 0.31).astype(int), "logit": Z},
        {"pred": (P > 0.31).astype(int), "points": 600 - 40 * Z},
    ],
)
def test_the_first_threshold_gives_the_files_own_predictions(init, columns):
    spec = init({"y": Y, **columns})

    assert len(spec.models) == 1
    assert headline("fp", spec.thresholds[0].name) == ((P > 0.31) & (Y == 0)).sum()


@pytest.mark.parametrize(
    "columns",
    [
        {"decision_function": Z},
        {"rawPrediction": lists(-Z, Z)},
        {"credit_score": 600 - 40 * Z},
        {"prob_0": 1 - P},
    ],
)
def test_other_scores_are_not_taken_for_probabilities_of_the_positive_class(init, columns):
    init({"y": Y, **columns}, *(["yes"] if "prob_0" in columns else []))
    found = figures()

    assert found["roc_auc"] == pytest.approx(sk.roc_auc_score(Y, P))
    assert found.get("brier") is None


@pytest.mark.parametrize("marker", ["-100", "-1", "unknown"])
def test_a_marker_for_no_label_is_no_class(init, marker):
    spec = init({"label": np.where(SERIAL < 30, marker, Y.astype(str)), "prob": P})

    assert (spec.positive_class, spec.ignore_labels) == ("1", [marker])
    assert figures()["roc_auc"] == pytest.approx(sk.roc_auc_score(Y[30:], P[30:]))


@pytest.mark.parametrize("output", [{"p": P}, {"prediction": CALLED}])
def test_further_header_rows_are_no_classes(init, output):
    below_the_names = pd.DataFrame({"y": ["no yes", "class"], **{name: ["x", "meta"] for name in output}})
    spec = init(pd.concat([below_the_names, pd.DataFrame({"y": YES_NO, **output})]), "further header rows")

    assert spec.positive_class == "yes"
    assert figures()["tp"] == (Y & CALL).sum()


def test_1_is_positive_though_it_is_the_commoner_class(init):
    assert init({"y": 1 - Y, "p0": P, "p1": 1 - P}).positive_class == "1"


def test_the_rows_never_choose_among_labels_that_have_no_telling_name(init):
    assert init({"owner": FLAG, "bought": COIN, "p": P}, "bought").label == "bought"


def test_a_list_of_classes_with_the_best_first_is_not_one_classes_probability(init):
    pairs = ([{"label": "no", "score": 1 - p}, {"label": "yes", "score": p}] for p in P)
    best_first = [sorted(pair, key=lambda item: -item["score"]) for pair in pairs]
    pd.DataFrame({"gold": YES_NO, "output": best_first}).to_json("d.jsonl", orient="records", lines=True)
    init("d.jsonl")

    assert figures()["roc_auc"] == pytest.approx(sk.roc_auc_score(Y, P))


def test_a_useless_model_does_not_make_a_feature_the_label(init):
    spec = init({"owner": FLAG, "label": COIN, "p": P})

    assert (spec.label, spec.models["p"].direction) == ("label", "higher")
