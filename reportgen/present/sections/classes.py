"""Which of three or more classes the tables show."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from reportgen.present import numbers
from reportgen.present.results_view import lowest_first
from reportgen.present.section_view import SectionView
from reportgen.present.tables import Line, Matrix, fraction, line
from reportgen.present.text import shortened, verbatim_html
from reportgen.results.rows import Row

MOST_IN_MATRIX = 12
# How many letters or digits fit across the cells of a matrix.
MATRIX_LETTERS = 80
MOST_MISTAKES = 8
# A mistake's rate is ranked as if its class had this many more rows, so that 1 of 1 does not lead.
STEADYING_ROWS = 10


class ClassesView(SectionView):
    findings = ("weak_class",)

    @property
    def is_switched(self) -> bool:
        return True

    @property
    def applies(self) -> bool:
        return bool(self._confusion)

    @property
    def right(self) -> float:
        return sum(count for (actual, given), count in self._confusion.items() if actual == given)

    @property
    def answered(self) -> float:
        return sum(self._confusion.values())

    @cached_property
    def matrix(self) -> Matrix:
        """Of too many classes, those of the worst mistakes, each beside the one that it is taken for."""
        names, weights = self.results.classes, self.report.dataset.class_weights
        most = min(MOST_IN_MATRIX, MATRIX_LETTERS // len(numbers.count(max(weights))))
        shown = list(range(len(names)))
        if len(shown) > most:
            confused = (position for pair in self._mistakes for position in pair)
            largest = sorted(shown, key=lambda position: -weights[position])
            shown = list(dict.fromkeys((*confused, *largest)))[:most]
        # Classes that are not shown share the place after the last.
        places = defaultdict(lambda: len(shown), {position: place for place, position in enumerate(shown)})
        size = min(len(shown) + 1, len(names))
        grid = [[0.0] * size for _ in range(size)]
        for (actual, given), count in self._confusion.items():
            grid[places[actual]][places[given]] += count
        titles = headings = [names[position] for position in shown]
        if max(map(len, titles)) * size > MATRIX_LETTERS:
            headings = [str(place + 1) for place in range(len(shown))]
            titles = [
                f"{number}. {shortened(title, 40)}" for number, title in zip(headings, titles, strict=True)
            ]
        return Matrix(titles, headings, grid[: len(shown)], self.report.colour)

    @property
    def metrics(self) -> list[str]:
        """Of each class, after its sensitivity."""
        report = self.report
        return [
            metric.id
            for metric in report.task.per_class.values()
            if metric.id in report.measured - {"sensitivity"}
            and (metric.kind == "threshold" or report.model.has_scores)
        ]

    def class_lines(self, shown: Sequence[str]) -> Iterator[Line]:
        report = self.report
        sizes = dict(zip(self.results.classes, report.dataset.class_rows, strict=True))
        for name in shown:
            rows = report.rows(("sensitivity", *self.metrics), class_name=name)
            yield line(verbatim_html(name), numbers.count(sizes[name]), rows, key=name)

    @property
    def mistake_lines(self) -> Iterator[Line]:
        """What the matrix of many classes has no room for, the highest rate first."""
        names = self.results.classes
        if self.matrix.is_whole:
            return
        for actual, given in sorted(self._mistakes[:MOST_MISTAKES], key=self._rate, reverse=True):
            yield line(
                verbatim_html(names[actual]),
                verbatim_html(names[given]),
                numbers.percent(self._rate((actual, given))),
                fraction(self._confusion[actual, given], self._sizes[actual]),
            )

    @property
    def averages(self) -> list[Row]:
        report = self.report
        metrics = report.of_kind("threshold", "ranking")
        # Results with a calibration curve have a section for the probabilities.
        if report.model.name not in report.curves:
            metrics += report.of_kind("probability")
        rows = report.rows(id for id in metrics if not report.metrics[id].of_labels)
        return [row for row in rows if row.value is not None]

    @property
    def average_lines(self) -> list[Line]:
        return [line(self.report.metrics[row.metric].label, row) for row in self.averages]

    @property
    def aucs(self) -> list[Row]:
        """Of each class that has one, the lowest first."""
        return lowest_first(self.report.row("roc_auc", class_name=name) for name in self.results.classes)

    @cached_property
    def _confusion(self) -> dict[tuple[int, int], float]:
        """The cases by the positions of their actual and their given class."""
        cells = self.results.confusion_cells(self.report.dataset.name, self.report.model.name)
        return {(actual, given): count for actual, given, count in cells}

    @cached_property
    def _sizes(self) -> dict[int, float]:
        """The cases of each actual class that got an answer."""
        sizes: dict[int, float] = defaultdict(float)
        for (actual, _), count in self._confusion.items():
            sizes[actual] += count
        return sizes

    def _rate(self, pair: tuple[int, int]) -> float:
        return self._confusion[pair] / self._sizes[pair[0]]

    @cached_property
    def _mistakes(self) -> list[tuple[int, int]]:
        """Pairs of an actual and a given class, the worst first."""
        rows = self.report.dataset.class_rows

        def steadied_rate(pair: tuple[int, int]) -> float:
            return self._rate(pair) * rows[pair[0]] / (rows[pair[0]] + STEADYING_ROWS)

        return sorted(
            (pair for pair in self._confusion if pair[0] != pair[1]), key=steadied_rate, reverse=True
        )
