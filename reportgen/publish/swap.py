"""Replaces several files of a folder in one step, and leaves its other contents where they are."""

import ctypes
import os
import shutil
import sys
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from reportgen.publish.disk import write

# Linux calls the flag RENAME_EXCHANGE and macOS RENAME_SWAP.
EXCHANGE = 2
AT_FDCWD = -100


def replace_files(folder: Path, files: Mapping[str, bytes], obsolete: Collection[str], scratch: Path) -> None:
    """Make `folder` hold `files` and not `obsolete`. `scratch` is a free name on the same disk.

    While the files are renamed into the real folder one by one, a complete copy stands in for it. The real
    folder then returns, so that a shell, a server or a mount that has it open sees the new report too.
    """
    # The working directory may be the folder itself, which is about to move.
    folder, scratch = folder.resolve(), scratch.resolve()
    new, stand_in = scratch / "new", scratch / "stand_in"
    try:
        new.mkdir(parents=True)
        for name, content in files.items():
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            write(new / name, content)
        if not folder.exists():
            new.rename(folder)
            return
        is_swapped = _make_stand_in(folder, stand_in, new, files, obsolete) and _exchange(stand_in, folder)
        real = stand_in if is_swapped else folder
        _remove(real, obsolete)
        for name in files:
            (real / name).parent.mkdir(parents=True, exist_ok=True)
            (new / name).replace(real / name)
        if is_swapped and _exchange(stand_in, folder):
            _move_newcomers(stand_in, folder)
    finally:
        discard(scratch)


def discard(scratch: Path) -> None:
    """Remove what a replacement left, finished or killed: new files, and second links to the user's."""
    for inner, _, _ in os.walk(scratch):
        # The copy of a read-only folder is read-only.
        Path(inner).chmod(0o700)
    if scratch.exists():
        shutil.rmtree(scratch)


def _remove(folder: Path, names: Collection[str]) -> None:
    """Remove files, and the folders within that this leaves empty."""
    for name in names:
        (folder / name).unlink(missing_ok=True)
    for inner in sorted({parent for name in names for parent in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):
            (folder / inner).rmdir()


def _make_stand_in(
    folder: Path, stand_in: Path, new: Path, names: Collection[str], obsolete: Collection[str]
) -> bool:
    """The folder as it should become, made of hard links. False if the file system has none."""
    try:
        shutil.copytree(folder, stand_in, symlinks=True, copy_function=os.link)
        _remove(stand_in, [*obsolete, *names])
        for name in names:
            (stand_in / name).parent.mkdir(parents=True, exist_ok=True)
            (stand_in / name).hardlink_to(new / name)
    except OSError:
        return False
    return True


def _exchange(one: Path, other: Path) -> bool:
    """Swap two folders atomically. False where the system cannot, as on Windows and NFS."""
    if sys.platform == "win32":
        return False
    libc, first, second = ctypes.CDLL(None), os.fsencode(one), os.fsencode(other)
    if hasattr(libc, "renameat2"):
        return libc.renameat2(AT_FDCWD, first, AT_FDCWD, second, EXCHANGE) == 0
    return hasattr(libc, "renamex_np") and libc.renamex_np(first, second, EXCHANGE) == 0


def _move_newcomers(stand_in: Path, folder: Path) -> None:
    """Keep files that someone saved during the moment in which the copy stood in."""
    for inner, _, names in os.walk(stand_in):
        for name in names:
            target = folder / Path(inner, name).relative_to(stand_in)
            if not os.path.lexists(target):
                target.parent.mkdir(parents=True, exist_ok=True)
                Path(inner, name).rename(target)
