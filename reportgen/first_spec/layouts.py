"""The known layouts: the job that a column's name gives it, if its values are of the right kind."""

from enum import Enum, auto

import numpy as np

from reportgen.first_spec import vocabulary as words
from reportgen.first_spec.columns import SampledColumn
from reportgen.first_spec.row_tests import is_confidence


class Job(Enum):
    # Columns of classes.
    TRUTH = auto()
    LABEL = auto()
    OUTCOME = auto()
    PREDICTION = auto()
    MODELS_CLASSES = auto()
    UNNAMED_CLASSES = auto()
    # Columns of numbers.
    CONFIDENCE = auto()
    PROBABILITY = auto()
    LOGIT = auto()
    MARGIN = auto()
    SCORE = auto()
    UNNAMED_SHARE = auto()
    UNNAMED_NUMBER = auto()
    OTHER = auto()


Jobs = dict[SampledColumn, Job]

# The first row that fits decides: the kind of values, and words of which the name has one (or any name).
_BY_NAME: tuple[tuple[str, frozenset[str] | None, Job], ...] = (
    ("any", words.BY_PRODUCT, Job.OTHER),
    ("probability", words.CONFIDENCE, Job.CONFIDENCE),
    ("probability", words.TRUTH, Job.UNNAMED_SHARE),
    ("probability", words.OUTPUT | words.RIVAL, Job.PROBABILITY),
    ("signed", words.LOGIT, Job.LOGIT),
    ("signed", words.MARGIN, Job.MARGIN),
    ("fractional", words.OUTPUT, Job.SCORE),
    ("graded", words.SCORE, Job.SCORE),
    ("classes", words.PREDICTION, Job.PREDICTION),
    ("classes", words.ATTRIBUTE | words.PROBABILITY | words.SCORE, Job.OTHER),
    ("classes", words.TRUTH, Job.TRUTH),
    ("classes", words.MODEL | words.RIVAL, Job.MODELS_CLASSES),
    ("classes", words.LABEL, Job.LABEL),
    ("lists", words.TAGS, Job.LABEL),
    ("classes", words.OUTCOME, Job.OUTCOME),
    ("any", words.IDENTIFIER | words.SUBJECT | words.PERSONAL | words.TUNING | words.TIME, Job.OTHER),
    ("probability", None, Job.UNNAMED_SHARE),
    ("classes", None, Job.UNNAMED_CLASSES),
    ("graded", None, Job.UNNAMED_NUMBER),
    ("fractional", None, Job.UNNAMED_NUMBER),
)

# Tools whose names for a prediction and its confidence would mislead: PyCaret 3, then PyCaret 2 and
# Hugging Face's pipelines.
_PREDICTION_AND_CONFIDENCE = (("prediction label", "prediction score"), ("label", "score"))


def jobs_of(columns: list[SampledColumn]) -> Jobs:
    """Each column's job. Columns that score each class are found later, once the classes are known."""
    jobs = {column: _job_by_name(column) for column in columns}
    by_name = {" ".join(column.words): column for column in columns}
    for names in _PREDICTION_AND_CONFIDENCE:
        calls, confidence = map(by_name.get, names)
        is_alone = all(column is calls for column, job in jobs.items() if job is Job.PREDICTION)
        if calls and confidence and is_alone and calls.is_categorical and is_confidence(confidence, calls):
            jobs |= {calls: Job.PREDICTION, confidence: Job.CONFIDENCE}
    return jobs


def having(jobs: Jobs, *wanted: Job) -> list[SampledColumn]:
    """The columns with any of these jobs, in the file's order."""
    return [column for column, job in jobs.items() if job in wanted]


def _job_by_name(column: SampledColumn) -> Job:
    numbers = column.numbers
    varies = len(column.texts) > 1
    kinds = {
        "any": True,
        "classes": column.is_categorical or column.label_lists is not None,
        "lists": column.label_lists is not None,
        "probability": varies and column.is_probability,
        "fractional": varies and column.is_fractional,
        "signed": varies and column.is_fractional and numbers is not None and np.nanmin(numbers) < 0,
        "graded": numbers is not None and len(column.texts) > 2 and not column.is_serial,
    }
    for kind, names, job in _BY_NAME:
        if kinds[kind] and (names is None or column.is_called(names)):
            return job
    return Job.OTHER
