"""Tells QIIME 2 about BLAST searches."""

from q2_types.feature_data import BLAST6, FeatureData, ProteinSequence, Sequence
from qiime2.plugin import (
    Bool,
    Categorical,
    Choices,
    Collection,
    Int,
    List,
    MetadataColumn,
    Numeric,
    Plugin,
    Range,
    Str,
)

from q2_parannot.blast.databases.database import MOLECULES
from q2_parannot.blast.search.options import MATRICES, STRANDS, TASKS
from q2_parannot.blast.search.shard import THREAD_MODES
from q2_parannot.framework.registration import (
    COUNT,
    NOT_NEGATIVE,
    PERCENT,
    THREADS,
    VERSIONS,
    WHOLE,
    Field,
    register_action,
    register_stored_types,
)

from . import actions, examples, formats
from .transformers import transformer

SEQUENCES = FeatureData[Sequence | ProteinSequence]

DB = Field(formats.ParannotBlastDB, "The database, from make-blast-db or link-blast-db.")
TAXDUMP = Field(
    formats.TaxdumpDB,
    "NCBI's taxonomy, to restrict the search by taxon and to name the hits' organisms.",
)
HITS = Field(formats.ParannotBlastHits, "The alignments, and the outcome of every query.")
PLAN = Field(formats.ParannotBlastPlan, "What all tasks share.")
SEARCH_INPUTS = {
    "query": Field(SEQUENCES, "The sequences to look for."),
    "db": DB,
    "taxdump": TAXDUMP,
}
TASK_INPUTS = {"chunk": Field(formats.ParannotBlastChunk, "The queries."), "plan": PLAN, "db": DB}
TASK_OUTPUTS = {"hits": Field(formats.ParannotBlastShardHits, "The task's hits.")}
SHARD = Field(WHOLE, "The shard's number, from 0.")

OPTIONS = {
    "program": Field(
        Str % Choices(*TASKS),
        "Unless given: the one that suits the query and the database. For two sets of nucleotides "
        "that is blastn; tblastx compares their translations.",
    ),
    "task": Field(
        Str % Choices(*(task for tasks in TASKS.values() for task in tasks)),
        "BLAST's -task. For nucleotides it is megablast unless given, which is quick but misses "
        "distant matches that 'blastn' finds.",
    ),
    "evalue": Field(NOT_NEGATIVE, "Highest E-value of a hit. Raising it admits weaker hits."),
    "max_targets": Field(COUNT, "Most database sequences to keep for each query."),
    "word_size": Field(
        Int % Range(2, None),
        "Length of the match that seeds an alignment. Longer is quicker and less sensitive.",
    ),
    "mask_low_complexity": Field(
        Bool,
        "Mask repetitive parts of queries (BLAST's -dust or -seg). Unless given: as the program "
        "does.",
    ),
    "min_identity": Field(PERCENT, "Lowest percent identity of an alignment."),
    "min_hsp_coverage": Field(
        PERCENT, "Lowest percentage of the query that an alignment must cover."
    ),
    "strand": Field(
        Str % Choices(STRANDS), "Strand of nucleotide queries to search. Unless given: both."
    ),
    "genetic_code": Field(COUNT, "NCBI's table to translate nucleotides with. Unless given: 1."),
}
SCORING = {
    "matrix": Field(
        Str % Choices(MATRICES),
        "Scores for pairs of amino acids. Unless given: the task's, which is usually BLOSUM62.",
    ),
    "gap_open": Field(WHOLE, "Cost of opening a gap. Only some costs go with each set of scores."),
    "gap_extend": Field(WHOLE, "Cost of each letter of a gap."),
    "reward": Field(COUNT, "blastn's score for a match."),
    "penalty": Field(Int % Range(None, 0), "blastn's score for a mismatch, such as -3."),
    "max_hsps": Field(
        COUNT, "Most alignments to keep of a query with one database sequence. Unless given: all."
    ),
}
TAXA = {
    "include_taxa": Field(List[Str], "Search only within these taxa, given by name or TaxID."),
    "exclude_taxa": Field(List[Str], "Leave out these taxa, even within included ones."),
}
GRID = {
    "chunk_size": Field(
        COUNT,
        "Most queries in one task. Unless given: enough for half a minute or more, in about 2,000 "
        "tasks at most.",
    ),
    "db_shards": Field(
        COUNT,
        "Parts to cut the database into; nothing is copied. Unless given: one for every 4 GB of "
        "sequence searched.",
    ),
}
THREADING = {
    "threads": THREADS,
    "thread_mode": Field(
        Str % Choices(THREAD_MODES), "What a task's threads divide among them (BLAST's -mt_mode)."
    ),
}


