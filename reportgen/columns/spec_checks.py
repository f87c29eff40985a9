"""The checks on a spec that have to wait for its data."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from reportgen.spec.check_scope import EVERY
from reportgen.spec.faults import SpecFault
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.metric_choice import not_a_probability
from reportgen.spec.names import choices, listed, quoted, value_key
from reportgen.stats.metrics import BINARY, MULTICLASS

# A cut just above 1 is a way to flag nothing. One beyond this was meant for another scale.
_HIGHEST_CUT = 2


def check_cuts(
    spec: Spec, probability_models: Collection[str], signs: Mapping[str, str]
) -> Iterator[SpecFault]:
    """0.5 means something only for probabilities, and no one number suits them and other scores too.

    `signs` say, by model, what in the data cannot be a probability.
    """
    if spec.is_multiclass:
        return
    other = [
        name for name, model in spec.models.items() if model.score_columns and name not in probability_models
    ]
    yield from _check_scale(spec, probability_models, is_mixed=bool(other))
    if not other:
        return
    scores = f"the scores of {listed(other)}"
    if "thresholds" not in spec.model_fields_set:
        message = f"{scores} are not probabilities, so the default cut of 0.5 does not apply"
        message += f": {signs[other[0]]}" if other[0] in signs else ""
        mend = (
            "State `thresholds`: a cut on the scores' own scale, or a rule such as"
            " [{name: best, maximize: youden_j, chosen_on: DATASET}]."
        )
        yield SpecFault(("models", other[0]), message, mend)
    elif probable := [name for name in spec.models if name in probability_models]:
        for position, threshold in enumerate(spec.thresholds):
            if isinstance(threshold.value, float):
                message = f"one cut cannot serve both the probabilities of {listed(probable)} and {scores}"
                mend = "Give each model its own: {name: live, value: {model: cut, ...}}."
                yield SpecFault(("thresholds", position), message, mend)


def _check_scale(spec: Spec, probability_models: Collection[str], is_mixed: bool) -> Iterator[SpecFault]:
    for position, threshold in enumerate(spec.thresholds):
        # A bare cut for scores of both kinds has a message of its own.
        if threshold.value is None or (is_mixed and isinstance(threshold.value, float)):
            continue
        for model in filter(probability_models.__contains__, spec.models):
            cut = threshold.value[model] if isinstance(threshold.value, dict) else threshold.value
            if cut > _HIGHEST_CUT:
                message = (
                    f"a cut of {cut:g} would flag nothing: the scores of {quoted(model)} lie from 0 to 1"
                )
                mend = (
                    f"For {cut:g}%, write {cut / 100:g}." if cut <= 100 else "Check the cut and the column."
                )
                mend += " If the scores can be larger, give the model `probability: false`."
                yield SpecFault(("thresholds", position), message, mend)
                break


def check_probability_metrics(spec: Spec, probability_models: Collection[str]) -> Iterator[SpecFault]:
    asked = [(("headline", "metric"), spec.headline.metric, spec.headline.model)]
    for position, check in enumerate(spec.checks):
        here = ("checks", position, "metric")
        asked += [(here, check.metric, model) for model in (check.model, check.versus)]  # type: ignore[misc]
    needing = {metric.id for metric in (MULTICLASS if spec.is_multiclass else BINARY).of_kind("probability")}
    for location, metric, model in asked:
        if metric in needing and model and model not in probability_models:
            yield not_a_probability(location, metric, model)


def settle_check_classes(spec: Spec, classes: Sequence[str]) -> Iterator[SpecFault]:
    """Spell each check's class as the report does."""
    names = {value_key(name): name for name in classes}
    for position, check in enumerate(spec.checks):
        if (name := check.class_name) is None or name == EVERY:
            continue
        if value_key(name) in names:
            check.class_name = names[value_key(name)]
        else:
            yield SpecFault(
                ("checks", position, "class"), f"unknown class {quoted(name)}", choices(name, classes)
            )
