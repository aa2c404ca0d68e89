"""Step 3: gather the chunks' hits into the evidence that rules are applied to."""

import shutil
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..errors import InputError
from ..tables import row_groups, write_parquet
from .database import KOS_FILE, KofamDatabase
from .rules import HIT, Coverage, Rule
from .search import HITS_FILE, HITS_SCHEMA, ChunkHits
from .split import LENGTHS_FILE, RECORDS_FILE, RECORDS_SCHEMA, ProteinRecords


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
        """Batches of whole proteins: their hashes, and HIT rows whose `protein` indexes those."""
        columns = ["sequence_hash", "KO", "hmmsearch_score", "E_value"]
        held_back = HITS_SCHEMA.empty_table().select(columns)
        for group in row_groups(self.folder / HITS_FILE, columns):
            table = pa.concat_tables([held_back, group])
            if len(table):
                # The last protein's hits may go on in the next group.
                last = pc.index(table["sequence_hash"], table["sequence_hash"][-1]).as_py()
                held_back = table.slice(last)
                yield self._numbered(table.slice(0, last))
        yield self._numbered(held_back)

    def _numbered(self, table: pa.Table) -> tuple[np.ndarray, np.ndarray]:
        proteins = table["sequence_hash"].combine_chunks().dictionary_encode()
        hits = np.empty(len(table), HIT)
        hits["protein"] = proteins.indices
        hits["ko"] = pc.index_in(table["KO"], self.kos["KO"])
        hits["score"], hits["evalue"] = table["hmmsearch_score"], table["E_value"]
        return np.array(proteins.dictionary.to_pylist(), "S64"), hits


def gather_hits(
    parts: Sequence[ChunkHits],
    records: ProteinRecords,
    database: KofamDatabase,
    folder: Path,
    marking_rule: Rule,
) -> KOHits:
    parts = sorted(parts, key=lambda part: part.manifest["first_protein"])
    _check_complete(parts, records, database)
    stamp = {"hash_algorithm": "sha256", "kofam_sha256": database.identity["sha256"]}
    hits = (table for part in parts for table in row_groups(part.folder / HITS_FILE))
    write_parquet(folder / HITS_FILE, HITS_SCHEMA.with_metadata(stamp), hits)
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
    )


def _check_complete(
    parts: Sequence[ChunkHits], records: ProteinRecords, database: KofamDatabase
) -> None:
    starts = [part.manifest["first_protein"] for part in parts]
    *expected, total = accumulate((part.manifest["proteins"] for part in parts), initial=0)
    if not parts or starts != expected or total != records.manifest["input"]["distinct_proteins"]:
        raise InputError("The chunks' hits do not cover each protein once. Run the search again.")
    settings = (database.identity, parts[0].manifest["search"])
    if any((part.manifest["database"], part.manifest["search"]) != settings for part in parts):
        raise InputError(
            "The chunks were searched with different databases, settings or versions of pyhmmer. "
            "Run the search again, with --no-recycle."
        )
