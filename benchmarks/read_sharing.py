"""Whether two workers share a Bowtie2 index."""

from pathlib import Path

from .commands import WORKSTATION, qiime
from .marker_indexes import all_markers
from .measure import print_row, start_table
from .reads import repeated_reads


def run(data: Path, scratch: Path) -> None:
    index = all_markers()
    (scratch / "list").write_text(f"lane\tsample\t{repeated_reads(data, scratch, 2_000_000)}\n")
    qiime("tools cache-create --cache cache", cwd=scratch)
    store = "tools cache-import --cache cache --key"
    qiime(f"{store} index --type ParannotReadIndex --input-path", index.absolute(), cwd=scratch)
    reads = "--type SampleData[SequencesWithQuality] --input-format SoapMetaSFastqList"
    qiime(f"{store} reads {reads} --input-path list", cwd=scratch)
    usage = qiime(
        "parannot align-reads --i-reads cache:reads --i-index cache:index --use-cache cache",
        *("--p-chunk-size", 1_000_000, "--o-hits", "hits", "--parallel-config", WORKSTATION),
        cwd=scratch,
    )
    start_table(
        "Two workers aligning at once: MiB",
        *("Index and screen", "Mapped, summed", "Mapped, counted once", "Private, largest process"),
    )
    size = sum(path.stat().st_size for path in index.iterdir()) / 2**20
    print_row(*map(round, (size, usage.mapped, usage.mapped_once, usage.private)))
