"""Translating genes into proteins."""

from collections.abc import Callable
from functools import cache

from q2_parannot.errors import InputError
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
