"""Sequences that wait on disk to be read again in the order of their hashes."""

import hashlib
from array import array
from typing import IO

import numpy as np


class SequenceSpool:
    """A file of sequences, numbered from 0, which keeps only 40 bytes for each in memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._digests = bytearray()
        self._offsets = array("q", [0])

    def add(self, sequence: bytes) -> str:
        """Append a sequence, and return its SHA-256."""
        digest = hashlib.sha256(sequence).digest()
        self._digests += digest
        self._offsets.append(self._offsets[-1] + self._file.write(sequence))
        return digest.hex()

    def lengths(self) -> np.ndarray:
        return np.diff(self._offsets).astype("<i4")

    def digests(self) -> np.ndarray:
        return np.frombuffer(self._digests, "S32")

    def read(self, number: int) -> tuple[str, bytes]:
        """Return a sequence after its hash. Nothing can be added from then on."""
        self._file.seek(self._offsets[number])
        sequence = self._file.read(self._offsets[number + 1] - self._offsets[number])
        return self._digests[32 * number : 32 * number + 32].hex(), sequence
