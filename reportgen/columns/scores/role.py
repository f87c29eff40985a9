"""One model's scores, from whichever layout it has them in, and what shows whether they are probabilities."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from reportgen.columns.block_rows import BlockRows, Parsed, Places, Slot
from reportgen.columns.labels.role import Naming
from reportgen.columns.role import Column, Role
from reportgen.columns.scores.logits import OrderedLogistic, extremes_of, log_odds_of_each
from reportgen.columns.sightings import recoded
from reportgen.read.partitions import Fault
from reportgen.read.values.categories import Coded, code_type
from reportgen.read.values.numbers import widen
from reportgen.spec.keys.models import Model
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.names import quoted, value_key
from reportgen.stats.arrays import BoolArray, FloatArray, IntArray

HAIR = 1e-4
"""How far outside 0 to 1 rounding may have put a probability."""


@dataclass
class ScoreScan:
    """What was seen of one model's scores in a partition."""

    is_double: bool = False
    lowest: float = np.inf
    highest: float = -np.inf
    # The first sign that they are not probabilities, and the first score that is outside by only a hair.
    improbable: Fault | None = None
    barely_outside: Fault | None = None
    # For logits: the log-odds whose probabilities may round to the same float.
    extremes: list[FloatArray] = field(default_factory=list)
    # With `confidence`: the rows called negative, and those of them with a confidence above a half.
    called_negative: int = 0
    surely_negative: int = 0
    # The classes that a column of lists names, while the model has no `order`.
    classes: set[str] = field(default_factory=set)


@dataclass
class Scores(Role[list[FloatArray], ScoreScan]):
    """Reads an array for each of the model's `scored_classes`, or else one. Logits become log-odds."""

    model: Model
    naming: Naming
    is_multi_label: bool
    flags_a_half: bool
    # The rest is settled between the passes. Whether they are float64 anywhere in the dataset:
    is_double: bool = False
    # Whether they are probabilities, of which some are a hair outside 0 to 1.
    is_clipped: bool = False
    logistic: OrderedLogistic | None = None
    # For each class of the report, the position of its scores.
    positions: list[int] = field(default_factory=list)

    @classmethod
    def declared(cls, spec: Spec, dataset: str) -> Iterator[Self]:
        flags_a_half = spec.at_threshold == "positive"
        for name, model in spec.models.items():
            if model.score_columns and not (model.pattern or model.recalibrate):
                place = ("models", name)
                columns = [
                    Column(column, "lists" if model.list_column else "numbers", place)
                    for column in model.score_columns
                ]
                yield cls(
                    Slot("scores", name), columns, model, Naming.of(spec), spec.multi_label, flags_a_half
                )

    def nothing_seen(self) -> ScoreScan:
        return ScoreScan()

    def read(self, rows: BlockRows, seen: ScoreScan) -> list[FloatArray] | None:
        written = self._read_as_written(rows, seen)
        if written is None or not self.model.has_logits:
            return written
        logits = np.array(written, np.float64)
        # Infinite logits have been refused already.
        with np.errstate(all="ignore"):
            return list(log_odds_of_each(logits) if self._are_rivals else logits)

    def record(self, values: list[FloatArray], block: Parsed, seen: ScoreScan) -> None:
        seen.is_double |= values[0].dtype == np.float64 or bool(self.model.confidence)
        if self.model.has_logits:
            seen.extremes += map(extremes_of, [self._of_positives(values)] if self._is_binary else values)
        else:
            self._note_range(values, block.places, seen)
        if self.model.confidence:
            is_negative = ~self._is_called_positive(block)
            seen.called_negative += int(np.count_nonzero(is_negative))
            seen.surely_negative += int(np.count_nonzero(is_negative & (values[0] > 0.5)))

    def finish(self, block: Parsed) -> FloatArray:
        values = block.values[self.slot]
        if self.model.confidence:
            return self._converted(self._from_confidence(widen(values[0]), self._is_called_positive(block)))
        if self._is_binary:
            return self._converted(self._of_positives(values))
        return np.stack([self._converted(values[position]) for position in self.positions])

    @property
    def _is_binary(self) -> bool:
        return self.naming.positive is not None

    @property
    def _are_rivals(self) -> bool:
        """Whether a row's scores share out one probability among the classes."""
        return len(self.model.scored_classes) > 1 and not self.is_multi_label

    def _read_as_written(self, rows: BlockRows, seen: ScoreScan) -> list[FloatArray] | None:
        if self.model.list_column:
            from reportgen.columns.scores.lists import read_score_lists

            scores = read_score_lists(
                rows, self.column, self.model.order, self.naming.class_names, seen.classes
            )
            return None if scores is None else list(scores)
        columns = [rows.numbers(column.name) for column in self.columns]
        return columns if len({values.dtype for values in columns}) == 1 else list(map(widen, columns))

    def _of_positives(self, values: list[FloatArray]) -> FloatArray:
        keys = list(map(value_key, self.model.scored_classes))
        return values[keys.index(str(self.naming.positive))] if keys else values[0]

    def _converted(self, scores: FloatArray) -> FloatArray:
        scores = widen(scores) if self.is_double else scores
        if self.logistic:
            return self.logistic(scores)
        return scores.clip(0, 1) if self.is_clipped else scores

    def _is_called_positive(self, block: Parsed) -> BoolArray:
        calls: Coded = block.values[Slot("predictions", self.slot.key)]
        return np.array([value_key(text) == self.naming.positive for text in calls.texts])[calls.codes]

    def _from_confidence(self, confidence: FloatArray, is_positive: BoolArray) -> FloatArray:
        # Unrounded, 1 - 0.7 is above a cut of 0.3.
        scores = np.where(is_positive, confidence, np.round(1 - confidence, 15))
        # A confidence that was rounded to a half must stay on the model's own side of the default cut.
        is_astray = (scores == 0.5) & (is_positive != self.flags_a_half)
        scores[is_astray] = np.nextafter(0.5, 0 if self.flags_a_half else 1)
        return scores

    def _note_range(self, written: list[FloatArray], places: Places, seen: ScoreScan) -> None:
        columns = [self.column] * len(written) if self.model.list_column else self.model.score_columns
        lowest, highest = min(float(own.min()) for own in written), max(float(own.max()) for own in written)
        seen.lowest, seen.highest = min(seen.lowest, lowest), max(seen.highest, highest)

        def first(signs: Iterator[tuple[str, int, str]]) -> Fault | None:
            faults = (Fault("improbable", name, int(places[row]), 1, sign, "") for name, row, sign in signs)
            return next(faults, None)

        if not 0 <= lowest <= highest <= 1:
            seen.improbable = seen.improbable or first(_outside(written, columns, HAIR))
            seen.barely_outside = seen.barely_outside or first(_outside(written, columns, 0))
        if self._are_rivals:
            seen.improbable = seen.improbable or first(_not_adding_up(written, columns))


