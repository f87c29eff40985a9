"""Each rival against the reference: which are shown, and what the finding makes of each."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from reportgen.present import numbers
from reportgen.present.grammar import label
from reportgen.present.results_view import direction, side
from reportgen.present.section_view import SectionView
from reportgen.present.tables import Cell, Line, estimate_cell, line
from reportgen.present.text import name_html
from reportgen.results.conclusions import Finding
from reportgen.results.rows import Row

# Only what a finding has decided is coloured.
STYLES = {"better": "pass strong", "worse": "fail strong", "mixed": "inconclusive strong"}
PLAIN_OUTCOMES = {"yes": "better", "no": "level", "not_established": "unclear"}


class ComparisonView(SectionView):
    findings = ("better_model",)

    @property
    def applies(self) -> bool:
        return bool(self.report.rivals)

    @property
    def model(self) -> str:
        """The rival that is shown metric by metric."""
        return self.report.rivals[0]

    @property
    def metric(self) -> str:
        """The one by which every rival is shown: the first that the finding weighs as it was observed."""
        observed = (id for id, part in self.judged.items() if not part.details.get("deployed"))
        return next(observed, self.report.headline.metric)

    def difference(self, metric: str, model: str | None = None) -> Row:
        return self.report.row(metric, model=model or self.model, versus=self.results.reference)

    @property
    def has_counts(self) -> bool:
        return self.difference("fixed").value is not None

    def delong(self, model: str) -> float | None:
        """The p-value of the test of two AUCs. It takes the rows as one sample, which folds are not."""
        return None if self.report.folds else self.difference("roc_auc_delong", model).p_value

    @property
    def is_delong_bolder(self) -> bool:
        """Whether that test rejects where the report's own interval holds zero."""
        p_value = self.delong(self.model)
        rejects = p_value is not None and p_value < 1 - self.results.settings.confidence
        return rejects and side(self.difference("roc_auc"), 0) == "unclear"

    @property
    def has_tests(self) -> bool:
        return self.metric == "roc_auc" and any(self.delong(name) is not None for name in self.report.rivals)

    def rival_lines(self, shown: list[str], outcomes: Mapping[str, str]) -> Iterator[Line]:
        """`outcomes` are the words for what a finding can make of a rival."""
        for name in shown:
            counts = [estimate_cell(self.difference(id, name)) for id in ("fixed", "broken")]
            p_value = self.delong(name)
            yield line(
                name_html(name),
                estimate_cell(self.report.row(self.metric, model=name)),
                self.difference(self.metric, name),
                _outcome_cell(self._parts.get(name), outcomes),
                counts if self.has_counts else None,
                ("–" if p_value is None else numbers.p_value(p_value)) if self.has_tests else None,
                key=name,
            )

    @cached_property
    def differences(self) -> list[Row]:
        metrics = (self.metric, *self.report.shown("comparison", "ranking", "threshold", "probability"))
        return [row for row in map(self.difference, dict.fromkeys(metrics)) if row.value is not None]

    @cached_property
    def judged(self) -> dict[str, Finding]:
        """By metric, what the finding makes of the rival that is shown metric by metric."""
        part = self._parts.get(self.model)
        parts = (part.parts or [part]) if part else []
        return {one.evidence["difference"].metric: one for one in parts if "difference" in one.evidence}

    @property
    def is_stricter_than_intervals(self) -> bool:
        """Whether a line in bold is not established although its own interval excludes 0."""
        return any(part.reason == "looks" for part in self.judged.values())

    def metric_lines(self, outcomes: Mapping[str, str], total_cost: str, deployed: str) -> Iterator[Line]:
        """What the finding weighs at the deployment prevalence has a line of its own, after the others."""
        report = self.report
        for difference in self.differences:
            id = difference.metric
            own, other = (report.row(id, model=name) for name in (self.model, self.results.reference))
            part = self.judged.get(id)
            if part and not part.details.get("deployed"):
                outcome, style = _outcome_cell(part, outcomes), "strong"
            else:
                outcome, style = Cell(outcomes[direction(difference)], style="muted"), ""
            yield line(label(id), map(estimate_cell, (own, other)), difference, outcome, style=style)
            if id == "cost":
                totals = [estimate_cell(report.in_all(row)) for row in (own, other)]
                yield line(total_cost, totals, report.in_all(difference), "")
        for id, part in self.judged.items():
            if part.details.get("deployed"):
                figures = [estimate_cell(part.evidence[name]) for name in ("own", "reference")]
                difference, outcome = part.evidence["difference"], _outcome_cell(part, outcomes)
                yield line(f"{label(id)} {deployed}", figures, difference, outcome, style="strong")

    @cached_property
    def _parts(self) -> dict[str, Finding]:
        return {part.subjects[0]: part for part in self.report.parts("better_model")}


def _outcome_cell(part: Finding | None, words: Mapping[str, str]) -> Cell:
    if part is None:
        return Cell(words["undefined"], style="muted")
    outcome = part.reason if part.reason and part.reason in words else PLAIN_OUTCOMES[part.answer]
    if outcome == "better" and any(ground.reason == "worse" for ground in part.parts):
        outcome = "mixed"
    return Cell(words[outcome], style=STYLES.get(outcome, "muted"))
