"""align-reads beside plain Bowtie2, against a generated reference of 2.1 Gbp."""

from pathlib import Path

from .marker_indexes import tripled_markers
from .read_alignment import TWO_MILLION, compare


def run(data: Path, scratch: Path) -> None:
    compare("The markers and two relatives of each", tripled_markers(), TWO_MILLION, data, scratch)
