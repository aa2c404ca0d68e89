"""CPUs and threads inside one task."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Semaphore
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# Slurm, PBS Pro, Torque, Grid Engine and Galaxy do not always bind a job to its CPUs.
_ALLOCATIONS = ("SLURM_CPUS_ON_NODE", "NCPUS", "PBS_NUM_PPN", "NSLOTS", "GALAXY_SLOTS")


def available_cpus() -> int:
    """Count this task's share of the CPUs that its job was given.

    Those may be few of the node's.
    """
    bound = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    workers = max(_counts(["PARSL_WORKER_COUNT"]), default=1)
    return max(1, min([bound or 1, *_counts(_ALLOCATIONS)]) // workers)


def _counts(variables: Iterable[str]) -> list[int]:
    """Read those of the environment variables that hold a positive whole number."""
    values = (os.environ.get(name, "") for name in variables)
    return [int(value) for value in values if value.isdecimal() and int(value)]


def threaded_map(
    work: Callable[[Item], Outcome], items: Iterable[Item], threads: int
) -> Iterator[Outcome]:
    """Yield `work` of each item in order, on so many threads (0: one for each available CPU).

    Items are read only a little ahead of the work.
    """
    threads = threads or available_cpus()
    if threads == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        pending: deque[Future[Outcome]] = deque()
        # Only unfinished items count, so that a slow one leaves no thread idle behind it.
        room = Semaphore(4 * threads)
        for item in items:
            room.acquire()
            pending.append(pool.submit(work, item))
            pending[-1].add_done_callback(lambda _: room.release())
            while pending and pending[0].done():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)  # a stopped or failed run starts no more items
