"""Unpack what the benchmarks take from Debian 13 into the folder given.

HMMER is a baseline, and Prokka holds a copy of Swiss-Prot.
"""

import sys
from pathlib import Path

import apt_packages

if __name__ == "__main__":
    for package in ("hmmer", "prokka"):
        if not (folder := Path(sys.argv[1], package)).exists():
            apt_packages.unpack("trixie", {package: None}, folder)
