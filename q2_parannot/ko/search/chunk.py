"""Step 2: search one chunk of proteins."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from q2_parannot.files.stored import StoredFolder
from q2_parannot.ko.hits.files import EXACT_SCORE, HITS_SCHEMA, write_hits
from q2_parannot.ko.inputs.split import ProteinChunk
from q2_parannot.ko.kofam.database import KofamDatabase
from q2_parannot.ko.rules import Coverage
from q2_parannot.lazy import pyhmmer
from q2_parannot.running.chunks import position

from .fast import search_fast
from .scoring import EVERY_PROTEIN, Scorer

SEARCHES = ("fast", "exhaustive")

# Bounds a task's memory whatever its chunk size: the word index takes 36 bytes a residue.
BLOCK_RESIDUES = 10_000_000


class ChunkHits(StoredFolder):
    """A chunk's hits."""

    FORMAT = "ko-chunk-hits"
    VERSION = 1


def search_chunk(
    chunk: ProteinChunk,
    database: KofamDatabase,
    folder: Path,
    record_count: int,
    coverage: Coverage | None,
    threads: int = 1,
) -> ChunkHits:
    """Search fast within `coverage`, or exhaustively if it is None.

    E-values are for a search of `record_count` proteins, so that they ignore the chunking.
    """

    def search(block: dict[str, bytes]) -> pa.Table:
        proteins = list(block.values())
        scorer = Scorer(database, proteins, record_count, threads)
        if coverage is None:
            hits = scorer.score(dict.fromkeys(range(len(scorer.kos)), (EVERY_PROTEIN,)))
        else:
            hits = search_fast(scorer, proteins, coverage)
        return as_table(hits, list(block), scorer.kos)

    write_hits(folder, map(search, _blocks(chunk.proteins())))
    return ChunkHits.finish(
        folder,
        database=database.identity,
        search={
            "mode": "exhaustive" if coverage is None else "fast",
            "coverage": coverage and coverage._asdict(),
            "evalue_record_count": record_count,
            "pyhmmer": pyhmmer.__version__,
        },
        proteins=chunk.manifest["proteins"],
        **position(chunk),
    )


def _blocks(proteins: Iterable[tuple[str, bytes]]) -> Iterator[dict[str, bytes]]:
    block: dict[str, bytes] = {}
    residues = 0
    for digest, protein in proteins:
        block[digest] = protein
        residues += len(protein)
        if residues >= BLOCK_RESIDUES:
            yield block
            block, residues = {}, 0
    if block:
        yield block


def as_table(hits: np.ndarray, hashes: list[str], profile_kos: pa.Table) -> pa.Table:
    kos = profile_kos.take(hits["profile"])
    marked = hits["score"] >= kos["threshold"].to_numpy()
    columns = [
        pa.array(hashes).take(hits["protein"]),
        kos["KO"],
        kos["threshold"],
        hits["score"],
        hits["evalue"],
        kos["definition"],
        np.where(marked, "*", ""),
    ]
    order = [("sequence_hash", "ascending"), ("hmmsearch_score", "descending"), ("KO", "ascending")]
    table = pa.table(columns, schema=HITS_SCHEMA).append_column(EXACT_SCORE, [hits["exact"]])
    return table.sort_by(order)
