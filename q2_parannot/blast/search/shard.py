"""Step 2: one task of the grid, a chunk of queries against a shard of the database."""

import re
from collections.abc import Iterator
from itertools import groupby, repeat
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from q2_parannot.blast.blast_plus import blast_version, blast_version_text, run_blast
from q2_parannot.blast.databases.alias import ALIAS, write_alias
from q2_parannot.blast.databases.database import BlastDatabase
from q2_parannot.errors import ProgramError
from q2_parannot.files.scratch import scratch_folder
from q2_parannot.files.stored import StoredFolder
from q2_parannot.files.tables import batched, write_parquet
from q2_parannot.files.text import read_lines
from q2_parannot.running.chunks import ChunkFacts
from q2_parannot.running.threads import available_cpus

from .plan import QueryChunk, SearchPlan

THREAD_MODES = ("auto", "queries", "database")

# What BLAST is asked for after the query's ID. The title is last, as it may hold anything.
BLAST_COLUMNS = {
    "saccver": pa.string(),
    "pident": pa.float64(),
    **dict.fromkeys(
        ["length", "mismatch", "gapopen", "qstart", "qend", "sstart", "send"], pa.int64()
    ),
    "evalue": pa.float64(),
    "bitscore": pa.float64(),
    **dict.fromkeys(["score", "qcovs", "qcovhsp", "qcovus", "slen", "staxid"], pa.int64()),
    "staxids": pa.string(),
    "stitle": pa.string(),
}
# `place` is the subject's in BLAST's list for the query. The `rank_` columns order subjects
# across shards, and are the same for all rows of one.
SHARD_SCHEMA = pa.schema(
    {
        "query": pa.int64(),
        "place": pa.int64(),
        "rank_evalue": pa.float64(),
        "rank_score": pa.int64(),
        **BLAST_COLUMNS,
    }
)
SHARD_BATCH_ROWS = 8192  # small, as the merge holds one batch of every shard

_FIELD = {name: place for place, name in enumerate(["qseqid", *BLAST_COLUMNS])}
_SMALLEST_EVALUE = 1e-180  # BLAST ranks all below this as equal


class ShardFacts(ChunkFacts):
    """Which task this was. Tasks are numbered so that each query chunk's shards are together."""

    blast: str  # its version


class ShardHits(StoredFolder[ShardFacts]):
    """One task's hits, in BLAST's order."""

    FORMAT = "blast-shard-hits"
    VERSION = 1
    FILE = "hits.parquet"


def search_shard(
    chunk: QueryChunk,
    plan: SearchPlan,
    database: BlastDatabase,
    shard: int,
    folder: Path,
    threads: int = 1,
    thread_mode: str = "auto",
) -> ShardHits:
    """Search a chunk of queries against one shard, and store the hits in `folder`.

    E-values are those of the whole search, not of the shard.

    Args:
        shard: The shard's place in `plan.shards`.
        threads: How many threads BLAST may use; 0 means one for each available CPU.
        thread_mode: How BLAST divides the work among them; one of THREAD_MODES.
    """
    first, end = plan.shards[shard]
    settings = {
        "FIRST_OID": first + 1,
        "LAST_OID": end,
        # With the whole search's size, E-values and internal cutoffs ignore the sharding.
        **dict.fromkeys(["NSEQ", "STATS_NSEQ"], plan.searched.sequences),
        **dict.fromkeys(["LENGTH", "STATS_TOTLEN"], plan.searched.letters),
    }
    with scratch_folder() as scratch:
        write_alias(scratch, database.layout(), plan.taxids, settings)
        (scratch / "queries").symlink_to(chunk.folder.absolute() / chunk.FILE)
        rows = (
            _search(plan, scratch, _thread_arguments(threads, thread_mode))
            if chunk.facts.queries
            else iter([])
        )
        if (taxids := plan.taxids) is not None:
            rows = _checked(rows, taxids)
        write_parquet(
            folder / ShardHits.FILE, SHARD_SCHEMA, batched(rows, SHARD_SCHEMA, SHARD_BATCH_ROWS)
        )
    shards = len(plan.shards)
    number, tasks = chunk.facts.number * shards + shard, plan.facts.chunks * shards
    return ShardHits.finish(folder, ShardFacts(number, tasks, blast_version_text()))


