"""SOAPMetaS's meph: MetaPhlAn's profile of each sample."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from q2_parannot.errors import InputError, caution, first_few
from q2_parannot.profiling.alignment.hits import ReadHits
from q2_parannot.profiling.alignment.options import MINIMAP2
from q2_parannot.profiling.counting import Filters, SampleCounts, count_reads, rows_in
from q2_parannot.profiling.profiles import (
    UNCLASSIFIED,
    MarkerProfileFacts,
    Profiles,
    profile_rows,
    write_profiles,
)

from .database import ROOT, MarkerDatabase
from .tree import Abundance, MarkerSettings, MarkerTree

RANKS = dict(
    zip("kpcofgst", "kingdom phylum class order family genus species strain".split(), strict=True)
)


def bowtie2_options(metaphlan: int, given: str | None) -> str | None:
    """Add to the user's options the seed that MetaPhlAn gives Bowtie2 from version 3 on."""
    return given if metaphlan == 2 else f"--seed 1992 {given or ''}".strip()


def marker_filters(
    metaphlan: int,
    hits: ReadHits,
    min_read_length: int,
    min_mapq: int | None,
    min_alignment_length: int | None,
) -> Filters:
    """Build the filters of a version of MetaPhlAn. A limit of None means that version's own."""
    usual_mapq, exempt = (0, None) if metaphlan == 2 else (6, "GeneID:")
    alignment = hits.facts.alignment
    usual_length = 100 if alignment and alignment.options.is_local else 0
    return Filters(
        min_read_length=min_read_length,
        min_mapq=usual_mapq if min_mapq is None else min_mapq,
        min_alignment_length=usual_length if min_alignment_length is None else min_alignment_length,
        length_column="longest_run",
        mapq_exempt=exempt,
    )


def check_request(database: MarkerDatabase, settings: MarkerSettings, rank: str) -> None:
    """Refuse what this database cannot answer, before any read is aligned."""
    if rank == "strain" and database.metaphlan == 3:
        raise InputError("MetaPhlAn 3 reports no strains. Choose species or a higher rank.")
    if settings.estimate_unclassified and database.metaphlan < 4:
        raise InputError(
            "The unclassified share can be estimated only with a MetaPhlAn 4 database. Use one, "
            "or leave estimate_unclassified off."
        )
    if ignored := settings.ignore_markers:
        names = database.markers["name"]
        known = names.filter(pc.is_in(names, pa.array(ignored))).to_pylist()
        if unknown := sorted(set(ignored) - set(known)):
            raise InputError(
                f"These markers to ignore are not in the database: {first_few(unknown)}. Check "
                "their spelling, or leave them out."
            )


def profile_markers(
    hits: ReadHits,
    database: MarkerDatabase,
    filters: Filters,
    settings: MarkerSettings,
    folder: Path,
) -> Profiles:
    """Estimate each clade's share in each sample, and store the profiles in `folder`.

    They hold every rank, and the reads on each marker.

    Raises:
        InputError: The hits are minimap2's, mates were aligned together, no hit is on a marker of
            this database, or the filters leave no read.
    """
    if hits.aligner == MINIMAP2:
        raise InputError(
            "These reads were aligned with minimap2, and MetaPhlAn's markers and cutoffs are made "
            "for Bowtie2. Run profile-markers, or align-reads with Bowtie2."
        )
    if hits.aligned_as_pairs:
        raise InputError(
            "These mates were aligned together, which changes their mapping qualities; MetaPhlAn "
            "aligns each alone. Run profile-markers, or align-reads with --p-no-as-pairs."
        )
    settings = settings.settled(database.metaphlan)
    tree = MarkerTree(database, settings)
    samples = count_reads(hits, filters)
    rows = rows_in(database.markers["name"], samples)
    cautions = database.facts.cautions + _unknown_references(samples, rows)

    def profile(sample: SampleCounts, markers: np.ndarray) -> tuple[dict[str, Any], list[pa.Table]]:
        counted = tree.counts(markers)
        reads = sample.counts["reads"].to_numpy()
        abundances = tree.abundances(markers[counted], reads[counted], sample.mean_length)
        classified = (
            _classified_share(sample, abundances) if settings.estimate_unclassified else 1.0
        )
        stats = {
            "sample_id": sample.sample_id,
            **sample.fates,
            "unassigned": int(reads[~counted].sum()),
            "assigned": int(reads[counted].sum()),
        }
        counts = sample.counts.filter(counted).sort_by("reference")
        by_marker = profile_rows(
            sample.sample_id, "marker", counts["reference"], reads=counts["reads"]
        )
        return stats, [by_marker, _clade_rows(sample.sample_id, abundances, classified, database)]

    facts = MarkerProfileFacts(
        filters=filters,
        alignment=hits.facts.alignment,
        database=database.facts.database,
        settings=settings,
        cautions=cautions,
    )
    return write_profiles(folder, map(profile, samples, rows), facts)


