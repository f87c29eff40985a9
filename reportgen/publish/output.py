"""The output folder: what each report in it holds, and publishing one whole."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.problems import InputError, Problem
from reportgen.publish.disk import BuildQueue, write_whole, writing_to
from reportgen.publish.hashing import file_hash, sha256, short_hash
from reportgen.publish.owner import NameTakenError, Owner, is_gone
from reportgen.publish.swap import discard, replace_files
from reportgen.spec.document import path_from

if TYPE_CHECKING:
    from reportgen.results import Results

MANIFEST = ".reportgen.json"
INDEX = "index.html"
REPORT_FILES = (INDEX, "report.pdf", "results.json", "metrics.csv", "summary.md")
FIGURES = "figures"
FIGURE_FILE = re.compile(rf"{FIGURES}/[^/\\:]+\.\w+")

IndexEntry = dict[str, Any]
"""A report in brief, as `index_entry` words it. It is stored, so later releases must draw older ones."""
ENTRY_DEFAULTS: IndexEntry = {"as_of": None, "unmet": [], "concerns": [], "baseline": "Charlatan"}


@dataclass(frozen=True)
class Manifest:
    """What a build records in a report's folder."""

    # None for pages drawn from stored results.
    owner: Owner | None
    # Of everything that the report was made from. None if the next build must not be skipped.
    fingerprint: str | None
    entry: IndexEntry
    # The hash of each file that the build wrote. Any other file in the folder is the user's.
    files: dict[str, str]

    def encoded(self) -> bytes:
        return json.dumps(asdict(self)).encode()


