"""Big references for aligning reads to. Each is indexed once, and kept in the environment."""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

from q2_parannot.files.fasta import format_record, read_fasta
from q2_parannot.files.scratch import scratch_folder
from q2_parannot.files.stored import MANIFEST
from q2_parannot.profiling.alignment.index import IndexSource, build_index

MARKERS = Path(sys.prefix, "opt/metaphlan2-data/var/lib/metaphlan2-data/markers.fasta")
_DIVERGENCE = 0.15  # about that of related species' genes


def all_markers() -> Path:
    """Index Debian's copy of MetaPhlAn 2's markers, which takes about 20 CPU minutes."""
    return _kept("all-markers", lambda _: MARKERS)


def tripled_markers() -> Path:
    """Index those markers with two relatives of each, which takes over an hour."""
    return _kept("tripled-markers", write_tripled)


def write_tripled(folder: Path) -> Path:
    rng, letters = np.random.default_rng(0), np.frombuffer(b"ACGT", np.uint8)
    with (folder / "tripled.fna").open("wb") as file:
        for record in read_fasta(MARKERS):
            file.write(format_record(record.id, record.sequence))
            for relative in (1, 2):
                bases = np.frombuffer(record.sequence, np.uint8).copy()
                redrawn = np.flatnonzero(rng.random(len(bases)) < _DIVERGENCE * 4 / 3)
                bases[redrawn] = letters[rng.integers(4, size=len(redrawn))]
                file.write(format_record(f"{record.id}_{relative}", bases.tobytes()))
    return folder / "tripled.fna"


def _kept(name: str, fasta_in: Callable[[Path], Path]) -> Path:
    folder = Path(sys.prefix, "var", name)
    if not (folder / MANIFEST).exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        with scratch_folder() as scratch:
            build_index(IndexSource(fasta_in(scratch)), folder, threads=0)
    return folder
