"""Tells QIIME 2 about refining a taxonomy, and about classifying by hits."""

from q2_types.feature_data import BLAST6, FeatureData, Sequence, Taxonomy
from q2_types.feature_table import FeatureTable, Frequency
from qiime2.plugin import Bool, Choices, Collection, Float, List, Plugin, Range, Str, Visualization

from q2_parannot.blast.plugin import registration as blast
from q2_parannot.blast.plugin.conversions import BLASTDB
from q2_parannot.blast.plugin.formats import TaxdumpDB
from q2_parannot.blast.search.options import STRANDS
from q2_parannot.framework.registration import (
    COUNT,
    FRACTION,
    NOT_NEGATIVE,
    PERCENT,
    THREADS,
    VERSIONS,
    Field,
    register_action,
    register_stored_types,
)
from q2_parannot.taxonomy.classification.rules import METHODS
from q2_parannot.taxonomy.refinement.relabel import LINEAGES
from q2_parannot.taxonomy.refinement.settings import MODES

from . import actions, classify_actions, consensus_actions, examples, formats
from .transformers import transformer

TAXONOMY = Field(FeatureData[Taxonomy], "The classifier's taxonomy, in any common style.")
EVIDENCE = Field(formats.ParannotTaxonomyEvidence, "The evidence and the decision for every ASV.")
LINEAGE_SOURCES = {
    "taxdump": Field(TaxdumpDB, "NCBI's taxonomy, for a database with TaxIDs."),
    "reference_taxonomy": Field(
        FeatureData[Taxonomy], "Labels of the database's sequences, in place of a taxdump."
    ),
}
REFINED = {
    "refined_taxonomy": Field(
        FeatureData[Taxonomy], "The taxonomy, in which a replaced label has no confidence."
    ),
    "evidence": EVIDENCE,
}
DECIDING = {
    "mode": Field(
        Str % Choices(MODES),
        "'species_missing_rescue' fills a missing species if exactly one matches best. "
        "'species_missing_top1_rescue' also does so when several tie, and is then often wrong. "
        "'same_genus_only' sets or overwrites the species only if the genus agrees.",
    ),
    "lineage": Field(
        Str % Choices(LINEAGES),
        "'original' keeps every name above the species, and only adds to a label that the hit "
        "does not contradict. "
        "'blast' takes the hit's from the phylum down, which can put one phylum under two names.",
    ),
    "min_identity": Field(
        PERCENT, "Lowest percent identity of a candidate hit. Lowering it slows the search."
    ),
    "min_coverage": Field(
        PERCENT, "Lowest percentage of the ASV that a candidate's alignment must cover."
    ),
    "max_evalue": Field(NOT_NEGATIVE, "Highest E-value of a candidate hit."),
    "species_min_identity": Field(
        PERCENT,
        "Lowest percent identity at which the best candidate names a species. "
        "Unless given: 99, or the candidates' cutoff if that is stricter.",
    ),
    "species_min_coverage": Field(
        PERCENT,
        "Lowest percent coverage at which the best candidate names a species. "
        "Unless given: 99, or the candidates' cutoff if that is stricter.",
    ),
    "species_max_evalue": Field(
        NOT_NEGATIVE,
        "Highest E-value at which the best candidate names a species. "
        "Unless given: 1e-10, or the candidates' cutoff if that is stricter.",
    ),
    "species_margin": Field(
        Bool,
        "Name a species only if it differs in at most 0.5% of the ASV's letters, and every other "
        "species in over twice as many; otherwise fill a genus that all close hits share. If off, "
        "only QIIME_blast's cutoffs apply, which name more species and more wrong ones.",
    ),
    "genus_level": Field(
        COUNT,
        "For labels without rank prefixes: which level is the genus, counting from 1. The species "
        "is the next. Needed only where the labels do not show it.",
    ),
    "reference_genus_level": Field(COUNT, "The same, for the reference taxonomy."),
}
TABLE = Field(
    FeatureTable[Frequency],
    "The ASVs' counts. The summary then gives shares of reads, and lists the commonest first.",
)

