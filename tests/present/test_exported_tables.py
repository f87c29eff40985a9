"""`--tables`: the page's tables in Word and LaTeX."""

import io
import shutil
import subprocess
from types import SimpleNamespace

import docx
import pytest
from markupsafe import escape
from pypdf import PdfReader

from reportgen.present.export import exported_tables

ABOUT = SimpleNamespace(title="R&D 100%", created="2026-03-01T10:00:00Z", look=SimpleNamespace(paper="a4"))
AWKWARD = [r"\input{secret} $x^2$ #1 ~a_b", "[1] <b>a|b</b> & 5%", "*a--b ``c'' \"d\",,e", "=1+1 Zürich"]


def page(*names):
    rows = "".join(
        f'<tr><th class="text"><bdi>{escape(name)}</bdi></th><td class="bars"><svg><text>9</text></svg></td>'
        '<td class="number fail">0.50<sup>a</sup> <small>(0.43 to 0.58)</small></td></tr>'
        for name in names
    )
    return f"""
        <h2>Slices</h2><div class="table"><p class="caption">AUC of
           <i><bdi>m</bdi></i></p><table>
        <thead><tr><th>Slice</th><th class="bars"><svg></svg></th><th class="number">AUC</th></tr></thead>
        <tbody><tr class="group"><th colspan="3">site</th></tr>{rows}</tbody></table>
        <p class="remark"><span class="bars">The line marks all rows.</span> <sup>a</sup>&nbsp;Few.</p></div>
    """


def word(content):
    document = docx.Document(io.BytesIO(content))
    return document, [[[cell.text for cell in row.cells] for row in table.rows] for table in document.tables]


def test_word_has_real_tables_with_captions_and_notes():
    document, (cells,) = word(exported_tables(page(*AWKWARD), ABOUT, ["docx"])["tables.docx"])
    caption, notes = document.paragraphs[-2:]

    assert cells[:2] == [["Slice", "AUC"], ["site", "site"]]
    assert cells[2:] == [[name, "0.50a (0.43\xa0to\xa00.58)"] for name in AWKWARD]
    assert (caption.style.name, "".join(caption._p.xpath(".//w:t/text()"))) == (
        "Caption",
        "Table 1. AUC of m",
    )
    assert (notes.text, notes.runs[0].font.superscript) == ("a\xa0Few.", True)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_latex_prints_users_text_as_it_is(tmp_path):
    (tmp_path / "t.tex").write_bytes(exported_tables(page(*AWKWARD, "北"), ABOUT, ["tex"])["tables.tex"])
    subprocess.run(["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path, check=True, capture_output=True)
    printed = "".join(PdfReader(tmp_path / "t.pdf").pages[0].extract_text().split())

    for text in (*AWKWARD, "R&D 100%", "[U+5317]", "Table 1: AUC of m"):
        assert "".join(text.split()) in printed


def test_latex_has_booktabs_and_no_command_of_the_users():
    source = exported_tables(page(*AWKWARD), ABOUT, ["tex"])["tables.tex"].decode()

    assert all(rule in source for rule in (r"\toprule", r"\midrule", r"\bottomrule"))
    assert r"\textbackslash{}input\{secret\}" in source
    assert "The line" not in source


def test_the_command_exports_the_reports_own_tables(project):
    assert project.run("build", "fraud.yaml", "--no-pdf", "--tables", "docx", "--tables", "tex").status == 0
    _, tables = word((project.folder / "out/fraud/tables.docx").read_bytes())
    rows = [row for table in tables for row in table]

    # The project's model catches 8 of 10 frauds, and flags 3 of the 30 others.
    assert any(row[0] == "Sensitivity" and row[1].startswith("80") for row in rows)
    assert any(row[0] == "legit" and {"3 FP", "27 TN"} < set(row) for row in rows)
    assert project.read("out/fraud/tables.tex").count(r"\begin{longtable}") == len(tables)
