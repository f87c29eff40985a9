"""The table that a validation study prints: each dataset and site, with its ranking, risks and benefit."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from reportgen.present import numbers
from reportgen.present.section_view import SectionView
from reportgen.present.sections.slices import SlicesView, slice_name
from reportgen.present.selection import at_most
from reportgen.present.tables import MARKS, Cell, Entry, Line, estimate_cell, line
from reportgen.present.text import breakable, name_html
from reportgen.results.conclusions import Finding
from reportgen.results.groups import REST, SliceInfo
from reportgen.results.rows import Row

MOST_DATASETS = 12
MOST_SLICES = 48


class Place(NamedTuple):
    """A dataset, or one of its slices."""

    dataset: str
    class_rows: Sequence[int]
    info: SliceInfo | None = None

    @property
    def slice(self) -> str | None:
        return self.info.key if self.info else None

    @property
    def key(self) -> str:
        """Names its row of the forest."""
        return f"{self.dataset}: {self.slice}" if self.info else self.dataset


class ValidationView(SectionView):
    """Of a model that gives the risk of a positive class."""

    findings = ("misjudged_slice",)

    @property
    def applies(self) -> bool:
        return self.report.is_binary and len(self.places) > 1

    @cached_property
    def datasets(self) -> list[str]:
        """The headline's, and any other but those that trained the model or only chose its cut."""
        report = self.report
        spent = {threshold.chosen_on for threshold in self.results.thresholds} - report.cross_validated
        spent |= {info.name for info in self.results.datasets if info.role == "train"}
        names = report.datasets_with(["observed_expected"])
        names = [name for name in names if name not in spent or name == report.dataset.name]
        return at_most(MOST_DATASETS, names, [report.dataset.name])

    @cached_property
    def sites(self) -> list[SliceInfo]:
        return [info for info in self.results.slices if info.dataset in self.datasets]

    @cached_property
    def places(self) -> list[Place]:
        """Each dataset, then its slices. Of too many: those that a finding or the slices' table names."""
        sites = {(info.dataset, info.key): info for info in self.sites}
        own = [*(part.subjects[0] for part in self.misjudged), *SlicesView(self.report).shown_keys]
        largest = sorted(sites, key=lambda pair: -sites[pair].rows)
        claims = [*((self.report.dataset.name, key) for key in own), *largest]
        shown = [sites[pair] for pair in at_most(MOST_SLICES, sites, claims)]
        places = []
        for name in self.datasets:
            places.append(Place(name, self.report.datasets[name].class_rows))
            places += [Place(name, info.class_rows, info) for info in shown if info.dataset == name]
        return places

    @property
    def shown_sites(self) -> list[Place]:
        return [place for place in self.places if place.info]

    @cached_property
    def misjudged(self) -> list[Finding]:
        return self.report.parts("misjudged_slice", "yes")

    @cached_property
    def risk(self) -> float | None:
        """The cut at which net benefit is given."""
        cut = self.report.cut(self.report.headline.threshold)
        return cut.cutoff if cut and self.report.row("net_benefit").value is not None else None

    @property
    def forest_metric(self) -> str:
        """With one dataset, the table of slices has the forest of AUCs already."""
        return "roc_auc" if len(self.datasets) > 1 else "observed_expected"

    def row(self, metric: str, place: Place) -> Row:
        return self.report.row(metric, dataset=place.dataset, slice=place.slice)

    def lead(self, place: Place) -> Row:
        """Its net benefit minus that of flagging all."""
        return self.report.find(
            "leads", "net_benefit", dataset=place.dataset, slice=place.slice, versus="flag_all"
        )

    @cached_property
    def losing(self) -> list[Place]:
        """Where the estimate of net benefit is below that of flagging all, shown or not. Datasets first."""
        wholes = (place for place in self.places if place.info is None)
        sites = (Place(info.dataset, info.class_rows, info) for info in self.sites)
        leads = ((self.lead(place).value or 0, place) for place in (*wholes, *sites))
        return [
            place
            for lead, place in sorted(leads, key=lambda pair: (bool(pair[1].info), pair[0]))
            if lead < -numbers.RESIDUE
        ]

    def lines(self, pool: Callable[[SliceInfo], str]) -> Iterator[Line]:
        column = None
        for place in self.places:
            if place.info is None:
                column = None
                yield line(name_html(place.dataset), self._figures(place), style="strong", key=place.key)
                continue
            if place.info.column != column:
                yield line(name_html(place.info.column))
            column = place.info.column
            # The table is crowded, so even a short name may have to break.
            name = Cell(breakable(slice_name(place.info)), note=pool(place.info))
            yield line(name, self._figures(place), style="inner", key=place.key)

    def _figures(self, place: Place) -> Iterator[Entry]:
        yield numbers.count(sum(place.class_rows)), numbers.count(place.class_rows[1])
        yield self.row("roc_auc", place), self.row("observed_expected", place)
        if self.sites:
            yield self._against_rest(place) if place.info else ""
        yield self.row("calibration_slope", place)
        if self.risk is not None:
            yield self.row("net_benefit", place)
            yield estimate_cell(self.lead(place), "fooled" if place in self.losing else "")

    def _against_rest(self, place: Place) -> Cell:
        """The figure that the finding judges, and so the one to mark. Another O/E may lie further from 1."""
        row = self.report.find(
            "slice_differences", "observed_expected", dataset=place.dataset, slice=place.slice, versus=REST
        )
        marks = (MARKS[part.severity] for part in self.misjudged if part.evidence["own"].slice == place.slice)
        return estimate_cell(row, next(marks, "") if place.dataset == self.report.dataset.name else "")
