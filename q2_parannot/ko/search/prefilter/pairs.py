"""Finding the pairs of protein and profile that might match, and about how well."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from q2_parannot.running.threads import threaded_map

from . import _kernel
from ._kernel import UNITS_PER_BIT
from .cutoffs import Cutoffs

VECTOR_PATHS = _kernel.vector_paths()
# `estimate` is of the Forward score, in bits; `is_single` says that HMMER will see one domain.
PAIR = np.dtype([("protein", "i4"), ("profile", "i4"), ("estimate", "f4"), ("is_single", "?")])
_BATCH_NODES = 100_000


class Profile(NamedTuple):
    scores: np.ndarray
    cutoffs: Cutoffs
    one_domain: bool  # judged on its best domain, not on the sum of all


class Prefilter:
    """A block of proteins, and numbered profiles. Pairs come by profile and then protein."""

    def __init__(
        self, proteins: Sequence[bytes], profiles: Mapping[int, Profile], threads: int = 1
    ) -> None:
        lengths = np.array([len(protein) for protein in proteins], np.uint32)
        self._index = _kernel.build_index(b"".join(proteins), lengths.tobytes())
        self._profiles, self._threads = profiles, threads

    def first_look(self) -> np.ndarray:
        """Find the pairs with good seeds, as PAIR rows.

        Their estimates are from those seeds alone, and can be far too low.
        """

        def look(numbers: np.ndarray) -> np.ndarray:
            found = _kernel.first_look(self._job(numbers))
            proteins, places, chains = np.frombuffer(found, np.int32).reshape(-1, 3).T
            return _pairs(proteins, numbers[places], chains, False)

        return self._in_batches(look, self._profiles)

    def second_look(self, pairs: np.ndarray, lowest_chains: np.ndarray) -> np.ndarray:
        """Keep the pairs whose whole chains reach `lowest_chains` bits, with good estimates."""
        order = np.lexsort((pairs["protein"], pairs["profile"]))
        proteins, profiles = pairs["protein"][order], pairs["profile"][order]
        chains = (UNITS_PER_BIT * lowest_chains[order]).astype(np.int32)

        def look(numbers: np.ndarray) -> np.ndarray:
            own = slice(*np.searchsorted(profiles, [numbers[0], numbers[-1] + 1]))
            asked = [proteins[own], np.searchsorted(numbers, profiles[own]), chains[own]]
            found = _kernel.second_look(np.array(asked, np.int32).T.tobytes(), self._job(numbers))
            estimates, single = np.frombuffer(found, np.int32).reshape(-1, 2).T
            return _pairs(proteins[own], profiles[own], estimates, single)[estimates > 0]

        return self._in_batches(look, np.unique(profiles).tolist())

    def _in_batches(
        self, look: Callable[[np.ndarray], np.ndarray], profiles: Iterable[int]
    ) -> np.ndarray:
        """Call `look` on batches of profile numbers, on threads, and join the pairs in order."""
        numbers = np.array(sorted(profiles), np.int32)
        batch_of = np.cumsum([len(self._profiles[n].scores) for n in numbers]) // _BATCH_NODES
        batches = filter(len, np.split(numbers, np.flatnonzero(np.diff(batch_of)) + 1))
        return np.concatenate([np.empty(0, PAIR), *threaded_map(look, batches, self._threads)])

    def _job(self, numbers: np.ndarray) -> tuple[object, str, bytes, bytes]:
        """Pack the proteins' index and these profiles as the kernel takes them."""
        profiles = [self._profiles[number] for number in numbers.tolist()]
        nodes = b"".join(profile.scores.data for profile in profiles)
        settings = np.array([(len(p.scores), *p.cutoffs, p.one_domain) for p in profiles], np.int32)
        return self._index, VECTOR_PATHS[0], nodes, settings.tobytes()


def _pairs(
    proteins: np.ndarray, profiles: np.ndarray, units: np.ndarray, is_single: np.ndarray | bool
) -> np.ndarray:
    pairs = np.empty(len(proteins), PAIR)
    pairs["protein"], pairs["profile"] = proteins, profiles
    pairs["estimate"], pairs["is_single"] = units / UNITS_PER_BIT, is_single
    return pairs
