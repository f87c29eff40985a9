"""The ranking as credit and marketing teams read it: gains, and the table of tenths."""

from collections.abc import Iterator

from reportgen.present import numbers
from reportgen.present.section_view import SectionView
from reportgen.present.tables import Line, line
from reportgen.results.curves import Tenth
from reportgen.results.rows import Row

# A spec that names one of these metrics or rules is that of a scorecard.
SCORECARD = {"gini", "lift", "ks", "top", "top_share"}


class ScorecardView(SectionView):
    @property
    def applies(self) -> bool:
        results = self.results
        named = {
            results.headline.metric,
            *(check.row.metric for check in results.checks),
            *(threshold.rule for threshold in results.thresholds),
        }
        return bool(named & SCORECARD or results.settings.max_fpr) and len(self.tenths) > 1

    @property
    def tenths(self) -> list[Tenth]:
        curves = self.report.sweeps.get(self.report.model.name)
        return curves.tenths if curves else []

    @property
    def third(self) -> Tenth:
        """The line that ends near three tenths of the cases."""
        return self.tenths[int((len(self.tenths) - 1) * 0.3)]

    @property
    def has_expected(self) -> bool:
        return self.tenths[0].expected is not None

    @property
    def lines(self) -> Iterator[Line]:
        for number, tenth in enumerate(self.tenths, start=1):
            share = tenth.positives / tenth.cases
            yield line(
                str(number),
                "–" if tenth.cutoff is None else numbers.exact(tenth.cutoff),
                numbers.count(tenth.rows),
                None if tenth.expected is None else numbers.count(tenth.expected),
                numbers.count(tenth.positives),
                Row("", "", metric="precision", value=share, lower=tenth.lower, upper=tenth.upper),
                numbers.percent(tenth.share_of_positives or 0),
                f"{tenth.lift:.2f}",
            )
