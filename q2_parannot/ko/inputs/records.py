"""The input records of a run, each with the hash of its protein."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from q2_parannot.files.stored import StoredFolder
from q2_parannot.files.tables import row_groups

RECORDS_FILE = "sequence-metadata-map.parquet"
RECORDS_SCHEMA = pa.schema(
    {"sample_id": pa.string(), "sequence_header": pa.string(), "sequence_hash": pa.string()},
    metadata={"hash_algorithm": "sha256"},
)

# In a file of its own, as the one above has Parallel-kofamscan's columns.
LENGTHS_FILE = "protein-lengths.int32"


class ProteinRecords(StoredFolder):
    """Every input record, by sample and then in input order, with its protein's hash."""

    FORMAT = "protein-records"
    VERSION = 1

    @property
    def samples(self) -> list[dict[str, Any]]:
        return self.manifest["input"]["samples"]

    @property
    def record_count(self) -> int:
        return sum(sample["records"] for sample in self.samples)

    @property
    def protein_lengths(self) -> np.ndarray:
        """The residues of each record, counting any stop."""
        return np.fromfile(self.folder / LENGTHS_FILE, "<i4")

    def digests(self) -> np.ndarray:
        """Of the distinct proteins, in order."""
        tables = row_groups(self.folder / RECORDS_FILE, ["sequence_hash"])
        return np.unique(np.concatenate([np.empty(0, "S32"), *(digests_of(t[0]) for t in tables)]))

    def records(self) -> Iterator[pa.RecordBatch]:
        """Batches that each lie within one sample, with the record's number and ID added."""
        numbered: dict[str, int] = {}
        for table in row_groups(self.folder / RECORDS_FILE):
            [batch] = table.combine_chunks().to_batches()
            sample_id = batch["sample_id"][0].as_py()
            before = numbered.get(sample_id, 0)
            numbered[sample_id] = before + len(batch)
            numbers = pa.array(np.arange(before, before + len(batch)) + 1)
            ids = pc.list_element(
                pc.utf8_split_whitespace(batch["sequence_header"], max_splits=1), 0
            )
            names = [*batch.schema.names, "record", "sequence_id"]
            yield pa.record_batch([*batch.columns, numbers, ids], names)


def digests_of(hashes: pa.Array) -> np.ndarray:
    return np.frombuffer(bytes.fromhex("".join(hashes.to_pylist())), "S32")


def are_among(digests: np.ndarray, in_order: np.ndarray) -> np.ndarray:
    return np.searchsorted(in_order, digests) < np.searchsorted(in_order, digests, side="right")
