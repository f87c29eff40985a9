"""Everything that a report is made from, and its fingerprint, found without loading the spec in full."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple, Self

from reportgen import clock
from reportgen.present.renderer import FIGURE_FORMATS, TABLE_FORMATS
from reportgen.problems import InputError, Problem
from reportgen.publish.hashing import Hashes, is_readable, program_hash, short_hash, tree_hashes
from reportgen.publish.owner import route_to
from reportgen.read.files import expand_path, file_digest, is_live
from reportgen.spec.document import path_from
from reportgen.spec.names import choices, is_folder_name, quoted
from reportgen.spec.yaml_text import read_yaml
from reportgen.workers import Scheduler

SPEC_SUFFIXES = (".yaml", ".yml")

Formats = str | Iterable[str] | None
"""One name or several, which may have commas between them."""


@dataclass(frozen=True)
class BuildOptions:
    """What a command asks of every report that it builds."""

    pdf: bool = True
    figures: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()
    as_of: date | None = None
    force: bool = False
    scheduler: Scheduler = None

    @classmethod
    def read(cls, figures: Formats, tables: Formats, as_of: str | date | None = None, **others: Any) -> Self:
        """From the options as a user gives them."""
        return cls(
            figures=_formats_among(FIGURE_FORMATS, figures, "figures"),
            tables=_formats_among(TABLE_FORMATS, tables, "tables"),
            as_of=clock.run_date(as_of),
            **others,
        )


def _formats_among(known: tuple[str, ...], given: Formats, what: str) -> tuple[str, ...]:
    if not given:
        return ()
    texts = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    names = {name.strip().lower() for text in texts for name in str(text).split(",")}
    if unknown := sorted(names.difference(known)):
        raise InputError(
            Problem(f"{what} cannot be written as {quoted(name)}", choices(name, known)) for name in unknown
        )
    return tuple(name for name in known if name in names)


class _Listed(NamedTuple):
    dataset: str
    path: Path
    size: int


@dataclass
class BuildInputs:
    """A spec as written, unchecked, with the data given for it."""

    source: Path | Mapping[str, Any]
    data: Mapping[str, Any]
    # Empty if the spec cannot be parsed. Of a dict, only the name.
    content: dict[str, Any] = field(default_factory=dict)
    text_hash: str | None = None
    # None for a dict, a table in memory, a database, an object store or a Delta table.
    _files: list[_Listed] | None = field(default=None, init=False)
    _data_hashes: dict[Path, str] = field(default_factory=dict, init=False)
    _theme_hashes: list[Hashes] = field(default_factory=list, init=False)

    @classmethod
    def read(cls, source: Path | Mapping[str, Any], data: Mapping[str, Any]) -> Self:
        if isinstance(source, Mapping):
            return cls(source, data, {"name": source.get("name")})
        inputs = cls(source, data)
        # What is wrong is for the loader to say. Reading a pipe would use it up.
        with suppress(InputError, OSError):
            if source.is_file():
                inputs.text_hash = file_digest(source)
                inputs.content = read_yaml(source)[0].content
        return inputs

    @property
    def file(self) -> Path | None:
        return self.source if isinstance(self.source, Path) else None

    @property
    def name(self) -> str | None:
        """The report's, if a folder can have it. A data file given in place of its spec has none."""
        is_yaml = self.text_hash and self.file and self.file.suffix.lower() in SPEC_SUFFIXES
        stated = self.content.get("name")
        name = str(stated).strip() if stated is not None else self.file.stem if self.file else ""
        return name if (self.content or is_yaml) and is_folder_name(name) else None

    @property
    def datasets(self) -> dict[str, Any]:
        return _mapping(self.content.get("datasets"))

    def history_folder(self, name: str, setting: bool | str) -> Path:
        return path_from(self._base, setting if isinstance(setting, str) else "history") / name

    def matches(self, fingerprint: str, out: Path, options: BuildOptions) -> bool:
        """The data is hashed only if its files' names and sizes, and all else that is quick to see, agree."""
        self._list_files()
        if self._files is None or not fingerprint.startswith(self._outline(out, options)):
            return False
        self.hash_files()
        return fingerprint == self.fingerprint(out, options)

    def hash_files(self) -> None:
        """Called before they are read, so that a file which changes meanwhile is not taken for built."""
        self._list_files()
        self._data_hashes = {file.path: file_digest(file.path) for file in self._files or ()}
        theme = _mapping(self.content.get("theme"))
        written = [theme[key] for key in ("logo", "templates") if isinstance(theme.get(key), str)]
        self._theme_hashes = [tree_hashes(path_from(self._base, path)) for path in written]

    def covers(self, hashes: Iterable[str | None]) -> bool:
        """Was data with these hashes among the files when they were hashed?"""
        return set(hashes) <= set(self._data_hashes.values())

    def fingerprint(self, out: Path, options: BuildOptions) -> str | None:
        """Of the files as they were hashed, and the history as it is. None if the data has no hash."""
        if self._files is None:
            return None
        content = (list(self._data_hashes.values()), self._theme_hashes, self._history_hashes())
        return self._outline(out, options) + short_hash(content)

    def _outline(self, out: Path, options: BuildOptions) -> str:
        files = [(file.dataset, _telling_name(file.path), file.size) for file in self._files or ()]
        asked = (options.pdf, options.figures, options.tables, self._day(options), bool(options.scheduler))
        circumstances = (route_to(self.file, out), os.environ.get("SOURCE_DATE_EPOCH"), program_hash())
        return short_hash(self.text_hash, files, asked, circumstances)

    def _day(self, options: BuildOptions) -> str | None:
        """The as-of date, unless it is in the spec's text or plays no part. Data goes stale by the day."""
        if options.as_of:
            return options.as_of.isoformat()
        follows_time = self.content.get("time") or self.content.get("history")
        return f"today, {clock.today()}" if follows_time and not self.content.get("as_of") else None

    def _list_files(self) -> None:
        places = [(name, place) for name in self.datasets | dict(self.data) for place in self._places(name)]
        own = [_mapping(entry) for name, entry in self.datasets.items() if name not in self.data]
        is_all_files = (
            self.text_hash is not None
            and all(isinstance(given, str | os.PathLike) for given in self.data.values())
            and not any("database" in entry for entry in own)
            and not any(is_live(*place) for _, place in places)
        )
        found = ((name, path) for name, place in places for path in filter(is_readable, expand_path(*place)))
        self._files = (
            [_Listed(name, path, path.stat().st_size) for name, path in found] if is_all_files else None
        )

    def _history_hashes(self) -> list[Hashes]:
        # Telling `true` from a path is the loader's work. A folder that is not the history does not exist.
        written = self.content.get("history")
        if not isinstance(written, str) or self.name is None:
            return []
        folders = (self.history_folder(self.name, setting) for setting in (True, written))
        runs = (sorted(filter(is_readable, run_files(folder))) for folder in folders)
        return [[(run.name, file_digest(run)) for run in files] for files in runs]

    def _places(self, dataset: str) -> list[tuple[Path, str]]:
        """The dataset's path and those joined to it, as written, each with the folder that it starts from."""
        entry = self.datasets.get(dataset)
        joined = _mapping(entry).get("join")
        places = [
            (self._base, _mapping(part).get("path", part))
            for part in [entry, *(joined if isinstance(joined, list) else [joined])]
        ]
        if dataset in self.data:
            places[0] = (Path(), self.data[dataset])
        return [(base, os.fspath(path)) for base, path in places if isinstance(path, str | os.PathLike)]

    @property
    def _base(self) -> Path:
        return self.file.parent if self.file else Path()


def run_files(folder: Path) -> list[Path]:
    """The runs in a history folder, compressed or not."""
    return [*folder.glob("[!.]*.json"), *folder.glob("[!.]*.json.gz")]


def _telling_name(path: Path) -> str:
    """A file's name, with those of its folders that may be read as a column, like region=west."""
    return "/".join([*(part for part in path.parent.parts if "=" in part), path.name])


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
