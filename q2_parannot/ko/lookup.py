"""Joining rows stored by protein hash to records stored in input order, on disk."""

import tempfile
from collections.abc import Iterable
from typing import IO

import numpy as np
import pyarrow as pa


class RowsByProtein:
    def __init__(self, batches: Iterable[tuple[np.ndarray, np.ndarray]], dtype: np.dtype) -> None:
        """Each batch has ascending hashes, and rows sorted by `protein`, an index into them."""
        counts: list[np.ndarray] = [np.zeros(1, np.int32)]
        with tempfile.TemporaryFile() as hashes_file, tempfile.TemporaryFile() as rows_file:
            for hashes, rows in batches:
                proteins, count = np.unique(rows["protein"], return_counts=True)
                hashes_file.write(hashes[proteins].tobytes())
                rows_file.write(rows.tobytes())
                counts.append(count)
            # A last protein without rows, sorting after every hash, spares checks for the end.
            hashes_file.write(b"~" * 64)
            rows_file.write(bytes(dtype.itemsize))
            self._hashes = _mapped(hashes_file, np.dtype("S64"))
            self._rows = _mapped(rows_file, dtype)
        self._starts = np.concatenate([*counts, [0]]).cumsum()

    def find(self, hashes: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        """The rows of each hash in turn, and for each row the position of its hash."""
        wanted = np.array(hashes.to_pylist(), "S64")
        places = np.searchsorted(self._hashes, wanted)
        starts = self._starts[places]
        counts = (self._starts[places + 1] - starts) * (self._hashes[places] == wanted)
        positions = np.repeat(np.arange(len(wanted)), counts)
        within = np.arange(len(positions)) - (counts.cumsum() - counts)[positions]
        return self._rows[starts[positions] + within], positions


def _mapped(file: IO[bytes], dtype: np.dtype) -> np.ndarray:
    file.flush()
    return np.asarray(np.memmap(file, dtype, "r"))
