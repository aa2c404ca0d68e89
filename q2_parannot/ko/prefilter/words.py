"""Finding the proteins that might match a profile, and about how well."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from . import _kernel
from .scores import UNITS_PER_BIT

VECTOR_PATHS = _kernel.vector_paths()
# `estimate` is of the Forward score, in bits; `is_single` says that HMMER will see one domain.
PAIR = np.dtype([("protein", "i4"), ("profile", "i4"), ("estimate", "f4"), ("is_single", "?")])
BATCH_NODES = 50_000


class Cutoffs(NamedTuple):
    """What a word and its window must score to be a seed, and a chain to be aligned; in units."""

    word: int
    window: int
    chain: int = 0


class Profile(NamedTuple):
    scores: np.ndarray
    cutoffs: Cutoffs
    one_domain: bool  # judged on its best domain, not on the sum of all


class WordIndex:
    """A block of proteins, ready to meet profiles from any thread."""

    def __init__(self, proteins: Sequence[bytes], vector_path: str = VECTOR_PATHS[0]) -> None:
        lengths = np.array([len(protein) for protein in proteins], np.uint32)
        self._index = _kernel.build_index(b"".join(proteins), lengths.tobytes())
        self._vector_path = vector_path

    def candidates(self, profiles: Sequence[Profile]) -> np.ndarray:
        """The pairs that might match, by profile and then protein. About BATCH_NODES at a time
        is quickest."""
        nodes = b"".join(profile.scores.data for profile in profiles)
        settings = np.array([(len(p.scores), *p.cutoffs, p.one_domain) for p in profiles], np.int32)
        found = _kernel.find_candidates(self._index, nodes, settings.tobytes(), self._vector_path)
        pairs = np.frombuffer(found, [(name, "i4") for name in PAIR.names or ()]).astype(PAIR)
        pairs["estimate"] /= UNITS_PER_BIT
        return pairs
