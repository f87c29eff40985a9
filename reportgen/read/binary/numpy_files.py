"""NumPy's .npy and .npz files. Pickled objects are never loaded, since they can run code."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from reportgen.problems import InputError, Problem
from reportgen.read.header import select_columns
from reportgen.read.libraries import refusing_damage
from reportgen.read.named_arrays import name_columns, read_arrays
from reportgen.read.partitions import Block, Fault, Place, Request, places_by_row
from reportgen.read.storage.data_file import DataFile


class NumpyFile:
    """Arrays are loaded whole, so the file is its own single partition."""

    def __init__(self, file: DataFile, request: Request) -> None:
        self._file, self._request = file, request
        with self._arrays() as arrays:
            self._selection = select_columns(list(arrays), request, file.name, constants=file.constants)
        self.header = self._selection.header
        # This takes each cell for eight bytes, which saves unpacking the arrays twice.
        self.rows = file.stamp.size // (8 * max(len(self.header), 1))

    def partitions(self) -> list["NumpyFile"]:
        return [self]

    def blocks(self) -> Iterator[Block]:
        with self._arrays() as arrays:
            names = list(arrays)
            for columns in read_arrays(self._selection, lambda place: arrays[names[place]]):
                yield Block(columns, {self._file.path: len(next(iter(columns.values())))}, header=self.header)

    def locate(self, faults: Sequence[Fault]) -> list[Place]:
        return places_by_row(self._file.name, 0, faults)

    @contextmanager
    def _arrays(self) -> Iterator[Mapping[str, Any]]:
        name = self._file.name
        with self._file.open() as stream, refusing_damage(name, "NumPy"):
            if stream.peek(2)[:2] not in (b"PK", b"\x93N"):
                raise ValueError("it does not start like one")
            try:
                loaded = np.load(stream, allow_pickle=False)
                yield name_columns(loaded, self._request, name) if isinstance(loaded, np.ndarray) else loaded
            except ValueError as error:
                if "allow_pickle" not in str(error):
                    raise
                mend = "Save it as numbers or text, with .astype(float) or .astype(str)."
                raise InputError(Problem("an array holds pickled Python objects", mend, name)) from None
