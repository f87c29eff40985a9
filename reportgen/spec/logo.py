"""A logo file as a data URL, without the author's name and folders that drawing programs leave in it."""

import base64
import io
import re
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from reportgen.spec import limits
from reportgen.spec.document import shown_path
from reportgen.spec.fields import Mistake

if TYPE_CHECKING:
    from PIL.Image import Image

_FORMATS = "Use a PNG, JPEG or SVG file."
_SVG = "{http://www.w3.org/2000/svg}"
# Names in no namespace or a web standard's. The others are editors' own.
_STANDARD_NAME = re.compile(r"[^{]|\{http://www\.w3\.org/")
_PART_OF_THE_PICTURE = ("transparency", "icc_profile")


def embed_logo(path: Path) -> str:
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
    kind, picture = (_bare_svg if path.suffix.lower() == ".svg" else _bare_bitmap)(content, name)
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"


def _bare_svg(content: bytes, name: str) -> tuple[str, bytes]:
    try:
        root = ElementTree.fromstring(content)
        whole = ElementTree.tostring(root)
    except (ElementTree.ParseError, LookupError, ValueError, RecursionError):
        root = None
    if root is None or root.tag != f"{_SVG}svg":
        raise Mistake(f"{name} is not an SVG image", _FORMATS)
    for element in root.iter():
        element[:] = [e for e in element if _STANDARD_NAME.match(e.tag) and e.tag != f"{_SVG}metadata"]
        element.attrib = {key: value for key, value in element.items() if _STANDARD_NAME.match(key)}
        if any(key.endswith("href") and not re.match("#|data:", link) for key, link in element.items()):
            mend = "Embed them, or use a PNG."
            raise Mistake(f"{name} links to other files, which a report never loads", mend)
    bare = ElementTree.tostring(root)
    return "svg+xml", bare if bare != whole or b"<!--" in content else content


def _bare_bitmap(content: bytes, name: str) -> tuple[str, bytes]:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(content), formats=["PNG", "JPEG", "GIF", "WEBP"]) as image:
            if image.width * image.height <= limits.LOGO_PIXELS:
                image.load()
                return _saved_afresh(image) if _has_notes(image) else (str(image.format).lower(), content)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        raise Mistake(f"{name} is not an image, or is damaged", _FORMATS) from None
    raise Mistake(f"{name} has more than the limit of {limits.LOGO_PIXELS:,} pixels", "Scale it down.")


def _has_notes(image: "Image") -> bool:
    extras = (value for key, value in image.info.items() if key not in _PART_OF_THE_PICTURE)
    return any(isinstance(value, str | bytes | dict) for value in extras)


def _saved_afresh(image: "Image") -> tuple[str, bytes]:
    from PIL import ImageOps

    kind, saved = "jpeg" if image.format in ("JPEG", "MPO") else "png", io.BytesIO()
    upright = ImageOps.exif_transpose(image)
    kept = {key: image.info[key] for key in _PART_OF_THE_PICTURE if key in image.info}
    upright.info.clear()
    upright.save(saved, kind, quality=95, **kept)
    return kind, saved.getvalue()
