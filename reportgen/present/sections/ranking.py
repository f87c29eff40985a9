"""How well the scores of two classes order the cases: what the curves' captions say."""

from typing import Literal

from reportgen.present.results_view import side
from reportgen.present.section_view import SectionView

# A class is rare with this many other cases for each of its own.
RARE = 3
# The widest gap between the classes' distributions, up to which each word holds.
OVERLAPS = {"almost_all": 0.15, "wide": 0.45, "part": 0.8}


class RankingView(SectionView):
    findings = ("separates_classes",)

    @property
    def is_switched(self) -> bool:
        return True

    @property
    def applies(self) -> bool:
        return self.report.model.name in self.report.sweeps

    @property
    def backwards(self) -> list[str]:
        """The models whose AUC is clearly below a half."""
        report = self.report
        return [name for name in report.sweeps if side(report.row("roc_auc", model=name), 0.5) == "below"]

    @property
    def negatives_each(self) -> float:
        """How many negative cases there are for each positive one."""
        return (1 - self.report.prevalence) / self.report.prevalence

    @property
    def rare_class(self) -> Literal["positive", "negative"] | None:
        if self.negatives_each >= RARE:
            return "positive"
        return "negative" if self.negatives_each <= 1 / RARE else None

    @property
    def metrics(self) -> list[str]:
        return self.report.shown("comparison", "ranking")

    @property
    def tabled_models(self) -> list[str]:
        """The comparison already sets two models side by side."""
        return list(self.report.sweeps) if len(self.report.sweeps) > 1 and len(self.report.models) > 2 else []

    @property
    def overlap(self) -> str:
        """How far the classes' scores overlap in the histogram, which pools any folds."""
        gap = self.report.find("metrics", "ks").value or 0
        if gap in (0, 1):
            return "none" if gap else "all"
        return next((word for word, most in OVERLAPS.items() if gap < most), "little")

    @property
    def evenest(self) -> tuple[float, float]:
        """Of the published cuts: the highest share that sensitivity and specificity both reach, and where."""
        sweep = self.report.sweeps[self.report.model.name].sweep
        points = zip(sweep["cutoff"], sweep["sensitivity"], sweep["specificity"], strict=True)
        return max(
            (min(caught or 0, cleared or 0), cut) for cut, caught, cleared in points if cut is not None
        )
