"""Tells QIIME 2 about KO annotation."""

from q2_types.feature_data import FeatureData, ProteinSequence, Sequence
from q2_types.feature_table import FeatureTable, Frequency
from q2_types.genome_data import Genes, GenomeData, Proteins
from qiime2.plugin import Bool, Choices, Collection, Float, List, Metadata, Plugin, Range, Str

from q2_parannot.framework.registration import (
    COUNT,
    NOT_NEGATIVE,
    SAMPLE_METADATA,
    THREADS,
    VERSIONS,
    WHOLE,
    Field,
    register_action,
    register_stored_types,
)
from q2_parannot.genes.plugin import registration as genes
from q2_parannot.ko.rules import RULES
from q2_parannot.ko.search.chunk import SEARCHES

from . import actions, examples, formats
from .transformers import transformer

SEQUENCES = Field(
    formats.GeneSets | FeatureData[ProteinSequence | Sequence] | GenomeData[Proteins | Genes],
    "Proteins, or genes to translate.",
)
ASSIGNMENTS = Field(formats.KofamAssignments, "The KOs of each sequence, with their scores.")
DB = Field(formats.KofamDB, "The KOfam database.")
HITS = Field(
    formats.KofamHits, "The scores behind the calls, to which assign-kos can apply another rule."
)
EARLIER = Field(
    formats.KofamHits,
    "The hits of an earlier run with the same database. Few of its proteins are searched again. "
    "Give all the samples, old and new, as the sequences.",
)
RECORDS = Field(formats.KofamRecords, "The protein behind each input record.")
CALLS = {
    "assignments": ASSIGNMENTS,
    "ko_table": Field(FeatureTable[Frequency], "How many sequences of each sample carry each KO."),
}

SEARCH = Field(
    Str % Choices(SEARCHES),
    "'fast' is a heuristic: it scores only the pairs that look as if they could change a call, and "
    "so could miss one. 'exhaustive' lists every hit that KofamScan would, including those far "
    "below their threshold. Scores are the same.",
)
KEEP_TOP_HITS = Field(
    Bool,
    "Have a fast search for the threshold rule find each protein's top hit too, so that assign-kos "
    "can switch to that rule later. It takes about twice as long.",
)
SPLITTING = {
    "genetic_code": genes.GENETIC_CODE,
    "chunk_size": Field(
        COUNT,
        "Most distinct proteins in one task. Smaller chunks keep more workers busy and lose less "
        "to an interruption; larger ones take less time in all.",
    ),
}
RULE = {
    "rule": Field(
        Str % Choices(RULES),
        "'threshold' calls every KO whose own threshold is reached, as KofamScan does. 'top-hit' "
        "calls the hit with the lowest E-value whatever its threshold, as Parallel-kofamscan does.",
    ),
    "threshold_scale": Field(
        Float % Range(0, None, inclusive_start=False),
        "Multiplies every KO's threshold (KofamScan's -T). Higher is stricter.",
    ),
    "min_score": Field(
        NOT_NEGATIVE,
        "Lowest score of a call, in bits. Unless given: 100 for top hits, and none for thresholds.",
    ),
    "max_evalue": Field(
        NOT_NEGATIVE,
        "Highest E-value of a call (KofamScan's -E). Unless given: 0.001 for top hits, and none "
        "for thresholds. E-values grow with the number of sequences in the run.",
    ),
    "best_only": Field(Bool, "Keep only the highest-scoring KO of each sequence."),
    "rescue_fraction": Field(
        Float % Range(0, 1, inclusive_start=False),
        "Rescue near misses. A sequence without a call gets a KO, labelled 'rescued', if just one "
        "KO reaches this fraction of its threshold (try 0.75) with an E-value of 1e-5 or less.",
    ),
    "no_threshold_fallback": Field(
        Bool,
        "Some KOs have no threshold and are never called. With this, a sequence without a call "
        "gets such a KO, labelled 'no-threshold', if that is its top hit.",
    ),
}


