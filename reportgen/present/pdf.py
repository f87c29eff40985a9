"""HTML to PDF/A-3b and PDF/UA-1 at once, through WeasyPrint. Runs in a worker process."""

import logging
import re
import sys
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from io import BytesIO
from logging.handlers import BufferingHandler
from typing import Any

from reportgen.present.pdf_standards import conform
from reportgen.problems import Problem

INSTALL_PANGO = {
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-x86_64-pango (in MSYS2)",
}.get(sys.platform, "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0")


def warm_up() -> Iterator[None]:
    write_pdf("<h1>a</h1><p style=\"font-family:'Report Sans'\">a <b>a</b> <i>a</i>", {}, "2000-01-01")
    yield


def write_pdf(html: str, attachments: dict[str, bytes], created: str) -> tuple[bytes, list[str]] | Problem:
    """The PDF with any warnings, or the reason why this machine cannot make one."""
    try:
        import weasyprint
    except OSError:
        mend = f"Install it with `{INSTALL_PANGO}`, or build with --no-pdf."
        return Problem("the PDF needs the Pango library, which is not installed", mend)

    moment = datetime.fromisoformat(created)
    fetcher, fonts, faces = _resources()
    log = BufferingHandler(capacity=sys.maxsize)
    logging.getLogger("weasyprint").handlers = [log]
    # WeasyPrint breaks a name anywhere rather than at a <wbr>.
    html = html.replace("<wbr>", "\u200b")
    pdf = weasyprint.HTML(string=html, url_fetcher=fetcher).write_pdf(
        font_config=fonts,
        stylesheets=[faces],
        pdf_variant="pdf/a-3b",
        pdf_tags=True,
        finisher=lambda _, pdf: conform(pdf, has_all_glyphs=not _font_warnings(log)),
        attachments=[
            weasyprint.Attachment(
                file_obj=BytesIO(content),
                name=name,
                description=name,
                relationship="Source",
                created=moment,
                modified=moment,
                url_fetcher=fetcher,
            )
            for name, content in attachments.items()
        ],
    )
    return pdf, _font_warnings(log)


@cache
def _resources() -> tuple[Any, Any, Any]:
    from weasyprint import CSS
    from weasyprint.text.fonts import FontConfiguration
    from weasyprint.urls import URLFetcher

    from reportgen.present.fonts import font_faces

    # Everything that a report needs is inside it. Nothing may come from a file or the network.
    fetcher = URLFetcher(allowed_protocols=["data"])
    fonts = FontConfiguration()
    # PDF/A forbids an image to ask for smoothing.
    rules = font_faces() + "img { image-rendering: crisp-edges }"
    return fetcher, fonts, CSS(string=rules, font_config=fonts, url_fetcher=fetcher)


def _font_warnings(log: BufferingHandler) -> list[str]:
    messages = (record.getMessage() for record in log.buffer)
    missing = sorted(set(re.findall(r"\.notdef glyph.*?(U\+[0-9A-F]+)", "\n".join(messages))))
    if not missing:
        return []
    return [
        f"no installed font has {', '.join(missing[:5])}{'...' if len(missing) > 5 else ''}, so the PDF "
        "shows boxes and is neither PDF/A nor PDF/UA. Install a font for that script, such as Noto "
        "(`sudo apt install fonts-noto-core fonts-noto-cjk`)."
    ]
