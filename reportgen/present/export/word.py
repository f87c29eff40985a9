"""Tables as a Word document, with repeated headings, numbered captions and three rules each."""

import io
import zipfile
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Emu, Mm, Pt, RGBColor

from reportgen.present.export.tables import POINTS, PrintedRow, PrintedTable, Run
from reportgen.present.text import plain
from reportgen.results import Results

_PAPER_MM = {"a4": (210, 297), "letter": (215.9, 279.4)}
_MARGIN = Mm(20)
# In twentieths of a point.
_CELL_PADDING = 70
_BLACK, _RED = RGBColor(0, 0, 0), RGBColor(0xB3, 0x26, 0x1E)


def word_document(tables: Sequence[PrintedTable], results: Results) -> bytes:
    document = docx.Document()
    page = document.sections[0]
    width, height = map(Mm, _PAPER_MM[results.look.paper])
    page.page_width, page.page_height = width, height
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = _MARGIN
    _set_styles(document.styles)
    about = document.core_properties
    about.title, about.author, about.last_modified_by, about.comments = plain(results.title)[:255], "", "", ""
    about.created = about.modified = datetime.fromisoformat(results.created)

    document.add_heading(plain(results.title), 1)
    section = ""
    for number, table in enumerate(tables, 1):
        if table.section != section:
            section = table.section
            document.add_heading(section, 2)
        _add_caption(document, number, table.caption)
        _add_table(document, table, width - 2 * _MARGIN)
        _add_runs(document.add_paragraph(style="Table Note"), table.notes)
    document.save(saved := io.BytesIO())
    return _without_times(saved)


def _set_styles(styles: Any) -> None:
    for name in ("Heading 1", "Heading 2", "Caption"):
        styles[name].font.color.rgb = _BLACK
    styles["Normal"].font.name = "Times New Roman"
    caption = styles["Caption"]
    caption.font.size, caption.font.bold = Pt(POINTS + 1), False
    caption.paragraph_format.keep_with_next = True
    caption.paragraph_format.space_before, caption.paragraph_format.space_after = Pt(10), Pt(4)
    for name, before, after in (("Table Text", 1.5, 1.5), ("Table Note", 3, 6)):
        style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style, style.font.size = styles["Normal"], Pt(POINTS)
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1


def _add_caption(document: Any, number: int, runs: Sequence[Run]) -> None:
    """The number is a field, so that Word renumbers a table that is pasted into a manuscript."""
    paragraph = document.add_paragraph("Table ", "Caption")
    field = _append(paragraph._p, "fldSimple", instr=r"SEQ Table \* ARABIC")
    field.append(paragraph.add_run(str(number))._r)
    _add_runs(paragraph, [Run(". "), *runs])


def _add_table(document: Any, table: PrintedTable, page_width: int) -> None:
    grid = document.add_table(0, len(table.widths))
    grid.autofit = False
    for column, share in zip(grid.columns, table.widths, strict=True):
        column.width = Emu(int(share * page_width))
    margins = OxmlElement("w:tblCellMar")
    for side in ("left", "right"):
        _append(margins, side, w=str(int(_CELL_PADDING * table.points / POINTS)), type="dxa")
    grid._tbl.tblPr.insert_element_before(margins, "w:tblLook")
    rows = [*table.head, *table.body]
    for place, row in enumerate(rows):
        rules = {"top": 8} if place == 0 else {"top": 2} if row.has_rule_above else {}
        if place in (len(table.head) - 1, len(rows) - 1):
            rules["bottom"] = 8 if place == len(rows) - 1 else 4
        line = grid.add_row()
        settings = line._tr.get_or_add_trPr()
        _append(settings, "cantSplit")
        if place < len(table.head):
            _append(settings, "tblHeader")
        # A short table stays on one page with its notes, and a long one only with its headings.
        is_kept = len(rows) <= 20 or place < len(table.head)
        _fill_row(line.cells, row, rules, table.points, is_kept)


def _fill_row(
    boxes: Sequence[Any], row: PrintedRow, rules: dict[str, int], points: float, is_kept: bool
) -> None:
    """`rules` are in eighths of a point, by side."""
    place = 0
    for cell in row.cells:
        box, *spanned = boxes[min(place, len(boxes) - 1) :][: cell.span]
        box = box.merge(spanned[-1]) if spanned else box
        place += cell.span
        if rules:
            borders = _append(box._tc.get_or_add_tcPr(), "tcBorders")
            for side, size in rules.items():
                _append(borders, side, val="single", sz=str(size), color="000000")
        if cell.fill:
            _append(box._tc.get_or_add_tcPr(), "shd", val="clear", fill=cell.fill)
        paragraph = box.paragraphs[0]
        # By its id, as looking a style up by name takes longer than all the rest.
        paragraph._p.style = "TableText"
        paragraph.alignment = getattr(WD_ALIGN_PARAGRAPH, cell.align.upper())
        paragraph.paragraph_format.keep_with_next = is_kept or None
        _add_runs(paragraph, cell.runs, points)


def _add_runs(paragraph: Any, runs: Sequence[Run], points: float = POINTS) -> None:
    for run in runs:
        font = paragraph.add_run(run.text).font
        if run.is_bold:
            font.bold = True
        if run.is_italic:
            font.italic = True
        if run.is_raised:
            font.superscript = True
        if run.is_red:
            font.color.rgb = _RED
        if points != POINTS:
            font.size = Pt(points)


def _append(parent: Any, tag: str, **attributes: str) -> Any:
    """For the parts of Word's format that python-docx has no names for."""
    element = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})
    parent.append(element)
    return element


def _without_times(saved: io.BytesIO) -> bytes:
    """The same results give the same bytes."""
    with zipfile.ZipFile(saved) as dated, zipfile.ZipFile(undated := io.BytesIO(), "w") as archive:
        for name in dated.namelist():
            archive.writestr(zipfile.ZipInfo(name), dated.read(name), zipfile.ZIP_DEFLATED)
    return undated.getvalue()
