"""Finds the columns that a pattern such as p_{class} stands for."""

import re
from collections.abc import Collection, Iterator, Sequence

from reportgen.columns.reading import header_and_free_columns
from reportgen.problems import InputError
from reportgen.spec import limits
from reportgen.spec.faults import SpecFault
from reportgen.spec.keys.models import CLASS_FIELD, Model
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.load import LoadedSpec
from reportgen.spec.names import fold, listed, quoted, tidy, value_key
from reportgen.spec.outputs import ClassNames, check_classes
from reportgen.workers import Workers


def settle_patterns(loaded: LoadedSpec, workers: Workers) -> list[str]:
    """Write out each pattern as a mapping, and give the models whose classes only the header names."""
    spec = loaded.spec
    patterns = {name: model.pattern for name, model in spec.models.items() if model.pattern}
    if not patterns:
        return []
    header, free = header_and_free_columns(loaded, workers)
    faults: list[SpecFault] = []
    guessed = [name for name in patterns if not (spec.models[name].order or spec.classes)]
    for name, pattern in patterns.items():
        # p_{class} leaves to p_new_{class} the columns that match both.
        narrower = [other for other in patterns.values() if len(other) > len(pattern)]
        own = [column for column in free if not any(_class_in(column, other) for other in narrower)]
        faults += _write_out(spec, name, pattern, own, header)
    if faults := faults or list(check_classes(spec)):
        raise InputError(loaded.problem(*fault[:3]) for fault in faults)
    return guessed


def _class_in(column: str, pattern: str) -> str | None:
    before, after = map(re.escape, tidy(pattern).split(CLASS_FIELD))
    match = re.fullmatch(f"{before}(.+){after}", tidy(column), re.IGNORECASE | re.DOTALL)
    return tidy(match[1]) if match else None


def _write_out(
    spec: Spec, name: str, pattern: str, free: Sequence[str], header: Sequence[str]
) -> Iterator[SpecFault]:
    model = spec.models[name]
    here, name_of = ("models", name, model.class_key), ClassNames(spec.class_names).in_spec
    found = {column: name_of(own) for column in free if (own := _class_in(column, pattern))}
    if stated := model.order or spec.classes:
        keys = set(map(value_key, stated))
        found = {column: own for column, own in found.items() if value_key(own) in keys}
    columns = {value_key(own): column for column, own in found.items()}
    if not found:
        yield SpecFault(
            here, f"no column matches {quoted(pattern)}", f"The columns are {listed(header, 20)}."
        )
    elif len(columns) > limits.CLASSES:
        message = f"{quoted(pattern)} matches more than the limit of {limits.CLASSES:,} classes"
        yield SpecFault(here, message, "Check the pattern.")
    elif doubles := [
        column for column, own in found.items() if fold(columns[value_key(own)]) != fold(column)
    ]:
        other = columns[value_key(found[doubles[0]])]
        yield SpecFault(
            here, f"{listed([doubles[0], other])} are for the same class", "Write {class: column, ...}."
        )
    # A class without a column gets the name that it should have, for the message about absent columns.
    mapping = {
        own: columns.get(value_key(own), pattern.replace(CLASS_FIELD, own))
        for own in stated or found.values()
    }
    setattr(model, model.class_key, mapping)
    model.order = []


def check_guessed_classes(name: str, model: Model, labels: Collection[str]) -> Iterator[SpecFault]:
    """A column such as z_max matches z_{class} too. `labels` are the keys of those in the data."""
    assert isinstance(model.class_columns, dict)
    strays = [column for own, column in model.class_columns.items() if value_key(own) not in labels]
    if strays and labels and not all(own.isdigit() for own in model.class_columns):
        message = f"the pattern also matches {listed(strays)}, though no label has such a class"
        mend = "Say which classes it stands for: give the model `order: [class, ...]`."
        yield SpecFault(("models", name, model.class_key), message, mend)
