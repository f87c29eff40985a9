"""Which report, and which history, a spec or a stored run may write to."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from reportgen.problems import InputError
from reportgen.publish.archive import link_runs
from reportgen.publish.build_inputs import BuildInputs
from reportgen.publish.formats import read_results, results_json
from reportgen.publish.hashing import short_hash
from reportgen.publish.history import History
from reportgen.publish.output import INDEX, REPORT_FILES, Site, run_page
from reportgen.publish.owner import NameTakenError, Owner
from reportgen.results import Results
from reportgen.spec.load import LoadedSpec
from reportgen.spec.names import fold


def owner_of(inputs: BuildInputs, loaded: LoadedSpec, results: Results, folder: Path) -> Owner:
    spec, headline = loaded.spec, results.headline
    data: list[object] = [source.sha256 for dataset in results.datasets for source in dataset.sources]
    if not (data and all(data)):
        # A table in memory and a table of counts have no hash, so they are known by what they gave.
        key = (headline.metric, headline.dataset, headline.model, None)
        data += [dataset.class_weights for dataset in results.datasets]
        data += [row.value for row in results.rows if (row.metric, row.dataset, row.model, row.slice) == key]
    return replace(
        Owner.at(inputs.file, folder),
        subject=short_hash(fold(spec.label or ""), fold(spec.positive_class or "")),
        models=[short_hash(model) for model in spec.models],
        title=short_hash(results.title),
        data=short_hash(data),
    )


def destinations(site: Site, inputs: BuildInputs, loaded: LoadedSpec) -> tuple[str, History | None]:
    """The report's name, and its history if it keeps one."""
    name = loaded.spec.name
    if name is None:
        message = "a spec that is not a file needs a name, for the report's folder"
        raise InputError(loaded.problem(("name",), message, 'Add "name": "my_report".'))
    history = history_of(inputs, loaded)
    if history and history.folder.resolve().is_relative_to(site.folder.resolve()):
        message = f"{history.folder} is inside the output folder, which is for publishing and may be deleted"
        mend = "Give `history` a path outside it, or choose another --out."
        raise InputError(loaded.problem(("history",), message, mend))
    return name, history


def history_of(inputs: BuildInputs, loaded: LoadedSpec) -> History | None:
    name, setting = loaded.spec.name, loaded.spec.history
    return History(inputs.history_folder(name, setting)) if name and setting else None


@contextmanager
def citing_the_name(loaded: LoadedSpec) -> Iterator[None]:
    """Point a refusal at the spec's `name`."""
    try:
        yield
    except NameTakenError as error:
        raise NameTakenError(loaded.problem(("name",), p.message, p.mend) for p in error.problems) from None


def unlisted_files(site: Site, name: str, loaded: LoadedSpec) -> list[str]:
    """The files of a report that has lost its manifest, if it quotes this very spec."""
    folder = site.folder / name
    if site.manifest(name):
        return []
    try:
        stored = read_results(folder / "results.json")
        # The page links to the PDF that was built with it. Any other PDF is the user's.
        has_pdf = b"report.pdf" in (folder / INDEX).read_bytes()
    except (InputError, OSError):
        return []
    files = [file for file in REPORT_FILES if has_pdf or file != "report.pdf"]
    files += [run_page(run.date) for run in stored.history if run.has_page]
    return files if stored.spec == loaded.public_text else []


def claim_for_stored(site: Site, name: str, file: Path, results: Results) -> tuple[str, bytes]:
    """The folder in which stored results are drawn, and what its results.json will hold."""
    if site.report_holding(file):
        # Keep the bytes: a later release may have stored more than this one reads.
        return name, file.read_bytes()
    link_runs(results, pages=())
    content = results_json(results)
    if not site.is_free_for(name, content):
        name = f"{name}-{datetime.fromisoformat(results.created):%Y-%m-%d-%H%M%S}"
        # Stops here if a spec has built a report of that very name.
        site.check_claim(name, None)
    return name, content
