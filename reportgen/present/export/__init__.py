"""The report's tables as files for a manuscript."""

from collections.abc import Collection

from reportgen.results import Results


def exported_tables(printed_html: str, results: Results, formats: Collection[str]) -> dict[str, bytes]:
    """The files by name, for `formats` among docx and tex. A writer loads only if it is wanted."""
    from reportgen.present.export.tables import tables_in

    tables, files = tables_in(printed_html), {}
    if "docx" in formats:
        from reportgen.present.export.word import word_document

        files["tables.docx"] = word_document(tables, results)
    if "tex" in formats:
        from reportgen.present.export.latex import latex_document

        files["tables.tex"] = latex_document(tables, results).encode()
    return files
