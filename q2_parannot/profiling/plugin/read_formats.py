"""Reading and writing q2-types' folders of reads."""

import csv
import re
from collections import defaultdict
from pathlib import Path

from q2_parannot.errors import InputError
from q2_parannot.files.text import read_lines
from q2_parannot.profiling.reads.read_sets import ReadSet, ReadSets, pool, read_fastq_list

_DIRECTIONS = ("forward", "reverse")


def read_samples(folder: Path) -> ReadSets:
    """List the samples in one of q2-types' folders of reads, refusing Phred 64 qualities."""
    lines = (line for _, line in read_lines(folder / "MANIFEST") if not line.startswith("#"))
    files: defaultdict[str, dict[str, Path]] = defaultdict(dict)
    for row in csv.DictReader(lines):
        files[row["sample-id"]][row["direction"]] = folder / row["filename"]
    if re.search(r"phred-offset\W+64", (folder / "metadata.yml").read_text()):
        raise InputError(
            "These reads have Phred 64 qualities. Import them with a Phred64 manifest format."
        )
    return ReadSets(
        ReadSet(
            sample_id, [tuple(paths[direction] for direction in _DIRECTIONS if direction in paths)]
        )
        for sample_id, paths in sorted(files.items())
    )


def import_fastq_list(path: Path, folder: Path, paired: bool) -> None:
    """Fill one of q2-types' folders of reads from SOAPMetaS's list, pooling each sample's files."""
    manifest = [["sample-id", "filename", "direction"]]
    for number, sample in enumerate(read_fastq_list(path, paired)):
        names = [
            f"{sample.sample_id}_{number}_L001_R{mate + 1}_001.fastq.gz"
            for mate in range(len(sample.runs[0]))
        ]
        pool(sample, [folder / name for name in names])
        manifest += [[sample.sample_id, *entry] for entry in zip(names, _DIRECTIONS, strict=False)]
    with (folder / "MANIFEST").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(manifest)
    (folder / "metadata.yml").write_text("{phred-offset: 33}\n")
