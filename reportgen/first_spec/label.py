"""Which column holds the actual classes, and which of its values are no classes."""

import numpy as np

from reportgen.first_spec import vocabulary as words
from reportgen.first_spec.class_scores import find_class_scores
from reportgen.first_spec.columns import SampledColumn, determines
from reportgen.first_spec.doubts import Answers
from reportgen.first_spec.layouts import Job, Jobs, having
from reportgen.first_spec.row_tests import BEYOND_CHANCE, leads
from reportgen.spec.names import listed, quoted
from reportgen.stats.arrays import FloatArray

_HEADER_ROWS = 3
_QUESTION = "Which column holds the actual classes?"


def choose_label(jobs: Jobs, answers: Answers) -> SampledColumn | None:
    """The one column that is named as the label, or whose classes the outputs are about. Otherwise asks."""

    def varied(*wanted: Job) -> list[SampledColumn]:
        return [column for column in having(jobs, *wanted) if len(column.texts) > 1]

    named = varied(Job.TRUTH) or varied(Job.LABEL)
    likely = named or varied(Job.OUTCOME, Job.UNNAMED_CLASSES)
    # Spark's indexedLabel, or label_text, is the label over again.
    likely += [c for c in varied(Job.LABEL, Job.UNNAMED_CLASSES) if named and _is_recoding(c, named[0])]
    likely = [column for column in likely if _shares_classes(column, jobs)] or likely
    if not named and len(likely) > 1:
        # A feature can follow the scores more closely than the label does, so the closest does not win.
        predicted = [column for column in likely if _is_predicted(column, jobs)]
        outcomes = [column for column in likely if jobs[column] is Job.OUTCOME]
        likely = [c for c in predicted if c in outcomes or not outcomes] or likely
    if likely and all(_is_recoding(column, likely[0]) for column in likely):
        if not _may_be_a_prediction(likely[0], jobs):
            return likely[0]
        question = f"{quoted(likely[0].name)} is just what the model predicts. {_QUESTION}"
        question += " If they are in another file, add it with `join`."
    else:
        question = _QUESTION
    others = [c for c in varied(*Job) if c.is_categorical and not c.is_called(words.OUTPUT)]
    options = {quoted(column.name): column for column in (likely if len(likely) > 1 else likely + others)}
    return answers.choose("label", question, options) if options else None


def _is_recoding(column: SampledColumn, other: SampledColumn) -> bool:
    return len(column.texts) == len(other.texts) and determines([column], other)


def _shares_classes(label: SampledColumn, jobs: Jobs) -> bool:
    """Whether some model's output is written in this column's classes, or named for them."""
    if any(set(column.keys) == set(label.keys) for column in having(jobs, Job.PREDICTION)):
        return True
    return any(group.classes for group in find_class_scores(list(jobs), label.texts))


def _is_predicted(label: SampledColumn, jobs: Jobs) -> bool:
    signals: list[FloatArray] = [1.0 * (column.codes == 0) for column in having(jobs, Job.PREDICTION)]
    outputs = having(jobs, Job.PROBABILITY, Job.LOGIT, Job.MARGIN, Job.SCORE)
    signals += [column.numbers for column in outputs[:2] if column.numbers is not None]
    signals += [group.scores[:, -1] for group in find_class_scores(list(jobs), label.texts)]
    # Every column that could be the label is a look.
    return any(np.abs(leads(signal, label)).max() > BEYOND_CHANCE + 1 for signal in signals)


def _may_be_a_prediction(label: SampledColumn, jobs: Jobs) -> bool:
    """LIBSVM calls its predictions `labels`. A perfect model looks the same, so only the user can tell."""
    if jobs[label] is Job.TRUTH or label.is_called(words.LABEL - {"label", "labels"}):
        return False
    if having(jobs, Job.PREDICTION):
        return False
    winners = [group.scores.argmax(axis=1) for group in find_class_scores(list(jobs), label.texts)]
    shares = having(jobs, Job.PROBABILITY, Job.UNNAMED_SHARE)
    winners += [column.numbers > 0.5 for column in shares if column.numbers is not None]
    pairs = (np.unique([winner, label.codes], axis=1) for winner in winners)
    return any(len(own) == len(set(own)) == len(label.texts) for own, _ in pairs)


def labels_to_ignore(label: SampledColumn, jobs: Jobs, answers: Answers) -> list[str]:
    """Values that stand for no label, such as -100, and those of further header rows, as Orange writes."""
    ignored = _header_rows(label, answers)
    suspects = [text for text, key in zip(label.texts, label.keys, strict=True) if key in words.UNLABELLED]
    if len(label.texts) - len(suspects) - len(ignored) < 2:
        return ignored
    if any(group.scores.shape[1] == len(label.texts) for group in find_class_scores(list(jobs), label.texts)):
        return ignored
    predictions = having(jobs, Job.PREDICTION, Job.MODELS_CLASSES)
    for text in suspects:
        follows_a_class = text.isdigit() and str(int(text) - 1) in label.keys
        if follows_a_class or any(column.holds([text]).any() for column in predictions):
            continue
        # -1, 0 and 1 may be three classes, unless one probability says that there are two.
        is_doubtful = text == "-1" and not any(column.is_probability for column in jobs)
        question = f"What does the label {quoted(text)} mean?"
        if not is_doubtful or answers.choose("ignore_labels", question, {"no label": True, "a class": False}):
            ignored.append(text)
    return ignored


def _header_rows(label: SampledColumn, answers: Answers) -> list[str]:
    later = np.bincount(label.codes[_HEADER_ROWS:] + 1, minlength=len(label.texts) + 1)[1:]
    only_on_top = [text for text, count in zip(label.texts, later, strict=True) if not count]
    # Where other classes are rare too, or there are few rows, it means nothing.
    if not only_on_top or (later == 1).any() or later.sum() < 20 or np.count_nonzero(later) < 2:
        return []
    question = f"Only the first rows have the label {listed(only_on_top)}. What are they?"
    return answers.choose("ignore_labels", question, {"further header rows": only_on_top, "cases": []})
