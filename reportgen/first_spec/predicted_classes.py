"""Columns of predicted classes, alone or with their confidence."""

import re
from typing import Any

import numpy as np

from reportgen.first_spec import vocabulary as words
from reportgen.first_spec.columns import SampledColumn
from reportgen.first_spec.doubts import Answers
from reportgen.first_spec.evidence import (
    ROUNDING,
    best_order,
    beyond_chance,
    cut_between,
    leads,
)
from reportgen.first_spec.model_output import Output, each_or_all
from reportgen.spec.names import listed, quoted, value_key


def is_pipelines_label(column: SampledColumn, columns: list[SampledColumn]) -> bool:
    """Hugging Face's pipelines and PyCaret 2 call their prediction `label`, and its probability `score`."""
    if column.words != ["label"] or any(other.is_called(words.PREDICTION) for other in columns):
        return False
    return any(other.words == ["score"] and _is_confidence(other, column) for other in columns)


def is_prediction(column: SampledColumn, label: SampledColumn, columns: list[SampledColumn]) -> bool:
    if not column.is_categorical or column.is_called(words.TRUTH):
        return False
    shared = column.holds(label.texts).sum() / column.counts.sum()
    is_wider = column.numbers is not None and len(column.texts) > len(label.texts) == 2
    if column.is_called(words.PREDICTION) or is_pipelines_label(column, columns):
        is_like_label = (shared > 0.5 and not is_wider) or len(column.texts) == len(label.texts)
        is_like_label |= all(re.fullmatch(r"label_\d+", key) for key in column.keys)
        return bool(is_like_label)
    # Any flag is 0 or 1, or yes or no, but only a model speaks of cats and dogs.
    are_telling = label.numbers is None and not set(label.keys) <= {"0", "1", "yes", "no", "y", "n"}
    is_named = column.is_called(words.MODEL | words.RIVAL)
    return bool(shared > 0.5 and not is_wider and (is_named or (are_telling and agrees(column, label))))


def agrees(calls: SampledColumn, label: SampledColumn) -> bool:
    """Whether it is right more often than chance, but is no copy of the label."""
    codes = calls.codes_among(label.texts)
    commonest = int(label.counts.argmax())
    z = leads((codes == commonest).astype(float), label.codes, len(label.texts)).z[commonest]
    return beyond_chance(z) and bool((codes != label.codes).any())


def in_labels_spelling(
    calls: SampledColumn, label: SampledColumn, class_names: dict[str, str], answers: Answers
) -> SampledColumn:
    """Adds to `class_names` what turns LABEL_1, or POSITIVE, into the label's 1."""
    if set(calls.keys) & set(label.keys):
        return calls
    if not class_names.keys() >= set(calls.texts):
        class_names |= _translation(calls, label, answers)
    return SampledColumn(calls.name, calls.codes, [class_names.get(text, text) for text in calls.texts])


def _translation(calls: SampledColumn, label: SampledColumn, answers: Answers) -> dict[str, str]:
    numbered = {text: re.sub(r"^label_", "", key) for text, key in zip(calls.texts, calls.keys, strict=True)}
    if label.numbers is not None and set(numbered.values()) & set(label.keys):
        return numbered
    pairings = [dict(zip(sorted(calls.texts), sorted(label.texts), strict=False))]
    if len(calls.texts) == len(label.texts):
        chosen = (calls.codes[:, None] == np.arange(len(calls.texts))).astype(float)
        order, is_clear = best_order(chosen, label.codes)
        seen = {text: label.texts[code] for text, code in zip(calls.texts, order, strict=True)}
        is_absurd = any(
            {value_key(a), value_key(b)} & words.POSITIVE and {value_key(a), value_key(b)} & words.NEGATIVE
            for a, b in seen.items()
        )
        if is_clear and not is_absurd:
            return seen
        if len(label.texts) == 2:
            pairings.append(dict(zip(sorted(calls.texts), sorted(label.texts)[::-1], strict=True)))
    options = {
        ", ".join(f"{quoted(a)} is {quoted(b)}" for a, b in pairs.items()): pairs for pairs in pairings
    }
    return answers.choose("class_names", f"Which classes does {quoted(calls.name)} mean?", options)


def follows_from(calls: SampledColumn, model: Output) -> bool:
    """Whether the predicted classes are just the model's scores, cut somewhere or at their highest."""
    if model.scores is None or (calls.codes < 0).any():
        return False
    if model.classes:
        codes = calls.codes_among(model.classes)
        chosen = model.scores[np.arange(len(codes)), codes]
        if (codes >= 0).all() and not (chosen < model.scores.max(axis=1)).any():
            return True
    if model.ranking is None or len(calls.texts) > 2:
        return False
    if len(calls.texts) == 1:
        return model.usual_cut is not None and len(np.unique(model.ranking > model.usual_cut)) == 1
    return any(cut_between(model.ranking, calls.codes == code) for code in (0, 1))


