"""Step 2: align one chunk of reads."""

import gzip
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pyarrow as pa

from q2_parannot.errors import InputError, ProgramError
from q2_parannot.files.scratch import scratch_folder
from q2_parannot.files.stored import Facts, StoredFolder
from q2_parannot.files.tables import write_parquet
from q2_parannot.profiling.reads.fastq import PIECE_BYTES, Block, interleaved
from q2_parannot.profiling.reads.split import ReadChunk, ReadPiece
from q2_parannot.running.chunks import ChunkFacts
from q2_parannot.running.programs import program_output
from q2_parannot.running.threads import available_cpus

from .bowtie2 import PACKAGE, AlignOptions, bowtie2_version, run_bowtie2
from .index import PREFIX, IndexIdentity, ReadIndex, link_into
from .sam import ALIGNMENT_COLUMNS, mapped_only, parse_sam, whole_lines
from .screen import Screen

HITS_FILE = "hits.parquet"
HITS_SCHEMA = pa.schema({"sample_id": pa.string(), **ALIGNMENT_COLUMNS})

_STEP_ASIDE_ABOVE = 0.7  # the share of reads passing at which the screen stops paying


class AlignmentFacts(Facts):
    """How reads were aligned."""

    options: AlignOptions
    bowtie2: str  # its version
    index: IndexIdentity


class ChunkAlignmentsFacts(ChunkFacts):
    alignment: AlignmentFacts
    pieces: list[ReadPiece]


class ChunkAlignments(StoredFolder[ChunkAlignmentsFacts]):
    """One chunk's primary alignments and, if they were asked for, its samples' SAM files."""

    FORMAT = "read-chunk-hits"
    VERSION = 1


def check_options(options: AlignOptions, index: ReadIndex) -> None:
    """Let Bowtie2 object now, on no reads, rather than in every task."""
    with scratch_folder() as scratch:
        link_into(scratch, index.folder)
        (scratch / "none.fastq").touch()
        files = ["--mm", "--no-hd", "-x", PREFIX, "-U", "none.fastq"]
        try:
            run_bowtie2("bowtie2", *options.arguments(), *files, cwd=scratch)
        except ProgramError as error:
            raise InputError(f"Bowtie2 refuses these options. {error}") from error


def align_chunk(
    chunk: ReadChunk, index: ReadIndex, options: AlignOptions, folder: Path, threads: int = 1
) -> ChunkAlignments:
    """Align each piece of a chunk with Bowtie2, and store the primary alignments in `folder`.

    Unaligned reads get no row. With `options.keep_sam`, Bowtie2's records are also kept, in a
    compressed file for each sample. `threads` of 0 means one for each available CPU.
    """
    screen = index.screen if options.may_screen else None

    def alignments(piece: ReadPiece, scratch: Path) -> Iterator[pa.Table]:
        if not _write_reads(chunk.blocks(piece), screen, scratch / "reads.fastq"):
            return
        paired = options.as_pairs and len(piece.files) == 2
        command = [
            *("bowtie2", *options.arguments()),
            *("--threads", threads or available_cpus(), "--reorder"),
            *("--mm", "-x", PREFIX, "--interleaved" if paired else "-U", "reads.fastq"),
            *("--phred33", "--no-unal", "--no-hd"),
        ]
        sam = folder / sam_name(piece.sample_id)
        with (
            gzip.open(sam, "wb", 1) if options.keep_sam else nullcontext() as sam_file,
            program_output(command, package=PACKAGE, cwd=scratch) as output,
        ):
            for text in whole_lines(iter(lambda: output.read(PIECE_BYTES), b"")):
                if sam_file:
                    sam_file.write(text)
                yield with_sample(mapped_only(parse_sam(text)), piece.sample_id)

    with scratch_folder() as scratch:
        link_into(scratch, index.folder)
        tables = (table for piece in chunk.pieces for table in alignments(piece, scratch))
        write_parquet(folder / HITS_FILE, HITS_SCHEMA, tables)
    alignment = AlignmentFacts(options, bowtie2_version(), index.facts.index)
    facts = ChunkAlignmentsFacts(chunk.facts.number, chunk.facts.chunks, alignment, chunk.pieces)
    return ChunkAlignments.finish(folder, facts)


def sam_name(sample_id: str) -> str:
    """Name a sample's SAM file, escaping what a file's name cannot hold."""
    return f"{quote(sample_id, safe=' ')}.sam.gz"


def with_sample(alignments: pa.Table, sample_id: str) -> pa.Table:
    """Put a `sample_id` column in front of a table of alignments."""
    return alignments.add_column(0, "sample_id", pa.repeat(sample_id, len(alignments)))


def _write_reads(blocks: Iterator[list[Block]], screen: Screen | None, path: Path) -> bool:
    """Write the reads that may align, mates interleaved, and say whether there are any."""
    with path.open("wb") as file:
        for mates in blocks:
            chosen = screen.passes(mates) if screen else np.ones(len(mates[0]), bool)
            if chosen.mean() > _STEP_ASIDE_ABOVE and len(chosen) > 1000:
                screen = None
            file.write(interleaved(mates, chosen))
        return file.tell() > 0
