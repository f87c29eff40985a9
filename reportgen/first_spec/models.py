"""Which columns are models' outputs. A model counts once, however many ways the file restates it."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from reportgen.first_spec import vocabulary as words
from reportgen.first_spec.class_scores import ClassScores, find_class_scores
from reportgen.first_spec.columns import SampledColumn
from reportgen.first_spec.doubts import Answers
from reportgen.first_spec.layouts import Job, Jobs, having
from reportgen.first_spec.row_tests import (
    ROUNDING,
    adds_up,
    classes_raised,
    is_confidence,
    is_cut_of,
    rises_with,
)
from reportgen.spec.document import GAP
from reportgen.spec.names import listed, natural_order, quoted, value_key
from reportgen.stats.arrays import FloatArray


@dataclass(eq=False)
class Output:
    """One model, as the spec will describe it."""

    name: str
    keys: dict[str, Any]
    columns: list[SampledColumn]
    # (row, class) in the order of `classes`, or (row,) for a single score.
    scores: FloatArray | None = None
    classes: list[str] = field(default_factory=list)
    # Where such scores are cut by convention.
    usual_cut: float | None = None
    # A column of predicted classes that follows from the scores.
    calls: SampledColumn | None = None

    @property
    def ranking(self) -> FloatArray | None:
        """With two classes, one number that orders the rows."""
        if self.scores is None or self.scores.ndim == 1:
            return self.scores
        return self.scores[:, 1] - self.scores[:, 0] if len(self.classes) == 2 else None


class ModelFinder:
    """Takes a file's outputs from the surest kind down: scores for each class, single scores, predictions."""

    def __init__(self, jobs: Jobs, label: SampledColumn, answers: Answers) -> None:
        self._free, self._label, self._answers = dict(jobs), label, answers
        self.models: list[Output] = []
        # Predicted classes that are spelt otherwise than the labels.
        self.class_names: dict[str, str] = {}
        # Columns that might be models, and were left out.
        self.passed_over: list[SampledColumn] = []

        self._take_class_scores()
        predictions = [self._respelt(column) for column in self._predictions()]
        for calls in predictions:
            self._take_confidence(calls)
        if len(label.texts) == 2 or not (self.models or predictions):
            self._take_single_scores(has_predictions=bool(predictions))
        places = [column.name for column in jobs]
        self.models.sort(key=lambda model: places.index(model.columns[0].name))
        # Page 1 is about the last model, so those without scores go first.
        self.models[:0] = [self._hard(calls) for calls in predictions if not self._is_explained(calls)]
        if not self.models:
            self._ask_among_the_rest()

    def _take_class_scores(self) -> None:
        groups = find_class_scores(list(self._free), self._label.texts)
        finals = [group for group in groups if group.are_probabilities and not group.is_called(words.MARGIN)]
        for group in groups:
            if group in finals or not any(_has_same_winners(group, final) for final in finals):
                if not (model := self._from_class_scores(group)):
                    continue
                self.models.append(model)
            for column in group.columns:
                del self._free[column]

    def _from_class_scores(self, group: ClassScores) -> Output | None:
        names = [column.name for column in group.columns]
        kind: str | None = "logits" if group.are_logits else "scores"
        is_plain = adds_up(group.scores, 100) or not ((group.scores < 0) | (group.scores > 1)).any()
        if not (group.are_logits or is_plain or group.is_called(words.MARGIN)):
            options: dict[str, str | None] = {"logits, which a softmax makes probabilities": "logits"}
            options["other scores, such as margins"] = "scores"
            if len(names) == 2:
                options["two models' scores"] = None
            kind = self._answers.choose("models", f"What is in {listed(names, 3)}?", options)
        if kind is None:
            return None
        classes = group.classes or self._order(group)
        keys: dict[str, Any] = {kind: dict(zip(classes, names, strict=False))}
        if group.is_list:
            keys = {kind: names[0], "order": classes}
        usual_cut: float | None = 0.5
        if kind == "scores" and not group.are_probabilities:
            keys["probability"] = "false"
            usual_cut = 0 if np.allclose(group.scores.sum(axis=1), 0, atol=ROUNDING) else None
        common = words.OUTPUT - words.MODEL | {"x", "v", "class", "label"}
        name = "_".join(word for word in re.findall(r"[^\W_]+", group.stem) if word not in common)
        name = names[0] if group.is_list else name or "model"
        return Output(name, keys, group.columns, group.scores, classes, usual_cut)

    def _order(self, group: ClassScores) -> list[str]:
        """Each column's class. Tools sort the classes, but not all in the same way."""
        label, places = self._label, [str(place) for place in range(group.scores.shape[1])]
        # Item 1 of a list is all but named for the class 1.
        if group.is_list and set(label.keys) <= set(places):
            return places
        usual = sorted(label.texts, key=None if label.numbers is None else natural_order)
        if len(places) > len(usual):
            usual.append(GAP)
        elif order := classes_raised(group.scores, label):
            return order
        names = listed((column.name for column in group.columns), 3)
        orders = [usual, usual[::-1]] if len(places) == 2 else [usual]
        question = f"In what order does {names} score the classes?"
        return self._answers.choose("models", question, {listed(order): order for order in orders})

    def _predictions(self) -> list[SampledColumn]:
        label, found = self._label, []
        for column in having(self._free, Job.PREDICTION, Job.MODELS_CLASSES):
            is_in_classes = column.holds(label.texts).sum() > column.counts.sum() / 2
            is_respelt = len(column.texts) == len(label.texts) or column.keys[0].startswith("label_")
            if column.numbers is not None and len(column.texts) > len(label.texts) == 2:
                options = {"predicted classes, some of which no row has": True, "scores": False}
                if not self._answers.choose("models", f"What is in {quoted(column.name)}?", options):
                    self._free[column] = Job.SCORE
                    continue
            elif not (is_in_classes or (is_respelt and self._free[column] is Job.PREDICTION)):
                continue
            found.append(column)
        return found

    def _respelt(self, calls: SampledColumn) -> SampledColumn:
        """In the label's spelling. What turns LABEL_1, or POSITIVE, into its 1 goes into `class_names`."""
        label = self._label
        if set(calls.keys) & set(label.keys):
            return calls
        names = {text: key.removeprefix("label_") for text, key in zip(calls.texts, calls.keys, strict=True)}
        if not set(names.values()) & set(label.keys):
            order = classes_raised(1.0 * (calls.codes[:, None] == np.arange(len(calls.texts))), label)
            names = dict(zip(calls.texts, order or [], strict=False))
        pairs = [{value_key(own), value_key(name)} for own, name in names.items()]
        if not names or any(pair & words.POSITIVE and pair & words.NEGATIVE for pair in pairs):
            orders = sorted(label.texts), sorted(label.texts, reverse=True)
            pairings = [dict(zip(sorted(calls.texts), order, strict=False)) for order in orders]
            options = {", ".join(f"{quoted(a)} is {quoted(b)}" for a, b in p.items()): p for p in pairings}
            names = self._answers.choose(
                "class_names", f"Which classes does {quoted(calls.name)} mean?", options
            )
        self.class_names |= names
        return SampledColumn(calls.name, calls.codes, [names.get(text, text) for text in calls.texts])

    def _take_confidence(self, calls: SampledColumn) -> None:
        if self._is_explained(calls):
            return
        label = self._label
        fitting = [c for c in having(self._free, Job.CONFIDENCE, Job.PROBABILITY) if is_confidence(c, calls)]
        column = max(fitting, key=lambda column: len({*column.words} & {*calls.words}), default=None)
        if column is None or column.numbers is None or len(label.texts) > 2:
            return
        question = f"What is {quoted(column.name)} the probability of?"
        options = {f"the class in {quoted(calls.name)}": True, "the positive class": False}
        if self._free[column] is Job.CONFIDENCE or self._answers.choose("models", question, options):
            del self._free[column]
            second = np.where(calls.codes_among(label.texts) == 1, column.numbers, 1 - column.numbers)
            keys, scores = {"prediction": calls.name, "confidence": column.name}, np.c_[1 - second, second]
            self.models.append(Output(calls.name, keys, [calls, column], scores, label.texts, 0.5, calls))

    def _take_single_scores(self, has_predictions: bool) -> None:
        free, has_layout = self._free, bool(self.models)
        flags = [
            set(column.words) for column in having(free, Job.OUTCOME, Job.UNNAMED_CLASSES) if column.is_flag
        ]
        for job in (Job.PROBABILITY, Job.LOGIT, Job.MARGIN):
            for column in having(free, job):
                # Beside the columns toxic and obscene, p_obscene is about the other label.
                if any(flag and flag < set(column.words) for flag in flags):
                    self.passed_over.append(column)
                elif not self._is_restated(column):
                    self.models.append(_from_score(column, job))
        # Among a tool's own columns, or beside features, a credit_score or a ratio is most often a feature.
        has_features = any(len(column.texts) > 10 for column in having(free, Job.UNNAMED_NUMBER))
        kinds = [Job.SCORE] if has_features and self.models else [Job.SCORE, Job.UNNAMED_SHARE]
        doubtful = [column for column in having(free, *kinds) if not self._is_restated(column)]
        if has_layout or not doubtful:
            self.passed_over += doubtful
            return
        is_alone = len(doubtful) == 1 and not self.models
        if not is_alone or (free[doubtful[0]] is Job.UNNAMED_SHARE and has_features):
            options = _each_or_all(doubtful)
            question = "Which column holds a model's scores?"
            if self.models or has_predictions:
                question = f"Does {listed((column.name for column in doubtful), 5)} hold a model's scores?"
                options["none of them"] = []
            doubtful = self._answers.choose("models", question, options)
        self.models += [_from_score(column, Job.SCORE) for column in doubtful]

    def _is_restated(self, column: SampledColumn) -> bool:
        """Whether it is a known model's complement, logit or rank. A rival may differ only in calibration."""
        assert column.numbers is not None
        is_rival = column.is_probability and column.is_called(words.MODEL | words.RIVAL)
        return any(
            rises_with(ranking, -column.numbers) or (not is_rival and rises_with(ranking, column.numbers))
            for model in self.models
            if (ranking := model.ranking) is not None
        )

    def _is_explained(self, calls: SampledColumn) -> bool:
        """Whether the predicted classes are just some model's scores, at their highest or cut somewhere."""
        for model in self.models:
            if model.calls is calls or _follows_from(calls, model):
                model.calls = calls
                return True
        return False

    def _hard(self, calls: SampledColumn) -> Output:
        keys: dict[str, Any] = {"prediction": calls.name}
        strangers = [text for text in calls.texts if value_key(text) not in self._label.keys]
        if strangers and calls.numbers is not None:
            return Output(calls.name, keys, [calls], classes=calls.texts)
        unsure = [text for text in strangers if not words.ABSTENTION.isdisjoint(words.words_of(text))]
        if len(self._label.texts) == 2 and strangers != unsure:
            question = f"{quoted(calls.name)} also says {listed(strangers, 5)}. What does that mean?"
            unsure = self._answers.choose("models", question, {"no answer": strangers})
        return Output(calls.name, keys | ({"abstain": unsure} if unsure else {}), [calls])

    def _ask_among_the_rest(self) -> None:
        label = self._label
        alike = [c for c in self._free if c.is_categorical and set(c.keys) <= set(label.keys)]
        numeric = having(self._free, Job.UNNAMED_NUMBER, Job.CONFIDENCE)
        if options := _each_or_all(alike) | _each_or_all(numeric):
            chosen = self._answers.choose("models", "Which column holds a model's output?", options)
            self.models = [self._hard(c) if c in alike else _from_score(c, Job.SCORE) for c in chosen]


