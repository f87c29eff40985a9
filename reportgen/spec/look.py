"""The theme's files."""

import base64
import io
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.problems import InputError
from reportgen.spec import limits
from reportgen.spec.document import shown_path
from reportgen.spec.fields import Mistake
from reportgen.spec.rules import Finding

if TYPE_CHECKING:
    from reportgen.results import Look
    from reportgen.spec.load import LoadedSpec

_FORMATS = "Use a PNG, JPEG or SVG file."


def check_theme(loaded: "LoadedSpec") -> Iterator[Finding]:
    theme = loaded.spec.theme
    written = loaded.document.content.get("theme")
    if loaded.file and isinstance(written, dict) and written.get("accent", "") is None:
        yield Finding(
            ("theme", "accent"), "this is empty, since # starts a comment", 'Use quotes: "#0b5394".'
        )
    if theme.logo:
        try:
            _embed(loaded.path(theme.logo))
        except Mistake as mistake:
            yield Finding(("theme", "logo"), str(mistake), mistake.mend)
    if theme.templates and not os.path.isdir(folder := loaded.path(theme.templates)):  # noqa: PTH112
        message = f"there is no folder {shown_path(folder)}"
        yield Finding(("theme", "templates"), message, "Paths start from the spec's folder.")


def read_look(loaded: "LoadedSpec") -> "Look":
    """The theme, with the logo embedded so that stored results draw without the file."""
    from reportgen.results import Look

    theme = loaded.spec.theme
    try:
        logo = _embed(loaded.path(theme.logo)) if theme.logo else None
    except Mistake as mistake:
        raise InputError(loaded.problem(("theme", "logo"), str(mistake), mistake.mend)) from None
    return Look(accent=theme.accent, paper=theme.paper, logo=logo)


def _embed(path: Path) -> str:
    name = shown_path(path)
    try:
        if not path.is_file():
            raise Mistake(f"there is no file {name}", "Paths start from the spec's folder.")
        if path.stat().st_size > limits.LOGO_BYTES:
            raise Mistake(f"{name} is larger than the limit of {limits.LOGO_BYTES:,} bytes", "Scale it down.")
        content = path.read_bytes()
    except OSError as error:
        raise Mistake(
            f"cannot read {name}: {error.strerror}", "Check the path and its permissions."
        ) from None
    media_type = _svg_type(content, name) if path.suffix.lower() == ".svg" else _bitmap_type(content, name)
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _svg_type(content: bytes, name: str) -> str:
    from xml.etree import ElementTree

    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, LookupError, ValueError):
        root = None
    if root is None or root.tag != "{http://www.w3.org/2000/svg}svg":
        raise Mistake(f"{name} is not an SVG image", _FORMATS)
    links = (value for element in root.iter() for key, value in element.items() if key.endswith("href"))
    if any(not re.match("#|data:", link) for link in links):
        raise Mistake(f"{name} links to other files, which a report never loads", "Embed them, or use a PNG.")
    return "image/svg+xml"


def _bitmap_type(content: bytes, name: str) -> str:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(content), formats=["PNG", "JPEG", "GIF", "WEBP"]) as image:
            is_huge = image.width * image.height > limits.LOGO_PIXELS
            if not is_huge:
                image.load()
                return image.get_format_mimetype()  # type: ignore[return-value]
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        raise Mistake(f"{name} is not an image, or is damaged", _FORMATS) from None
    raise Mistake(f"{name} has more than the limit of {limits.LOGO_PIXELS:,} pixels", "Scale it down.")
