"""What the fast search loses, on kinds of protein chosen to trouble it."""

import random
import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from pyhmmer.easel import DigitalSequenceBlock, Randomness, TextSequence
from pyhmmer.plan7 import HMM, Pipeline

from q2_parannot.files.fasta import read_fasta
from q2_parannot.ko.kofam.database import KofamDatabase
from q2_parannot.ko.kofam.folder import import_kofam
from q2_parannot.ko.rules import HIT, RULES, Rule, SearchDepth
from q2_parannot.ko.search.fast import search_fast
from q2_parannot.ko.search.prefilter.scores import background
from q2_parannot.ko.search.scoring import EVERY_PROTEIN, Scorer

from .families import SWISS_PROT, uniprot_half
from .measure import new_folder, print_row, start_table
from .stand_in import stand_in, unpack_subset

# Seeds 0 and 1 guided the tuning. Odd and even seeds take different halves of the real proteins.
SEED = 3
AMINO_ACIDS = b"ACDEFGHIKLMNPQRSTVWY"

Case = tuple[str, KofamDatabase, list[bytes]]


def run(data: Path, scratch: Path) -> None:
    start_table(
        "Recall of the fast KO search; a call is kept if its score and E-value are the same too",
        *("Case", "Proteins", "Calls kept", "Top hits kept", "Made only by the fast search"),
    )
    totals = np.zeros(6, int)
    for name, database, proteins in cases(data, scratch, SEED):
        scorer = Scorer(database, proteins, len(proteins), threads=0)
        counts = [
            len(proteins),
            *compare(scorer, search_fast(scorer, proteins, SearchDepth()), exhaustive(scorer)),
        ]
        totals += counts
        _print(name, *counts)
    _print("all", *totals)


def _print(name: str, proteins: int, *counts: int) -> None:
    kept = ("{:,} of {:,}".format(*pair) for pair in (counts[:2], counts[2:4]))
    print_row(name, f"{proteins:,}", *kept, counts[4])


def exhaustive(scorer: Scorer) -> np.ndarray:
    return scorer.score(dict.fromkeys(range(len(scorer.kos)), (EVERY_PROTEIN,)))


def calls(scorer: Scorer, scored: np.ndarray, rule: str) -> set[tuple]:
    hits = scored[["protein", "profile", "score", "evalue"]].astype(HIT)
    decided = Rule(rule).decide(hits, scorer.kos["threshold"].to_numpy())
    return set(decided[list(HIT.names or ())].tolist())


def compare(scorer: Scorer, found: np.ndarray, expected: np.ndarray) -> list[int]:
    """Kept and expected under each rule, and then extra under both."""
    pairs = [(calls(scorer, found, rule), calls(scorer, expected, rule)) for rule in RULES]
    kept = [count for ours, right in pairs for count in (len(ours & right), len(right))]
    return [*kept, sum(len(ours - right) for ours, right in pairs)]


def cases(data: Path, scratch: Path, seed: int) -> Iterator[Case]:
    rng = random.Random(seed)
    real = import_kofam(unpack_subset(data, new_folder(scratch)), new_folder(scratch))
    curated = [r.sequence for r in read_fasta(SWISS_PROT / "Bacteria/sprot")][seed % 2 :: 2]
    yield "Swiss-Prot bacteria", real, curated

    hmms = list(real.hmms())
    scorer = Scorer(real, curated, len(curated), threads=0)
    members = [
        (curated[p], n) for p, n, *_ in sorted(calls(scorer, exhaustive(scorer), "threshold"))
    ]
    thresholds = scorer.kos["threshold"].to_pylist()

    def fragment(protein: bytes, shortest: float) -> bytes:
        size = round(len(protein) * rng.uniform(shortest, 0.9))
        return protein[rng.randint(0, len(protein) - size) :][:size]

    yield "fragments", real, [fragment(p, 0.2) for p, _ in rng.choices(members, k=4000)]
    yield (
        "mutated to just above the threshold",
        real,
        [
            _barely_passing(p, _score_of(hmms[n], scorer.by_domain[n]), thresholds[n], rng)
            for p, n in rng.choices(members, k=2000)
        ],
    )
    repeats = [
        b"".join(_mutated(piece, rng.uniform(0.1, 0.45), rng) for _ in range(rng.randint(2, 5)))
        for piece in (fragment(p, 0.1)[:250] for p, _ in rng.choices(members, k=800))
    ]
    fusions = [b"".join(fragment(p, 0.6) for p, _ in rng.sample(members, 3)) for _ in range(600)]
    yield "repeats and fusions", real, repeats + fusions

    # What a profile emits is more distant, and has more gaps, than its real members.
    gappy = sorted(hmms, key=_gap_openings)[-60:]
    source = Randomness(seed + 1)
    emitted = [hmm.emit_sequence(source).textize().sequence.encode() for hmm in gappy * 8]
    yield (
        "emitted by the 60 gappiest profiles, whole and cut",
        real,
        emitted[:160] + [fragment(p, 0.15) for p in emitted[160:]],
    )

    others = uniprot_half(data, 1)[seed % 2 :: 2]
    yield "UniProt, against stand-in families too", _with_families(data, scratch, seed), others
    for threshold in (20, 30, 45, 70):
        lowered = _with_thresholds(data, scratch, threshold)
        yield f"every threshold at {threshold} bits", lowered, rng.sample(curated + others, 3500)


def _gap_openings(hmm: Any) -> float:
    return np.asarray(hmm.transition_probabilities)[:, 1:3].sum()


def _score_of(hmm: HMM, by_domain: bool) -> Callable[[bytes], float]:
    profile = hmm.to_profile().to_optimized()

    def score(protein: bytes) -> float:
        digits = TextSequence(name=b"p", sequence=protein.decode()).digitize(hmm.alphabet)
        hits = Pipeline(hmm.alphabet).search_hmm(
            profile, DigitalSequenceBlock(hmm.alphabet, [digits])
        )
        return max((hit.best_domain.score if by_domain else hit.score for hit in hits), default=0)

    return score


def _barely_passing(
    protein: bytes, score: Callable[[bytes], float], threshold: float, rng: random.Random
) -> bytes:
    seed, passing, failing = rng.random(), 0.0, 0.8
    for _ in range(6):
        rate = (passing + failing) / 2
        if score(_mutated(protein, rate, random.Random(seed))) >= threshold:
            passing = rate
        else:
            failing = rate
    return _mutated(protein, passing, random.Random(seed))


def _mutated(protein: bytes, rate: float, rng: random.Random) -> bytes:
    """One change in twenty is a gap. With the same seed, a higher rate adds to the changes."""
    pieces = []
    for residue in protein:
        others = bytes(rng.choices(AMINO_ACIDS, background().tolist(), k=3))
        [size] = rng.choices([0, 1, 3], [1, 38, 1])
        pieces.append(others[:size] if rng.random() < rate else bytes([residue]))
    return b"".join(pieces)


def _with_families(data: Path, scratch: Path, seed: int) -> KofamDatabase:
    folder = unpack_subset(data, new_folder(scratch))
    for path in sorted((stand_in(data) / "profiles").iterdir())[seed::25]:
        shutil.copy(path, folder / "profiles")
    return import_kofam(folder, new_folder(scratch))


def _with_thresholds(data: Path, scratch: Path, bits: int) -> KofamDatabase:
    ko_list = unpack_subset(data, new_folder(scratch)) / "ko_list"
    ko_list.write_text(re.sub(r"(?m)^(K\d+)\t[\d.]+", rf"\1\t{bits}", ko_list.read_text()))
    return import_kofam(ko_list.parent, new_folder(scratch))
