"""The models' outputs and the classes that they are about."""

from collections.abc import Iterator, Mapping

from reportgen.spec.document import Location
from reportgen.spec.faults import SpecFault, not_both, repeats, ruled_out, unknown
from reportgen.spec.keys.models import CLASS_FIELD, Model
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.names import BLANK, fold, listed, quoted, value_key

_OUTPUTS = ("score", "logit", "scores", "logits", "prediction", "recalibrate")
_ONLY_WITH = {
    "confidence": ("prediction",),
    "abstain": ("prediction",),
    "order": ("scores", "logits"),
    "fitted_on": ("recalibrate",),
}
_FOR_TWO_CLASSES = (
    "negative_class",
    "one_vs_rest",
    "costs",
    "deployment_prevalence",
    "max_fpr",
)
_FOR_ONE_LABEL = (
    "positive_class",
    "negative_class",
    "one_vs_rest",
    "ignore_labels",
    "top_k",
    "costs",
    "deployment_prevalence",
)
_ADD_POSITIVE = "Add `positive_class:` and the class that the models look for; it is never guessed."
_NO_POSITIVE: tuple[Location, ...] = (("positive_class",),)


class ClassNames:
    """Applies `class_names`, once: a name that it gives is not renamed again for merely meaning 1 or 0."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._as_spelt = {fold(name): name for name in names.values()}
        self._given = set(self._as_spelt)
        self._as_spelt |= {fold(value): name for value, name in names.items()}
        self._by_value = {value_key(value): name for value, name in names.items()}

    def of_value(self, text: str) -> str:
        return self._as_spelt.get(fold(text)) or self._by_value.get(value_key(text) or BLANK, text)

    def in_spec(self, text: str) -> str:
        """A spec may call a class by its name, or by its value in the data."""
        return text if fold(text) in self._given else self.of_value(text)


def settle_outputs(spec: Spec) -> Iterator[SpecFault]:
    yield from repeats(("class_names",), spec.class_names)
    _apply_class_names(spec)
    if not spec.models:
        mend = "Add `models: {name: column_of_scores}`."
        yield SpecFault(("models",), "there are no models", mend, (("datasets",),))
    if not (spec.datasets and all(dataset.counts for dataset in spec.datasets.values())):
        for name, model in spec.models.items():
            yield from _settle_model(spec, ("models", name), model)
    yield from check_classes(spec)


def check_classes(spec: Spec) -> Iterator[SpecFault]:
    if spec.multi_label:
        yield from _settle_multi_label(spec)
    else:
        yield from _check_multiclass(spec) if spec.is_multiclass else _check_binary(spec)
    classes = set(map(value_key, spec.named_classes))
    not_classes: dict[Location, list[str]] = {("ignore_labels",): spec.ignore_labels}
    not_classes |= {("models", name, "abstain"): model.abstain for name, model in spec.models.items()}
    for location, values in not_classes.items():
        if shared := [value for value in values if value_key(value) in classes]:
            yield SpecFault(location, f"{listed(shared)} is also named as a class", "Keep it in one place.")


def _apply_class_names(spec: Spec) -> None:
    if not spec.class_names:
        return
    name_of = ClassNames(spec.class_names).in_spec
    spec.positive_class = spec.positive_class and name_of(spec.positive_class)
    spec.negative_class = list(dict.fromkeys(map(name_of, spec.negative_class)))
    spec.classes = list(dict.fromkeys(map(name_of, spec.classes)))
    for check in spec.checks:
        check.class_name = check.class_name and name_of(check.class_name)
    for model in spec.models.values():
        model.order = list(map(name_of, model.order))
        if isinstance(columns := model.class_columns, dict):
            # Two columns that came to share a name must both stay, to be refused.
            names = list(map(name_of, columns))
            names = names if len(set(names)) == len(names) else list(columns)
            setattr(model, model.class_key, dict(zip(names, columns.values(), strict=True)))


def _settle_model(spec: Spec, here: Location, model: Model) -> Iterator[SpecFault]:
    outputs = [key for key in _OUTPUTS if getattr(model, key)]
    if len(outputs) != 1:
        message = f"a model needs exactly one of `{'`, `'.join(_OUTPUTS[:-1])}` and `{_OUTPUTS[-1]}`"
        yield SpecFault(
            here, message, "Write {score: column} for numbers, or {prediction: column} for classes."
        )
        return
    for key, partners in _ONLY_WITH.items():
        if getattr(model, key) and outputs[0] not in partners:
            yield SpecFault((*here, key), f"`{key}` goes only with `{'` or `'.join(partners)}`", "Delete it.")
    if model.recalibrate:
        yield from _check_recalibration(spec, here, model)
    elif model.prediction and (model.direction == "lower" or model.probability):
        yield SpecFault(here, "predicted classes have no `direction` or `probability`", "Delete that key.")
    elif (model.has_logits or model.confidence) and (
        model.direction == "lower" or model.probability is False
    ):
        message = f"`{'confidence' if model.confidence else outputs[0]}` gives probabilities of the classes"
        yield SpecFault(here, message, "Delete `direction` and `probability`, or write `score` or `scores`.")
    elif model.probability and model.direction == "lower":
        message = "scores with `direction: lower` are not probabilities of the positive class"
        yield SpecFault(
            (*here, "probability"), message, "Delete `probability`, or use the other class's column."
        )
    if spec.is_multiclass:
        model.confidence = None
    if model.abstain and model.confidence:
        message = "a model that abstains is judged by its answers alone, so it has no `confidence`"
        yield SpecFault(here, message, "Delete `confidence`.")
    if model.list_column:
        # If that leaves it empty, the column's cells must name their classes.
        model.order = model.order or spec.classes
    elif model.order and isinstance(model.class_columns, dict):
        yield SpecFault((*here, "order"), "these columns already name their classes", "Delete `order`.")


def _check_recalibration(spec: Spec, here: Location, model: Model) -> Iterator[SpecFault]:
    name = str(model.recalibrate)
    source = spec.models.get(name)
    yield from unknown((*here, "recalibrate"), "model", name, spec.models)
    if not spec.positive_class:
        yield SpecFault(here, "`recalibrate` is for two classes", "Delete this model.", _NO_POSITIVE)
    elif source and (source.recalibrate or not source.score_columns):
        message = f"model {quoted(name)} has no scores of its own to recalibrate"
        yield SpecFault((*here, "recalibrate"), message, "Name one that has.", (("models", name),))
    if model.direction == "lower" or model.probability is False:
        yield SpecFault(here, "`recalibrate` gives probabilities", "Delete `direction` and `probability`.")
    if not model.fitted_on:
        mend = f"Add `fitted_on:` and one of {listed(spec.datasets)}, ideally not the one that you test on."
        yield SpecFault(here, "`recalibrate` needs `fitted_on`, the dataset on which to fit it", mend)
    yield from unknown((*here, "fitted_on"), "dataset", model.fitted_on, spec.datasets)


def _settle_multi_label(spec: Spec) -> Iterator[SpecFault]:
    """Without `classes`, they are those that the models' scores name, or else those in the data."""
    yield from ruled_out(
        spec, _FOR_ONE_LABEL, "cannot go with `multi_label`", "Delete one of them.", "multi_label"
    )
    for name, model in spec.models.items():
        for key in ("score", "logit", "confidence", "abstain"):
            if getattr(model, key):
                mend = 'Write {scores: "p_{class}"}, or name a column of lists in `scores` or `prediction`.'
                yield SpecFault(("models", name), f"`{key}` cannot go with `multi_label`", mend)
    yield from _check_same_classes(spec)
    spec.classes = next(iter(_class_lists(spec).values()), [])
    written = [
        spec.label,
        *(d.label for d in spec.datasets.values()),
        *(m.prediction for m in spec.models.values()),
    ]
    patterns = [text for text in written if text and CLASS_FIELD in text]
    if patterns and not (spec.classes or any(model.pattern for model in spec.models.values())):
        message = f"nothing says which classes {quoted(patterns[0])} stands for"
        yield SpecFault(("multi_label",), message, "List them in `classes`.", (("classes",),))
    elif len(spec.classes) == 1:
        mend = "For one label, delete `multi_label` and name the `positive_class`."
        yield SpecFault(("multi_label",), f"{quoted(spec.classes[0])} is the only class", mend)


