"""Which column holds the actual classes, which of its values are classes, and which class is positive."""

import numpy as np

from reportgen.first_spec import vocabulary as words
from reportgen.first_spec.class_scores import find_class_scores
from reportgen.first_spec.columns import SampledColumn, determines
from reportgen.first_spec.doubts import Answers
from reportgen.first_spec.evidence import beyond_chance, leads
from reportgen.first_spec.predicted_classes import is_pipelines_label
from reportgen.spec.names import quoted
from reportgen.stats.arrays import FloatArray

_UNLIKELY, _UNNAMED, _OUTCOME, _LABEL, _TRUTH = range(5)
_MOST_LOOKS = 20


def choose_label(columns: list[SampledColumn], answers: Answers) -> SampledColumn | None:
    """The best-named column, or the one that the models' outputs are about. None if none has classes."""
    candidates = [c for c in columns if c.is_categorical and len(c.texts) > 1 and not _is_identifier(c)]
    if not candidates:
        return None
    ranks = {column: _rank(column, columns) for column in candidates}
    candidates.sort(key=lambda column: -ranks[column])
    best = ranks[candidates[0]]
    likely = [c for c in candidates if ranks[c] >= (best if best >= _LABEL else _UNNAMED)]
    if best >= _LABEL:
        # Spark's indexedLabel, or label_text, is the label over again.
        likely += [c for c in candidates if c not in likely and ranks[c] and _is_recoding(c, likely[0])]
    is_alone = all(c in likely or c.is_called(words.OUTPUT) or c.is_probability for c in columns)
    if len(likely) == 1 and (best >= _OUTCOME or is_alone):
        return likely[0]

    likely = [column for column in likely if _shares_classes(column, columns)] or likely
    if all(_is_recoding(column, likely[0]) for column in likely) and best >= _LABEL:
        return likely[0]
    predicted = [column for column in likely if _is_predicted(column, columns)]
    # A feature can follow the scores more closely than the label does, so the closest does not win.
    is_named = any(ranks[column] >= _OUTCOME for column in likely)
    named = [column for column in predicted if ranks[column] >= _OUTCOME or not is_named]
    if named and all(_is_recoding(column, named[0]) for column in named):
        return named[0]
    if len(likely) == 1 and _shares_classes(likely[0], columns):
        return likely[0]
    offered = predicted if len(predicted) > 1 else [*predicted, *likely, *candidates]
    options = {quoted(column.name): column for column in offered}
    return answers.choose("label", "Which column holds the actual classes?", options)


def _is_identifier(column: SampledColumn) -> bool:
    if column.is_called(words.TRUTH | words.LABEL | words.OUTCOME):
        return False
    return column.is_called(words.IDENTIFIER) or any("@" in text for text in column.texts)


def _rank(column: SampledColumn, columns: list[SampledColumn]) -> int:
    # Such as target_group or actual_age.
    if column.is_called(words.ATTRIBUTE) and column.is_called(words.TRUTH | words.LABEL):
        return _UNLIKELY if column.is_called(words.PREDICTION) else _UNNAMED
    if column.is_called(words.TRUTH) and not column.is_called(words.PREDICTION | words.PROBABILITY):
        return _TRUTH
    if column.is_called(words.OUTPUT | words.BY_PRODUCT) and not column.is_called(words.LABEL):
        return _UNLIKELY
    if column.is_called(words.PREDICTION | words.PROBABILITY | words.SCORE | words.MODEL):
        return _UNLIKELY
    if is_pipelines_label(column, columns):
        return _UNLIKELY
    if column.is_called(words.LABEL):
        return _LABEL
    if column.is_called(words.ATTRIBUTE | words.PERSONAL | words.TUNING | words.SUBJECT):
        return _UNLIKELY
    return _OUTCOME if column.is_called(words.OUTCOME) else _UNNAMED


def _is_recoding(column: SampledColumn, other: SampledColumn) -> bool:
    return len(column.texts) == len(other.texts) and determines([column], other)


def _shares_classes(label: SampledColumn, columns: list[SampledColumn]) -> bool:
    """Whether some model's output is written in this column's classes."""
    others = [column for column in columns if column is not label]
    predictions = (c for c in others if c.is_categorical and c.is_called(words.PREDICTION | {"label"}))
    if any(set(column.keys) == set(label.keys) for column in predictions):
        return True
    return any(group.classes for group in find_class_scores(others, label.texts))


def _is_predicted(label: SampledColumn, columns: list[SampledColumn]) -> bool:
    others = [column for column in columns if column is not label]
    outputs = [c for c in others if c.is_called(words.OUTPUT | {"label"}) or c.is_probability]
    signals: list[FloatArray] = []
    for column in outputs or others:
        if column.lists is not None:
            signals += list(column.lists.T[:_MOST_LOOKS])
        elif column.numbers is not None:
            signals.append(column.numbers)
        elif column.is_categorical:
            signals.append((column.codes == column.counts.argmax()).astype(float))
    signals, classes = signals[:_MOST_LOOKS], len(label.texts)
    strongest = max((np.abs(leads(signal, label.codes, classes).z).max() for signal in signals), default=0)
    # The signals mostly say the same thing, so they count as one look.
    return beyond_chance(strongest, classes - 1)


def unlabelled_markers(label: SampledColumn, columns: list[SampledColumn], answers: Answers) -> list[str]:
    """Values such as -100 that stand for no label. A value that some model predicts is a class."""
    suspects = [text for text, key in zip(label.texts, label.keys, strict=True) if key in words.UNLABELLED]
    classes = [text for text in label.texts if text not in suspects]
    others = [column for column in columns if column is not label]
    if not suspects or len(classes) < 2 or find_class_scores(others, label.texts, exactly=True):
        return []
    predictions = [c for c in others if c.is_categorical and c.is_called(words.PREDICTION | words.MODEL)]
    markers = []
    for text in suspects:
        is_in_sequence = text.lstrip("-").isdigit() and str(int(text) - 1) in label.keys
        if is_in_sequence or any(column.holds([text]).any() for column in predictions):
            continue
        # -1, 0 and 1 may be three classes.
        is_doubtful = text == "-1" and sorted(classes) == ["0", "1"] and _stands_apart(text, label, others)
        question = f"What does the label {quoted(text)} mean?"
        if not is_doubtful or answers.choose("ignore_labels", question, {"no label": True, "a class": False}):
            markers.append(text)
    return markers


def _stands_apart(text: str, label: SampledColumn, columns: list[SampledColumn]) -> bool:
    """Whether these rows score below both other classes. Unlabelled rows would be a mix of the two."""
    scores = [c.numbers for c in columns if c.numbers is not None and c.is_called(words.OUTPUT)]
    return any(
        all(beyond_chance(-leads(score, label.codes_among([text, other]), 2).z[0]) for other in "01")
        for score in scores
    )
