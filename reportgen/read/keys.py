"""A dataset's `key` without a join: every row has one, and no two rows have the same."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from reportgen.problems import Problem
from reportgen.read.partitions import Block, Fault, Partition, Place, Request, cell_text, first_and_count
from reportgen.read.values.where import rows_where
from reportgen.spec.names import quoted
from reportgen.stats.arrays import BoolArray, HashArray, IntArray
from reportgen.workers import Handle, Workers

# Keys are compared in this many shares at most, so that no worker holds them all.
_MOST_SHARES = 32
_REPEATED = (
    "Remove the rows that were written twice. If a case has several rows, name it in `cluster` instead."
)


class _Row(NamedTuple):
    partition: int
    row: int


class _Repeats(NamedTuple):
    """The first row whose key an earlier row has, that earlier row, and how many rows repeat a key."""

    first: _Row
    original: _Row
    rows: int


class Keys:
    """The keys of one partition's rows, as 64-bit hashes. Rows that `where` leaves out need none."""

    def __init__(self, request: Request) -> None:
        self._column, self._where = request.unique, request.where
        self._hashes = [np.empty(0, np.uint64)]
        self._rows = [np.empty(0, np.int64)]

    def add(self, block: Block, first_row: int) -> list[Fault]:
        """Note the block's keys, and give the fault of any that is missing."""
        if self._column is None or not len(block):
            return []
        # Imported late, as Arrow's kernels are slow to load.
        from reportgen.read.values.identifiers import hash_texts, to_identifiers

        # As in a join, letter case tells apart two keys that differ in nothing else.
        texts, missing = to_identifiers(block.columns[self._column], keep_case=True)
        wanted = rows_where(block.columns, self._where)
        if wanted is None:
            wanted = np.ones(len(block), bool)
        rows = np.flatnonzero(wanted & ~missing)
        self._hashes.append(hash_texts(texts)[rows])
        self._rows.append(first_row + rows)
        row, count = first_and_count(wanted & missing)
        if not count:
            return []
        message = f"the key in column {quoted(self._column)} is missing"
        return [Fault("key", self._column, first_row + row, count, message, "Give every row a key.")]

    def in_shares(self, count: int) -> list[tuple[HashArray, IntArray]]:
        """The hashes and their rows, dealt out so that equal keys are in the same share."""
        hashes, rows = np.concatenate(self._hashes), np.concatenate(self._rows)
        share_of = (hashes % np.uint64(count)).astype(np.uint8)
        return [(hashes[own], rows[own]) for own in (share_of == share for share in range(count))]


def repeated_keys(
    keys: Sequence[Handle], partitions: Sequence[Handle], request: Request, workers: Workers
) -> list[Problem]:
    """The refusal of a key that occurs twice, given each partition and its `Keys`."""
    if request.unique is None or not keys:
        return []
    count = min(len(keys), _MOST_SHARES)
    shares = workers.transpose(workers.map(partial(Keys.in_shares, count=count), keys), count)
    found = [repeats for repeats in workers.collect(_repeats_in, shares) if repeats]
    if not found:
        return []
    first, original, _ = min(found)
    fault = Fault("repeated key", request.unique, 0, sum(repeats.rows for repeats in found), "", _REPEATED)
    (key, here), (_, there) = workers.collect(
        _look_up,
        [partitions[first.partition], partitions[original.partition]],
        [replace(fault, row=first.row), replace(fault, row=original.row)],
    )
    earlier = f"line {there.line}" if there.line else there.row
    if there.file != here.file:
        earlier += f" of {there.file}"
    message = f"the key {quoted(key)} in column {quoted(request.unique)} is repeated from {earlier}"
    return [replace(fault, message=message).problem(here)]


def is_repeat(hashes: HashArray) -> BoolArray:
    """Which rows have the hash of an earlier row."""
    in_order = np.sort(hashes)
    # Usually none has, which takes much less time to tell than which do.
    repeats = np.full(len(hashes), (in_order[1:] == in_order[:-1]).any())
    if repeats.any():
        repeats[np.unique(hashes, return_index=True)[1]] = False
    return repeats


def _repeats_in(pieces: Sequence[tuple[HashArray, IntArray]]) -> _Repeats | None:
    """Given one share of each partition's keys."""
    hashes = np.concatenate([own for own, _ in pieces])
    first, count = first_and_count(is_repeat(hashes)) if len(hashes) else (0, 0)
    if not count:
        return None
    original = int(np.argmax(hashes == hashes[first]))
    partitions = np.repeat(np.arange(len(pieces)), [len(own) for _, own in pieces])
    rows = np.concatenate([own for _, own in pieces])
    return _Repeats(
        _Row(int(partitions[first]), int(rows[first])),
        _Row(int(partitions[original]), int(rows[original])),
        count,
    )


def _look_up(partition: Partition, fault: Fault) -> tuple[str, Place]:
    return cell_text(partition, fault.row, fault.column), partition.locate([fault])[0]
