"""From a YAML file or a dict to a spec that has been checked and filled in."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from reportgen.problems import InputError, Problem
from reportgen.spec.check_rules import settle_checks
from reportgen.spec.document import Document, Location, SizeGuard, path_from
from reportgen.spec.faults import SpecFault
from reportgen.spec.fields import is_url
from reportgen.spec.job_size import check_job_size
from reportgen.spec.keys.datasets import Dataset
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.look import check_theme
from reportgen.spec.metric_choice import settle_headline, settle_margins
from reportgen.spec.names import printable, quoted
from reportgen.spec.public import public_yaml
from reportgen.spec.rules import settle_structure
from reportgen.spec.shape import read_shape
from reportgen.spec.yaml_text import read_yaml

SpecSource = str | os.PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True)
class LoadedSpec:
    """A spec with where it came from. `base` is the folder that its paths start from."""

    spec: Spec
    base: Path
    document: Document = field(repr=False)
    # What was given in place of a dataset's own path: a Path from the working directory, a URL, or rows.
    overrides: Mapping[str, Any] = field(repr=False)

    @property
    def file(self) -> Path | None:
        return self.document.file

    @property
    def frames(self) -> dict[str, Any]:
        """The datasets that were given as rows in memory, such as a DataFrame."""
        return {name: given for name, given in self.overrides.items() if not isinstance(given, Path | str)}

    @cached_property
    def public_text(self) -> str:
        """The spec as YAML, without its comments, folders, databases or queries."""
        return public_yaml(self.document.content, self.spec)

    def problem(self, location: Location, message: str, mend: str = "") -> Problem:
        return self.document.problem(location, message, mend)

    def path(self, written: str) -> Path:
        """Where a path in the spec leads."""
        return path_from(self.base, written)


class Draft(NamedTuple):
    """A spec without its faulty values, the faults, and the top-level keys that they are under."""

    loaded: LoadedSpec
    problems: list[Problem]
    faulty_keys: set[str | int]


def load_spec(source: SpecSource, data: Mapping[str, Any] | None = None) -> LoadedSpec:
    """Read and check a spec. `data` adds or replaces datasets, each a path or a DataFrame."""
    loaded, problems, _ = read_draft(source, data)
    if problems:
        raise InputError(problems)
    return loaded


def read_draft(source: SpecSource, data: Mapping[str, Any] | None) -> Draft:
    """As `load_spec`, but it raises only what stops the rest from being checked."""
    problems: list[Problem] = []
    if isinstance(source, Mapping):
        source, inline = _take_frames(source)
        document, data = Document(SizeGuard().typed(source)), {**inline, **(data or {})}
    else:
        document, problems = read_yaml(Path(source))
    overrides = {str(name): _read_override(name, given) for name, given in (data or {}).items()}
    _apply_overrides(document.content, overrides)

    if gaps := list(document.gaps()):
        raise InputError(gaps)
    spec, misshapen, faulty = read_shape(document)
    if spec.name is None and document.file:
        spec.name = document.file.stem
    loaded = LoadedSpec(spec, document.file.parent if document.file else Path(), document, overrides)
    faults = list(_settle(loaded))
    places = [*faulty, *(fault.location for fault in faults)]
    # Of a key that is given twice, either value may be the one meant.
    faulty_keys: set[str | int] = {*document.content} if problems else set()
    faulty_keys |= {place[0] for place in places}
    problems += misshapen + [loaded.problem(*f[:3]) for f in faults if not _follows_from(f, faulty)]
    return Draft(loaded, sorted(dict.fromkeys(problems), key=lambda problem: problem.line or 0), faulty_keys)


def _settle(loaded: LoadedSpec) -> Iterator[SpecFault]:
    yield from settle_structure(loaded.spec, loaded.frames)
    if loaded.spec.models and loaded.spec.datasets:
        yield from settle_headline(loaded.spec)
        yield from settle_margins(loaded.spec)
        yield from settle_checks(loaded.spec)
        yield from check_job_size(loaded.spec)
    yield from check_theme(loaded)


def _follows_from(fault: SpecFault, faulty: Iterable[Location]) -> bool:
    """Whether a fault may be a mere echo of a value that was already refused and left out."""
    places = (fault.location, *fault.relies_on)
    return any(place[: len(other)] == other[: len(place)] for place in places for other in faulty)


def _is_frame(given: Any) -> bool:
    """Whether it is a DataFrame, an Arrow stream, an array or a dict of arrays."""
    if isinstance(given, Mapping):
        return bool(given) and all(
            _is_frame(array) or isinstance(array, list | tuple) for array in given.values()
        )
    return any(
        hasattr(type(given), sign) for sign in ("iloc", "__arrow_c_stream__", "__array__")
    ) and not isinstance(given, str)


def _take_frames(source: Mapping[str, Any]) -> tuple[Mapping[str, Any], dict[str, Any]]:
    """A dict may hold DataFrames where a file would hold paths."""
    datasets = source.get("datasets")
    if not isinstance(datasets, Mapping):
        return source, {}
    entries, frames = dict(datasets), {}
    for name, entry in datasets.items():
        is_section = isinstance(entry, Mapping) and (
            entry.keys() <= {*Dataset.key_names()} or not _is_frame(entry)
        )
        keys = entry if is_section else {"path": entry}
        if _is_frame(keys.get("path")):
            entries[name], frames[name] = {**keys, "path": None}, keys["path"]
    return {**source, "datasets": entries}, frames


def _read_override(name: str, given: Any) -> Any:
    if isinstance(given, str | os.PathLike):
        return given if is_url(given) else path_from(Path(), given)
    is_series = hasattr(type(given), "iloc") and given.ndim == 1
    if is_series or not _is_frame(given):
        message = f"the data for {quoted(name)} is a {printable(type(given).__name__)}"
        raise InputError(Problem(message, "Give a path, a DataFrame, an Arrow table or a dict of arrays."))
    return given


def _apply_overrides(content: dict[str, Any], overrides: Mapping[str, Any]) -> None:
    """A replaced dataset keeps its role and columns. A DataFrame is complete, so nothing is joined to it."""
    if overrides and content.get("datasets") is None:
        content["datasets"] = {}
    if not isinstance(datasets := content.get("datasets"), dict):
        return
    for name, given in overrides.items():
        entry = datasets[name] if isinstance(datasets.get(name), dict) else {}
        is_path = isinstance(given, Path | str)
        stale = ["path", "counts", "database", "query"]
        if not is_path:
            stale += ["join", "by_position", "sheet", "encoding", "rows"]
            # Beside a join, a key may be a column of the joined files alone.
            if entry.get("join"):
                stale.append("key")
        kept = {key: value for key, value in entry.items() if key not in stale}
        datasets[name] = {"path": os.fsencode(given).decode(errors="replace"), **kept} if is_path else kept
