"""From a checked spec to validated rows."""

from collections.abc import Iterable, Sequence

from reportgen.columns.chunk import Inputs, LoadedTable
from reportgen.columns.copies import find_copies
from reportgen.columns.dates.dates_found import dates_found, settle_dates
from reportgen.columns.dates.role import as_of
from reportgen.columns.groups.features_found import FeatureResolver, list_all_features, settle_kinds
from reportgen.columns.groups.folds_found import FoldResolver
from reportgen.columns.groups.quantiles import settle_quantiles
from reportgen.columns.groups.slices_found import SliceResolver
from reportgen.columns.labels.classes import ClassResolver
from reportgen.columns.labels.discovery import discover_classes, lacks_classes
from reportgen.columns.labels.role import Flagged
from reportgen.columns.reading import Reading, header_and_free_columns, readings_of
from reportgen.columns.recode import make_chunks
from reportgen.columns.roles import roles_in
from reportgen.columns.scores.kinds import ScoreResolver
from reportgen.columns.scores.patterns import settle_patterns
from reportgen.columns.scores.recalibration import Recalibrator
from reportgen.columns.spec_checks import check_probability_metrics, settle_check_classes
from reportgen.columns.whole_rows import WholeRows
from reportgen.problems import InputError, Problem
from reportgen.read import memory
from reportgen.spec.check_rules import check_optimism
from reportgen.spec.faults import SpecFault
from reportgen.spec.job_size import check_job_size
from reportgen.spec.load import LoadedSpec
from reportgen.spec.names import printable
from reportgen.workers import Progress, Workers


def load_inputs(loaded: LoadedSpec, workers: Workers, progress: Progress | None = None) -> Inputs:
    """Read and check every dataset."""
    guessed, are_all_features = _write_out_columns(loaded, workers)
    readings = readings_of(loaded, workers)
    _read(loaded, readings, workers, progress)
    return _resolve(loaded, readings, workers, guessed, are_all_features)


def load_whole_rows(loaded: LoadedSpec, workers: Workers) -> tuple[Inputs, WholeRows]:
    """As `load_inputs`, with a way to see every column of the headline's rows."""
    guessed, are_all_features = _write_out_columns(loaded, workers)
    header, _ = header_and_free_columns(loaded, workers)
    readings = readings_of(loaded, workers)
    (headline,) = (reading for reading in readings if reading.name == loaded.spec.headline.dataset)
    headline.ask_for(header)
    _read(loaded, readings, workers, None)
    whole_rows = WholeRows(headline, header, workers)
    return _resolve(loaded, readings, workers, guessed, are_all_features), whole_rows


def _write_out_columns(loaded: LoadedSpec, workers: Workers) -> tuple[list[str], bool]:
    """Gives the models whose classes only the header names, and whether `features` was `all`."""
    guessed, are_all_features = settle_patterns(loaded, workers), loaded.spec.features == "all"
    if are_all_features:
        list_all_features(loaded, workers)
    return guessed, are_all_features


def _read(
    loaded: LoadedSpec, readings: Sequence[Reading], workers: Workers, progress: Progress | None
) -> None:
    try:
        _scan(readings, workers, progress)
        _settle_how_to_read(loaded, readings, workers)
    except MemoryError:
        raise InputError(Problem("the data does not fit in memory", memory.MEND)) from None
    for reading in readings:
        reading.close()


