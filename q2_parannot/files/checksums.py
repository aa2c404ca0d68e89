"""Checksums that show damage to a stored file, at about the speed of reading it."""

from functools import lru_cache
from pathlib import Path

import xxhash

_PIECE_BYTES = 1 << 18  # small enough to stay in the processor's cache


def checksum(path: Path) -> str:
    """Work out a file's XXH3 checksum. An unchanged file is read once in each process."""
    status = path.stat()
    return _checksum(path.absolute(), (status.st_ino, status.st_size, status.st_mtime_ns))


@lru_cache(4096)
def _checksum(path: Path, _state: tuple[int, ...]) -> str:
    digest, piece = xxhash.xxh3_64(), memoryview(bytearray(_PIECE_BYTES))
    with path.open("rb", buffering=0) as file:
        while size := file.readinto(piece):
            digest.update(piece[:size])
    return digest.hexdigest()