@dataclass
class WinningClass(Role[None, None]):
    """Among many classes, a model with scores predicts its best. The first listed wins a tie."""

    model: Model
    codes: dict[str, int] = field(default_factory=dict)

    @classmethod
    def declared(cls, spec: Spec, dataset: str) -> Iterator[Self]:
        for name, model in spec.models.items():
            if spec.is_multiclass and model.class_columns:
                yield cls(Slot("predictions", name), [], model)

    def finish(self, block: Parsed) -> IntArray:
        scores = block.values[Slot("scores", self.slot.key)]
        beats, better = (np.less, np.minimum) if self.model.direction == "lower" else (np.greater, np.maximum)
        best = scores[0].copy()
        winners = np.zeros(len(best), code_type(len(scores)))
        for position, values in enumerate(scores[1:], 1):
            winners[beats(values, best)] = position
            better(best, values, out=best)
        return recoded(Coded(winners, self.model.scored_classes), self.codes)


def _outside(written: list[FloatArray], columns: list[str], slack: float) -> Iterator[tuple[str, int, str]]:
    for column, values in zip(columns, written, strict=True):
        outside = ((values < -slack) | (values > 1 + slack)) & np.isfinite(values)
        if outside.any():
            row = int(outside.argmax())
            yield column, row, f"{values[row]!s} in column {quoted(column)} is not from 0 to 1"


def _not_adding_up(written: list[FloatArray], columns: list[str]) -> Iterator[tuple[str, int, str]]:
    totals = sum(written, np.zeros(1))
    # Each probability may have been rounded to two places.
    astray = (np.abs(totals - 1) > np.clip(0.005 * len(written), 0.02, 0.1) + 1e-6) & np.isfinite(totals)
    if astray.any():
        row = int(astray.argmax())
        yield columns[0], row, f"the classes' scores add up to {totals[row]:.4g}, not 1"
