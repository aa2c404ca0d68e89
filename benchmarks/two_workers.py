"""Two parsl workers beside one process, on the same chunks of an exhaustive KO search."""

import shutil
from functools import partial
from pathlib import Path

from .commands import WORKSTATION, qiime
from .families import SWISS_PROT
from .measure import new_folder, print_row, start_table
from .stand_in import unpack_subset

THREADS = """
[[parsl.executors]]
class = "ThreadPoolExecutor"
label = "default"
max_threads = 2
"""


def run(data: Path, scratch: Path) -> None:
    run_qiime = partial(qiime, cwd=scratch)
    shutil.copyfile(SWISS_PROT / "Bacteria/sprot", (proteins := new_folder(scratch)) / "sprot.faa")
    for words, source in {
        "--type GeneSets --input-format FastaFolder --output-path in": proteins,
        "--type KofamDB --input-format KofamFolder --output-path db": unpack_subset(data, scratch),
    }.items():
        run_qiime(f"tools import {words} --input-path", source)
    search = "parannot annotate-kos --i-sequences in.qza --i-db db.qza --p-search exhaustive"
    (scratch / "threads.toml").write_text(THREADS)
    search += " --p-chunk-size 2100 --output-dir"
    start_table("Swiss-Prot's bacteria on the real profiles", "Run", "Wall seconds", "Speed-up")
    print_row("serial", serial := run_qiime(search, "serial").wall, "")
    for kind, config in {"threads": "threads.toml", "processes": WORKSTATION}.items():
        wall = run_qiime(search, kind, "--parallel-config", config).wall
        print_row(f"two workers, as {kind}", wall, f"{serial / wall:.2f}x")
