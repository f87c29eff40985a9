"""R's write.table starts each row with a name for which the header has no cell."""

import itertools
import re
from collections.abc import Sequence

from reportgen.read.header import Selection
from reportgen.read.partitions import Request
from reportgen.read.values.numbers import NO_NUMBER
from reportgen.spec.names import value_key

# However it was typed: digits, and no letter but an exponent's.
_NUMBER = re.compile(r"(?=.*\d)[^a-df-z]+|[+-]?inf(inity)?")


def has_row_names(
    sample: list[list[str]], body: str, separator: str, selection: Selection, request: Request
) -> bool:
    """Whether each row's extra cell is R's row name, and not a cell that is split or has no heading."""
    columns = list(zip(*sample, strict=True))
    if not "".join(columns[-1]).strip() or len(set(columns[0])) < len(sample):
        return False
    if separator == "," and not body.startswith('"') and _has_decimal_commas(columns[1:]):
        return False
    if not _fits(columns[1:], selection, request):
        return False
    # Before there is a spec nothing can be ruled out. The build that follows will judge.
    if not request.categories and not request.numbers:
        return True
    # By default R numbers the rows, and quotes those numbers though it quotes no others.
    is_numbered_by_r = re.match(r'"\d+"', body) and re.search(f"{re.escape(separator)}[-\\d]", body)
    return bool(is_numbered_by_r) or not _fits(columns, selection, request, rival=columns[1:])


def _has_decimal_commas(columns: Sequence[Sequence[str]]) -> bool:
    return any(
        all(re.fullmatch(r"-?\d+,\d+%?", f"{a},{b}") for a, b in zip(whole, fraction, strict=True))
        and not set(fraction) <= {"0", "1"}
        for whole, fraction in itertools.pairwise(columns)
    )


def _fits(
    columns: Sequence[Sequence[str]],
    selection: Selection,
    request: Request,
    rival: Sequence[Sequence[str]] = (),
) -> bool:
    """Whether these could be the header's columns, in order. With a `rival` reading, classes count too."""
    for place, name in selection.used.items():
        values = set(map(value_key, columns[place]))
        if name in request.numbers and not any(_NUMBER.fullmatch(v) or v in NO_NUMBER for v in values):
            return False
        if rival and name in request.categories:
            # The first column differs in every row, as a row name does and no class or slice would.
            lacks_classes = not values & request.classes and request.classes & set(
                map(value_key, rival[place])
            )
            if place == 0 or lacks_classes or len(values) > max(len(columns[place]) // 2, 10):
                return False
        if rival and name in request.numbers and place == 0 and all(map(str.isdigit, values)):
            return False
    return True
