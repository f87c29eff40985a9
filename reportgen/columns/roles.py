"""What each of a dataset's columns is for."""

from dataclasses import dataclass

from reportgen.read.partitions import Request
from reportgen.spec.document import Location
from reportgen.spec.load import LoadedSpec
from reportgen.spec.models import CrossValidation, Model, Slicing, Spec, Time
from reportgen.spec.names import value_key
from reportgen.spec.outputs import ClassNames


@dataclass(frozen=True)
class Roles:
    """What a worker needs of the spec to scan one dataset. Columns are as the spec spells them."""

    label: str
    models: dict[str, Model]
    weight: str | None
    cluster: str | None
    slices: dict[str, Slicing]
    # Only the headline's dataset is followed over time, and only it must have folds.
    time: Time | None
    cross_validation: CrossValidation | None
    is_headline: bool
    missing: str
    class_names: ClassNames
    # As keys. Named classes are classes even if they look like markers of a missing value.
    named_classes: frozenset[str]
    positive_class: str | None
    ignored_labels: frozenset[str]
    flags_score_on_cut: bool

    @property
    def scores(self) -> dict[str, list[str]]:
        """By model, the column of each score that it gives a row."""
        return {
            name: model.score_columns * (len(model.order) if model.list_column else 1)
            for name, model in self.models.items()
            if model.score_columns
        }

    @property
    def predictions(self) -> dict[str, str]:
        return {name: model.prediction for name, model in self.models.items() if model.prediction}


def roles_in(spec: Spec, name: str) -> Roles:
    dataset = spec.datasets[name]
    label = dataset.label or spec.label
    assert label
    is_headline = name == spec.headline.dataset
    return Roles(
        label=label,
        models={model: declared for model, declared in spec.models.items() if not declared.pattern},
        weight=dataset.weight or spec.weight,
        cluster=dataset.cluster or spec.cluster,
        slices=spec.slice_columns,
        time=spec.time if is_headline and spec.time and spec.time.column else None,
        cross_validation=spec.cross_validation,
        is_headline=is_headline,
        missing=spec.missing,
        class_names=ClassNames(spec.class_names),
        named_classes=frozenset(map(value_key, spec.named_classes)),
        positive_class=spec.positive_class and value_key(spec.positive_class),
        ignored_labels=frozenset(map(value_key, spec.ignore_labels)),
        flags_score_on_cut=spec.at_threshold == "positive",
    )


def request_for(loaded: LoadedSpec, name: str, roles: Roles) -> Request:
    dataset, models = loaded.spec.datasets[name], roles.models.values()
    folds = roles.cross_validation.model_dump(exclude_none=True) if roles.cross_validation else {}
    time = roles.time.column if roles.time else None
    plain_slices = [column for column, slicing in roles.slices.items() if not slicing.bands]
    banded = [column for column, slicing in roles.slices.items() if slicing.bands]
    scores = [column for model in models if not model.list_column for column in model.score_columns]
    pending_label = roles.label if roles.missing == "pending" else None
    return Request(
        categories=_distinct(roles.label, *roles.predictions.values(), *plain_slices),
        identifiers=_distinct(roles.cluster, time, *folds.values(), *dataset.where),
        numbers=_distinct(*scores, roles.weight, *banded),
        lists=_distinct(*(model.list_column for model in models)),
        optional=tuple(
            column
            for column in _distinct(pending_label, *([] if roles.is_headline else folds.values()))
            if column
            not in (roles.cluster, roles.weight, dataset.key, time, *scores, *roles.slices, *dataset.where)
            and column not in roles.predictions.values()
        ),
        where={column: frozenset(map(value_key, values)) for column, values in dataset.where.items()},
        pending_label=pending_label,
        named_at={
            column: loaded.document.cite(place) for column, place in _places(loaded.spec, name, roles).items()
        },
        key=dataset.key,
        expects_missing=roles.missing == "drop",
        encoding=dataset.encoding,
        sheet=dataset.sheet,
        decimal=dataset.decimal,
    )


def _distinct(*columns: str | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, columns)))


def _places(spec: Spec, name: str, roles: Roles) -> dict[str, Location]:
    """Where the spec names each column."""
    dataset = spec.datasets[name]
    places: dict[str, Location] = {column: ("datasets", name, "where", column) for column in dataset.where}
    places |= {slicing.column: ("slices", i) for i, crossed in enumerate(spec.slices) for slicing in crossed}
    if roles.cross_validation:
        places |= {column: ("cross_validation", key) for key, column in roles.cross_validation if column}
    if roles.time and roles.time.column:
        places[roles.time.column] = ("time", "column")
    for model, declared in roles.models.items():
        places |= dict.fromkeys(_distinct(declared.prediction, *declared.score_columns), ("models", model))
    named = {"key": dataset.key, "cluster": roles.cluster, "weight": roles.weight, "label": roles.label}
    for key, column in named.items():
        if column:
            places[column] = ("datasets", name, key) if getattr(dataset, key) else (key,)
    return places
