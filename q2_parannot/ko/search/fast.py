"""Choosing the pairs that can change a call or a top hit. See docs/ko-search.md.

Each choice rests on one protein and the database alone, so chunking cannot affect it.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from q2_parannot.ko.rules import SearchDepth

from .prefilter.cutoffs import cutoffs_by_profile
from .prefilter.pairs import Prefilter, Profile
from .scoring import EVERY_PROTEIN, Request, Scorer


def search_fast(scorer: Scorer, proteins: Sequence[bytes], depth: SearchDepth) -> np.ndarray:
    """Score the pairs that could be a call or a top hit within `depth`, and return SCORED rows.

    Each protein's likeliest hit is scored first, as it raises the bar for all its others.
    """
    thresholds = scorer.kos["threshold"].fill_null(np.inf).to_numpy()
    call_at = np.minimum(thresholds, thresholds * depth.threshold_scale)
    cutoffs = cutoffs_by_profile(scorer.database.profiles, call_at, depth.min_score)
    scores = scorer.database.node_scores()
    profiles = {n: Profile(scores[n], own, scorer.by_domain[n]) for n, own in cutoffs.items()}
    prefilter = Prefilter(proteins, profiles, scorer.threads)
    leaders = _Leaders(scorer, len(proteins), depth.min_score)

    def needs(pairs: np.ndarray) -> np.ndarray:
        """Work out the bits that each pair needs, to be a call or to rival the top hit."""
        return np.minimum(call_at[pairs["profile"]], leaders.score_to_rival(pairs))

    def look_again(pairs: np.ndarray) -> np.ndarray:
        pairs = pairs[_worth_a_second_look(pairs, needs(pairs))]
        return prefilter.second_look(pairs, _lowest_chain(needs(pairs)))

    def score_best(pairs: np.ndarray, count: float) -> np.ndarray:
        """Score the best `count` of each protein's hopeful pairs, and return the other ones."""
        pairs = pairs[_may_reach(pairs, needs(pairs))]
        pairs = pairs[np.lexsort((pairs["profile"], -pairs["estimate"], pairs["protein"]))]
        due = np.arange(len(pairs)) - np.searchsorted(pairs["protein"], pairs["protein"]) < count
        leaders.add(scorer.score(_requests(pairs[due], needs(pairs[due]), scorer.by_domain)))
        return pairs[~due]

    unseeded = (number for number in range(len(scores)) if number not in profiles)
    leaders.add(scorer.score(dict.fromkeys(unseeded, (EVERY_PROTEIN,))))
    seeded = prefilter.first_look()
    strong = _near_their_best(seeded, len(proteins))
    waiting = score_best(look_again(seeded[strong]), 1)
    waiting = np.concatenate([waiting, look_again(seeded[~strong])])
    for count in (1, 2, np.inf):
        waiting = score_best(waiting, count)
    return np.concatenate(leaders.hits)


def _near_their_best(pairs: np.ndarray, protein_count: int) -> np.ndarray:
    """Mark the pairs whose estimate is near the best of their protein's."""
    best = np.zeros(protein_count, np.float32)
    np.maximum.at(best, pairs["protein"], pairs["estimate"])
    return pairs["estimate"] >= 0.7 * best[pairs["protein"]]


def _worth_a_second_look(pairs: np.ndarray, need: np.ndarray) -> np.ndarray:
    """Mark the pairs whose seeds are good enough for the `need`, in bits.

    Seeds can show under a tenth of a score, but most pairs are noise of under 15 bits.
    """
    return pairs["estimate"] >= np.minimum(0.08 * (need - 70), 15)


def _lowest_chain(need: np.ndarray) -> np.ndarray:
    """Work out the bits that a pair's whole chain must score, given the bits that it needs."""
    return np.maximum(0.5 * need - 15, 0.3 * need)


def _may_reach(pairs: np.ndarray, need: np.ndarray) -> np.ndarray:
    """Mark the pairs whose estimate is close enough to the `need` for HMMER to score them.

    The estimate of one plain domain is the more exact, so its margin is smaller.
    """
    floor = np.where(pairs["is_single"], 0.88 * need - 18, 0.8 * need - 22)
    return pairs["estimate"] >= np.maximum(floor, 0.4 * need)


def _requests(
    pairs: np.ndarray, needs: np.ndarray, by_domain: np.ndarray
) -> dict[int, list[Request]]:
    requests = defaultdict(list)
    for pair, need in zip(pairs.tolist(), needs.tolist(), strict=True):
        protein, profile, estimate, is_single = pair
        requests[profile].append(_request(protein, estimate, need, is_single, by_domain[profile]))
    return requests


def _request(
    protein: int, estimate: float, need: float, is_single: bool, by_domain: bool
) -> Request:
    """Ask for a pair's score, unless its Forward score shows that it will fall short."""
    if is_single:
        return Request(protein, need - 4)
    if by_domain:
        # The extra check pays only where scoring is costly and likely to be in vain.
        return Request(protein, need - 4, check_one_domain=need > 300 and estimate < 1.1 * need)
    # A full score can exceed Forward, as overlapping domains count twice. In repeats it can do
    # so by far, and then the estimate is the better guide.
    return Request(protein, 0.95 * need - 15 if estimate < need else 0)


class _Leaders:
    """The hits so far, and each protein's best among those that could be its top hit."""

    def __init__(self, scorer: Scorer, protein_count: int, min_score: float) -> None:
        self.hits: list[np.ndarray] = []
        self._tau, self._slope = scorer.tau, scorer.slope
        self._min_score = min_score
        self._score = np.full(protein_count, -np.inf)
        self._surprise = np.full(protein_count, -np.inf)  # -ln(P), which does not underflow

    def add(self, hits: np.ndarray) -> None:
        self.hits.append(hits)
        hits = hits[hits["score"] >= self._min_score]
        surprise = self._slope[hits["profile"]] * (hits["score"] - self._tau[hits["profile"]])
        np.maximum.at(self._surprise, hits["protein"], surprise)
        leading = hits[surprise == self._surprise[hits["protein"]]]
        np.maximum.at(self._score, leading["protein"], leading["score"])

    def score_to_rival(self, pairs: np.ndarray) -> np.ndarray:
        """Work out the bits that each pair needs to rival its protein's best hit so far.

        Below this, a pair trails the leader in both E-value and score, rounded or not.
        """
        protein, profile = pairs["protein"], pairs["profile"]
        same_evalue = self._tau[profile] + self._surprise[protein] / self._slope[profile]
        return np.maximum(self._min_score, np.minimum(same_evalue, self._score[protein]) - 0.5)