MAJORITY = Float % Range(0.5, 1, inclusive_start=False, inclusive_end=True)
QUERY = Field(FeatureData[Sequence], "The sequences to classify.")
READS = {
    "query": QUERY,
    "reference_reads": Field(FeatureData[Sequence], "The reference sequences."),
    "blastdb": Field(
        BLASTDB,
        "The same, from q2-feature-classifier's makeblastdb, in place of reference reads.",
    ),
}
LABELS = Field(FeatureData[Taxonomy], "Labels of the reference sequences. They must be given.")
SEARCH_RESULTS = Field(FeatureData[BLAST6], "The hits of each query.")
CONSENSUS_SEARCH = {
    "maxaccepts": Field(COUNT, "Most reference sequences to keep for each query."),
    "perc_identity": Field(FRACTION, "Lowest identity of a hit, as a fraction."),
    "query_cov": Field(FRACTION, "Lowest fraction of the query that an alignment must cover."),
    "strand": Field(Str % Choices(STRANDS), "Strand of the queries to search."),
    "evalue": Field(NOT_NEGATIVE, "Highest E-value of a hit."),
}
CONSENSUS = {
    "output_no_hits": Field(
        Bool, "Keep queries without hits, as unassigned. If not, they are in neither output."
    ),
    "min_consensus": Field(
        MAJORITY, "Lowest fraction of a query's hits that must agree on a name."
    ),
    "unassignable_label": Field(Str, "The label of a query without a consensus."),
}
CHUNK_SIZE = {
    "chunk_size": Field(
        COUNT,
        "Most queries in one task. Each task reads the whole reference. Unless given: 250 in a "
        "parallel run, else 10,000.",
    )
}
CLASSIFIED = {
    "classification": Field(FeatureData[Taxonomy], "Each query's label and its consensus."),
    "search_results": SEARCH_RESULTS,
}


def register(plugin: Plugin) -> None:
    register_stored_types(plugin, formats.STORED_TYPES)
    transformer.register(plugin)
    _register_refinement(plugin)
    _register_classification(plugin)
    _register_consensus(plugin)


def _register_refinement(plugin: Plugin) -> None:
    register_action(
        plugin,
        actions.refine_taxonomy,
        "Refine an ASV taxonomy with BLAST",
        inputs={
            "sequences": Field(FeatureData[Sequence], "The ASVs."),
            "taxonomy": TAXONOMY,
            "db": blast.DB,
            **LINEAGE_SOURCES,
            "table": TABLE,
        },
        parameters={
            **DECIDING,
            "max_targets": Field(
                COUNT,
                "Most hits to examine for each ASV. A tie larger than this counts as ambiguous.",
            ),
            **blast.TAXA,
            **blast.GRID,
            "chunk_size": Field(
                COUNT,
                "Most ASVs in one task. Unless given: 1,500, or fewer if they are long.",
            ),
            "threads": THREADS,
        },
        outputs={
            **REFINED,
            "hits": blast.HITS,
            "summary": Field(Visualization, "What changed, and why."),
        },
        citations=("camacho2009",),
        examples=(examples.fill_in_species,),
    )
    register_action(
        plugin,
        actions.reconcile_taxonomy,
        "Refine a taxonomy from stored hits",
        inputs={"hits": blast.HITS, "taxonomy": TAXONOMY, **LINEAGE_SOURCES},
        parameters=DECIDING,
        outputs=REFINED,
        examples=(examples.require_the_same_genus,),
    )
    register_action(
        plugin,
        actions.summarize_refinement,
        "Summarize a refinement",
        inputs={"evidence": EVIDENCE, "table": TABLE},
        parameters={},
        examples=(examples.summarize_the_changes,),
    )
    register_action(
        plugin,
        actions._search_asvs,
        "Search step of refine-taxonomy",
        inputs=blast.TASK_INPUTS,
        parameters={
            "shard": blast.SHARD,
            **{name: DECIDING[name] for name in ("min_identity", "min_coverage", "max_evalue")},
            "threads": THREADS,
            "versions": VERSIONS,
        },
        outputs=blast.TASK_OUTPUTS,
    )


