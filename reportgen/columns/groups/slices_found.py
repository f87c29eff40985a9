"""The slices that the datasets turn out to have."""

import math
import operator
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.columns.groups.slice_order import in_natural_order
from reportgen.columns.groups.slices import Slices, place_of_slice, too_many_slices
from reportgen.columns.reading import Reading
from reportgen.columns.sightings import commonest_spellings, values_in
from reportgen.spec import limits
from reportgen.spec.faults import SpecFault
from reportgen.spec.keys.groups import Slicing
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.names import BLANK, choices, quoted, value_key
from reportgen.stats.arrays import distinct, scramble
from reportgen.workers import Handle, Workers


class SliceResolver:
    def __init__(self, spec: Spec, readings: Sequence[Reading]) -> None:
        self._spec, self._readings = spec, readings
        # By dataset and column, each slice's cases, in natural order.
        self.found: dict[str, dict[str, dict[str, int]]] = {reading.name: {} for reading in readings}

    def resolve(self) -> Iterator[SpecFault]:
        """Fill in `found`, and give every role its codes."""
        for slicing in self._spec.slice_columns.values():
            yield from self._resolve(slicing)

    def count(self) -> int:
        """How many slices there can be figures for, over all datasets. Small ones are pooled."""
        fewest, count = max(self._spec.min_slice_rows, 1), 0
        for slices in self.found.values():
            for columns in self._spec.slicings.values():
                sizes = [slices[column].values() for column in columns]
                large = math.prod(sum(cases >= fewest for cases in own) for own in sizes)
                count += min(large, sum(sizes[0]) // fewest, limits.SLICE_VALUES)
        return count

    def check_crosses(self, chunks: Mapping[str, Sequence[Handle]], workers: Workers) -> Iterator[SpecFault]:
        """A cross may have as many slices as a column. Only the cells that occur count."""
        for position, (name, columns) in enumerate(self._spec.slicings.items()):
            for dataset, slices in self.found.items():
                if math.prod(len(slices[column]) for column in columns) <= limits.SLICE_VALUES:
                    continue
                cells = workers.total(partial(_cells_in, columns=columns), operator.or_, chunks[dataset])
                if len(cells) > limits.SLICE_VALUES:
                    message = f"{quoted(name)} has more than the limit of {limits.SLICE_VALUES:,} slices"
                    yield SpecFault(
                        ("slices", position), message, "Cross fewer columns, or give one `bands`."
                    )

    def _resolve(self, slicing: Slicing) -> Iterator[SpecFault]:
        column, here = slicing.column, place_of_slice(self._spec, slicing.column)
        roles = [(r, role) for r in self._readings for role in r.of_kind(Slices) if role.column == column]
        values = [values_in(seen.sightings for seen in reading.seen(role)) for reading, role in roles]
        names = commonest_spellings(values) | {"": BLANK, BLANK: BLANK}
        is_too_many = any(len(own) > limits.SLICE_VALUES for own in values)
        if is_too_many:
            yield SpecFault(here, *too_many_slices(column))
        for (reading, role), own in zip(roles, values, strict=True):
            cases: Counter[str] = Counter()
            for key, value in {} if is_too_many else own.items():
                cases[names[key]] += value.rows
            orders = [slicing.band_names, *(seen.order for seen in reading.seen(role))]
            ordered = in_natural_order(list(cases), orders)
            self.found[reading.name][column] = {name: cases[name] for name in ordered}
            role.codes = {value_key(name): code for code, name in enumerate(ordered)}
        if slicing.reference and value_key(slicing.reference) in names:
            slicing.reference = names[value_key(slicing.reference)]
        elif slicing.reference and all(reading.is_whole for reading in self._readings) and not is_too_many:
            known = in_natural_order(list(set(names.values()) - {BLANK}), [slicing.band_names])
            message = f"the reference {quoted(slicing.reference)} is nowhere in column {quoted(column)}"
            yield SpecFault(here, message, choices(slicing.reference, known))


def _cells_in(chunk: Chunk, columns: Sequence[str]) -> set[int]:
    """Hashes of the cells that occur, or of enough of them to be too many."""
    cells = np.zeros(len(chunk), np.uint64)
    for column in columns:
        cells = scramble(cells ^ chunk.slices[column].astype(np.uint64))
    return set(distinct(cells)[: limits.SLICE_VALUES + 1].tolist())
