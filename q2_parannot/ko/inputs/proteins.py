"""From a sample's FASTA records to proteins that HMMER can search, or a reason why not."""

from collections.abc import Iterator
from pathlib import Path

from q2_parannot.errors import InputError
from q2_parannot.files.fasta import NUCLEOTIDES, Record, SequenceFile, read_fasta
from q2_parannot.genes.translation import translator

MAX_RESIDUES = 100_000  # HMMER's limit
MAX_BASES = 3 * MAX_RESIDUES + 2

_BASES = b"ACGTUN"
_CALL_GENES = "Call genes first, or import contigs as SampleData[Contigs] for us to call them."


def holds_nucleotides(path: Path) -> bool:
    """Say whether a file is DNA, by its first 100,000 letters. If it could be either, refuse it."""
    letters = bytearray()
    for record in read_fasta(path, stop_after=MAX_BASES):
        letters += record.sequence.translate(None, b"-.")
        if len(letters) > 100_000:
            break
    others = letters.translate(None, _BASES)
    if len(others) <= 0.25 * len(letters):  # in real proteins the share is about 0.7
        return True
    if others.translate(None, NUCLEOTIDES):
        return False
    raise InputError(
        f"{path} could be protein, or DNA with many ambiguity codes. If it is protein, give it "
        "the ending .faa; if DNA, replace the ambiguity codes with N."
    )


def read_records(path: Path, nucleotide: bool) -> Iterator[Record]:
    """Yield a file's records, refusing stray letters and lengths that HMMER cannot search."""
    limit = MAX_BASES if nucleotide else MAX_RESIDUES
    for record in SequenceFile(path, nucleotide).records(stop_after=limit):
        if len(record.sequence) > limit:
            raise record.error(
                path,
                f"it is longer than HMMER's limit of {MAX_RESIDUES:,} residues. Remove it, unless "
                f"the file holds contigs. If it does: {_CALL_GENES}",
            )
        if nucleotide and len(record.sequence) < 3:
            raise record.error(path, "it is shorter than one codon. Remove the record.")
        yield record


def read_proteins(
    path: Path, nucleotide: bool, genetic_code: int, vetted: bool = False
) -> Iterator[Record]:
    """Yield a file's proteins, translated with `genetic_code` if it is `nucleotide`.

    Raises:
        InputError: The file cannot hold genes: one record is plainly a contig, or suspect ones make
            up over a quarter of it. That share is judged after the last record, and not at all if
            the file is `vetted`.
    """
    translate = translator(genetic_code)
    residues = suspect_residues = 0
    first_suspicion = None
    for record in read_records(path, nucleotide):
        if nucleotide:
            record = record._replace(sequence=translate(record.sequence))
        residues += len(record.sequence)
        if reason := _suspicion(record.sequence, genetic_code if nucleotide else None):
            suspect_residues += len(record.sequence)
            first_suspicion = first_suspicion or record.error(path, reason)
            if inner_stops(record.sequence) >= 200:  # beyond any pseudogene
                raise record.error(path, reason)
        yield record
    # Real files have the odd pseudogene or repeat, but not this many.
    if not vetted and first_suspicion and suspect_residues > residues / 4:
        share = suspect_residues / residues
        raise InputError(f"{first_suspicion} Such records make up {share:.0%} of the file.")


def inner_stops(protein: bytes) -> int:
    """Count a protein's stops, other than those at its end."""
    return protein.rstrip(b"*").count(b"*")


def _suspicion(protein: bytes, genetic_code: int | None) -> str | None:
    """Say why this is probably not a protein, or return None if it looks like one.

    `genetic_code` is None unless we translated it.
    """
    stops = inner_stops(protein)
    # A gene read with the wrong code has a few stops too, but it also ends in one.
    if stops >= 3 and (
        not protein.endswith(b"*") or stops > 10 + len(protein) / 40 or stops >= 200
    ):
        reason = f"it has {stops:,} stops inside it, like a contig. {_CALL_GENES}"
        if genetic_code:
            reason += f" If it is a gene, genetic code {genetic_code} is the wrong one."
        return reason
    if genetic_code is None and len(protein) >= 60:
        plain = len(protein) - len(protein.translate(None, _BASES))
        if plain >= 0.95 * len(protein) and len(set(protein) & set(b"ACGTU")) >= 4:
            return "it is DNA, given as protein. Give genes in a file of their own, ending in .fna."
    return None
