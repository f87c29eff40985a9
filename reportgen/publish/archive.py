"""The pages of earlier runs, which `archive` keeps at runs/DATE/index.html in the report's folder."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from reportgen.present.renderer import Renderer
from reportgen.problems import InputError
from reportgen.publish.history import History
from reportgen.publish.output import Site, run_page
from reportgen.results import Results


@dataclass
class Archive:
    # By each page's path in the report's folder: the hash of the figures of the run that it shows.
    pages: dict[str, str] = field(default_factory=dict)
    # The pages that the site does not have yet.
    drawn: dict[str, bytes] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def draw_archive(
    site: Site, name: str, history: History, most: int, renderer: Renderer, templates: Path | None
) -> Archive:
    """The pages of the newest earlier runs. One is drawn only if it is missing, or its run was restated."""
    by_date = {stored.entry.run.date: stored for stored in history.past}
    manifest, archive = site.manifest(name), Archive()
    for date in sorted(by_date, reverse=True)[:most]:
        stored, page = by_date[date], run_page(date)
        shown = manifest.pages.get(page) if manifest and site.holds(name, manifest, page) else None
        try:
            if shown != stored.entry.figures:
                archive.drawn[page] = _draw(history.reopen(stored), renderer, templates)
        except InputError as error:
            # An earlier run is no reason to withhold tonight's verdict.
            archive.warnings.append(f"the page of the run of {date} was not drawn: {error}")
        else:
            archive.pages[page] = stored.entry.figures
    return archive


def _draw(results: Results, renderer: Renderer, templates: Path | None) -> bytes:
    """A page that links to no other earlier run, since their pages expire."""
    results.history[-1].has_page = True
    return renderer.screen_page(results, templates)


def link_runs(results: Results, pages: Collection[str]) -> None:
    """Mark the earlier runs that have one of these pages. Of several on one date, that is the last."""
    last_by_date = {run.date: run for run in results.history[:-1]}
    for run in results.history:
        run.has_page = run is last_by_date.get(run.date) and run_page(run.date) in pages
