"""Which class is the positive one, which way each score runs, and where it is cut."""

from typing import Any

import numpy as np

from reportgen.first_spec import vocabulary as words
from reportgen.first_spec.columns import SampledColumn
from reportgen.first_spec.doubts import Answers, Setting
from reportgen.first_spec.evidence import beyond_chance, cut_between, leads
from reportgen.first_spec.model_output import Output
from reportgen.spec.names import listed, quoted, value_key

_CLEARLY_RARER = 0.48


def choose_positive(label: SampledColumn, models: list[Output], answers: Answers) -> Setting:
    singles = [model for model in models if model.scores is not None and model.scores.ndim == 1]
    if len(label.texts) == 2 and (usual := _by_convention(label)):
        return Setting(usual, "as is usual for these two classes")
    named = {_class_in_name(model, label) for model in singles} - {None}
    if len(named) == 1:
        return Setting(named.pop(), "the class that the scores are named for")
    rarest_first = [label.texts[code] for code in np.argsort(label.counts, kind="stable")]
    if len(label.texts) == 2:
        if raised := _raised_by([model for model in singles if model.usual_cut is not None], label):
            return Setting(raised, "the class that the scores rise with")
        if label.counts.min() < _CLEARLY_RARER * label.counts.sum():
            return Setting(rarest_first[0], "the rarer class")
        if raised := _raised_by(singles, label):
            return Setting(raised, "the class that the scores rise with")
    options = {quoted(name): name for name in rarest_first}
    return Setting(answers.choose("positive_class", "Which class do the models look for?", options))


def _by_convention(label: SampledColumn) -> str | None:
    """1 beside 0, fraud beside legit, and anything beside its own negation."""

    def lean(code: int) -> int:
        key, own, other = label.keys[code], *(words.words_of(label.texts[c]) for c in (code, 1 - code))
        is_negation = own[1:] == other and own[0] in words.NEGATION if own else False
        # Beside 2, 1 may be either, and beside m, f is no falsehood.
        if label.keys[1 - code] == "m" or (key == "1" and label.keys[1 - code] not in words.NEGATIVE):
            return 0
        return (key in words.POSITIVE) - (key in words.NEGATIVE) - 2 * is_negation

    return None if lean(0) == lean(1) else label.texts[lean(1) > lean(0)]


def _class_in_name(model: Output, label: SampledColumn) -> str | None:
    """As in p_fraud, fraud_score or prob_0, but not model_1, and only if the rows do not deny it."""
    column = model.columns[0]
    own = f" {' '.join(column.words)} "
    names = [text for text in label.texts if f" {' '.join(words.words_of(text))} " in own]
    name = max(names, key=len, default=None)
    if name is None or (name.isdigit() and not column.is_called(words.PROBABILITY)):
        return None
    return None if _lead(model, label, name)[0] < 0.5 else name


def _lead(model: Output, label: SampledColumn, name: str) -> tuple[float, float]:
    """The AUC of a single score for this class, and its distance from chance in standard errors."""
    assert model.scores is not None
    auc, z = leads(model.scores, label.codes, len(label.texts))
    return auc[label.texts.index(name)], z[label.texts.index(name)]


def _raised_by(models: list[Output], label: SampledColumn) -> str | None:
    raised = {name for model in models for name in label.texts if beyond_chance(_lead(model, label, name)[1])}
    return raised.pop() if len(raised) == 1 else None


def set_directions(models: list[Output], label: SampledColumn, positive: str, answers: Answers) -> None:
    """A probability that runs backwards may be the other class's, or a fault that flipping it would hide."""
    lower, doubtful = [], []
    for model in models:
        if model.scores is None or model.scores.ndim > 1:
            continue
        auc, z = _lead(model, label, positive)
        is_others = len(label.texts) == 2 and _class_in_name(model, label) not in (None, positive)
        if is_others or (beyond_chance(-z) and model.usual_cut is None):
            lower.append(model)
        elif beyond_chance(-z) or auc < 0.35:
            doubtful.append(model)
    if doubtful:
        question = (
            f"{listed(model.name for model in doubtful)} runs lower for {quoted(positive)}. Is it meant to?"
        )
        options = {"yes, lower scores mean positive": doubtful, "no, it does worse than chance": []}
        lower += answers.choose("models", question, options)
    for model in lower:
        model.usual_cut = 0 if "logit" in model.keys else model.usual_cut
        model.keys = {"score": model.columns[0].name, "direction": "lower"}


def choose_thresholds(models: list[Output], positive: str, chosen_on: str) -> Setting | None:
    """The cuts behind the file's own predictions, and the usual ones."""
    scored = [model for model in models if model.scores is not None]
    if not scored:
        return None
    usual = [model.usual_cut for model in scored]
    own = [_own_cut(model, positive) for model in scored]
    own = [usual_cut if cut is None else cut for cut, usual_cut in zip(own, usual, strict=True)]
    # Probabilities and other scores cannot share a cut, even one of the same value.
    are_alike = len({("direction" in model.keys, "probability" in model.keys) for model in scored}) == 1

    def threshold(name: str, cuts: list[float | None]) -> Any:
        if are_alike and len(set(cuts)) == 1:
            return cuts[0] if name == "usual" else {"name": name, "value": cuts[0]}
        return {"name": name, "value": {model.name: cut for model, cut in zip(scored, cuts, strict=True)}}

    if None not in own and own != usual:
        thresholds = [threshold("as predicted", own), *([] if None in usual else [threshold("usual", usual)])]
        return Setting(thresholds, "the first gives the file's own predicted classes")
    if None not in usual:
        return Setting([threshold("usual", usual)], "where a score becomes a positive call")
    best = {"name": "best", "maximize": "youden_j", "chosen_on": chosen_on}
    return Setting([best], "0.5 suits only probabilities. Better still, give the cut that you use")


def _own_cut(model: Output, positive: str) -> float | None:
    """The plainest cut that gives the model's predicted classes. H2O's, for one, maximises F1."""
    if model.calls is None or model.scores is None or len(model.calls.texts) != 2:
        return None
    scores = model.scores
    if model.classes:
        scores = scores[:, list(map(value_key, model.classes)).index(value_key(positive))]
    if "logit" in model.keys or "logits" in model.keys:
        log_odds = scores if model.scores.ndim == 1 else 2 * scores - model.scores.sum(axis=1)
        scores = (1 + np.tanh(log_odds / 2)) / 2
    sign = -1 if "direction" in model.keys else 1
    if not (between := cut_between(sign * scores, model.calls.holds([positive]))):
        return None
    low, high = between
    if model.usual_cut is not None and low <= sign * model.usual_cut <= high:
        return model.usual_cut
    plain = (round((low + high) / 2, digits) for digits in range(17))
    return sign * next((cut for cut in plain if low <= cut < high), low)
