"""A profile as the prefilter reads it, worked out once when the database is imported."""

from __future__ import annotations

from functools import cache

import numpy as np

from q2_parannot.lazy import easel, plan7

from . import _kernel
from ._kernel import AMINO_ACIDS, CODES, HIGHEST_WORD_CUTOFF, PADDING, UNITS_PER_BIT, WORD_EASING

# Where a node keeps each gap cost, and which of HMMER's transitions that is: MI, MD, II and DD.
_GAP_COSTS = [
    _kernel.OPEN_INSERT,
    _kernel.OPEN_DELETE,
    _kernel.EXTEND_INSERT,
    _kernel.EXTEND_DELETE,
]
_GAP_TRANSITIONS = [1, 2, 4, 6]
_SCORE_LIMIT = 30  # units either way, so that four scores span fewer than 256
_WORD_HIT_RATE = 0.025  # per node, for residues that the profile itself emits
_STRETCH_NODES, _STRETCH_HIT_RATE, _LOWEST_STRETCH_CUTOFF = 64, 0.008, 6 * UNITS_PER_BIT


@cache
def background() -> np.ndarray:
    """Return HMMER's background frequency of each amino acid."""
    return np.array(plan7.Background(easel.Alphabet.amino()).residue_frequencies, np.float64)


def prepare(hmm: plan7.HMM) -> tuple[np.ndarray, int]:
    """Convert a profile to a row of CODES bytes for each node, and find its word cutoff."""
    scores = np.zeros((hmm.M, CODES), np.int8)  # other letters score 0, which errs high
    units = np.rint(UNITS_PER_BIT * np.log2(np.maximum(_emissions(hmm) / background(), 1e-9)))
    scores[:, :AMINO_ACIDS] = units.clip(-_SCORE_LIMIT, _SCORE_LIMIT)
    chances = np.asarray(hmm.transition_probabilities)[1:, _GAP_TRANSITIONS]  # type: ignore[attr-defined]
    scores[:, _GAP_COSTS] = np.rint(-8 * np.log2(np.maximum(chances, 1e-9))).clip(0, 127)
    scores[:, PADDING] = -128
    if hmm.M < 5:
        return scores, 0

    # A poorly conserved domain may have no word at all that reaches its profile's cutoff.
    words = _word_spectra(hmm, scores)
    for stretch in np.array_split(np.arange(len(words)), max(1, len(words) // _STRETCH_NODES)):
        own = max(_LOWEST_STRETCH_CUTOFF, _cutoff(words[stretch], _STRETCH_HIT_RATE))
        scores[stretch, WORD_EASING] = HIGHEST_WORD_CUTOFF - own
    return scores, _cutoff(words, _WORD_HIT_RATE)


def _word_spectra(hmm: plan7.HMM, scores: np.ndarray) -> np.ndarray:
    """Compute, at each node, the Fourier transform of the scores of a family member's word."""
    chances = np.zeros((hmm.M, 256))
    bins = scores[:, :AMINO_ACIDS] + _SCORE_LIMIT
    np.add.at(chances, (np.arange(hmm.M)[:, None], bins), _emissions(hmm))
    # A word's score is the sum of four nodes', so its distribution is their convolution.
    node = np.fft.rfft(chances)
    return node[:-4] * node[1:-3] * node[3:-1] * node[4:]


def _cutoff(spectra: np.ndarray, hit_rate: float) -> int:
    """Find the highest score that a share `hit_rate` of these words reach."""
    reaching = np.fft.irfft(spectra.mean(axis=0))[::-1].cumsum()
    highest = int(np.count_nonzero(reaching >= hit_rate)) - 1 - 4 * _SCORE_LIMIT
    return min(highest, HIGHEST_WORD_CUTOFF)


def _emissions(hmm: plan7.HMM) -> np.ndarray:
    return np.asarray(hmm.match_emissions)[1:]  # type: ignore[attr-defined]  # pyhmmer's stub lacks it
