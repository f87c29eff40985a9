"""The files of SPSS, Stata and SAS, through pyreadstat. Values are their codes, and never their labels."""

import re
from typing import Any

import numpy as np

from reportgen.read.header import select_columns
from reportgen.read.libraries import import_extra, refusing
from reportgen.read.partitions import Held, Request
from reportgen.read.storage.data_file import DataFile
from reportgen.read.storage.endings import ending_of

# By ending: the program that writes it, and pyreadstat's function.
_KINDS = {
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".por": ("SPSS", "read_por"),
    ".dta": ("Stata", "read_dta"),
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS", "read_xport"),
}
# The formats that mark a number as a day or a time. pyreadstat knows only the commonest of each.
_TIME_FORMAT = re.compile(r"%-?t[cC]|DATETIME|DATEAMPM|DT(?!IME)|[BE]8601(D[TZNX]|LX)|NLDATM|MDYAMPM")
_DAY_FORMAT = re.compile(
    r"%-?t?d|MOYR|QYR|WKYR|DATE\d|DDMMYY|MMDDYY|MMYY|YY|MONYY|WORDDAT|WEEKDAT|WEEK[UVW]|JULIAN|NLDATE"
)
_XPORT_RECORD_BYTES = 80


def open_statistics_file(file: DataFile, request: Request) -> Held:
    _, about = _read(file, request, metadataonly=True)
    names = about.column_names
    selection = select_columns(names, request, file.name, constants=file.constants)
    # Even if every column is a folder's, the rows must be counted.
    formats = {
        names[place]: about.original_variable_types[names[place]] or "" for place in selection.used or [0]
    }
    cells, about = _read(
        file,
        request,
        usecols=list(formats),
        extra_datetime_formats=list(filter(_TIME_FORMAT.match, formats.values())),
        extra_date_formats=list(filter(_DAY_FORMAT.match, formats.values())),
    )

    def column_at(place: int) -> Any:
        name = names[place]
        if period := re.match("%-?t([wmqh])", formats[name]):
            return [None if count is None else _stata_period(int(count), period[1]) for count in cells[name]]
        # pyreadstat widens Stata's float, which would put 0.3 above a cut of 0.3.
        if about.readstat_variable_types[name] == "float" and _are_numbers(cells[name]):
            return np.array(cells[name], np.float32)
        return list(cells[name])

    rows = len(next(iter(cells.values())))
    return Held.of_file(file, selection.header, selection.pick(rows, column_at))


def _stata_period(count: int, unit: str) -> str:
    """Stata counts weeks, months, quarters and half-years from 1960, and starts each year's weeks anew."""
    years, number = divmod(count, {"w": 52, "m": 12, "q": 4, "h": 2}[unit])
    year = 1960 + years
    if unit == "w":
        return str(np.datetime64(f"{year:04}-01-01") + 7 * number)
    return f"{year}Q{number + 1}" if unit == "q" else f"{year}-{1 + number * (6 if unit == 'h' else 1):02}"


def _are_numbers(cells: Any) -> bool:
    """Dates may be stored as floats too."""
    return all(cell is None or isinstance(cell, float) for cell in cells)


def _read(file: DataFile, request: Request, **options: Any) -> tuple[dict[str, Any], Any]:
    program, function = _KINDS[ending_of(file.path.name)]
    pyreadstat = import_extra("pyreadstat", "stats", f"a file of {program}")
    if request.encoding and function != "read_por":
        options["encoding"] = request.encoding
    mend = "Write or copy it again. If its text is in an old code page, give the dataset its `encoding`."
    with file.open() as stream, refusing(file.name, f"this cannot be read as a file of {program}", mend):
        # SAS's transport format does not say how many rows it has, but consists of whole records.
        if function == "read_xport" and file.stamp.size % _XPORT_RECORD_BYTES:
            raise ValueError("it is cut short")
        return getattr(pyreadstat, function)(stream, output_format="dict", **options)
