"""Files in which a case may have several labels: as lists, or as a column for each."""

from typing import Any

from reportgen.first_spec import vocabulary as words
from reportgen.first_spec.class_scores import ClassScores, named_for
from reportgen.first_spec.columns import SampledColumn
from reportgen.first_spec.doubts import Answers, Setting, Settings
from reportgen.first_spec.layouts import Job, Jobs
from reportgen.spec.keys.models import CLASS_FIELD
from reportgen.spec.names import listed, natural_order, quoted


def label_columns(jobs: Jobs, answers: Answers) -> Settings | None:
    """The settings, if several 0/1 columns each have scores that are named for them, and the user agrees."""
    scored = [set(column.words) for column in jobs if column.is_fractional]
    flags = [c for c in jobs if c.is_flag and len(c.texts) == 2 and not c.is_called(words.OUTPUT)]
    classes = [flag.name for flag in flags if any(set(flag.words) < names for names in scored)]
    models = _scores_by_label(jobs, classes) if len(classes) > 1 else {}
    question = f"{listed(classes, 5)} each have scores. Which of them are labels?"
    options = {"all of them": True, "only one": False}
    if len(models) > 0 and answers.choose("label", question, options):
        return _settings(Setting(CLASS_FIELD, "a column of 0 and 1 for each label"), classes, models)
    return None


def label_lists(label: SampledColumn, jobs: Jobs, answers: Answers) -> Settings:
    """The settings for a column of lists of labels. They have no `models` if nothing looks like one."""
    classes = _labels_in(label)
    models = _scores_by_label(jobs, classes)
    for column, job in jobs.items():
        if column is label or not set(_labels_in(column)) & set(classes):
            continue
        question = f"Does {quoted(column.name)} hold a model's labels?"
        is_named = job in (Job.PREDICTION, Job.MODELS_CLASSES)
        if is_named or answers.choose("models", question, {"yes": True, "no": False}):
            models = {column.name: {"prediction": column.name}} | models
            classes = sorted({*classes, *_labels_in(column)}, key=natural_order)
    return _settings(Setting(label.name, "each case's list of labels"), classes, models)


def _labels_in(column: SampledColumn) -> list[str]:
    lists = column.label_lists or {}
    return sorted({name for text in column.texts for name in lists.get(text, ())}, key=natural_order)


def _scores_by_label(jobs: Jobs, classes: list[str]) -> dict[str, Any]:
    groups = named_for([column for column in jobs if column.is_fractional], classes) if classes else ()
    return {group.stem.strip(" _.") or "model": _keys(group) for group in groups}


def _keys(group: ClassScores) -> dict[str, Any]:
    columns = dict(zip(group.classes or (), (column.name for column in group.columns), strict=True))
    return {"logits" if group.is_called(words.LOGIT) else "scores": columns}


def _settings(label: Setting, classes: list[str], models: dict[str, Any]) -> Settings:
    several = Setting("true", "a case may have several labels, or none")
    settings: Settings = {"label": label, "multi_label": several, "classes": Setting(classes)}
    return settings | ({"models": Setting(models)} if models else {})
