"""The first pass over a partition: its rows as arrays, which stay where they are, and a summary of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from reportgen.columns.block_rows import BlockRows, Parsed, Slot
from reportgen.columns.role import Role
from reportgen.problems import InputError, Problem
from reportgen.read.keys import Keys
from reportgen.read.partitions import Fault, Partition, Request


@dataclass
class Scan:
    """What was seen in a partition."""

    # Each role's own summary.
    seen: dict[Slot, Any]
    # All the partition's rows, and for each block those that are kept.
    rows: int = 0
    block_rows: list[int] = field(default_factory=list)
    # Cases, by the reason that they were left out.
    left_out: Counter[str] = field(default_factory=Counter)
    rows_from: Counter[Path] = field(default_factory=Counter)
    # The roles for which some block has no values.
    lacking: set[Slot] = field(default_factory=set)
    has_too_many_values: bool = False
    faults: list[Fault] = field(default_factory=list)
    # What stopped the partition from being read to its end.
    problems: list[Problem] = field(default_factory=list)


class Scanned(NamedTuple):
    blocks: list[Parsed]
    scan: Scan
    keys: Keys


def scan_partition(
    partition: Partition, request: Request, roles: Sequence[Role[Any, Any]], missing: str
) -> Scanned:
    scan = Scan({role.slot: role.nothing_seen() for role in roles})
    blocks, keys = [], Keys(request)
    try:
        for block in partition.blocks():
            scan.faults += [*block.faults, *keys.add(block, scan.rows)]
            scan.rows_from.update(block.rows_from)
            rows = BlockRows(block, scan.rows, request, missing)
            if parsed := _read_block(rows, roles, scan):
                blocks.append(parsed)
                scan.block_rows.append(len(rows))
            scan.faults += rows.faults
            scan.left_out += rows.left_out
            scan.has_too_many_values |= rows.has_too_many_values
            scan.rows += len(block)
    except InputError as error:
        scan.problems = error.problems
    return Scanned(blocks, scan, keys)


def _read_block(rows: BlockRows, roles: Sequence[Role[Any, Any]], scan: Scan) -> Parsed | None:
    """None if no row is left."""
    for role in roles:
        if len(rows) and (values := role.read(rows, scan.seen[role.slot])) is not None:
            rows.values[role.slot] = values
    if rows.missing == "drop":
        rows.drop_incomplete()
    if not len(rows):
        return None
    parsed = Parsed(rows.places, rows.values)
    for role in roles:
        if role.slot in parsed.values:
            role.record(parsed.values[role.slot], parsed, scan.seen[role.slot])
        elif role.columns:
            scan.lacking.add(role.slot)
    return parsed