def _class_lists(spec: Spec) -> dict[Location, list[str]]:
    """Each list of classes, by its place: `classes`, and then those of the models' scores."""
    lists: dict[Location, list[str]] = {("classes",): spec.classes}
    for name, model in spec.models.items():
        if model.class_columns:
            lists["models", name, "order" if model.list_column else model.class_key] = model.scored_classes
    return {location: names for location, names in lists.items() if names}


def _check_same_classes(spec: Spec) -> Iterator[SpecFault]:
    lists = _class_lists(spec)
    everything = {value_key(name): name for names in lists.values() for name in names}
    for location, names in lists.items():
        yield from repeats(location, names, value_key)
        if lacking := everything.keys() - set(map(value_key, names)):
            message = f"this lacks {listed(everything[key] for key in sorted(lacking))}"
            mend = "`classes` and every model's scores must name the same classes."
            yield SpecFault(location, message, mend, (("classes",),))


def _check_binary(spec: Spec) -> Iterator[SpecFault]:
    why = "is for multi-class specs, which have no `positive_class`"
    mend = "Delete it. The other classes may be named in `negative_class`."
    yield from ruled_out(spec, ("classes", "top_k"), why, mend, "multi_label")
    yield from not_both(("one_vs_rest",), spec, "negative_class", "one_vs_rest")
    yield from repeats(("negative_class",), spec.negative_class, value_key)
    if not spec.positive_class or spec.classes:
        return
    positive = value_key(spec.positive_class)
    if positive in map(value_key, spec.negative_class):
        message = f"{quoted(spec.positive_class)} is also the `positive_class`"
        yield SpecFault(("negative_class",), message, "Name the other class here.")
    for location, names in _class_lists(spec).items():
        yield from repeats(location, names, value_key)
        if positive not in map(value_key, names):
            message = f"this has {listed(names)}, and lacks the positive class, {quoted(spec.positive_class)}"
            yield SpecFault(location, message, "Write the classes as the labels are written.")
        elif len(names) == 1 and spec.models[str(location[1])].logits:
            message = "a softmax needs the logits of two classes or more"
            yield SpecFault(
                location, message, "Write {logit: column} for the log-odds of the positive class."
            )


