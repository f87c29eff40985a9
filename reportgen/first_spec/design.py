"""How the rows came about: splits, folds, weights, and cases that occur more than once."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from reportgen.first_spec import vocabulary as words
from reportgen.first_spec.columns import Column, combinations, determines, tell_rows_apart
from reportgen.first_spec.doubts import Answers, Setting
from reportgen.first_spec.layouts import Job, Jobs, having, roles_in
from reportgen.first_spec.sample import Sample
from reportgen.spec.names import BLANK, listed, quoted
from reportgen.stats.arrays import BoolArray

_FEWEST_CLUSTERS, _MOST_VARIANTS, _MOST_GROUPED = 10, 200, 10
_ROLES = ("train", "validation", "test")
_JOBLESS = (Job.UNNAMED_NUMBER, Job.UNNAMED_CLASSES, Job.OTHER)
_OUTPUTS = words.PREDICTION | words.PROBABILITY | words.SCORE


@dataclass
class Design:
    """The rows to evaluate, the columns that say how they came about, and the settings that follow."""

    rows: BoolArray
    used: list[Column]
    where: dict[str, str] = field(default_factory=dict)
    settings: dict[str, Setting] = field(default_factory=dict)


def find_design(sample: Sample, jobs: Jobs, label: Column, answers: Answers) -> Design:
    split, fold, repeat = (next(iter(having(jobs, job)), None) for job in (Job.SPLIT, Job.FOLD, Job.REPEAT))
    places = list(filter(None, [split, fold, repeat]))
    amounts = having(jobs, Job.AMOUNT) or list(_counts_among(jobs, label))
    design = Design(np.ones(len(label.cells), bool), [label, *places, *amounts])
    others = [column for column in jobs if column not in design.used]
    cases = [column for column in others if _names_cases(column, label, bool(fold or repeat))]
    case = max(cases, key=lambda column: len(column.texts), default=None)
    design.used += filter(None, [case])
    if variants := _variants(others, label, case, places):
        _choose_variant(design, variants, answers)

    roles = roles_in(split) if split else {}
    last_role = max(roles.values(), key=_ROLES.index, default=None)
    held_out = design.rows & (split.holds(t for t in roles if roles[t] == last_role) if split else True)
    folds, repeats, ids = (_if_varied(column, held_out) for column in (fold, repeat, case))
    if repeat and repeats and not (folds or ids):
        _choose_variant(design, [repeat], answers)
    design.settings = _resampling(folds, repeats, ids) | _amount(amounts, answers)
    datasets = {name: sample.source | keys for name, keys in _datasets(design, split, label).items()}
    shortest = {name: keys if len(keys) > 1 else keys["path"] for name, keys in datasets.items()}
    design.settings["datasets"] = Setting(shortest, "paths start from this file")
    return design


def _if_varied(column: Column | None, rows: BoolArray) -> Column | None:
    taken = column and column.take(rows)
    return taken if taken and len(taken.texts) > 1 and not taken.has_missing else None


def _datasets(design: Design, split: Column | None, label: Column) -> dict[str, Any]:
    """Each dataset's `role` and `where`. The design keeps only the rows that one of them has."""
    whole = {"test": {"where": design.where} if design.where else {}}
    if not split:
        return whole
    roles, datasets, kept = roles_in(split), dict[str, Any](), []
    for text in sorted(
        split.texts, key=lambda text: (_ROLES.index(roles.get(text, "test")), text not in roles)
    ):
        role = roles.get(text, "test")
        # Each fold's training rows are the other folds' cases over again.
        is_repeat = role == "train" and len(set(roles.values())) > 1 and "cross_validation" in design.settings
        # A split without labels, such as a contest's test rows, cannot be evaluated.
        if not is_repeat and len(label.take(split.cells == text).texts) > 1:
            keys = ({} if role == "test" else {"role": role}) | {"where": design.where | {split.name: text}}
            datasets[text if role in datasets else role] = keys
            kept.append(text)
    design.rows &= split.holds(kept) if kept else True
    return datasets or whole


def _counts_among(jobs: Jobs, label: Column) -> Iterator[Column]:
    """Whole numbers, without which the rows are those of a GROUP BY: most occur once for each class."""
    others = [column for column in jobs if column is not label]
    for column in having(jobs, *_JOBLESS) if 1 < len(others) <= _MOST_GROUPED else ():
        groups = [other for other in others if other is not column]
        is_whole = column.numbers is not None and not (
            column.is_fractional or column.is_flag or column is label
        )
        if (
            is_whole
            and tell_rows_apart(label, *groups)
            and len(combinations(*groups)) <= 0.7 * len(label.cells)
        ):
            yield column


