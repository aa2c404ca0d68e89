"""A profile as the prefilter reads it, worked out once when the database is imported."""

from __future__ import annotations

from functools import cache

import numpy as np

from ...lazy import easel, plan7

UNITS_PER_BIT = 3
CODES = 32

_AMINO_ACIDS = 20
_PADDING = 31
_GAP_COSTS = slice(21, 25)
_GAP_TRANSITIONS = [1, 2, 4, 6]  # HMMER's MI, MD, II and DD
_SCORE_LIMIT = 30  # units either way, so that four scores span fewer than 256
_HIGHEST_WORD_CUTOFF = 10 * UNITS_PER_BIT
_WORD_HIT_RATE = 0.025  # per node, for residues that the profile itself emits


@cache
def background() -> np.ndarray:
    return np.array(plan7.Background(easel.Alphabet.amino()).residue_frequencies, np.float64)


def node_scores(hmm: plan7.HMM) -> np.ndarray:
    """A profile's log-odds and gap costs as the kernel reads them: CODES bytes for each node."""
    odds = _emissions(hmm) / background()
    units = np.rint(UNITS_PER_BIT * np.log2(np.maximum(odds, 1e-9)))
    scores = np.zeros((hmm.M, CODES), np.int8)  # other letters score 0, which errs high
    scores[:, :_AMINO_ACIDS] = units.clip(-_SCORE_LIMIT, _SCORE_LIMIT)
    chances = np.asarray(hmm.transition_probabilities)[1:, _GAP_TRANSITIONS]  # type: ignore[attr-defined]
    scores[:, _GAP_COSTS] = np.rint(-8 * np.log2(np.maximum(chances, 1e-9))).clip(0, 127)
    scores[:, _PADDING] = -128
    return scores


def word_cutoff(hmm: plan7.HMM, scores: np.ndarray) -> int:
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


def _emissions(hmm: plan7.HMM) -> np.ndarray:
    return np.asarray(hmm.match_emissions)[1:]  # type: ignore[attr-defined]  # pyhmmer's stub lacks it
