"""The mapping behind `results.charts`."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from reportgen.present.charts import CHART_ENGINE
from reportgen.present.charts.figures import Figures
from reportgen.present.worker_process import borrowed
from reportgen.results import Results

if TYPE_CHECKING:
    import altair as alt


class Charts(Mapping[str, "alt.LayerChart"]):
    """Each figure as an Altair chart, complete with its labels. Every look-up gives a new one to change."""

    def __init__(self, results: Results) -> None:
        self._results = results

    def __iter__(self) -> Iterator[str]:
        return iter(Figures(self._results, None).all())

    def __len__(self) -> int:
        return len(list(iter(self)))

    def __contains__(self, id: object) -> bool:
        return id in list(iter(self))

    def __repr__(self) -> str:
        return f"Charts({list(self)})"

    def __getitem__(self, id: str) -> "alt.LayerChart":
        # Labels are placed on a first drawing, which tells where Vega-Lite puts the marks.
        with borrowed(CHART_ENGINE) as engine:
            from reportgen.present.charts.standalone import labelled_chart

            figures = Figures(self._results, engine).all()
            if id not in figures:
                raise KeyError(f"there is no chart {id!r}; there are {', '.join(figures)}")
            return labelled_chart(*figures[id].standalone())