def _unknown_references(samples: list[SampleCounts], rows: list[np.ndarray]) -> list[str]:
    """Word a caution if some reads are on sequences that the database lacks; refuse if all are."""
    counts = pa.concat_tables(sample.counts for sample in samples)
    unknown = counts.filter(np.concatenate(rows) < 0)
    if not len(unknown):
        return []
    if len(unknown) == len(counts):
        raise InputError(
            "None of the hits is on a marker of this database. Use the database that the reads "
            "were aligned to."
        )
    lost, total = (table["reads"].to_numpy().sum() for table in (unknown, counts))
    message = (
        f"{lost:,} of {total:,} aligned reads are on sequences that the database lacks or "
        f"excludes, and count as unassigned: {first_few(unknown['reference'].unique(), 3)}."
    )
    return [caution(message)]


def _classified_share(sample: SampleCounts, abundances: dict[int, Abundance]) -> float:
    """Estimate the share of a sample's usable reads that the clades found in it explain."""
    if sample.usable_reads is None:
        raise InputError(
            f"Sample {sample.sample_id} was imported without its unaligned reads, so its "
            "unclassified share cannot be estimated. Import SAM files that have them, or align "
            "the reads here."
        )
    return min(
        1.0,
        sum(clade.reads_explained for clade in abundances.values()) / max(1, sample.usable_reads),
    )


def _clade_rows(
    sample_id: str, abundances: dict[int, Abundance], classified: float, database: MarkerDatabase
) -> pa.Table:
    """Build a sample's rows at every rank, each made up to 1 by an "unclassified" row if need be.

    The clades that were found share `classified` between them.
    """
    clades, rows = database.clades, []
    for clade, (total, of_children, _) in sorted(abundances.items()):
        lineage, taxids = clades["lineage"][clade], clades["taxids"][clade]
        name = lineage.rpartition("|")[2]
        rows.append((RANKS[name[0]], lineage, taxids, total))
        if clades["children"][clade] and total > of_children:
            below = list(RANKS)[list(RANKS).index(name[0]) + 1]
            rows.append(
                (
                    RANKS[below],
                    f"{lineage}|{below}__{name[3:]}_unclassified",
                    f"{taxids}|" if taxids else "",
                    total - of_children,
                )
            )
    ranks = [rank for rank in RANKS.values() if rank != "strain" or database.metaphlan != 3]
    whole = sum(
        abundance.total
        for clade, abundance in abundances.items()
        if clades["parent"][clade] == ROOT
    )
    shares: list[tuple] = [
        (rank, lineage, taxids, total, classified * total / whole)
        for rank, lineage, taxids, total in rows
        if rank in ranks
    ]
    for rank in ranks:
        rest = 1 - sum(share for level, *_, share in shares if level == rank)
        if rest > 1e-9:
            shares.append((rank, UNCLASSIFIED, "", None, rest))
    levels, features, taxids, totals, values = map(list, zip(*shares, strict=True))
    return profile_rows(
        sample_id,
        levels,
        features,
        taxids=taxids,
        abundance=pa.array(totals, pa.float64()),
        share=values,
    )
