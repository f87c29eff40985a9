"""Many specs in one command: finding them, sharing out `--data`, building them side by side, summing up."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self, TypeVar

from reportgen.problems import InputError, Problem
from reportgen.publish.build_inputs import SPEC_SUFFIXES, BuildInputs
from reportgen.publish.output import Outcome, Site
from reportgen.publish.owner import route_to
from reportgen.spec.document import path_from
from reportgen.spec.names import choices, fold, quoted
from reportgen.workers import usable_cores

T = TypeVar("T")

# A renderer takes as long to warm up as to make a report or two, and this process can feed about four.
REPORTS_WORTH_A_RENDERER = 6
MOST_RENDERERS = 4


def find_specs(paths: Sequence[Path]) -> tuple[list[Path], list[Problem]]:
    """The files named and the YAML files directly in the folders named, each once. By default, in specs/."""
    if not paths and not Path("specs").is_dir():
        mend = "Name a spec, as in `reportgen build my_spec.yaml`. `reportgen init DATA` writes one."
        raise InputError(Problem("there is no specs/ folder here", mend))
    found: dict[str, Path] = {}
    problems = []
    for path in paths or [Path("specs")]:
        files = [path]
        if os.path.isdir(path):  # noqa: PTH112 (Path's raises on a name that is too long)
            files = sorted(file for file in path.glob("[!.]*") if file.suffix.lower() in SPEC_SUFFIXES)
        if not files:
            mend = "Specs end in .yaml or .yml. `reportgen init DATA` writes one."
            problems.append(Problem("there is no spec in this folder", mend, str(path)))
        for file in files:
            found.setdefault(route_to(file, Path()), file)
    return list(found.values()), problems


def parse_data(options: Sequence[str]) -> dict[str, str]:
    data: dict[str, str] = {}
    for option in options:
        name, _, path = option.partition("=")
        if not (name and path):
            mend = "Name the dataset too, as in --data test=today.csv."
            raise InputError(Problem(f"--data {quoted(option)} is not NAME=PATH", mend))
        if name in data:
            mend = "Give it once. A glob in quotes reads several files."
            raise InputError(Problem(f"--data is given twice for {quoted(name)}", mend))
        data[name] = path
    return data


def read_specs(files: Sequence[Path], data: Mapping[str, str]) -> dict[Path, BuildInputs]:
    """Each spec with the data meant for it: that for datasets it names, or all if it names none."""
    specs = {file: BuildInputs.read(file, {}) for file in files}
    for inputs in specs.values():
        inputs.data = {name: data[name] for name in data if name in inputs.datasets or not inputs.datasets}
    # Adding a misspelt dataset would leave the headline on yesterday's file.
    known = {name: None for inputs in specs.values() for name in inputs.datasets}
    if unused := [name for name in data if not any(name in inputs.data for inputs in specs.values())]:
        raise InputError(
            Problem(f"--data: no spec has a dataset {quoted(name)}", choices(name, known)) for name in unused
        )
    return specs


def name_clashes(specs: Mapping[Path, BuildInputs], site: Site | None = None) -> dict[Path, Problem]:
    """Specs that share a name in any letter case, but for the one that already has the report."""
    by_name = defaultdict(list)
    for file, inputs in specs.items():
        if inputs.name and inputs.content:
            by_name[fold(inputs.name)].append(file)
    clashes = {}
    for files in by_name.values():
        for file in files if len(files) > 1 else []:
            name = specs[file].name
            if site is None or site.name_built_from(route_to(file, site.folder)) != name:
                other = next(other for other in files if other != file)
                message = f"the name {quoted(name)} is also that of {other}"
                clashes[file] = Problem(message, "Give each spec a `name` of its own.", str(file))
    return clashes


def side_by_side(work: Callable[[Path], T], files: Sequence[Path]) -> Iterator[T]:
    """Like `map`, with several files under way at a time."""
    if len(files) <= 1:
        yield from map(work, files)
        return
    # Each renderer draws one report, while another report is evaluated.
    renderers = min(1 + len(files) // REPORTS_WORTH_A_RENDERER, usable_cores(), MOST_RENDERERS)
    pool = ThreadPoolExecutor(renderers + 1)
    try:
        yield from pool.map(work, files)
    finally:
        # Ctrl-C must not wait for a long evaluation.
        pool.shutdown(wait=False, cancel_futures=True)


class Job:
    """How one command's builds ended, for the files of `--summary` and `--junit`.

    Those are emptied first, so that a command that is killed leaves no earlier command's verdicts.
    """

    def __init__(self, summary: Path | None, junit: Path | None) -> None:
        self.outcomes: dict[Path, Outcome] = {}
        self._summary = summary and _emptied(summary, "--summary", "Markdown", (".md", ".markdown", ".txt"))
        self._junit = junit and _emptied(junit, "--junit", "XML", (".xml", ".junit"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        outcomes = dict(self.outcomes)
        if error:
            outcomes[Path("reportgen build")] = error if isinstance(error, Exception) else InterruptedError()
        if self._summary:
            from reportgen.publish.job_summary import job_summary

            self._summary.write_bytes(job_summary(outcomes))
        if self._junit:
            from reportgen.publish.junit import junit_xml

            self._junit.write_bytes(junit_xml(outcomes))


def _emptied(given: Path, option: str, kind: str, suffixes: Sequence[str]) -> Path:
    file = path_from(Path(), given)
    # Someone who takes the option for a switch would otherwise lose the spec that follows it.
    if file.suffix and file.suffix.lower() not in suffixes:
        mend = f"Name the file to write, as in {option} job{suffixes[0]}."
        raise InputError(Problem(f"{option} writes only {kind} files", mend, str(given)))
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(b"")
    return file
