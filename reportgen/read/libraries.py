"""The libraries that read sources: what is said if one is not installed, or fails."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile

from reportgen.problems import InputError, Problem
from reportgen.spec.names import printable


def import_extra(module: str, extra: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        mend = f'From the reportgen folder, run: pip install ".[{extra}]"'
        message = f"{purpose} needs {error.name or module}, which is not installed"
        raise InputError(Problem(message, mend)) from None


@contextmanager
def refusing(
    source: str,
    message: str,
    mend: str,
    reason: Callable[[Exception], str] = printable,
    errors: tuple[type[Exception], ...] = (Exception,),
) -> Iterator[None]:
    """Turns what a library raises into a refusal, with its `reason`. Most have exceptions of their own."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except errors as error:
        raise InputError(
            Problem(f"{message}: {reason(error) or type(error).__name__}", mend, source)
        ) from None


def refusing_damage(source: str, kind: str) -> AbstractContextManager[None]:
    """Leaves alone the errors of an object store, which are no sign of damage."""
    message = f"this is not a {kind} file, or it is damaged or cut short"
    errors = (ValueError, NotImplementedError, OSError, EOFError, BadZipFile, zlib.error, TokenError)
    return refusing(source, message, "Write or copy it again.", errors=errors)
