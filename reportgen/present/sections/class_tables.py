"""Which of three or more classes the tables show."""

from collections import defaultdict
from functools import cached_property

from reportgen.present import numbers
from reportgen.present.results_view import ResultsView
from reportgen.present.selection import at_most
from reportgen.present.tables import Matrix
from reportgen.present.text import shortened
from reportgen.results.rows import Row

MOST_IN_MATRIX = 12
# How many letters or digits fit across the cells of a matrix.
MATRIX_LETTERS = 80
MOST_MISTAKES = 8


class ClassesView:
    def __init__(self, report: ResultsView) -> None:
        self._report = report
        self._names = report.results.classes
        self.are_many = len(self._names) > MOST_IN_MATRIX

    @cached_property
    def right(self) -> float:
        return sum(count for (actual, given), count in self._confusion().items() if actual == given)

    @cached_property
    def answered(self) -> float:
        return sum(self._confusion().values())

    @property
    def mistakes(self) -> list[tuple[str, str, float, float]]:
        """The commonest: the actual class, what it was taken for, how often, and of how many."""
        confusion, weights = self._confusion(), self._report.dataset.class_weights
        pairs = sorted((pair for pair in confusion if pair[0] != pair[1]), key=lambda pair: -confusion[pair])
        return [
            (self._names[actual], self._names[given], confusion[actual, given], weights[actual])
            for actual, given in pairs[:MOST_MISTAKES]
        ]

    @property
    def metrics(self) -> list[str]:
        """Of each class, after its sensitivity."""
        report = self._report
        return [
            metric.id
            for metric in report.task.per_class.values()
            if metric.id in report.measured - {"sensitivity"}
            and (metric.kind == "threshold" or report.model.has_scores)
        ]

    @property
    def averages(self) -> list[str]:
        report = self._report
        metrics = report.of_kind("threshold", "ranking")
        # Results with a calibration curve have a section for the probabilities.
        if report.model.name not in report.curves:
            metrics += report.of_kind("probability")
        return [id for id in metrics if not report.metrics[id].of_labels and report.row(id).value is not None]

    @property
    def aucs(self) -> list[Row]:
        """Of each class that has one, the lowest first."""
        rows = (self._report.row("roc_auc", class_name=name) for name in self._names)
        return sorted((row for row in rows if row.value is not None), key=lambda row: row.value or 0)

    def matrix(self, model: str, dataset: str) -> Matrix | None:
        confusion = self._confusion(model, dataset)
        if not confusion:
            return None
        widest = len(numbers.count(max(self._report.datasets[dataset].class_weights)))
        shown = self._weakest_and_largest(min(MOST_IN_MATRIX, MATRIX_LETTERS // widest), model, dataset)
        # Classes that are not shown share the place after the last.
        places = defaultdict(lambda: len(shown), {position: place for place, position in enumerate(shown)})
        size = len(shown) + (len(shown) < len(self._names))
        grid = [[0.0] * size for _ in range(size)]
        for (actual, given), count in confusion.items():
            grid[places[actual]][places[given]] += count
        titles = headings = [self._names[position] for position in shown]
        if max(map(len, titles)) * size > MATRIX_LETTERS:
            headings = [str(place + 1) for place in range(len(shown))]
            titles = [
                f"{number}. {shortened(title, 40)}" for number, title in zip(headings, titles, strict=True)
            ]
        return Matrix(titles, headings, grid[: len(shown)], self._report.colours[model])

    def _confusion(
        self, model: str | None = None, dataset: str | None = None
    ) -> dict[tuple[int, int], float]:
        """The cases by the positions of their actual and their given class."""
        cells = self._report.results.confusion_cells(dataset, model)
        return {(actual, given): count for actual, given, count in cells}

    def _weakest_and_largest(self, most: int, model: str, dataset: str) -> list[int]:
        weights = self._report.datasets[dataset].class_weights
        largest = sorted(range(len(weights)), key=lambda position: -weights[position])

        def sensitivity(position: int) -> float:
            name = self._names[position]
            return self._report.row("sensitivity", model=model, dataset=dataset, class_name=name).value or 0

        weakest = sorted((position for position in largest if weights[position]), key=sensitivity)
        return at_most(most, range(len(weights)), first=(*weakest[: most // 2], *largest))
