"""The files of SPSS, Stata and SAS, through pyreadstat. Values are their codes, and never their labels."""

from typing import Any

import numpy as np

from reportgen.problems import InputError, Problem
from reportgen.read.extras import import_extra
from reportgen.read.header import select_columns
from reportgen.read.partitions import HeldFile, Request
from reportgen.read.storage.data_file import DataFile
from reportgen.read.storage.endings import ending_of
from reportgen.spec.names import printable

# By ending: the program that writes it, and pyreadstat's function.
_KINDS = {
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".por": ("SPSS", "read_por"),
    ".dta": ("Stata", "read_dta"),
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS", "read_xport"),
}
_XPORT_RECORD_BYTES = 80


def open_statistics_file(file: DataFile, request: Request) -> HeldFile:
    _, about = _read(file, request, metadataonly=True)
    names = about.column_names
    selection = select_columns(names, request, file.name, constants=file.constants)
    # Even if every column is a folder's, the rows must be counted.
    cells, about = _read(file, request, usecols=[names[place] for place in selection.used or [0]])

    def column_at(place: int) -> Any:
        name = names[place]
        # pyreadstat widens Stata's float, which would put 0.3 above a cut of 0.3.
        if about.readstat_variable_types[name] == "float" and _are_numbers(cells[name]):
            return np.array(cells[name], np.float32)
        return list(cells[name])

    rows = len(next(iter(cells.values())))
    return HeldFile(file, selection.header, selection.pick(rows, column_at), rows)


def _are_numbers(cells: Any) -> bool:
    """Dates may be stored as floats too."""
    return all(cell is None or isinstance(cell, float) for cell in cells)


def _read(file: DataFile, request: Request, **options: Any) -> tuple[dict[str, Any], Any]:
    program, function = _KINDS[ending_of(file.path.name)]
    pyreadstat = import_extra("pyreadstat", "stats", f"a file of {program}")
    if request.encoding and function != "read_por":
        options["encoding"] = request.encoding
    with file.open() as stream:
        try:
            # SAS's transport format does not say how many rows it has, but consists of whole records.
            if function == "read_xport" and file.stamp.size % _XPORT_RECORD_BYTES:
                raise ValueError("it is cut short")
            return getattr(pyreadstat, function)(stream, output_format="dict", **options)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
            message = f"this cannot be read as a file of {program} ({printable(error, 120)})"
            mend = (
                "Write or copy it again. If its text is in an old code page, give the dataset its `encoding`."
            )
            raise InputError(Problem(message, mend, file.name)) from None
