"""The output folder: what each report in it holds, and publishing one whole."""

import json
import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.problems import InputError, Problem
from reportgen.publish.brief import Brief
from reportgen.publish.disk import BuildQueue, writing_to
from reportgen.publish.hashing import sha256, short_hash
from reportgen.publish.owner import NameTakenError, Owner
from reportgen.publish.swap import discard, replace_files
from reportgen.publish.upgrade import upgrade_manifest
from reportgen.spec.document import path_from

if TYPE_CHECKING:
    from reportgen.results import Results

MANIFEST = ".reportgen.json"
INDEX = "index.html"
REPORT_FILES = (INDEX, "report.pdf", "results.json", "metrics.csv", "summary.md")
TABLE_FILES = ("tables.docx", "tables.tex")
FIGURES = "figures"
FIGURE_FILE = re.compile(rf"{FIGURES}/[^/\\:]+\.\w+")
RUN_PAGE = re.compile(r"runs/\d{4}-\d\d-\d\d/index\.html")


def run_page(date: str) -> str:
    """Where an earlier run's page is, in its report's folder."""
    return f"runs/{date}/{INDEX}"


@dataclass(frozen=True)
class Manifest:
    """What a build records in a report's folder."""

    # None for pages drawn from stored results.
    owner: Owner | None
    # Of everything that the report was made from. None if the next build must not be skipped.
    fingerprint: str | None
    brief: Brief
    # The hash of each file that the build wrote. Any other file in the folder is the user's.
    files: dict[str, str]
    # Of those that are earlier runs' pages: the hash of each run's figures.
    pages: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Report:
    """A report as it stands in the output folder. A problem means that it lacks its PDF."""

    folder: Path
    manifest: Manifest
    # None if the report was up to date, and so was skipped.
    results: "Results | None" = None
    problems: list[Problem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def brief(self) -> Brief:
        return self.manifest.brief


Outcome = Report | Exception
"""How one build ended."""


def site_holding(file: Path) -> Path | None:
    """The output folder in which a file is part of a report."""
    folder = file.resolve().parent
    return Path(os.path.relpath(folder.parent)) if (folder / MANIFEST).exists() else None


class Site:
    def __init__(self, folder: Path) -> None:
        self.folder = path_from(Path(), folder)
        self.private = self.folder / ".reportgen"
        self._scratch = self.private / "scratch"

    def manifest(self, name: str) -> Manifest | None:
        try:
            stored = upgrade_manifest(json.loads((self.folder / name / MANIFEST).read_bytes()))
            # A manifest that was tampered with must not lead a build to delete other files.
            files = {
                file: expected
                for file, expected in dict(stored["files"]).items()
                if file in (*REPORT_FILES, *TABLE_FILES)
                or FIGURE_FILE.fullmatch(file)
                or RUN_PAGE.fullmatch(file)
            }
            owner = Owner.from_record(stored["owner"])
            return Manifest(owner, stored["fingerprint"], stored["brief"], files, dict(stored["pages"]))
        except (OSError, AttributeError, ValueError, LookupError, TypeError):
            return None

    def manifests(self) -> dict[str, Manifest]:
        names = sorted(path.parent.name for path in self.folder.glob(f"*/{MANIFEST}"))
        return {name: manifest for name in names if (manifest := self.manifest(name))}

    def name_built_from(self, route: str) -> str | None:
        """The latest report by the spec at this route."""
        built = [
            (m.brief["created"], name)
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

    def holds(self, name: str, manifest: Manifest, file: str) -> bool:
        """Whether a file of the report is still as its build wrote it."""
        path = self.folder / name / file
        return path.is_file() and sha256(path.read_bytes()) == manifest.files.get(file)

    def is_intact(self, name: str, manifest: Manifest) -> bool:
        return all(self.holds(name, manifest, file) for file in manifest.files)

    def hashes(self, name: str, contents: Mapping[str, bytes], kept: Collection[str]) -> dict[str, str]:
        """The files of a report's next manifest: these contents, and the present files that it keeps."""
        previous = self.manifest(name)
        present = {file: previous.files[file] for file in kept if file in previous.files} if previous else {}
        return present | {file: sha256(content) for file, content in contents.items()}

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
        self, name: str, manifest: Manifest, contents: Mapping[str, bytes], unlisted: Collection[str] = ()
    ) -> None:
        """Replace a report, all or nothing.

        Files of the manifest that are not in `contents` stay as they are. `unlisted` are files of an earlier
        build whose manifest is lost.
        """
        folder = self.folder / name
        with self.locked():
            self.check_claim(name, manifest.owner)
            previous = self.manifest(name)
            ours = set(previous.files if previous else unlisted)
            inner = {folder / parent for file in {*contents, *ours} for parent in Path(file).parents[:-1]}
            in_the_way = [path for path in sorted(inner) if path.is_symlink() or path.is_file()]
            self._refuse_to_overwrite(in_the_way or [folder / file for file in contents if file not in ours])
            # The manifest goes first: where files can only be replaced one by one, it then owns them all.
            contents = {MANIFEST: json.dumps(asdict(manifest)).encode(), **contents}
            replace_files(folder, contents, ours - set(manifest.files), self._scratch)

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
