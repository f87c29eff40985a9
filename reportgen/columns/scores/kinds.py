"""Which models give probabilities, which only all the datasets together can show."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from reportgen.columns.block_rows import Slot
from reportgen.columns.reading import Reading
from reportgen.columns.scores.logits import OrderedLogistic
from reportgen.columns.scores.patterns import check_guessed_classes
from reportgen.columns.scores.role import Scores, ScoreScan
from reportgen.columns.spec_checks import check_cuts
from reportgen.read.partitions import Fault
from reportgen.spec.faults import SpecFault
from reportgen.spec.keys.models import Model
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.names import quoted, value_key

# Scores that all lie closer together than this are on a scale of their own, where a hair is no rounding.
_NARROWEST_PROBABILITIES = 0.01
# Fewer calls than this could all be unsure by chance.
_ENOUGH_CALLS = 5


class ScoreResolver:
    """Faults in rows go to their dataset's reading."""

    def __init__(self, spec: Spec, readings: Sequence[Reading]) -> None:
        self._spec, self._readings = spec, readings
        self._models = {
            name: model
            for name, model in spec.models.items()
            if model.score_columns and not model.recalibrate
        }
        self._seen = {name: [seen for r in readings for seen in _seen_in(r, name)] for name in self._models}
        # By model, what in the data cannot be a probability.
        self._signs: dict[str, str] = {}
        for name, model in self._models.items():
            self._find_signs(name, model)
        self.probability_models = frozenset(
            name
            for name, model in self._models.items()
            if model.direction == "higher"
            and model.probability is not False
            and (name not in self._signs or _must_be_probable(model))
        ) | {name for name, model in spec.models.items() if model.recalibrate}
        self._logistics = {
            name: OrderedLogistic.for_extremes(part for seen in self._seen[name] for part in seen.extremes)
            for name, model in self._models.items()
            if model.has_logits
        }

    def faults(
        self, guessed: Collection[str], labels: Collection[str], negative_classes: int
    ) -> Iterator[SpecFault]:
        """`guessed` are the models whose classes only the header names; `labels` are keys."""
        is_read = not any(reading.problems for reading in self._readings)
        doubts: list[SpecFault] = []
        for name, model in self._models.items():
            # Probabilities that add up to 1 show that no stray column is among them.
            is_proven = is_read and name in self.probability_models and not model.has_logits
            if (
                name in guessed
                and not is_proven
                and (strays := list(check_guessed_classes(name, model, labels)))
            ):
                doubts += strays
            elif self._may_be_logits(name) and model.probability is None:
                # Each row's logits have their own offset, so one class's logits do not rank the rows.
                message = f"these scores are not probabilities: {self._signs[name]}"
                mend = (
                    "If a softmax makes them so, write `logits` in place of `scores`."
                    " If each ranks the rows as it stands, add `probability: false`."
                )
                doubts.append(SpecFault(("models", name, "scores"), message, mend))
            elif model.confidence:
                doubts += _check_confidence(name, self._seen[name], negative_classes)
        # A cell that could not be read counts as 0, so its row's scores no longer add up.
        if is_read or not any(map(self._may_be_logits, self._signs)):
            yield from doubts or check_cuts(self._spec, self.probability_models, self._signs)
        else:
            yield from (doubt for doubt in doubts if doubt.location[1] in guessed)

    def settle(self, class_codes: dict[str, int]) -> None:
        """Tell every role how its scores become a chunk's."""
        for reading in self._readings:
            for role in reading.of_kind(Scores):
                name, seen = str(role.slot.key), reading.seen(role)
                role.is_double = any(own.is_double for own in seen)
                role.is_clipped = name in self.probability_models and any(own.barely_outside for own in seen)
                role.logistic = self._logistics.get(name)
                codes = [class_codes.get(value_key(own), 0) for own in role.model.scored_classes]
                role.positions = sorted(range(len(codes)), key=codes.__getitem__)

    def _may_be_logits(self, name: str) -> bool:
        """Whether these are the scores of rival classes, and no probabilities."""
        is_by_class = len(self._models[name].scored_classes) > 1 and not self._spec.multi_label
        return is_by_class and name in self._signs

    def _find_signs(self, name: str, model: Model) -> None:
        seen = self._seen[name]
        width = max((own.highest for own in seen), default=0) - min((own.lowest for own in seen), default=0)
        is_strict = width < _NARROWEST_PROBABILITIES and not _must_be_probable(model)
        for reading in self._readings:
            signs: list[tuple[int, Fault]] = []
            for number, own in enumerate(_seen_in(reading, name)):
                if sign := own.improbable or (own.barely_outside if is_strict else None):
                    signs.append((number, sign))
            if signs:
                self._signs.setdefault(name, signs[0][1].message)
            if signs and _must_be_probable(model):
                mend = f"Model {quoted(name)} says `probability: true`. Correct the scores, or delete that."
                mend = "A `confidence` is a probability: write 90% or 0.9." if model.confidence else mend
                reading.report([(signs[0][0], replace(signs[0][1], mend=mend))])


def _seen_in(reading: Reading, model: str) -> list[ScoreScan]:
    return [scan.seen[Slot("scores", model)] for scan in reading.scans]


def _must_be_probable(model: Model) -> bool:
    return bool(model.probability or model.confidence)


def _check_confidence(name: str, seen: Sequence[ScoreScan], negative_classes: int) -> Iterator[SpecFault]:
    here = ("models", name, "confidence")
    if negative_classes > 1:
        message = "the confidence in one of several negative classes does not give the positive one's"
        yield SpecFault(here, message, "Delete `confidence`, or write {score: column} with that probability.")
    elif sum(own.called_negative for own in seen) >= _ENOUGH_CALLS and not any(
        own.surely_negative for own in seen
    ):
        message = "this is never above a half where the model says negative, so it is not its confidence"
        yield SpecFault(here, message, "For the positive class's probability, write {score: column}.")
