"""Print the benchmark tables as Markdown: `make bench`, or `make bench BENCH=name`."""

import argparse
import logging
import os
import platform
import tempfile
from pathlib import Path

from . import (
    blast_grid,
    blast_merge,
    ko_search,
    ko_study,
    marker_profile,
    read_alignment,
    refinement,
    task_overhead,
    taxdump,
)

BENCHMARKS = {
    "ko-search": ko_search.run,
    "ko-study": ko_study.run,
    "blast-grid": blast_grid.run,
    "blast-merge": blast_merge.run,
    "task-overhead": task_overhead.run,
    "taxdump": taxdump.run,
    "refinement": refinement.run,
    "read-alignment": read_alignment.run,
    "read-memory": read_alignment.run_memory,
    "marker-profile": marker_profile.run,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(BENCHMARKS)}; default all")
    names = parser.parse_args().names or list(BENCHMARKS)
    data = Path(os.environ.get("PARANNOT_DATA", "../shared/data")).resolve()
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"no such benchmark: {', '.join(unknown)}")
    if not data.is_dir():
        parser.error(f"the reference data is not in {data}; set PARANNOT_DATA")
    logging.disable(logging.WARNING)
    print(f"{platform.machine()}, {os.cpu_count()} CPUs, Python {platform.python_version()}")
    for name in names:
        with tempfile.TemporaryDirectory() as scratch:
            BENCHMARKS[name](data, Path(scratch))


if __name__ == "__main__":
    main()
