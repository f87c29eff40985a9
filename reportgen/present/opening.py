"""The choosing and arithmetic of page 1, apart from its answers."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from reportgen.present.results_view import ResultsView, lowest_first
from reportgen.present.sections.slices import is_left_out
from reportgen.present.selection import at_most
from reportgen.results.checks import CheckResult
from reportgen.results.rows import Row

MOST_CLASSES = 4
FLATTERING = 0.1


class Bar(NamedTuple):
    """What becomes of one class's cases, as shares of them all. The others get a wrong answer."""

    right: float
    unanswered: float = 0


class ClassLine(NamedTuple):
    name: str
    cases: float
    # The model's share of right answers, among those that it gives.
    found: Row
    own: Bar | None
    charlatan: Bar


class Extremes(NamedTuple):
    """The two slices whose figures make a gap or a ratio."""

    worst: Row
    best: Row


class OpeningView:
    def __init__(self, report: ResultsView) -> None:
        self._report, self._results, self._dataset = report, report.results, report.dataset

    @property
    def positive_share(self) -> float:
        return self._dataset.class_rows[1] / sum(self._dataset.class_rows)

    @property
    def positives(self) -> int:
        """With cross-validation, each case counts once."""
        folds = self._report.folds
        return round(self.positive_share * folds.cases) if folds else self._dataset.class_rows[1]

    @property
    def cases(self) -> int:
        """Those that the model's figures rest on: each once, and none that it abstains on."""
        folds, answered = self._report.folds, self._report.row("answered_share").value
        return round((folds.cases if folds else self._dataset.rows) * (1 if answered is None else answered))

    @property
    def is_imbalanced(self) -> bool:
        """Whether the classes' shares give the charlatan much accuracy for free."""
        free, chance = (self._report.charlatan(id).value or 0 for id in ("accuracy", "balanced_accuracy"))
        return free - chance >= FLATTERING

    @cached_property
    def class_lines(self) -> list[ClassLine]:
        """The positive class and the other; or of many, those found least often, and the charlatan's."""
        lines = [self._line(place) for place, cases in enumerate(self._dataset.class_weights) if cases]
        if self._report.task.has_positive_class:
            return lines[::-1]
        # By the upper limit, or a class of one case would often lead.
        weakest = sorted(lines, key=lambda line: (line.found.upper or 0, -line.cases))
        if self._report.task.has_several_labels:
            return sorted(weakest[:MOST_CLASSES], key=lambda line: line.found.value or 0)
        by_name = {line.name: line for line in lines}
        first = [self._results.classes[self._report.commonest], *(line.name for line in weakest)]
        return [by_name[name] for name in at_most(MOST_CLASSES, by_name, first)]

    @property
    def metrics(self) -> list[str]:
        """Those below the bars: the one that imbalance flatters, and then ones that it does not."""
        ids = dict.fromkeys(("accuracy", "balanced_accuracy", self._report.headline.metric))
        return [id for id in ids if self._report.row(id).value is not None]

    def extremes(self, checks: Iterable[CheckResult]) -> list[Extremes]:
        """For each check on a gap or a ratio between slices, the figures behind it."""
        keys = dict.fromkeys(c.row.key for c in checks if c.table in ("slice_gaps", "slice_ratios"))
        found = []
        for key in keys:
            infos = (i for i in self._results.slices if (i.dataset, i.column) == (key.dataset, key.slice))
            named = (key._replace(slice=info.key) for info in infos if not is_left_out(info))
            rows = lowest_first(filter(None, map(self._results.by_key.get, named)))
            if self._report.task.metric(key.metric, key.class_name).better == "lower":
                rows.reverse()
            if len(rows) > 1:
                found.append(Extremes(rows[0], rows[-1]))
        return found

    def _line(self, place: int) -> ClassLine:
        report, name = self._report, self._results.classes[place]
        if report.task.has_positive_class:
            found = report.row("sensitivity" if place else "specificity")
        else:
            found = report.row("sensitivity", class_name=name)
        answered = report.row("answered_share", class_name=name).value
        answered = 1 if answered is None else answered
        own = Bar(0, 1) if answered == 0 else None
        if found.value is not None:
            own = Bar(answered * found.value, 1 - answered)
        charlatan = Bar(1 if place == report.commonest and not report.task.has_several_labels else 0)
        return ClassLine(name, self._dataset.class_weights[place], found, own, charlatan)
