"""The records that a restriction leaves, worked out once so that a task needs only its own.

Given a list of TaxIDs, every run of BLAST would hold all the matching record numbers of the whole
database. We keep a bit for each record instead, and show a task the bits of its shard.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from threading import Lock

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from q2_parannot.blast.databases.alias import Size, measure, write_alias, write_masked_alias
from q2_parannot.blast.databases.database import BlastDatabase
from q2_parannot.blast.databases.layout import Layout
from q2_parannot.blast.databases.records import (
    Header,
    read_records,
    record_lengths,
    records_named,
    records_of_taxa,
    taxids_of,
)
from q2_parannot.files.scratch import scratch_folder
from q2_parannot.files.tables import batched, mapped, write_mappable

from .accessions import AccessionList
from .table import BLAST_COLUMNS

_TAXIDS_FILE = "taxids.npy"
_RECORDS_FILE = "records.npz"  # each volume's bits, under the number of its first record
# BLAST names a record by all its headers, though the restriction may allow only some.
_RENAMED_FILE = "renamed.arrow"
_NAMING = ["saccver", "stitle", "staxid", "staxids"]
_RENAMED_SCHEMA = pa.schema({"first": pa.string()} | {n: BLAST_COLUMNS[n] for n in _NAMING})
# NumPy parses an array's header with `ast`, which in Python 3.11 can fail if two threads use it.
_LOADING = Lock()


class Selection:
    """What `select_records` left in a folder. If it left nothing, every record is selected."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @property
    def taxids(self) -> np.ndarray | None:
        """The TaxIDs to search, ascending, or None if taxa are not restricted."""
        path = self._folder / _TAXIDS_FILE
        with _LOADING:
            return np.load(path, allow_pickle=False) if path.exists() else None

    def write_alias(
        self,
        folder: Path,
        layout: Layout,
        settings: Mapping[str, int] = {},
        span: tuple[int, int] | None = None,
        only: np.ndarray | None = None,
    ) -> bool:
        """Write an alias that shows the selected records, and say whether there may be any.

        Args:
            span: The first record to show, from 0, and the number just past the last.
            only: The numbers of the records to show, if they are selected and within `span`.
        """
        has_marks = (self._folder / _RECORDS_FILE).exists()
        if has_marks or only is not None:
            marks = self._marks(layout, span, only)
            taxids = None if has_marks else self.taxids
            return write_masked_alias(folder, layout, marks, taxids, settings)
        limits = {"FIRST_OID": span[0] + 1, "LAST_OID": span[1]} if span else {}
        write_alias(folder, layout, self.taxids, {**limits, **settings})
        return True

    def _marks(
        self, layout: Layout, span: tuple[int, int] | None, only: np.ndarray | None
    ) -> Iterator[tuple[Path, np.ndarray]]:
        for prefix, volume, first in layout.numbered_volumes():
            start, end = np.clip(np.subtract(span or (0, 2**62), first), 0, volume.sequences)
            if start == end:
                continue
            marks = np.zeros(volume.sequences, bool)
            marks[start:end] = True
            if only is not None:
                marks &= _as_marks(only, first, volume.sequences)
            if (path := self._folder / _RECORDS_FILE).exists():
                with _LOADING, np.load(path, allow_pickle=False) as volumes:
                    marks &= np.unpackbits(volumes[str(first)], count=volume.sequences).view(bool)
            yield prefix, marks

    def renamed(self, rows: pa.Table) -> pa.Table:
        """Name each subject in BLAST's rows by just those of its headers that are allowed."""
        path = self._folder / _RENAMED_FILE
        if not path.exists():
            return rows
        names = mapped(path)
        names = names.filter(pc.is_in(names["first"], pc.unique(rows["saccver"])))
        names = names.take(pc.index_in(rows["saccver"], names["first"].combine_chunks()))
        for name in _NAMING:
            place = rows.column_names.index(name)
            rows = rows.set_column(place, name, pc.coalesce(names[name], rows[name]))
        return rows


def select_records(
    database: BlastDatabase,
    folder: Path,
    taxids: np.ndarray | None,
    include: AccessionList,
    exclude: AccessionList,
) -> Size:
    """Store in `folder` which records have a header that is of `taxids`, included and not excluded.

    Return their size. An empty list limits nothing.
    A database that is not `maskable` can be limited only by taxon.
    """
    layout = database.layout()
    if taxids is not None:
        np.save(folder / _TAXIDS_FILE, taxids)
    if not layout.maskable:
        with scratch_folder() as scratch:
            return measure(scratch, layout, taxids)
    allowed_taxids = None if taxids is None else set(taxids.tolist())
    bits, size = {}, Size(0, 0)

    def is_allowed(header: Header) -> bool:
        is_included, is_excluded = include.names(header.id), exclude.names(header.id)
        in_taxa = allowed_taxids is None or not allowed_taxids.isdisjoint(header.taxids)
        return in_taxa and not is_excluded and (is_included or not include.accessions)

    def renamed_records(scratch: Path) -> Iterator[tuple]:
        listed = _listed_records(database, [*include.accessions, *exclude.accessions], scratch)
        for prefix, volume, first in layout.numbered_volumes():
            marks = wholly = np.ones(volume.sequences, bool)
            if taxids is not None:
                marks, wholly = records_of_taxa(layout, prefix, taxids)
            # Headers are slow to read, so only those that can change the outcome are.
            doubtful = (marks & ~wholly) | _as_marks(listed, first, volume.sequences)
            marks = marks & (not include.accessions)
            if write_masked_alias(scratch, layout, [(prefix, doubtful)]):
                for number, headers, _ in read_records(scratch, database, with_sequences=False):
                    allowed = list(filter(is_allowed, headers))
                    marks[number] = bool(allowed)
                    if allowed and allowed != headers:
                        accession, _, title, _ = allowed[0]
                        yield headers[0].accession, accession, title or "N/A", *taxids_of(allowed)
            bits[str(first)] = np.packbits(marks)
            size.sequences += int(marks.sum())  # BLAST would count a masked volume whole
            size.letters += int(record_lengths(layout, prefix)[marks].sum())

    with scratch_folder() as scratch:
        tables = batched(renamed_records(scratch), _RENAMED_SCHEMA)
        write_mappable(folder / _RENAMED_FILE, _RENAMED_SCHEMA, tables)
    np.savez_compressed(folder / _RECORDS_FILE, **bits)  # type: ignore[arg-type]
    return size


def _listed_records(database: BlastDatabase, accessions: list[str], scratch: Path) -> np.ndarray:
    """List the records that the accessions may name: all, unless BLAST can look them up."""
    if not accessions:
        return np.empty(0, np.int64)
    if database.subjects is None and (layout := database.layout()).indexes_ids:
        return records_named(scratch, layout, accessions)
    return np.arange(database.identity.sequences)


def _as_marks(records: np.ndarray, first: int, count: int) -> np.ndarray:
    """Mark which of `count` records, from number `first` on, are among the ascending `records`."""
    marks = np.zeros(count, bool)
    marks[records[slice(*np.searchsorted(records, [first, first + count]))] - first] = True
    return marks
