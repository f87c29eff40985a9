"""The report's fonts, as CSS that embeds them."""

from base64 import b64encode
from functools import cache
from importlib.resources import files

STYLES = {
    "Regular": "",
    "Italic": "font-style:italic",
    "Bold": "font-weight:600",
    "BoldItalic": "font-weight:600;font-style:italic",
}


@cache
def font_faces() -> str:
    rules = []
    for style, declaration in STYLES.items():
        font = (files("reportgen.templates") / "fonts" / f"ReportSans-{style}.woff2").read_bytes()
        source = f"url(data:font/woff2;base64,{b64encode(font).decode()})"
        rules.append(f'@font-face{{font-family:"Report Sans";src:{source};{declaration}}}')
    return "\n".join(rules)
