"""Step 2: align one chunk of reads."""

import gzip
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pyarrow as pa

from q2_parannot.errors import InputError, ProgramError
from q2_parannot.files.migration import Manifest
from q2_parannot.files.scratch import scratch_folder
from q2_parannot.files.stored import Facts, StoredFolder
from q2_parannot.files.tables import write_parquet
from q2_parannot.profiling.reads.fastq import PIECE_BYTES, Block, interleaved
from q2_parannot.profiling.reads.split import ReadChunk, ReadPiece
from q2_parannot.running.chunks import ChunkFacts
from q2_parannot.running.programs import program_output
from q2_parannot.running.threads import available_cpus

from . import minimap2
from .bowtie2 import PACKAGE, is_studied, run_bowtie2
from .index import PREFIX, IndexIdentity, ReadIndex, aligner_version, link_into
from .options import BOWTIE2, MINIMAP2, AlignOptions
from .sam import ALIGNMENT_COLUMNS, Batches, mapped_only, parse_sam, whole_lines
from .screen.rules import screen_rules

HITS_FILE = "hits.parquet"
HITS_SCHEMA = pa.schema({"sample_id": pa.string(), **ALIGNMENT_COLUMNS})

_STOP_SCREENING_ABOVE = 0.7  # the share of reads passing at which the screen stops paying


class AlignmentFacts(Facts):
    """How reads were aligned."""

    options: AlignOptions
    aligner_version: str
    index: IndexIdentity

    @property
    def description(self) -> str:
        """The program, its version and its settings, for a report."""
        if self.options.aligner == MINIMAP2:
            return f"minimap2 {self.aligner_version} -x sr"
        extras = self.options.bowtie2_options or ""
        return f"Bowtie2 {self.aligner_version} --{self.options.preset} {extras}"


def name_the_aligner(manifest: Manifest, _old: Path, _new: Path) -> None:
    """Migrate a manifest whose `alignment` dates from when there was only Bowtie2."""
    if alignment := manifest["alignment"]:
        alignment["options"]["aligner"] = BOWTIE2
        alignment["aligner_version"] = alignment.pop("bowtie2")


class ChunkAlignmentsFacts(ChunkFacts):
    alignment: AlignmentFacts
    pieces: list[ReadPiece]


class ChunkAlignments(StoredFolder[ChunkAlignmentsFacts]):
    """One chunk's primary alignments and, if they were asked for, its samples' SAM files."""

    FORMAT = "read-chunk-hits"
    VERSION = 2
    MIGRATIONS = {1: name_the_aligner}


def check_options(options: AlignOptions, index: ReadIndex) -> None:
    """Let Bowtie2 object now, rather than in every task."""
    index.check_suits_bowtie2()
    try:  # it checks its options first, and so never loads the index
        run_bowtie2("bowtie2", *options.arguments(), "--version", cwd=Path("/"))
    except ProgramError as error:
        raise InputError(f"Bowtie2 refuses these options. {error}") from error


def align_chunk(
    chunk: ReadChunk, index: ReadIndex, options: AlignOptions, folder: Path, threads: int = 1
) -> ChunkAlignments:
    """Align each piece of a chunk, and store an alignment of each aligned read in `folder`.

    Unaligned reads get no row. With `options.keep_sam`, the aligner's records are also kept, in a
    compressed file for each sample. `threads` of 0 means one for each available CPU.
    """
    threads, version = threads or available_cpus(), aligner_version(options.aligner)

    def alignments(scratch: Path) -> Iterator[pa.Table]:
        if options.aligner == MINIMAP2:
            batches = minimap2.align_pieces(chunk, index.folder, options, scratch, threads)
        else:
            batches = _with_bowtie2(chunk, index, options, scratch, threads, version)
        with closing(batches):  # so that a failure here ends the aligner at once
            for sample_id, table, text in batches:
                if options.keep_sam:
                    with gzip.open(folder / sam_name(sample_id), "ab", 1) as file:
                        file.write(text)
                yield with_sample(table, sample_id)

    with scratch_folder() as scratch:
        write_parquet(folder / HITS_FILE, HITS_SCHEMA, alignments(scratch))
    alignment = AlignmentFacts(options, version, index.facts.index)
    facts = ChunkAlignmentsFacts(chunk.facts.number, chunk.facts.chunks, alignment, chunk.pieces)
    return ChunkAlignments.finish(folder, facts)


def sam_name(sample_id: str) -> str:
    """Name a sample's SAM file, escaping what a file's name cannot hold."""
    return f"{quote(sample_id, safe=' ')}.sam.gz"


def with_sample(alignments: pa.Table, sample_id: str) -> pa.Table:
    """Put a `sample_id` column in front of a table of alignments."""
    return alignments.add_column(0, "sample_id", pa.repeat(sample_id, len(alignments)))


def _with_bowtie2(
    chunk: ReadChunk,
    index: ReadIndex,
    options: AlignOptions,
    scratch: Path,
    threads: int,
    version: str,
) -> Batches:
    """Run Bowtie2 on each piece of a chunk."""
    table = index.screen if options.screen else None
    link_into(scratch, index.folder)
    for piece in chunk.pieces:
        paired = options.as_pairs and len(piece.files) == 2
        rules = screen_rules(options, paired, version)
        screen = partial(table.passes, rules=rules) if table and rules else None
        if not _write_reads(chunk.blocks(piece), screen, scratch / "reads.fastq"):
            continue
        command = [
            *("bowtie2", *options.arguments()),
            *("--threads", threads, "--reorder"),
            *("--mm", "-x", PREFIX, "--interleaved" if paired else "-U", "reads.fastq"),
            *("--phred33", "--no-unal", "--no-hd"),
            # This leaves SAM as it is, and saves reading the reference's names three times over.
            *(["--refidx"] if is_studied(version) else []),
        ]
        yield piece.sample_id, mapped_only(parse_sam(b"")), b""  # for a SAM file, if none aligns
        with program_output(command, package=PACKAGE, cwd=scratch) as output:
            for text in whole_lines(iter(partial(output.read, PIECE_BYTES), b"")):
                yield piece.sample_id, mapped_only(parse_sam(text)), text


def _write_reads(
    blocks: Iterator[list[Block]], screen: Callable[[list[Block]], np.ndarray] | None, path: Path
) -> bool:
    """Write the reads that may align, mates interleaved, and say whether there are any."""
    with path.open("wb") as file:
        for mates in blocks:
            chosen = screen(mates) if screen else np.ones(len(mates[0]), bool)
            if chosen.mean() > _STOP_SCREENING_ABOVE and len(chosen) > 1000:
                screen = None
            file.write(interleaved(mates, chosen))
        return file.tell() > 0
