"""For the words on `weak_slice`."""

from reportgen.present.answers.slice_view import SliceView
from reportgen.present.results_view import Side, side


class View(SliceView):
    @property
    def has_fallen(self) -> bool:
        """Whether this is the slice in which the model got worse."""
        fall = self.report.results.finding("got_worse")
        where = fall.evidence.get("where") if fall and fall.severity == "concern" else None
        return where is not None and where.slice == self.own.slice

    @property
    def beside_chance(self) -> Side:
        """With many classes, what guessing gets for balanced accuracy depends on how many a slice has."""
        if self.own.metric == "balanced_accuracy" and not self.report.task.has_cuts:
            return side(self.own, 1 / sum(map(bool, self.info.class_rows)))
        return side(self.own, 0.5)
