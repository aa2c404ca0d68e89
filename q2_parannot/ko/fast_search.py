"""Choosing the pairs that can change a call or a top hit. See docs/ko-search.md.

Each choice rests on one protein and the database alone, so chunking cannot affect it.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..threads import threaded_map
from .prefilter.scores import UNITS_PER_BIT
from .prefilter.words import Cutoffs, WordIndex
from .rules import Coverage
from .scoring import EVERY_PROTEIN, Request, Scorer

PAIR = np.dtype([("protein", "i4"), ("profile", "i4"), ("estimate", "f4")])

# A protein's pairs are scored best estimate first, in rounds that end at these ranks.
ROUND_ENDS = (1, 3, np.inf)


def search_fast(scorer: Scorer, proteins: Sequence[bytes], coverage: Coverage) -> np.ndarray:
    thresholds = scorer.kos["threshold"].fill_null(np.inf).to_numpy()
    call_at = np.minimum(thresholds, thresholds * coverage.threshold_scale)
    lowest_need = np.minimum(call_at, coverage.min_score)
    word_cutoffs = scorer.database.profiles["word_cutoff"].to_pylist()
    cutoffs = list(map(_cutoffs, word_cutoffs, lowest_need))

    pairs = _candidates(scorer, proteins, cutoffs, lowest_need)
    ranks = np.arange(len(pairs)) - np.searchsorted(pairs["protein"], pairs["protein"])
    rounds = np.searchsorted(ROUND_ENDS, ranks, side="right")

    leaders = _Leaders(scorer, len(proteins), coverage.min_score)
    requests: defaultdict[int, list[Request]] = defaultdict(list)
    for profile, cutoff in enumerate(cutoffs):
        if cutoff is None:
            requests[profile].append(EVERY_PROTEIN)
    found = []
    for round_ in range(len(ROUND_ENDS)):
        due = pairs[rounds == round_]
        needs = np.minimum(call_at[due["profile"]], leaders.score_to_rival(due))
        hopeful = due["estimate"] >= _estimate_floor(needs)
        for pair, need in zip(due[hopeful].tolist(), needs[hopeful].tolist(), strict=True):
            protein, profile, estimate = pair
            requests[profile].append(_request(protein, estimate, need, scorer.by_domain[profile]))
        found.append(scorer.score(requests))
        leaders.update(found[-1])
        requests.clear()
    return np.concatenate(found)


def _estimate_floor(need: np.ndarray) -> np.ndarray:
    """The lowest estimate from which a pair might still reach the score that it needs."""
    return 0.8 * need - 45


def _request(protein: int, estimate: float, need: float, by_domain: bool) -> Request:
    """Ask for a pair's score, unless its Forward score shows that it will fall short."""
    if not by_domain:
        # A full score can exceed Forward, as overlapping domains count twice.
        return Request(protein, 0.95 * need - 15)
    # The extra check pays only where scoring is costly and likely to be in vain.
    return Request(protein, need - 4, check_one_domain=need > 300 and estimate < 1.1 * need)


def _cutoffs(word_cutoff: int, need: float) -> Cutoffs | None:
    """How hard to look for matches of `need` bits; None if words cannot find them."""
    if need < 40 or word_cutoff < 3 * UNITS_PER_BIT:
        return None
    if need < 50:
        return Cutoffs(min(word_cutoff, 20), 14 * UNITS_PER_BIT)
    if need < 80:
        return Cutoffs(min(word_cutoff, 23), 16 * UNITS_PER_BIT)
    if need < 100:
        return Cutoffs(word_cutoff - 2, 17 * UNITS_PER_BIT)
    return Cutoffs(word_cutoff, 18 * UNITS_PER_BIT)


def _candidates(
    scorer: Scorer,
    proteins: Sequence[bytes],
    cutoffs: list[Cutoffs | None],
    lowest_need: np.ndarray,
) -> np.ndarray:
    """The prefilter's pairs, by protein and then best estimate first."""
    index = WordIndex(proteins)
    scores = scorer.database.node_scores()
    floors = _estimate_floor(lowest_need)

    def scan(profile: int) -> np.ndarray:
        if (cutoff := cutoffs[profile]) is None:
            return np.empty(0, PAIR)
        numbers, estimates = index.candidates(scores[profile], cutoff, scorer.by_domain[profile])
        pairs = np.empty(len(numbers), PAIR)
        pairs["protein"], pairs["profile"], pairs["estimate"] = numbers, profile, estimates
        return pairs[estimates >= floors[profile]]

    scans = threaded_map(scan, range(len(cutoffs)), scorer.threads)
    pairs = np.concatenate(list(scans))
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
