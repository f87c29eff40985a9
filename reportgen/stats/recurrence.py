"""Whether two samples have more rows in common than chance explains, however coarse their scores.

There are two signs of it. Rows that were copied recur between the samples more than within them. Rows that
were duplicated before the split do not, but where their scores recur, their labels agree too well.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.stats.arrays import FloatArray, HashArray, IntArray

NEEDED_Z = 3
MOST_DISAGREEMENT = 1 / 5
"""Of what chance gives. Rows with the same few inputs agree somewhat better than their scores imply."""
TELLING_VARIETY = 6
"""Two samples with fewer kinds of row, such as a rule's four outcomes, can have the same counts by chance."""
LABEL_BITS = np.uint64(16)


@dataclass(frozen=True)
class Frequencies:
    """Distinct keys, ascending, and how many rows have each."""

    keys: HashArray
    rows: FloatArray

    @classmethod
    def of(cls, keys: HashArray, rows: FloatArray | None = None) -> Self:
        if rows is None:
            kinds, counts = np.unique(keys, return_counts=True)
            return cls(kinds, counts.astype(float))
        kinds, places = np.unique(keys, return_inverse=True)
        return cls(kinds, np.bincount(places, rows, len(kinds)).astype(float))

    def __add__(self, other: Self) -> Self:
        return self.of(np.append(self.keys, other.keys), np.append(self.rows, other.rows))

    def at(self, keys: HashArray) -> FloatArray:
        """How many rows have each of these keys."""
        if not len(self.keys):
            return np.zeros(len(keys))
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self.rows[places], 0)


def are_the_same(one: Frequencies, other: Frequencies) -> bool:
    """Whether each kind of row occurs equally often in both, over enough kinds to rule out chance."""
    is_equal = np.array_equal(one.keys, other.keys) and np.array_equal(one.rows, other.rows)
    return is_equal and len(one.keys) >= TELLING_VARIETY


def recur_between(one: Frequencies, other: Frequencies) -> bool:
    """Whether equal rows lie in different samples more often than in the same one.

    Each kind of row gives its term of the unbiased maximum mean discrepancy (Gretton et al. 2012), whose
    mean is not negative for any two independent samples, alike or not.
    """
    both = one + other
    keys, total = both.keys[both.rows > 1], both.rows[both.rows > 1]
    if not (len(keys) and len(one.keys) and len(other.keys)):
        return False
    here, odds = one.at(keys), one.rows.sum() / other.rows.sum()
    there = total - here
    within, between = here * (here - 1) / odds + there * (there - 1) * odds, 2 * here * there
    terms = (within - between) / np.sqrt(2 * total * (total - 1))
    # One common score whose share differs between the samples must not hide all the others.
    terms = np.minimum(terms, 4 * (odds + 2 + 1 / odds))
    return bool(terms.sum() < -NEEDED_Z * math.sqrt(len(terms)))


def score_keys(scores: FloatArray) -> HashArray:
    """Keys in the order of the scores, to which a label's code can be added."""
    # Adding zero makes -0 and 0 the same.
    bits = (scores.astype(np.float32) + np.float32(0)).view(np.int32).astype(np.int64)
    return (np.where(bits < 0, ~bits, bits + (1 << 31)) & 0xFFFFFFFF).astype(np.uint64) << LABEL_BITS


def labels_agree_too_well(one: Frequencies, other: Frequencies) -> bool:
    """Whether rows with a score of the other sample have its label far more often than their neighbours do.

    Keys are `score_keys` plus labels. Each score counts once, against the next score of the first sample.
    """
    scores = Frequencies.of(one.keys >> LABEL_BITS, one.rows)
    labels_of_score = Frequencies.of(other.keys >> LABEL_BITS)
    theirs = other.keys >> LABEL_BITS
    is_telling = (labels_of_score.at(theirs) == 1) & (scores.at(theirs) > 0)
    if len(scores.keys) < 2 or not is_telling.any():
        return False
    labels = other.keys[is_telling] - (theirs[is_telling] << LABEL_BITS)
    places = np.searchsorted(scores.keys, theirs[is_telling])

    def disagreement(places: IntArray) -> FloatArray:
        return 1 - one.at((scores.keys[places] << LABEL_BITS) + labels) / scores.rows[places]

    own = disagreement(places)
    last = len(scores.keys) - 1
    below, above = np.abs(places - 1), last - np.abs(last - places - 1)
    beside = (disagreement(below) + disagreement(above)) / 2
    excess = beside - own
    is_established = excess.sum() > NEEDED_Z * math.sqrt(np.square(excess).sum())
    return bool(is_established and own.sum() <= MOST_DISAGREEMENT * beside.sum())
