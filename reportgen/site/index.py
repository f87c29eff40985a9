"""The page that lists every report in the output folder, whichever command built it."""

import os
from dataclasses import asdict
from typing import Any

from reportgen.problems import InputError, Problem
from reportgen.site.disk import digest, digest_of, write_whole
from reportgen.site.fingerprint import program_digest
from reportgen.site.output import INDEX, Output

# The last line marks the page as ours, and tells whether it is up to date without drawing it.
SEAL = b"\n<!-- reportgen index "
URGENCY = {"fail": 0, "inconclusive": 1}


def refresh_index(output: Output) -> bool:
    """Bring the index up to date. False if there is nothing to list, and so no index."""
    path = output.folder / INDEX
    entries = _entries(output)
    page, is_ours = _read(output)
    body = page.rpartition(SEAL)[0]
    if (page == _sealed(body, entries) and not output.has_leftovers) or not (entries or is_ours):
        return is_ours
    with output.locked():
        if os.path.lexists(path) and not _read(output)[1]:
            raise InputError(
                Problem(
                    "reportgen did not write this file, so the site's index was not written",
                    "Move it away, or choose another --out.",
                    str(path),
                )
            )
        # Another build may have published since the first look.
        entries = _entries(output)
        write_whole(path, _sealed(_draw(entries), entries), output.private)
    return True


def _read(output: Output) -> tuple[bytes, bool]:
    try:
        page = (output.folder / INDEX).read_bytes()
    except OSError:
        return b"", False
    return page, SEAL in page


def _sealed(body: bytes, entries: list[dict[str, Any]]) -> bytes:
    return body + SEAL + f"{digest_of(digest(body), entries, program_digest())} -->\n".encode()


def _entries(output: Output) -> list[dict[str, Any]]:
    """Those that need attention first, then by name."""
    manifests, failures = output.manifests(), output.failures()
    entries = []
    for name in sorted({*manifests, *failures}, key=lambda name: (name.casefold(), name)):
        manifest, failure = manifests.get(name), failures.get(name)
        files = (
            [file for file in manifest.files if (output.folder / name / file).exists()] if manifest else []
        )
        card = manifest.card if manifest and INDEX in files else None
        if card or failure:
            entries.append(
                {"name": name, "card": card, "files": files, "failure": failure and asdict(failure)}
            )
    return sorted(entries, key=_urgency)


def _urgency(entry: dict[str, Any]) -> int:
    return -1 if entry["failure"] else URGENCY.get(entry["card"]["verdict"], len(URGENCY))


def _draw(entries: list[dict[str, Any]]) -> bytes:
    from reportgen.render.environment import environment

    return environment().get_template("site/index.html").render(entries=entries).encode()
