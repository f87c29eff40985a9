"""The second pass: parsed blocks become chunks, with the codes that all datasets share."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from reportgen.columns.chunk import Chunk
from reportgen.columns.reading import Reading
from reportgen.columns.role import Role
from reportgen.columns.scan import Scan, Scanned
from reportgen.spec.limits import CHUNK_ROWS
from reportgen.workers import Handle, Workers


def make_chunks(reading: Reading, workers: Workers) -> list[Handle]:
    roles = list(filter(reading.has, reading.roles))
    groups = list(_group_blocks(reading.scans))
    chunks = workers.map(
        partial(_make_chunk, roles),
        [tuple(block for _, block in group) for group in groups],
        [[reading.scanned[partition] for partition, _ in group] for group in groups],
    )
    reading.scanned = []
    return chunks


def _group_blocks(scans: Sequence[Scan]) -> Iterator[list[tuple[int, int]]]:
    """Each chunk's partition and block numbers. Small blocks go together, since each chunk costs time."""
    group: list[tuple[int, int]] = []
    total = 0
    for partition, scan in enumerate(scans):
        for block, rows in enumerate(scan.block_rows):
            if group and total + rows > CHUNK_ROWS:
                yield group
                group, total = [], 0
            group.append((partition, block))
            total += rows
    if group:
        yield group


def _make_chunk(
    roles: Sequence[Role[Any, Any]], block_numbers: Sequence[int], partitions: Sequence[Scanned]
) -> Chunk:
    blocks = [own.blocks[number] for own, number in zip(partitions, block_numbers, strict=True)]
    arrays: dict[str, Any] = {}
    for role in roles:
        parts = [part for part in map(role.finish, blocks) if part is not None]
        if not parts:
            continue
        array = parts[0] if len(parts) == 1 else np.concatenate(parts, axis=-1)
        if role.slot.key is None:
            arrays[role.slot.field] = array
        else:
            arrays.setdefault(role.slot.field, {})[role.slot.key] = array
    return Chunk(**arrays)
