"""Which column holds the actual classes, and which of its values are no classes."""

from collections import Counter

from reportgen.first_spec import vocabulary as words
from reportgen.first_spec.class_scores import find_class_scores
from reportgen.first_spec.columns import Column, determines
from reportgen.first_spec.doubts import Answers
from reportgen.first_spec.layouts import Job, Jobs, having
from reportgen.first_spec.row_tests import BEYOND_CHANCE, leads
from reportgen.spec.names import listed, quoted, value_key
from reportgen.stats.arrays import FloatArray

_HEADER_ROWS = 3


def choose_label(jobs: Jobs, answers: Answers) -> Column | None:
    """The one column that is named as the label, or whose classes the outputs are about. Otherwise asks."""
    design = having(jobs, Job.SPLIT, Job.FOLD, Job.REPEAT, Job.AMOUNT)
    varied = {column: job for column, job in jobs.items() if len(column.texts) > 1 and column not in design}
    named = having(varied, Job.TRUTH) or having(varied, Job.LABEL)
    likely = named or having(varied, Job.OUTCOME, Job.UNNAMED_CLASSES)
    # Spark's indexedLabel, or label_text, is the label over again.
    copies = [
        c for c in having(varied, Job.LABEL, Job.UNNAMED_CLASSES) if named and _is_recoding(c, named[0])
    ]
    likely = [column for column in likely + copies if _shares_classes(column, jobs)] or likely
    # The rows only confirm a name, since a feature can follow the scores more closely than the label does.
    likely = [c for c in likely if jobs[c] is Job.OUTCOME and _is_predicted(c, jobs)] or likely
    question = "Which column holds the actual classes?"
    if likely and all(_is_recoding(column, likely[0]) for column in likely):
        if not _may_be_a_prediction(likely[0], jobs):
            return likely[0]
        question = f"{quoted(likely[0].name)} is just what the model predicts. {question}"
        question += " If they are in another file, add it with `join`."
    others = [column for column in varied if column.is_categorical and not column.is_called(words.OUTPUT)]
    options = {quoted(column.name): column for column in (likely if len(likely) > 1 else likely + others)}
    return answers.choose("label", question, options) if options else None


def _is_recoding(column: Column, other: Column) -> bool:
    return len(column.texts) == len(other.texts) and determines([column], other)


def _shares_classes(label: Column, jobs: Jobs) -> bool:
    """Whether some model's output is written in this column's classes, or named for them."""
    is_predicted = any(column.keys == label.keys for column in having(jobs, Job.PREDICTION))
    return is_predicted or any(group.is_named for group in find_class_scores(jobs, label.texts))


def _is_predicted(label: Column, jobs: Jobs) -> bool:
    signals: list[FloatArray] = [1.0 * c.holds(c.texts[:1]) for c in having(jobs, Job.PREDICTION)]
    outputs = having(jobs, Job.PROBABILITY, Job.LOGIT, Job.MARGIN, Job.SCORE)
    signals += [column.numbers for column in outputs[:2] if column.numbers is not None]
    signals += [group.scores[:, -1] for group in find_class_scores(jobs, label.texts)]
    # Every column that could be the label is a look.
    return any(leads(signal, label).abs().max() > BEYOND_CHANCE + 1 for signal in signals)


def _may_be_a_prediction(label: Column, jobs: Jobs) -> bool:
    """LIBSVM calls its predictions `labels`. A perfect model looks the same, so only the user can tell."""
    is_sure = jobs[label] is Job.TRUTH or label.is_called(words.LABEL - {"label", "labels"})
    if is_sure or having(jobs, Job.PREDICTION):
        return False
    winners = [group.scores.argmax(axis=1) for group in find_class_scores(jobs, label.texts)]
    shares = having(jobs, Job.PROBABILITY, Job.UNNAMED_SHARE)
    winners += [column.numbers > 0.5 for column in shares if column.numbers is not None]
    return any(_is_recoding(Column("", winner.astype(str)), label) for winner in winners)


def labels_to_ignore(label: Column, jobs: Jobs, answers: Answers) -> list[str]:
    """Values that stand for no label, such as -100, and those of further header rows, as Orange writes."""
    ignored = _header_rows(label, answers)
    suspects = [text for text in label.texts if value_key(text) in words.UNLABELLED]
    if not suspects or len(label.texts) - len(suspects) - len(ignored) < 2:
        return ignored
    if any(group.scores.shape[1] == len(label.texts) for group in find_class_scores(jobs, label.texts)):
        return ignored
    predictions = having(jobs, Job.PREDICTION, Job.MODELS_CLASSES)
    for text in suspects:
        follows_a_class = text.isdigit() and str(int(text) - 1) in label.keys
        if follows_a_class or any(value_key(text) in column.keys for column in predictions):
            continue
        # -1, 0 and 1 may be three classes, unless one probability says that there are two.
        is_doubtful = text == "-1" and not any(column.is_probability for column in jobs)
        question = f"What does the label {quoted(text)} mean?"
        if not is_doubtful or answers.choose("ignore_labels", question, {"no label": True, "a class": False}):
            ignored.append(text)
    return ignored


def _header_rows(label: Column, answers: Answers) -> list[str]:
    later = Counter(filter(None, label.cells[_HEADER_ROWS:]))
    only_on_top = [text for text in label.texts if text not in later]
    # Where other classes are rare too, or there are few rows, it means nothing.
    if not only_on_top or 1 in later.values() or later.total() < 20 or len(later) < 2:
        return []
    question = f"Only the first rows have the label {listed(only_on_top)}. What are they?"
    return answers.choose("ignore_labels", question, {"further header rows": only_on_top, "cases": []})
