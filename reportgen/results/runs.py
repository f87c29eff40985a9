"""A stored run in brief: what later runs need of it."""

from collections.abc import Iterable
from typing import Self

from reportgen.results.checks import Verdict
from reportgen.results.context import Headline
from reportgen.results.profiles import InputProfile
from reportgen.results.rows import Record, Row


class ScoreDistribution(Record):
    """The headline model's scores, labelled or not, at cuts that lie too far apart to show a person."""

    # From the likeliest positive down, with the share of all rows that each flags.
    cuts: list[float]
    shares: list[float]
    # How many independent rows of equal weight would tell as much.
    size: float
    # The cuts that enclose a score which a tenth or more of the rows share.
    around_ties: list[float] = []

    @classmethod
    def of(cls, cuts: Iterable[float], shares: Iterable[float], size: float) -> Self:
        return cls(
            cuts=list(map(float, cuts)), shares=[round(float(share), 9) for share in shares], size=size
        )


class Run(Record):
    """The headline model's main rows on the headline dataset."""

    created: str
    as_of: str | None = None
    verdict: Verdict | None
    headline: Headline
    rows: int
    pending: int = 0
    metrics: list[Row]
    # One for each check, by a key that names it from run to run.
    checks: dict[str, Verdict] = {}
    # Of each alarm that failed, by the same key: the first and last period that it failed for.
    alarms: dict[str, tuple[str, str]] = {}
    # The last day of its baseline, where that is of a time column.
    baseline_end: str | None = None
    # By metric and slice: the estimate and its interval.
    slices: dict[str, dict[str, tuple[float, float, float]]] = {}
    scores: ScoreDistribution | None = None
    inputs: InputProfile | None = None
    # Hashes of its files and of its figures. Two runs that share either had the same data.
    data: list[str] = []
    # Whether the site keeps a page of this run, at runs/DATE/.
    has_page: bool = False

    @property
    def date(self) -> str:
        return self.as_of or self.created[:10]
