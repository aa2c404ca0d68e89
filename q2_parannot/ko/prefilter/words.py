"""Finding the proteins that might match a profile, and about how well."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from . import _kernel
from .scores import UNITS_PER_BIT

VECTOR_PATHS = _kernel.vector_paths()


class Cutoffs(NamedTuple):
    """What a word, and the window around it, must score to seed a match; in units."""

    word: int
    window: int


class WordIndex:
    """A block of proteins, ready to meet one profile after another from any thread."""

    def __init__(self, proteins: Sequence[bytes], vector_path: str = VECTOR_PATHS[0]) -> None:
        lengths = np.array([len(protein) for protein in proteins], np.uint32)
        self._index = _kernel.build_index(b"".join(proteins), lengths.tobytes())
        self._vector_path = vector_path

    def candidates(
        self, scores: np.ndarray, cutoffs: Cutoffs, one_domain: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of the proteins that might match, and their estimated scores in bits."""
        found = _kernel.find_candidates(
            self._index, scores.tobytes(), *cutoffs, one_domain, self._vector_path
        )
        proteins, estimates = np.frombuffer(found, np.int32).reshape(-1, 2).T
        return proteins, estimates / UNITS_PER_BIT
