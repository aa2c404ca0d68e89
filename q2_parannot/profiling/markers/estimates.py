"""MetaPhlAn's estimates of the reads that come from each clade, on and off its markers.

Each is a coverage times a genome's length. Which coverage has changed from release to release.
"""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from .database import ROOT, MarkerDatabase
from .tree import FIRST_RELEASE, LATEST_RELEASE, Abundance

_UNKNOWN_LENGTH_FACTOR = 1.05  # version 3's allowance on a species' median genome


def clade_reads(
    found: Mapping[int, Abundance], database: MarkerDatabase, release: str | None
) -> dict[int, int]:
    """Estimate the reads of the clades that were found.

    From version 3, a clade above the species or the SGB has the sum of its children's.
    """
    lengths = database.genome_lengths
    if database.metaphlan == 2:
        return {clade: round(own.total * lengths[clade]) for clade, own in found.items()}
    reads: Counter[int] = Counter()
    for clade in _at_rank(found, database, "s__" if database.metaphlan == 3 else "t__"):
        coverage = found[clade].untrimmed if release == LATEST_RELEASE else found[clade].total
        own, above = int(coverage * lengths[clade]), clade
        while above != ROOT:
            reads[above] += own
            above = database.clades["parent"][above]
    return dict(reads)


def known_reads(
    found: Mapping[int, Abundance], database: MarkerDatabase, release: str | None
) -> float:
    """Estimate the reads of all known clades together, which leave the unclassified share.

    For version 3, `found` must be by the POOLED statistic.
    """
    lengths = database.genome_lengths
    if release == FIRST_RELEASE:
        return sum(own.untrimmed * lengths[clade] for clade, own in found.items())
    if release == LATEST_RELEASE:
        reads = clade_reads(found, database, release)
        return sum(reads.get(kingdom, 0) for kingdom in _at_rank(found, database, "k__"))
    parents, genomes = np.array(database.clades["parent"]), np.array(lengths)
    return sum(
        int(found[clade].total * (np.median(genomes[parents == clade]) * _UNKNOWN_LENGTH_FACTOR))
        for clade in _at_rank(found, database, "s__")
    )


def _at_rank(found: Mapping[int, Abundance], database: MarkerDatabase, prefix: str) -> list[int]:
    lineages = database.clades["lineage"]
    return [clade for clade in found if lineages[clade].rpartition("|")[2].startswith(prefix)]
