"""From a file's columns to the settings of its spec, one decision after another."""

from typing import Any

import numpy as np

from reportgen.first_spec.breakdowns import propose_time, suggest_features, suggest_slices
from reportgen.first_spec.columns import SampledColumn
from reportgen.first_spec.design import Design, Where, choose_weight, find_cases, find_design
from reportgen.first_spec.doubts import Answers, Gap, Setting, Settings
from reportgen.first_spec.label import choose_label, labels_to_ignore
from reportgen.first_spec.layouts import jobs_of
from reportgen.first_spec.models import ModelFinder, Output
from reportgen.first_spec.positive_class import choose_positive, choose_thresholds, set_directions
from reportgen.first_spec.sample import Sample
from reportgen.first_spec.several_labels import label_columns, label_lists
from reportgen.spec import limits
from reportgen.spec.names import listed, natural_order, quoted, value_key

NO_LABEL = Gap("No column has two or more classes.", {})
NO_MODELS = Gap("No column looks like scores or predicted classes.", {})


def draft_settings(sample: Sample, answers: Answers) -> Settings:
    design = find_design(sample.columns)
    columns = [column for column in sample.columns if column not in design.columns]
    jobs = jobs_of(columns)
    if several := label_columns(jobs, answers):
        return several | _rows_of_several_labels(sample, design, answers)
    whole_label = choose_label(jobs, answers)
    if whole_label is None:
        return {"label": NO_LABEL}
    if whole_label.label_lists is not None:
        several = label_lists(whole_label, jobs, answers)
        return {"models": NO_MODELS} | several | _rows_of_several_labels(sample, design, answers)
    columns.remove(whole_label)
    markers = labels_to_ignore(whole_label, jobs, answers)
    cases = find_cases(columns, whole_label, design, answers)
    has_label = (whole_label.codes >= 0) & ~whole_label.holds(markers)
    rows = cases.rows & has_label
    label = whole_label.take(rows)
    columns = [column.take(rows) for column in columns if column not in cases.used]
    if len(label.texts) < 2:
        return {"label": NO_LABEL}

    datasets = _datasets(sample, design, cases.where, "cross_validation" in cases.settings, whole_label)
    outputs = ModelFinder(jobs_of(columns), label, answers)
    models = _with_unique_names(outputs.models[-limits.MODELS :])
    settings: dict[str, Setting | Gap | None] = {
        "label": Setting(label.name, f"the actual classes: {_shares(label)}"),
        "class_names": Setting(outputs.class_names, "as the labels spell them")
        if outputs.class_names
        else None,
        "ignore_labels": Setting(markers, "rows that have no label") if markers else None,
        "datasets": Setting(datasets, "paths start from this file"),
        **choose_weight(design, answers),
        **cases.settings,
    }
    if models:
        chosen_on = next((name for name in ("validation", "train") if name in datasets), next(iter(datasets)))
        settings |= _classes(label, models, chosen_on, answers)
        why = "page 1 is about the last, and the others are compared with the first" * (len(models) > 1)
        if outputs.passed_over:
            why += f"{'. ' * bool(why)}Not taken for models: {listed(c.name for c in outputs.passed_over)}"
        settings["models"] = Setting({model.name: model.keys for model in models}, why)
    else:
        settings["models"] = NO_MODELS

    used = {column.name for model in models for column in [*model.columns, *filter(None, [model.calls])]}
    rest = [column for column in columns if column.name not in used]
    settings["slices"] = suggest_slices(rest, label)
    settings["features"] = suggest_features(rest)
    if "cross_validation" not in settings:
        settings["time"] = propose_time(rest, rows.sum() / sample.share)
    evaluated = cases.rows & (design.split.holds(_split_values(datasets, design)) if design.split else True)
    needed = [column for column in sample.columns if column is whole_label or column.name in used]
    gappy = [column for column in needed if (column.codes[evaluated & ~whole_label.holds(markers)] < 0).any()]
    settings["missing"] = _missing(gappy, whole_label, answers)
    return {key: setting for key, setting in settings.items() if setting}


