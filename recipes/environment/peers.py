"""Unpack Debian 13's HMMER, a baseline for the benchmarks, into the folder given."""

import sys
from pathlib import Path

import apt_packages

if __name__ == "__main__":
    folder = Path(sys.argv[1], "hmmer")
    if not folder.exists():
        apt_packages.unpack("trixie", {"hmmer": None}, folder)
