"""The first pass over a partition: its rows as arrays, which stay where they are, and a summary of them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from reportgen.columns.block_rows import BlockRows, Places, places_of
from reportgen.columns.class_columns import NO_CLASS, name_classes
from reportgen.columns.date_order import DateScan, read_days
from reportgen.columns.fold_columns import CodedFolds, FoldScan, read_folds
from reportgen.columns.model_scores import ScoreScan, convert_scores, read_scores, winning_classes
from reportgen.columns.roles import Roles
from reportgen.problems import InputError, Problem
from reportgen.read.partitions import Block, Fault, Partition, Request
from reportgen.read.values.categories import Coded, code_type, count_and_first, distinct_texts
from reportgen.read.values.where import rows_where
from reportgen.spec import limits
from reportgen.spec.models import Slicing
from reportgen.spec.names import BLANK, listed, nearest, quoted, value_key
from reportgen.stats.arrays import BoolArray, FloatArray, HashArray, IntArray

# Beyond this many spellings in one block, a column is over its limit however they fold.
_MOST_SPELLINGS = 10 * max(limits.CLASSES, limits.SLICE_VALUES)
_IF_A_CLASS = "If it is a class, name it in `negative_class` or `classes`."


@dataclass(frozen=True)
class Parsed:
    """A block's rows, with codes of its own. Every array has the rows on its last axis."""

    places: Places
    label: Coded
    # By model. Its scores are in the order of `Model.scored_classes`, or one array; logits are log-odds.
    predictions: dict[str, Coded]
    scores: dict[str, list[FloatArray]]
    slices: dict[str, Coded]
    weight: FloatArray | None
    cluster: HashArray | None
    # (orders, rows), as `to_days` gives them.
    days: IntArray | None
    folds: CodedFolds | None
    case: HashArray | None

    def only(self, rows: BoolArray) -> "Parsed":
        def taken(part: Any) -> Any:
            if isinstance(part, Coded | CodedFolds):
                return part._replace(codes=part.codes[rows])
            if isinstance(part, dict):
                return {name: taken(own) for name, own in part.items()}
            return (
                None
                if part is None
                else list(map(taken, part))
                if isinstance(part, list)
                else part[..., rows]
            )

        parts = {name: taken(part) for name, part in vars(self).items() if name != "places"}
        return Parsed(places_of(self.places, rows), **parts)


class Sighting(NamedTuple):
    text: str
    rows: int
    first_row: int


@dataclass
class Scan:
    """What was seen in a partition."""

    block_rows: list[int] = field(default_factory=list)
    # The rows left out: by `where`, by `ignore_labels` and by `missing: drop`.
    excluded: int = 0
    ignored: int = 0
    dropped: int = 0
    rows_from: Counter[Path] = field(default_factory=Counter)
    labels: list[Sighting] = field(default_factory=list)
    # By model.
    predictions: defaultdict[str, list[Sighting]] = field(default_factory=lambda: defaultdict(list))
    scores: defaultdict[str, ScoreScan] = field(default_factory=lambda: defaultdict(ScoreScan))
    # By column: its slices, a categorical's own order, and some of the values that `where` excluded.
    slices: defaultdict[str, list[Sighting]] = field(default_factory=lambda: defaultdict(list))
    orders: dict[str, list[str]] = field(default_factory=dict)
    unwanted: dict[str, list[str]] = field(default_factory=dict)
    dates: DateScan = field(default_factory=DateScan)
    folds: FoldScan = field(default_factory=FoldScan)
    has_weight: bool = False
    has_too_many_values: bool = False
    faults: list[Fault] = field(default_factory=list)
    # What stopped the partition from being read to its end.
    problems: list[Problem] = field(default_factory=list)


def scan_partition(partition: Partition, request: Request, roles: Roles) -> tuple[list[Parsed], Scan]:
    parsed, scan, first_row = [], Scan(), 0
    try:
        for block in partition.blocks():
            scan.faults += block.faults
            scan.rows_from.update(block.rows_from)
            if len(block):
                rows = BlockRows(block, first_row, request, roles.missing)
                if kept := _BlockScan(block, rows, request, roles, scan).run():
                    parsed.append(kept)
                    scan.block_rows.append(len(kept.places))
                scan.faults += rows.faults
            first_row += len(block)
    except InputError as error:
        scan.problems = error.problems
    return parsed, scan


