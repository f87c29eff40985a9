"""What a model's scores for every class are: probabilities, logits or neither, and in what order."""

import re
from typing import Any

import numpy as np

from reportgen.first_spec import vocabulary as words
from reportgen.first_spec.class_scores import ClassScores
from reportgen.first_spec.columns import SampledColumn
from reportgen.first_spec.doubts import Answers
from reportgen.first_spec.evidence import (
    ROUNDING,
    adds_up,
    best_order,
    beyond_chance,
    leads,
)
from reportgen.first_spec.model_output import Output
from reportgen.spec.document import GAP
from reportgen.spec.names import listed, natural_order


def are_rivals(group: ClassScores, label: SampledColumn, answers: Answers) -> bool:
    """Two classes' scores pull opposite ways, or say most by their difference. Two models' do neither."""
    if group.is_list or group.are_probabilities or len(group.columns) > 2:
        return False
    if group.classes and group.is_called(words.LOGIT):
        return False
    one, other = group.scores.T
    first, second, difference = (leads(scores, label.codes, 2).z[0] for scores in (one, other, one - other))
    is_clear = beyond_chance(min(abs(first), abs(second)))
    if first * second < 0 and (is_clear or group.classes):
        return False
    is_share = all(column.is_probability for column in group.columns)
    if is_share or is_clear or abs(difference) > max(abs(first), abs(second)):
        return is_share or is_clear
    question = f"What do {listed(column.name for column in group.columns)} hold?"
    return answers.choose("models", question, {"one model's two classes": False, "two models": True})


def without_raw_twins(groups: list[ClassScores]) -> list[ClassScores]:
    """Without the logits, or Spark's rawPrediction, of probabilities that are there too."""

    def restates(raw: ClassScores, final: ClassScores) -> bool:
        if raw.scores.shape != final.scores.shape:
            return False
        chosen = final.scores[np.arange(len(raw.scores)), raw.scores.argmax(axis=1)]
        return not (chosen < final.scores.max(axis=1) - ROUNDING).any()

    finals = [group for group in groups if group.are_probabilities and not group.is_called(words.MARGIN)]
    return [group for group in groups if group in finals or not any(restates(group, f) for f in finals)]


def from_class_scores(group: ClassScores, label: SampledColumn, answers: Answers) -> Output:
    classes = group.classes or _order(group, label, answers)
    names = [column.name for column in group.columns]
    key = "logits" if _are_logits(group, answers) else "scores"
    keys: dict[str, Any] = {key: dict(zip(classes, names, strict=False))}
    if group.is_list:
        keys = {key: names[0], "order": classes}
    usual_cut: float | None = 0.5
    if key == "scores" and not group.are_probabilities:
        keys["probability"] = "false"
        usual_cut = 0 if np.allclose(group.scores.sum(axis=1), 0, atol=ROUNDING) else None
    common = words.PROBABILITY | words.LOGIT | words.SCORE | words.PREDICTION | {"x", "v", "class", "label"}
    own_words = [word for word in re.findall(r"[^\W_]+", group.stem) if word not in common]
    name = names[0] if group.is_list else "_".join(own_words) or "model"
    return Output(name, keys, group.columns, group.scores, classes, usual_cut)


def _are_logits(group: ClassScores, answers: Answers) -> bool:
    scores = group.scores
    if group.are_probabilities or adds_up(scores, 100) or not ((scores < 0) | (scores > 1)).any():
        return False
    if group.is_called(words.LOGIT | {"predictions"}) or group.are_log_probabilities:
        return True
    if group.is_called(words.MARGIN):
        return False
    question = f"What are the scores in {listed((column.name for column in group.columns), 3)}?"
    options = {"logits, which a softmax makes probabilities": True, "other scores, such as margins": False}
    return answers.choose("models", question, options)


def _order(group: ClassScores, label: SampledColumn, answers: Answers) -> list[str]:
    """Each column's class. Tools sort the classes, but not all in the same way."""
    width = group.scores.shape[1]
    are_numbers = label.numbers is not None
    usual = sorted(label.texts, key=natural_order if are_numbers else None)
    question = f"In what order does {listed((column.name for column in group.columns), 3)} score the classes?"
    if width > len(usual):
        places = list(map(str, range(width)))
        if set(label.keys) <= set(places):
            return places
        return answers.choose("models", question, {f"{width} classes": [*usual, GAP]})
    order, is_clear = best_order(group.scores, label.codes)
    seen = [label.texts[code] for code in order]
    # Item 1 of a list, or prob_1, is all but named for the class 1.
    is_implied = are_numbers and (group.is_list or group.is_numbered)
    if is_clear and not is_implied:
        return seen
    if seen == usual or (is_implied and not is_clear):
        return usual
    orders = [seen, usual] if len(set(seen)) == width else [usual]
    return answers.choose("models", question, {listed(order): order for order in orders})
