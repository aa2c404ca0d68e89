"""Print the benchmark tables as Markdown: `make bench`, or `make bench BENCH=name`."""

import argparse
import logging
import os
import platform
from importlib import import_module
from pathlib import Path

from q2_parannot.files.scratch import scratch_folder

# Each is a module with a function `run`. Only the one in use is loaded, as the processes whose
# memory is measured load whatever this file does.
BENCHMARKS = """ko-search ko-full-size ko-scale ko-recall ko-study task-overhead
blast-grid blast-merge blast-restriction diamond taxdump
refinement refinement-accuracy refinement-memory consensus classification
read-alignment read-memory read-sharing two-workers marker-profile
gene-profile gene-aligners gene-depths gene-catalog every-action""".split()
ON_REQUEST = ["read-alignment-large"]  # its index takes over an hour to build


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", help=f"any of {', '.join(BENCHMARKS)}; default all. Or {ON_REQUEST[0]}"
    )
    names = parser.parse_args().names or BENCHMARKS
    data = Path(os.environ.get("PARANNOT_DATA", "../shared/data")).resolve()
    if unknown := set(names) - {*BENCHMARKS, *ON_REQUEST}:
        parser.error(f"no such benchmark: {', '.join(unknown)}")
    if not data.is_dir():
        parser.error(f"the reference data is not in {data}; set PARANNOT_DATA")
    logging.disable(logging.WARNING)
    print(f"{platform.machine()}, {os.cpu_count()} CPUs, Python {platform.python_version()}")
    for name in names:
        with scratch_folder() as scratch:
            import_module(f"benchmarks.{name.replace('-', '_')}").run(data, scratch)


if __name__ == "__main__":
    main()
