"""The slices, periods and folds that the datasets turn out to have."""

import math
import operator
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.columns.date_order import DateRange, settle_order
from reportgen.columns.fold_columns import Fold, fold_key, folds_in
from reportgen.columns.reading import Reading
from reportgen.columns.repeats import in_rounds, repeated_cases
from reportgen.columns.scan import too_many_values
from reportgen.columns.slice_order import in_natural_order
from reportgen.columns.values import commonest_spellings, values_in
from reportgen.read.partitions import Fault
from reportgen.spec import limits
from reportgen.spec.document import Location
from reportgen.spec.faults import SpecFault
from reportgen.spec.models import CrossValidation, Slicing, Spec, Time
from reportgen.spec.names import BLANK, choices, quoted, value_key
from reportgen.spec.period_names import count_periods, period_name, read_period
from reportgen.stats.arrays import distinct, scramble
from reportgen.workers import Handle, Workers


@dataclass
class DatasetGroups:
    """Slices by column, and folds: each with its rows, in natural order."""

    slices: dict[str, dict[str, int]] = field(default_factory=dict)
    dates: DateRange | None = None
    folds: dict[Fold, int] = field(default_factory=dict)
    # The same folds, with the repeats that only their cases show.
    fold_names: list[Fold] = field(default_factory=list)


