"""One model's scores, from whichever layout it has them in, and what shows whether they are probabilities."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from reportgen.columns.block_rows import BlockRows, Places
from reportgen.columns.logits import extremes_of, log_odds_of_each
from reportgen.columns.roles import Roles
from reportgen.read.partitions import Fault
from reportgen.read.values.categories import Coded, code_type
from reportgen.read.values.numbers import widen
from reportgen.spec.models import Model
from reportgen.spec.names import quoted, value_key
from reportgen.stats.arrays import FloatArray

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


def read_scores(rows: BlockRows, model: Model) -> list[FloatArray]:
    """As they are written: an array for each of `model.scored_classes`, or else one."""
    if model.list_column:
        from reportgen.columns.score_lists import read_score_lists

        scores = read_score_lists(rows, model.list_column, len(model.order))
        rows.require_finite(model.list_column, scores)
        return list(scores)
    columns = [rows.numbers(column) for column in model.score_columns]
    return columns if len({values.dtype for values in columns}) == 1 else list(map(widen, columns))


def winning_classes(written: list[FloatArray], model: Model) -> Coded:
    """The class with the best score. Only a better one displaces it, so the first listed wins a tie."""
    beats, better = (np.less, np.minimum) if model.direction == "lower" else (np.greater, np.maximum)
    best = written[0].copy()
    winners = np.zeros(len(best), code_type(len(written)))
    for position, values in enumerate(written[1:], 1):
        winners[beats(values, best)] = position
        better(best, values, out=best)
    return Coded(winners, model.scored_classes)


def convert_scores(
    written: list[FloatArray], calls: Coded | None, places: Places, name: str, roles: Roles, seen: ScoreScan
) -> list[FloatArray]:
    """With two classes only the positive one's scores, and for logits the log-odds. It adds to `seen`."""
    model, scores = roles.models[name], written
    if model.has_logits:
        logits = np.array(written, np.float64)
        # Infinite logits have been refused already.
        with np.errstate(all="ignore"):
            scores = list(log_odds_of_each(logits) if model.logits else logits)
    else:
        _note_range(written, places, name, roles, seen)
    if calls and roles.positive_class:
        scores = [_from_confidence(written[0], calls, roles, seen)]
    elif model.class_columns and roles.positive_class:
        scores = [scores[list(map(value_key, model.scored_classes)).index(roles.positive_class)]]
    if model.has_logits:
        seen.extremes += map(extremes_of, scores)
    seen.is_double |= scores[0].dtype == np.float64
    return scores


def _from_confidence(confidence: FloatArray, calls: Coded, roles: Roles, seen: ScoreScan) -> FloatArray:
    is_positive = np.array([value_key(text) == roles.positive_class for text in calls.texts])[calls.codes]
    confidence = widen(confidence)
    seen.called_negative += int(np.count_nonzero(~is_positive))
    seen.surely_negative += int(np.count_nonzero(~is_positive & (confidence > 0.5)))
    # Unrounded, 1 - 0.7 is above a cut of 0.3.
    scores = np.where(is_positive, confidence, np.round(1 - confidence, 15))
    # A confidence that was rounded to a half must stay on the side of the default cut that the model chose.
    is_astray = (scores == 0.5) & (is_positive != roles.flags_score_on_cut)
    scores[is_astray] = np.nextafter(0.5, 0 if roles.flags_score_on_cut else 1)
    return scores


def _note_range(written: list[FloatArray], places: Places, name: str, roles: Roles, seen: ScoreScan) -> None:
    columns = roles.scores[name]
    lowest, highest = min(float(own.min()) for own in written), max(float(own.max()) for own in written)
    seen.lowest, seen.highest = min(seen.lowest, lowest), max(seen.highest, highest)

    def first(signs: Iterator[tuple[str, int, str]]) -> Fault | None:
        return next(
            (Fault("improbable", column, int(places[row]), 1, message, "") for column, row, message in signs),
            None,
        )

    if not 0 <= lowest <= highest <= 1:
        seen.improbable = seen.improbable or first(_outside(written, columns, HAIR))
        seen.barely_outside = seen.barely_outside or first(_outside(written, columns, 0))
    if len(written) > 1:
        seen.improbable = seen.improbable or first(_not_adding_up(written, columns))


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
