"""Real reads, repeated to any number."""

import gzip
from pathlib import Path

from q2_parannot.profiling.reads.fastq import read_blocks

from .measure import new_folder


def repeated_reads(data: Path, scratch: Path, count: int, sample: str = "sample1") -> Path:
    """Write `count` reads as FASTQ, from the files whose names start with `sample`."""
    files = sorted(data.glob(f"profiling/reads/{sample}*"))
    lines = b"".join(block.text for file in files for block in read_blocks(file)).splitlines(True)
    copies, rest = divmod(4 * count, len(lines))
    whole, part = (gzip.compress(b"".join(some)) for some in (lines, lines[:rest]))
    (path := new_folder(scratch) / "reads.fastq.gz").write_bytes(whole * copies + part)
    return path
