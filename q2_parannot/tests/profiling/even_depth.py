"""Reads at one depth from a genome, so that some overhang its genes."""

import numpy as np

from q2_parannot.profiling.alignment.index import IndexSource, build_index
from q2_parannot.profiling.catalog import write_catalog
from q2_parannot.profiling.counting import Filters
from q2_parannot.profiling.depths import gene_depths
from q2_parannot.profiling.gene_profile import profile_genes
from q2_parannot.tests.support import new_folder, write_fasta

from .support import align

FLANK = 700


def relative_depths(gene_lengths, read_lengths, paired, folder, errors=0.01, **options):
    """Each gene's estimated depth, and its reads per base, over the truth. A read starts at every
    base, with its length drawn from `read_lengths`."""
    rng, letters = np.random.default_rng(0), np.array(list("ACGT"))
    genes, mates = {}, ([], [])
    for number, length in enumerate(gene_lengths):
        genome = rng.integers(4, size=length + 2 * FLANK)
        genes[f"{number:03}"] = "".join(letters[genome[FLANK:-FLANK]])
        for start in range(len(genome) - 400):
            fragment = genome[start : start + rng.integers(300, 400)]
            for reads, bases in zip(mates, (fragment, 3 - fragment[::-1]), strict=True):
                bases = bases[: rng.choice(read_lengths)]
                changed = (bases + (rng.random(len(bases)) < errors)) % 4
                reads.append((f"r{len(reads)}", "".join(letters[changed])))
    files = tuple(write_fasta(new_folder(folder) / "reads.fa", r) for r in mates[: 1 + paired])
    fasta = write_fasta(new_folder(folder) / "genes.fna", genes.items())
    index = build_index(IndexSource(fasta), new_folder(folder))
    rows = [(name, len(bases), "s__a") for name, bases in genes.items()]
    catalog = write_catalog(new_folder(folder), rows, fasta, None)
    hits = align({"s": files}, index, folder, **options)
    counts = profile_genes(hits, catalog, Filters(), new_folder(folder)).table("gene", "reads")
    depths = gene_depths(counts, hits, catalog, Filters())
    found = np.zeros((2, len(genes)))
    found[:, list(map(int, counts.features))] = [t.values.toarray()[:, 0] for t in (depths, counts)]
    return found[0] / len(files), found[1] / len(files) / gene_lengths
