"""Samples: one FASTA file each, of proteins or of genes."""

import logging
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from q2_parannot.errors import InputError, first_few
from q2_parannot.files.fasta import format_record
from q2_parannot.files.samples import check_distinct
from q2_parannot.files.stored import MANIFEST, StoredFolder
from q2_parannot.files.text import COMPRESSION_ENDINGS

from .proteins import holds_nucleotides, read_records

FASTA_ENDINGS = (".faa", ".fna", ".fa", ".fasta", ".fas", ".ffn", ".pep", ".cds")
_ENDING = re.compile(
    "({})({})?$".format(
        *("|".join(map(re.escape, e)) for e in (FASTA_ENDINGS, COMPRESSION_ENDINGS))
    ),
    re.IGNORECASE,
)

# FeatureData has no samples, so all of it counts as one.
ONLY_SAMPLE = "sequences"

logger = logging.getLogger(__name__)


class GeneSet(NamedTuple):
    sample_id: str
    path: Path
    nucleotide: bool
    vetted: bool = False  # part of a file that has already passed for genes


class GeneSetList(list[GeneSet]):
    """The samples of a run, sorted by ID."""

    def __init__(self, gene_sets: Iterable[GeneSet]) -> None:
        super().__init__(sorted(gene_sets))
        check_distinct(self)


class StoredGeneSets(StoredFolder):
    FORMAT = "gene-sets"
    VERSION = 1

    def gene_sets(self) -> GeneSetList:
        files = [self.folder / name for name in self.manifest["files"]]
        vetted = self.manifest.get("vetted", False)
        return GeneSetList(GeneSet(f.stem, f, f.suffix == ".fna", vetted) for f in files)


def is_fasta_name(file_name: str) -> bool:
    return _ENDING.search(file_name) is not None


def sample_id(file_name: str) -> str:
    return _ENDING.sub("", file_name)


def classify(path: Path) -> GeneSet:
    """A `.faa` file is protein; any other is judged by its letters."""
    ending = _ENDING.search(path.name)
    named_as_protein = ending is not None and ending[1].lower() == ".faa"
    return GeneSet(sample_id(path.name), path, not named_as_protein and holds_nucleotides(path))


def fasta_files(folder: Path) -> list[Path]:
    entries = sorted(folder.glob("[!.]*"))
    files = [path for path in entries if is_fasta_name(path.name) and not path.is_dir()]
    if not files:
        raise InputError(
            f"{folder} holds no FASTA file. Names must end in {', '.join(FASTA_ENDINGS)}, "
            "with or without a compression ending."
        )
    if ignored := sorted({path.name for path in set(entries) - set(files)} - {MANIFEST}):
        logger.warning(f"Ignored in {folder}, as not named like FASTA files: {first_few(ignored)}.")
    return files


def import_gene_sets(source: Path, folder: Path) -> StoredGeneSets:
    """Check a folder of FASTA files and store a clean copy of each."""
    for sample in GeneSetList(map(classify, fasta_files(source))):
        ending = ".fna" if sample.nucleotide else ".faa"
        with (folder / (sample.sample_id + ending)).open("wb") as file:
            for record in read_records(sample.path, sample.nucleotide):
                file.write(format_record(record.header, record.sequence))
    return StoredGeneSets.finish(folder)
