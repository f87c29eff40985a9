"""How the rows came about: splits, folds, weights, and cases that occur more than once."""

import re
from dataclasses import dataclass, field

import numpy as np

from reportgen.first_spec import vocabulary as words
from reportgen.first_spec.columns import SampledColumn, combinations, determines, tell_rows_apart
from reportgen.first_spec.doubts import Answers, Setting
from reportgen.spec.names import listed, quoted
from reportgen.stats.arrays import BoolArray

Where = dict[str, str | list[str]]
_FEWEST_CLUSTERS = 10
_MOST_VARIANTS = 200
_AMOUNT = words.WEIGHT | words.FREQUENCY
_STACKED_BY = words.VARIANT | words.TUNING | {"name", "id"}


@dataclass
class Design:
    """The columns whose names or values say that they are neither the label nor a model."""

    split: SampledColumn | None = None
    # The values of `split`, by role.
    roles: dict[str, list[str]] = field(default_factory=dict)
    fold: SampledColumn | None = None
    repeat: SampledColumn | None = None
    weights: list[SampledColumn] = field(default_factory=list)

    @property
    def columns(self) -> list[SampledColumn]:
        return [*filter(None, [self.split, self.fold, self.repeat]), *self.weights]


def find_design(columns: list[SampledColumn]) -> Design:
    design = Design(weights=list(filter(_may_be_weight, columns)))
    for column in columns:
        if column.is_called(words.OUTPUT | words.TRUTH | words.LABEL) or len(column.texts) < 2:
            continue
        if not design.split and (roles := _roles(column)):
            design.split, design.roles = column, roles
        elif _has_values(column, r"(fold|resample|bootstrap|slice|split)[ _]?\d+(\.rep\d+)?"):
            design.fold = column
        elif _has_values(column, r"rep(eat)?[ _]?\d+"):
            design.repeat = column
        elif column.is_fractional or column.is_date:
            continue
        elif column.is_called(words.REPEAT) and set(column.words) <= words.REPEAT | words.IDENTIFIER | {"cv"}:
            design.repeat = design.repeat or column
        elif column.is_called(words.FOLD) or (column.words == ["split"] and len(column.texts) > 2):
            design.fold = design.fold or column
    return design


def _has_values(column: SampledColumn, pattern: str) -> bool:
    return all(re.fullmatch(pattern, text, re.IGNORECASE) for text in column.texts)


def _roles(column: SampledColumn) -> dict[str, list[str]]:
    if not column.is_categorical:
        return {}
    if len(column.words) <= 2 and set(column.keys) == {"0", "1"}:
        # A flag such as is_train.
        role = words.ROLES.get(column.words[-1]) if column.words else None
        if not role or (column.words[:-1] not in (["is"], ["in"]) and column.words != ["train"]):
            return {}
        yes, no = (column.texts[column.keys.index(key)] for key in "10")
        return {role: [yes], "test" if role == "train" else "train": [no]}
    roles: dict[str, list[str]] = {}
    for text in column.texts:
        parts = words.words_of(text)
        if role := next(filter(None, map(words.ROLES.get, ["".join(parts), *parts])), None):
            roles.setdefault(role, []).append(text)
    is_whole = sum(map(len, roles.values())) == len(column.texts)
    is_split = (len(roles) > 1 and (is_whole or "train" in roles)) or column.is_called(words.SPLIT)
    return roles if is_split else {}


def _may_be_weight(column: SampledColumn) -> bool:
    if column.numbers is None or (column.numbers < 0).any() or column.is_serial or len(column.texts) < 2:
        return False
    return column.is_called(_AMOUNT) and set(column.words) <= _AMOUNT | words.SAMPLING | {"row"}


def choose_weight(design: Design, answers: Answers) -> dict[str, Setting]:
    """`weight`, `count` or neither. A bare `weight` may as well be in kilograms."""
    if not design.weights:
        return {}
    column = max(design.weights, key=lambda column: column.is_called(words.SAMPLING))
    weight = {"weight": Setting(column.name, "each row was drawn to stand for this many cases")}
    if column.is_called(words.SAMPLING) and not column.is_called(words.FREQUENCY):
        return weight
    options = {"a sampling weight": weight, "neither, each row counts once": {}}
    if not column.is_fractional:
        count = {"count": Setting(column.name, "each row is this many cases")}
        options = {"a count of cases that were all seen, as from GROUP BY": count, **options}
    return answers.choose("weight", f"Is {quoted(column.name)} a count or a weight?", options)


@dataclass
class CasePlan:
    """Which rows to evaluate, and how they depend on each other."""

    rows: BoolArray
    where: Where = field(default_factory=dict)
    settings: dict[str, Setting] = field(default_factory=dict)
    used: list[SampledColumn] = field(default_factory=list)


