"""Which kind of origin a path, a query or a Python object is. Its libraries load only if it is used."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.problems import InputError
from reportgen.read.files import find_files
from reportgen.read.origins.file_origin import FileOrigin
from reportgen.read.origins.origin import Origin
from reportgen.read.partitions import Request
from reportgen.read.storage.stores import locate
from reportgen.read.storage.table_parts import is_delta_table
from reportgen.spec.document import Location
from reportgen.spec.load import LoadedSpec
from reportgen.spec.names import quoted
from reportgen.workers import Workers


def dataset_origins(loaded: LoadedSpec, name: str, request: Request, workers: Workers) -> list[Origin]:
    """The dataset's own origin, and then that of each entry of its `join`."""
    dataset = loaded.spec.datasets[name]
    if dataset.join:
        request = _for_one_side(request)
    own = replace(request, given_header=tuple(dataset.columns))
    here: Location = ("datasets", name)
    makers: list[tuple[Location, Callable[[], Origin]]]
    if name in loaded.frames:
        makers = [(here, partial(_object_origin, loaded.frames[name], name, own, workers))]
    elif dataset.database and dataset.query:
        from reportgen.read.origins.database import QueryOrigin

        query = partial(QueryOrigin, dataset.database, dataset.query, loaded.base, name, own, workers)
        makers = [((*here, "database"), query)]
    elif dataset.path:
        base, path = (
            (Path(), loaded.overrides[name]) if name in loaded.overrides else (loaded.base, dataset.path)
        )
        makers = [(here, partial(path_origin, base, path, own, workers))]
    else:
        return []
    for entry in dataset.join:
        options = replace(
            request,
            given_header=tuple(entry.columns),
            rename=entry.rename,
            rows=entry.rows,
            sheet=entry.sheet or request.sheet,
            encoding=entry.encoding or request.encoding,
        )
        makers.append(((*here, "join"), partial(path_origin, loaded.base, entry.path, options, workers)))
    origins, problems = [], []
    for place, make in makers:
        try:
            origins.append(make())
        except InputError as error:
            problems += [p if p.file else loaded.problem(place, p.message, p.mend) for p in error.problems]
    if problems:
        raise InputError(problems)
    return origins


def path_origin(base: Path, written: str | Path, request: Request, workers: Workers) -> Origin:
    """A file, glob, folder or Delta table, here or in an object store."""
    store, folder, rest = locate(base, written)
    if is_delta_table(store, folder / rest):
        from reportgen.read.origins.delta import delta_origin

        return delta_origin(store, folder / rest, request, workers)
    return FileOrigin(find_files(base, written), request, workers)


def _for_one_side(request: Request) -> Request:
    """Each of the joined origins needs only the key."""
    keys = (request.key,) if request.key else ()
    optional = tuple(column for column in request.columns if column not in keys)
    return replace(request, identifiers=tuple(dict.fromkeys(request.identifiers + keys)), optional=optional)


def _object_origin(given: Any, dataset: str, request: Request, workers: Workers) -> Origin:
    name = f"DataFrame {quoted(dataset)}"
    if hasattr(given, "iloc"):
        from reportgen.read.origins.frames import FrameOrigin

        return FrameOrigin(given, name, request, workers)
    from reportgen.read.origins.streams import ArraysOrigin, ArrowOrigin

    if isinstance(given, Mapping | np.ndarray):
        return ArraysOrigin(given, f"data[{quoted(dataset)}]", request, workers)
    return ArrowOrigin(given, name, request, workers)
