"""Origins with different columns for the same rows, matched one to one on a key or by position."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from reportgen.problems import InputError, Problem
from reportgen.read.absent import absent_columns
from reportgen.read.arrow import from_numpy
from reportgen.read.comparison import rows_that_differ
from reportgen.read.keys import is_repeat
from reportgen.read.origins.join_side import Side
from reportgen.read.partitions import Block, Fault, Partition, Place, Request
from reportgen.spec.limits import CHUNK_ROWS
from reportgen.stats.arrays import BoolArray, HashArray, IntArray

NO_ROW = -1
_KEY_MEND = "Every key must be in each joined file exactly once."


class Paired(NamedTuple):
    """A side, and its row for each of the joined rows. Only pending labels may have `NO_ROW`."""

    side: Side
    rows: IntArray

    def take(self, column: str, part: slice = slice(None)) -> pa.Array:
        rows = self.rows[part]
        return self.side.columns[column].take(from_numpy(rows, rows == NO_ROW))


@dataclass(frozen=True)
class JoinPartition:
    """A whole joined dataset, in the row order of its first origin that has every row."""

    names: list[str]
    sides: list[list[Partition]]
    request: Request

    def blocks(self) -> Iterator[Block]:
        pairs = self._pair()
        owners = self._owners(pairs)
        rows_from = {path: rows for side, _ in pairs for path, rows in side.rows_from.items()}
        header = _header_of(side for side, _ in pairs)
        for start in range(0, len(pairs[0].rows), CHUNK_ROWS):
            part = slice(start, start + CHUNK_ROWS)
            columns = {name: owner.take(name, part) for name, owner in owners.items()}
            yield Block(columns, {} if start else rows_from, header=header)

    def locate(self, faults: Sequence[Fault]) -> list[Place]:
        pairs = self._pair()
        places = []
        for fault in faults:
            present = [pair for pair in pairs if pair.rows[fault.row] != NO_ROW]
            side, rows = next((pair for pair in present if fault.column in pair.side.columns), present[0])
            places.append(side.place(replace(fault, row=int(rows[fault.row]))))
        return places

    def _pair(self) -> list[Paired]:
        sides, waiting = self._read(keep_case=False)
        if self.request.key is None:
            return _pair_by_position(sides, waiting)
        # Letter case counts only if some keys differ in nothing else.
        if not (pairs := _KeyMatch(sides, waiting, self.request.key).pairs_unless_repeated()):
            del sides, waiting
            pairs = _KeyMatch(*self._read(keep_case=True), self.request.key).pairs()
        return pairs

    def _read(self, keep_case: bool) -> tuple[list[Side], Side | None]:
        """The sides, and the one whose labels may be pending, which then comes last."""
        sides = [Side(*side, self.request, keep_case) for side in zip(self.names, self.sides, strict=True)]
        _raise_problems(sides)
        waiting = None
        if label := self.request.pending_label:
            labelled = [side for side in sides if label in side.columns] or [s for s in sides if not s.rows]
            # Rows that are missing beside scores are missing predictions.
            if len(labelled) == 1 and not self._has_outputs(labelled[0], sides):
                waiting = labelled[0]
        for side in sides:
            if not side.rows and side is not waiting:
                raise InputError(Problem("there are no rows", "Check the step that wrote it.", side.name))
        return sorted(sides, key=lambda side: side is waiting), waiting

    def _has_outputs(self, side: Side, sides: Sequence[Side]) -> bool:
        elsewhere = {name for other in sides if other is not side for name in other.columns}
        return any(name in side.columns.keys() - elsewhere for name in self.request.outputs)

    def _owners(self, pairs: Sequence[Paired]) -> dict[str, Paired]:
        """For each column, the first side that has it. Any other must agree."""
        owners: dict[str, Paired] = {}
        for pair in pairs:
            pair.side.refuse_other_than_numbers(_marked(pair.rows[pair.rows != NO_ROW], pair.side.rows))
            for name in pair.side.columns:
                if owners.setdefault(name, pair) is not pair and name != self.request.key:
                    differs = rows_that_differ(owners[name].take(name), pair.take(name)) & (
                        pair.rows != NO_ROW
                    )
                    mend = "Keep the column in one file, or give it another name with the join's `rename`."
                    rows = _marked(pair.rows[differs], pair.side.rows)
                    pair.side.refuse(rows, name, "differs from that column in another joined file", mend)
        sides = [side for side, _ in pairs]
        self._refuse_absent(sides, owners)
        _raise_problems(sides)
        return owners

    def _refuse_absent(self, sides: Sequence[Side], found: Collection[str]) -> None:
        request, absent = self.request, []
        # A file that has rows and gives nothing is there for its labels, so their name has a slip in it.
        is_idle = any(side.rows and not side.columns.keys() - {request.key} for side in sides)
        for name in dict.fromkeys(filter(None, [*request.required, request.pending_label])):
            if name in found:
                continue
            if patchy := [side for side in sides if name in side.patchy]:
                patchy[0].refuse_patchy(name)
            elif is_idle or name in request.required:
                absent.append(name)
        sides[-1].problems += absent_columns(absent, _header_of(sides), request, " and ".join(self.names))


def _header_of(sides: Iterable[Side]) -> list[str]:
    return list(dict.fromkeys(cell for side in sides for cell in side.header))


def _pair_by_position(sides: Sequence[Side], waiting: Side | None) -> list[Paired]:
    first = sides[0]
    for side in sides[1:]:
        # Were some labels missing, nothing would say whose.
        if side.rows != first.rows and not (side is waiting and not side.rows):
            message = (
                f"this has {side.rows:,} rows and {first.name} has {first.rows:,}, so they cannot be paired"
            )
            mend = (
                "Check that both or neither have a header, and that no row is empty. Or join them on a `key`."
            )
            raise InputError(Problem(message, mend, side.name))
    rows = np.flatnonzero(np.logical_and.reduce([side.is_wanted for side in sides if side.rows]))
    _check_any(rows, first)
    return [Paired(side, rows if side.rows else np.full(len(rows), NO_ROW)) for side in sides]


class _Index:
    """Finds a side's rows by key, among those that `where` keeps."""

    def __init__(self, side: Side) -> None:
        rows = np.flatnonzero(side.is_wanted & ~side.lacks_key)
        # Those whose key an earlier row has.
        self.repeated = rows[is_repeat(side.keys[rows])]
        self.rows = rows[np.argsort(side.keys[rows])]
        self.keys = side.keys[self.rows]

    def find(self, keys: HashArray) -> IntArray:
        if not len(self.keys):
            return np.full(len(keys), NO_ROW)
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self.rows[places], NO_ROW)


