"""Reading a database's records back, with every name that each has."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from q2_parannot.blast.blast_plus import blast_lines

from .alias import blastdbcmd_options, write_alias
from .database import BlastDatabase, subject_row
from .layout import Layout


class Header(NamedTuple):
    """One of a record's names. In nr, identical proteins share a record, with a header each."""

    accession: str  # what BLAST calls it
    id: str  # what our hits call it
    title: str
    taxids: list[int]  # its own first; 0 means none


class StoredRecord(NamedTuple):
    number: int  # from 0, among the records of the alias's volumes
    headers: list[Header]
    sequence: str


def read_records(
    folder: Path, database: BlastDatabase, with_sequences: bool
) -> Iterator[StoredRecord]:
    """Yield the records that the alias in `folder` shows, in the database's order."""
    columns = "\t".join(["%o", "%s" if with_sequences else "-", "%a", "%T;%X", "%t"])
    options = blastdbcmd_options(database.nucleotide, "-entry", "all", "-outfmt", columns)
    rows = (line.split("\t", 4) for line in blast_lines(*options, cwd=folder))
    for (number, sequence), own in groupby(rows, itemgetter(0, 1)):
        yield StoredRecord(int(number), [_header(database, *row[2:]) for row in own], sequence)


def _header(database: BlastDatabase, accession: str, taxids: str, title: str) -> Header:
    name = accession
    if database.subjects is not None:
        name, title = (column[subject_row(accession)].as_py() for column in database.subjects)
    elif accession.startswith("BL_ORD_ID:"):  # its IDs were not parsed
        name = title.partition(" ")[0]
    return Header(accession, name, title, [int(taxid) for taxid in taxids.split(";") if taxid])


def taxids_of(headers: Iterable[Header]) -> tuple[int, str]:
    """Work out the `staxid` and `staxids` that BLAST prints for a record with these headers."""
    taxids = [taxid for header in headers for taxid in header.taxids]
    return next(filter(None, taxids), 0), ";".join(map(str, sorted(set(taxids))))


def records_named(folder: Path, layout: Layout, accessions: Iterable[str]) -> np.ndarray:
    """Look accessions up in a database that `indexes_ids`, and list their records' numbers."""
    (folder / "accessions").write_text("".join(f"{name}\n" for name in accessions), "utf-8")
    write_alias(folder, layout, settings={"SEQIDLIST": "accessions"})
    options = blastdbcmd_options(layout.nucleotide, "-entry", "all", "-outfmt", "%o")
    return np.unique(np.fromiter(map(int, blast_lines(*options, cwd=folder)), np.int64))


def record_lengths(layout: Layout, prefix: Path) -> np.ndarray:
    """Work out the length of each record of a volume, as BLAST does to size a restricted search.

    It does not read how many bases are in a record's last byte, but takes 0 to 3 in turn.
    """
    _, starts, *codes = layout.offsets(prefix)
    if not layout.nucleotide:
        return np.diff(starts) - 1
    whole_bytes = (codes[0] - starts)[:-1] - 1
    return 4 * whole_bytes + np.arange(len(whole_bytes)) % 4


def records_of_taxa(
    layout: Layout, prefix: Path, taxids: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Mark the records of a volume that have any of `taxids`, and those that have only those.

    The volumes of a build share a table: the number of records, where each record's TaxIDs end,
    and then the TaxIDs. Only this volume's part is read. The layout must be `maskable`.
    """
    volume = layout.volumes[prefix]
    assert volume.lookup and volume.number is not None
    build = [other for other in layout.volumes.values() if other.lookup == volume.lookup]
    before = sum(other.sequences for other in build if (other.number or 0) < volume.number)
    table = layout.file(volume.lookup.with_suffix(""), "ot")
    bounds = np.fromfile(table, "<i8", volume.sequences + 1, offset=8 * before)
    if not before:
        bounds[0] = 0
    start = 8 * (1 + sum(other.sequences for other in build)) + 4 * int(bounds[0])
    bounds -= bounds[0]
    matches = np.isin(np.fromfile(table, "<i4", bounds[-1], offset=start), taxids)
    firsts = bounds[:-1]
    return np.logical_or.reduceat(matches, firsts), np.logical_and.reduceat(matches, firsts)