def _amount(amounts: list[Column], answers: Answers) -> dict[str, Setting]:
    """`weight`, `count` or neither. A bare `weight` may as well be in kilograms."""
    if not amounts:
        return {}
    column = max(amounts, key=lambda column: column.is_called(words.SAMPLING))
    weight = {"weight": Setting(column.name, "each row was drawn to stand for this many cases")}
    if column.is_called(words.SAMPLING) and not column.is_called(words.FREQUENCY):
        return weight
    options = {"a sampling weight": weight, "neither, each row counts once": {}}
    if not column.is_fractional:
        count = {"count": Setting(column.name, "each row is this many cases")}
        options = {"a count of cases that were all seen, as from GROUP BY": count, **options}
    return answers.choose("weight", f"Is {quoted(column.name)} a count or a weight?", options)


def _names_cases(column: Column, label: Column, is_resampled: bool) -> bool:
    """Whether the column names a case which has several rows."""
    if column.is_fractional or column.is_date or column.has_missing:
        return False
    if not _FEWEST_CLUSTERS <= len(column.texts) < len(column.cells):
        return False
    if column.words and column.words <= words.IDENTIFIER | words.SUBJECT:
        return True
    # Under any other name, it must keep its label through enough rows to rule out luck.
    is_possible = (is_resampled or column.is_called(words.IDENTIFIER)) and not column.is_called(words.OUTPUT)
    is_tested = len(column.cells) - len(column.texts) >= 30 and len(column.texts) > 2 * len(label.texts)
    return is_possible and is_tested and determines([column], label)


def _resampling(fold: Column | None, repeat: Column | None, case: Column | None) -> dict[str, Setting]:
    """`cross_validation`, a `cluster`, or both if folds keep a case's rows together."""
    settings, keys = {}, {"fold": fold, "repeat": repeat}
    if case and not tell_rows_apart(case):
        if fold and _holds_out_once(fold, repeat, case):
            keys["case"] = case
        else:
            settings["cluster"] = Setting(case.name, "rows of the same case are not independent")
            fold = fold if fold and determines([case, *filter(None, [repeat])], fold) else None
    if fold:
        named = {key: column.name for key, column in keys.items() if column}
        settings["cross_validation"] = Setting(named, "the rows are out-of-fold predictions")
    return settings


def _holds_out_once(fold: Column, repeat: Column | None, case: Column) -> bool:
    """In cross-validation each repeat holds a case out once. A bootstrap does so as it happens."""
    if repeat:
        return tell_rows_apart(case, repeat)
    if not tell_rows_apart(case, fold) or fold.is_written(r"(resample|bootstrap)\d+"):
        return False
    return fold.is_written(r"fold\d+\.rep\d+") or len(set(case.counts.values())) == 1


def _variants(
    columns: list[Column], label: Column, case: Column | None, places: list[Column]
) -> list[Column]:
    """Columns that say which model or tuning scored a row, where a file stacks several on the same cases."""
    most = min(_MOST_VARIANTS, len(label.cells) / 4)
    few = [c for c in columns if 1 < len(c.texts) <= most and not (c.is_called(_OUTPUTS) or c.is_date)]
    even = [c for c in few if not c.has_missing and min(c.counts.values()) > 0.8 * max(c.counts.values())]
    if not case:
        named = [c for c in even if (own := c.words - {"name", "id"}) and own <= words.VARIANT | words.TUNING]
        return [column for column in even if _repeats_labels(column, label)] or named
    place = [case, *places]
    # Racing drops poor tunings early, and a sample of many is uneven too.
    named = [column for column in few if column.is_called(words.VARIANT | words.TUNING)]
    varying = [column for column in dict.fromkeys([*named, *even]) if not determines(place, column)]
    for chosen in [*([column] for column in varying), varying] if varying else ():
        if tell_rows_apart(*place, *chosen) and (set(chosen) & set(named) or determines([case], label)):
            return chosen
    return []


def _repeats_labels(column: Column, label: Column) -> bool:
    first, *others = (label.cells[column.cells == text] for text in column.texts)
    # Labels in a regular pattern would repeat by themselves.
    is_irregular = len(set(np.diff(np.flatnonzero(first[1:] != first[:-1])))) > 2
    return is_irregular and len(first) >= 20 and all(np.array_equal(first, other) for other in others)


def _choose_variant(design: Design, variants: list[Column], answers: Answers) -> None:
    wheres = [dict(zip(variants, values, strict=True)) for values in combinations(*variants)]
    options = {", ".join(f"{quoted(c.name)} is {quoted(v)}" for c, v in own.items()): own for own in wheres}
    names = listed(column.name for column in variants)
    question = f"The same cases seem to be scored once for each value of {names}. Which rows count?"
    for column, value in answers.choose("datasets", question, options | {"all rows": {}}).items():
        design.where[column.name] = value or BLANK
        design.rows &= column.cells == value
        design.used.append(column)