def _rows_of_several_labels(sample: Sample, design: Design, answers: Answers) -> Settings:
    datasets = _datasets(sample, design, {}, is_cross_validated=False)
    return {"datasets": Setting(datasets, "paths start from this file"), **choose_weight(design, answers)}


def _shares(label: SampledColumn) -> str:
    shares = label.counts / label.counts.sum()
    commonest = np.argsort(-shares, kind="stable")[:6]
    shown = ", ".join(f"{quoted(label.texts[code])} ({100 * shares[code]:.3g}%)" for code in commonest)
    return shown + (f" and {len(shares) - 6:,} more" if len(shares) > 6 else "")


def _with_unique_names(models: list[Output]) -> list[Output]:
    names = [model.name for model in models]
    for model in models:
        if names.count(model.name) > 1:
            model.name = model.columns[-1].name
    return models


def _classes(
    label: SampledColumn, models: list[Output], chosen_on: str, answers: Answers
) -> dict[str, Setting | None]:
    has_single_score = any(model.scores is not None and model.scores.ndim == 1 for model in models)
    classes = {*label.keys, *(value_key(name) for model in models for name in model.classes)}
    if len(classes) > 2 and not has_single_score:
        if len(label.texts) > 2 or any(model.scores is not None for model in models):
            return {}
        return {"classes": Setting(sorted(classes, key=natural_order), "some are only predicted")}
    positive = choose_positive(label, models, answers)
    set_directions(models, label, positive.value, answers)
    negative = next(name for name in label.texts if name != positive.value)
    return {
        "positive_class": positive,
        "negative_class": Setting(negative, "any other label is refused") if len(classes) == 2 else None,
        "one_vs_rest": Setting("true", "every other class is negative") if len(classes) > 2 else None,
        "thresholds": choose_thresholds(models, positive.value, chosen_on),
    }


def _datasets(
    sample: Sample, design: Design, kept: Where, is_cross_validated: bool, label: SampledColumn | None = None
) -> dict[str, Any]:
    def entry(role: str, where: dict[str, Any]) -> Any:
        keys = (
            sample.source | ({"role": role} if role != "test" else {}) | ({"where": where} if where else {})
        )
        return keys if len(keys) > 1 else keys["path"]

    if not design.split:
        return {"test": entry("test", kept)}
    split = design.split
    datasets: dict[str, Any] = {}
    roles = {text: role for role, texts in design.roles.items() for text in texts}
    for role in ("train", "validation", "test"):
        # A split without labels, such as a contest's test rows, cannot be evaluated.
        texts = [text for text in split.texts if roles.get(text, "test") == role]
        texts = [text for text in texts if not label or len(label.take(split.holds([text])).texts) > 1]
        # Each fold's training rows are the other folds' cases over again.
        if role == "train" and len(design.roles) > 1 and is_cross_validated:
            continue
        for text in sorted(texts, key=lambda text: text not in roles):
            datasets[text if role in datasets else role] = entry(role, kept | {split.name: text})
    return datasets or {"test": entry("test", kept)}


def _split_values(datasets: dict[str, Any], design: Design) -> list[str]:
    assert design.split
    wheres = [entry.get("where", {}) for entry in datasets.values() if isinstance(entry, dict)]
    return [where[design.split.name] for where in wheres if design.split.name in where] or design.split.texts


def _missing(gappy: list[SampledColumn], label: SampledColumn, answers: Answers) -> Setting | None:
    if not gappy:
        return None
    options = {"leave them out, and count them": "drop"}
    if gappy == [label]:
        options["their labels are still to come"] = "pending"
    question = f"Some rows have no value in {listed(column.name for column in gappy)}. What becomes of them?"
    return Setting(answers.choose("missing", question, options))
