"""The view of each section: the class `IdView` of the module `id` in this folder."""

from importlib import import_module

from reportgen.present.section_view import SectionView
from reportgen.results.sections import SECTIONS

VIEWS: dict[str, type[SectionView]] = {
    id: getattr(import_module(f"{__package__}.{id}"), f"{id.title()}View") for id in SECTIONS
}
