"""Unpack what the benchmarks take from Debian 13 into the folder given.

HMMER is a baseline, Prokka holds a copy of Swiss-Prot, and the last has MetaPhlAn 2's markers.
"""

import sys
from pathlib import Path

import apt_packages

if __name__ == "__main__":
    for package in ("hmmer", "prokka", "metaphlan2-data"):
        if not (folder := Path(sys.argv[1], package)).exists():
            apt_packages.unpack("trixie", {package: None}, folder)
