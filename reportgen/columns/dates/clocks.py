"""Times of day as they are written after a date, and their zones."""

import re
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.problems import InputError, Problem
from reportgen.read.arrow import from_numpy, matching, text_bytes, to_numpy
from reportgen.spec.names import quoted
from reportgen.spec.period_names import EPOCH
from reportgen.stats.arrays import BoolArray, IntArray

SECONDS_A_DAY = 86_400
FIRST_DAY, LAST_DAY = (date.min - EPOCH).days, (date.max - EPOCH).days

CLOCK = (
    r"(?i)^[ t_]?(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?::\d\d(?:[.,]\d+)?)?"
    r"(?:(?: |\xe2\x80\xaf)?(?P<half>[ap])\.?m\.?)? ?(?:z|utc|gmt)?"
    r"(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?: [a-z]{3,5}| ?[\[(].*[\])])?)?$"
)
ZONED = r"(?i)z$|utc|gmt|[+-]\d"
MIDNIGHT = r"(?i)^[ t_]?(0?0:00(:00([.,]0+)?)?([^:.,\d]|$)|12:00(:00([.,]0+)?)?[^:\d]{0,3}a\.?m)"


def local_seconds(utc_seconds: IntArray, zone: str) -> IntArray:
    """What clocks in the zone showed, as seconds since they showed the start of 1970."""
    if zone == "UTC":
        return utc_seconds
    # A time beyond the calendar's years stays beyond them, and Arrow is spared it.
    moments = from_numpy(
        np.clip(utc_seconds, (FIRST_DAY - 2) * SECONDS_A_DAY, (LAST_DAY + 2) * SECONDS_A_DAY)
    )
    try:
        return to_numpy(pc.local_timestamp(moments.view(pa.timestamp("s", zone))).view(pa.int64()))
    except pa.ArrowInvalid:
        mend = "Install the system's package tzdata, or save the times in another zone."
        raise InputError(Problem(f"this machine does not know the time zone {quoted(zone)}", mend)) from None


def without_joiner(text: str) -> str:
    """A date, or its pattern, without what parts it from the clock. The T of `Tue` or `OCT` stays."""
    return re.sub(r"(?<![A-Z]{2})T$", "", text.strip(" ,_")).rstrip()


def split_at_clock(texts: pa.Array) -> tuple[pa.Array, pa.Array]:
    """The bytes before the hour, which is taken to be the two before the first colon, and the rest."""
    edges, content = text_bytes(texts)
    colons = to_numpy(pc.find_substring(texts, ":"))
    halves = np.repeat(edges, 2)[:-1]
    halves[1::2] = np.where(colons < 0, edges[1:], edges[:-1] + np.maximum(colons - 2, 0))
    both = pa.Array.from_buffers(
        pa.large_binary(), 2 * len(texts), [None, pa.py_buffer(halves), pa.py_buffer(content)]
    )
    dates = np.arange(0, len(both), 2)
    return both.take(from_numpy(dates)), both.take(from_numpy(dates + 1))


def seconds_from_utc_midnight(clocks: pa.Array) -> IntArray:
    """For each time with a zone, how long it is after its own date's midnight in UTC, to the minute."""
    encoded = clocks.dictionary_encode()
    parts = pc.extract_regex(encoded.dictionary, CLOCK)

    def number(name: str) -> IntArray:
        return to_numpy(pc.ascii_lpad(parts.field(name).cast(pa.string()), 1, "0").cast(pa.int64()))

    def holds(name: str, pattern: str) -> BoolArray:
        return matching(parts.field(name), pattern)

    hour = np.where(holds("half", "."), number("hour") % 12 + 12 * holds("half", "[pP]"), number("hour"))
    offset = np.where(holds("sign", "-"), -1, 1) * (60 * number("hours") + number("minutes"))
    return (60 * (60 * hour + number("minute") - offset))[to_numpy(encoded.indices)]
