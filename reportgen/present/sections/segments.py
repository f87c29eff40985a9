"""The weak segments as a table, and the columns that the search left out."""

from reportgen.present import numbers
from reportgen.present.section_view import SectionView
from reportgen.present.tables import Line, line
from reportgen.present.text import name_html
from reportgen.results.segments import SegmentSearch


class SegmentsView(SectionView):
    findings = ("weak_segment",)

    @property
    def applies(self) -> bool:
        return self.results.segment_search is not None

    @property
    def search(self) -> SegmentSearch:
        assert self.results.segment_search
        return self.results.segment_search

    @property
    def skipped(self) -> dict[str, list[str]]:
        """The columns that were left out, by the reason."""
        by_reason: dict[str, list[str]] = {}
        for column, reason in self.search.skipped.items():
            by_reason.setdefault(reason, []).append(column)
        return by_reason

    @property
    def lines(self) -> list[Line]:
        return [
            line(
                name_html(segment.name),
                numbers.count(segment.rows),
                numbers.count(segment.held_out_rows),
                segment.own,
                numbers.value_of(self.search.metric, segment.promised),
            )
            for segment in self.results.segments
        ]
