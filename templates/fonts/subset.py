"""Cut the report's fonts from Adobe's Source Sans 3: `python subset.py FOLDER_OF_TTF_FILES`.

The licence reserves the name "Source" for unmodified fonts, so the subsets are called Report Sans.
"""

import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont
from fontTools.ttLib.woff2 import WOFF2FlavorData

STYLES = {"Regular": "Regular", "It": "Italic", "Semibold": "Bold", "SemiboldIt": "BoldItalic"}
# Latin, Greek and Cyrillic letters, punctuation, and the signs used in formulas and verdicts.
CHARACTERS = (
    "20-7e,a0-17f,218-21b,386-3ce,400-45f,490-491,2009-2014,2018-201e,2020-2022,2026,202f,2030,2039-203a,"
    "2070,2074-207b,2080-2089,20ac,2122,2190-2193,2212,221a,221e,2248,2260,2264-2265,25b2,25bc,25cf,2713"
)
COPYRIGHT_AND_LICENCE = {0, 13, 14}

if __name__ == "__main__":
    for original, style in STYLES.items():
        font = TTFont(Path(sys.argv[1]) / f"SourceSans3-{original}.ttf", recalcTimestamp=False)
        cutter = subset.Subsetter(subset.Options(layout_features=["kern"], hinting=False, name_IDs=["*"]))
        cutter.populate(unicodes=subset.parse_unicodes(CHARACTERS))
        cutter.subset(font)
        names = font["name"]
        names.names = [record for record in names.names if record.nameID in COPYRIGHT_AND_LICENCE]
        for number, text in {
            1: "Report Sans",
            2: style,
            4: f"Report Sans {style}",
            6: f"ReportSans-{style}",
        }.items():
            names.setName(text, number, 3, 1, 0x409)
        font.flavor = "woff2"
        # Transformed outlines are a little smaller, but WeasyPrint is slow to restore them.
        font.flavorData = WOFF2FlavorData(transformedTables=())
        font.save(Path(__file__).with_name(f"ReportSans-{style}.woff2"))
