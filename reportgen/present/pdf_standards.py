"""What WeasyPrint leaves to do before its PDF/A-3b is PDF/UA-1 as well. Works on its pydyf objects.

Tags are mended here, not in the templates, so that a description or a theme cannot undo it.
"""

import re
from collections.abc import Iterator
from typing import Any

# WeasyPrint claims one standard at a time. PDF/A admits the claim of another only with a schema for it.
ACCESSIBLE = b"""
<rdf:Description rdf:about="" xmlns:pdfuaid="http://www.aiim.org/pdfua/ns/id/" pdfuaid:part="1"/>
<rdf:Description rdf:about="" xmlns:pdfaExtension="http://www.aiim.org/pdfa/ns/extension/"
  xmlns:pdfaSchema="http://www.aiim.org/pdfa/ns/schema#"
  xmlns:pdfaProperty="http://www.aiim.org/pdfa/ns/property#">
<pdfaExtension:schemas><rdf:Bag><rdf:li rdf:parseType="Resource">
<pdfaSchema:schema>PDF/UA identification</pdfaSchema:schema>
<pdfaSchema:namespaceURI>http://www.aiim.org/pdfua/ns/id/</pdfaSchema:namespaceURI>
<pdfaSchema:prefix>pdfuaid</pdfaSchema:prefix>
<pdfaSchema:property><rdf:Seq><rdf:li rdf:parseType="Resource">
<pdfaProperty:name>part</pdfaProperty:name>
<pdfaProperty:valueType>Integer</pdfaProperty:valueType>
<pdfaProperty:category>internal</pdfaProperty:category>
<pdfaProperty:description>The part of ISO 14289 that the file conforms to</pdfaProperty:description>
</rdf:li></rdf:Seq></pdfaSchema:property>
</rdf:li></rdf:Bag></pdfaExtension:schemas>
</rdf:Description>
"""
ARCHIVAL = re.compile(rb' pdfaid:(?:part|conformance)="\w"')


def conform(pdf: Any, has_all_glyphs: bool) -> None:
    """A standard that the PDF cannot meet is not claimed. Both forbid a box in place of a letter."""
    _mend_tags(pdf)
    _ungroup_labels(pdf)
    if "AF" in pdf.catalog:
        # WeasyPrint lists each attachment twice.
        pdf.catalog["AF"][:] = dict.fromkeys(pdf.catalog["AF"])
    metadata = _object(pdf, pdf.catalog["Metadata"])
    [xmp] = metadata.stream
    has_cmyk = any(getattr(found, "extra", {}).get("ColorSpace") == "/DeviceCMYK" for found in pdf.objects)
    if has_cmyk or not has_all_glyphs:
        xmp = ARCHIVAL.sub(b"", xmp)
    metadata.stream = [xmp.replace(b"</rdf:RDF>", ACCESSIBLE + b"</rdf:RDF>") if has_all_glyphs else xmp]


def _ungroup_labels(pdf: Any) -> None:
    """Chrome's viewer trims the first letter of a transparency group, so that an axis's 8 reads as 3.

    WeasyPrint makes one of each aligned text in an SVG. Only such a group has a box that starts before 0.
    """
    for found in pdf.objects:
        form = getattr(found, "extra", {})
        if "Group" in form and max(form["BBox"][:2]) < 0 and b"BT" in found.stream:
            del form["Group"]


def _mend_tags(pdf: Any) -> None:
    level = 0
    for element in _descendants(pdf, _object(pdf, pdf.catalog["StructTreeRoot"])):
        if re.fullmatch(r"/H\d", element["S"]):
            # No level may be skipped.
            level = min(int(element["S"][2]), level + 1)
            element["S"] = f"/H{level}"
        elif any(kid["Type"] == "/OBJR" for kid in _kids(pdf, element)):
            # Each element within a link has an annotation of its own.
            element["S"] = "/Link"
        elif element["S"] == "/L":
            _adopt(pdf, element, list(_list_items(pdf, element)), allowed=("/L", "/LI"), wrapper="/LI")
        elif element["S"] == "/LI":
            _adopt(pdf, element, _children(pdf, element), allowed=("/Lbl", "/LBody"), wrapper="/LBody")


def _list_items(pdf: Any, holder: Any) -> Iterator[Any]:
    """Without the divs in which HTML may wrap a term and its meaning."""
    for kid in _children(pdf, holder):
        yield from _list_items(pdf, kid) if kid["S"] == "/Div" else [kid]


def _adopt(pdf: Any, parent: Any, kids: list[Any], allowed: tuple[str, ...], wrapper: str) -> None:
    """Makes these the parent's kids. One that it may not hold goes into an element that it may."""
    parent["K"].clear()
    for kid in kids:
        if kid["S"] not in allowed:
            around = type(parent)(
                {"Type": "/StructElem", "S": wrapper, "K": type(parent["K"])([kid.reference])}
            )
            pdf.add_object(around)
            kid["P"], kid = around.reference, around
        kid["P"] = parent.reference
        parent["K"].append(kid.reference)


def _descendants(pdf: Any, element: Any) -> Iterator[Any]:
    """In reading order."""
    for kid in _children(pdf, element):
        yield kid
        yield from _descendants(pdf, kid)


def _children(pdf: Any, element: Any) -> list[Any]:
    return [kid for kid in _kids(pdf, element) if kid["Type"] == "/StructElem"]


def _kids(pdf: Any, element: Any) -> list[Any]:
    """Its structure elements and annotations. A number among its kids is content on a page."""
    return [_object(pdf, kid) for kid in element["K"] if not isinstance(kid, int)]


def _object(pdf: Any, reference: bytes) -> Any:
    return pdf.objects[int(reference.split()[0])]
