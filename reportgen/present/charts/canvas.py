"""A figure as a template holds it, and the drawing behind it."""

from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cached_property

from reportgen.present.charts.picture import Picture
from reportgen.present.charts.plot import Plot, table_of
from reportgen.present.charts.sketch import Datum, Drawing, Sketch
from reportgen.present.worker_process import WorkerProcess


@dataclass
class Canvas:
    """A plot on its way to being drawn. Several figures may share it."""

    number: int
    plot: Plot
    engine: WorkerProcess | None
    _drawing: Future[Drawing] | None = None

    def start(self) -> Future[Drawing]:
        assert self.engine
        self._drawing = self._drawing or self.engine.submit("draw", self.sketch(None))
        return self._drawing

    @cached_property
    def picture(self) -> Picture:
        return Picture(self.plot, self.start().result())

    def sketch(self, tag: int | None) -> Sketch:
        table = table_of(trace for trace in self.plot.traces if trace.is_shown_with(tag))
        return Sketch(self.plot.chart, table, self.plot.options, self.plot.frame)


@dataclass
class ReportFigure:
    id: str
    model: str
    dataset: str
    # The models, classes or slices that are drawn, and how many there are.
    keys: list[str | None]
    total: int
    canvas: Canvas = field(repr=False)
    # Where the canvas holds all models: the tag of this one.
    tag: int | None
    # Names the pair of model and dataset in the page's markup.
    view: str
    # Whether it draws all folds' rows together, where the report's figures are means over the folds.
    pools_folds: bool

    def standalone(self) -> tuple[Sketch, list[Datum]]:
        """The arguments of `standalone.labelled_chart`."""
        return self.canvas.sketch(self.tag), self.canvas.picture.label_table(self.tag)
