"""Step 1: read every sample, and deal the distinct proteins into chunks."""

import hashlib
import logging
import tempfile
from array import array
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..errors import first_few
from ..fasta import format_record, read_fasta
from ..stored import StoredFolder
from ..tables import BATCH_ROWS, row_groups
from .gene_sets import GeneSet, GeneSetList
from .proteins import inner_stops, read_proteins

CHUNK_SIZE = 20_000

RECORDS_FILE = "sequence-metadata-map.parquet"
RECORDS_SCHEMA = pa.schema(
    {"sample_id": pa.string(), "sequence_header": pa.string(), "sequence_hash": pa.string()},
    metadata={"hash_algorithm": "sha256"},
)

# In a file of its own, as the one above has Parallel-kofamscan's columns.
LENGTHS_FILE = "protein-lengths.int32"

logger = logging.getLogger(__name__)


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


class ProteinChunk(StoredFolder):
    """Distinct proteins, named by hash and in its order."""

    FORMAT = "protein-chunk"
    VERSION = 1
    FILE = "proteins.faa"

    def proteins(self) -> Iterator[tuple[str, bytes]]:
        return ((record.header, record.sequence) for record in read_fasta(self.folder / self.FILE))


def split_proteins(
    samples: GeneSetList,
    genetic_code: int,
    chunk_size: int,
    new_folder: Callable[[], Path],
    earlier: ProteinRecords | None = None,
) -> tuple[ProteinRecords, list[ProteinChunk]]:
    """The records, and at least one chunk of the proteins that `earlier` has not seen.

    Chunks are equal slices of the proteins in hash order. That order is as good as shuffled,
    which evens out the work, and it lets results be joined end to end whatever the chunk size.
    """
    records_folder = new_folder()
    with tempfile.TemporaryFile() as scratch:
        spool = _ProteinSpool(scratch)
        with pq.ParquetWriter(
            records_folder / RECORDS_FILE, RECORDS_SCHEMA, compression="zstd"
        ) as writer:
            summaries = [_read_sample(sample, genetic_code, spool, writer) for sample in samples]
        (records_folder / LENGTHS_FILE).write_bytes(spool.lengths().data)
        _warn_about(summaries)

        digests, distinct = spool.distinct_in_hash_order()
        unseen = distinct[~are_among(digests, earlier.digests())] if earlier else distinct
        chunks, dealt = [], 0
        for members in np.array_split(unseen, max(1, -(-len(unseen) // chunk_size))):
            folder = new_folder()
            with (folder / ProteinChunk.FILE).open("wb") as file:
                file.writelines(map(spool.record, members))
            chunks.append(ProteinChunk.finish(folder, first_protein=dealt, proteins=len(members)))
            dealt += len(members)
    facts = {"genetic_code": genetic_code, "distinct_proteins": len(distinct), "samples": summaries}
    return ProteinRecords.finish(records_folder, input=facts, to_search=dealt), chunks


class _ProteinSpool:
    """Keeps proteins on disk, and 40 bytes for each in memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._digests = bytearray()
        self._offsets = array("q", [0])

    def add(self, protein: bytes) -> str:
        digest = hashlib.sha256(protein).digest()
        self._digests += digest
        written = self._file.write(format_record(digest.hex(), protein))
        self._offsets.append(self._offsets[-1] + written)
        return digest.hex()

    def lengths(self) -> np.ndarray:
        framing = len(format_record(hashlib.sha256().hexdigest(), b""))
        return (np.diff(self._offsets) - framing).astype("<i4")

    def distinct_in_hash_order(self) -> tuple[np.ndarray, np.ndarray]:
        """Their digests, and their numbers."""
        return np.unique(np.frombuffer(self._digests, "S32"), return_index=True)

    def record(self, number: int) -> bytes:
        self._file.seek(self._offsets[number])
        return self._file.read(self._offsets[number + 1] - self._offsets[number])


def _read_sample(
    sample: GeneSet, genetic_code: int, spool: _ProteinSpool, writer: pq.ParquetWriter
) -> dict[str, Any]:
    proteins = read_proteins(sample.path, sample.nucleotide, genetic_code, sample.vetted)
    records = interrupted = 0
    while batch := list(islice(proteins, BATCH_ROWS)):
        headers = [record.header for record in batch]
        hashes = [spool.add(record.sequence) for record in batch]
        writer.write_table(
            pa.table([[sample.sample_id] * len(batch), headers, hashes], schema=RECORDS_SCHEMA)
        )
        records += len(batch)
        interrupted += sum(inner_stops(record.sequence) > 0 for record in batch)
    return {
        "sample_id": sample.sample_id,
        "input_type": "nucleotide" if sample.nucleotide else "protein",
        "records": records,
        "records_with_inner_stops": interrupted,
    }


def _warn_about(samples: list[dict[str, Any]]) -> None:
    if empty := [sample["sample_id"] for sample in samples if not sample["records"]]:
        logger.warning(f"Samples without sequences are kept, with no KOs: {first_few(empty)}.")
    if interrupted := [
        "{sample_id} ({records_with_inner_stops:,} of {records:,})".format(**sample)
        for sample in samples
        if sample["records_with_inner_stops"]
    ]:
        logger.warning(
            f"Some proteins have a stop inside them: {first_few(interrupted)}. A few is normal; "
            "many suggest another genetic code."
        )
