"""A nucleotide database's records as BLAST packs them, read many times sooner than as text.

A record is its bases, four to a byte in the order ACGT, and then a list of its ambiguity codes.
Among the bases, each code is replaced by one of those that it stands for.
"""

import struct
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .layout import Layout

_WIDE_ENTRIES = 1 << 31  # a flag on the length of a list of codes


class PackedRecords(NamedTuple):
    """Consecutive records of one volume."""

    first: int  # its number in the database
    data: np.ndarray  # their bytes, end to end
    starts: np.ndarray  # of each record in `data`, and the end of the last
    code_starts: np.ndarray  # of each record's list of codes, which may be empty

    def code_runs(self) -> Iterator[tuple[int, int]]:
        """Yield where each run of an ambiguity code begins, in bases of `data`, and its length."""
        for record in np.flatnonzero(self.code_starts < self.starts[1:]).tolist():
            listed = self.data[self.code_starts[record] : self.starts[record + 1]]
            flags, *words = struct.unpack(f">{len(listed) // 4}I", listed.data)
            origin = 4 * int(self.starts[record])
            # An entry is four bits for the code, then the run's length less 1, then its place.
            if flags & _WIDE_ENTRIES:
                for head, place in zip(words[::2], words[1::2], strict=True):
                    yield origin + place, (head >> 16 & 0xFFF) + 1
            else:
                for word in words:
                    yield origin + (word & 0xFFFFFF), (word >> 24 & 0xF) + 1


def read_packed(
    layout: Layout, first: int, end: int, most_records: int, most_bytes: int
) -> Iterator[PackedRecords]:
    """Yield the records from number `first` up to `end`, in blocks of at least one."""
    for prefix, volume, before in layout.numbered_volumes():
        at, stop = max(0, first - before), min(volume.sequences, end - before)
        if at >= stop:
            continue
        _, starts, code_starts = layout.offsets(prefix)
        while at < stop:
            fitting = int(np.searchsorted(starts, starts[at] + most_bytes))
            until, origin = min(stop, at + most_records, fitting), starts[at]
            size = starts[until] - origin
            data = np.fromfile(layout.file(prefix, "sq"), np.uint8, size, offset=origin)
            yield PackedRecords(
                before + at, data, starts[at : until + 1] - origin, code_starts[at:until] - origin
            )
            at = until
