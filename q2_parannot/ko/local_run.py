"""Searching chunks in worker processes on this machine, for use without QIIME 2."""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import FIRST_EXCEPTION, ProcessPoolExecutor, wait
from contextlib import contextmanager
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path

from tqdm import tqdm

from .database import KofamDatabase
from .rules import Coverage
from .search import ChunkHits, search_chunk
from .split import ProteinChunk

# In each worker process: proteins searched so far by all of them, or negative to stop.
_searched: Synchronized


def search_chunks(
    chunks: list[ProteinChunk],
    database: KofamDatabase,
    record_count: int,
    coverage: Coverage | None,
    processes: int,
    threads: int,
) -> list[ChunkHits]:
    """Search every chunk under one progress bar. Its hits go in a folder beside it."""
    folders = [chunk.folder.with_suffix(".hits") for chunk in chunks]
    total = sum(chunk.manifest["proteins"] for chunk in chunks)
    with (
        _workers(processes) as (pool, searched),
        tqdm(desc="Searching", total=total, unit=" proteins") as bar,
    ):
        running = {
            pool.submit(_search, chunk, database.folder, folder, record_count, coverage, threads)
            for chunk, folder in zip(chunks, folders, strict=True)
        }
        while running:
            finished, running = wait(running, timeout=0.5, return_when=FIRST_EXCEPTION)
            for task in finished:
                task.result()
            bar.update(round(searched.value) - bar.n)
    return [ChunkHits(folder) for folder in folders]


@contextmanager
def _workers(count: int) -> Iterator[tuple[ProcessPoolExecutor, Synchronized]]:
    context = multiprocessing.get_context("spawn")
    searched = context.Value("d", 0.0)
    pool = ProcessPoolExecutor(count, context, initializer=_share, initargs=(searched,))
    try:
        yield pool, searched
    finally:
        searched.value = float("-inf")  # after a failure, the other chunks need not finish
        pool.shutdown(cancel_futures=True)


def _share(searched: Synchronized) -> None:
    global _searched
    _searched = searched


def _search(
    chunk: ProteinChunk,
    database: Path,
    folder: Path,
    record_count: int,
    coverage: Coverage | None,
    threads: int,
) -> None:
    def progress(share: float) -> None:
        with _searched.get_lock():
            _searched.value += share * chunk.manifest["proteins"]
        if _searched.value < 0:
            raise InterruptedError("the run was stopped")

    folder.mkdir()
    search_chunk(chunk, KofamDatabase(database), folder, record_count, coverage, threads, progress)
