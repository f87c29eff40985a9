"""From a checked spec to validated rows."""

from collections.abc import Callable, Sequence
from functools import partial

from reportgen.columns.chunk import Inputs, LoadedTable
from reportgen.columns.classes import Classes, ClassResolver
from reportgen.columns.copies import find_copies
from reportgen.columns.fold_columns import fold_key
from reportgen.columns.groups_found import DatasetGroups, GroupResolver
from reportgen.columns.patterns import settle_patterns
from reportgen.columns.reading import Reading, readings_of
from reportgen.columns.recode import Coding, group_blocks, make_chunk
from reportgen.columns.score_kinds import ScoreResolver
from reportgen.columns.spec_checks import check_probability_metrics, settle_check_classes
from reportgen.problems import InputError, Problem
from reportgen.read import memory
from reportgen.spec.check_rules import check_optimism
from reportgen.spec.faults import SpecFault
from reportgen.spec.job_size import check_job_size
from reportgen.spec.load import LoadedSpec
from reportgen.spec.names import printable, value_key
from reportgen.workers import Handle, Workers


def load_inputs(
    loaded: LoadedSpec,
    workers: Workers,
    progress: Callable[[str], None] | None = None,
) -> Inputs:
    """Read and check every dataset."""
    spec = loaded.spec
    guessed = settle_patterns(loaded, workers)
    readings = readings_of(loaded, workers)
    try:
        _read(readings, workers, progress)
    except MemoryError:
        raise InputError(Problem("the data does not fit in memory", memory.MEND)) from None

    resolver = ClassResolver(spec, readings)
    classes = resolver.resolve()
    grouper = GroupResolver(spec, readings, workers)
    groups = grouper.resolve()
    scores = ScoreResolver(spec, readings)
    faults = [*resolver.faults, *grouper.faults]
    faults += scores.faults(guessed, resolver.label_keys, len(classes.negatives))
    faults += check_probability_metrics(spec, scores.probability_models)
    if classes.names and all(reading.is_whole for reading in readings):
        faults += settle_check_classes(spec, classes.names)
        faults += check_job_size(spec, grouper.counts(), len(classes.names))
    _refuse(loaded, [problem for reading in readings for problem in reading.problems], faults)

    chunks = {r.name: _chunks(r, classes, scores, groups[r.name], workers) for r in readings}
    rows = {reading.name: sum(sum(scan.block_rows) for scan in reading.scans) for reading in readings}
    faults += grouper.check_crosses(chunks)
    originals = find_copies(spec, chunks, rows, workers)
    for position, check in enumerate(spec.checks):
        faults += check_optimism(spec, ("checks", position), check, originals)
    _refuse(loaded, [], faults)
    tables = {
        reading.name: LoadedTable(
            chunks=chunks[reading.name],
            dropped=sum(scan.dropped for scan in reading.scans),
            ignored=sum(scan.ignored for scan in reading.scans),
            sources=reading.sources(),
            slice_values={column: list(names) for column, names in groups[reading.name].slices.items()},
            folds=groups[reading.name].fold_names,
            copy_of=originals.get(reading.name),
        )
        for reading in readings
    }
    return Inputs(tables, classes.names, classes.negatives, scores.probability_models)


def _refuse(loaded: LoadedSpec, problems: list[Problem], faults: Sequence[SpecFault]) -> None:
    if problems or faults:
        raise InputError(dict.fromkeys([*problems, *(loaded.problem(*fault[:3]) for fault in faults)]))


def _read(readings: Sequence[Reading], workers: Workers, progress: Callable[[str], None] | None) -> None:
    rows = sum(reading.open() for reading in readings)
    if workers.is_local and (shortage := memory.shortage(rows, sum(r.bytes_needed for r in readings))):
        raise InputError([*(problem for reading in readings for problem in reading.problems), shortage])
    for reading in readings:
        if progress:
            progress(f"Reading {printable(reading.name)}")
        reading.split()
        reading.scan()


def _chunks(
    reading: Reading, classes: Classes, scores: ScoreResolver, groups: DatasetGroups, workers: Workers
) -> list[Handle]:
    coding = Coding(
        classes=classes.codes,
        scores=scores.coding(reading, classes.codes),
        slices={
            column: {value_key(name): code for code, name in enumerate(names)}
            for column, names in groups.slices.items()
        },
        folds={fold_key(fold): code for code, fold in enumerate(groups.folds)},
        date_order=groups.dates.order if groups.dates else None,
    )
    blocks = list(group_blocks(reading.scans))
    chunks = workers.map(
        partial(make_chunk, coding),
        [tuple(block for _, block in own) for own in blocks],
        [[reading.parsed[partition] for partition, _ in own] for own in blocks],
    )
    reading.parsed = []
    return chunks
