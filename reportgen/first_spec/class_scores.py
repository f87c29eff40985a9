"""Columns that are one model's scores for every class: p0 and p1, .pred_no and .pred_yes, or one of lists."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.first_spec import vocabulary as words
from reportgen.first_spec.columns import SampledColumn
from reportgen.first_spec.row_tests import adds_up
from reportgen.spec.names import fold, value_key
from reportgen.stats.arrays import FloatArray


@dataclass(frozen=True, eq=False)
class ClassScores:
    columns: list[SampledColumn]
    # What the columns' names share.
    stem: str
    # Each column's class, if the names tell.
    classes: list[str] | None = None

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

    @property
    def are_logits(self) -> bool:
        """Hugging Face's trainer calls its logits `predictions`. Log-probabilities are logits too."""
        is_named = self.is_called(words.LOGIT | {"predictions"}) and not self.are_probabilities
        return is_named or adds_up(np.exp(np.minimum(self.scores, 1)))

    def is_called(self, names: frozenset[str]) -> bool:
        return not names.isdisjoint(words.words_of(self.stem))


def find_class_scores(columns: list[SampledColumn], classes: list[str]) -> list[ClassScores]:
    """Each set of columns that scores these classes, and perhaps others that no row has."""
    # One-hot labels are whole numbers, but so is the probability of a class that is never predicted.
    free = [c for c in columns if c.is_fractional or (c.numbers is not None and c.is_flag)]
    lists = [ClassScores([column], column.name) for column in columns if column.lists is not None]
    numbers = [str(number) for number in range(len(classes) + 1)]
    candidates = [
        *(group for group in lists if group.scores.shape[1] >= len(classes)),
        *(_with_absent_classes(group, free) for group in named_for(free, classes)),
        *(ClassScores(group.columns, group.stem) for group in named_for(free, numbers[:-1])),
        *(ClassScores(group.columns, group.stem) for group in named_for(free, numbers[1:])),
        *_side_by_side([column for column in free if not column.is_called(words.BY_PRODUCT)], len(classes)),
    ]
    found: list[ClassScores] = []
    for group in candidates:
        is_taken = any(column in other.columns for other in found for column in group.columns)
        if not is_taken and _is_one_model(group):
            found.append(group)
    return found


def _is_one_model(group: ClassScores) -> bool:
    if not group.is_list and not any(column.is_fractional for column in group.columns):
        return False
    if group.are_probabilities or group.are_logits:
        return True
    # Such as model_0 and model_1.
    if len(group.columns) == 2 and all(column.is_probability for column in group.columns):
        return False
    # Features are often numbered, but are seldom named for each class.
    is_named_for_words = bool(group.classes) and not any(name.isdigit() for name in group.classes or ())
    return is_named_for_words or group.is_called(words.OUTPUT)


def _spellings(name: str) -> tuple[str, ...]:
    """How a class may be spelt in a column's name. R and Spark put dots or underscores in place of signs."""
    key, folded = value_key(name), fold(name)
    truth = {"0": "false", "1": "true"}.get(key, key)
    return folded, key, f"{key}.0", truth, re.sub(r"\W", ".", folded), re.sub(r"\W", "_", folded)


def named_for(columns: list[SampledColumn], classes: list[str]) -> Iterator[ClassScores]:
    """Each set of columns whose names differ only in these classes."""
    by_name = {fold(column.name): column for column in columns}
    for parts in dict.fromkeys(zip(*map(_spellings, classes), strict=True)):
        if len(set(parts)) < len(parts):
            continue
        for name in by_name:
            for match in re.finditer(re.escape(max(parts, key=len)), name):
                start, end = name[: match.start()], name[match.end() :]
                if all(start + part + end in by_name for part in parts):
                    owners = dict(zip((by_name[start + part + end] for part in parts), classes, strict=True))
                    # The file's order decides ties, as it did for the tool that wrote it.
                    own = [column for column in columns if column in owners]
                    yield ClassScores(own, f"{start} {end}".strip(), [owners[column] for column in own])


def _side_by_side(columns: list[SampledColumn], width: int) -> Iterator[ClassScores]:
    """Probabilities that add up to 1, whatever they are called, and as many logits as there are classes."""
    shares = [column for column in columns if column.is_probability]
    for start in range(len(shares) - width + 1):
        if (group := ClassScores(shares[start : start + width], "")).are_probabilities:
            yield group
    logits = [c for c in columns if c.is_called(words.LOGIT) and not c.is_called(words.MODEL | words.RIVAL)]
    if len(logits) == width:
        # They may as well be several models' logits, so they pass only for scores, which are asked about.
        yield ClassScores(logits, "score")


def _with_absent_classes(group: ClassScores, columns: list[SampledColumn]) -> ClassScores:
    """Beside p_a, p_b and p_c, p_d belongs to the model though no row is a d."""
    assert group.classes
    start, found, end = fold(group.columns[0].name).rpartition(fold(group.classes[0]))
    if group.are_probabilities or not found:
        return group
    pattern = re.compile(f"{re.escape(start)}(.+){re.escape(end)}", re.IGNORECASE)
    owners = {
        c: match[1] for c in columns if (match := pattern.fullmatch(c.name)) and (start or c.is_probability)
    }
    owners |= dict(zip(group.columns, group.classes, strict=True))
    wider = ClassScores(list(owners), group.stem, list(owners.values()))
    are_numbered_logits = wider.are_logits and all(name.isdigit() for name in owners.values())
    return wider if wider.are_probabilities or are_numbered_logits else group
