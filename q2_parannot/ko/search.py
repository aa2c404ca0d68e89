"""Step 2: search one chunk of proteins."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pyhmmer

from ..progress import Progress, portion, silent
from ..stored import StoredFolder
from ..tables import BATCH_ROWS
from .database import KofamDatabase
from .fast_search import search_fast
from .rules import Coverage
from .scoring import EVERY_PROTEIN, Scorer
from .split import ProteinChunk

SEARCHES = ("fast", "exhaustive")

HITS_FILE = "hmm-hits.parquet"
HITS_SCHEMA = pa.schema(
    {
        "sequence_hash": pa.string(),
        "KO": pa.string(),
        "threshold": pa.float64(),
        "hmmsearch_score": pa.float64(),
        "E_value": pa.float64(),
        "KO_definition": pa.string(),
        "if_score_higher_than_threshold": pa.string(),
    },
    metadata={"hash_algorithm": "sha256"},
)

# Bounds a task's memory whatever its chunk size: the word index takes 36 bytes a residue.
BLOCK_RESIDUES = 10_000_000


class ChunkHits(StoredFolder):
    """A chunk's hits: by hash, then highest score first, then by KO."""

    FORMAT = "ko-chunk-hits"
    VERSION = 1


def search_chunk(
    chunk: ProteinChunk,
    database: KofamDatabase,
    folder: Path,
    record_count: int,
    coverage: Coverage | None,
    threads: int = 1,
    progress: Progress = silent,
) -> ChunkHits:
    """Search fast within `coverage`, or exhaustively if it is None.

    E-values are for a search of `record_count` proteins, so that they ignore the chunking.
    """
    protein_count = chunk.manifest["proteins"]
    with pq.ParquetWriter(folder / HITS_FILE, HITS_SCHEMA, compression="zstd") as writer:
        for block in _blocks(chunk.proteins()):
            proteins = list(block.values())
            scorer = Scorer(database, proteins, record_count, threads)
            step = portion(progress, len(block) / protein_count)
            if coverage is None:
                hits = scorer.score(dict.fromkeys(range(len(scorer.kos)), (EVERY_PROTEIN,)), step)
            else:
                hits = search_fast(scorer, proteins, coverage, step)
            writer.write_table(_as_table(hits, list(block), scorer.kos), BATCH_ROWS)
    return ChunkHits.finish(
        folder,
        database=database.identity,
        search={
            "mode": "exhaustive" if coverage is None else "fast",
            "coverage": coverage and coverage._asdict(),
            "evalue_record_count": record_count,
            "pyhmmer": pyhmmer.__version__,
        },
        first_protein=chunk.manifest["first_protein"],
        proteins=protein_count,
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


def _as_table(hits: np.ndarray, hashes: list[str], profile_kos: pa.Table) -> pa.Table:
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
    return pa.table(columns, schema=HITS_SCHEMA).sort_by(order)
