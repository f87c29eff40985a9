import re
from io import BytesIO
from itertools import pairwise

import pytest
from pypdf import PdfReader

from reportgen.present.renderer import Renderer
from reportgen.present.wording import Wording
from tests.present.hard_cases import evaluated
from tests.present.reading import text_of

ATTACHMENTS = {"results.json": b'{"format": 1}', "spec.yaml": b"label: y\n"}


def read(pages):
    return PdfReader(BytesIO(pages.files["report.pdf"]))


def _letters(text):
    return re.sub(r"\W", "", text)


@pytest.fixture(scope="module")
def typical(pdf_press):
    return pdf_press.render(evaluated("typical"), attachments=ATTACHMENTS)


def test_it_is_tagged_titled_bookmarked_and_carries_its_sources(typical):
    pdf = read(typical)
    assert pdf.root_object["/MarkInfo"]["/Marked"]
    assert pdf.metadata.title == "Typical"
    assert {name: files[0] for name, files in pdf.attachments.items()} == ATTACHMENTS
    assert "Class imbalance" in [entry.title for entry in pdf.outline[1] if not isinstance(entry, list)]
    assert not typical.warnings


def tags(element):
    """Each structure element in reading order, with the kinds of its children."""
    kids = [kid.get_object() for kid in element["/K"] if not isinstance(kid, int)]
    yield element, [kid.get("/S", kid["/Type"]) for kid in kids]
    for kid in kids:
        if "/S" in kid:
            yield from tags(kid)


def test_it_claims_both_standards_and_its_tags_keep_their_rules(pdf_press):
    """scripts/check_pdf.py has veraPDF check all the rules."""
    description = "A [**bold** link](https://example.org).\n\n- one\n\n  more\n- two"
    results = evaluated("counts").model_copy(
        update={"description": description, "about": {"A": "b", "C": "d"}}
    )
    pdf = read(pdf_press.render(results, attachments=ATTACHMENTS))
    xmp = pdf.root_object["/Metadata"].get_data().decode()
    assert all(claim in xmp for claim in ('pdfaid:part="3"', 'pdfaid:conformance="B"', 'pdfuaid:part="1"'))
    assert [file.get_object()["/AFRelationship"] for file in pdf.root_object["/AF"]] == ["/Source"] * 2
    found = list(tags(pdf.root_object["/StructTreeRoot"]))[1:]
    levels = [int(element["/S"][2]) for element, _ in found if re.fullmatch(r"/H\d", element["/S"])]
    assert all(after <= before + 1 for before, after in pairwise([0, *levels]))
    assert {kid for element, kids in found if element["/S"] == "/L" for kid in kids} <= {"/L", "/LI"}
    assert {kid for element, kids in found if element["/S"] == "/LI" for kid in kids} <= {"/Lbl", "/LBody"}
    assert {element["/S"] for element, kids in found if "/OBJR" in kids} == {"/Link"}
    assert all(element["/Alt"] for element, _ in found if element["/S"] == "/Figure")


def test_one_model_takes_about_five_pages_of_selectable_text(typical):
    texts = [page.extract_text() for page in read(typical).pages]
    assert 4 <= len(texts) <= 6
    assert re.search(r"Class imbalance[^\d]*2", texts[0])
    assert "no-information rate" not in texts[0]
    assert all(words in texts[1] for words in ("no-information rate", "Contrarian", "What happens to"))
    assert all(f"Page {number} of {len(texts)}" in text for number, text in enumerate(texts, start=1))
    assert all("Typical" in text for text in texts)
    assert [number for number, text in enumerate(texts) if "Signature" in text] == [len(texts) - 1]
    assert len(" ".join(texts).split()) <= 2400
    assert len(typical.files["index.html"]) < 500_000


def test_a_new_press_gives_the_same_bytes_as_one_that_has_made_other_reports(pdf_press):
    pdf_press.render(evaluated("counts"))
    results = evaluated("four_classes")
    with Renderer(pdf=True) as fresh:
        assert fresh.render(results, None, ATTACHMENTS) == pdf_press.render(results, None, ATTACHMENTS)


def test_a_crowded_page_one_stays_one_page_and_loses_no_word(pdf_press):
    results = evaluated("overfull")
    first, *others, last = read(pdf_press.render(results)).pages
    texts = [_letters(page.extract_text()) for page in (first, *others, last)]
    for answer in Wording(results).opening.statements:
        assert _letters(text_of(answer.statement)) in texts[0]
        assert _letters(text_of(answer.text + answer.next_step)) in "".join(texts)
    assert "Toofewcasestotell" in texts[0]
    assert "Contents" in texts[1]
    assert min(len(page.extract_text()) for page in others) > 1000
    assert len(last.extract_text()) > 600
    assert (first.mediabox.width, first.mediabox.height) == (612, 792)
    assert "Verdict: fail" in first.extract_text()
    assert "Charlatan" in first.extract_text()


def test_a_long_about_follows_page_one(pdf_press):
    first, second, *_ = (
        page.extract_text() for page in read(pdf_press.render(evaluated("long_about"))).pages
    )
    assert all(words in first for words in ("Topic 0", "Charlatan", "Contents"))
    assert "Topic 11" in second


def test_a_template_cannot_bring_a_file_into_the_pdf(pdf_press, tmp_path):
    private = tmp_path / "private.txt"
    private.write_text("private")
    (tmp_path / "sections").mkdir()
    (tmp_path / "sections/sign_off.html").write_text(f'<link rel="attachment" href="{private.as_uri()}">')
    assert not read(pdf_press.render(evaluated("no_positives"), tmp_path)).attachments


def test_a_character_that_no_font_has_is_reported_and_no_standard_is_claimed(pdf_press):
    pages = pdf_press.render(evaluated("no_positives").model_copy(update={"title": "\U0010fffd"}))
    [warning] = pages.warnings
    assert "U+10FFFD" in warning
    assert "fonts-noto" in warning
    assert b"id:part" not in read(pages).root_object["/Metadata"].get_data()


def test_without_pango_there_is_html_and_the_install_command(tmp_path, monkeypatch):
    (tmp_path / "weasyprint.py").write_text("print('advice'); raise OSError('cannot load library pango')")
    monkeypatch.syspath_prepend(tmp_path)
    with Renderer(pdf=True) as press:
        pages = press.render(evaluated("no_positives"))
    assert sorted(pages.files) == ["index.html", "summary.md"]
    assert b"report.pdf" not in pages.files["index.html"]
    [problem] = pages.problems
    assert "pango" in problem.mend


def test_no_label_of_an_axis_is_a_transparency_group_which_chrome_would_trim(typical):
    forms = read(typical).pages[2]["/Resources"]["/XObject"].values()
    labels = [form for form in (each.get_object() for each in forms) if b"BT" in form.get_data()]
    assert len(labels) > 20
    assert not [label for label in labels if "/Group" in label]
