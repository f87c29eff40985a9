"""Files in which a case may have several labels: as lists, or as a column for each."""

from typing import Any

from reportgen.columns.labels.lists import split_labels
from reportgen.first_spec import vocabulary as words
from reportgen.first_spec.class_scores import groups_by_name
from reportgen.first_spec.columns import Column
from reportgen.first_spec.doubts import Answers, Setting, Settings
from reportgen.first_spec.layouts import Job, Jobs
from reportgen.spec.keys.models import CLASS_FIELD
from reportgen.spec.names import listed, natural_order, quoted


def label_columns(jobs: Jobs, answers: Answers) -> list[Column]:
    """The 0/1 columns that each have scores named for them, if there are several and the user agrees."""
    scored = [column.words for column in jobs if column.is_fractional]
    flags = [c for c in jobs if c.is_flag and len(c.texts) == 2 and not c.is_called(words.OUTPUT)]
    flags = [flag for flag in flags if any(flag.words < names for names in scored)]
    if len(flags) < 2 or not _scores_by_label(jobs, [flag.name for flag in flags]):
        return []
    question = f"{listed((flag.name for flag in flags), 5)} each have scores. Which of them are labels?"
    return answers.choose("label", question, {"all of them": flags, "only one": []})


def several_labels(labels: list[Column], jobs: Jobs, answers: Answers) -> Settings:
    """The settings for these 0/1 columns, or one column of lists. `models` is left out if there are none."""
    label, classes = Setting(CLASS_FIELD, "a column of 0 and 1 for each label"), [own.name for own in labels]
    if len(labels) == 1:
        label, classes = Setting(labels[0].name, "each case's list of labels"), _labels_in(labels[0])
    models = _scores_by_label(jobs, classes)
    for column, job in jobs.items():
        if column in labels or not column.has_label_lists or set(_labels_in(column)).isdisjoint(classes):
            continue
        question = f"Does {quoted(column.name)} hold a model's labels?"
        is_named = job in (Job.PREDICTION, Job.MODELS_CLASSES)
        if is_named or answers.choose("models", question, {"yes": True, "no": False}):
            models = {column.name: {"prediction": column.name}} | models
            classes = sorted({*classes, *_labels_in(column)}, key=natural_order)
    several = Setting("true", "a case may have several labels, or none")
    settings: Settings = {"label": label, "multi_label": several, "classes": Setting(classes)}
    return settings | ({"models": Setting(models)} if models else {})


def _labels_in(column: Column) -> list[str]:
    return sorted({name for text in column.texts for name in split_labels(text)}, key=natural_order)


def _scores_by_label(jobs: Jobs, classes: list[str]) -> dict[str, Any]:
    models = {}
    for group in groups_by_name([column for column in jobs if column.is_fractional], classes):
        if group.is_named and classes:
            columns = {own: column.name for own, column in zip(group.classes, group.columns, strict=True)}
            kind = "logits" if group.is_called(words.LOGIT) else "scores"
            models[group.stem.strip(" _.") or "model"] = {kind: columns}
    return models