class GroupResolver:
    """Faults in rows go to their dataset's reading, and faults in the spec to `faults`."""

    def __init__(self, spec: Spec, readings: Sequence[Reading], workers: Workers) -> None:
        self._spec, self._readings, self._workers = spec, readings, workers
        self._is_whole = all(reading.is_whole for reading in readings)
        self.found = {reading.name: DatasetGroups() for reading in readings}
        self.faults: list[SpecFault] = []

    def resolve(self) -> dict[str, DatasetGroups]:
        for slicing in self._spec.slice_columns.values():
            self.faults += self._settle_slices(slicing)
        for reading in self._readings:
            if reading.roles.time:
                self.faults += self._settle_dates(reading, reading.roles.time)
            if reading.roles.cross_validation and reading.is_whole:
                self.faults += self._settle_folds(reading)
        return self.found

    def counts(self) -> dict[str, int]:
        """How many groups there can be figures for, over all datasets. Small ones are pooled."""
        fewest = max(self._spec.min_slice_rows, 1)
        counts: Counter[str] = Counter()
        for groups in self.found.values():
            for columns in self._spec.slicings.values():
                sizes = [groups.slices[column].values() for column in columns]
                large = math.prod(sum(rows >= fewest for rows in own) for own in sizes)
                counts["slices"] += min(large, sum(sizes[0]) // fewest, limits.SLICE_VALUES)
            counts["folds"] += sum(rows >= fewest for rows in groups.folds.values())
            if groups.dates and self._spec.time:
                counts["periods"] += count_periods(groups.dates.first, groups.dates.last, self._spec.time.by)
        return counts

    def check_crosses(self, chunks: Mapping[str, Sequence[Handle]]) -> Iterator[SpecFault]:
        """A cross may have as many slices as a column. Only the cells that occur count."""
        for position, (name, columns) in enumerate(self._spec.slicings.items()):
            for dataset, groups in self.found.items():
                if math.prod(len(groups.slices[column]) for column in columns) <= limits.SLICE_VALUES:
                    continue
                cells = self._workers.total(
                    partial(_cells_in, columns=columns), operator.or_, chunks[dataset]
                )
                if len(cells) > limits.SLICE_VALUES:
                    message = f"{quoted(name)} has more than the limit of {limits.SLICE_VALUES:,} slices"
                    yield SpecFault(
                        ("slices", position), message, "Cross fewer columns, or give one `bands`."
                    )

    def _place_of(self, column: str) -> Location:
        return (
            "slices",
            next(i for i, own in enumerate(self._spec.slices) if column in (s.column for s in own)),
        )

    def _settle_slices(self, slicing: Slicing) -> Iterator[SpecFault]:
        column = slicing.column
        values = {r.name: values_in(scan.slices[column] for scan in r.scans) for r in self._readings}
        names = commonest_spellings(values.values()) | {"": BLANK, BLANK: BLANK}
        is_too_many = any(len(own) > limits.SLICE_VALUES for own in values.values())
        if is_too_many:
            yield SpecFault(self._place_of(column), *too_many_values(column, is_class=False))
        for reading in self._readings:
            rows: Counter[str] = Counter()
            for key, value in {} if is_too_many else values[reading.name].items():
                rows[names[key]] += value.rows
            orders = [
                slicing.band_names,
                *(scan.orders[column] for scan in reading.scans if column in scan.orders),
            ]
            self.found[reading.name].slices[column] = {
                name: rows[name] for name in in_natural_order(list(rows), orders)
            }
        if slicing.reference and value_key(slicing.reference) in names:
            slicing.reference = names[value_key(slicing.reference)]
        elif slicing.reference and self._is_whole and not is_too_many:
            known = in_natural_order(list(set(names.values()) - {BLANK}), [slicing.band_names])
            message = f"the reference {quoted(slicing.reference)} is nowhere in column {quoted(column)}"
            yield SpecFault(self._place_of(column), message, choices(slicing.reference, known))

    def _settle_dates(self, reading: Reading, time: Time) -> Iterator[SpecFault]:
        dates, faults = settle_order([scan.dates for scan in reading.scans])
        reading.report(faults)
        if dates is None:
            return
        periods = count_periods(dates.first, dates.last, time.by)
        if periods > limits.PERIODS:
            message = f"from {dates.first} to {dates.last} are {periods:,} {time.by}s"
            message += f", more than the limit of {limits.PERIODS:,} periods"
            yield SpecFault(
                ("time",),
                message,
                "Choose a longer period in `by`, or leave out or correct the outlying dates.",
            )
            return
        self.found[reading.name].dates = dates
        baseline = None if time.baseline in self._spec.datasets else read_period(time.baseline or "")
        if baseline and baseline.end < dates.first and reading.is_whole:
            first = period_name(dates.first, time.by)
            message = f"the baseline ends with {time.baseline}, and the data starts in {first}"
            yield SpecFault(
                ("time", "baseline"), message, "Name a later period, or a dataset with the earlier rows."
            )

    def _settle_folds(self, reading: Reading) -> Iterator[SpecFault]:
        named = reading.roles.cross_validation
        assert named
        folds = folds_in([scan.folds for scan in reading.scans])
        # Rows that were held out from the cross-validation have no fold, or share one marker.
        if len(folds) < 2 and not reading.roles.is_headline:
            return
        reading.report(
            (number, fault) for number, scan in enumerate(reading.scans) for fault in scan.folds.lacking
        )
        found = self.found[reading.name]
        found.folds, found.fold_names = folds, list(folds)
        if named.case and not reading.problems:
            self._check_cases(reading, named, found)
        per_repeat = Counter(repeat for repeat, _ in found.fold_names)
        if lone := [repeat for repeat, count in per_repeat.items() if count == 1]:
            where = f"repeat {quoted(lone[0])} of " * bool(lone[0]) + quoted(reading.name)
            message = f"{where} has only one fold in column {quoted(named.fold)}"
            mend = "Check the column. For a single split, delete `cross_validation`."
            yield SpecFault(("cross_validation", "fold"), message, mend)
        for position, threshold in enumerate(self._spec.thresholds):
            if threshold.confidence and threshold.chosen_on == reading.name and len(per_repeat) > 1:
                message = "`confidence` needs independent cases, so it cannot go with repeated folds"
                yield SpecFault(("thresholds", position, "confidence"), message, "Delete `confidence`.")

    def _check_cases(self, reading: Reading, named: CrossValidation, found: DatasetGroups) -> None:
        def repeated(names: list[Fold]) -> list[tuple[int, Fault]]:
            codes = {repeat: code for code, repeat in enumerate(dict.fromkeys(repeat for repeat, _ in names))}
            repeats = {fold_key(fold): codes[name[0]] for fold, name in zip(found.folds, names, strict=True)}
            work = partial(repeated_cases, str(named.case), repeats)
            return self._workers.collect(work, [reading.parsed])[0]

        faults = repeated(found.fold_names)
        if faults and not any(repeat for repeat, _ in found.folds):
            names = in_rounds(found.folds, cases=sum(found.folds.values()) - faults[0][1].count)
            if names and not repeated(names):
                found.fold_names, faults = names, []
        reading.report(faults)


def _cells_in(chunk: Chunk, columns: Sequence[str]) -> set[int]:
    """Hashes of the cells that occur, or of enough of them to be too many."""
    cells = np.zeros(len(chunk), np.uint64)
    for column in columns:
        cells = scramble(cells ^ chunk.slices[column].astype(np.uint64))
    return set(distinct(cells)[: limits.SLICE_VALUES + 1].tolist())
