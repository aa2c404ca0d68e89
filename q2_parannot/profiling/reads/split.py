"""Step 1: check the reads, and deal them into chunks: big samples split, small ones grouped."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa

from q2_parannot.errors import InputError, first_few
from q2_parannot.files.stored import StoredFolder
from q2_parannot.running.chunks import ChunkFacts

from .fastq import PIECE_BYTES, Block, in_step, parse_blocks
from .read_sets import ReadSets

# Each piece of a chunk costs a start of Bowtie2, so a chunk holds only so many.
_MOST_PIECES = 100
LONGEST_READ = 2000  # Bowtie2's time grows with the square of a read's length

logger = logging.getLogger(__name__)


@dataclass
class ReadPiece:
    """The reads of one sample that are in a chunk."""

    sample_id: str
    files: list[str] = field(default_factory=list)  # one for each mate; none without reads
    lengths: dict[int, int] = field(default_factory=dict)  # how many reads have each


class ReadChunkFacts(ChunkFacts):
    pieces: list[ReadPiece]


class ReadChunk(StoredFolder[ReadChunkFacts]):
    """Pieces of consecutive samples, with headers untouched: Bowtie2 breaks ties by them."""

    FORMAT = "read-chunk"
    VERSION = 1

    @property
    def pieces(self) -> list[ReadPiece]:
        return self.facts.pieces

    def blocks(self, piece: ReadPiece) -> Iterator[list[Block]]:
        """Read a piece's records, with a block for each mate."""
        paths = tuple(self.folder / name for name in piece.files)
        return in_step([parse_blocks(_unpacked(path), path) for path in paths], paths)


def split_reads(
    samples: ReadSets, chunk_size: int, new_folder: Callable[[], Path]
) -> list[ReadChunk]:
    """Check the samples' reads, and deal them in order into chunks of up to `chunk_size`.

    A pair counts as one, and stays together. A sample without reads is kept, as an empty piece.
    `new_folder` makes an empty folder for each chunk.
    """
    writers = [_ChunkWriter(new_folder(), chunk_size)]
    empty = []

    def start_piece(sample_id: str) -> None:
        if writers[-1].full:
            writers[-1].close_piece()
            writers.append(_ChunkWriter(new_folder(), chunk_size))
        writers[-1].start_piece(sample_id)

    for sample in samples:
        start_piece(sample.sample_id)
        for mates in sample.blocks():
            _check_lengths(mates, sample.sample_id)
            while mates := writers[-1].write(mates):
                start_piece(sample.sample_id)
        if not writers[-1].pieces[-1].files:
            empty.append(sample.sample_id)
    writers[-1].close_piece()
    if empty:
        logger.warning(f"These samples have no reads, and are kept: {first_few(empty)}.")
    return [
        ReadChunk.finish(writer.folder, ReadChunkFacts(number, len(writers), writer.pieces))
        for number, writer in enumerate(writers)
    ]


def _check_lengths(mates: list[Block], sample_id: str) -> None:
    for block in mates:
        if (length := block.lengths.max()) > LONGEST_READ:
            name = block.names[block.lengths.argmax()].as_py()[1:80].decode(errors="replace")
            raise InputError(
                f"Sample {sample_id}: read {name} has {length:,} bases, over the limit of "
                f"{LONGEST_READ:,}. Only short reads can be aligned here, so remove the long ones."
            )


class _ChunkWriter:
    def __init__(self, folder: Path, room: int) -> None:
        self.folder = folder
        self.pieces: list[ReadPiece] = []
        self._room = room
        self._files: list[pa.NativeFile] = []

    @property
    def full(self) -> bool:
        return not self._room or len(self.pieces) == _MOST_PIECES

    def start_piece(self, sample_id: str) -> None:
        self.close_piece()
        self.pieces.append(ReadPiece(sample_id))

    def close_piece(self) -> None:
        while self._files:
            self._files.pop().close()

    def write(self, mates: list[Block]) -> list[Block]:
        """Add reads to the current piece, and return those that did not fit, if any."""
        piece, count = self.pieces[-1], min(self._room, len(mates[0]))
        if not count:
            return mates
        if not self._files:
            piece.files = [
                f"{len(self.pieces)}.{mate}.fastq.lz4" for mate in range(1, len(mates) + 1)
            ]
            self._files = [pa.output_stream(self.folder / name) for name in piece.files]
        parts = [block.split(count) for block in mates]
        for file, (head, _) in zip(self._files, parts, strict=True):
            file.write(head.text)
            piece.lengths = Counter(piece.lengths) + Counter(length_counts(head.lengths))
        self._room -= count
        return [tail for _, tail in parts if tail]


def length_counts(lengths: np.ndarray) -> dict[int, int]:
    """Count how many reads have each length."""
    distinct, counts = np.unique(lengths, return_counts=True)
    return dict(zip(distinct.tolist(), counts.tolist(), strict=True))


def _unpacked(path: Path) -> Iterator[bytes]:
    with pa.input_stream(path) as file:
        yield from iter(lambda: file.read(PIECE_BYTES), b"")
