"""Columns that are one model's scores for every class: p0 and p1, .pred_no and .pred_yes, or one of lists."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.first_spec import vocabulary as words
from reportgen.first_spec.columns import SampledColumn
from reportgen.first_spec.evidence import adds_up
from reportgen.spec.names import fold, value_key
from reportgen.stats.arrays import FloatArray

# How a class is spelt within a column's name. R and Spark put dots or underscores in place of signs.
_SPELLINGS: tuple[Callable[[str], str], ...] = (
    fold,
    value_key,
    lambda name: f"{value_key(name)}.0",
    lambda name: {"0": "false", "1": "true"}.get(value_key(name), name),
    lambda name: {"0": "neg", "1": "pos"}.get(value_key(name), name),
    lambda name: {"0": "negative", "1": "positive"}.get(value_key(name), name),
    lambda name: re.sub(r"\W", ".", fold(name)),
    lambda name: re.sub(r"\W", "_", fold(name)),
)


@dataclass(frozen=True, eq=False)
class ClassScores:
    columns: list[SampledColumn]
    # What the columns' names share.
    stem: str
    # Each column's class, if the names tell.
    classes: list[str] | None = None
    is_numbered: bool = False

    @property
    def is_list(self) -> bool:
        return self.columns[0].lists is not None

    @cached_property
    def scores(self) -> FloatArray:
        """(row, class)"""
        lists = self.columns[0].lists
        return np.array([column.numbers for column in self.columns]).T if lists is None else lists

    @cached_property
    def are_probabilities(self) -> bool:
        return adds_up(self.scores)

    @cached_property
    def are_log_probabilities(self) -> bool:
        return adds_up(np.exp(np.minimum(self.scores, 1)))

    def is_called(self, names: frozenset[str]) -> bool:
        return not names.isdisjoint(words.words_of(self.stem))


def find_class_scores(
    columns: list[SampledColumn], classes: list[str], exactly: bool = False
) -> list[ClassScores]:
    """Unless `exactly`, a model may also score classes that no row has."""
    free = [column for column in columns if column.is_fractional]
    # One-hot labels are whole numbers, but so is the probability of a class that is never predicted.
    free += [c for c in columns if c.numbers is not None and c.is_flag]
    free.sort(key=columns.index)
    found = [ClassScores([column], column.name) for column in columns if column.lists is not None]
    found = [group for group in found if _is_plausible(group, classes, exactly)]
    for search in (_named_for_classes, _numbered, _side_by_side):
        for candidate in search(list(free), classes):
            group = candidate if exactly else _with_absent_classes(candidate, free)
            if all(column in free for column in group.columns) and _is_plausible(group, classes, exactly):
                found.append(group)
                free = [column for column in free if column not in group.columns]
    return found


def _is_plausible(group: ClassScores, classes: list[str], exactly: bool) -> bool:
    width = group.scores.shape[1]
    if width < len(classes) or (exactly and width > len(classes)):
        return False
    if not group.is_list and not any(column.is_fractional for column in group.columns):
        return False
    is_bare = not group.stem and not classes[0].isdigit()
    # Features are often numbered, or come in pairs, but are seldom named for each of several classes.
    is_named = bool(group.classes) and len(classes) > 2 and not any(name.isdigit() for name in classes)
    return (
        group.are_probabilities
        or group.are_log_probabilities
        or is_bare
        or is_named
        or group.is_called(words.OUTPUT | words.MARGIN | {"out"})
    )


def _sharing_a_name(
    columns: list[SampledColumn], parts: list[str]
) -> Iterator[tuple[list[SampledColumn], str]]:
    """Columns whose names differ only in these parts, in the parts' order, and the rest of the name."""
    by_name = {fold(column.name): column for column in columns}
    longest = max(parts, key=len)
    for name in by_name if len(set(parts)) == len(parts) else ():
        for match in re.finditer(re.escape(longest), name):
            start, end = name[: match.start()], name[match.end() :]
            if all(start + part + end in by_name for part in parts):
                yield [by_name[start + part + end] for part in parts], f"{start} {end}".strip()


def _named_for_classes(columns: list[SampledColumn], classes: list[str]) -> Iterator[ClassScores]:
    for parts in dict.fromkeys(tuple(map(spell, classes)) for spell in _SPELLINGS):
        for group, stem in _sharing_a_name(columns, list(parts)):
            # The file's order decides ties, as it did for the tool that wrote it.
            owners = sorted(zip(group, classes, strict=True), key=lambda pair: columns.index(pair[0]))
            yield ClassScores([column for column, _ in owners], stem, [name for _, name in owners])


def _numbered(columns: list[SampledColumn], classes: list[str]) -> Iterator[ClassScores]:
    for first in (0, 1):
        numbers = [str(first + place) for place in range(len(classes))]
        yield from (
            ClassScores(group, stem, is_numbered=True) for group, stem in _sharing_a_name(columns, numbers)
        )


def _side_by_side(columns: list[SampledColumn], classes: list[str]) -> Iterator[ClassScores]:
    """Probabilities that add up to 1, whatever they are called, and as many logits as there are classes."""
    shares = [column for column in columns if column.is_probability]
    groups = [shares[start : start + len(classes)] for start in range(len(shares) - len(classes) + 1)]
    for group in groups:
        if (candidate := ClassScores(group, "")).are_probabilities:
            yield candidate
    logits = [column for column in columns if column.is_called(words.LOGIT) and not column.is_probability]
    if len(logits) == len(classes) and not any(c.is_called(words.MODEL | words.RIVAL) for c in logits):
        yield ClassScores(logits, "logit")


def _with_absent_classes(group: ClassScores, columns: list[SampledColumn]) -> ClassScores:
    """Beside p_a, p_b and p_c, p_d belongs to the model though no row is a d."""
    if not group.classes or group.are_probabilities:
        return group
    start, found, end = fold(group.columns[0].name).rpartition(fold(group.classes[0]))
    pattern = re.compile(f"{re.escape(start)}(.+){re.escape(end)}", re.IGNORECASE)
    known = dict(zip(group.columns, group.classes, strict=True))
    matches = {c: match[1] for c in columns if found and (match := pattern.fullmatch(c.name))}
    owners = {c: known.get(c, name) for c, name in matches.items() if c in known or start or c.is_probability}
    if not owners.keys() > known.keys():
        return group
    wider = ClassScores(list(owners), group.stem, list(owners.values()))
    are_numbered_logits = group.is_called(words.LOGIT) and all(name.isdigit() for name in owners.values())
    return wider if wider.are_probabilities or are_numbered_logits else group
