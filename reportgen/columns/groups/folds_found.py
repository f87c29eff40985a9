"""The folds that the datasets turn out to have, in each repeat of which a case occurs once."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from reportgen.columns.groups.folds import CASE, Case, Fold, Folds, fold_key, folds_in, folds_of
from reportgen.columns.reading import Reading
from reportgen.columns.scan import Scanned
from reportgen.read.keys import is_repeat
from reportgen.read.partitions import Fault, first_and_count
from reportgen.spec.faults import SpecFault
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.names import quoted
from reportgen.stats.arrays import scramble
from reportgen.workers import Workers

_MEND = (
    "Name the column of repeats in `repeat`, or keep one model's rows with `where`."
    " If a case has several rows, name it in `cluster` instead."
)


class FoldResolver:
    """Faults in rows go to their dataset's reading."""

    def __init__(self, spec: Spec, readings: Sequence[Reading], workers: Workers) -> None:
        self._spec, self._readings, self._workers = spec, readings, workers
        # By dataset, in natural order, with the repeats that only their cases show.
        self.names: dict[str, list[Fold]] = {}
        self._sizes: list[int] = []

    def resolve(self) -> Iterator[SpecFault]:
        """Fill in `names`, and give every role its codes."""
        for reading in self._readings:
            for role in reading.of_kind(Folds) if reading.is_whole else ():
                yield from self._resolve(reading, role)

    def count(self) -> int:
        """How many folds there can be figures for, over all datasets."""
        return sum(cases >= self._spec.min_slice_rows for cases in self._sizes)

    def _resolve(self, reading: Reading, role: Folds) -> Iterator[SpecFault]:
        folds = folds_in(reading.seen(role))
        # Rows that were held out from the cross-validation have no fold, or share one marker.
        if len(folds) < 2 and role.columns[0].is_optional:
            return
        for scans in (reading.seen(role), *(reading.seen(case) for case in reading.of_kind(Case))):
            reading.report((number, fault) for number, seen in enumerate(scans) for fault in seen.lacking)
        role.codes = {fold_key(fold): code for code, fold in enumerate(folds)}
        self._sizes += folds.values()
        names = list(folds)
        for case in reading.of_kind(Case):
            case.has_folds = True
            if not reading.problems:
                names = self._check_cases(reading, case.column, folds)
        self.names[reading.name] = names
        per_repeat = Counter(repeat for repeat, _ in names)
        if lone := [repeat for repeat, count in per_repeat.items() if count == 1]:
            where = f"repeat {quoted(lone[0])} of {quoted(reading.name)}" if lone[0] else quoted(reading.name)
            message = f"{where} has only one fold in column {quoted(role.column)}"
            mend = "Check the column. For a single split, delete `cross_validation`."
            yield SpecFault(role.columns[0].place, message, mend)
        for position, threshold in enumerate(self._spec.thresholds):
            if threshold.confidence and threshold.chosen_on == reading.name and len(per_repeat) > 1:
                message = "`confidence` needs independent cases, so it cannot go with repeated folds"
                yield SpecFault(("thresholds", position, "confidence"), message, "Delete `confidence`.")

    def _check_cases(self, reading: Reading, column: str, folds: dict[Fold, int]) -> list[Fold]:
        """The folds' names. They gain repeats where that is why cases recur."""

        def repeated(names: list[Fold]) -> list[tuple[int, Fault]]:
            codes = {repeat: code for code, repeat in enumerate(dict.fromkeys(repeat for repeat, _ in names))}
            repeats = {fold_key(fold): codes[name[0]] for fold, name in zip(folds, names, strict=True)}
            return self._workers.collect(partial(_repeated_cases, column, repeats), [reading.scanned])[0]

        faults = repeated(list(folds))
        if faults and not any(repeat for repeat, _ in folds):
            names = _in_rounds(folds, cases=sum(folds.values()) - faults[0][1].count)
            if names and not repeated(names):
                return names
        reading.report(faults)
        return list(folds)


def _repeated_cases(
    column: str, repeats: Mapping[Fold, int], partitions: Sequence[Scanned]
) -> list[tuple[int, Fault]]:
    """The first row whose case has occurred in its repeat, with its partition. `repeats` is by fold's key."""
    blocks, keys = [], []
    for number, partition in enumerate(partitions):
        for block in partition.blocks:
            if CASE in block.values:
                codes, folds = folds_of(block)
                table = [repeats.get(fold_key(fold), 0) if fold else 0 for fold in folds]
                blocks.append((number, block.places))
                keys.append(block.values[CASE] ^ scramble(np.array(table, np.uint64))[codes])
    if not keys:
        return []
    row, count = first_and_count(is_repeat(np.concatenate(keys)))
    for number, places in blocks if count else ():
        if row < len(places):
            message = f"this case in column {quoted(column)} has occurred before"
            if any(repeats.values()):
                message += " in the same repeat"
            return [(number, Fault("case", column, int(places[row]), count, message, _MEND))]
        row -= len(places)
    return []


def _in_rounds(rows: Mapping[Fold, int], cases: int) -> list[Fold] | None:
    """Folds that are numbered right through, as scikit-learn's are, in repeats of `cases` rows."""
    ends = list(itertools.accumulate(rows.values()))
    if ends[-1] % cases or not set(range(cases, ends[-1], cases)) <= set(ends):
        return None
    return [(str((end - 1) // cases + 1), name) for (_, name), end in zip(rows, ends, strict=True)]
