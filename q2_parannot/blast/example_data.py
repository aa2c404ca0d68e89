"""A tiny taxonomy and made-up sequences, for usage examples that run offline."""

import random
from pathlib import Path

from q2_parannot.files.tables import write_rows

# TaxID, parent, rank and name: NCBI's, with the ranks between left out.
TAXA = [
    (1, 1, "no rank", "root"),
    (2, 1, "domain", "Bacteria"),
    (1239, 2, "phylum", "Bacillota"),
    (1386, 1239, "genus", "Bacillus"),
    (1423, 1386, "species", "Bacillus subtilis"),
    (1224, 2, "phylum", "Pseudomonadota"),
    (561, 1224, "genus", "Escherichia"),
    (562, 561, "species", "Escherichia coli"),
]
REFERENCE_TAXIDS = {"ref1": 1423, "ref2": 562}
CLASSIFIED = {
    "asv1": "d__Bacteria; p__Firmicutes; c__; o__; f__; g__Bacillus",
    "asv2": "d__Bacteria",
}


def write_example_taxdump(folder: Path) -> Path:
    (folder / "nodes.dmp").write_text(
        "".join(f"{taxid}\t|\t{parent}\t|\t{rank}\t|\n" for taxid, parent, rank, _ in TAXA)
    )
    (folder / "names.dmp").write_text(
        "".join(f"{taxid}\t|\t{name}\t|\t\t|\tscientific name\t|\n" for taxid, *_, name in TAXA)
    )
    return folder


def write_example_references(folder: Path) -> Path:
    """Write two sequences that are nine tenths alike."""
    return _write(folder, dict(zip(REFERENCE_TAXIDS, _relatives(), strict=True)))


def write_example_queries(folder: Path) -> Path:
    """Write a piece of each reference, as a query."""
    return _write(
        folder, {f"asv{n}": sequence[100:300] for n, sequence in enumerate(_relatives(), 1)}
    )


def write_example_taxids(folder: Path) -> Path:
    write_rows(folder / "taxids.tsv", [("id", "taxid"), *REFERENCE_TAXIDS.items()])
    return folder / "taxids.tsv"


def write_example_taxonomy(folder: Path) -> Path:
    """Write the labels that a classifier might have given the queries."""
    write_rows(folder / "taxonomy.tsv", [("Feature ID", "Taxon"), *CLASSIFIED.items()])
    return folder / "taxonomy.tsv"


def _relatives() -> list[str]:
    rng = random.Random(0)
    first = rng.choices("ACGT", k=400)
    return [
        "".join(first),
        "".join(rng.choice("ACGT") if n % 32 < 4 else base for n, base in enumerate(first)),
    ]


def _write(folder: Path, sequences: dict[str, str]) -> Path:
    path = folder / "sequences.fasta"
    path.write_text("".join(f">{name}\n{sequence}\n" for name, sequence in sequences.items()))
    return path
