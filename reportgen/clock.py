"""The time that a build goes by."""

import os
from datetime import UTC, datetime

from reportgen.problems import InputError, Problem


def now() -> str:
    """In ISO 8601. SOURCE_DATE_EPOCH fixes it, for builds that repeat byte for byte."""
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        # An empty value cannot pass for unset: NumPy reads it too, and fails on it.
        moment = datetime.now(UTC) if epoch is None else datetime.fromtimestamp(int(epoch), UTC)
    except (ValueError, OverflowError, OSError):
        mend = "Set it to whole seconds since 1970, as `git log -1 --format=%ct` prints, or unset it."
        raise InputError(Problem(f"SOURCE_DATE_EPOCH is {epoch!r}, which is not a time", mend)) from None
    return moment.isoformat(timespec="seconds")
