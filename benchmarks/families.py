"""Protein families built from Swiss-Prot and UniProt, to stand in for KOfam's."""

import io
import random
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import groupby
from pathlib import Path

from pyhmmer.easel import Alphabet, TextMSA, TextSequence
from pyhmmer.plan7 import Background, Builder

from q2_parannot.blast.blast_plus import run_blast
from q2_parannot.files.fasta import format_record, read_fasta
from q2_parannot.running.threads import available_cpus

SWISS_PROT = Path(sys.prefix, "opt/prokka/usr/share/prokka/db/kingdom")
_MOST_MEMBERS = 30
_BITS_PER_NODE = 0.59  # as in KOfam


def uniprot_half(data: Path, half: int) -> list[bytes]:
    """Half 0 goes into families, and half 1 is kept for queries."""
    return [r.sequence for r in read_fasta(data / "taxonomy/protein/uniprot_sample.faa.gz")][
        half::2
    ]


def build_families(data: Path, count: int, scratch: Path) -> Iterator[bytes]:
    """HMMER's text for each: a random protein, with the relatives that BLAST aligns to it."""
    if not SWISS_PROT.exists():
        sys.exit("This needs the Swiss-Prot of Debian's prokka package, which make bench unpacks.")
    curated = (
        r.sequence
        for name in ("Bacteria", "Archaea")
        for r in read_fasta(SWISS_PROT / name / "sprot")
    )
    proteins = [p for p in dict.fromkeys([*curated, *uniprot_half(data, 0)]) if 50 < len(p) < 5000]
    founders = random.Random(0).sample(proteins, count)
    for name, chosen in {"all": proteins, "founders": founders}.items():
        (scratch / name).write_bytes(
            b"".join(format_record(f"p{n}", p) for n, p in enumerate(chosen))
        )
    run_blast("makeblastdb", "-in", "all", "-dbtype", "prot", cwd=scratch)
    table = run_blast(
        *(
            "blastp",
            "-word_size",
            4,
            "-threshold",
            999,
            "-query",
            "founders",
            "-db",
            "all",
            "-evalue",
            1e-10,
        ),
        *("-max_target_seqs", _MOST_MEMBERS, "-max_hsps", 1, "-comp_based_stats", 0),
        *(
            "-num_threads",
            available_cpus(),
            "-mt_mode",
            1,
            "-outfmt",
            "6 qseqid qlen qstart qseq sseq",
        ),
        cwd=scratch,
    )
    rows = map(str.split, table.splitlines())
    alignments = (list(own) for _, own in groupby(rows, lambda row: row[0]))
    with ProcessPoolExecutor(available_cpus()) as pool:
        yield from pool.map(_profile, alignments, chunksize=50)


def _profile(rows: list[list[str]]) -> bytes:
    members = []
    for number, (_, length, start, founder, member) in enumerate(rows):
        columns = "".join(m for f, m in zip(founder, member, strict=True) if f != "-")
        text = ("-" * (int(start) - 1) + columns).ljust(int(length), "-")
        members.append(TextSequence(name=b"%d" % number, sequence=text))
    alphabet = Alphabet.amino()
    alignment = TextMSA(name=b"family", sequences=members).digitize(alphabet)
    background = Background(alphabet)
    # HMMER's own search for this weight takes five times as long as three steps towards it.
    weight = 0.5 * len(members) ** 0.35
    for trials in (5, 5, 50):
        builder = Builder(
            alphabet, symfrac=0, effective_number=weight, EmN=trials, EvN=trials, EfN=trials
        )
        hmm, *_ = builder.build_msa(alignment.copy(), background)
        weight *= (_BITS_PER_NODE / hmm.mean_match_relative_entropy(background)) ** 0.9
    hmm.creation_time = hmm.command_line = None
    hmm.write(text_file := io.BytesIO())
    return text_file.getvalue()
