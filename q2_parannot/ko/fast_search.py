"""Choosing the pairs that can change a call or a top hit. See docs/ko-search.md.

Each choice rests on one protein and the database alone, so chunking cannot affect it.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from ..threads import threaded_map
from .prefilter import UNITS_PER_BIT, Cutoffs, WordIndex
from .rules import Coverage
from .scoring import Request, Scorer

PAIR = np.dtype([("protein", "i4"), ("profile", "i4"), ("estimate", "f4")])

# A protein's pairs are scored best estimate first, in rounds that end at these ranks.
ROUND_ENDS = (1, 3, np.inf)


def search_fast(
    scorer: Scorer, proteins: Sequence[bytes], coverage: Coverage, progress: Callable[[float], object]
) -> np.ndarray:
    thresholds = scorer.kos["threshold"].fill_null(np.inf).to_numpy()
    call_at = np.minimum(thresholds, thresholds * coverage.threshold_scale)
    lowest_need = np.minimum(call_at, coverage.min_score)
    word_cutoffs = scorer.database.profiles["word_cutoff"].to_pylist()
    cutoffs = list(map(_cutoffs, word_cutoffs, lowest_need))
    step_share = 1 / (len(ROUND_ENDS) + 1)

    pairs = _candidates(scorer, proteins, cutoffs, lowest_need, lambda: progress(step_share / len(cutoffs)))
    ranks = np.arange(len(pairs)) - np.searchsorted(pairs["protein"], pairs["protein"])
    rounds = np.searchsorted(ROUND_ENDS, ranks, side="right")

    leaders = _Leaders(scorer, len(proteins), coverage.min_score)
    requests: defaultdict[int, list[Request]] = defaultdict(list)
    for profile, cutoff in enumerate(cutoffs):
        if cutoff is None:
            requests[profile].append((None, _forward_floor(lowest_need[profile])))
    found = []
    for round_ in range(len(ROUND_ENDS)):
        due = pairs[rounds == round_]
        needs = np.minimum(call_at[due["profile"]], leaders.score_to_rival(due))
        hopeful = due["estimate"] >= _estimate_floor(needs)
        for (protein, profile, _), need in zip(due[hopeful].tolist(), needs[hopeful].tolist(), strict=True):
            requests[profile].append((protein, _forward_floor(need)))
        found.append(scorer.score(requests, lambda: None))
        leaders.update(found[-1])
        requests.clear()
        progress(step_share)
    return np.concatenate(found)


def _estimate_floor(need: np.ndarray) -> np.ndarray:
    """The lowest estimate from which a pair might still reach the score that it needs."""
    return 0.75 * need - 25


def _forward_floor(need: float) -> float:
    """The same for HMMER's Forward score, which the final score sometimes exceeds."""
    return 0.95 * need - 15


def _cutoffs(word_cutoff: int, need: float) -> Cutoffs | None:
    """How hard to look for matches of `need` bits; None if words cannot find them."""
    if need < 30 or word_cutoff < 3 * UNITS_PER_BIT:
        return None
    word_bits, window_bits = (6.67, 14) if need < 50 else (7.67, 16) if need < 80 else (10, 18)
    return Cutoffs(min(word_cutoff, round(word_bits * UNITS_PER_BIT)), window_bits * UNITS_PER_BIT)


def _candidates(
    scorer: Scorer,
    proteins: Sequence[bytes],
    cutoffs: list[Cutoffs | None],
    lowest_need: np.ndarray,
    on_profile: Callable[[], object],
) -> np.ndarray:
    """The prefilter's pairs, by protein and then best estimate first."""
    index = WordIndex(proteins)
    scores = scorer.database.node_scores()
    floors = _estimate_floor(lowest_need)

    def scan(profile: int) -> np.ndarray:
        if (cutoff := cutoffs[profile]) is None:
            return np.empty(0, PAIR)
        numbers, estimates = index.candidates(scores[profile], cutoff)
        pairs = np.empty(len(numbers), PAIR)
        pairs["protein"], pairs["profile"], pairs["estimate"] = numbers, profile, estimates
        return pairs[estimates >= floors[profile]]

    found = []
    for pairs in threaded_map(scan, range(len(cutoffs)), scorer.threads):
        found.append(pairs)
        on_profile()
    pairs = np.concatenate(found)
    return pairs[np.lexsort((pairs["profile"], -pairs["estimate"], pairs["protein"]))]


class _Leaders:
    """Each protein's best hit so far among those that could be its top hit."""

    def __init__(self, scorer: Scorer, protein_count: int, min_score: float) -> None:
        self._tau, self._slope = scorer.tau, scorer.slope
        self._min_score = min_score
        self._score = np.full(protein_count, -np.inf)
        self._surprise = np.full(protein_count, -np.inf)  # -ln(P), which does not underflow

    def update(self, hits: np.ndarray) -> None:
        hits = hits[hits["score"] >= self._min_score]
        surprise = self._slope[hits["profile"]] * (hits["score"] - self._tau[hits["profile"]])
        np.maximum.at(self._surprise, hits["protein"], surprise)
        leading = hits[surprise == self._surprise[hits["protein"]]]
        np.maximum.at(self._score, leading["protein"], leading["score"])

    def score_to_rival(self, pairs: np.ndarray) -> np.ndarray:
        """Below this, a pair trails the leader in both E-value and score, rounded or not."""
        protein, profile = pairs["protein"], pairs["profile"]
        same_evalue = self._tau[profile] + self._surprise[protein] / self._slope[profile]
        return np.maximum(self._min_score, np.minimum(same_evalue, self._score[protein]) - 0.5)
