"""A seeded stand-in of KOfam's size and shape. Its calls mean nothing.

It has the real ko_list, and for each row a real profile, a family of about that length, or a decoy.
"""

import bisect
import random
import re
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from q2_parannot.files.archives import unpack
from q2_parannot.files.delimited import read_columns
from q2_parannot.files.scratch import scratch_folder

from .families import build_families

FOLDER = Path(sys.prefix, "var/kofam-stand-in")
_PIECE_NODES = 40

# Set to give the metagenome about the strong hits, weak hits and calls that KOfam gives it.
FAMILIES = 14_000
_SHARED_PIECES = 0.33
_ROWS_TO_CHOOSE_FROM = 2


def stand_in(data: Path) -> Path:
    """Built once, which takes some minutes and 7 GB."""
    if not FOLDER.exists():
        FOLDER.parent.mkdir(exist_ok=True)
        with scratch_folder(FOLDER.parent) as scratch:
            _build(data, scratch / "kofam", scratch)
            shutil.move(scratch / "kofam", FOLDER)
    return FOLDER


def unpack_subset(data: Path, folder: Path) -> Path:
    """The real ko_list, and the 261 real profiles that we have."""
    with scratch_folder() as scratch:
        unpack(data / "kofam/kofam-subset.tar.gz", scratch, lambda name: True)
        return shutil.copytree(scratch / "kofam-subset", folder, dirs_exist_ok=True)


class _Row(NamedTuple):
    length: int
    threshold: float
    ko: str


def _build(data: Path, folder: Path, scratch: Path) -> None:
    profiles = unpack_subset(data, folder) / "profiles"
    real = {path.stem: path.read_text() for path in sorted(profiles.iterdir())}
    columns = read_columns(folder / "ko_list", ("mlen", "threshold", "knum"))
    free = sorted(
        _Row(int(length), float(threshold.replace("-", "0")), ko)
        for _, (length, threshold, ko) in columns
        if length.isdecimal() and ko not in real
    )

    def write(row: _Row, text: str) -> None:
        (profiles / f"{row.ko}.hmm").write_text(re.sub("NAME .*", f"NAME  {row.ko}", text, count=1))

    families = list(map(bytes.decode, build_families(data, FAMILIES, scratch)))
    decoys = _Decoys(list(real.values()), families)
    for family in sorted(families, key=lambda text: -_number(text, "NSEQ")):
        write(_take_row(free, _number(family, "LENG")), family)
    for row in free:
        write(row, decoys.of_length(row.length))


def _number(profile: str, key: str) -> int:
    return int(profile[:1000].partition(key)[2].split()[0])


def _take_row(free: list[_Row], length: int) -> _Row:
    """Of a few rows of about this length, that with the highest threshold.

    Big families choose first, as KOfam's thresholds are high where there are paralogues to exclude.
    """
    first = max(
        0,
        min(
            bisect.bisect(free, (length,)) - _ROWS_TO_CHOOSE_FROM // 2,
            len(free) - _ROWS_TO_CHOOSE_FROM,
        ),
    )
    near = range(first, first + _ROWS_TO_CHOOSE_FROM)
    return free.pop(max(near, key=lambda n: free[n].threshold))


class _Decoys:
    """Pieces of profiles in random order.

    Most are of the real ones, reversed, which keeps the runs that draw false seeds. Some are of
    families, as they are, and draw the weak hits of a shared motif.
    """

    def __init__(self, real: list[str], families: list[str]) -> None:
        self._rng = random.Random(0)
        self._families = families
        self._heads = {_number(text, "LENG"): _parts(text)[0] for text in real}
        self._reversed = [node for text in real for node in reversed(_parts(text)[1])]
        self._last = _parts(real[0])[2]

    def of_length(self, length: int) -> str:
        nodes: list[str] = []
        while len(nodes) < length:
            shared = self._rng.random() < _SHARED_PIECES
            source = _parts(self._rng.choice(self._families))[1] if shared else self._reversed
            start = self._rng.randrange(len(source) - _PIECE_NODES)
            nodes += source[start : start + _PIECE_NODES]
        body = (f"{n:7}{node}" for n, node in enumerate([*nodes[: length - 1], self._last], 1))
        # E-value parameters depend mostly on length.
        head = self._heads[min(self._heads, key=lambda other: abs(other - length))]
        return re.sub("LENG .*", f"LENG  {length}", head) + "".join(body) + "//\n"


def _parts(profile: str) -> tuple[str, list[str], str]:
    """The text before the nodes, each node less its number, and apart from those the last."""
    lines = profile.splitlines(keepends=True)
    first = next(n for n, line in enumerate(lines) if line.startswith("  COMPO")) + 3
    *inner, last = ("".join(lines[n : n + 3])[7:] for n in range(first, len(lines) - 1, 3))
    return "".join(lines[:first]), inner, last
