"""Which class is the positive one, which way each score runs, and where it is cut."""

from typing import Any

import numpy as np

from reportgen.first_spec import vocabulary as words
from reportgen.first_spec.columns import SampledColumn
from reportgen.first_spec.doubts import Answers, Setting
from reportgen.first_spec.models import Output
from reportgen.first_spec.row_tests import BEYOND_CHANCE, cut_between, leads
from reportgen.spec.names import listed, quoted, value_key

_CLEARLY_RARER = 0.48


def choose_positive(label: SampledColumn, models: list[Output], answers: Answers) -> Setting:
    rarest_first = [label.texts[code] for code in np.argsort(label.counts, kind="stable")]
    if len(label.texts) == 2:
        if usual := _by_convention(label):
            return Setting(usual, "as is usual for these two classes")
        cut = [model for model in models if model.usual_cut is not None]
        raised = [name for name in label.texts if any(_lead(m, label, name) > BEYOND_CHANCE for m in cut)]
        if len(raised) == 1:
            return Setting(raised[0], "the class that the scores rise with")
        if label.counts.min() < _CLEARLY_RARER * label.counts.sum():
            return Setting(rarest_first[0], "the rarer class")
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


def _lead(model: Output, label: SampledColumn, name: str) -> float:
    """How far a single score ranks this class above the others, in standard errors."""
    if model.scores is None or model.scores.ndim > 1:
        return 0
    return leads(model.scores, label)[label.texts.index(name)]


def set_directions(models: list[Output], label: SampledColumn, positive: str, answers: Answers) -> None:
    """A probability that runs backwards may be the other class's, or a fault that flipping it would hide."""
    backwards = [model for model in models if _lead(model, label, positive) < -1]
    is_clear = all(m.usual_cut is None and _lead(m, label, positive) < -BEYOND_CHANCE for m in backwards)
    question = f"{listed(m.name for m in backwards)} runs lower for {quoted(positive)}. Is it meant to?"
    options = {"yes, lower scores mean positive": True, "no, it does worse than chance": False}
    if is_clear or answers.choose("models", question, options):
        for model in backwards:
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
