"""Which confusion matrices and cuts a report of two classes shows."""

from functools import cached_property
from typing import Literal, Unpack

from reportgen.present.results_view import ResultsView, Where
from reportgen.present.selection import at_most
from reportgen.present.tables import Matrix, fraction
from reportgen.results.context import CutInfo

MOST_MATRICES = 5
MOST_CUTS = 12
MOST_IN_GRID = 24


class ThresholdsView:
    def __init__(self, report: ResultsView) -> None:
        self._report = report

    @cached_property
    def cuts(self) -> list[CutInfo]:
        """The headline model's."""
        return [
            cut for threshold in self._report.results.thresholds if (cut := self._report.cut(threshold.name))
        ]

    @property
    def listed_cuts(self) -> list[CutInfo]:
        by_name = {cut.threshold: cut for cut in self.cuts}
        return [by_name[name] for name in self._spread(MOST_CUTS, list(by_name))]

    @cached_property
    def varied(self) -> Literal["threshold", "model", "dataset"]:
        """What gets a matrix: each threshold; with no choice of those, each dataset, or else each model."""
        if len(self.cuts) > 1:
            return "threshold"
        return "model" if len(self._datasets) == 1 and len(self._report.models) > 1 else "dataset"

    @cached_property
    def views(self) -> dict[str, Where]:
        report = self._report
        if self.varied == "threshold":
            names = self._spread(MOST_MATRICES, [cut.threshold for cut in self.cuts])
            return {name: {"threshold": name} for name in names}
        if self.varied == "model":
            names = [model.name for model in report.models]
            return {
                name: {"model": name}
                for name in at_most(MOST_MATRICES, names, [report.results.reference, names[0]])
            }
        return {
            name: {"dataset": name} for name in at_most(MOST_MATRICES, self._datasets, [report.dataset.name])
        }

    @property
    def shows_every_pair(self) -> bool:
        """Whether `views` leave out no model and no dataset."""
        pairs = len(self._datasets) * len(self._report.models)
        return pairs == (1 if self.varied == "threshold" else len(self.views))

    def matrix(self, **where: Unpack[Where]) -> Matrix | None:
        report = self._report
        counts = report.counts(**where)
        if counts is None:
            return None
        names = report.results.classes[::-1]
        colour = report.colours[where.get("model", report.model.name)]
        grid = [[counts.tp, counts.fn], [counts.fp, counts.tn]]
        return Matrix(names, names, grid, colour, tags=[["TP", "FN"], ["FP", "TN"]])

    @property
    def metrics(self) -> list[str]:
        """The plain shares first, as they have counts to show."""
        shown = self._report.shown("matrix")
        return list(dict.fromkeys((*(metric for metric in self.fractions() if metric in shown), *shown)))

    def fractions(self, **where: Unpack[Where]) -> dict[str, str]:
        """The counts behind each metric that is a plain share."""
        counts = self._report.counts(**where)
        if counts is None:
            return {}
        tp, fp, fn, tn = counts
        # The share flagged also counts rows that await a label, which the matrix does not hold.
        is_whole = not self._report.datasets[where.get("dataset", self._report.dataset.name)].pending
        return {
            "sensitivity": fraction(tp, tp + fn),
            "specificity": fraction(tn, tn + fp),
            "precision": fraction(tp, tp + fp),
            "npv": fraction(tn, tn + fn),
            "accuracy": fraction(tp + tn, sum(counts)),
            "detection_prevalence": fraction(tp + fp, sum(counts)) if is_whole else "",
        }

    @cached_property
    def unseen(self) -> list[tuple[str, str]]:
        """Each threshold and scored model that has no matrix."""
        report = self._report
        seen = {
            (where.get("threshold", report.headline.threshold), where.get("model", report.model.name))
            for where in self.views.values()
        }
        scored = [model.name for model in report.models if model.has_scores]
        pairs = [(threshold.name, model) for threshold in report.results.thresholds for model in scored]
        return [pair for pair in pairs if pair not in seen]

    @property
    def grid(self) -> list[tuple[str, str]]:
        """Of too many: the headline model at some thresholds, and some models at the headline threshold."""
        if len(self.unseen) <= MOST_IN_GRID:
            return self.unseen
        headline = self._report.headline
        rivals = [pair for pair in self.unseen if pair[0] == headline.threshold]
        own = [threshold for threshold, model in self.unseen if model == headline.model]
        spread = self._spread(max(MOST_IN_GRID - len(rivals), MOST_IN_GRID // 2), own)
        return rivals[: MOST_IN_GRID - len(spread)] + [(name, headline.model) for name in spread]

    @cached_property
    def _datasets(self) -> list[str]:
        return [name for name in self._report.datasets if self._report.counts(dataset=name)]

    def _spread(self, most: int, thresholds: list[str]) -> list[str]:
        """The headline threshold, and others from the whole list."""
        step = max(len(thresholds) / most, 1)
        evenly = [thresholds[int((place + 0.5) * step)] for place in range(min(most, len(thresholds)))]
        return at_most(most, thresholds, [self._report.headline.threshold, *evenly])