def _has_same_winners(raw: ClassScores, final: ClassScores) -> bool:
    """As logits, or Spark's rawPrediction, have with their probabilities."""
    if raw.scores.shape != final.scores.shape:
        return False
    chosen = final.scores[np.arange(len(raw.scores)), raw.scores.argmax(axis=1)]
    return not (chosen < final.scores.max(axis=1) - ROUNDING).any()


def _follows_from(calls: SampledColumn, model: Output) -> bool:
    if model.scores is None or calls.has_missing:
        return False
    codes = calls.codes_among(model.classes)
    if model.classes and (codes >= 0).all():
        chosen = model.scores[np.arange(len(codes)), codes]
        if not (chosen < model.scores.max(axis=1)).any():
            return True
    if model.ranking is None:
        return False
    if len(calls.texts) == 1:
        return model.usual_cut is not None and len(np.unique(model.ranking > model.usual_cut)) == 1
    return is_cut_of(calls, model.ranking)


def _from_score(column: SampledColumn, job: Job) -> Output:
    usual_cut = 0.5 if column.is_probability or job is Job.LOGIT else 0 if job is Job.MARGIN else None
    keys = {"logit" if job is Job.LOGIT else "score": column.name}
    return Output(column.name, keys, [column], column.numbers, usual_cut=usual_cut)


def _each_or_all(columns: list[SampledColumn]) -> dict[str, list[SampledColumn]]:
    each = {quoted(column.name): [column] for column in columns}
    everything = {f"all of {listed((column.name for column in columns), 5)}": columns}
    return everything | each if len(columns) > 1 else each
