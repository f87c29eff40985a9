"""Which columns are models' outputs. A model counts once, however many ways the file restates it."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from reportgen.first_spec import vocabulary as words
from reportgen.first_spec.class_scores import ClassScores, find_class_scores
from reportgen.first_spec.columns import Column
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
from reportgen.stats.arrays import FloatArray, IntArray


@dataclass(eq=False)
class Output:
    """One model, as the spec will describe it."""

    name: str
    keys: dict[str, Any]
    columns: list[Column]
    # (row, class) in the order of `classes`, or (row,). Logits have become probabilities, as for a cut.
    scores: FloatArray | None = None
    classes: list[str] = field(default_factory=list)
    # Where such scores are cut by convention.
    usual_cut: float | None = None
    # A column of predicted classes that follows from the scores.
    calls: Column | None = None

    @property
    def ranking(self) -> FloatArray | None:
        """With two classes, one number that orders the rows."""
        if self.scores is None or self.scores.ndim == 1:
            return self.scores
        return self.scores[:, 1] - self.scores[:, 0] if len(self.classes) == 2 else None

    def explains(self, calls: Column) -> bool:
        """Whether the predicted classes are just these scores, at their highest or cut somewhere."""
        if self.scores is None or calls.has_missing:
            return False
        if self.classes and _are_highest(self.scores, calls.codes_among(self.classes)):
            return True
        if self.ranking is not None and self.usual_cut is not None and len(calls.texts) == 1:
            return len(np.unique(self.ranking > self.usual_cut)) == 1
        return self.ranking is not None and is_cut_of(calls, self.ranking)


class ModelFinder:
    """Takes a file's outputs from the surest kind down: scores for each class, single scores, predictions."""

    def __init__(self, jobs: Jobs, label: Column, answers: Answers) -> None:
        self._free, self._label, self._answers = dict(jobs), label, answers
        self.models: list[Output] = []
        # Predicted classes that are spelt otherwise than the labels.
        self.class_names: dict[str, str] = {}
        # Columns that might be models, and were left out.
        self.passed_over: list[Column] = []

        self._take_class_scores()
        named = having(self._free, Job.PREDICTION, Job.MODELS_CLASSES)
        predictions = [self._respelt(column) for column in named if self._holds_classes(column)]
        if len(label.texts) == 2:
            self._take_confidences(predictions)
        if len(label.texts) == 2 or not (self.models or predictions):
            self._take_single_scores(has_predictions=bool(predictions))
        places = [column.name for column in jobs]
        self.models.sort(key=lambda model: places.index(model.columns[0].name))
        # Page 1 is about the last model, so those without scores go first.
        self.models[:0] = [self._hard(calls) for calls in predictions if not self._is_explained(calls)]
        if not self.models:
            alike = [column for column in self._free if column.is_categorical and column.keys <= label.keys]
            options = _each_or_all(alike) | _each_or_all(
                having(self._free, Job.UNNAMED_NUMBER, Job.CONFIDENCE)
            )
            chosen = self._choose("Which column holds a model's output?", options) if options else []
            self.models = [self._hard(c) if c in alike else _from_score(c, Job.SCORE) for c in chosen]

    def _choose(self, question: str, options: dict[str, Any]) -> Any:
        return self._answers.choose("models", question, options)

    def _take_class_scores(self) -> None:
        groups = find_class_scores(self._free, self._label.texts)
        finals = [group for group in groups if group.are_probabilities and not group.is_called(words.MARGIN)]
        for group in groups:
            # Logits, and Spark's rawPrediction, have the same winners as their probabilities.
            alike = (final.scores for final in finals if final.scores.shape == group.scores.shape)
            if group in finals or not any(
                _are_highest(own, group.scores.argmax(1), ROUNDING) for own in alike
            ):
                if not (kind := self._kind_of(group)):
                    continue
                self.models.append(self._from_class_scores(group, kind))
            for column in group.columns:
                del self._free[column]

    def _kind_of(self, group: ClassScores) -> str | None:
        if group.are_logits:
            return "logits"
        are_shares = adds_up(group.scores / 100) or not ((group.scores < 0) | (group.scores > 1)).any()
        if are_shares or group.is_called(words.MARGIN):
            return "scores"
        options = {
            "logits, which a softmax makes probabilities": "logits",
            "other scores, such as margins": "scores",
        }
        two = {"two models' scores": None} if len(group.columns) == 2 else {}
        return self._choose(f"What is in {listed((c.name for c in group.columns), 3)}?", options | two)

    def _from_class_scores(self, group: ClassScores, kind: str) -> Output:
        classes = group.classes if group.is_named else self._order(group)
        if group.columns[0].lists is not None:
            name, keys = group.stem, dict[str, Any]({kind: group.stem, "order": classes})
        else:
            common = words.OUTPUT - words.MODEL | {"x", "v", "class", "label"}
            name = (
                "_".join(word for word in re.findall(r"[^\W_]+", group.stem) if word not in common) or "model"
            )
            keys = {kind: {own: column.name for own, column in zip(classes, group.columns, strict=True)}}
        if kind == "logits":
            return Output(name, keys, group.columns, softmax(group.scores, axis=1), classes, 0.5)
        if group.are_probabilities:
            return Output(name, keys, group.columns, group.scores, classes, 0.5)
        usual_cut = 0 if np.allclose(group.scores.sum(axis=1), 0, atol=ROUNDING) else None
        return Output(name, keys | {"probability": "false"}, group.columns, group.scores, classes, usual_cut)

    def _order(self, group: ClassScores) -> list[str]:
        """Each column's class. Tools sort the classes, but not all in the same way."""
        label, places = self._label, [str(place) for place in range(group.scores.shape[1])]
        # Item 1 of a list is all but named for the class 1.
        if group.columns[0].lists is not None and label.keys <= set(places):
            return places
        usual = sorted(label.texts, key=None if label.numbers is None else natural_order)
        if len(places) > len(usual):
            usual.append(GAP)
        elif order := classes_raised(group.scores, label):
            return order
        question = f"In what order does {listed((c.name for c in group.columns), 3)} score the classes?"
        orders = [usual, usual[::-1]] if len(places) == 2 else [usual]
        return self._choose(question, {listed(order): order for order in orders})

    def _holds_classes(self, column: Column) -> bool:
        label = self._label
        if column.numbers is not None and len(column.texts) > len(label.texts) == 2:
            options = {"predicted classes, some of which no row has": Job.PREDICTION, "scores": Job.SCORE}
            self._free[column] = self._choose(f"What is in {quoted(column.name)}?", options)
            return self._free[column] is Job.PREDICTION
        is_respelt = len(column.texts) == len(label.texts) or min(column.keys).startswith("label_")
        is_in_classes = column.holds(label.texts).sum() > column.counts.total() / 2
        return is_in_classes or (is_respelt and self._free[column] is Job.PREDICTION)

    def _respelt(self, calls: Column) -> Column:
        """In the label's spelling. What turns LABEL_1, or POSITIVE, into its 1 goes into `class_names`."""
        label = self._label
        if calls.keys & label.keys:
            return calls
        names = {text: value_key(text).removeprefix("label_") for text in calls.texts}
        if label.keys.isdisjoint(names.values()):
            order = classes_raised(1.0 * (calls.cells[:, None] == np.array(calls.texts)), label)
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
        return Column(calls.name, np.array([names.get(cell, cell) for cell in calls.cells], object))

    def _take_confidences(self, predictions: list[Column]) -> None:
        for calls in predictions:
            fitting = [
                c for c in having(self._free, Job.CONFIDENCE, Job.PROBABILITY) if is_confidence(c, calls)
            ]
            column = max(fitting, key=lambda column: len(column.words & calls.words), default=None)
            if column is None or column.numbers is None or self._is_explained(calls):
                continue
            question = f"What is {quoted(column.name)} the probability of?"
            options = {f"the class in {quoted(calls.name)}": True, "the positive class": False}
            if self._free[column] is Job.CONFIDENCE or self._choose(question, options):
                del self._free[column]
                classes = self._label.texts
                second = np.where(calls.holds(classes[1:]), column.numbers, 1 - column.numbers)
                keys, scores = (
                    {"prediction": calls.name, "confidence": column.name},
                    np.c_[1 - second, second],
                )
                self.models.append(Output(calls.name, keys, [calls, column], scores, classes, 0.5, calls))

    def _take_single_scores(self, has_predictions: bool) -> None:
        free, has_layout = self._free, bool(self.models)
        flags = [column.words for column in having(free, Job.OUTCOME, Job.UNNAMED_CLASSES) if column.is_flag]
        for job in (Job.PROBABILITY, Job.LOGIT, Job.MARGIN):
            for column in having(free, job):
                # Beside the columns toxic and obscene, p_obscene is about the other label.
                if any(flag and flag < column.words for flag in flags):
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
        if len(doubtful) > 1 or self.models or (free[doubtful[0]] is Job.UNNAMED_SHARE and has_features):
            options = _each_or_all(doubtful)
            if self.models or has_predictions:
                options["none of them"] = []
            question = f"Does {listed((column.name for column in doubtful), 5)} hold a model's scores?"
            doubtful = self._choose(question, options)
        self.models += [_from_score(column, Job.SCORE) for column in doubtful]

    def _is_restated(self, column: Column) -> bool:
        """Whether it is a known model's complement, logit or rank. A rival may differ only in calibration."""
        assert column.numbers is not None
        is_rival = column.is_probability and column.is_called(words.MODEL | words.RIVAL)
        return any(
            rises_with(ranking, -column.numbers) or (not is_rival and rises_with(ranking, column.numbers))
            for model in self.models
            if (ranking := model.ranking) is not None
        )

    def _is_explained(self, calls: Column) -> bool:
        """Whether the predicted classes are some model's own, which then has them as its `calls`."""
        if model := next((own for own in self.models if own.calls is calls or own.explains(calls)), None):
            model.calls = calls
        return model is not None

    def _hard(self, calls: Column) -> Output:
        strangers = [text for text in calls.texts if value_key(text) not in self._label.keys]
        if strangers and calls.numbers is not None:
            return Output(calls.name, {"prediction": calls.name}, [calls], classes=calls.texts)
        unsure = [text for text in strangers if not words.ABSTENTION.isdisjoint(words.words_of(text))]
        if len(self._label.texts) == 2 and strangers != unsure:
            question = f"{quoted(calls.name)} also says {listed(strangers, 5)}. What does that mean?"
            unsure = self._choose(question, {"no answer": strangers})
        return Output(
            calls.name, {"prediction": calls.name} | ({"abstain": unsure} if unsure else {}), [calls]
        )


def _are_highest(scores: FloatArray, places: IntArray, slack: float = 0) -> bool:
    """Whether each row of a (row, class) array has its highest score at the given place."""
    chosen = scores[np.arange(len(places)), places]
    return not ((places < 0) | (chosen < scores.max(axis=1) - slack)).any()


def _from_score(column: Column, job: Job) -> Output:
    assert column.numbers is not None
    if job is Job.LOGIT:
        return Output(column.name, {"logit": column.name}, [column], expit(column.numbers), usual_cut=0.5)
    usual_cut = 0.5 if column.is_probability else 0 if job is Job.MARGIN else None
    return Output(column.name, {"score": column.name}, [column], column.numbers, usual_cut=usual_cut)


def _each_or_all(columns: list[Column]) -> dict[str, list[Column]]:
    each = {quoted(column.name): [column] for column in columns}
    everything = {f"all of {listed((column.name for column in columns), 5)}": columns}
    return everything | each if len(columns) > 1 else each
