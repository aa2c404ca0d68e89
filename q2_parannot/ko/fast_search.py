"""Choosing the pairs that can change a call or a top hit. See docs/ko-search.md.

Each choice rests on one protein and the database alone, so chunking cannot affect it.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..threads import threaded_map
from .prefilter.cutoffs import cutoffs_by_profile
from .prefilter.words import BATCH_NODES, Cutoffs, Profile, WordIndex
from .rules import Coverage
from .scoring import EVERY_PROTEIN, Request, Scorer

# A protein's pairs are scored best estimate first, in rounds that end at these ranks.
ROUND_ENDS = (1, 2, 4, np.inf)


def search_fast(scorer: Scorer, proteins: Sequence[bytes], coverage: Coverage) -> np.ndarray:
    thresholds = scorer.kos["threshold"].fill_null(np.inf).to_numpy()
    call_at = np.minimum(thresholds, thresholds * coverage.threshold_scale)
    lowest_need = np.minimum(call_at, coverage.min_score)
    cutoffs = cutoffs_by_profile(scorer.database.profiles, call_at, lowest_need)

    pairs = _candidates(scorer, proteins, cutoffs, lowest_need)
    ranks = np.arange(len(pairs)) - np.searchsorted(pairs["protein"], pairs["protein"])
    rounds = np.searchsorted(ROUND_ENDS, ranks, side="right")

    leaders = _Leaders(scorer, len(proteins), coverage.min_score)
    requests: defaultdict[int, list[Request]] = defaultdict(list)
    for profile in range(len(thresholds)):
        if profile not in cutoffs:
            requests[profile].append(EVERY_PROTEIN)
    found = []
    for round_ in range(len(ROUND_ENDS)):
        due = pairs[rounds == round_]
        needs = np.minimum(call_at[due["profile"]], leaders.score_to_rival(due))
        hopeful = _may_reach(due, needs)
        for pair, need in zip(due[hopeful].tolist(), needs[hopeful].tolist(), strict=True):
            protein, profile, estimate, is_single = pair
            by_domain = scorer.by_domain[profile]
            requests[profile].append(_request(protein, estimate, need, is_single, by_domain))
        found.append(scorer.score(requests))
        leaders.update(found[-1])
        requests.clear()
    return np.concatenate(found)


def _may_reach(pairs: np.ndarray, need: np.ndarray) -> np.ndarray:
    """The estimate of one plain domain is the more exact."""
    floor = np.where(pairs["is_single"], 0.88 * need - 18, 0.8 * need - 22)
    return pairs["estimate"] >= np.maximum(floor, 0.4 * need)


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


def _candidates(
    scorer: Scorer,
    proteins: Sequence[bytes],
    cutoffs: dict[int, Cutoffs],
    lowest_need: np.ndarray,
) -> np.ndarray:
    """The prefilter's pairs, by protein and then best estimate first."""
    index = WordIndex(proteins)
    scores = scorer.database.node_scores()

    def scan(numbers: np.ndarray) -> np.ndarray:
        pairs = index.candidates(
            [Profile(scores[n], cutoffs[n], scorer.by_domain[n]) for n in numbers]
        )
        pairs["profile"] = numbers[pairs["profile"]]
        return pairs[_may_reach(pairs, lowest_need[pairs["profile"]])]

    seeded = np.array(sorted(cutoffs), int)
    batch_of = scorer.database.profiles["nodes"].to_numpy()[seeded].cumsum() // BATCH_NODES
    batches = np.split(seeded, np.flatnonzero(np.diff(batch_of)) + 1)
    pairs = np.concatenate(list(threaded_map(scan, batches, scorer.threads)))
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
