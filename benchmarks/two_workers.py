"""Two parsl workers beside one process, on the same chunks of an exhaustive KO search."""

import shutil
from functools import partial
from pathlib import Path

from .commands import WORKSTATION, qiime
from .families import SWISS_PROT
from .measure import new_folder, print_row, start_table
from .stand_in import unpack_subset


def run(data: Path, scratch: Path) -> None:
    run_qiime = partial(qiime, cwd=scratch)
    shutil.copyfile(SWISS_PROT / "Bacteria/sprot", (proteins := new_folder(scratch)) / "sprot.faa")
    for words, source in {
        "--type GeneSets --input-format FastaFolder --output-path in": proteins,
        "--type KofamDB --input-format KofamFolder --output-path db": unpack_subset(data, scratch),
    }.items():
        run_qiime(f"tools import {words} --input-path", source)
    search = "parannot annotate-kos --i-sequences in.qza --i-db db.qza --p-search exhaustive"
    one, two = (
        run_qiime(search, "--p-chunk-size", 2100, "--output-dir", *more).wall
        for more in (["one"], ["two", "--parallel-config", WORKSTATION])
    )
    start_table(
        "Swiss-Prot's bacteria on the real profiles: wall seconds",
        "Serial",
        "Two workers",
        "Speed-up",
    )
    print_row(one, two, f"{one / two:.2f}x")
