"""The headline model on each dataset, and how far each model falls from its training figures."""

from collections.abc import Iterator
from functools import cached_property

from reportgen.present import numbers
from reportgen.present.results_view import lowest_first
from reportgen.present.section_view import MOST_MODELS, SectionView
from reportgen.present.selection import at_most
from reportgen.present.tables import Cell, Line, interval_cell, line
from reportgen.present.text import name_html
from reportgen.results.rows import Row

MOST_METRICS = 4


class DatasetsView(SectionView):
    findings = ("worse_than_training", "optimistic")

    @property
    def applies(self) -> bool:
        return len(self.names) > 1

    @cached_property
    def names(self) -> list[str]:
        return self.report.datasets_with(self.report.shown("datasets"))

    @property
    def training(self) -> str | None:
        """The dataset that the others are set against."""
        return self.results.gaps[0].versus if self.results.gaps else None

    @property
    def extremes(self) -> tuple[Row, Row] | None:
        """The lowest and the highest figure of the headline's metric, if they read differently."""
        rows = (self.report.row(self.report.headline.metric, dataset=name) for name in self.names)
        ranked = lowest_first(rows)
        return (ranked[0], ranked[-1]) if len(set(map(numbers.figure, ranked))) > 1 else None

    @property
    def errors(self) -> tuple[Row, Row] | None:
        """The error rate, or else the accuracy: in training, and on the headline dataset."""
        report = self.report
        metric = "error_rate" if "error_rate" in report.metrics else "accuracy"
        own, new = report.row(metric, dataset=self.training or ""), report.row(metric)
        return None if own.value is None or new.value is None else (own, new)

    @property
    def chooser(self) -> str | None:
        """The dataset that chose the headline's cut."""
        report = self.report
        if report.headline.threshold is None or not report.model.has_scores:
            return None
        return report.threshold(report.headline.threshold).chosen_on

    @cached_property
    def metrics(self) -> list[str]:
        report = self.report
        ids = dict.fromkeys((report.headline.metric, *report.shown("datasets", "ranking", "threshold")))
        return [id for id in ids if id != "error_rate" and report.datasets_with([id])][:MOST_METRICS]

    def lines(self, minus_training: str) -> Iterator[Line]:
        for name in self.names:
            yield line(name_html(name), self.report.rows(self.metrics, dataset=name))
        if self.training in self.names:
            yield line(minus_training)
            for name in self.names:
                if name != self.training:
                    gaps = (self._gap(id, name, self.report.model.name) for id in self.metrics)
                    yield line(name_html(name), gaps)

    @property
    def gap_lines(self) -> list[Line]:
        report, metric, training = self.report, self.report.headline.metric, self.training
        is_compared = training in self.names and training != report.dataset.name and report.has_labels
        if training is None or not is_compared or len(report.models) == 1:
            return []
        return [
            line(
                name_html(name),
                report.row(metric, model=name, dataset=training),
                report.row(metric, model=name),
                self._gap(metric, report.dataset.name, name),
            )
            for name in at_most(MOST_MODELS, [model.name for model in report.models], report.leading_models)
        ]

    def _gap(self, metric: str, dataset: str, model: str) -> Cell:
        """Red only if it is the fall that the finding holds to be a concern."""
        gap = self.report.find("gaps", metric, dataset=dataset, model=model, versus=self.training)
        finding = self.finding
        is_concern = finding and finding.severity == "concern" and finding.evidence["gap"].key == gap.key
        return interval_cell(gap, "fail strong" if is_concern else "")
