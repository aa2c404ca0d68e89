"""Translating genes into proteins."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

from q2_parannot.errors import InputError
from q2_parannot.files.fasta import Record
from q2_parannot.lazy import easel

GENETIC_CODES = (1, 2, 3, 4, 5, 6, 9, 10, 11, 12, 13, 14, 16, 21, 22, 23, 24, 25)


@cache
def translator(genetic_code: int) -> Callable[[bytes], bytes]:
    """Make a function that translates a gene with one of NCBI's genetic codes.

    It reads frame 1, writes stops as "*", treats no start codon specially, and drops any partial
    last codon.
    """
    if genetic_code not in GENETIC_CODES:
        raise InputError(
            f"Genetic code {genetic_code} is not one of {GENETIC_CODES}. Choose one of those."
        )
    dna, code = easel.Alphabet.dna(), easel.GeneticCode(genetic_code)

    def translate(gene: bytes) -> bytes:
        codons = easel.TextSequence(sequence=gene[: len(gene) // 3 * 3].decode()).digitize(dna)
        return codons.translate(code).textize().sequence.encode()

    return translate


def stated_code(record: Record, path: Path) -> int | None:
    """Find the genetic code that a gene's header names, if any, refusing an unknown one."""
    if not (stated := re.search(r"transl_table=(\d{1,9})", record.header)):
        return None
    if int(stated[1]) not in GENETIC_CODES:
        problem = f"its {stated[0]} is not one of {GENETIC_CODES}. Give its protein."
        raise record.error(path, problem)
    return int(stated[1])
