"""From a spec to a published report: read, measure, conclude, draw, write."""

import threading
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from reportgen import clock
from reportgen.columns.inputs import load_inputs
from reportgen.columns.preview import problems_in_data
from reportgen.judge.conclude import conclude
from reportgen.measure.run import evaluate_inputs
from reportgen.present.renderer import Renderer
from reportgen.problems import InputError, Problem
from reportgen.publish import ownership
from reportgen.publish.build_inputs import BuildInputs, BuildOptions
from reportgen.publish.formats import metrics_csv, read_results, results_json
from reportgen.publish.history import reopen
from reportgen.publish.index_entry import index_entry
from reportgen.publish.output import Report, Site
from reportgen.publish.owner import Owner
from reportgen.results import Results
from reportgen.spec.load import LoadedSpec, read_draft
from reportgen.spec.names import is_folder_name
from reportgen.workers import Progress, Scheduler, Workers, collecting_seldom


@collecting_seldom()
def build(
    inputs: BuildInputs,
    site: Site,
    options: BuildOptions,
    renderer: Renderer,
    progress: Progress,
    memory: threading.Lock,
) -> Report:
    """Make one report. `memory` is held for as long as the data's rows are."""
    loaded = load(inputs.source, inputs.data, options.as_of)
    name, history = ownership.destinations(site, inputs, loaded)
    inputs.hash_files()
    with memory:
        results, warnings = measure(loaded, options.scheduler, progress)

    owner = ownership.owner_of(inputs, loaded, results, site.folder)
    with ownership.citing_the_name(loaded):
        ownership.claim_report(site, name, loaded, owner)
        if history:
            keeper = ownership.owner_of(inputs, loaded, results, history.folder)
            results = history.record(results, loaded.spec, keeper)
        else:
            results = conclude(results, loaded.spec)

    # The next build may be skipped only if this one read what was hashed, and has nothing to repeat.
    warnings += history.warnings if history else []
    is_settled = inputs.covers(source.sha256 for data in results.datasets for source in data.sources)
    fingerprint = inputs.fingerprint(site.folder, options) if is_settled and not warnings else None

    progress("drawing the pages")
    templates = loaded.path(loaded.spec.theme.templates) if loaded.spec.theme.templates else None
    stored = results_json(results)
    report = _publish(site, name, results, stored, renderer, templates, options, owner, fingerprint)
    return replace(report, warnings=[*warnings, *report.warnings])


@collecting_seldom()
def evaluate(inputs: BuildInputs, options: BuildOptions) -> tuple[Results, list[str]]:
    """The results that `build` would publish, and its warnings."""
    loaded = load(inputs.source, inputs.data, options.as_of)
    results, warnings = measure(loaded, options.scheduler)
    if history := ownership.history_of(inputs, loaded):
        keeper = ownership.owner_of(inputs, loaded, results, history.folder)
        return history.consult(results, loaded.spec, keeper), [*warnings, *history.warnings]
    return conclude(results, loaded.spec), warnings


def validate(inputs: BuildInputs, scheduler: Scheduler, progress: Progress) -> list[str]:
    """Read and check a spec and its data. Returns the warnings."""
    loaded = load(inputs.source, inputs.data)
    with connect(scheduler, loaded) as workers:
        return list(getattr(load_inputs(loaded, workers, progress), "warnings", []))


def redraw(
    file: Path, site: Site, options: BuildOptions, renderer: Renderer, templates: Path | None
) -> Report:
    """Draw stored results again: over the report that shows that very run, and never over another."""
    name = site.report_holding(file) or read_results(file).name or ""
    name = name if is_folder_name(name) else "report"
    with site.queue(name).turn():
        results = reopen(file)
        name, stored = ownership.claim_for_stored(site, name, file, results)
        previous = site.manifest(name)
        owner = previous.owner if previous else None
        return _publish(site, name, results, stored, renderer, templates, options, owner, None)


def load(source: Path | Mapping[str, Any], data: Mapping[str, Any], as_of: date | None = None) -> LoadedSpec:
    """A checked spec. A faulty one is refused together with whatever is plainly wrong in its data."""
    draft = read_draft(source, data)
    if draft.problems:
        raise InputError([*draft.problems, *problems_in_data(draft)])
    loaded = draft.loaded
    loaded.spec.as_of = as_of or loaded.spec.as_of
    if loaded.spec.as_of and clock.is_in_the_future(loaded.spec.as_of):
        message = f"the as-of date {loaded.spec.as_of} is in the future"
        raise InputError(loaded.problem(("as_of",), message, clock.FUTURE_MEND))
    return loaded


def measure(
    loaded: LoadedSpec, scheduler: Scheduler, progress: Progress | None = None
) -> tuple[Results, list[str]]:
    """The figures, not yet judged, and the warnings from reading the data."""
    with connect(scheduler, loaded) as workers:
        inputs = load_inputs(loaded, workers, progress)
        results = evaluate_inputs(loaded, inputs, workers, progress)
    results.as_of = loaded.spec.as_of.isoformat() if loaded.spec.as_of else None
    return results, list(getattr(inputs, "warnings", []))


def connect(scheduler: Scheduler, loaded: LoadedSpec) -> AbstractContextManager[Workers]:
    """This process's threads, unless there is a scheduler or the data is already in Dask."""
    if not scheduler and not any(hasattr(frame, "__dask_graph__") for frame in loaded.frames.values()):
        return nullcontext(Workers())
    try:
        from reportgen import dask_workers
    except ModuleNotFoundError as error:
        message = f"a scheduler needs Dask, and {error.name} is not installed"
        raise InputError(Problem(message, 'From the reportgen folder, run: pip install ".[dask]"')) from None
    return dask_workers.connect(scheduler or None)


def _publish(
    site: Site,
    name: str,
    results: Results,
    stored: bytes,
    renderer: Renderer,
    templates: Path | None,
    options: BuildOptions,
    owner: Owner | None,
    fingerprint: str | None,
) -> Report:
    attachments = {"results.json": stored, "spec.yaml": results.spec.encode()}
    pages = renderer.render(results, templates, attachments, options.figures)
    files = {**pages.files, "results.json": stored, "metrics.csv": metrics_csv(results)}
    # Installing a missing library or font changes the report, though none of its inputs.
    if pages.problems or pages.warnings:
        fingerprint = None
    manifest = site.publish(name, files, index_entry(results), owner, fingerprint)
    return Report(site.folder / name, manifest, results, pages.problems, pages.warnings)