def why_empty(scans: Sequence[Scan], roles: Roles) -> tuple[str, str] | None:
    """The message and its mend, if no row of a dataset counts for anything."""
    if any(scan.block_rows for scan in scans):
        if roles.weight and not any(scan.has_weight for scan in scans):
            return (
                f"every weight in column {quoted(roles.weight)} is zero, or below 1e-15",
                "Check the column.",
            )
        return None
    mend = "Check the step that wrote the data."
    if dropped := sum(scan.dropped for scan in scans):
        return f"all {dropped:,} rows have a missing value", mend
    if ignored := sum(scan.ignored for scan in scans):
        return f"all {ignored:,} rows have one of `ignore_labels`", mend
    if excluded := sum(scan.excluded for scan in scans):
        found = {column: texts for scan in scans for column, texts in scan.unwanted.items()}
        mend = " ".join(f"Column {quoted(column)} holds {listed(texts)}." for column, texts in found.items())
        return f"none of the {excluded:,} rows matches `where`", mend
    return "there are no rows", mend


def too_many_values(column: str, is_class: bool) -> tuple[str, str]:
    if is_class:
        message = f"column {quoted(column)} has more than the limit of {limits.CLASSES:,} classes"
        return (
            message,
            "Check that it is the right column. A model that gives numbers is written {score: column}.",
        )
    message = f"the slice column {quoted(column)} has more than the limit of {limits.SLICE_VALUES:,} values"
    return message, "Give numbers `bands`, follow dates with `time`, or take it out of `slices`."


