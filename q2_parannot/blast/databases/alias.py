"""Alias files, which show BLAST part of a database without copying any of it."""

import re
from collections.abc import Iterator, Mapping
from math import ceil
from pathlib import Path

import numpy as np

from q2_parannot.blast.blast_plus import run_blast
from q2_parannot.files.stored import Facts
from q2_parannot.files.text import read_lines

from .layout import Layout

ALIAS = "target"


class Size(Facts):
    sequences: int
    letters: int

    def as_alias_settings(self) -> dict[str, int]:
        """Word the lines that make BLAST search any part as if the database had this size.

        E-values and its internal cutoffs then ignore how the search was divided.
        """
        return {
            **dict.fromkeys(["NSEQ", "STATS_NSEQ"], self.sequences),
            **dict.fromkeys(["LENGTH", "STATS_TOTLEN"], self.letters),
        }


def write_alias(
    folder: Path,
    layout: Layout,
    taxids: np.ndarray | None = None,
    settings: Mapping[str, int] = {},
    records: np.ndarray | None = None,
) -> None:
    """Write an alias by which programs run in `folder` can open the database as ALIAS.

    With `taxids`, it shows only the records of exactly those taxa. Each of `settings` becomes a
    line of the alias file. With `records`, which are ascending numbers in a database that is not
    `is_filtered`, it shows only those.
    """
    members = [layout.prefix] if records is None else _masked_volumes(folder, layout, records)
    listed_members = " ".join(f'"{member}"' for member in members)
    lines = [f"DBLIST {listed_members}", *(f"{key} {value}" for key, value in settings.items())]
    lists = dict(layout.list_filters)
    if taxids is not None:
        # Unlike -taxidlist, an alias means exactly these TaxIDs in every release of BLAST.
        # The binary form, unlike text, can hold 0, the TaxID of records that have none.
        lists["TAXIDLIST"] = folder / "taxids"
        listed = np.concatenate([[2**32 - 1, len(taxids)], taxids]).astype(">u4")
        (folder / "taxids").write_bytes(listed.tobytes())
    for key, path in lists.items():
        (folder / key).unlink(missing_ok=True)
        (folder / key).symlink_to(path)
        lines.append(f"{key} {key}")
    layout.file(folder / ALIAS, "al").write_text("\n".join(lines) + "\n", errors="surrogateescape")


def _masked_volumes(folder: Path, layout: Layout, records: np.ndarray) -> list[Path]:
    """Write an alias for each volume that has some of the records, and return their names.

    One mask over several volumes would silently lose hits.
    """
    names = []
    for prefix, volume, first in layout.numbered_volumes():
        own = records[slice(*np.searchsorted(records, [first, first + volume.sequences]))] - first
        if not len(own):
            continue
        # A mask is the last record's number, and then a bit for each, padded to 32.
        bits = np.zeros(32 * ceil(volume.sequences / 32), bool)
        bits[own] = True
        names.append(name := Path(f"{ALIAS}-{first}"))
        last = (volume.sequences - 1).to_bytes(4, "big")
        (folder / f"{name}.mask").write_bytes(last + np.packbits(bits).tobytes())
        layout.file(folder / name, "al").write_text(
            f'DBLIST "{prefix}"\nOIDLIST {name}.mask\n', errors="surrogateescape"
        )
    return names


def measure(folder: Path, layout: Layout, taxids: np.ndarray | None = None) -> Size:
    """Measure the database, or its records of `taxids`, as BLAST would for its statistics.

    `folder` is scratch space, and any alias in it is replaced.
    """
    write_alias(folder, layout, taxids)
    said = _blastdbcmd(folder, layout, "-info")
    counts = re.findall(r"([\d,]+) sequences; ([\d,]+) total", said)[-1]
    return Size(*(int(count.replace(",", "")) for count in counts))


def taxids_present(folder: Path, layout: Layout) -> np.ndarray:
    """List the database's TaxIDs in ascending order, with 0 if some records have none."""
    write_alias(folder, layout)
    lines = _blastdbcmd(folder, layout, "-tax_info", "-outfmt", "%T").splitlines()
    return np.unique(np.array([line for line in lines if line.isdecimal()], np.int64))


def subject_ids(folder: Path, layout: Layout) -> Iterator[str]:
    """Yield each record's ID as searches report it.

    That is its accession or, if the database's IDs were not parsed, the first word of its title.
    """
    write_alias(folder, layout)
    _blastdbcmd(folder, layout, "-entry", "all", "-outfmt", "%a %t", "-out", "ids")
    for _, line in read_lines(folder / "ids"):
        accession, *title = line.split()
        was_parsed = not accession.startswith("BL_ORD_ID:")  # or BLAST has only numbered it
        yield accession if was_parsed else title[0]


def _blastdbcmd(folder: Path, layout: Layout, *options: str) -> str:
    molecule = "nucl" if layout.nucleotide else "prot"
    return run_blast("blastdbcmd", "-db", ALIAS, "-dbtype", molecule, *options, cwd=folder)