def _resolve(
    loaded: LoadedSpec,
    readings: Sequence[Reading],
    workers: Workers,
    guessed: list[str],
    are_all_features: bool,
) -> Inputs:
    """Settle what the values mean over all datasets, and make the chunks."""
    spec = loaded.spec
    resolver = ClassResolver(spec, readings)
    classes = resolver.resolve()
    slices, folds = SliceResolver(spec, readings), FoldResolver(spec, readings, workers)
    features = FeatureResolver(readings, spec.headline.dataset, may_skip=are_all_features)
    dates = {reading.name: dates_found(reading) for reading in readings}
    faults = [*resolver.faults, *slices.resolve(), *folds.resolve(), *features.resolve()]
    faults += [found.fault for found in dates.values() if found.fault]
    scores = ScoreResolver(spec, readings)
    faults += scores.faults(guessed, resolver.label_keys, len(classes.negatives))
    faults += check_probability_metrics(spec, scores.probability_models)
    if classes.names and all(reading.is_whole for reading in readings):
        faults += settle_check_classes(spec, classes.names)
        periods = sum(found.periods for found in dates.values())
        groups = {"slices": slices.count(), "folds": folds.count(), "periods": periods}
        faults += check_job_size(spec, groups, len(classes.names))
    _refuse(loaded, readings, faults)

    scores.settle(classes.codes)
    chunks = {reading.name: make_chunks(reading, workers) for reading in readings}
    rows = {reading.name: sum(sum(scan.block_rows) for scan in reading.scans) for reading in readings}
    faults += slices.check_crosses(chunks, workers)
    recalibrator = Recalibrator(chunks, workers)
    faults += recalibrator.add_models(spec, scores.probability_models)
    originals = find_copies(spec, chunks, rows, workers)
    for position, check in enumerate(spec.checks):
        faults += check_optimism(spec, ("checks", position), check, originals)
    _refuse(loaded, [], faults)
    tables = {
        reading.name: LoadedTable(
            chunks=chunks[reading.name],
            dropped=reading.left_out("dropped"),
            ignored=reading.left_out("ignored"),
            future=reading.left_out("future"),
            sources=reading.sources(),
            slice_values={column: list(names) for column, names in slices.found[reading.name].items()},
            folds=folds.names.get(reading.name, []),
            copy_of=originals.get(reading.name),
            undated=dates[reading.name].undated,
            dates=dates[reading.name].ends,
            zone=dates[reading.name].zone,
            logged=frozenset(str(role.slot.key) for role in reading.of_kind(Flagged) if reading.has(role)),
        )
        for reading in readings
    }
    return Inputs(
        tables=tables,
        classes=classes.names,
        negative_classes=classes.negatives,
        probability_models=scores.probability_models,
        as_of=as_of(spec),
        features=features.features,
        skipped_features=features.skipped,
        recalibrations=recalibrator.fitted,
        warnings=[found.warning for found in dates.values() if found.warning],
    )


def _refuse(loaded: LoadedSpec, readings: Sequence[Reading], faults: Iterable[SpecFault]) -> None:
    problems = [problem for reading in readings for problem in reading.problems]
    if problems := [*problems, *(loaded.problem(*fault[:3]) for fault in faults)]:
        raise InputError(dict.fromkeys(problems))


def _scan(readings: Sequence[Reading], workers: Workers, progress: Progress | None) -> None:
    rows = sum(reading.open() for reading in readings)
    if workers.is_local and (shortage := memory.shortage(rows, sum(r.bytes_needed for r in readings))):
        raise InputError([*(problem for reading in readings for problem in reading.problems), shortage])
    for reading in readings:
        if progress:
            progress(f"Reading {printable(reading.name)}")
        reading.split()
        reading.scan()


def _settle_how_to_read(loaded: LoadedSpec, readings: Sequence[Reading], workers: Workers) -> None:
    """Some columns can only be read rightly once all their values are known. They get another scan."""
    spec = loaded.spec

    def stop_at(faults: list[SpecFault]) -> None:
        if faults:
            for reading in readings:
                reading.close()
            # Beside problems in the data, these faults may be mere echoes.
            _refuse(loaded, readings, [] if any(reading.problems for reading in readings) else faults)

    if lacks_classes(spec):
        stop_at(list(discover_classes(spec, readings)))
        for reading in readings:
            reading.roles = roles_in(spec, reading.name)
            reading.scan_again()
    for reading in readings:
        settle_dates(reading)
    if any(slicing.quantiles for slicing in spec.slice_columns.values()):
        headline = next((r for r in readings if r.name == spec.headline.dataset), readings[0])
        stop_at(list(settle_quantiles(headline, workers)))
        for reading in readings:
            reading.scan_again()
    settle_kinds(readings)