@dataclass
class _BlockScan:
    block: Block
    rows: BlockRows
    request: Request
    roles: Roles
    scan: Scan

    def run(self) -> Parsed | None:
        """None if no row is left."""
        rows, roles, scan = self.rows, self.roles, self.scan
        self._apply_where()
        label = self._read_label() if len(rows) else None
        if label is None or not len(rows):
            return None
        folds, case = None, None
        if roles.cross_validation:
            folds, case = read_folds(rows, roles.cross_validation, roles.is_headline, scan.folds)
        parsed = Parsed(
            places=rows.places,
            label=label,
            predictions={
                model: self._read_prediction(model, column) for model, column in roles.predictions.items()
            },
            scores={model: read_scores(rows, roles.models[model]) for model in roles.scores},
            slices={column: self._read_slices(slicing) for column, slicing in roles.slices.items()},
            weight=self._read_weight(roles.weight) if roles.weight else None,
            cluster=self._read_cluster(roles.cluster) if roles.cluster else None,
            # Last, so that the dates' range leaves out the rows that are dropped.
            days=read_days(rows, roles.time, scan.dates) if roles.time else None,
            folds=folds,
            case=case,
        )
        if roles.missing == "drop" and rows.incomplete.any():
            parsed = parsed.only(~rows.incomplete)
            scan.dropped += len(rows) - len(parsed.places)
        if not len(parsed.places):
            return None
        self._record(parsed)
        self._convert_scores(parsed)
        return parsed

    def _apply_where(self) -> None:
        wanted = rows_where(self.rows.columns, self.request.where)
        if wanted is None:
            return
        if not wanted.any():
            for column in self.request.where:
                if coded := distinct_texts(self.rows.columns[column]):
                    self.scan.unwanted[column] = list(filter(None, coded.texts))[:100]
        self.scan.excluded += self.rows.keep(wanted)

    def _read_categories(self, column: str, is_class: bool) -> Coded:
        coded = distinct_texts(self.rows.columns[column], _MOST_SPELLINGS)
        if coded is None:
            self.rows.add([Fault("too many", column, 0, 0, *too_many_values(column, is_class))])
            self.scan.has_too_many_values = True
            return Coded(np.zeros(len(self.rows), np.int8), [NO_CLASS])
        return coded

    def _read_label(self) -> Coded:
        rows, roles = self.rows, self.roles
        if roles.label not in rows.columns:
            self._refuse_misspelt_label()
            return Coded(np.zeros(len(rows), np.int8), [NO_CLASS])
        coded = self._read_categories(roles.label, is_class=True)
        label, is_ignored, is_missing = name_classes(rows, coded, roles, roles.ignored_labels)
        if roles.missing != "pending" and not self.scan.has_too_many_values:
            advice = "If it has yet to arrive, add `missing: pending`."
            self._note_missing_class(roles.label, coded, is_missing, advice)
        if roles.ignored_labels:
            self.scan.ignored += rows.keep(~is_ignored)
            label = label._replace(codes=label.codes[~is_ignored])
        return label

    def _refuse_misspelt_label(self) -> None:
        """Labels may have yet to get a column, but a slip in its name must not pass for that."""
        label, used = self.roles.label, set(map(value_key, self.request.columns))
        if meant := nearest(
            label, (name for name in self.block.header if value_key(name) not in used), cutoff=0.8
        ):
            message = f"there is no column {quoted(label)}, which {self.request.named_at[label]} names"
            mend = f"Did you mean {quoted(meant)}? If no label has arrived, add a blank column."
            self.rows.add([Fault("absent", label, 0, 0, message, mend)])

    def _read_prediction(self, model: str, column: str) -> Coded:
        coded = self._read_categories(column, is_class=True)
        abstentions = set(map(value_key, self.roles.models[model].abstain))
        calls, _, is_missing = name_classes(self.rows, coded, self.roles, abstentions)
        if not self.scan.has_too_many_values:
            self._note_missing_class(
                column, coded, is_missing, "If the model gave no answer, list it in `abstain`."
            )
        return calls

    def _note_missing_class(self, column: str, written: Coded, rows: BoolArray, advice: str) -> None:
        is_marker = bool(written.texts[written.codes[rows.argmax()]].strip())
        advice = f"{advice} {_IF_A_CLASS}" if is_marker else advice.replace("list it", f"list {BLANK}")
        self.rows.note_missing(column, rows, advice)

    def _read_slices(self, slicing: Slicing) -> Coded:
        if slicing.bands:
            values = self.rows.numbers_or_nan(slicing.column)
            # In the column's own precision, so that a float32 0.7 is not under an edge of 0.7.
            with np.errstate(over="ignore"):
                bands = np.searchsorted(np.array(slicing.bands, values.dtype), values, side="right")
            bands[np.isnan(values)] = len(slicing.bands) + 1
            return Coded(bands.astype(code_type(len(slicing.bands) + 2)), [*slicing.band_names, ""])
        coded = self._read_categories(slicing.column, is_class=False)
        kind = self.rows.columns[slicing.column].type
        if pa.types.is_dictionary(kind) and kind.ordered:
            self.scan.orders[slicing.column] = max(
                self.scan.orders.get(slicing.column, []), coded.texts, key=len
            )
        return coded

    def _read_weight(self, column: str) -> FloatArray:
        values = self.rows.numbers(column)
        self.rows.refuse(
            column, values < 0, "is a negative weight", "A weight says how many cases a row stands for."
        )
        too_heavy = (values > limits.COUNT) & (values < np.inf)
        self.rows.refuse(
            column, too_heavy, f"is above the limit of {limits.COUNT:.0e}", "Scale the weights down."
        )
        return values

    def _read_cluster(self, column: str) -> HashArray:
        from reportgen.read.values.identifiers import hash_texts

        keys, missing = self.rows.identifiers(column)
        self.rows.note_missing(column, missing)
        return hash_texts(keys)

    def _record(self, parsed: Parsed) -> None:
        def sightings(coded: Coded) -> list[Sighting]:
            counted = zip(coded.texts, count_and_first(coded.codes, len(coded.texts)), strict=True)
            return [
                Sighting(text, rows, int(parsed.places[first])) for text, (rows, first) in counted if rows
            ]

        scan = self.scan
        scan.labels += sightings(parsed.label)
        for model, calls in parsed.predictions.items():
            scan.predictions[model] += sightings(calls)
        for column, slices in parsed.slices.items():
            scan.slices[column] += sightings(slices)
        if parsed.folds:
            for fold, rows in zip(parsed.folds.folds, np.bincount(parsed.folds.codes).tolist(), strict=False):
                if fold and rows:
                    scan.folds.rows[fold] += rows
        if parsed.weight is not None:
            scan.has_weight |= bool((parsed.weight > 1e-15).any())

    def _convert_scores(self, parsed: Parsed) -> None:
        """Afterwards a model has predictions only if it has no scores, or if there are several classes."""
        for name, written in parsed.scores.items():
            calls = parsed.predictions.pop(name, None)
            parsed.scores[name] = convert_scores(
                written, calls, parsed.places, name, self.roles, self.scan.scores[name]
            )
            if self.roles.positive_class is None:
                parsed.predictions[name] = winning_classes(written, self.roles.models[name])
