"""How hard to look for each profile's matches. The weaker a match that matters, the harder."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ._kernel import UNITS_PER_BIT

_WEAKEST_SEEDED = 30  # bits
_THIN_BITS_PER_NODE = 0.1


class Cutoffs(NamedTuple):
    """What a word and its window must score to be a seed, in the kernel's units."""

    word: int
    window: int


def cutoffs_by_profile(
    profiles: pa.Table, call_at: np.ndarray, min_score: float
) -> dict[int, Cutoffs]:
    """Choose the seed cutoffs of the profiles whose matches words can find, by profile number.

    The other profiles are left out. `call_at` has the bits at which each profile makes a call, and
    `min_score` those that a top hit needs.
    """
    # A call spread thinly over a long profile has as few good words as a much weaker one.
    thin_below = _THIN_BITS_PER_NODE * profiles["nodes"].to_numpy()
    thinned = np.where(call_at < thin_below, np.maximum(_WEAKEST_SEEDED, call_at / 2), np.inf)
    thinned[call_at < np.minimum(40, thin_below / 2)] = 0  # it may have none
    seed_needs = np.minimum(call_at, thinned).clip(max=min_score).tolist()
    return {
        number: Cutoffs(*_for_seeds(word, seed_needs[number]))
        for number, word in enumerate(profiles["word_cutoff"].to_pylist())
        if seed_needs[number] >= _WEAKEST_SEEDED and word >= 3 * UNITS_PER_BIT
    }


def _for_seeds(word: int, need: float) -> tuple[int, int]:
    """Choose word and window cutoffs for matches of `need` bits, from a profile's own `word`."""
    if need < 40:
        return min(word, 18), 13 * UNITS_PER_BIT
    if need < 50:
        return min(word, 20), 14 * UNITS_PER_BIT
    if need < 80:
        return min(word, 23), 16 * UNITS_PER_BIT
    if need < 100:
        return word - 2, 17 * UNITS_PER_BIT
    return word, 18 * UNITS_PER_BIT
