"""Usage examples. They run offline, on made-up genes and reads."""

from typing import Any

from q2_parannot.framework.examples import imported, run
from q2_parannot.profiling import example_data

_GENE_TABLES = ["gene_counts", "gene_abundance", "species_counts", "species_abundance"]
_MARKER_TABLES = ["relative_abundance", "marker_counts", "taxonomy"]


def _reads_and_index(use: Any) -> dict[str, Any]:
    genes = use.init_artifact(
        "genes",
        imported("FeatureData[Sequence]", "DNAFASTAFormat", example_data.write_example_genes),
    )
    reads = imported(
        "SampleData[SequencesWithQuality]", "SoapMetaSFastqList", example_data.write_example_reads
    )
    return {
        "reads": use.init_artifact("reads", reads),
        "index": run(use, "build_read_index", ["index"], reference=genes)[0],
    }


def align_single_reads(use: Any) -> None:
    [hits] = run(use, "align_reads", ["hits"], **_reads_and_index(use))
    hits.assert_has_line_matching("manifest.json", r' +"gut",')


def count_genes_then_more_strictly(use: Any) -> None:
    catalog = use.init_artifact(
        "catalog", imported("GeneCatalog", "CatalogFolder", example_data.write_example_catalog)
    )
    *_, hits, _ = run(
        use,
        "profile_genes",
        [*_GENE_TABLES, "hits", "stats"],
        **_reads_and_index(use),
        catalog=catalog,
    )
    *_, stats = run(
        use,
        "profile_gene_hits",
        [*_GENE_TABLES, "stats"],
        prefix="strict_",
        hits=hits,
        catalog=catalog,
        min_identity=0.97,
    )
    stats.assert_has_line_matching("manifest.json", r' +"min_identity": 0.97,')
    run(use, "summarize_profiles", ["visualization"], stats=stats)


def profile_species_then_genera(use: Any) -> None:
    db = use.init_artifact(
        "markers", imported("MarkerDB", "MarkerFolder", example_data.write_example_markers)
    )
    *_, hits, _ = run(
        use, "profile_markers", [*_MARKER_TABLES, "hits", "stats"], **_reads_and_index(use), db=db
    )
    *_, taxonomy, _ = run(
        use,
        "profile_marker_hits",
        [*_MARKER_TABLES, "stats"],
        prefix="genus_",
        hits=hits,
        db=db,
        rank="genus",
    )
    taxonomy.assert_has_line_matching("taxonomy.tsv", r".*; g__G$")


def estimate_reads_of_species(use: Any) -> None:
    db = use.init_artifact(
        "markers", imported("MarkerDB", "MarkerFolder", example_data.write_example_markers)
    )
    hits = use.init_artifact(
        "hits",
        imported("ParannotReadHits", "MetaphlanMappingFolder", example_data.write_example_mappings),
    )
    *_, stats = run(use, "profile_marker_hits", [*_MARKER_TABLES, "stats"], hits=hits, db=db)
    _, taxonomy = run(use, "estimate_taxon_reads", ["table", "taxonomy"], "estimated_", stats=stats)
    taxonomy.assert_has_line_matching("taxonomy.tsv", r".*; s__G_alpha$")
