"""Annotate proteins or genes with KEGG Orthology, with Parallel-kofamscan's flags and files."""

import argparse
import logging
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import numpy as np

from q2_parannot import __version__
from q2_parannot.errors import InputError, RunError
from q2_parannot.files.scratch import scratch_folder
from q2_parannot.files.stored import MANIFEST
from q2_parannot.files.user_cache import user_cache
from q2_parannot.genes.translation import GENETIC_CODES
from q2_parannot.ko.assignments import KOAssignments, assign
from q2_parannot.ko.exports.workbook import WORKBOOK_FILE, write_workbook
from q2_parannot.ko.hits.files import HITS_FILE
from q2_parannot.ko.hits.gather import gather_hits
from q2_parannot.ko.hits.run import KOHits
from q2_parannot.ko.inputs.gene_sets import GeneSetList, classify, fasta_files
from q2_parannot.ko.inputs.records import RECORDS_FILE
from q2_parannot.ko.inputs.split import CHUNK_SIZE, split_proteins
from q2_parannot.ko.kofam.database import KofamDatabase
from q2_parannot.ko.kofam.folder import locate
from q2_parannot.ko.rules import RULES, Rule
from q2_parannot.running.stopping import exiting_on
from q2_parannot.running.threads import available_cpus

from .local_run import search_chunks
from .prepared import prepared_database

