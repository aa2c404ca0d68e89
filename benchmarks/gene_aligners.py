"""profile-genes with minimap2 beside profile-genes with Bowtie2, as whole commands."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
from qiime2 import Artifact

from q2_parannot.files.fasta import read_fasta
from q2_parannot.profiling.alignment.options import ALIGNERS

from .commands import qiime
from .measure import gunzipped, new_folder, print_row, start_table

READS, READ_LENGTH, ERRORS = 2_000_000, 150, 0.01
_AT_ONCE = 20_000


def run(data: Path, scratch: Path) -> None:
    source = data / "profiling/comg_genes"
    fasta = gunzipped(source / "genes.fna.gz", scratch)
    matrix = gunzipped(source / "genes.matrix.gz", new_folder(scratch))
    Artifact.import_data("FeatureData[Sequence]", str(fasta)).save(str(scratch / "genes"))
    catalog = Artifact.import_data("GeneCatalog", str(matrix.parent), "CatalogFolder")
    catalog.save(str(scratch / "catalog"))
    Artifact.import_data(
        "SampleData[PairedEndSequencesWithQuality]",
        str(write_pairs(fasta, scratch)),
        "SoapMetaSFastqList",
    ).save(str(scratch / "reads"))

    start_table(
        f"profile-genes on {READS:,} reads, in pairs: CPU seconds",
        *("Aligner", "build-read-index", "profile-genes", "Speed-up", "Counted", "On their gene"),
    )
    seconds = []
    for aligner, name in ALIGNERS.items():
        index = qiime(
            f"parannot build-read-index --i-reference genes.qza --p-aligner {aligner} "
            f"--o-index {aligner}.qza",
            cwd=scratch,
        )
        profile = qiime(
            f"parannot profile-genes --i-reads reads.qza --i-index {aligner}.qza "
            f"--i-catalog catalog.qza --p-aligner {aligner} --output-dir {aligner}",
            cwd=scratch,
        )
        seconds.append(profile.cpu)
        hits = Artifact.load(scratch / aligner / "hits.qza").view(pd.DataFrame).query("mapq >= 6")
        right = (hits["read"].str.partition("~")[2] == hits["reference"]).mean()
        print_row(
            *(name, index.cpu, profile.cpu, f"{seconds[0] / profile.cpu:.1f}x"),
            *(f"{len(hits) / READS:.1%}", f"{right:.1%}"),
        )


def write_pairs(fasta: Path, folder: Path) -> Path:
    """Draw fragments of 300 to 400 bases from inside the genes, and name each after its gene."""
    rng, genes = np.random.default_rng(0), list(read_fasta(fasta))
    names, lengths = [g.id.encode() for g in genes], np.array([len(g.sequence) for g in genes])
    letters, codes = np.frombuffer(b"ACGT", np.uint8), np.zeros(256, np.uint8)
    codes[letters] = range(4)
    bases = codes[np.frombuffer(b"".join(gene.sequence for gene in genes), np.uint8)]
    firsts, room = lengths.cumsum() - lengths, np.maximum(lengths - 400, 0)
    quality, offsets = b"I" * READ_LENGTH, np.arange(READ_LENGTH)
    with (
        gzip.open(folder / "1.fq.gz", "wb", 1) as one,
        gzip.open(folder / "2.fq.gz", "wb", 1) as two,
    ):
        for done in range(0, READS // 2, _AT_ONCE):
            chosen = rng.choice(len(genes), _AT_ONCE, p=room / room.sum())
            starts = firsts[chosen] + rng.integers(room[chosen])
            ends = starts + rng.integers(300, 400, _AT_ONCE)
            mates = bases[starts[:, None] + offsets], 3 - bases[ends[:, None] - offsets]
            for file, mate in zip((one, two), mates, strict=True):
                reads = letters[(mate + (rng.random(mate.shape) < ERRORS)) % 4]
                file.write(
                    b"".join(
                        b"@%d~%b\n%b\n+\n%b\n" % (done + n, names[gene], read.tobytes(), quality)
                        for n, (gene, read) in enumerate(zip(chosen, reads, strict=True))
                    )
                )
    (folder / "reads.list").write_text("lane\tsample\t1.fq.gz\t2.fq.gz\n")
    return folder / "reads.list"
