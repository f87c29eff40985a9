"""Whether two columns of one name say the same."""

import numpy as np
import pyarrow as pa

from reportgen.read.arrow import to_numpy
from reportgen.stats.arrays import BoolArray


def rows_that_differ(own: pa.Array, other: pa.Array) -> BoolArray:
    """Numbers may differ by float32's rounding. Anything else matches as classes do."""
    import pyarrow.compute as pc

    from reportgen.read.values.identifiers import to_identifiers

    if pa.types.is_floating(own.type) and pa.types.is_floating(other.type):
        return ~np.isclose(to_numpy(own, np.nan), to_numpy(other, np.nan), rtol=1e-7, atol=0, equal_nan=True)
    (own, own_is_missing), (other, other_is_missing) = to_identifiers(own), to_identifiers(other)
    return to_numpy(pc.not_equal(own, other), True) & ~(own_is_missing & other_is_missing)
