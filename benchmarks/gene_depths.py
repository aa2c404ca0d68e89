"""How much of its true depth a gene of each length is given."""

from pathlib import Path

import numpy as np

from q2_parannot.tests.profiling.even_depth import relative_depths

from .measure import print_row, start_table

LENGTHS, COPIES = [150, 200, 300, 400, 800, 2000], 3


def run(_: Path, scratch: Path) -> None:
    start_table("Estimated over true depth (reads per base)", "Reads", *map(str, LENGTHS))
    for length in (100, 150, 250):
        for paired in (False, True):
            both = relative_depths(LENGTHS * COPIES, [length], paired, scratch)
            means = np.reshape(both, (2, COPIES, -1)).mean(axis=1).T
            name = f"{length}, {'paired' if paired else 'single'}"
            print_row(name, *(f"{ours:.2f} ({plain:.2f})" for ours, plain in means))