def _register_classification(plugin: Plugin) -> None:
    register_action(
        plugin,
        classify_actions.classify_hits,
        "Give each query a taxon from its hits",
        inputs={"hits": blast.HITS, **LINEAGE_SOURCES},
        parameters={
            "method": Field(
                Str % Choices(METHODS),
                "'lca' takes the deepest taxon that most of the hits near the best score share. "
                "'best_hit' takes the best hit's, or what all that tie for best share.",
            ),
            "top_percent": Field(
                PERCENT,
                "For 'lca': how far below the best bit score a hit still votes, in percent. "
                "Raising it gives shallower, safer labels. Unless given: 2 for blastn, else 10.",
            ),
            "min_consensus": Field(
                MAJORITY,
                "For 'lca': the lowest fraction of the votes that a taxon needs; 1 gives the "
                "strict lowest common ancestor. Unless given: 0.51.",
            ),
            "max_evalue": Field(NOT_NEGATIVE, "Highest E-value of a hit that votes."),
            "min_identity": Field(PERCENT, "Lowest percent identity of a hit that votes."),
            "min_coverage": Field(
                PERCENT,
                "Lowest percentage that a hit must cover to vote, of the query or of the subject.",
            ),
            "genus_min_identity": Field(
                PERCENT,
                "Lowest percent identity at which a genus is named. Unless given: 95 for blastn, "
                "else 80, or the species' cutoff if that is lower. But for blastn, each rank "
                "above it, up to the phylum, needs 10 points less than the one below.",
            ),
            "species_min_identity": Field(
                PERCENT,
                "Lowest percent identity at which a species is named. Unless given: 99 for "
                "blastn, else 95.",
            ),
            "reference_genus_level": Field(
                COUNT,
                "For reference labels without rank prefixes: which level is the genus, counting "
                "from 1. Needed only where the labels do not show it.",
            ),
        },
        outputs={
            "classification": Field(
                FeatureData[Taxonomy], "Each query's label, its consensus and the reason for it."
            )
        },
        examples=(examples.name_each_query,),
    )


def _register_consensus(plugin: Plugin) -> None:
    register_action(
        plugin,
        consensus_actions.classify_consensus,
        "Classify by BLAST consensus, in parallel",
        inputs={**READS, "reference_taxonomy": LABELS},
        parameters={**CONSENSUS_SEARCH, **CONSENSUS, **CHUNK_SIZE, "num_threads": THREADS},
        outputs=CLASSIFIED,
        citations=("camacho2009",),
        examples=(examples.classify_by_consensus,),
    )
    register_action(
        plugin,
        consensus_actions._split_queries,
        "Split step of classify-consensus",
        inputs={"query": QUERY},
        parameters=CHUNK_SIZE,
        outputs={"chunks": Field(Collection[FeatureData[Sequence]], "The queries of each task.")},
    )
    register_action(
        plugin,
        consensus_actions._search_reads,
        "Search step of classify-consensus",
        inputs=READS,
        parameters={**CONSENSUS_SEARCH, "num_threads": THREADS, "versions": VERSIONS},
        outputs={"search_results": SEARCH_RESULTS},
    )
    register_action(
        plugin,
        consensus_actions._gather_search_results,
        "Gather step of classify-consensus",
        inputs={
            "parts": Field(List[FeatureData[BLAST6]], "Every task's hits."),
            "query": QUERY,
            "reference_taxonomy": LABELS,
        },
        parameters=CONSENSUS,
        outputs=CLASSIFIED,
    )
