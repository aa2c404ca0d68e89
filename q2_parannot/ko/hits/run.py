"""Step 3: gather the chunks' hits into the evidence that rules are applied to."""

import shutil
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from q2_parannot.errors import InputError
from q2_parannot.files.tables import row_groups, write_parquet
from q2_parannot.ko.inputs.records import (
    LENGTHS_FILE,
    RECORDS_FILE,
    RECORDS_SCHEMA,
    ProteinRecords,
    digests_of,
)
from q2_parannot.ko.kofam.database import KOS_FILE, KofamDatabase
from q2_parannot.ko.rules import HIT, Coverage, Rule
from q2_parannot.ko.search.chunk import ChunkHits
from q2_parannot.running.chunks import in_chunk_order

from .earlier import carried_over, interleaved
from .files import coded, hit_columns, read_hits, write_hits


class KOHits(ProteinRecords):
    """A run's hits, beside its records and the database's list of KOs."""

    FORMAT = "ko-hits"
    VERSION = 1

    @cached_property
    def kos(self) -> pa.Table:
        return pq.read_table(self.folder / KOS_FILE)

    @cached_property
    def thresholds(self) -> np.ndarray:
        """One for each row of `kos`, NaN where it has none."""
        return self.kos["threshold"].to_numpy()

    @property
    def coverage(self) -> Coverage | None:
        """None if the search was exhaustive."""
        covered = self.manifest["search"]["coverage"]
        return covered and Coverage(**covered)

    @property
    def marking_rule(self) -> Rule:
        """The rule behind the `*` of KofamScan's detail layouts."""
        return Rule(**self.manifest["marks"])

    def by_protein(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Batches of whole proteins: their digests, and HIT rows whose `protein` indexes those."""
        digests, hits = np.empty(0, "S32"), np.empty(0, HIT)
        for table in hit_columns(
            self.folder, ["sequence_hash", "KO", "hmmsearch_score", "E_value"]
        ):
            if not len(table):
                continue
            more_digests, more = self._numbered(table)
            # The last protein so far was held back, as its hits may go on here.
            digests = digests[digests != more_digests[0]]
            more["protein"] += len(digests)
            digests, hits = np.concatenate([digests, more_digests]), np.concatenate([hits, more])
            last = np.searchsorted(hits["protein"], len(digests) - 1)
            yield digests[:-1], hits[:last]
            digests, hits = digests[-1:], hits[last:].copy()
            hits["protein"] = 0
        yield digests, hits

    def _numbered(self, table: pa.Table) -> tuple[np.ndarray, np.ndarray]:
        hashes, hash_of = coded(table["sequence_hash"])
        names, name_of = coded(table["KO"])
        opens_protein = np.diff(hash_of, prepend=-1) != 0
        hits = np.empty(len(table), HIT)
        hits["protein"] = opens_protein.cumsum() - 1
        hits["ko"] = pc.index_in(names, self.kos["KO"]).to_numpy()[name_of]
        hits["score"], hits["evalue"] = table["hmmsearch_score"], table["E_value"]
        return digests_of(hashes)[hash_of[opens_protein]], hits


def gather_hits(
    parts: Sequence[ChunkHits],
    records: ProteinRecords,
    database: KofamDatabase,
    folder: Path,
    marking_rule: Rule,
    earlier: KOHits | None = None,
) -> KOHits:
    parts = in_chunk_order(parts, "database", "search")
    searched = parts[0].manifest["database"], sum(part.manifest["proteins"] for part in parts)
    if searched != (database.identity, records.manifest["to_search"]):
        raise InputError("These hits are of another database or other proteins. Search again.")
    stamp = {"hash_algorithm": "sha256", "kofam_sha256": database.identity["sha256"]}
    hits: Iterator[pa.Table] = (table for part in parts for table in read_hits(part.folder))
    if earlier:
        hits = interleaved(hits, carried_over(earlier, records, database))
    write_hits(folder, hits, stamp)
    write_parquet(
        folder / RECORDS_FILE,
        RECORDS_SCHEMA.with_metadata(stamp),
        row_groups(records.folder / RECORDS_FILE),
    )
    shutil.copyfile(records.folder / LENGTHS_FILE, folder / LENGTHS_FILE)
    shutil.copyfile(database.folder / KOS_FILE, folder / KOS_FILE)
    return KOHits.finish(
        folder,
        database=database.identity,
        search=parts[0].manifest["search"],
        marks={
            "threshold_scale": marking_rule.threshold_scale,
            "max_evalue": marking_rule.max_evalue,
        },
        input=records.manifest["input"],
        earlier=earlier
        and {"written_by": earlier.manifest["written_by"], "search": earlier.manifest["search"]},
        proteins_searched=records.manifest["to_search"],
    )
