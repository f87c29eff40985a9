"""Which spec wrote a report or a history, and which specs count as that one. Only hashes are recorded."""

import os
from contextlib import suppress
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Self

from reportgen.problems import InputError
from reportgen.publish.hashing import short_hash
from reportgen.publish.upgrade import Stored, upgrade_owner


class NameTakenError(InputError):
    """A report or a history of this name belongs to another spec."""


@dataclass(frozen=True)
class Owner:
    """A spec, as seen from the folder that it writes to."""

    # The steps to its file from that folder, so that the two may move together, and from the working
    # directory, which are the same in every clone of a project. Both are empty for a dict.
    route: str = ""
    path: str = ""
    # The label and the positive class.
    subject: str | None = None
    models: list[str] = field(default_factory=list)
    title: str | None = None
    data: str | None = None

    @classmethod
    def at(cls, spec: Path | None, folder: Path) -> Self:
        """What is known of a spec before it is read."""
        return cls(route_to(spec, folder), route_to(spec, Path()))

    @classmethod
    def from_record(cls, stored: Stored | None) -> Self | None:
        record = upgrade_owner(stored)
        if not record:
            return None
        return cls(**{key.name: record[key.name] for key in fields(cls) if key.name in record})

    def yields_to(self, claimant: "Owner", folder: Path) -> bool:
        """Is the claimant this same file, or a version of this spec from elsewhere?"""
        if self.route and self.route == claimant.route:
            return True
        if self.subject != claimant.subject or set(self.models).isdisjoint(claimant.models):
            return False
        has_title, has_data = self.title == claimant.title, self.data == claimant.data
        if not self.route or is_gone(self.route, folder):
            return has_data or has_title
        has_file_name = self.route.rpartition("/")[2] == claimant.route.rpartition("/")[2]
        return has_file_name and (has_data or (has_title and self.path == claimant.path))

    def may_be(self, other: "Owner", folder: Path) -> bool:
        """Going by places alone, which is all that is known of a spec that failed."""
        return self.route == other.route or self.path == other.path or is_gone(self.route, folder)


def route_to(spec: Path | None, folder: Path) -> str:
    if spec is None:
        return ""
    # A spec that is a link stays the same spec when the link is pointed at a new version.
    place = spec.parent.resolve() / spec.name
    with suppress(ValueError):  # No relative path leads to another Windows drive.
        place = Path(os.path.relpath(place, folder.resolve()))
    return "/".join(step if step == ".." else short_hash(step) for step in place.parts)


def is_gone(route: str, folder: Path) -> bool:
    """Does a spec's route now lead nowhere? False if that cannot be told."""
    here = folder.resolve()
    for step in route.split("/") if route else []:
        try:
            found = (
                [here.parent] if step == ".." else [p for p in here.iterdir() if short_hash(p.name) == step]
            )
        except OSError:
            return False
        if not found:
            return True
        here = found[0]
    return False
