"""Which class is the positive one, which way each score runs, and where it is cut."""

from typing import Any

from reportgen.first_spec import vocabulary as words
from reportgen.first_spec.columns import Column
from reportgen.first_spec.doubts import Answers, Setting
from reportgen.first_spec.models import Output
from reportgen.first_spec.row_tests import BEYOND_CHANCE, cut_between, leads
from reportgen.spec.names import listed, quoted, value_key

_CLEARLY_RARER = 0.48


def choose_positive(label: Column, models: list[Output], answers: Answers) -> Setting:
    rarest_first = sorted(label.texts, key=label.counts.__getitem__)
    if len(label.texts) == 2:
        first, second = label.texts
        if lean := _lean(first, second) - _lean(second, first):
            return Setting(first if lean > 0 else second, "as is usual for these two classes")
        cut = [model for model in models if model.usual_cut is not None]
        raised = [name for name in label.texts if any(_lead(m, label, name) > BEYOND_CHANCE for m in cut)]
        if len(raised) == 1:
            return Setting(raised[0], "the class that the scores rise with")
        if label.counts[rarest_first[0]] < _CLEARLY_RARER * label.counts.total():
            return Setting(rarest_first[0], "the rarer class")
    options = {quoted(name): name for name in rarest_first}
    return Setting(answers.choose("positive_class", "Which class do the models look for?", options))


def _lean(name: str, other: str) -> int:
    """How usual a class is as the positive one: 1 beside 0, or fraud, but not the other's negation."""
    key, parts = value_key(name), words.words_of(name)
    # Beside 2, 1 may be either, and beside m, f is no falsehood.
    if value_key(other) == "m" or (key == "1" and value_key(other) not in words.NEGATIVE):
        return 0
    if parts and parts[0] in words.NEGATION and parts[1:] == words.words_of(other):
        return -2
    return 1 if key in words.POSITIVE else -1 if key in words.NEGATIVE else 0


def _lead(model: Output, label: Column, name: str) -> float:
    """How far a single score ranks this class above the others, in standard errors."""
    return 0 if model.scores is None or model.scores.ndim > 1 else leads(model.scores, label)[name]


def set_directions(models: list[Output], label: Column, positive: str, answers: Answers) -> None:
    """A probability that runs backwards may be the other class's, or a fault that flipping it would hide."""
    others = [name for name in label.texts if words.words_of(name) != words.words_of(positive)]
    backwards = [m for m in models if _lead(m, label, positive) < -1 or _is_named_for(m, others)]
    is_clear = all(m.usual_cut is None and _lead(m, label, positive) < -BEYOND_CHANCE for m in backwards)
    question = (
        f"{listed(m.name for m in backwards)} seems to run lower for {quoted(positive)}. Is it meant to?"
    )
    options = {"yes, lower scores mean positive": True, "no, it does worse than chance": False}
    if is_clear or answers.choose("models", question, options):
        for model in backwards:
            model.usual_cut = 0 if "logit" in model.keys else model.usual_cut
            model.scores = model.columns[0].numbers
            model.keys = {"score": model.columns[0].name, "direction": "lower"}


def _is_named_for(model: Output, classes: list[str]) -> bool:
    """Whether it is one probability whose name ends in one of these classes, as p_no and prob_0 do."""
    start, *rest = words.words_of(model.name) or [""]
    is_named = start in words.PROBABILITY | words.PREDICTION and rest in map(words.words_of, classes)
    return "score" in model.keys and bool(rest) and is_named


def choose_thresholds(models: list[Output], positive: str, chosen_on: str) -> Setting | None:
    """The cuts behind the file's own predictions, and the usual ones."""
    scored = [model for model in models if model.scores is not None]
    usual, own = [model.usual_cut for model in scored], [_own_cut(model, positive) for model in scored]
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
        return (
            Setting([threshold("usual", usual)], "where a score becomes a positive call") if scored else None
        )
    best = {"name": "best", "maximize": "youden_j", "chosen_on": chosen_on}
    return Setting([best], "0.5 suits only probabilities. Better still, give the cut that you use")


def _own_cut(model: Output, positive: str) -> float | None:
    """The plainest cut that gives the predicted classes, or else the usual one. H2O's maximises F1."""
    if model.calls is None or model.scores is None or len(model.calls.texts) != 2:
        return model.usual_cut
    keys = list(map(value_key, model.classes))
    scores = model.scores[:, keys.index(value_key(positive))] if keys else model.scores
    sign = -1 if "direction" in model.keys else 1
    if not (between := cut_between(sign * scores, model.calls.holds([positive]))):
        return model.usual_cut
    low, high = between
    if model.usual_cut is not None and low <= sign * model.usual_cut <= high:
        return model.usual_cut
    plain = (round((low + high) / 2, digits) for digits in range(17))
    return sign * next((cut for cut in plain if low <= cut < high), low)
