from itertools import cycle
from types import SimpleNamespace

import pytest

from q2_parannot.blast.databases.build import make_database
from q2_parannot.blast.databases.database import link_database
from q2_parannot.blast.taxa.folder import import_taxdump
from q2_parannot.files.fasta import SequenceFile
from q2_parannot.tests.support import new_folder, write_fasta

from .support import TAXIDS, as_dna, preformat, protein_families, write_taxdump


@pytest.fixture(scope="session")
def taxdump_folder(tmp_path_factory):
    return write_taxdump(tmp_path_factory.mktemp("taxdump"))


@pytest.fixture(scope="session")
def taxdump(taxdump_folder, tmp_path_factory):
    return import_taxdump(taxdump_folder, tmp_path_factory.mktemp("taxonomy"))


def molecule(folder, nucleotide):
    references, queries = (
        [as_dna(p) if nucleotide else p for p in proteins] for proteins in protein_families()
    )
    ids = [f"ref-{n}" for n in range(len(references))]
    headers = [f"{name} title {n}" for n, name in enumerate(ids)]
    fasta = write_fasta(folder / "references.fa", zip(headers, references, strict=True))
    taxids = dict(zip(ids, map(str, cycle(TAXIDS)), strict=False))
    (folder / "map").write_text(
        "".join(f"{name} {taxid}\n" for name, taxid in taxids.items() if taxid != "0")
    )
    prefix = preformat(folder, "plain", fasta, nucleotide, "map", "-max_file_sz", "8KB")
    return SimpleNamespace(
        query=SequenceFile(
            write_fasta(folder / "queries.fa", [(f"query-{n}", q) for n, q in enumerate(queries)]),
            nucleotide,
        ),
        references=SequenceFile(fasta, nucleotide),
        taxids=taxids,
        prefix=prefix,
        linked=link_database(prefix, new_folder(folder)),
        built=make_database(SequenceFile(fasta, nucleotide), new_folder(folder), taxids),
    )


@pytest.fixture(scope="session")
def dna(tmp_path_factory):
    """Queries, and the same references as a built database and as one in several volumes."""
    return molecule(tmp_path_factory.mktemp("dna"), nucleotide=True)


@pytest.fixture(scope="session")
def protein(tmp_path_factory):
    return molecule(tmp_path_factory.mktemp("protein"), nucleotide=False)
