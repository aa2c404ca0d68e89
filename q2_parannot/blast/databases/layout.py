"""The files behind a BLAST database's name: alias files, which list volumes or other aliases."""

import os
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, NamedTuple

from q2_parannot.errors import InputError
from q2_parannot.files.text import read_lines

# BLAST obeys these filters only in the outermost alias, and silently ignores them deeper down.
LIST_FILTERS = ("SEQIDLIST", "TAXIDLIST")
_FILE_FILTERS = (*LIST_FILTERS, "GILIST", "TILIST", "OIDLIST")
_FILTERS = (*_FILE_FILTERS, "FIRST_OID", "LAST_OID", "MEMB_BIT", "OID_MASK_TYPE")


class Volume(NamedTuple):
    """The size and format version of one volume, as its index file gives them."""

    sequences: int
    letters: int
    version: int
    tables_at: int  # where the tables of offsets begin in that file


@dataclass
class Layout:
    """The volumes and files of the database named `prefix`, and any lists that limit it."""

    prefix: Path
    nucleotide: bool
    volumes: dict[Path, Volume] = field(default_factory=dict)
    files: set[Path] = field(default_factory=set)
    list_filters: dict[str, Path] = field(default_factory=dict)
    is_filtered: bool = False  # an alias hides some of the volumes' records

    @property
    def indexes_taxids(self) -> bool:
        return all(volume.version >= 5 for volume in self.volumes.values())

    def numbered_volumes(self) -> Iterator[tuple[Path, Volume, int]]:
        """Yield each volume with its name before it, and the number of its first record after.

        BLAST numbers records from 0, through the volumes in the order of their names.
        """
        first = 0
        for prefix in sorted(self.volumes, key=lambda path: path.name):
            yield prefix, self.volumes[prefix], first
            first += self.volumes[prefix].sequences

    def file(self, prefix: Path, ending: str) -> Path:
        """Name one of this molecule's files: the ending "in" gives `prefix`.nin or .pin."""
        return Path(f"{prefix}.{'n' if self.nucleotide else 'p'}{ending}")

    def require(self, path: Path, size: int = 1) -> Path:
        """Add a file to `files` and return it, refusing one missing or under `size` bytes."""
        if not path.is_file() or path.stat().st_size < size:
            raise _incomplete(path, "is cut short" if path.is_file() else "is missing")
        self.files.add(path)
        return path


def read_layout(prefix: Path, nucleotide: bool) -> Layout:
    """Find every file of a database, checking that each is there and whole."""
    layout = Layout(prefix, nucleotide)
    _add(layout, prefix, ())
    return layout


def _incomplete(path: Path, problem: str) -> InputError:
    return InputError(
        f"The BLAST database is incomplete: {path} {problem}. Download or build it again."
    )


def _add(layout: Layout, prefix: Path, aliases_above: tuple[Path, ...]) -> None:
    """Add the volume named `prefix` to the layout or, if that is an alias, all that it lists."""
    alias = layout.file(prefix, "al")
    # An alias may list the volume that has its own name.
    if not alias.is_file() or alias in aliases_above:
        layout.volumes[prefix] = _read_volume(layout, prefix)
        return
    lines = (line.split(maxsplit=1) for _, line in read_lines(layout.require(alias)))
    settings = {words[0]: words[1].strip() for words in lines if len(words) == 2}
    layout.is_filtered |= not settings.keys().isdisjoint(_FILTERS)
    for key in settings.keys() & _FILE_FILTERS:
        path = layout.require(alias.parent / settings[key])
        if key in LIST_FILTERS and aliases_above:
            raise InputError(
                f"BLAST would ignore the {key} in {alias}, as it is inside another alias. Link "
                "that alias itself."
            )
        if key in LIST_FILTERS:
            layout.list_filters[key] = path
    members = re.findall(r'"([^"]+)"|(\S+)', settings.get("DBLIST", ""))
    if not members:
        raise _incomplete(alias, "lists no volumes")
    for quoted, bare in members:
        _add(
            layout, Path(os.path.normpath(alias.parent / (quoted or bare))), (*aliases_above, alias)
        )


def _read_volume(layout: Layout, prefix: Path) -> Volume:
    """Read a volume's index file, and check the volume's other files against it."""
    index = layout.require(layout.file(prefix, "in"))
    try:
        with index.open("rb") as file:
            version = _number(file)
            if version not in (4, 5):
                raise _incomplete(index, "is not a BLAST index of version 4 or 5")
            file.read(8 if version == 5 else 4)  # the molecule, and the volume's number
            _text(file)  # the title
            lookup = os.fsdecode(_text(file)) if version == 5 else None
            _text(file)  # the date
            sequences = _number(file)
            [letters] = struct.unpack("<Q4x", file.read(12))
            # Tables of offsets follow, and each ends with the size of the file that it indexes.
            tables_at, sizes = file.tell(), []
            for _ in range(3 if layout.nucleotide else 2):
                file.seek(4 * sequences, os.SEEK_CUR)
                sizes.append(_number(file))
    except struct.error:
        raise _incomplete(index, "is cut short") from None
    layout.require(layout.file(prefix, "hr"), sizes[0])
    layout.require(layout.file(prefix, "sq"), sizes[1])
    if lookup:
        _add_lookup_files(layout, prefix.with_name(lookup))
    return Volume(sequences, letters, version, tables_at)


def _add_lookup_files(layout: Layout, lookup: Path) -> None:
    """Add the one set of files in which version 5 keeps the IDs and TaxIDs of all volumes."""
    layout.require(lookup)
    for ending in ("ot", "tf", "to"):
        layout.require(layout.file(lookup.with_suffix(""), ending))


def _number(file: IO[bytes]) -> int:
    return struct.unpack(">I", file.read(4))[0]


def _text(file: IO[bytes]) -> bytes:
    return file.read(_number(file))
