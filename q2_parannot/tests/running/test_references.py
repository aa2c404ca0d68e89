import re
from pathlib import Path

import pytest
from qiime2 import Artifact, Cache

from q2_parannot.tests.support import run

PADDING = 50_000_000


def bytes_moved(command, cwd):
    """Read and written by a command and all that it starts."""

    def so_far():
        return sum(map(int, re.findall(r"char: (\d+)", Path("/proc/self/io").read_text())))

    before = so_far()
    run(*command, cwd=cwd)
    return so_far() - before


@pytest.mark.parametrize(
    "name, key",
    [
        ("annotate-kos", "kofam"),
        ("search-blast", "blast_db"),
        ("profile-markers", "index"),
    ],
)
def test_a_cached_reference_is_neither_unpacked_copied_nor_read_whole(
    name, key, study, study_inputs
):
    plain = bytes_moved(study.command(name), study.folder)
    study_inputs[key].export_data(folder := study.folder / "padded")
    (folder / "padding").write_bytes(bytes(PADDING))
    padded = Artifact.import_data(study_inputs[key].type, str(folder))
    Cache(study.folder / "cache").save(padded, key)
    assert bytes_moved(study.command(name, output="again"), study.folder) < plain + PADDING / 2