def find_cases(
    columns: list[SampledColumn], label: SampledColumn, design: Design, answers: Answers
) -> CasePlan:
    """`columns` are those that have no other job."""
    cases = CasePlan(np.ones(len(label.codes), bool))
    case = _case_column(columns, label, design)
    if variants := _variants(columns, label, design, case):
        _choose_variant(cases, variants, case, answers)

    def kept(column: SampledColumn | None) -> SampledColumn | None:
        taken = column and column.take(cases.rows & _held_out(design))
        return taken if taken and len(taken.texts) > 1 and not taken.has_missing else None

    cases.used += filter(None, [case])
    fold, repeat, case = kept(design.fold), kept(design.repeat), kept(case)
    recurs = case is not None and not tell_rows_apart([case])
    if fold and (not case or _are_folds(fold, repeat, case)):
        keys = {"fold": fold, "repeat": repeat, "case": case if recurs else None}
        named = {key: column.name for key, column in keys.items() if column}
        cases.settings["cross_validation"] = Setting(named, "the rows are out-of-fold predictions")
    elif case and recurs:
        if fold and determines([case, *filter(None, [repeat])], fold):
            named = {"fold": fold.name} | ({"repeat": repeat.name} if repeat else {})
            cases.settings["cross_validation"] = Setting(named, "the rows are out-of-fold predictions")
        cases.settings["cluster"] = Setting(case.name, "rows of the same case are not independent")
    elif repeat and not case and design.repeat:
        _choose_variant(cases, [design.repeat], None, answers)
    return cases


def _held_out(design: Design) -> BoolArray | np.bool_:
    if not design.split:
        return np.True_
    role = next(role for role in ("test", "validation", "train") if role in design.roles)
    return design.split.holds(design.roles[role])


def _case_column(columns: list[SampledColumn], label: SampledColumn, design: Design) -> SampledColumn | None:
    """The column that names a case which has several rows."""

    def names_cases(column: SampledColumn) -> bool:
        if column.is_fractional or column.is_date or column.lists is not None or column.has_missing:
            return False
        if len(column.texts) < _FEWEST_CLUSTERS or tell_rows_apart([column]):
            return False
        if set(column.words) <= words.IDENTIFIER | words.SUBJECT and column.words:
            return True
        # Under any other name, it must keep its label through enough rows to rule out luck.
        is_possible = column.is_called(words.IDENTIFIER) or design.fold or design.repeat
        is_tested = len(column.codes) - len(column.texts) >= 30 and len(column.texts) > 2 * len(label.texts)
        is_output = column.is_called(words.OUTPUT)
        return bool(is_possible and is_tested and not is_output and determines([column], label))

    return max(filter(names_cases, columns), key=lambda column: len(column.texts), default=None)


def _are_folds(fold: SampledColumn, repeat: SampledColumn | None, case: SampledColumn) -> bool:
    """In cross-validation each repeat holds a case out once. A bootstrap does so as it happens."""
    if repeat:
        return tell_rows_apart([case, repeat])
    if not tell_rows_apart([case, fold]) or _has_values(fold, r"(resample|bootstrap)\d+"):
        return False
    return _has_values(fold, r"fold\d+\.rep\d+") or np.ptp(case.counts) == 0


def _variants(
    columns: list[SampledColumn], label: SampledColumn, design: Design, case: SampledColumn | None
) -> list[SampledColumn]:
    """Columns that say which model or tuning scored a row, where a file stacks several on the same cases."""

    def is_even(column: SampledColumn) -> bool:
        is_few = 1 < len(column.texts) <= min(_MOST_VARIANTS, len(column.codes) / 4) and not column.is_date
        return is_few and not column.has_missing and column.counts.min() > 0.8 * column.counts.max()

    def is_stacked(column: SampledColumn) -> bool:
        first, *others = (label.codes[column.codes == code] for code in range(len(column.texts)))
        # Labels in a regular pattern would repeat by themselves.
        is_irregular = len(set(np.diff(np.flatnonzero(np.diff(first))))) > 2
        return is_irregular and len(first) >= 20 and all(np.array_equal(first, other) for other in others)

    outputs = words.PREDICTION | words.PROBABILITY | words.SCORE
    even = [column for column in columns if is_even(column) and not column.is_called(outputs)]
    if case:
        # Racing drops poor tunings early, and a sample of many is uneven too.
        tunings = [
            c for c in columns if c.is_called(words.VARIANT | words.TUNING) and not c.is_called(outputs)
        ]
        named = [column for column in tunings if len(column.texts) <= _MOST_VARIANTS]
        place = [case, *filter(None, [design.fold, design.repeat, design.split])]
        varying = [column for column in dict.fromkeys([*named, *even]) if not determines(place, column)]
        for chosen in [*([column] for column in varying), varying]:
            is_complete = not tell_rows_apart(place) and tell_rows_apart([*place, *chosen])
            if chosen and is_complete and (set(chosen) & set(named) or determines([case], label)):
                return chosen
        return []
    stacked = [column for column in even if is_stacked(column)]
    return stacked or [c for c in even if {*c.words} - {"name", "id"} and {*c.words} <= _STACKED_BY]


def _choose_variant(
    cases: CasePlan, variants: list[SampledColumn], case: SampledColumn | None, answers: Answers
) -> None:
    combined = combinations(variants)
    options: dict[str, tuple[Where, BoolArray]] = {}
    for row in np.sort(np.unique(combined, return_index=True)[1]):
        where: Where = {column.name: column.texts[column.codes[row]] for column in variants}
        text = ", ".join(f"{quoted(name)} is {quoted(value)}" for name, value in where.items())
        options[text] = where, combined == combined[row]
    everything = (
        "all rows, as measurements of the same cases" if case else "all rows, which are different cases"
    )
    names = listed(column.name for column in variants)
    question = f"The same cases seem to be scored once for each value of {names}. Which rows count?"
    where, rows = answers.choose("datasets", question, {**options, everything: ({}, cases.rows)})
    cases.where, cases.rows = cases.where | where, cases.rows & rows
    cases.used += variants if where else []
