"""The view of each section: the class `IdView` of the module `id` in this folder."""

from importlib import import_module
from importlib.util import find_spec

from reportgen.present.section_view import SectionView
from reportgen.results.sections import SECTIONS

FORMER = {"checks": "check_lines", "trend": "period_tables"}


def _module(id: str) -> str | None:
    names = (f"{__package__}.{name}" for name in (id, FORMER.get(id, id)))
    return next(filter(find_spec, names), None)


VIEWS: dict[str, type[SectionView]] = {
    id: getattr(import_module(module), f"{id.title()}View") for id in SECTIONS if (module := _module(id))
}
