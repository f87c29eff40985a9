"""The reason given for an undefined figure is true of the data."""

import reportgen
from tests.measure.samples import BINARY_SPEC, CLASS_SPEC, evaluate, find, patients, scored, specimens


def test_one_class_is_why_nothing_carries_over_to_another_prevalence():
    results = evaluate(scored([0, 0, 0], [0.1, 0.2, 0.9]), deployment_prevalence=0.01)
    rows = {row.metric: row for row in results.deployment if row.model == "m"}
    assert {row.note for row in rows.values() if row.value is None} == {"only one class occurs"}
    assert rows["precision"].value is None
    assert rows["specificity"].note is None
    assert "only one class occurs" in find(results, "calibration_slope").note


def test_an_absent_class_is_not_said_to_be_the_only_one():
    frame = specimens()
    results = evaluate(frame[frame.y != "d"].assign(p_a=frame.p_a + frame.p_d, p_d=0.0), CLASS_SPEC)
    assert {row.metric: row.note for row in results.rows if row.class_name == "d"} == {
        "sensitivity": "the class does not occur",
        "specificity": None,
        "precision": "the class is never predicted",
        "f1": "the class neither occurs nor is predicted",
        "roc_auc": "the class does not occur, or no other does",
        "average_precision": "the class does not occur",
    }


def test_a_comparison_says_when_the_reference_is_the_cause():
    results = evaluate(patients().assign(rule="well"), models={"rule": {"prediction": "rule"}, "m": "p"})
    for metric in ("roc_auc", "roc_auc_delong"):
        note = find(results, metric, versus="rule").note
        assert note == "the model gives no scores (for the reference model)"
    note = find(results, "precision", "0.5", versus="rule").note
    assert note == "no case is flagged (for the reference model)"


def test_a_gap_says_when_the_training_data_is_the_cause():
    paper = {"role": "train", "counts": {"tp": 0, "fp": 0, "fn": 3, "tn": 9}}
    results = reportgen.evaluate(BINARY_SPEC | {"datasets": {"paper": paper}}, data={"test": patients()})
    notes = [row.note for row in results.gaps if row.metric == "precision"]
    assert notes == ["no case is flagged (in the training data)"]


def test_delong_says_why_one_positive_gives_no_interval():
    frame = scored([0, 0, 0, 1], [0.1, 0.2, 0.9, 0.5], q=[0.1, 0.6, 0.9, 0.5])
    results = evaluate(frame, models={"q": "q", "m": "p"})
    for versus in (None, "q"):
        row = find(results, "roc_auc_delong", versus=versus)
        assert row.value is not None
        assert (row.lower, row.note) == (None, "its interval needs at least two cases of each class")
