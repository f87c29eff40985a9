"""Which models give probabilities, which only all the datasets together can show."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from reportgen.columns.logits import OrderedLogistic
from reportgen.columns.model_scores import ScoreScan
from reportgen.columns.patterns import check_guessed_classes
from reportgen.columns.reading import Reading
from reportgen.columns.recode import ScoreCoding
from reportgen.columns.spec_checks import check_cuts
from reportgen.read.partitions import Fault
from reportgen.spec.faults import SpecFault
from reportgen.spec.models import Model, Spec
from reportgen.spec.names import quoted, value_key

# Scores that all lie closer together than this are on a scale of their own, where a hair is no rounding.
_NARROWEST_PROBABILITIES = 0.01
# Fewer calls than this could all be unsure by chance.
_ENOUGH_CALLS = 5


class ScoreResolver:
    """Faults in rows go to their dataset's reading."""

    def __init__(self, spec: Spec, readings: Sequence[Reading]) -> None:
        self._spec, self._readings = spec, readings
        self._models = {name: model for name, model in spec.models.items() if model.score_columns}
        self._seen = {
            name: [scan.scores[name] for r in readings for scan in r.scans] for name in self._models
        }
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
        )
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
            elif len(model.scored_classes) > 1 and name in self._signs and model.probability is None:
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
        if is_read or not any(len(self._models[name].scored_classes) > 1 for name in self._signs):
            yield from doubts or check_cuts(self._spec, self.probability_models, self._signs)
        else:
            yield from (doubt for doubt in doubts if doubt.location[1] in guessed)

    def coding(self, reading: Reading, class_codes: dict[str, int]) -> dict[str, ScoreCoding]:
        codings = {}
        for name, model in self._models.items():
            codes = [class_codes.get(value_key(own), 0) for own in model.scored_classes]
            codings[name] = ScoreCoding(
                is_double=any(scan.scores[name].is_double for scan in reading.scans),
                is_clipped=name in self.probability_models
                and any(scan.scores[name].barely_outside for scan in reading.scans),
                logistic=self._logistics.get(name),
                positions=sorted(range(len(codes)), key=codes.__getitem__)
                if self._spec.is_multiclass
                else None,
            )
        return codings

    def _find_signs(self, name: str, model: Model) -> None:
        seen = self._seen[name]
        width = max((own.highest for own in seen), default=0) - min((own.lowest for own in seen), default=0)
        is_strict = width < _NARROWEST_PROBABILITIES and not _must_be_probable(model)
        for reading in self._readings:
            signs: list[tuple[int, Fault]] = []
            for number, scan in enumerate(reading.scans):
                own = scan.scores[name]
                if sign := own.improbable or (own.barely_outside if is_strict else None):
                    signs.append((number, sign))
            if signs:
                self._signs.setdefault(name, signs[0][1].message)
            if signs and _must_be_probable(model):
                mend = f"Model {quoted(name)} says `probability: true`. Correct the scores, or delete that."
                mend = "A `confidence` is a probability: write 90% or 0.9." if model.confidence else mend
                reading.report([(signs[0][0], replace(signs[0][1], mend=mend))])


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
