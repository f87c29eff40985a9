"""Which columns are models' outputs. A model counts once, however many ways the file restates it."""

from dataclasses import dataclass

from reportgen.first_spec import vocabulary as words
from reportgen.first_spec.class_models import are_rivals, from_class_scores, without_raw_twins
from reportgen.first_spec.class_scores import find_class_scores
from reportgen.first_spec.columns import SampledColumn
from reportgen.first_spec.doubts import Answers
from reportgen.first_spec.model_output import Output
from reportgen.first_spec.predicted_classes import (
    agrees,
    confidence_of,
    follows_from,
    from_confidence,
    from_prediction,
    in_labels_spelling,
    is_prediction,
    unnamed_predictions,
)
from reportgen.first_spec.single_scores import find_single_scores
from reportgen.spec import limits


@dataclass
class Outputs:
    # The last is the headline.
    models: list[Output]
    # Predicted classes that are spelt otherwise than the labels.
    class_names: dict[str, str]
    # Columns that might be models, and were left out.
    passed_over: list[SampledColumn]


def find_outputs(columns: list[SampledColumn], label: SampledColumn, answers: Answers) -> Outputs:
    by_products = words.BY_PRODUCT - set(words.words_of(" ".join([label.name, *label.texts])))
    free = [column for column in columns if not column.is_called(by_products) and not column.is_date]
    groups = [g for g in find_class_scores(free, label.texts) if not are_rivals(g, label, answers)]
    free = [column for column in free if not any(column in group.columns for group in groups)]
    models = [from_class_scores(group, label, answers) for group in without_raw_twins(groups)]

    class_names: dict[str, str] = {}
    named = [column for column in free if is_prediction(column, label, free)]
    hard = []
    for column in named:
        calls = in_labels_spelling(column, label, class_names, answers)
        free.remove(column)
        if source := next((model for model in models if follows_from(calls, model)), None):
            source.calls = calls
        elif confidence := confidence_of(calls, free, label, answers):
            free.remove(confidence)
            models.append(from_confidence(calls, confidence, label))
        else:
            hard.append(calls)

    passed_over = [column for column in free if column.is_probability and column.is_called(words.OUTPUT)]
    if len(label.texts) == 2 or not (models or hard):
        scores, passed_over = find_single_scores(free, label, models, bool(hard), answers)
        models += scores
    for calls in list(hard):
        if source := next((model for model in models if follows_from(calls, model)), None):
            source.calls = calls
            hard.remove(calls)
    if not models and not hard:
        hard = unnamed_predictions(free, label, answers)
    else:
        passed_over += [
            c for c in free if c.is_flag and agrees(c, label) and not any(c in m.columns for m in models)
        ]

    places = {column.name: place for place, column in enumerate(columns)}
    models.sort(key=lambda model: (model.is_sure, places[model.columns[0].name]))
    models = [*(from_prediction(calls, label, answers) for calls in hard), *models]
    passed_over += [model.columns[0] for model in models[: -limits.MODELS]]
    return Outputs(models[-limits.MODELS :], class_names, passed_over)
