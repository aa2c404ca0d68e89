"""align-reads beside plain Bowtie2."""

import gzip
import os
from pathlib import Path

from q2_parannot.profiling.alignment.bowtie2 import run_bowtie2
from q2_parannot.profiling.alignment.index import (
    PREFIX,
    IndexSource,
    ReadIndex,
    build_index,
    link_into,
)

from .measure import new_folder, print_row, start_table, timed

SAMPLE = ("sample1_R1.fastq.gz", "sample1_R2.fastq.gz")
SAMPLE_READS = 40_000


def repeated_reads(data: Path, scratch: Path, reads: int) -> Path:
    text = b"".join(
        gzip.decompress((data / "profiling/reads" / name).read_bytes()) for name in SAMPLE
    )
    path = new_folder(scratch) / "reads.fastq.gz"
    path.write_bytes(gzip.compress(text) * (reads // SAMPLE_READS))
    return path


def subset_index(data: Path, scratch: Path) -> ReadIndex:
    source = IndexSource(data / "profiling/v20_subset/markers.fna.gz")
    return build_index(source, new_folder(scratch))


def run(data: Path, scratch: Path) -> None:
    """PARANNOT_READ_INDEX may name an exported index to use instead of the v20 subset."""
    # Imported here, so that the processes of the memory benchmarks do not load them.
    import pandas as pd
    from qiime2 import Artifact
    from qiime2.sdk import PluginManager

    align_reads = PluginManager().plugins["parannot"].actions["align_reads"]
    folder = Path(os.environ.get("PARANNOT_READ_INDEX") or subset_index(data, scratch).folder)
    index = Artifact.import_data(align_reads.signature.inputs["index"].qiime_type, str(folder))
    fastq = repeated_reads(data, scratch, 1_000_000)
    (listing := scratch / "reads.list").write_text(f"lane\tsample\t{fastq}\n")
    reads = Artifact.import_data(
        "SampleData[SequencesWithQuality]", str(listing), "SoapMetaSFastqList"
    )
    link_into(scratch, folder)
    options = ["--very-sensitive", "--no-unal", "--no-hd", "-x", PREFIX, "-U", fastq]

    plain = timed(run_bowtie2, "bowtie2", *options, cwd=scratch)
    records = (line.split("\t") for line in plain.result.splitlines())
    theirs = [
        [read, int(flag), marker, int(at), int(mapq)]
        for read, flag, marker, at, mapq, *_ in records
    ]
    start_table(
        f"Aligning 1,000,000 reads, of which {len(theirs):,} align",
        "Run",
        "CPU seconds",
        "Speed-up",
        "Same alignments",
    )
    print_row("plain Bowtie2", plain.cpu, "", "")
    for name, screen in {"align-reads": True, "align-reads without the screen": False}.items():
        ours = timed(align_reads, reads, index, screen=screen)
        hits = ours.result.hits.view(pd.DataFrame)[
            ["read", "flag", "reference", "position", "mapq"]
        ]
        print_row(
            name,
            ours.cpu,
            f"{plain.cpu / ours.cpu:.2f}x",
            "yes" if hits.values.tolist() == theirs else "NO",
        )
