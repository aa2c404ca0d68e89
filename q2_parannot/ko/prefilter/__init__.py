"""The compiled prefilter: which proteins might match a profile, and about how well."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pyhmmer.easel import Alphabet, DigitalSequence
from pyhmmer.plan7 import HMM, Background, OptimizedProfile

from . import _kernel

UNITS_PER_BIT = 3
CODES = 32
VECTOR_PATHS = _kernel.vector_paths()

_AMINO_ACIDS = 20
_BACKGROUND = np.array(Background(Alphabet.amino()).residue_frequencies, np.float64)
_PADDING = 31
_SCORE_LIMIT = 30  # units either way, so that four scores span fewer than 256
_HIGHEST_WORD_CUTOFF = 10 * UNITS_PER_BIT
_WORD_HIT_RATE = 0.025  # per node, for residues that the profile itself emits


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


def node_scores(hmm: HMM) -> np.ndarray:
    """A profile's match log-odds as the kernel reads them: a row of CODES bytes per node."""
    odds = _emissions(hmm) / _BACKGROUND
    units = np.rint(UNITS_PER_BIT * np.log2(np.maximum(odds, 1e-9)))
    scores = np.zeros((hmm.M, CODES), np.int8)  # other letters score 0, which errs high
    scores[:, :_AMINO_ACIDS] = units.clip(-_SCORE_LIMIT, _SCORE_LIMIT)
    scores[:, _PADDING] = -128
    return scores


def word_cutoff(hmm: HMM, scores: np.ndarray) -> int:
    """The highest cutoff that enough words of a true family member would still reach."""
    if hmm.M < 5:
        return 0
    chances = np.zeros((hmm.M, 256))
    bins = scores[:, :_AMINO_ACIDS] + _SCORE_LIMIT
    np.add.at(chances, (np.arange(hmm.M)[:, None], bins), _emissions(hmm))
    # A word's score is the sum of four nodes', so its distribution is their convolution.
    node = np.fft.rfft(chances)
    word = np.fft.irfft((node[:-4] * node[1:-3] * node[3:-1] * node[4:]).mean(axis=0))
    reaching = word[::-1].cumsum()[::-1]
    highest = int(np.count_nonzero(reaching >= _WORD_HIT_RATE)) - 1 - 4 * _SCORE_LIMIT
    return min(highest, _HIGHEST_WORD_CUTOFF)


def composition_bias(profile: OptimizedProfile, protein: DigitalSequence) -> float:
    """The bits that HMMER takes off this pair's Forward score before filtering on it."""
    odds = np.asarray(profile.compositions)[:_AMINO_ACIDS] / _BACKGROUND
    return _kernel.composition_bias(bytes(protein.sequence), odds.tobytes(), profile.M)


def _emissions(hmm: HMM) -> np.ndarray:
    return np.asarray(hmm.match_emissions)[1:]
