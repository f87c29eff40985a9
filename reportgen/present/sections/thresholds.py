"""Which confusion matrices and cuts a report of two classes shows."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Literal

from reportgen.present import numbers
from reportgen.present.grammar import heading
from reportgen.present.results_view import Where, side
from reportgen.present.section_view import SectionView
from reportgen.present.selection import at_most
from reportgen.present.tables import Cell, Column, Line, Matrix, fraction, interval_cell, line
from reportgen.present.text import name_html
from reportgen.results.context import CutInfo
from reportgen.results.rows import Row

MOST_MATRICES = 5
MOST_CUTS = 12
MOST_IN_GRID = 24


class ThresholdsView(SectionView):
    findings = ("meets_target",)

    @property
    def applies(self) -> bool:
        return self.report.is_binary and self.report.has_labels

    @property
    def is_switched(self) -> bool:
        """Only if the matrices leave out some model or dataset."""
        pairs = len(self._datasets) * len(self.report.models)
        return pairs > (1 if self.varied == "threshold" else len(self.columns))

    @cached_property
    def cuts(self) -> list[CutInfo]:
        return [cut for threshold in self.results.thresholds if (cut := self.report.cut(threshold.name))]

    @property
    def has_cutoffs(self) -> bool:
        """Whether any threshold goes by the score, and not by logged decisions."""
        return any(cut.flags != "as_logged" for cut in self.cuts)

    @cached_property
    def listed_cuts(self) -> list[CutInfo]:
        """Those for a table, which would only repeat the names of cuts that are named after their values."""
        if len(self.cuts) < 2 or all(_is_named_by_value(cut) for cut in self.cuts):
            return []
        by_name = {cut.threshold: cut for cut in self.cuts}
        return [by_name[name] for name in self._spread(MOST_CUTS, list(by_name))]

    @property
    def aims(self) -> set[Literal["just", "sure"]]:
        """How the cuts that have a target were chosen: to just reach it, or with a confidence."""
        aimed = (self.report.threshold(cut.threshold) for cut in self.cuts if cut.target_held is not None)
        return {"sure" if threshold.confidence else "just" for threshold in aimed}

    def target_row(self, cut: CutInfo) -> Row:
        """The figure that the cut was chosen for."""
        threshold = self.report.threshold(cut.threshold)
        table = "deployment" if threshold.at_deployment_prevalence else "reported"
        return self.report.find(table, threshold.rule.removeprefix("min_"), threshold=cut.threshold)

    def may_be_chance(self, cut: CutInfo) -> bool:
        """Whether the interval leaves open on which side of its target the cut falls."""
        return side(self.target_row(cut), self.report.threshold(cut.threshold).target) == "unclear"

    def cut_lines(
        self,
        value: Callable[[CutInfo], str],
        origin: Callable[[CutInfo], str],
        optimistic: str,
        **outcomes: str,
    ) -> Iterator[Line]:
        """`outcomes` word a target as `held`, `missed` or met `by_design`. `by_chance` adds a doubt."""
        for cut in self.listed_cuts:
            outcome = Cell()
            if cut.target_held is False:
                outcome = Cell(outcomes["missed"], style="inconclusive")
            elif cut.target_held:
                outcome = Cell(outcomes["by_design" if cut.optimistic else "held"])
            if outcome.text and not cut.optimistic and self.may_be_chance(cut):
                outcome.text += outcomes["by_chance"]
            yield line(
                name_html(cut.threshold),
                value(cut),
                "–" if cut.cutoff is None else numbers.count(cut.rows_on_cut),
                Cell(origin(cut), note=optimistic if cut.optimistic else None),
                outcome if self.aims else None,
            )

    @cached_property
    def varied(self) -> Literal["threshold", "model", "dataset"]:
        """What gets a matrix: each threshold; with no choice of those, each dataset, or else each model."""
        if len(self.cuts) > 1:
            return "threshold"
        return "model" if len(self._datasets) == 1 and len(self.report.models) > 1 else "dataset"

    @cached_property
    def columns(self) -> dict[str, Where]:
        """What has a matrix and a column of metrics, by its name."""
        report = self.report
        if self.varied == "threshold":
            names = self._spread(MOST_MATRICES, [cut.threshold for cut in self.cuts])
            return {name: {"threshold": name} for name in names}
        if self.varied == "model":
            names = [model.name for model in report.models]
            shown = at_most(MOST_MATRICES, names, [self.results.reference, names[0]])
            return {name: {"model": name} for name in shown}
        shown = at_most(MOST_MATRICES, self._datasets, [report.dataset.name])
        return {name: {"dataset": name} for name in shown}

    @cached_property
    def matrices(self) -> dict[str, Matrix]:
        report, names, matrices = self.report, self.results.classes[::-1], {}
        for name, where in self.columns.items():
            if counts := report.counts(**where):
                colour = report.colours[where.get("model", report.model.name)]
                grid = [[counts.tp, counts.fn], [counts.fp, counts.tn]]
                matrices[name] = Matrix(names, names, grid, colour, tags=[["TP", "FN"], ["FP", "TN"]])
        return matrices

    @property
    def split(self) -> Literal["narrow-wide", "thirds", "halves"]:
        """How the matrices share a line. A single narrow one shares it with the metrics."""
        if not all(matrix.is_narrow for matrix in self.matrices.values()):
            return "halves"
        if len(self.columns) == len(self.matrices) == 1:
            return "narrow-wide"
        return "thirds" if len(self.matrices) in (3, 5) else "halves"

    @property
    def datasets(self) -> list[str]:
        """Those that the columns are of."""
        return list(self.columns) if self.varied == "dataset" else [self.report.dataset.name]

    def titles(self, alone: str) -> Iterator[Column]:
        """Of the columns of metrics. A single one needs no name."""
        for name in self.columns:
            title = name_html(name) if len(self.columns) > 1 else alone
            yield Column(title, style="apart" if len(self.columns) <= 2 else "text")

    @property
    def metrics_style(self) -> str:
        """Three columns have room for a short fraction beside its interval."""
        count = len(self.columns)
        styles = {
            "small": count > 2,
            "tall": count > 3 or (count == 3 and sum(self.report.dataset.class_weights) >= 10_000),
            "stacked": count > 4,
        }
        return " ".join(style for style, applies in styles.items() if applies)

    def metric_lines(self, total_cost: str) -> Iterator[Line]:
        """The plain shares come first, as they have counts to show."""
        report, shown = self.report, self.report.shown("matrix")
        shares = ("sensitivity", "specificity", "precision", "npv", "accuracy", "detection_prevalence")
        columns = [(where, self._fractions(where)) for where in self.columns.values()]
        for id in dict.fromkeys((*(id for id in shares if id in shown), *shown)):
            cells = (interval_cell(report.row(id, **at), fraction=own.get(id, "")) for at, own in columns)
            yield line(heading(id), cells)
        if "cost" in shown:
            totals = (report.in_all(report.row("cost", **where)) for where in self.columns.values())
            yield line(total_cost, totals)

    @cached_property
    def unseen(self) -> list[tuple[str, str]]:
        """Each threshold and scored model that has no matrix."""
        report = self.report
        seen = {
            (where.get("threshold", report.headline.threshold), where.get("model", report.model.name))
            for where in self.columns.values()
        }
        scored = [model.name for model in report.models if model.has_scores]
        pairs = [(threshold.name, model) for threshold in self.results.thresholds for model in scored]
        return [pair for pair in pairs if pair not in seen]

    @property
    def grid(self) -> list[tuple[str, str]]:
        """Of too many: this model at some thresholds, and some models at the headline threshold."""
        if len(self.unseen) <= MOST_IN_GRID:
            return self.unseen
        rivals = [pair for pair in self.unseen if pair[0] == self.report.headline.threshold]
        own = [threshold for threshold, model in self.unseen if model == self.report.model.name]
        spread = self._spread(max(MOST_IN_GRID - len(rivals), MOST_IN_GRID // 2), own)
        return rivals[: MOST_IN_GRID - len(spread)] + [(name, self.report.model.name) for name in spread]

    def grid_lines(self, name: Callable[[str, str], str], value: Callable[[CutInfo], str]) -> Iterator[Line]:
        report = self.report
        for threshold, model in self.grid:
            cut = report.cut(threshold, model)
            rows = report.rows(report.shown("cuts"), model=model, threshold=threshold)
            yield line(name(threshold, model), value(cut) if cut else "–", rows)

    def _fractions(self, where: Where) -> dict[str, str]:
        """The counts behind each metric that is a plain share. A mean over folds is no such share."""
        report = self.report
        dataset, counts = report.datasets[where.get("dataset", report.dataset.name)], report.counts(**where)
        if counts is None or dataset.name in report.cross_validated:
            return {}
        tp, fp, fn, tn = counts
        return {
            "sensitivity": fraction(tp, tp + fn),
            "specificity": fraction(tn, tn + fp),
            "precision": fraction(tp, tp + fp),
            "npv": fraction(tn, tn + fn),
            "accuracy": fraction(tp + tn, sum(counts)),
            # It also counts rows that await a label, which the matrix does not hold.
            "detection_prevalence": "" if dataset.pending else fraction(tp + fp, sum(counts)),
        }

    @cached_property
    def _datasets(self) -> list[str]:
        return [name for name in self.report.datasets if self.report.counts(dataset=name)]

    def _spread(self, most: int, thresholds: list[str]) -> list[str]:
        """The headline threshold, and others from the whole list."""
        step = max(len(thresholds) / most, 1)
        evenly = [thresholds[int((place + 0.5) * step)] for place in range(min(most, len(thresholds)))]
        return at_most(most, thresholds, [self.report.headline.threshold, *evenly])


def _is_named_by_value(cut: CutInfo) -> bool:
    return cut.cutoff is not None and cut.threshold == numbers.stated(cut.cutoff)