@dataclass(frozen=True)
class Report:
    """A report as it stands in the output folder. A problem means that it lacks its PDF."""

    folder: Path
    manifest: Manifest
    # None if the report was up to date, and so was skipped.
    results: "Results | None" = None
    problems: list[Problem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Failure:
    """A latest build that failed. The cause is not kept: it may quote data, and the site is public."""

    name: str
    when: str
    route: str


def site_holding(file: Path) -> Path | None:
    """The output folder in which a file is part of a report."""
    folder = file.resolve().parent
    return Path(os.path.relpath(folder.parent)) if (folder / MANIFEST).exists() else None


class Site:
    def __init__(self, folder: Path) -> None:
        self.folder = path_from(Path(), folder)
        self.private = self.folder / ".reportgen"
        self._failures = self.private / "failed"
        self._scratch = self.private / "scratch"

    def manifest(self, name: str) -> Manifest | None:
        try:
            stored = json.loads((self.folder / name / MANIFEST).read_bytes())
            owner = Owner.from_record(stored["owner"]) if stored["owner"] else None
            # A manifest that was tampered with must not lead a build to delete other files.
            files = {
                file: expected
                for file, expected in dict(stored["files"]).items()
                if file in REPORT_FILES or FIGURE_FILE.fullmatch(file)
            }
            # Release 1.0 called the entry a card.
            entry = ENTRY_DEFAULTS | dict(stored["card" if "card" in stored else "entry"])
            return Manifest(owner, stored["fingerprint"], entry, files)
        except (OSError, ValueError, LookupError, TypeError):
            return None

    def manifests(self) -> dict[str, Manifest]:
        names = sorted(path.parent.name for path in self.folder.glob(f"*/{MANIFEST}"))
        return {name: manifest for name in names if (manifest := self.manifest(name))}

    def name_built_from(self, route: str) -> str | None:
        """The latest report by the spec at this route."""
        built = [
            (m.entry["created"], name)
            for name, m in self.manifests().items()
            if m.owner and m.owner.route == route
        ]
        return max(built)[1] if built else None

    def report_holding(self, file: Path) -> str | None:
        """The name of the report whose results.json this is."""
        name = file.resolve().parent.name
        return name if file.resolve() == (self.folder / name / "results.json").resolve() else None

    def queue(self, name: str) -> BuildQueue:
        return BuildQueue(self.private, short_hash(name.casefold()))

    def is_free_for(self, name: str, results: bytes) -> bool:
        """Would drawing these results here replace no other run?"""
        manifest = self.manifest(name)
        return manifest is None or manifest.files.get("results.json") == sha256(results)

    def is_intact(self, name: str, manifest: Manifest) -> bool:
        """Is every file still as the build wrote it?"""
        paths = {self.folder / name / file: expected for file, expected in manifest.files.items()}
        return all(path.is_file() and file_hash(path) == expected for path, expected in paths.items())

    def check_claim(self, name: str, claimant: Owner | None) -> None:
        """Refuse to replace another spec's report, here or on a disk that ignores letter case."""
        for namesake in (path for path in self.folder.glob("*") if path.name.casefold() == name.casefold()):
            manifest = self.manifest(namesake.name)
            owner = manifest.owner if manifest else None
            if owner and not (claimant and owner.yields_to(claimant, self.folder)):
                raise NameTakenError(
                    Problem(
                        f'another spec named "{namesake.name}" wrote the report in {namesake}',
                        "Give this spec a `name` of its own. If it replaces that spec, delete the folder.",
                    )
                )
        folder = self.folder / name
        if name.casefold() == INDEX or folder.is_symlink() or (folder.exists() and not folder.is_dir()):
            raise NameTakenError(
                Problem(
                    f"{folder} cannot be the report's folder: a file or a link has that name",
                    "Give this spec another `name`, or choose another --out.",
                )
            )

    def publish(
        self,
        name: str,
        files: Mapping[str, bytes],
        entry: IndexEntry,
        owner: Owner | None,
        fingerprint: str | None,
    ) -> Manifest:
        """Replace a report, all or nothing."""
        folder = self.folder / name
        manifest = Manifest(owner, fingerprint, entry, {file: sha256(files[file]) for file in files})
        with self.locked():
            self.check_claim(name, owner)
            previous = self.manifest(name)
            ours = set(previous.files) if previous else set()
            in_the_way = [folder / file for file in files if file not in ours]
            has_figures = any(map(FIGURE_FILE.fullmatch, {*files, *ours}))
            if has_figures and ((folder / FIGURES).is_symlink() or (folder / FIGURES).is_file()):
                in_the_way = [folder / FIGURES]
            self._refuse_to_overwrite(in_the_way)
            # The manifest goes first: where files can only be replaced one by one, it then owns them all.
            contents = {MANIFEST: manifest.encoded(), **files}
            replace_files(folder, contents, ours - set(files), self._scratch)
        return manifest

    def adopt(self, name: str, entry: IndexEntry, owner: Owner) -> None:
        """Give a report that has lost its manifest a new one."""
        folder = self.folder / name
        files = {file: file_hash(folder / file) for file in REPORT_FILES if (folder / file).is_file()}
        # The page links to the PDF that was built with it. Any other PDF is the user's.
        if INDEX not in files or b"report.pdf" not in (folder / INDEX).read_bytes():
            files.pop("report.pdf", None)
        with self.locked():
            if self.manifest(name) is None:
                write_whole(folder / MANIFEST, Manifest(owner, None, entry, files).encoded(), self.private)

    def failures(self) -> dict[str, Failure]:
        found = {}
        for path in sorted(self._failures.glob("*")):
            try:
                found[path.name] = Failure(path.name, **json.loads(path.read_bytes()))
            except (OSError, ValueError, TypeError):
                continue
        # Nobody will mend a spec that never built and has since been deleted.
        return {
            name: failure
            for name, failure in found.items()
            if self.manifest(name) or not is_gone(failure.route, self.folder)
        }

    def record_failure(self, failure: Failure) -> None:
        with self.locked():
            self._failures.mkdir(exist_ok=True)
            record = json.dumps({"when": failure.when, "route": failure.route})
            write_whole(self._failures / failure.name, record.encode(), self.private)

    def clear_failures(self, name: str, route: str) -> None:
        """Forget a spec's failures, also those from when its name could not be read."""
        for failure in self.failures().values():
            if failure.name == name or (route and failure.route == route):
                with self.locked():
                    (self._failures / failure.name).unlink(missing_ok=True)

    @property
    def has_leftovers(self) -> bool:
        return self._scratch.exists()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the folder's lock, having cleared up after any build that was killed."""
        with writing_to(self.private):
            discard(self._scratch)
            yield

    @staticmethod
    def _refuse_to_overwrite(paths: list[Path]) -> None:
        if taken := [path for path in paths if os.path.lexists(path)]:
            raise InputError(
                Problem(
                    "reportgen did not write this file, and will not overwrite it",
                    "Move it away, give the spec another `name`, or choose another --out.",
                    str(path),
                )
                for path in taken
            )