def confidence_of(
    calls: SampledColumn, columns: list[SampledColumn], label: SampledColumn, answers: Answers
) -> SampledColumn | None:
    """The column with the predicted class's probability. Of several, the one whose name is most alike."""

    def is_denied(column: SampledColumn) -> bool:
        # Among the rows given one class, more confidence must not go with being wrong.
        assert column.numbers is not None
        predicted = calls.codes_among(label.texts)
        is_right = (predicted == label.codes).astype(int)
        tests = (leads(column.numbers, np.where(predicted == code, is_right, -1), 2) for code in (0, 1))
        return any(beyond_chance(test.z[0], looks=4) for test in tests)

    fitting = [column for column in columns if _is_confidence(column, calls, label)]
    fitting = [
        column
        for column in fitting
        if column.is_called(words.CONFIDENCE | {"prediction"}) or not is_denied(column)
    ]
    best = max(fitting, key=lambda column: len({*column.words} & {*calls.words}), default=None)
    if best and len(label.texts) == 2 and _says_more_as_a_score(best, calls, label):
        options = {f"of the class in {quoted(calls.name)}": best, "of the positive class": None}
        return answers.choose("models", f"What is {quoted(best.name)} the probability of?", options)
    return best


def _says_more_as_a_score(column: SampledColumn, calls: SampledColumn, label: SampledColumn) -> bool:
    if column.numbers is None or column.is_called(words.CONFIDENCE | {"prediction"}):
        return False
    as_confidence = np.where(calls.codes_among(label.texts) == 1, column.numbers, 1 - column.numbers)
    plain, folded = (abs(leads(values, label.codes, 2).z[1]) for values in (column.numbers, as_confidence))
    # If one class is always predicted, the two readings tie.
    return beyond_chance(plain) and plain > folded + 1e-6


def _is_confidence(column: SampledColumn, calls: SampledColumn, label: SampledColumn | None = None) -> bool:
    """Whether this is the probability of whichever class was predicted, and not of one class throughout."""
    if column.numbers is None or not column.is_probability:
        return False
    is_named = column.is_called(words.CONFIDENCE | words.SCORE | words.PROBABILITY)
    classes = len((label or calls).texts)
    if classes > 2:
        return is_named and bool(np.nanmin(column.numbers) >= 1 / classes - ROUNDING)
    is_first = calls.codes == 0
    if len(calls.texts) == 2 and any(cut_between(column.numbers, rows) for rows in (is_first, ~is_first)):
        return False
    if np.nanmin(column.numbers) >= 0.5:
        return is_named or label is not None
    # PyCaret's threshold can be moved, and a predicted class may then have under a half.
    of_first = np.where(is_first, column.numbers, 1 - column.numbers)
    return len(calls.texts) == 2 and is_named and cut_between(of_first, is_first) is not None


def from_confidence(calls: SampledColumn, confidence: SampledColumn, label: SampledColumn) -> Output:
    if len(label.texts) > 2:
        return Output(calls.name, {"prediction": calls.name}, [calls, confidence])
    assert confidence.numbers is not None
    is_second = calls.codes_among(label.texts) == 1
    second = np.where(is_second, confidence.numbers, 1 - confidence.numbers)
    keys = {"prediction": calls.name, "confidence": confidence.name}
    scores = np.column_stack([1 - second, second])
    return Output(calls.name, keys, [calls, confidence], scores, label.texts, usual_cut=0.5, calls=calls)


def from_prediction(calls: SampledColumn, label: SampledColumn, answers: Answers) -> Output:
    keys: dict[str, Any] = {"prediction": calls.name}
    strangers = [text for text in calls.texts if value_key(text) not in label.keys]
    unsure = [text for text in strangers if not words.ABSTENTION.isdisjoint(words.words_of(text))]
    if len(label.texts) == 2 and strangers != unsure:
        question = f"{quoted(calls.name)} also says {listed(strangers, 5)}. What does that mean?"
        unsure = answers.choose("models", question, {"no answer": strangers})
    return Output(calls.name, keys | ({"abstain": unsure} if unsure else {}), [calls])


def unnamed_predictions(
    columns: list[SampledColumn], label: SampledColumn, answers: Answers
) -> list[SampledColumn]:
    alike = [column for column in columns if column.is_categorical and set(column.keys) <= set(label.keys)]
    if not alike or (len(alike) == len(columns) and all(agrees(column, label) for column in alike)):
        return alike
    return answers.choose("models", "Which column holds a model's predicted classes?", each_or_all(alike))