RESULTS = "KEGG_annotations/final_results"


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command with these arguments or, if None, with those of the process."""
    options = _parser().parse_args(arguments)
    logging.basicConfig(format="pkofamscan: %(message)s")
    logging.getLogger("parsl").propagate = False
    try:
        with exiting_on([signal.SIGINT, signal.SIGTERM]):
            print(_run(options))
    except (InputError, OSError, RunError) as error:
        sys.exit(f"pkofamscan: {error}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="pkofamscan", description=__doc__)
    add = parser.add_argument
    add("-i", "--input_path", type=Path, nargs="+", action="extend", required=True,
        help="FASTA files of proteins or genes, one a sample, or folders of them")  # fmt: skip
    add("-o", "--output_path", type=Path, required=True, help=f"results go in its {RESULTS}/")
    add("-db", "--path_to_KEGG_database", type=Path, required=True,
        help="a folder with ko_list and profiles/, or an exported KofamDB")  # fmt: skip
    add("-d", "--working_dir", type=Path, help="where to put scratch files (default: TMPDIR)")
    add("-p", "--workers", type=_at_least(0), default=0,
        help="CPUs to use in all (default 0: every one available)")  # fmt: skip
    add("-t", "--threads_per_worker", type=_at_least(1), default=8,
        help="CPUs for each chunk (default 8)")  # fmt: skip
    add("-c", "--chunk_size", type=_at_least(1), default=CHUNK_SIZE,
        help="most distinct proteins in a chunk (default %(default)s)")  # fmt: skip
    add("-f", "--force", type=str.lower, choices=["yes", "no", "true", "false"], nargs="?",
        const="yes", default="no", help="replace earlier results (default no)")  # fmt: skip
    add("-e", "--min_e_value", type=_at_least(0.0),
        help="highest E-value of a call (default 0.001; none with --rule threshold)")  # fmt: skip
    add("-s", "--min_score", type=_at_least(0.0),
        help="lowest score of a call (default 100; none with --rule threshold)")  # fmt: skip
    add("--fast", action="store_true", help="keep only the hits that can decide a call")
    add("--rule", choices=RULES, default="top-hit",
        help="top-hit (default), or KofamScan's per-KO thresholds")  # fmt: skip
    add("--genetic_code", type=int, choices=GENETIC_CODES, default=11, metavar="CODE",
        help="NCBI's table for translating genes (default 11)")  # fmt: skip
    where = parser.add_mutually_exclusive_group().add_argument
    where("--cache_dir", type=Path, help="where to keep the prepared database for later runs "
          "(default: q2-parannot/kofam under XDG_CACHE_HOME or ~/.cache)")  # fmt: skip
    where("--no_cache", action="store_true", help="keep it only until this run is complete")
    add("--version", action="version", version=f"pkofamscan (q2-parannot) {__version__}")
    return parser


def _at_least(lowest: float) -> Callable[[str], float]:
    """Make an argparse type for numbers of `lowest` or more, of the same type as `lowest`."""

    def number(text: str) -> float:
        if not (value := type(lowest)(text)) >= lowest:
            raise argparse.ArgumentTypeError(f"the value must be {lowest} or more")
        return value

    return number


def _run(options: argparse.Namespace) -> str:
    """Annotate the samples, move the finished results into place, and word what was found."""
    results = options.output_path / RESULTS
    replace = options.force in ("yes", "true")
    _check_free(results, replace)
    samples = _samples(options.input_path)
    if not (options.path_to_KEGG_database / MANIFEST).exists():
        locate(options.path_to_KEGG_database)
    # Beside the results: TMPDIR may not outlive a job, and publishing can then be a rename.
    kept = results.absolute().with_name("unfinished")
    if options.working_dir:
        options.working_dir.mkdir(parents=True, exist_ok=True)
        os.environ["TMPDIR"] = tempfile.tempdir = str(options.working_dir.absolute())

    with scratch_folder() as scratch:
        hits, assignments = _annotate(samples, options, scratch, kept)
        with scratch_folder(kept) as staging:
            finished = staging / "new"
            finished.mkdir()
            found = _findings(assignments)
            write_workbook(assignments, finished / WORKBOOK_FILE)
            for name in (HITS_FILE, RECORDS_FILE):
                shutil.move(hits.folder / name, finished / name)
            _check_free(results, replace)
            if results.exists():
                results.rename(staging / "old")
            finished.rename(results)
    shutil.rmtree(kept)
    return f"Results are in {results}\n{found}"


def _findings(assignments: KOAssignments) -> str:
    calls = assignments.call_table("score", "threshold")
    annotated = sum(sample.annotated_records for sample in assignments.samples)
    text = f"KO calls: {len(calls):,}, on {annotated:,} of {assignments.record_count:,} sequences."
    if assignments.facts.rule.rule == "threshold":
        return text
    below = np.count_nonzero(calls["score"].to_numpy() < calls["threshold"].to_numpy())
    return (
        f"{text}\nTop hits below their KO's threshold, which KofamScan would not call: {below:,}. "
        "For its calls, give --rule threshold."
    )


def _check_free(results: Path, replace: bool) -> None:
    if results.exists() and not replace:
        raise InputError(f"{results} exists. Choose another -o, or give -f yes to replace it.")


def _samples(paths: list[Path]) -> GeneSetList:
    for path in paths:
        if not (path.is_file() or path.is_dir()):  # a pipe could not be read twice
            raise InputError(
                f"{path} is not a file or a folder. Check the path; if it is a pipe, save its "
                "content to a file first."
            )
    files = [file for path in paths for file in (fasta_files(path) if path.is_dir() else [path])]
    return GeneSetList(map(classify, files))


def _annotate(
    samples: GeneSetList, options: argparse.Namespace, scratch: Path, kept: Path
) -> tuple[KOHits, KOAssignments]:
    """Split, search, gather and assign. What a later run could reuse goes in `kept`."""

    def new_folder() -> Path:
        return Path(tempfile.mkdtemp(dir=scratch))

    rule = Rule(options.rule, min_score=options.min_score, max_evalue=options.min_e_value)
    records, chunks = split_proteins(samples, options.genetic_code, options.chunk_size, new_folder)

    kept.mkdir(parents=True, exist_ok=True)
    cpus = min(options.workers or available_cpus(), available_cpus())
    depth = rule.depth() if options.fast else None
    with _database(options, kept) as database:
        parts = search_chunks(
            chunks, database, records.record_count, depth, kept, cpus, options.threads_per_worker
        )
        hits = gather_hits(parts, records, database, new_folder(), Rule())
    return hits, assign(hits, rule, new_folder())


def _database(options: argparse.Namespace, kept: Path) -> AbstractContextManager[KofamDatabase]:
    source = options.path_to_KEGG_database.absolute()
    if (source / MANIFEST).exists():
        return nullcontext(KofamDatabase(source))
    cache = kept if options.no_cache else options.cache_dir or user_cache("kofam")
    return prepared_database(source, cache.absolute())
