"""The theme's files."""

import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from reportgen.problems import InputError
from reportgen.results.context import Look
from reportgen.results.sections import OMITTABLE
from reportgen.spec.document import shown_path
from reportgen.spec.faults import SpecFault
from reportgen.spec.fields import Mistake
from reportgen.spec.keys.report import Theme
from reportgen.spec.logo import embed_logo
from reportgen.spec.names import choices, fold, quoted

if TYPE_CHECKING:
    from reportgen.spec.load import LoadedSpec


def check_theme(loaded: "LoadedSpec") -> Iterator[SpecFault]:
    theme = loaded.spec.theme
    written = loaded.document.content.get("theme")
    if loaded.file and isinstance(written, dict) and written.get("accent", "") is None:
        yield SpecFault(
            ("theme", "accent"), "this is empty, since # starts a comment", 'Use quotes: "#0b5394".'
        )
    yield from _settle_omitted(theme)
    if theme.logo:
        try:
            embed_logo(loaded.path(theme.logo))
        except Mistake as mistake:
            yield SpecFault(("theme", "logo"), str(mistake), mistake.mend)
    if theme.templates and not os.path.isdir(folder := loaded.path(theme.templates)):  # noqa: PTH112
        message = f"there is no folder {shown_path(folder)}"
        yield SpecFault(("theme", "templates"), message, "Paths start from the spec's folder.")


def _settle_omitted(theme: Theme) -> Iterator[SpecFault]:
    theme.omit = [re.sub("[ -]", "_", fold(section)) for section in theme.omit]
    for position, section in enumerate(theme.omit):
        if section not in OMITTABLE:
            message = f"there is no section {quoted(section)} to leave out"
            yield SpecFault(("theme", "omit", position), message, choices(section, OMITTABLE))


def read_look(loaded: "LoadedSpec") -> Look:
    """The theme, with the logo embedded so that stored results draw without the file."""
    theme = loaded.spec.theme
    try:
        logo = embed_logo(loaded.path(theme.logo)) if theme.logo else None
    except Mistake as mistake:
        raise InputError(loaded.problem(("theme", "logo"), str(mistake), mistake.mend)) from None
    return Look(accent=theme.accent, paper=theme.paper, logo=logo, terms=theme.terms, omit=theme.omit)
