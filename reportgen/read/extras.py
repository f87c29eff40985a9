"""Libraries that only some sources need."""

from importlib import import_module
from typing import Any

from reportgen.problems import InputError, Problem


def import_extra(module: str, extra: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        mend = f'From the reportgen folder, run: pip install ".[{extra}]"'
        message = f"{purpose} needs {error.name or module}, which is not installed"
        raise InputError(Problem(message, mend)) from None
