"""Debian packages: installed from this machine's suite, or unpacked privately from another."""

import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def install(packages: list[str]) -> None:
    """Install system packages, or stop with the command that would."""
    if packages:
        _as_root(
            ["apt-get", "update"],
            ["apt-get", "install", "--yes", "--no-install-recommends", *packages],
        )


def install_programs(packages_by_program: Mapping[str, list[str]]) -> None:
    """Install the packages of each program that is not on PATH."""
    absent = [program for program in packages_by_program if not shutil.which(program)]
    install([package for program in absent for package in packages_by_program[program]])


def unpack(suite: str, checksums: Mapping[str, str | None], folder: Path) -> None:
    """Unpack packages of another suite into a folder, leaving the system's apt state alone.

    apt checks the suite's signature; a checksum also pins the package to one build.
    """
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for part in ("lists/partial", "cache", "parts"):
            (scratch / part).mkdir(parents=True)
        (scratch / "sources.list").write_text(
            f"deb [signed-by={KEYRING}] {_mirror()} {suite} main\n"
        )
        apt = [
            "apt-get",
            "-qq",
            f"-oDir::Etc::sourcelist={scratch}/sources.list",
            f"-oDir::Etc::sourceparts={scratch}/parts",
            f"-oDir::State::lists={scratch}/lists",
            f"-oDir::Cache={scratch}/cache",
        ]
        if os.geteuid() == 0:
            shutil.chown(scratch, "_apt")  # apt drops to this user to download
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "download", *checksums], check=True, cwd=scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for package, checksum in checksums.items():
            [archive] = scratch.glob(f"{package}_*.deb")
            if checksum and hashlib.sha256(archive.read_bytes()).hexdigest() != checksum:
                sys.exit(
                    f"{archive.name} is not the pinned build; update its checksum in build.py."
                )
            subprocess.run(["dpkg", "--extract", archive, folder], check=True)


def _mirror() -> str:
    """The Debian archive that this machine's apt uses."""
    query = ["apt-get", "indextargets", "--format=$(REPO_URI)", "Origin: Debian", "Label: Debian"]
    if shutil.which("apt-get"):
        if not subprocess.check_output(query):  # a new machine has read no package list yet
            _as_root(["apt-get", "update"])
        if mirrors := subprocess.check_output(query, text=True).split():
            return mirrors[0]
    sys.exit("This needs Debian's apt. On another system, activate a QIIME 2 environment first.")


def _as_root(*commands: list[str]) -> None:
    if os.geteuid() != 0 or not shutil.which("apt-get"):
        advice = " && ".join(f"sudo {shlex.join(command)}" for command in commands)
        sys.exit(f"Run this (or your system's equivalent), then try again:\n  {advice}")
    for command in commands:
        subprocess.run(command, check=True, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"})
