"""Timing, and printing what was timed."""

import gzip
import multiprocessing
import os
import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple


class Timed(NamedTuple):
    result: Any
    cpu: float  # user and system seconds, finished child processes included
    wall: float


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> Timed:
    cpu, wall = sum(os.times()[:4]), time.perf_counter()
    result = work(*arguments, **options)
    return Timed(result, sum(os.times()[:4]) - cpu, time.perf_counter() - wall)


def start_table(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))


def print_row(*cells: object) -> None:
    texts = [f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print(f"| {' | '.join(texts)} |", flush=True)


class Alone(NamedTuple):
    result: Any
    seconds: float
    mebibytes: float


def alone(work: Callable[..., Any], *arguments: Any) -> Alone:
    """Run in a new process, for its peak resident memory, Python's own included."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_with_peak_memory, (work, *arguments))


def _with_peak_memory(work: Callable[..., Any], *arguments: Any) -> Alone:
    result, _, wall = timed(work, *arguments)
    # getrusage would report the parent's peak, which survives exec.
    [kibibytes] = re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())
    return Alone(result, wall, int(kibibytes) / 1024)


def new_folder(scratch: Path) -> Path:
    return Path(tempfile.mkdtemp(dir=scratch))


def gunzipped(path: Path, folder: Path) -> Path:
    (folder / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
    return folder / path.stem
