"""Which models decline to answer, and their figures with and without those cases."""

from collections.abc import Callable, Iterator
from functools import cached_property

from reportgen.present.section_view import SectionView
from reportgen.present.tables import Line, line

MOST_MODELS = 6


class AbstentionsView(SectionView):
    findings = ("uneven_abstentions",)

    @property
    def applies(self) -> bool:
        return bool(self.abstainers)

    @cached_property
    def abstainers(self) -> list[str]:
        names = (model.name for model in self.report.models if model.may_abstain)
        return [
            name for name in names if self.report.row("answered_share", model=name).value not in (None, 1)
        ]

    @property
    def metrics(self) -> list[str]:
        return self.report.shown("summary")

    def lines(self, heading: Callable[[str], str], answered: str, wrong: str) -> Iterator[Line]:
        for model in self.abstainers[:MOST_MODELS]:
            yield line(heading(model))
            yield line(answered, self.report.rows(self.metrics, model=model))
            yield line(wrong, (self.report.find("worst_cases", id, model=model) for id in self.metrics))
