"""The page that lists every report in the output folder, whichever command built it."""

import os
from dataclasses import asdict
from typing import Any

from reportgen.problems import InputError, Problem
from reportgen.publish.disk import write_whole
from reportgen.publish.hashing import program_hash, sha256, short_hash
from reportgen.publish.output import INDEX, REPORT_FILES, Site

# The last line marks the page as ours, and tells whether it is up to date without drawing it.
SEAL = b"\n<!-- reportgen index "
URGENCY = {"fail": 0, "inconclusive": 1, "pass": 2, None: 2}

Listing = dict[str, Any]
"""A report's name and files, with its entry, its latest build's failure, or both."""


def refresh_index(site: Site) -> bool:
    """Bring the index up to date. False if there is nothing to list, and so no index."""
    path = site.folder / INDEX
    listings = _listings(site)
    page, is_ours = _read(site)
    body = page.rpartition(SEAL)[0]
    if (page == _sealed(body, listings) and not site.has_leftovers) or not (listings or is_ours):
        return is_ours
    with site.locked():
        if os.path.lexists(path) and not _read(site)[1]:
            raise InputError(
                Problem(
                    "reportgen did not write this file, so the site's index was not written",
                    "Move it away, or choose another --out.",
                    str(path),
                )
            )
        # Another build may have published since the first look.
        listings = _listings(site)
        write_whole(path, _sealed(_draw(listings), listings), site.private)
    return True


def _read(site: Site) -> tuple[bytes, bool]:
    try:
        page = (site.folder / INDEX).read_bytes()
    except OSError:
        return b"", False
    return page, SEAL in page


def _sealed(body: bytes, listings: list[Listing]) -> bytes:
    return body + SEAL + f"{short_hash(sha256(body), listings, program_hash())} -->\n".encode()


def _listings(site: Site) -> list[Listing]:
    """Those that need attention first, then by name."""
    manifests, failures = site.manifests(), site.failures()
    listings = []
    for name in sorted({*manifests, *failures}, key=lambda name: (name.casefold(), name)):
        manifest, failure = manifests.get(name), failures.get(name)
        files = [file for file in REPORT_FILES if manifest and file in manifest.files]
        files = [file for file in files if (site.folder / name / file).exists()]
        entry = manifest.entry if manifest and INDEX in files else None
        if entry or failure:
            listings.append(
                {"name": name, "entry": entry, "files": files, "failure": failure and asdict(failure)}
            )
    return sorted(listings, key=_urgency)


def _urgency(listing: Listing) -> tuple[int, bool]:
    entry = listing["entry"]
    return (-1, False) if listing["failure"] else (URGENCY[entry["verdict"]], not entry["concerns"])


def _draw(listings: list[Listing]) -> bytes:
    from reportgen.present.environment import environment

    return environment().get_template("site/index.html").render(listings=listings).encode()