def _thread_arguments(threads: int, mode: str) -> list[object]:
    threads = threads or available_cpus()
    if threads == 1 or mode == "auto":
        return ["-num_threads", threads]
    by_database = 2 if blast_version() >= (2, 15) else 0
    return ["-num_threads", threads, "-mt_mode", 1 if mode == "queries" else by_database]


def _search(plan: SearchPlan, scratch: Path, thread_arguments: list[object]) -> Iterator[tuple]:
    """Run BLAST on the queries and alias in `scratch`, and return rows of SHARD_SCHEMA."""
    options, shard_count = plan.options, len(plan.shards)
    command = [
        *options.arguments(shard_count),
        "-query",
        "queries",
        "-db",
        ALIAS,
        *thread_arguments,
    ]
    table = ["-outfmt", " ".join(["6", *_FIELD]), "-out", "table"]
    if shard_count > 1 and options.program != "blastn":
        # A table rounds E-values, and for proteins equal ones can hide either order of scores.
        # An archive holds them in full, and the same table can be printed from it.
        run_blast(*command, "-outfmt", 11, "-out", "archive", cwd=scratch)
        run_blast(
            "blast_formatter",
            "-archive",
            "archive",
            "-max_target_seqs",
            options.search_depth(shard_count),
            *table,
            cwd=scratch,
        )
        return _ranked_rows(scratch / "table", _archived_evalues(scratch / "archive"))
    run_blast(*command, *table, cwd=scratch)
    # blastn's order is that of its scores, and one shard's order needs no merging.
    return _ranked_rows(scratch / "table", None)


def _archived_evalues(archive: Path) -> Iterator[float]:
    """Yield the unrounded E-value of each alignment in a BLAST archive (`-outfmt 11`)."""
    lines = (line for _, line in read_lines(archive))
    for line in lines:
        if line.endswith(('id str "e_value",', 'id str "sum_e",')):
            mantissa, _, exponent = re.findall(r"-?\d+", next(lines))
            yield float(f"{mantissa}e{exponent}")


def _ranked_rows(table: Path, evalues: Iterator[float] | None) -> Iterator[tuple]:
    """Yield the rows of BLAST's table as SHARD_SCHEMA has them.

    `evalues` has the exact E-value of each row. If it is None, every `rank_evalue` is 0.
    """
    rows = (_fields(line) for _, line in read_lines(table))
    hsps = zip(rows, evalues or repeat(0.0), strict=evalues is not None)
    subject_of = itemgetter(_FIELD["saccver"], _FIELD["slen"], _FIELD["stitle"])
    for query, of_query in groupby(hsps, lambda hsp: hsp[0][0]):
        for place, (_, of_subject) in enumerate(groupby(of_query, lambda hsp: subject_of(hsp[0]))):
            own_rows, own_evalues = zip(*of_subject, strict=True)
            evalue = min(own_evalues) if min(own_evalues) >= _SMALLEST_EVALUE else 0.0
            score = max(int(row[_FIELD["score"]]) for row in own_rows)
            for row in own_rows:
                yield int(query[1:]), place, evalue, score, *row[1:]


def _fields(line: str) -> list[Any]:
    """Split a line of BLAST's table. "N/A" becomes None for `qcovus`, and "0" for TaxIDs."""
    fields: list[Any] = line.split("\t", len(_FIELD) - 1)
    if fields[_FIELD["qcovus"]] == "N/A":
        fields[_FIELD["qcovus"]] = None
    for place in (_FIELD["staxid"], _FIELD["staxids"]):
        fields[place] = "0" if fields[place] == "N/A" else fields[place]
    return fields


def _checked(rows: Iterator[tuple], allowed: np.ndarray) -> Iterator[tuple]:
    """Pass rows on, raising ProgramError at one that has none of the `allowed` TaxIDs.

    BLAST has been known to drop a restriction with only a warning.
    """
    taxids = set(map(str, allowed.tolist()))
    for row in rows:
        *_, first_taxid, all_taxids, _ = row
        if taxids.isdisjoint([first_taxid, *all_taxids.split(";")]):
            raise ProgramError(
                f"BLAST ignored the restriction, and reported a hit with TaxID {all_taxids}. Try "
                "another release of BLAST+."
            )
        yield row
