"""Timing, and printing what was timed."""

import os
import time
from collections.abc import Callable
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
