"""What can be said about the data of a faulty spec, so that one run tells every problem."""

from reportgen.columns.labels.classes import ClassResolver
from reportgen.columns.labels.discovery import lacks_classes
from reportgen.columns.reading import readings_of
from reportgen.problems import Problem
from reportgen.spec.load import Draft
from reportgen.workers import Workers

# With a fault under one of these keys, problems in the headers or the rows might only echo it.
_NEEDED_FOR_HEADERS = {
    "datasets",
    "label",
    "slices",
    "time",
    "cross_validation",
    "headline",
    "multi_label",
    "features",
}
_NEEDED_FOR_ROWS = {
    "models",
    "positive_class",
    "negative_class",
    "one_vs_rest",
    "classes",
    "missing",
    "class_names",
    "ignore_labels",
    "as_of",
}
# More would keep the user waiting to hear of a slip in the spec.
_MOST_ROWS = 1_000_000


def problems_in_data(draft: Draft) -> list[Problem]:
    loaded, faulty_keys = draft.loaded, draft.faulty_keys
    if faulty_keys & _NEEDED_FOR_HEADERS:
        return []
    if any(model.pattern for model in loaded.spec.models.values()):
        return []
    readings = readings_of(loaded, Workers())
    rows = sum(reading.open() for reading in readings)
    in_spec = []
    if (
        rows <= _MOST_ROWS
        and all(reading.is_at_hand for reading in readings)
        and not faulty_keys & _NEEDED_FOR_ROWS
        and not lacks_classes(loaded.spec)
    ):
        for reading in readings:
            reading.split()
            reading.scan()
            reading.close()
        resolver = ClassResolver(loaded.spec, readings)
        resolver.resolve()
        in_spec = [loaded.problem(*fault[:3]) for fault in resolver.faults]
    return list(dict.fromkeys([*in_spec, *(problem for reading in readings for problem in reading.problems)]))
