"""HMMER's own verdict on pairs of protein and profile."""

from __future__ import annotations

import gc
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pyarrow.compute as pc

from q2_parannot.ko.kofam.database import KofamDatabase
from q2_parannot.lazy import easel, plan7
from q2_parannot.running.threads import threaded_map

# `protein` counts within the block, and `profile` within the database. `exact` is the unrounded
# score, which is within `error` of HMMER's.
SCORED = np.dtype(
    [
        *[("protein", "i4"), ("profile", "i4")],
        *[("score", "f8"), ("evalue", "f8"), ("exact", "f4"), ("error", "f4")],
    ]
)
_MOST_CELLS_KEPT = 4_000_000  # about 100 MB


def printed(scores: np.ndarray, tau: np.ndarray, slope: np.ndarray, count: int) -> np.ndarray:
    """Round scores as HMMER prints them, each beside its E-value among `count` proteins."""
    bits = scores.astype(np.float32).astype(float)
    # HMMER's formula, to the last bit.
    evalues = (math.exp(log_p) * count for log_p in (-slope * (bits - tau).clip(0)).tolist())
    return np.array(list(map(_rounded, bits.tolist(), evalues))).reshape(-1, 2)


def prints_alike(
    scores: np.ndarray, errors: np.ndarray, tau: np.ndarray, slope: np.ndarray, count: int
) -> np.ndarray:
    """Mark the scores whose printed digits, and their E-values', no such error could change."""
    low, high = (printed(scores + sign * errors, tau, slope, count) for sign in (-1, 1))
    return np.all(low == high, axis=1)


def _rounded(score: float, evalue: float) -> tuple[float, float]:
    return float(f"{score:.1f}"), float(f"{evalue:.2g}")


class Scorer:
    """Scores a block of proteins as `hmmsearch -T 0` would, with KofamScan's rounding."""

    def __init__(
        self, database: KofamDatabase, proteins: Sequence[bytes], record_count: int, threads: int
    ) -> None:
        self.database, self.proteins = database, proteins
        self.record_count, self.threads = record_count, threads
        self.kos = database.kos.take(pc.index_in(database.profiles["KO"], database.kos["KO"]))
        self.thresholds = self.kos["threshold"].to_numpy()  # NaN for none
        self.by_domain = pc.equal(self.kos["score_type"], "domain").to_numpy()
        self.tau = database.profiles["tau"].to_numpy()
        self.slope = database.profiles["lambda"].to_numpy()
        self._alphabet = easel.Alphabet.amino()
        self._idle_pipelines: list[plan7.Pipeline] = []

    def score_all(self, profiles: Iterable[int]) -> np.ndarray:
        """Search every protein with these profiles, and return the SCORED rows of the hits."""
        if not (numbers := list(profiles)):
            return np.empty(0, SCORED)
        block = self._block(range(len(self.proteins)))
        return self._joined(lambda number: self._search(number, block), numbers)

    def score_pairs(self, pairs: np.ndarray) -> np.ndarray:
        """Search each `protein` with its `profile`, and return the SCORED rows of the hits."""
        proteins_of = defaultdict(list)
        for protein, profile in pairs[["protein", "profile"]].tolist():
            proteins_of[profile].append(protein)
        return self._joined(lambda n: self._search(n, self._block(proteins_of[n])), proteins_of)

    def _joined(self, search: Callable[[int], np.ndarray], profiles: Iterable[int]) -> np.ndarray:
        return np.concatenate([np.empty(0, SCORED), *threaded_map(search, profiles, self.threads)])

    def _block(self, proteins: Iterable[int]) -> easel.DigitalSequenceBlock:
        texts = (
            easel.TextSequence(name=b"%d" % number, sequence=self.proteins[number].decode())
            for number in proteins
        )
        return easel.DigitalSequenceBlock(
            self._alphabet, (text.digitize(self._alphabet) for text in texts)
        )

    def _search(self, number: int, block: easel.DigitalSequenceBlock) -> np.ndarray:
        rows = []
        for hit in self._hits(self.database.hmm(number), block):
            if self.by_domain[number]:
                score, evalue = hit.best_domain.score, hit.best_domain.i_evalue
            else:
                score, evalue = hit.score, hit.evalue
            rows.append((int(hit.name), number, *_rounded(score, evalue), score, 0))
        return np.array(rows, SCORED)

    def _hits(self, hmm: plan7.HMM, block: easel.DigitalSequenceBlock) -> plan7.TopHits:
        """Run HMMER, on an idle pipeline if there is one."""
        try:
            pipeline = self._idle_pipelines.pop()
        except IndexError:
            pipeline = plan7.Pipeline(self._alphabet, T=0, Z=self.record_count)
        hits = pipeline.search_hmm(hmm, block)
        pipeline.clear()
        # A pipeline keeps its biggest matrices, and only the cycle collector frees it.
        if any(hmm.M * len(self.proteins[int(hit.name)]) > _MOST_CELLS_KEPT for hit in hits):
            del pipeline
            gc.collect()
        else:
            self._idle_pipelines.append(pipeline)
        return hits
