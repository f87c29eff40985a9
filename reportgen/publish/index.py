"""The page that lists every report in the output folder, whichever command built it."""

import os
from collections import Counter
from typing import NamedTuple

from reportgen.problems import InputError, Problem
from reportgen.publish.brief import Brief, Trend, alert_label, concerns
from reportgen.publish.disk import write_whole
from reportgen.publish.failures import Failure, Failures
from reportgen.publish.hashing import program_hash, sha256, short_hash
from reportgen.publish.output import INDEX, REPORT_FILES, Site

# The last line marks the page as ours, and tells whether it is up to date without drawing it.
SEAL = b"\n<!-- reportgen index "
URGENCY = {"not_built": 0, "fail": 1, "inconclusive": 2, "pass": 3, "no_checks": 3}
DOWNLOADS = {"report.pdf": "PDF", "summary.md": "Summary", "metrics.csv": "CSV", "results.json": "JSON"}


class Listing(NamedTuple):
    """A report with its brief, its latest build's failure, or both."""

    name: str
    brief: Brief | None
    failure: Failure | None
    # The words of each link, by file.
    downloads: dict[str, str]

    @property
    def state(self) -> str:
        """A report whose latest build failed counts as that, whatever its old verdict."""
        if self.failure or self.brief is None:
            return "not_built"
        return self.brief["verdict"] or "no_checks"


class Sparkline(NamedTuple):
    """A trend as SVG points, in a box of 240 by 56."""

    line: str
    band: str
    last_height: float
    is_dense: bool

    @classmethod
    def of(cls, trend: Trend) -> "Sparkline":
        step = 232 / (len(trend["points"]) - 1)
        line, lower, upper = (
            [f"{4 + place * step:.1f},{52 - 48 * height:.1f}" for place, height in enumerate(heights)]
            for heights in zip(*trend["points"], strict=True)
        )
        last_height = round(52 - 48 * trend["points"][-1][0], 1)
        return cls(" ".join(line), " ".join([*upper, *reversed(lower)]), last_height, step < 3)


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
    manifests, failures = site.manifests(), Failures(site).by_name()
    listings = []
    for name in sorted({*manifests, *failures}, key=lambda name: (name.casefold(), name)):
        manifest, failure = manifests.get(name), failures.get(name)
        written = manifest.files if manifest else {}
        files = [file for file in REPORT_FILES if file in written and (site.folder / name / file).exists()]
        brief = manifest.brief if manifest and INDEX in files else None
        if brief or failure:
            downloads = {file: words for file, words in DOWNLOADS.items() if file in files}
            listings.append(Listing(name, brief, failure, downloads))
    return sorted(listings, key=lambda each: (URGENCY[each.state], not (each.brief and concerns(each.brief))))


def _draw(listings: list[Listing]) -> bytes:
    from reportgen.present.environment import environment

    page = environment().get_template("site/index.html")
    return page.render(
        listings=listings,
        states=Counter(listing.state for listing in listings),
        baselines={each.brief["baseline"] for each in listings if each.brief and each.brief["figures"]},
        sparkline=Sparkline.of,
        alert_label=alert_label,
    ).encode()
