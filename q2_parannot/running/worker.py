"""A launcher for parsl's workers, to give as a `WrappedLauncher`'s `prepend`.

A worker of parsl 2024.4, which QIIME 2 has up to 2026.1, connects to the command and only then
listens for having connected. On a busy machine it often misses that, and gives up. Here it tests
the address with a plain connection instead.
"""

import os
import runpy
import shutil
import socket
import sys
from contextlib import suppress
from importlib import import_module
from importlib.metadata import version
from pathlib import Path


def forget_working_folder() -> None:
    """Keep the user's own scripts from standing in for modules, as `python -m` would let them."""
    sys.path = [folder for folder in sys.path if Path(folder) != Path.cwd()]


def run_script(name: str) -> None:
    """Run one of parsl's scripts in this process."""
    runpy.run_path(shutil.which(name) or name, run_name="__main__")


def _first_to_answer(addresses: list[str], port: int, timeout: float) -> str | None:
    for address in addresses:
        with suppress(OSError), socket.create_connection((address, port), float(timeout)):
            return address
    return None


if __name__ == "__main__":
    forget_working_folder()
    del sys.argv[0]
    if not version("parsl").startswith("2024."):
        os.execvp(sys.argv[0], sys.argv)
    probe = import_module("parsl.executors.high_throughput.probe")
    vars(probe)["probe_addresses"] = _first_to_answer
    run_script(sys.argv[0])
