"""What a figure is about: a model and a dataset, and perhaps a metric, a column and a class."""

from copy import copy
from functools import cached_property
from typing import Self

from reportgen.present.results_view import ResultsView
from reportgen.present.sections.trend import TrendView
from reportgen.results import Results

# More lines than colours could not be told apart.
MOST_MODELS = 10


class Focus(ResultsView):
    """The results as one figure sees them."""

    def __init__(self, results: Results, model: str, dataset: str) -> None:
        super().__init__(results, model, dataset)
        self.metric = self.metrics[self.headline.metric]
        self.column: str | None = None
        self.class_name: str | None = None
        self.charlatan_name = "majority-class baseline" if results.look.terms == "formal" else "charlatan"
        self.guessing_name = "chance" if results.look.terms == "formal" else "guessing"

    def on(self, metric: str | None, column: str | None, class_name: str | None) -> Self:
        """The same, turned to one metric. A copy shares whatever has been looked up so far."""
        turned = copy(self)
        turned.metric = self.task.metric(metric or self.headline.metric, class_name)
        turned.column, turned.class_name = column, class_name
        return turned

    @cached_property
    def drawn_models(self) -> list[str]:
        """The models that share a chart: this one, then the leading ones of its dataset."""
        present = {model.name for model in self.models}
        names = dict.fromkeys((self.model.name, *self.leading_models))
        return [name for name in names if name in present][:MOST_MODELS]

    @cached_property
    def trend(self) -> TrendView:
        return TrendView(self)

    def tag(self, model: str) -> int:
        """A number for a model, which can stand in markup where its name could not."""
        return [known.name for known in self.results.models].index(model)

    @property
    def view(self) -> str:
        """Names this pair of a model and a dataset in markup."""
        return f"{self.tag(self.model.name)}-{list(self.datasets).index(self.dataset.name)}"

    def slice_title(self, key: str) -> str:
        return " and ".join(f"{column} = {value}" for column, value in self.slice_parts(key))

    def whose(self, model: str) -> str:
        """How a hover value begins."""
        return f"{model}: " if self.has_several_models else ""
