"""What every job of a column declares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, NamedTuple, Self, TypeVar

from numpy.typing import NDArray

from reportgen.columns.block_rows import BlockRows, Parsed, Slot
from reportgen.spec.document import Location
from reportgen.spec.keys.top_level import Spec

Values = TypeVar("Values")
Seen = TypeVar("Seen")

Form = Literal["categories", "identifiers", "numbers", "lists"]
"""What readers make of a column of text: few values, many values, numbers, or lists."""


class Column(NamedTuple):
    """A column to read, as the spec spells it at `place`."""

    name: str
    form: Form
    place: Location
    is_optional: bool = False


@dataclass
class Role(Generic[Values, Seen]):
    """One job in one dataset: the columns that it reads, and the array of a `Chunk` that it fills.

    A role is sent to the workers for each pass. Between the passes it is given whatever only all the rows can
    show, such as the codes of its values.
    """

    slot: Slot
    columns: list[Column]

    @classmethod
    def declared(cls, spec: Spec, dataset: str) -> Iterator[Self]:
        """The roles of this kind that the spec gives the dataset."""
        raise NotImplementedError

    @property
    def column(self) -> str:
        return self.columns[0].name

    def nothing_seen(self) -> Seen:
        """An empty summary of a partition, which `read` and `record` add to."""
        return None  # type: ignore[return-value]

    def read(self, rows: BlockRows, seen: Seen) -> Values | None:
        """A block's values, with their faults noted in `rows`. None if the dataset has none."""
        return None

    def record(self, values: Values, block: Parsed, seen: Seen) -> None:
        """Add to the summary, once it is known which of the block's rows are kept."""

    def why_useless(self, seen: Sequence[Seen]) -> tuple[str, str] | None:
        """The message and its mend, if the column as a whole leaves nothing to evaluate."""
        return None

    def finish(self, block: Parsed) -> NDArray[Any] | None:
        """The block's part of the chunk's array, if it has one."""
        return block.values.get(self.slot)


def own_or_shared(spec: Spec, dataset: str, key: str) -> tuple[Any, Location]:
    """The value of a key that a dataset may have in place of the spec's, and where it is written."""
    if own := getattr(spec.datasets[dataset], key):
        return own, ("datasets", dataset, key)
    return getattr(spec, key), (key,)
