import numpy as np

def add(table: np.ndarray, bases: bytes, /) -> None:
    """Add every 20-mer of a run of A, C, G and T."""

def may_align(table: np.ndarray, text: bytes, spans: bytes, /) -> bytes:
    """A flag for each read. `spans` holds its start and end in `text`, as two int64."""
