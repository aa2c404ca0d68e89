"""A reference for aligning reads: an aligner's index, its names and lengths, and its screen."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from q2_parannot.errors import InputError, first_few
from q2_parannot.files.fasta import SequenceFile, format_record, read_fasta
from q2_parannot.files.migration import Manifest
from q2_parannot.files.scratch import scratch_folder
from q2_parannot.files.stored import Facts, StoredFolder
from q2_parannot.files.tables import batched, mapped, repeated_values, write_mappable
from q2_parannot.running.programs import program_output
from q2_parannot.running.threads import available_cpus

from . import minimap2
from .bowtie2 import PACKAGE, bowtie2_version, run_bowtie2
from .index_files import index_parts
from .options import BOWTIE2, MINIMAP2
from .screen import table as seed_table

PREFIX = "index/reference"  # as programs see it from a folder prepared by `link_into`
_SEQUENCES_FILE = "sequences.arrow"
VIRAL = "VDB|"  # begins the names of the viruses in MetaPhlAn 4's index
_SCHEMA = pa.schema({"name": pa.string(), "length": pa.int64()})


class IndexSource(NamedTuple):
    """A FASTA file, or the folder of a Bowtie2 index."""

    path: Path


class IndexIdentity(Facts):
    """Which reference sequences an index is of."""

    sequences: int
    letters: int
    sha256: str


class IndexFacts(Facts):
    index: IndexIdentity
    aligner: str
    aligner_version: str


def _replace_the_screen(manifest: Manifest, old: Path, new: Path) -> None:
    """Migrate from when there was only Bowtie2, and the screen was a filter of 20-mers."""
    manifest.update(aligner=BOWTIE2, aligner_version=manifest.pop("bowtie2"))
    if manifest["files"].pop("screen.bits", None):
        seed_table.write_table(index_parts(old), new)


class ReadIndex(StoredFolder[IndexFacts]):
    """An aligner's index and each sequence's name and length. Bowtie2's usually has a screen."""

    FORMAT = "read-index"
    VERSION = 2
    MIGRATIONS = {1: _replace_the_screen}

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        if self.facts.aligner == BOWTIE2:
            # The manifest cannot show that a file was cut before it was stored.
            index_parts(self.folder)

    @property
    def screen(self) -> seed_table.SeedTable | None:
        """The table of seeds, or None if the reference was too big to have one."""
        if seed_table.FILES.keys() <= set(self.file_names):
            return seed_table.SeedTable(index_parts(self.folder), self.folder)
        return None

    def check_suits_bowtie2(self) -> None:
        """Refuse an index of minimap2's, from which the sequences cannot be had back."""
        if self.facts.aligner != BOWTIE2:
            raise InputError(
                "This index was built for minimap2, and one for Bowtie2 is needed here. Run "
                "build-read-index on the sequences again, without --p-aligner."
            )

    def check_matches(self, expected: pa.Table, kind: str, allow_extras: bool) -> None:
        """Refuse an index that was not built from a database's sequences.

        Args:
            expected: The `name` and `length` of each sequence of the database.
            kind: What messages call the database, such as "catalogue".
            allow_extras: Whether the index may have other sequences too, and names that go on
                after a "/", as MetaPhlAn's may.
        """
        own = mapped(self.folder / _SEQUENCES_FILE)
        rows = pc.index_in(expected["name"], own["name"].combine_chunks())
        resized = pc.not_equal(own["length"].take(rows), expected["length"])
        missing = expected["name"].filter(rows.is_null())
        if allow_extras and len(missing):
            missing = missing.filter(pc.invert(pc.is_in(missing, before_slash(own["name"]))))
        problems = {
            f"the {kind} has sequences that the index lacks": missing,
            "sequences differ in length": expected["name"].filter(resized),
        }
        if not allow_extras:
            extra = np.ones(len(own), bool)
            extra[rows.drop_null().to_numpy()] = False
            problems[f"the index has sequences that the {kind} lacks"] = own["name"].filter(extra)
        for problem, names in problems.items():
            if len(names):
                raise InputError(
                    f"The index and the {kind} do not match: {problem} ({len(names):,}, such as "
                    f"{first_few(names[:3])}). Build the index from the {kind}'s own sequences."
                )


