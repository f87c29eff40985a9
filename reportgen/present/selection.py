"""Which of many models, datasets, classes or slices a page shows."""

from collections.abc import Collection, Hashable, Iterable
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)


def at_most(most: int, items: Collection[Item], first: Iterable[Item | None]) -> list[Item]:
    """In their own order. Those in `first` have the first claim to a place."""
    claims = [item for item in dict.fromkeys((*first, *items)) if item in items]
    kept = set(claims[:most])
    return [item for item in items if item in kept]
