"""Reports that tell the truth about a classifier."""

from typing import TYPE_CHECKING, Any

from reportgen.problems import InputError
from reportgen.version import VERSION as __version__

if TYPE_CHECKING:
    from reportgen.api import Results, build, evaluate, load, mistakes

__all__ = ["InputError", "Results", "__version__", "build", "evaluate", "load", "mistakes"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command and the worker processes start without NumPy or pydantic.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from reportgen import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