class _KeyMatch:
    """Keys are 64-bit hashes. In one set of 5 million in a million, two collide and are refused."""

    def __init__(self, sides: Sequence[Side], waiting: Side | None, key: str) -> None:
        self._sides, self._waiting, self._key = sides, waiting, key
        self._exclude_partners()
        self._indexes = [_Index(side) for side in sides]

    def pairs_unless_repeated(self) -> list[Paired] | None:
        return None if any(len(index.repeated) for index in self._indexes) else self.pairs()

    def pairs(self) -> list[Paired]:
        first, first_index = self._sides[0], self._indexes[0]
        kept = np.flatnonzero(first.is_wanted)
        pairs = []
        for side, index in zip(self._sides, self._indexes, strict=True):
            side.refuse(
                side.lacks_key & side.is_wanted,
                self._key,
                "is missing, so the row cannot be joined",
                _KEY_MEND,
            )
            side.refuse(_marked(index.repeated, side.rows), self._key, "occurs more than once", _KEY_MEND)
            if side is first:
                pairs.append(Paired(first, kept))
                continue
            # Searching in the keys' own order is several times faster than in the rows'.
            partners = np.full(first.rows, NO_ROW)
            partners[first_index.rows] = index.find(first_index.keys)
            if side is not self._waiting:
                alone = (partners == NO_ROW) & first.is_wanted & ~first.lacks_key
                first.refuse(alone, self._key, f"is not in {side.name}", _KEY_MEND)
            alone = _marked(index.rows[first_index.find(index.keys) == NO_ROW], side.rows)
            side.refuse(alone, self._key, f"is not in {first.name}", _KEY_MEND)
            pairs.append(Paired(side, partners[kept]))
        _raise_problems(self._sides)
        _check_any(kept, first)
        return pairs

    def _exclude_partners(self) -> None:
        """A row that `where` leaves out needs no partner, and takes any that it has along."""
        gone = [
            np.setdiff1d(side.keys[~side.is_wanted & ~side.lacks_key], side.keys[side.is_wanted])
            for side in self._sides
            if not side.is_wanted.all()
        ]
        for side in self._sides if gone else ():
            side.is_wanted &= ~np.isin(side.keys, np.concatenate(gone))


def _marked(rows: IntArray, count: int) -> BoolArray:
    marks = np.zeros(count, bool)
    marks[rows] = True
    return marks


def _check_any(rows: IntArray, side: Side) -> None:
    if not len(rows):
        mend = "Check the values in the dataset's `where`."
        raise InputError(
            Problem("none of the joined rows has the values that `where` asks for", mend, side.name)
        )


def _raise_problems(sides: Sequence[Side]) -> None:
    if problems := [problem for side in sides for problem in side.problems]:
        raise InputError(problems)
