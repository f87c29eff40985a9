"""Each stored run in brief, kept beside it so that a long history need not be parsed for every build.

An entry is sealed with a hash of its run's file, of reportgen's code and of its own content. It is made
again when any of them changes. Times of files play no part, so it holds in a clone.
"""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Self

from reportgen.measure.time.stored_runs import run_of
from reportgen.publish.formats import read_results
from reportgen.publish.hashing import program_hash, sha256, short_hash
from reportgen.read.files import file_digest
from reportgen.results import Results
from reportgen.results.rows import Record
from reportgen.results.runs import Run

FOLDER = ".digest"


class DigestEntry(Record):
    run: Run
    figures: str
    checks: str
    # The hashes of the headline dataset's files.
    sources: list[str | None]

    @classmethod
    def of(cls, results: Results) -> Self:
        return cls(
            run=run_of(results),
            figures=figures_hash(results),
            checks=checks_hash(results),
            sources=[source.sha256 for source in results.headline_dataset.sources],
        )


def figures_hash(results: Results) -> str:
    """What tells one run from another. A new time of building, title, theme or file name does not."""
    sources = [source.sha256 for dataset in results.datasets for source in dataset.sources]
    # The data's age moves by the day.
    steady = results.model_copy(update={"rows": [row for row in results.rows if row.metric != "data_age"]})
    figures = steady.model_dump_json(include={"classes", "headline", "settings", "rows"})
    return short_hash(results.as_of, sources, sha256(figures.encode()))


def checks_hash(results: Results) -> str:
    return short_hash([(check.id, check.verdict) for check in results.checks])


def entry_for(file: Path, *, may_write: bool) -> DigestEntry:
    """Raises `InputError` if the run is damaged, or of a newer format."""
    path, run_hash = _entry_path(file), file_digest(file)
    with suppress(OSError, ValueError):
        seal, body = path.read_bytes().splitlines()
        if seal == _seal(run_hash, body):
            return DigestEntry.model_validate_json(body)
    entry = DigestEntry.of(read_results(file))
    if may_write:
        body = entry.model_dump_json().encode()
        # Without it the next build is only slower.
        with suppress(OSError):
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(b"%s\n%s\n" % (_seal(run_hash, body), body))
    return entry


def drop_other_entries(folder: Path, files: Collection[Path]) -> None:
    for path in set((folder / FOLDER).glob("*.run")) - set(map(_entry_path, files)):
        path.unlink()


def _entry_path(file: Path) -> Path:
    return file.parent / FOLDER / f"{file.stem.removesuffix('.json')}.run"


def _seal(run_hash: str, body: bytes) -> bytes:
    return short_hash(run_hash, program_hash(), sha256(body)).encode()
