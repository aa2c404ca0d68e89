"""The usage example. It runs offline."""

from typing import Any

from q2_parannot.framework.examples import imported, run
from q2_parannot.genes.example_data import write_example_contigs


def call_the_genes_of_contigs(use: Any) -> None:
    contigs = use.init_artifact(
        "contigs", imported("SampleData[Contigs]", "ContigSequencesDirFmt", write_example_contigs)
    )
    *_, loci = run(use, "call_genes", ["proteins", "genes", "loci"], sequences=contigs)
    loci.assert_has_line_matching("gut.gff", r"contig\tpyrodigal.*\tCDS\t.*")