def before_slash(names: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.list_element(pc.split_pattern(names, "/", max_splits=1), 0)


def aligner_version(aligner: str) -> str:
    return minimap2.minimap2_version() if aligner == MINIMAP2 else bowtie2_version()


def link_into(scratch: Path, folder: Path) -> None:
    """Link an index's folder into `scratch`, so that programs run there can open it as PREFIX.

    Bowtie2's scripts stumble over odd characters in paths, so they never see the real one.
    """
    (scratch / PREFIX).parent.symlink_to(folder.absolute())


def build_index(
    source: IndexSource, folder: Path, large: bool = False, threads: int = 1, aligner: str = BOWTIE2
) -> ReadIndex:
    """Index a FASTA file, or the sequences of a Bowtie2 index, in `folder`.

    The sequences are listed beside the index. For Bowtie2, an existing index is copied, and there
    is a seed screen unless the sequences are too many for one. `large` makes Bowtie2 build a
    large index whatever the reference's size.
    """
    version, threads = aligner_version(aligner), threads or available_cpus()
    with scratch_folder() as scratch:
        fasta = scratch / "reference.fna"
        if source.path.is_dir():
            _extract(source.path, fasta)
        else:
            with fasta.open("wb") as file:
                file.writelines(
                    format_record(r.id, r.sequence)
                    for r in SequenceFile(source.path, True).records()
                )
        identity = _list_sequences(fasta, folder)
        if aligner == MINIMAP2:
            minimap2.write_index(fasta, mapped(folder / _SEQUENCES_FILE)["name"], folder, threads)
        elif source.path.is_dir():
            _adopt(source.path, folder, shutil.copyfile)
        else:
            link_into(scratch, folder)
            options = ["--quiet", "--threads", threads, *(["--large-index"] if large else [])]
            run_bowtie2("bowtie2-build", *options, fasta.name, PREFIX, cwd=scratch)
            index_parts(folder)  # a build can end quietly, yet incomplete
    if aligner == BOWTIE2 and identity.letters <= seed_table.LARGEST_REFERENCE:
        seed_table.write_table(index_parts(folder), folder, threads)
    return ReadIndex.finish(folder, IndexFacts(identity, aligner, version))


def _adopt(source: Path, folder: Path, place: Callable[[Path, Path], object]) -> None:
    """Copy or link a Bowtie2 index's files into `folder`, under our names."""
    for part, path in index_parts(source).items():
        place(path.absolute(), folder / f"{Path(PREFIX).name}.{part}{path.suffix}")


def _extract(source: Path, fasta: Path) -> None:
    """Write the sequences of the Bowtie2 index in the folder `source` to a FASTA file."""
    command = ["bowtie2-inspect", "--across", 100_000, Path(PREFIX).name]
    with scratch_folder() as links, fasta.open("wb") as file:
        _adopt(source, links, os.symlink)
        with program_output(command, package=PACKAGE, cwd=links) as output:
            shutil.copyfileobj(output, file)


def _list_sequences(fasta: Path, folder: Path) -> IndexIdentity:
    """Store each sequence's name and length in `folder`, and return the reference's identity."""
    digest = hashlib.sha256()

    def rows() -> Iterator[tuple[str, int]]:
        for record in read_fasta(fasta):
            digest.update(format_record(record.id, record.sequence))
            yield record.id, len(record.sequence)

    write_mappable(folder / _SEQUENCES_FILE, _SCHEMA, batched(rows(), _SCHEMA))
    table = mapped(folder / _SEQUENCES_FILE)
    if not len(table):
        raise InputError("The reference holds no sequences. Give one that has some.")
    # MetaPhlAn's own index repeats the names of some viruses, which are no markers.
    if repeated := [name for name in repeated_values(table["name"]) if not name.startswith(VIRAL)]:
        raise InputError(
            "Reference names must differ in their first word, and these repeat: "
            f"{first_few(repeated)}. Rename or remove the repeats."
        )
    return IndexIdentity(len(table), pc.sum(table["length"]).as_py(), digest.hexdigest())
