"""Which spec wrote a report or a history, recorded without a readable path."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from reportgen.site.disk import digest_of


@dataclass(frozen=True)
class Owner:
    """Hashes that identify a spec, as seen from the folder that it writes to. A dict has none of them."""

    # The steps from that folder to the spec, so that the two may move together.
    route: str = ""
    text: str | None = None
    # The text together with the content of the data.
    inputs: str | None = None
    # The spec's path within its git repository, with that repository's first commit.
    lineage: str | None = None

    @classmethod
    def of(cls, spec: Path | None, folder: Path, text: str | None, inputs: str | None) -> Self:
        return cls(route_to(spec, folder), text, inputs, _lineage(spec) if spec else None)

    def yields_to(self, claimant: "Owner", folder: Path) -> bool:
        """Is the claimant this same spec: edited in place, copied with its data, cloned or moved?"""
        return (
            self.route == claimant.route
            or (self.inputs is not None and self.inputs == claimant.inputs)
            or (self.lineage is not None and self.lineage == claimant.lineage)
            or (self.text is not None and self.text == claimant.text and is_gone(self.route, folder))
        )


def route_to(spec: Path | None, folder: Path) -> str:
    if spec is None:
        return ""
    # A spec that is a link stays the same spec when the link is pointed at a new version.
    place = spec.parent.resolve() / spec.name
    with suppress(ValueError):  # No relative path leads to another Windows drive.
        place = Path(os.path.relpath(place, folder.resolve()))
    return "/".join(step if step == ".." else digest_of(step) for step in place.parts)


def is_gone(route: str, folder: Path) -> bool:
    """Does a spec's route now lead nowhere? False if that cannot be told."""
    here = folder.resolve()
    for step in route.split("/") if route else []:
        try:
            found = (
                [here.parent] if step == ".." else [p for p in here.iterdir() if digest_of(p.name) == step]
            )
        except OSError:
            return False
        if not found:
            return True
        here = found[0]
    return False


def _lineage(spec: Path) -> str | None:
    import subprocess

    def git(*arguments: str) -> str:
        return subprocess.run(
            ["git", *arguments], cwd=spec.parent, capture_output=True, check=True
        ).stdout.hex()

    try:
        prefix = git("rev-parse", "--show-prefix")
        return digest_of(prefix, spec.name, git("rev-list", "--max-parents=0", "--first-parent", "HEAD"))
    except (OSError, subprocess.CalledProcessError):
        return None
