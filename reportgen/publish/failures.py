"""Builds that failed: a record for the index, and a notice on the last good report's own page."""

import json
import re
from typing import NamedTuple

from reportgen.publish.disk import write_whole
from reportgen.publish.output import INDEX, Site
from reportgen.publish.owner import is_gone

NOTICE = re.compile(rb'<p id="failed-build".*?</p>', re.DOTALL)
# Where the notice goes. A theme's own page may have no <main>.
OPENING_TAGS = (re.compile(rb"<main\b[^>]*>"), re.compile(rb"<body\b[^>]*>"))


class Failure(NamedTuple):
    """A latest build that failed. The cause is not kept: it may quote data, and the site is public."""

    name: str
    when: str
    route: str


class Failures:
    """A site's failures, each of which stands until its spec next builds."""

    def __init__(self, site: Site) -> None:
        self._site, self._folder = site, site.private / "failed"

    def by_name(self) -> dict[str, Failure]:
        found = {}
        for path in sorted(self._folder.glob("*")):
            try:
                failure = Failure(path.name, **json.loads(path.read_bytes()))
            except (OSError, ValueError, TypeError):
                continue
            # Nobody will mend a spec that never built and has since been deleted.
            if self._site.manifest(path.name) or not is_gone(failure.route, self._site.folder):
                found[path.name] = failure
        return found

    def record(self, failure: Failure) -> None:
        with self._site.locked():
            self._folder.mkdir(exist_ok=True)
            record = json.dumps({"when": failure.when, "route": failure.route})
            write_whole(self._folder / failure.name, record.encode(), self._site.private)
        self.show_on_page(failure.name)

    def show_on_page(self, name: str) -> None:
        """Put a notice on the report's page, if its latest build failed.

        The page then differs from its manifest, so the next build is not skipped, and writes it afresh.
        """
        failure, manifest = self.by_name().get(name), self._site.manifest(name)
        path = self._site.folder / name / INDEX
        if not (failure and manifest and INDEX in manifest.files and path.is_file()):
            return
        from reportgen.present.environment import environment

        notice = environment().get_template("site/notice.html").render(failure=failure, brief=manifest.brief)
        with self._site.locked():
            page = NOTICE.sub(b"", path.read_bytes())
            place = next((found.end() for tag in OPENING_TAGS if (found := tag.search(page))), len(page))
            write_whole(path, page[:place] + notice.strip().encode() + page[place:], self._site.private)

    def clear(self, name: str, route: str) -> None:
        """Forget a spec's failures, also those from when its name could not be read."""
        for failure in self.by_name().values():
            if failure.name == name or (route and failure.route == route):
                with self._site.locked():
                    (self._folder / failure.name).unlink(missing_ok=True)