def register(plugin: Plugin) -> None:
    register_stored_types(plugin, formats.STORED_TYPES)
    plugin.register_formats(*formats.EXCHANGE_FORMATS)
    transformer.register(plugin)
    _register_references(plugin)
    _register_search(plugin)
    _register_steps(plugin)


def _register_references(plugin: Plugin) -> None:
    register_action(
        plugin,
        actions.fetch_taxdump,
        "Download NCBI's taxonomy",
        inputs={},
        parameters={"url": Field(Str, "The address of taxdump.tar.gz.")},
        outputs={"taxdump": Field(formats.TaxdumpDB, "The taxonomy.")},
        citations=("schoch2020",),
        examples=(examples.download_the_taxonomy,),
    )
    register_action(
        plugin,
        actions.make_blast_db,
        "Build a BLAST database",
        inputs={"sequences": Field(SEQUENCES, "The reference sequences.")},
        parameters={
            "taxids": Field(
                MetadataColumn[Numeric | Categorical],
                "Each sequence's NCBI TaxID; several may be joined by ';'. Needed to search by "
                "taxon.",
            )
        },
        outputs={"db": Field(formats.ParannotBlastDB, "The database.")},
        citations=("camacho2009",),
        examples=(examples.build_with_taxids,),
    )
    register_action(
        plugin,
        actions.link_blast_db,
        "Use a preformatted BLAST database in place",
        inputs={},
        parameters={
            "path": Field(Str, "The database's name as BLAST's -db takes it, such as /data/nr."),
            "molecule": Field(
                Str % Choices(MOLECULES), "Needed only if both kinds have that name."
            ),
        },
        outputs={"db": Field(formats.ParannotBlastDB, "The database's path and fingerprint.")},
        citations=("camacho2009",),
        examples=(examples.use_nr_where_it_lies,),
    )


def _register_search(plugin: Plugin) -> None:
    register_action(
        plugin,
        actions.search_blast,
        "Search with BLAST in parallel",
        inputs=SEARCH_INPUTS,
        parameters={**OPTIONS, **TAXA, **GRID, **THREADING, **SCORING},
        outputs={"hits": HITS},
        citations=("camacho2009",),
        examples=(examples.search_within_a_phylum,),
    )
    register_action(
        plugin,
        actions.summarize_blast,
        "Summarize a BLAST search",
        inputs={"hits": HITS},
        parameters={},
        examples=(examples.search_within_a_phylum,),
    )
    register_action(
        plugin,
        actions.convert_to_blast6,
        "Convert hits for other plugins",
        inputs={"hits": HITS},
        parameters={
            "include_no_hits": Field(
                Bool,
                "Give each query without hits a row whose subject is '*', as q2-feature-classifier "
                "does.",
            )
        },
        outputs={"search_results": Field(FeatureData[BLAST6], "The twelve standard columns.")},
        examples=(examples.search_within_a_phylum,),
    )


def _register_steps(plugin: Plugin) -> None:
    register_action(
        plugin,
        actions._plan_blast,
        "Split step of search-blast",
        inputs=SEARCH_INPUTS,
        parameters={**OPTIONS, **TAXA, **GRID, **SCORING},
        outputs={
            "plan": PLAN,
            "chunks": Field(Collection[formats.ParannotBlastChunk], "The queries of each task."),
        },
    )
    register_action(
        plugin,
        actions._search_shard,
        "Search step of search-blast",
        inputs=TASK_INPUTS,
        parameters={
            "shard": SHARD,
            **THREADING,
            "versions": VERSIONS,
        },
        outputs=TASK_OUTPUTS,
    )
    register_action(
        plugin,
        actions._gather_blast_hits,
        "Gather step of search-blast",
        inputs={
            "parts": Field(List[formats.ParannotBlastShardHits], "Every task's hits."),
            "plan": PLAN,
            "db": DB,
            "taxdump": TAXDUMP,
        },
        parameters={},
        outputs={"hits": HITS},
    )
