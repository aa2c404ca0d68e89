"""The seed screen: sets aside reads that share no 20-mer with the reference.

Bowtie2 starts every alignment from an exact seed of 20 bases or more, so it would reject these
reads anyway, and rejecting reads is where most of its time goes.
"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from q2_parannot.profiling.reads.fastq import Block

from . import _kmers

SEED_LENGTH = 20
# Past this size, most reads share a 20-mer with the reference by chance.
LARGEST_REFERENCE = 1_500_000_000

_NOT_BASES = bytes(set(range(256)) - set(b"ACGT"))


def write_screen(path: Path, sequences: Iterable[bytes], letters: int) -> None:
    """Write a filter of every 20-mer of the sequences, sized for their total of `letters`."""
    # A big reference matches many 20-mers by chance, so a finer filter would gain nothing.
    bits_each = 48 if letters < 100_000_000 else 20
    table = np.zeros(32 * (letters * bits_each // 256 + 1), np.uint8)
    tail = b""
    for sequence in sequences:
        # Bowtie2 indexes the bases end to end, and a seed across a join can start an alignment.
        bases = tail + sequence.translate(None, _NOT_BASES)
        _kmers.add(table, bases)
        tail = bases[1 - SEED_LENGTH :]
    path.write_bytes(table.data)


class Screen:
    """A filter that `write_screen` wrote, opened for testing reads."""

    def __init__(self, path: Path) -> None:
        self._table = np.memmap(path, np.uint8, "r")  # shared by the workers on a node

    def passes(self, mates: list[Block]) -> np.ndarray:
        """Mark the records to align. One mate can rescue the other, so pairs stay whole."""
        flags = (
            _kmers.may_align(self._table, block.text, block.sequence_spans.tobytes())
            for block in mates
        )
        return np.any([np.frombuffer(passing, bool) for passing in flags], axis=0)
