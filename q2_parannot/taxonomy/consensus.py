"""The search of q2-feature-classifier's `classify-consensus-blast`, in chunks."""

from collections.abc import Callable
from itertools import islice
from pathlib import Path

from q2_parannot.blast.blast_plus import run_blast
from q2_parannot.blast.hits import no_hit_line
from q2_parannot.files.fasta import format_record, read_fasta
from q2_parannot.files.scratch import scratch_folder
from q2_parannot.files.text import read_lines


def split_queries(query: Path, chunk_size: int, new_file: Callable[[], Path]) -> None:
    records = read_fasta(query)
    while chunk := list(islice(records, chunk_size)):
        new_file().write_bytes(
            b"".join(format_record(record.header, record.sequence) for record in chunk)
        )


def search_reads(
    query: Path,
    reference: Path,
    target: Path,
    maxaccepts: int,
    perc_identity: float,
    query_cov: float,
    strand: str,
    evalue: float,
) -> None:
    """Write BLAST's twelve columns, with a "*" row for each query that has no hit.

    As in that plugin, the reference is a -subject file and the limit is used as given. A
    database, or a wider limit, would break ties differently and so change the consensus.
    """
    flags = {
        "-evalue": evalue,
        "-strand": strand,
        "-perc_identity": perc_identity * 100,
        "-qcov_hsp_perc": query_cov * 100,
        "-max_target_seqs": maxaccepts,
        "-outfmt": 6,
        "-out": target.absolute(),
    }
    with scratch_folder() as scratch:
        inputs = ["-query", query.absolute(), "-subject", reference.absolute()]
        run_blast(
            "blastn", *inputs, *(item for flag in flags.items() for item in flag), cwd=scratch
        )
    matched = {line.partition("\t")[0] for _, line in read_lines(target)}
    with target.open("a", encoding="utf-8") as file:
        file.writelines(
            no_hit_line(record.id) for record in read_fasta(query) if record.id not in matched
        )


def join_results(parts: list[Path], target: Path, output_no_hits: bool) -> None:
    with target.open("w", encoding="utf-8") as file:
        for part in parts:
            file.writelines(
                f"{line}\n"
                for _, line in read_lines(part)
                if output_no_hits or line.split("\t")[1] != "*"
            )
