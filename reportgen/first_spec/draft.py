"""From a file's columns to the settings of its spec, one decision after another."""

from reportgen.first_spec.breakdowns import propose_time, suggest_groups
from reportgen.first_spec.columns import Column
from reportgen.first_spec.design import find_design
from reportgen.first_spec.doubts import Answers, Gap, Setting, Settings
from reportgen.first_spec.label import choose_label, labels_to_ignore
from reportgen.first_spec.layouts import jobs_of
from reportgen.first_spec.models import ModelFinder, Output
from reportgen.first_spec.positive_class import choose_positive, choose_thresholds, set_directions
from reportgen.first_spec.sample import Sample
from reportgen.first_spec.several_labels import label_columns, several_labels
from reportgen.spec import limits
from reportgen.spec.names import listed, natural_order, quoted, value_key

NO_LABEL = Gap("No column has two or more classes.", {})
NO_MODELS = Gap("No column looks like scores or predicted classes.", {})


def draft_settings(sample: Sample, answers: Answers) -> Settings:
    jobs = jobs_of(sample.columns)
    labels = label_columns(jobs, answers)
    commonest = max(labels, key=lambda column: min(column.counts.values()), default=None)
    if not (whole_label := commonest or choose_label(jobs, answers)):
        return {"label": NO_LABEL}
    design = find_design(sample, jobs, whole_label, answers)
    if labels or whole_label.has_label_lists:
        return (
            {"models": NO_MODELS} | several_labels(labels or [whole_label], jobs, answers) | design.settings
        )

    markers = labels_to_ignore(whole_label, jobs, answers)
    evaluated = design.rows & ~whole_label.holds(markers)
    rows = evaluated & (whole_label.cells != "")
    label, columns = whole_label.take(rows), [c.take(rows) for c in sample.columns if c not in design.used]
    if len(label.texts) < 2:
        return {"label": NO_LABEL}
    outputs = ModelFinder(jobs_of(columns), label, answers)
    models = outputs.models[-limits.MODELS :]
    names = [model.name for model in models]
    for model in models:
        model.name = model.name if names.count(model.name) == 1 else model.columns[-1].name

    needed = {label.name, *(column.name for model in models for column in model.columns)}
    rest = [
        c for c in columns if c.name not in needed | {model.calls.name for model in models if model.calls}
    ]
    datasets = design.settings["datasets"].value
    chosen_on = next(name for name in ("validation", "train", *datasets) if name in datasets)
    settings: dict[str, Setting | Gap | None] = {
        "label": Setting(label.name, f"the actual classes: {_shares(label)}"),
        "class_names": Setting(outputs.class_names, "as the labels spell them"),
        "ignore_labels": Setting(markers, "rows that have no label"),
        **design.settings,
        **(_classes(label, models, chosen_on, answers) if models else {}),
        # Only now is it known which way each score runs.
        "models": _models(models, outputs.passed_over) if models else NO_MODELS,
        **suggest_groups(rest, label),
        "time": None
        if "cross_validation" in design.settings
        else propose_time(rest, rows.sum() / sample.share),
    }
    if gappy := [c.name for c in sample.columns if c.name in needed and not c.cells[evaluated].all()]:
        options = {"leave them out, and count them": "drop"}
        options |= {"their labels are still to come": "pending"} if gappy == [label.name] else {}
        question = f"Some rows have no value in {listed(gappy)}. What becomes of them?"
        settings["missing"] = Setting(answers.choose("missing", question, options))
    return {key: own for key, own in settings.items() if isinstance(own, Gap) or (own and own.value)}


def _shares(label: Column) -> str:
    total = label.counts.total()
    shown = ", ".join(f"{quoted(text)} ({100 * n / total:.3g}%)" for text, n in label.counts.most_common(6))
    return shown + (f" and {len(label.texts) - 6:,} more" if len(label.texts) > 6 else "")


def _models(models: list[Output], passed_over: list[Column]) -> Setting:
    notes = ["page 1 is about the last, and the others are compared with the first"] if models[1:] else []
    notes += [f"Not taken for models: {listed(c.name for c in passed_over)}"] if passed_over else []
    return Setting({model.name: model.keys for model in models}, ". ".join(notes))


def _classes(
    label: Column, models: list[Output], chosen_on: str, answers: Answers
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
