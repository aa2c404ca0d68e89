"""HMMER's verdict on protein and profile pairs. Every number that we report starts here."""

from __future__ import annotations

import gc
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from q2_parannot.ko.kofam.database import KofamDatabase
from q2_parannot.lazy import easel, plan7
from q2_parannot.running.threads import threaded_map

from .prefilter.bounds import composition_bias, domain_may_reach

# `protein` counts within the block, and `profile` within the database.
SCORED = np.dtype(
    [("protein", "i4"), ("profile", "i4"), ("score", "f8"), ("evalue", "f8"), ("exact", "f4")]
)

HMMER_F3 = 1e-5
_MOST_CELLS_KEPT = 4_000_000  # about 100 MB


class Request(NamedTuple):
    """A protein to score against some profile."""

    protein: int | None
    give_up_below: float = 0  # bits of Forward score
    check_one_domain: bool = False  # first see whether a single domain could score that


EVERY_PROTEIN = Request(None)


def rounded_evalue(evalue: float) -> float:
    """Round an E-value to the two significant digits that HMMER prints."""
    return float(f"{evalue:.2g}")


class Scorer:
    """Scores a block of proteins as `hmmsearch -T 0` would, with KofamScan's rounding."""

    def __init__(
        self, database: KofamDatabase, proteins: Sequence[bytes], record_count: int, threads: int
    ) -> None:
        self.database = database
        self.threads = threads
        self._record_count = record_count
        self._alphabet = easel.Alphabet.amino()
        self._idle_pipelines: list[plan7.Pipeline] = []
        self._block = easel.DigitalSequenceBlock(
            self._alphabet,
            (
                easel.TextSequence(name=b"%d" % number, sequence=protein.decode()).digitize(
                    self._alphabet
                )
                for number, protein in enumerate(proteins)
            ),
        )
        self.kos = database.kos.take(pc.index_in(database.profiles["KO"], database.kos["KO"]))
        self.by_domain = pc.equal(self.kos["score_type"], "domain").to_numpy()
        self.tau = database.profiles["tau"].to_numpy()
        self.slope = database.profiles["lambda"].to_numpy()

    def score(self, requests: Mapping[int, Iterable[Request]]) -> np.ndarray:
        """Answer the requests made of each profile, by its number, and return the SCORED rows.

        It takes one pass through the database. A pair that is given up on, or is no hit, has no
        row.
        """

        def answer(numbered: tuple[int, plan7.OptimizedProfile]) -> np.ndarray:
            number, profile = numbered
            rows = [
                row
                for request in requests[number]
                for row in self._search(number, profile, request)
            ]
            return np.array(rows, SCORED)

        # A search alters its profile, so each is read afresh and used by one thread.
        numbers = sorted(requests)
        wanted = zip(numbers, self.database.chosen_profiles(numbers), strict=True)
        answers = threaded_map(answer, wanted, self.threads)
        return np.concatenate([np.empty(0, SCORED), *answers])

    def _search(
        self, number: int, profile: plan7.OptimizedProfile, request: Request
    ) -> Iterator[tuple[int, int, float, float, float]]:
        targets, forward_filter = self._block, HMMER_F3
        if request.protein is not None:
            targets = self._block[request.protein : request.protein + 1]
            digits, bits = bytes(targets[0].sequence), request.give_up_below
            if request.check_one_domain and not domain_may_reach(profile, digits, bits):
                return
            bits = max(0, bits - composition_bias(profile, digits))
            # Past about 1,070 bits this P-value underflows to 0, but so do those that should pass.
            forward_filter = min(HMMER_F3, np.exp(-self.slope[number] * (bits - self.tau[number])))
        for hit in self._hits(profile, targets, forward_filter):
            if self.by_domain[number]:
                score, evalue = hit.best_domain.score, hit.best_domain.i_evalue
            else:
                score, evalue = hit.score, hit.evalue
            yield int(hit.name), number, float(f"{score:.1f}"), rounded_evalue(evalue), score

    def _hits(self, profile: plan7.OptimizedProfile, targets: Any, f3: float) -> plan7.TopHits:
        """Run HMMER with `f3` as the P-value of its Forward filter, on an idle pipeline if any."""
        try:
            pipeline = self._idle_pipelines.pop()
        except IndexError:
            pipeline = plan7.Pipeline(self._alphabet, T=0, Z=self._record_count)
        pipeline.F3 = f3
        hits = pipeline.search_hmm(profile, targets)
        pipeline.clear()
        # A pipeline keeps its biggest matrices, and only the cycle collector frees it.
        if any(profile.M * len(self._block[int(hit.name)]) > _MOST_CELLS_KEPT for hit in hits):
            del pipeline
            gc.collect()
        else:
            self._idle_pipelines.append(pipeline)
        return hits
