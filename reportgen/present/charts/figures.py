"""The figures of one report, which templates know as `figures`."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import NamedTuple

from markupsafe import Markup

from reportgen.present.charts import markup, sliders
from reportgen.present.charts.canvas import Canvas, ReportFigure
from reportgen.present.charts.catalogue import (
    OF_ALL_MODELS,
    OF_FOLD_MEANS,
    PLOTS,
    USUAL,
    Choice,
    choices,
    id_of,
)
from reportgen.present.charts.focus import Focus
from reportgen.present.tables import Cell, Column, Table
from reportgen.present.worker_process import WorkerProcess
from reportgen.results import Results

# Each pair of a model and a dataset adds a slider and a confusion matrix to the page.
MOST_VIEWS = 18
MOST_DATASETS = 6
# In letters.
FOREST_WIDTH = 19
SLIDERS = {"threshold": sliders.threshold_slider, "prevalence": sliders.prevalence_slider}
# Users' text is escaped, so it cannot hold one.
SLOT = re.compile(r"<slot (\d+)>")


class View(NamedTuple):
    """A model on a dataset, as the reader can choose it."""

    model: str
    dataset: str
    # Their places among the results' models and datasets.
    model_number: int
    dataset_number: int


class Figures:
    """A template gets a slot for each picture, so that it need not wait for the drawing."""

    def __init__(self, results: Results, engine: WorkerProcess | None) -> None:
        """Without an `engine`, figures can be listed but not drawn."""
        self._results, self._engine = results, engine
        self._focuses: dict[tuple[str, str], Focus] = {}
        self._headline = self._focus(None, None)
        self._canvases: dict[tuple[Choice, str, str], Canvas | None] = {}
        self._asked: dict[str, ReportFigure] = {}
        self._slots: list[Callable[[markup.Sheet], str]] = []

    def get(
        self,
        id: str,
        *,
        model: str | None = None,
        dataset: str | None = None,
        metric: str | None = None,
        column: str | None = None,
        class_name: str | None = None,
    ) -> ReportFigure | None:
        """None if there is nothing to draw."""
        if id not in PLOTS:
            raise LookupError(f"there is no figure {id!r}; there are {', '.join(PLOTS)}")
        headline = self._results.headline
        choice = Choice(id, metric or headline.metric, column, class_name)
        dataset = dataset or headline.dataset
        model = model or self._default_model(id, dataset)
        is_shared = id in OF_ALL_MODELS and self._headline.is_binary
        canvas = self._canvas(choice, headline.model if is_shared else model, dataset)
        if canvas is None or (is_shared and model not in canvas.plot.keys):
            return None
        return ReportFigure(
            id=id_of(choice, self._headline),
            model=model,
            dataset=dataset,
            keys=list(canvas.plot.keys),
            total=canvas.plot.total,
            canvas=canvas,
            tag=self._headline.tag(model) if is_shared else None,
            view=self._focus(model, dataset).view,
            pools_folds=dataset in self._headline.cross_validated and id not in OF_FOLD_MEANS,
        )

    def all(self) -> dict[str, ReportFigure]:
        """By id: the figures of the headline's model and dataset, and any others that the page has."""
        found = (
            self.get(id, metric=metric, column=column, class_name=name)
            for id, metric, column, name in choices(self._headline)
        )
        return self._asked | {figure.id: figure for figure in found if figure}

    def start_usual(self) -> None:
        """Begins to draw the usual figures before a template asks for them."""
        for figure in filter(None, map(self.get, USUAL)):
            figure.canvas.start()

    def views(self, scored: bool = False) -> list[View]:
        """What the reader can switch between, the headline first. Of very many, the leading ones."""
        headline, known = self._headline, list(self._headline.datasets)
        datasets = list(dict.fromkeys((headline.dataset.name, *known)))[:MOST_DATASETS]
        views = []
        for dataset in datasets:
            focus = self._focus(None, dataset)
            offered = [name for name in focus.drawn_models if _has_view(focus, name, scored)]
            views += [
                View(name, dataset, focus.tag(name), known.index(dataset))
                for name in offered[: MOST_VIEWS // len(datasets)]
            ]
        return views

    def slider(
        self, id: str, model: str | None = None, dataset: str | None = None
    ) -> sliders.SliderStops | None:
        model = model or self._default_model("cuts" if id == "threshold" else id, dataset)
        return SLIDERS[id](self._focus(model, dataset))

    def picture(self, figure: ReportFigure, description: str) -> Markup:
        return self._slot(figure, lambda sheet: sheet.picture(figure, description))

    def strip(self, figure: ReportFigure, key: str | None) -> Markup:
        """One row of a forest."""
        if key not in figure.keys:
            return Markup()
        return self._slot(figure, lambda sheet: sheet.strip(figure, figure.keys.index(key) + 1))

    def scale(self, figure: ReportFigure) -> Markup:
        return self._slot(figure, lambda sheet: sheet.scale(figure))

    def with_forest(self, table: Table, forest: ReportFigure, after: str) -> Table:
        """The table with a column of the forest's strips, after the last column of that title."""
        place = max(at for at, column in enumerate(table.columns) if column.title == after) + 1
        columns = [*table.columns]
        columns.insert(place, Column(self.scale(forest), FOREST_WIDTH, "bars"))
        lines = [line._replace(cells=[*line.cells]) for line in table.lines]
        for line in lines:
            if len(line.cells) > 1:
                line.cells.insert(place, Cell(self.strip(forest, line.key)))
        return replace(table, columns=columns, lines=lines)

    def filled(self, html: str, for_print: bool) -> str:
        """The page with its pictures. Waits for them to be drawn."""
        sheet = markup.Sheet(for_print)
        return SLOT.sub(lambda slot: self._slots[int(slot[1])](sheet), html)

    def exported(self, formats: Collection[str]) -> dict[str, bytes]:
        """Each figure in each format, by its path within the report."""
        assert self._engine
        figures = self.all()
        for figure in figures.values():
            figure.canvas.start()
        pending = {
            id: self._engine.submit("export", *figure.standalone(), list(formats))
            for id, figure in figures.items()
        }
        return {
            f"figures/{id}.{format}": content
            for id, files in pending.items()
            for format, content in zip(formats, files.result(), strict=True)
        }

    def _slot(self, figure: ReportFigure, fill: Callable[[markup.Sheet], str]) -> Markup:
        if self._engine:
            figure.canvas.start()
        self._asked.setdefault(figure.id, figure)
        self._slots.append(fill)
        return Markup(f"<slot {len(self._slots) - 1}>")

    def _default_model(self, id: str, dataset: str | None) -> str:
        """The headline's, unless the figure needs scores or probabilities that only another model gives."""
        focus = self._focus(None, dataset)
        able: list[str] = []
        if id in (*OF_ALL_MODELS, "scores", "cuts"):
            able = [name for name in focus.drawn_models if name in focus.sweeps]
        elif id == "calibration":
            able = [name for name, curves in focus.curves.items() if curves.reliability]
        return able[0] if able else focus.model.name

    def _canvas(self, choice: Choice, model: str, dataset: str) -> Canvas | None:
        if (key := (choice, model, dataset)) not in self._canvases:
            plot = PLOTS[choice.figure](self._focus(model, dataset).on(*choice[1:]))
            self._canvases[key] = Canvas(len(self._canvases), plot, self._engine) if plot else None
        return self._canvases[key]

    def _focus(self, model: str | None, dataset: str | None) -> Focus:
        key = (model or self._results.headline.model, dataset or self._results.headline.dataset)
        if key not in self._focuses:
            self._focuses[key] = Focus(self._results, *key)
        return self._focuses[key]


def _has_view(focus: Focus, model: str, scored: bool) -> bool:
    if scored:
        return model in focus.sweeps
    return model in focus.curves or focus.row("accuracy", model=model).value is not None
