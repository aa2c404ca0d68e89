"""Gene calling, step 1: deal contigs and genomes into chunks."""

import logging
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from q2_parannot.errors import InputError, first_few
from q2_parannot.files.fasta import Record, SequenceFile, format_record, read_fasta
from q2_parannot.files.samples import check_distinct
from q2_parannot.files.stored import StoredFolder

MODES = ("auto", "meta", "single")
FEWEST_TRAINING_BASES = 100_000  # Prodigal's advice

logger = logging.getLogger(__name__)


class Assembly(NamedTuple):
    sample_id: str
    path: Path
    is_genome: bool

    def contigs(self) -> Iterator[Record]:
        return SequenceFile(self.path, nucleotide=True).records()


class Assemblies(list[Assembly]):
    """The samples of a run, sorted by ID."""

    def __init__(self, assemblies: Iterable[Assembly]) -> None:
        super().__init__(sorted(assemblies))
        check_distinct(self)


class ContigChunk(StoredFolder):
    """Pieces of consecutive samples. A genome to train on is always one piece."""

    FORMAT = "contig-chunk"
    VERSION = 1

    @property
    def pieces(self) -> list[dict[str, Any]]:
        """Each has its `sample_id` and `file`, and says whether to `train` on it."""
        return self.manifest["pieces"]

    def contigs(self, piece: dict[str, Any]) -> list[Record]:
        return list(read_fasta(self.folder / piece["file"]))


def split_assemblies(
    assemblies: Assemblies,
    mode: str,
    genetic_code: int | None,
    chunk_bases: int,
    new_folder: Callable[[], Path],
) -> list[ContigChunk]:
    trained = _to_train_on(assemblies, mode)
    untrained = [sample.sample_id for sample in assemblies if sample not in trained]
    if untrained and genetic_code is not None:
        raise InputError(
            f"Genetic code {genetic_code} cannot be set for {first_few(untrained)}: metagenome "
            "mode chooses code 11 or 4 for each contig. Leave the code out or, for genomes of "
            f"{FEWEST_TRAINING_BASES:,} bases or more, run call-genes in single mode."
        )
    chunks: list[tuple[Path, list[dict[str, Any]]]] = []
    room = 0
    for sample in assemblies:
        train = sample in trained
        contigs = sample.contigs()
        contig = next(contigs, None)
        while True:
            if room <= 0:
                chunks.append((new_folder(), []))
                room = chunk_bases
            folder, pieces = chunks[-1]
            name = f"{len(pieces)}.fna"
            pieces.append({"sample_id": sample.sample_id, "file": name, "train": train})
            with (folder / name).open("wb") as file:
                while contig and (train or room > 0):
                    file.write(format_record(contig.id, contig.sequence))
                    room -= len(contig.sequence)
                    contig = next(contigs, None)
            if contig is None:
                break
    return [
        ContigChunk.finish(folder, number=number, chunks=len(chunks), pieces=pieces)
        for number, (folder, pieces) in enumerate(chunks)
    ]


def _to_train_on(assemblies: Assemblies, mode: str) -> set[Assembly]:
    genomes = {s for s in assemblies if mode == "single" or (mode == "auto" and s.is_genome)}
    small = {
        genome
        for genome in genomes
        if sum(len(contig.sequence) for contig in genome.contigs()) < FEWEST_TRAINING_BASES
    }
    if small:
        logger.warning(
            f"Under {FEWEST_TRAINING_BASES:,} bases, so called in metagenome mode: "
            f"{first_few(sorted(genome.sample_id for genome in small))}."
        )
    return genomes - small