def _check_multiclass(spec: Spec) -> Iterator[SpecFault]:
    if spec.label and CLASS_FIELD in spec.label:
        message = "a column of labels for each class means that a case can have several"
        yield SpecFault(("label",), message, "Add `multi_label: true`.", (("multi_label",),))
        return
    if single := [name for name, model in spec.models.items() if model.score or model.logit]:
        message = f"model {quoted(single[0])} has one score, so the spec needs a `positive_class`"
        yield SpecFault(("models", single[0]), message, _ADD_POSITIVE, _NO_POSITIVE)
        return
    mend = "Add one, or delete this key."
    yield from ruled_out(spec, _FOR_TWO_CLASSES, "needs a `positive_class`", mend, "positive_class")
    everything = {value_key(name): name for name in spec.named_classes}
    if 0 < len(everything) < 3:
        message = (
            f"a multi-class spec needs three classes or more, and this has {listed(everything.values())}"
        )
        for location in _class_lists(spec):
            yield SpecFault(location, message, _ADD_POSITIVE, _NO_POSITIVE)
    else:
        yield from _check_same_classes(spec)
    if spec.top_k and not any(model.class_columns for model in spec.models.values()):
        yield SpecFault(
            ("top_k",), "`top_k` needs a model with `scores` or `logits`", "Delete it.", (("models",),)
        )
    elif spec.top_k and 3 <= len(everything) <= spec.top_k:
        message = f"the top {spec.top_k:,} of {len(everything):,} classes always hold the right one"
        yield SpecFault(("top_k",), message, f"Choose {len(everything) - 1:,} at most.")
