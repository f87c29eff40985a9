"""The known layouts: the job that a column's name gives it, if its values are of the right kind."""

from enum import Enum, auto

from reportgen.first_spec import vocabulary as words
from reportgen.first_spec.columns import Column
from reportgen.first_spec.row_tests import is_confidence
from reportgen.spec.names import value_key


class Job(Enum):
    # How the rows came about.
    SPLIT = auto()
    FOLD = auto()
    REPEAT = auto()
    AMOUNT = auto()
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


Jobs = dict[Column, Job]

# The first row that fits decides: the kind of column, and words of which the name has one (or any name).
_BY_NAME: tuple[tuple[str, frozenset[str] | None, Job], ...] = (
    ("amounts", words.WEIGHT | words.FREQUENCY, Job.AMOUNT),
    ("roles", None, Job.SPLIT),
    ("named folds", None, Job.FOLD),
    ("named repeats", None, Job.REPEAT),
    ("repeats", words.REPEAT, Job.REPEAT),
    ("parts", words.FOLD, Job.FOLD),
    ("many parts", None, Job.FOLD),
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


def jobs_of(columns: list[Column]) -> Jobs:
    """Each column's job. Columns that score each class are found later, once the classes are known."""
    jobs = {column: _job_by_name(column) for column in columns}
    by_name = {" ".join(words.words_of(column.name)): column for column in columns}
    # PyCaret and Hugging Face's pipelines call a prediction and its confidence a label and a score.
    for name, calls in by_name.items():
        confidence = by_name.get(name.removesuffix("label") + "score") if name.endswith("label") else None
        is_alone = all(column is calls for column in having(jobs, Job.PREDICTION))
        if (
            confidence
            and is_alone
            and not calls.is_called(words.TRUTH)
            and calls.is_categorical
            and is_confidence(confidence, calls)
        ):
            jobs |= {calls: Job.PREDICTION, confidence: Job.CONFIDENCE}
    return jobs


def having(jobs: Jobs, *wanted: Job) -> list[Column]:
    """The columns with any of these jobs, in the file's order."""
    return [column for column, job in jobs.items() if job in wanted]


def roles_in(column: Column) -> dict[str, str]:
    """The role of each value that names one, if the column splits the rows as `split` or `is_train` do."""
    *start, last = words.words_of(column.name) or [""]
    if column.is_flag and last in words.ROLES and (start in (["is"], ["in"]) or column.words == {"train"}):
        role, other = words.ROLES[last], "test" if words.ROLES[last] == "train" else "train"
        return {text: role if value_key(text) == "1" else other for text in column.texts}
    parts = {text: words.words_of(text) for text in column.texts}
    roles = {
        t: words.ROLES[w] for t, own in parts.items() for w in [*own[::-1], "".join(own)] if w in words.ROLES
    }
    is_clear = len(set(roles.values())) > 1 and (len(roles) == len(parts) or "train" in roles.values())
    return roles if is_clear or column.is_called(words.SPLIT) else {}


def _job_by_name(column: Column) -> Job:
    varies, is_number = len(column.texts) > 1, column.numbers is not None
    is_signed = column.numbers is not None and (column.numbers < 0).any()
    is_free = not column.is_called(words.OUTPUT | words.TRUTH | words.LABEL)
    has_parts = varies and is_free and not (column.is_fractional or column.is_date)
    is_only_amount = column.words <= words.WEIGHT | words.FREQUENCY | words.SAMPLING | {"row", "rows", "star"}
    kinds = {
        "any": True,
        "amounts": varies and is_number and is_only_amount and not (is_signed or column.is_serial),
        "roles": is_free and column.is_categorical and roles_in(column),
        "named folds": has_parts
        and column.is_written(r"(fold|resample|bootstrap|slice|split)[ _]?\d+(\.rep\d+)?"),
        "named repeats": has_parts and column.is_written(r"rep(eat)?[ _]?\d+"),
        "repeats": has_parts and column.words <= words.REPEAT | words.IDENTIFIER | {"cv"},
        "parts": has_parts,
        "many parts": has_parts and column.words == {"split"} and len(column.texts) > 2,
        "classes": column.is_categorical or column.has_label_lists,
        "lists": column.has_label_lists,
        "probability": varies and column.is_probability,
        "fractional": varies and column.is_fractional,
        "signed": varies and column.is_fractional and is_signed,
        "graded": is_number and len(column.texts) > 2 and not column.is_serial,
    }
    fitting = (job for kind, names, job in _BY_NAME if kinds[kind] and (not names or column.is_called(names)))
    return next(fitting, Job.OTHER)
