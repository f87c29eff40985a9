"""Hashes of values, of folders and of reportgen itself."""

import hashlib
import json
import os
from functools import cache
from importlib.resources import files
from pathlib import Path

Hashes = list[tuple[str, str]]
"""Each file's name and the hash of its content."""


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def short_hash(*values: object) -> str:
    """Of anything that JSON can hold."""
    return sha256(json.dumps(values, sort_keys=True).encode())[:20]


def tree_hashes(root: Path) -> Hashes:
    """Of a file, or of every file in a folder."""
    paths = [root]
    for folder, inner, names in os.walk(root, followlinks=True):
        inner[:] = [name for name in inner if name not in ("__pycache__", ".git")]
        paths += [Path(folder, name) for name in names]
    readable = filter(is_readable, paths)
    return sorted((path.relative_to(root).as_posix(), sha256(path.read_bytes())) for path in readable)


@cache
def program_hash() -> str:
    """Of the code and the built-in templates, which in a checkout change while the version stays."""
    code, templates = Path(__file__).parents[1], Path(str(files("reportgen.templates")))
    return short_hash(tree_hashes(code), tree_hashes(templates))


def is_readable(path: Path) -> bool:
    return os.access(path, os.R_OK) and path.is_file()
