"""Finds the classes that only columns of lists name, so that a second scan can put them in order."""

from collections.abc import Iterable, Iterator, Sequence

from reportgen.columns.labels.sets import ClassSet
from reportgen.columns.reading import Reading
from reportgen.columns.scores.role import Scores
from reportgen.spec import limits
from reportgen.spec.faults import SpecFault
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.names import natural_order, quoted, value_key
from reportgen.spec.outputs import check_classes


def lacks_classes(spec: Spec) -> bool:
    """Whether the first scan could do no more than look for them."""
    is_unordered = any(model.list_column and not model.order for model in spec.models.values())
    return is_unordered or (spec.multi_label and not spec.classes)


def discover_classes(spec: Spec, readings: Sequence[Reading]) -> Iterator[SpecFault]:
    """Write into the spec each model's `order`, and with several labels to a case the `classes`."""
    scored = [(r, role) for r in readings for role in r.of_kind(Scores)]
    for name, model in spec.models.items():
        if model.list_column and not model.order:
            seen = (own for r, role in scored if role.slot.key == name for own in r.seen(role))
            model.order = _in_order(own.classes for own in seen)
            if not model.order:
                message = f"nothing says which class each item of {quoted(model.list_column)} is for"
                mend = 'For a column of lists, add `order: [class, ...]`. A pattern is written "p_{class}".'
                yield SpecFault(("models", name), message, mend)
                return
    if spec.multi_label and not spec.named_classes:
        spec.classes = _in_order(
            own for r in readings for role in r.of_kind(ClassSet) for own in r.seen(role)
        )
        if set(map(value_key, spec.classes)) <= {"0", "1"}:
            yield SpecFault(
                ("label",), "the labels do not say what the classes are", "List them in `classes`."
            )
            return
    if len(set(spec.named_classes)) > limits.CLASSES:
        message = f"the lists name more than the limit of {limits.CLASSES:,} classes"
        yield SpecFault(("label",), message, "Check that they are the right columns.")
        return
    yield from check_classes(spec)


def _in_order(found: Iterable[set[str]]) -> list[str]:
    """One spelling of each."""
    names = sorted(set().union(*found) - {""}, key=natural_order)
    return list({value_key(name): name for name in names}.values())
