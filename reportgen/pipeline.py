"""From a spec to a published report: read, measure, judge, present, publish."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from datetime import date
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen import clock
from reportgen.columns.inputs import load_inputs
from reportgen.columns.preview import problems_in_data
from reportgen.judge.conclude import conclude
from reportgen.measure.run import evaluate_inputs
from reportgen.present.renderer import Pages, Renderer
from reportgen.problems import InputError, Problem
from reportgen.publish import ownership
from reportgen.publish.archive import Archive, draw_archive, link_runs
from reportgen.publish.brief import Brief
from reportgen.publish.build_inputs import BuildInputs, BuildOptions
from reportgen.publish.failures import Failures
from reportgen.publish.formats import metrics_csv, read_results, results_json
from reportgen.publish.history import History, reopen
from reportgen.publish.output import Manifest, Report, Site
from reportgen.results import Results
from reportgen.spec.baseline import check_baseline_is_near
from reportgen.spec.faults import SpecFault
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.load import LoadedSpec, read_draft
from reportgen.spec.names import is_folder_name
from reportgen.workers import Progress, Scheduler, Workers, collecting_seldom

if TYPE_CHECKING:
    import pandas as pd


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
    templates, archive = _templates(loaded), Archive()
    with ownership.citing_the_name(loaded):
        site.check_claim(name, owner)
        if history:
            with history.writing(ownership.owner_of(inputs, loaded, results, history.folder)):
                results = judge(results, loaded, history)
                history.add(results)
            warnings += history.warnings
        else:
            results = judge(results, loaded)

    progress("drawing the pages")
    if history:
        archive = draw_archive(site, name, history, loaded.spec.archive, renderer, templates)
        link_runs(results, archive.pages)
    about = cache(lambda: (_brief(results, templates), inputs.fingerprint(site.folder, options)))
    pages = _draw(results, results_json(results), renderer, templates, options, meanwhile=about)
    brief, fingerprint = about()
    warnings += [*archive.warnings, *pages.warnings]

    # The next build may be skipped only if this one read what was hashed, and has nothing to say again.
    is_settled = inputs.covers(source.sha256 for data in results.datasets for source in data.sources)
    may_skip = is_settled and not warnings and not pages.problems
    contents = pages.files | archive.drawn
    files = site.hashes(name, contents, kept=archive.pages)
    manifest = Manifest(owner, fingerprint if may_skip else None, brief, files, archive.pages)
    site.publish(name, manifest, contents, ownership.unlisted_files(site, name, loaded))
    return Report(site.folder / name, manifest, results, pages.problems, warnings)


@collecting_seldom()
def evaluate(inputs: BuildInputs, as_of: date | None, scheduler: Scheduler) -> tuple[Results, list[str]]:
    """The results that `build` would publish, and its warnings."""
    loaded = load(inputs.source, inputs.data, as_of)
    results, warnings = measure(loaded, scheduler)
    history = ownership.history_of(inputs, loaded)
    if history is None:
        if loaded.spec.history:
            message = "stored runs are kept under the spec's name, and it has none, so none were read"
            warnings.append(str(loaded.problem(("history",), message, 'Add "name": "my_report".')))
        return judge(results, loaded), warnings
    history.read(ownership.owner_of(inputs, loaded, results, history.folder))
    return judge(results, loaded, history), [*warnings, *history.warnings]


def validate(inputs: BuildInputs, as_of: date | None, scheduler: Scheduler, progress: Progress) -> list[str]:
    """Read and check a spec and its data. Returns the warnings."""
    loaded = load(inputs.source, inputs.data, as_of)
    with connect(scheduler, loaded) as workers:
        return load_inputs(loaded, workers, progress).warnings


def mistakes(
    inputs: BuildInputs, as_of: date | None, top: int, in_slice: str | None, segment: str | int | None
) -> tuple["pd.DataFrame", list[str]]:
    """The headline's most confident mistakes, and the warnings from reading the data."""
    from reportgen.measure.mistakes import worst_mistakes

    loaded = load(inputs.source, inputs.data, as_of)
    with connect(None, loaded) as workers:
        return worst_mistakes(loaded, workers, top, in_slice, segment)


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
        owner, run_pages = (previous.owner, previous.pages) if previous else (None, {})
        pages = _draw(results, stored, renderer, templates, options)
        files = site.hashes(name, pages.files, kept=run_pages)
        manifest = Manifest(owner, None, _brief(results, templates), files, run_pages)
        site.publish(name, manifest, pages.files)
        Failures(site).show_on_page(name)
    return Report(site.folder / name, manifest, results, pages.problems, pages.warnings)


def load(source: Path | Mapping[str, Any], data: Mapping[str, Any], as_of: date | None = None) -> LoadedSpec:
    """A checked spec. A faulty one is refused together with whatever is plainly wrong in its data."""
    draft = read_draft(source, data)
    if draft.problems:
        raise InputError([*draft.problems, *problems_in_data(draft)])
    loaded = draft.loaded
    loaded.spec.as_of = as_of or loaded.spec.as_of
    if faults := list(_faults_of_run(loaded.spec)):
        raise InputError(loaded.problem(*fault[:3]) for fault in faults)
    return loaded


def _faults_of_run(spec: Spec) -> Iterator[SpecFault]:
    """Those that depend on the as-of date, which the caller may have given."""
    if spec.as_of and clock.is_in_the_future(spec.as_of):
        yield SpecFault(("as_of",), f"the as-of date {spec.as_of} is in the future", clock.FUTURE_MEND)
    yield from check_baseline_is_near(spec)


def measure(
    loaded: LoadedSpec, scheduler: Scheduler, progress: Progress | None = None
) -> tuple[Results, list[str]]:
    """The figures, not yet judged, and the warnings from reading the data."""
    with connect(scheduler, loaded) as workers:
        inputs = load_inputs(loaded, workers, progress)
        results = evaluate_inputs(loaded, inputs, workers, progress)
    results.as_of = loaded.spec.as_of.isoformat() if loaded.spec.as_of else None
    return results, list(inputs.warnings)


def judge(results: Results, loaded: LoadedSpec, history: History | None = None) -> Results:
    """The figures with their checks and findings, in the light of the stored runs."""
    if history:
        history.place(results)
        results = conclude(results, loaded.spec, [each.entry.run for each in history.past], history.repeated)
    else:
        results = conclude(results, loaded.spec)
    if results.checks:
        from reportgen.present.check_messages import add_messages

        add_messages(results, _templates(loaded))
    return results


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


def _templates(loaded: LoadedSpec) -> Path | None:
    return loaded.path(loaded.spec.theme.templates) if loaded.spec.theme.templates else None


def _brief(results: Results, templates: Path | None) -> Brief:
    # Imported late, so that the templates' views load while the charts are drawn.
    from reportgen.publish.briefing import brief_of

    return brief_of(results, templates)


def _draw(
    results: Results,
    stored: bytes,
    renderer: Renderer,
    templates: Path | None,
    options: BuildOptions,
    meanwhile: Callable[[], object] = lambda: None,
) -> Pages:
    """All the files of a report. `stored` is its results.json."""
    attachments = {"results.json": stored, "spec.yaml": results.spec.encode()}
    pages = renderer.render(results, templates, attachments, options.figures, options.tables, meanwhile)
    pages.files |= {"results.json": stored, "metrics.csv": metrics_csv(results)}
    return pages