def register(plugin: Plugin) -> None:
    register_stored_types(plugin, formats.STORED_TYPES)
    plugin.register_formats(*formats.EXCHANGE_FORMATS)
    transformer.register(plugin)
    _register_database_actions(plugin)
    _register_annotation(plugin)
    _register_steps(plugin)


def _register_database_actions(plugin: Plugin) -> None:
    register_action(
        plugin,
        actions.fetch_kofam,
        "Download KOfam",
        inputs={},
        parameters={
            "release": Field(
                Str,
                "The date of an archived release, as YYYY-MM-DD. Unless given: the current one.",
            ),
            "url": Field(Str, "The address of KEGG's KOfam folder, or of a mirror."),
        },
        outputs={"db": DB},
        citations=("aramaki2020",),
        examples=(examples.download_a_release,),
    )
    register_action(
        plugin,
        actions.filter_kofam,
        "Keep part of KOfam",
        inputs={"db": DB},
        parameters={
            "profile_set": Field(
                Str,
                "A .hal list that came with the profiles, such as 'prokaryote'. Given with KOs, "
                "only those in the set are kept.",
            ),
            "kos": Field(List[Str], "KOs to keep."),
            "metadata": Field(Metadata, "KOs to keep, as the IDs of a metadata file."),
        },
        outputs={"filtered_db": Field(formats.KofamDB, "The smaller database.")},
        examples=(examples.keep_two_profiles,),
    )


def _register_annotation(plugin: Plugin) -> None:
    register_action(
        plugin,
        actions.annotate_kos,
        "Annotate proteins with KEGG Orthology",
        inputs={
            "sequences": Field(
                SEQUENCES.type | genes.ASSEMBLIES.type,
                "Proteins; genes to translate; or contigs or genomes, whose genes are called.",
            ),
            "db": DB,
            "earlier_hits": EARLIER,
        },
        parameters={
            "search": SEARCH,
            **RULE,
            **SPLITTING,
            "threads": THREADS,
            "keep_top_hits": KEEP_TOP_HITS,
        },
        outputs={"hits": HITS, **CALLS},
        citations=("aramaki2020", "eddy2011", "larralde2023", "hyatt2010", "larralde2022"),
        examples=(examples.annotate_a_proteome,),
    )
    register_action(
        plugin,
        actions.assign_kos,
        "Assign KOs from stored hits",
        inputs={"hits": HITS},
        parameters=RULE,
        outputs=CALLS,
        citations=("aramaki2020",),
        examples=(examples.switch_to_top_hits,),
    )
    register_action(
        plugin,
        actions.summarize_kos,
        "Summarize KO assignments",
        inputs={"assignments": ASSIGNMENTS},
        parameters={"metadata": SAMPLE_METADATA},
        examples=(examples.summarize_a_proteome,),
    )


def _register_steps(plugin: Plugin) -> None:
    register_action(
        plugin,
        actions._split_proteins,
        "Split step of annotate-kos",
        inputs={"sequences": SEQUENCES, "earlier": EARLIER, "db": DB},
        parameters=SPLITTING,
        outputs={
            "records": RECORDS,
            "chunks": Field(Collection[formats.KofamChunk], "The proteins of each task."),
        },
    )
    register_action(
        plugin,
        actions._search_proteins,
        "Search step of annotate-kos",
        inputs={"chunk": Field(formats.KofamChunk, "The proteins to search."), "db": DB},
        parameters={
            "record_count": Field(WHOLE, "Records in the whole run, for E-values."),
            "search": SEARCH,
            "threshold_scale": RULE["threshold_scale"],
            "min_score": RULE["min_score"],
            "threads": THREADS,
            "versions": VERSIONS,
        },
        outputs={"hits": Field(formats.KofamChunkHits, "The chunk's hits.")},
    )
    register_action(
        plugin,
        actions._gather_ko_hits,
        "Gather step of annotate-kos",
        inputs={
            "parts": Field(List[formats.KofamChunkHits], "Every chunk's hits."),
            "records": RECORDS,
            "db": DB,
            "earlier": EARLIER,
        },
        parameters={name: RULE[name] for name in ("threshold_scale", "max_evalue")},
        outputs={"hits": HITS},
    )
