"""What surrounds a build: skipping it, waiting for its turn, and noting that it failed.

The renderer and the pipeline are imported only once they are needed, so that a skip takes almost no time.
"""

import threading
from contextlib import ExitStack, suppress
from pathlib import Path

from reportgen import clock
from reportgen.problems import InputError
from reportgen.publish.build_inputs import BuildInputs, BuildOptions
from reportgen.publish.failures import Failure, Failures
from reportgen.publish.output import Report, Site
from reportgen.publish.owner import NameTakenError, Owner
from reportgen.workers import Progress


class Builder:
    """Builds reports into one site, from any thread."""

    def __init__(self, out: Path, options: BuildOptions) -> None:
        self.site = Site(out)
        # After Ctrl-C, other threads fail only because their work has been stopped.
        self.is_interrupted = False
        self._options = options
        # One report's rows are in memory at a time. Drawing, which takes longer, overlaps.
        self._memory = threading.Lock()

    def build(self, inputs: BuildInputs, progress: Progress = lambda stage: None) -> Report:
        """Build one report unless it is up to date. A failure is noted for the index, and raised."""
        owner = Owner.at(inputs.file, self.site.folder)
        with ExitStack() as held:
            try:
                report = self._up_to_date(inputs) or self._rebuild(inputs, progress, held)
            except Exception as error:
                if not (self.is_interrupted or isinstance(error, NameTakenError)):
                    self._note_failure(inputs, owner)
                raise
            Failures(self.site).clear(report.folder.name, owner.route)
        return report

    def _up_to_date(self, inputs: BuildInputs) -> Report | None:
        name, site = inputs.name, self.site
        # A build that is under way is about to replace what is there.
        if name is None or self._options.force or site.queue(name).tickets:
            return None
        manifest = site.manifest(name)
        if manifest is None or manifest.fingerprint is None:
            return None
        is_current = inputs.matches(manifest.fingerprint, site.folder, self._options)
        return Report(site.folder / name, manifest) if is_current and site.is_intact(name, manifest) else None

    def _rebuild(self, inputs: BuildInputs, progress: Progress, held: ExitStack) -> Report:
        from reportgen.present.renderer import Renderer

        # Started first, so that its processes warm up while the libraries load and the data is read.
        renderer = held.enter_context(Renderer(self._options.pdf))
        if inputs.name:
            queue = self.site.queue(inputs.name)
            if queue.tickets:
                progress("waiting for an earlier build")
            held.enter_context(queue.turn())
        progress("reading the spec")
        from reportgen import pipeline

        return pipeline.build(inputs, self.site, self._options, renderer, progress, self._memory)

    def _note_failure(self, inputs: BuildInputs, claimant: Owner) -> None:
        # A spec that is gone or cannot be parsed does not say its name, but its last report does.
        name = inputs.name
        if not inputs.content:
            name = self.site.name_built_from(claimant.route) or name
        if name is None:
            return
        manifest = self.site.manifest(name)
        if manifest and manifest.owner and not manifest.owner.may_be(claimant, self.site.folder):
            return
        # A full disk has been reported already.
        with suppress(InputError):
            Failures(self.site).record(Failure(name, clock.now(), claimant.route))
