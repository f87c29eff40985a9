"""Tables as a LaTeX document with booktabs. Each can be copied out alone, beside the preamble's packages."""

import re
from collections.abc import Iterator, Sequence

from reportgen.present.export.tables import LONGEST_WORD, POINTS, PrintedRow, PrintedTable, Run
from reportgen.present.text import plain
from reportgen.results import Results

_PREAMBLE = r"""\usepackage[margin=20mm]{geometry}
\usepackage{array, booktabs, colortbl, iftex, longtable, xcolor}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \usepackage{lmodern}
  % pdfLaTeX shows a letter that it lacks by its code. LuaLaTeX and XeLaTeX take a font that has it.
  \newcommand\ifLacking[2]{\ifcsname u8:\detokenize{#1}\endcsname\else
    \DeclareUnicodeCharacter{#2}{[U+#2]\allowbreak}\fi}
LACKING\else
  \usepackage{fontspec}
\fi"""
_ESCAPES = str.maketrans(
    {
        **{special: f"\\{special}" for special in "#$%&{}"},
        # At the start of a row, these would be taken for an option of the row before.
        **{letter: f"{{{letter}}}" for letter in "[]*"},
        "_": r"\_\allowbreak{}",
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "`": r"\textasciigrave{}",
        "'": r"\textquotesingle{}",
        '"': r"\textquotedbl{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "\xa0": "~",
        "\u202f": r"\,",
        "\u2009": r"\,",
        "\u2060": "",
        "\u200b": r"\allowbreak{}",
        "\n": r"\endgraf{}",
        "−": r"\ensuremath{-}",
        "≈": r"\ensuremath{\approx}",
        "≤": r"\ensuremath{\leq}",
        "≥": r"\ensuremath{\geq}",
        "√": r"\ensuremath{\surd}",
        "∞": r"\ensuremath{\infty}",
        "Σ": r"\ensuremath{\Sigma}",
        "χ": r"\ensuremath{\chi}",
        **{
            sign: f"\\ensuremath{{{{}}^{{{low}}}}}"
            for sign, low in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-", strict=True)
        },
    }
)
_ALIGNMENTS = {"left": r"\raggedright", "right": r"\raggedleft", "center": r"\centering"}


def latex_document(tables: Sequence[PrintedTable], results: Results) -> str:
    lines = [r"\begin{document}", rf"\section*{{{_escaped(' '.join(plain(results.title).split()))}}}"]
    section = ""
    for table in tables:
        if table.section != section:
            section = table.section
            lines += ["", rf"\subsection*{{{_escaped(section)}}}"]
        lines += ["", *_table(table)]
    body = "\n".join([*lines, "", r"\end{document}", ""])
    lacking = "".join(
        f"  \\ifLacking{{{letter}}}{{{ord(letter):04X}}}\n" for letter in sorted(set(body)) if letter > "\xff"
    )
    preamble = _PREAMBLE.replace("LACKING", lacking)
    return f"\\documentclass[{results.look.paper}paper]{{article}}\n{preamble}\n{body}"


def _table(table: PrintedTable) -> Iterator[str]:
    count = len(table.widths)
    fullest = max([*reversed(table.body), *table.head], key=lambda row: len(row.cells))
    aligned = [cell.align for cell in fullest.cells][:count]
    columns = [_column(align, width) for align, width in zip(aligned, table.widths, strict=False)]
    head = [r"\toprule", *_rows(table.head, table.widths, r"\\*"), r"\midrule"]
    yield rf"{{\fontsize{{{table.points:g}}}{{{1.25 * table.points:g}}}\selectfont"
    yield rf"\setlength\tabcolsep{{{4 * table.points / POINTS:.1f}pt}}\setlength\LTcapwidth\linewidth"
    yield r"\begin{longtable}{" + "\n  ".join(columns) + "}"
    yield rf"\caption{{{_text(table.caption)}}}\\"
    yield from (*head, r"\endfirsthead", *head, r"\endhead", r"\bottomrule", r"\endfoot", r"\bottomrule")
    if table.notes:
        notes = _column("left", sum(table.widths))
        yield rf"\addlinespace\multicolumn{{{count}}}{{{notes}}}{{{_text(table.notes)}}}\\"
    yield r"\endlastfoot"
    # A short table stays on one page.
    yield from _rows(table.body, table.widths, r"\\*" if len(table.body) <= 20 else r"\\")
    yield r"\end{longtable}}"


def _column(align: str, share: float) -> str:
    return rf">{{{_ALIGNMENTS[align]}\arraybackslash}}p{{\dimexpr{share:.3f}\linewidth-2\tabcolsep}}"


def _rows(rows: Sequence[PrintedRow], widths: Sequence[float], end: str) -> Iterator[str]:
    for number, row in enumerate(rows):
        cells, place = [], 0
        for cell in row.cells:
            text = _text(cell.runs)
            if cell.fill:
                text = rf"\cellcolor[HTML]{{{cell.fill}}}{text}"
            if cell.span > 1:
                column = _column(cell.align, sum(widths[place : place + cell.span]))
                text = rf"\multicolumn{{{cell.span}}}{{{column}}}{{{text}}}"
            cells.append(text)
            place += cell.span
        if row.has_rule_above and number:
            yield r"\addlinespace"
        yield f"{' & '.join(cells)} {end}"


def _text(runs: Sequence[Run]) -> str:
    pieces = []
    for run in runs:
        text = _escaped(run.text)
        styles = {
            "textsuperscript": run.is_raised,
            "textit": run.is_italic,
            "textbf": run.is_bold,
            "textcolor{red!70!black}": run.is_red,
        }
        for command in filter(styles.__getitem__, styles):
            text = f"\\{command}{{{text}}}"
        pieces.append(text)
    return "".join(pieces)


def _escaped(text: str) -> str:
    """Text that LaTeX prints as it is. A very long word may break anywhere."""
    text = re.sub(rf"\S{{{LONGEST_WORD + 1},}}", lambda word: "\u200b".join(word[0]), text)
    # Two hyphens or commas would become a dash or a quotation mark.
    return re.sub(r"([-,–])(?=[-,])", r"\1{}", text.translate(_ESCAPES))
