"""Tells QIIME 2 about functional profiling."""

from q2_types.feature_data import FeatureData, Sequence, Taxonomy
from q2_types.feature_table import FeatureTable, Frequency, PresenceAbsence, RelativeFrequency
from qiime2.plugin import Bool, Choices, List, Plugin, Str, TypeMap

from q2_parannot.framework.registration import (
    COUNT,
    FRACTION,
    NOT_NEGATIVE,
    SAMPLE_METADATA,
    THREADS,
    WHOLE,
    Field,
    register_action,
    register_stored_types,
)
from q2_parannot.functions.quantify import MULTI_KO_RULES, TABLE_KINDS
from q2_parannot.ko.plugin import registration as ko
from q2_parannot.ko.plugin.formats import GeneSets
from q2_parannot.profiling.plugin import registration as profiling
from q2_parannot.taxonomy.labels.label import MAIN_RANKS

from . import examples, formats, kegg_actions, quantify_actions
from .transformers import transformer

GENES = Field(FeatureData[Sequence], "The gene catalogue: coding sequences, each in frame.")
GENE_COUNTS = Field(FeatureTable[Frequency], "Reads on each gene.")
DEFINITIONS = Field(formats.KeggDefinitions, "KEGG's modules and pathways.")
COMPLETENESS = Field(formats.KeggModuleCompleteness, "Each module's score and missing steps.")
KO_TABLE = Field(FeatureTable[Frequency], "Reads on each KO.")
KO_ABUNDANCE = Field(FeatureTable[RelativeFrequency], "Each KO's share, allowing for gene length.")
KO_STATS = Field(formats.KofamStats, "How much of each sample is on genes without a KO.")

GENETIC_CODE = {
    "genetic_code": ko.SPLITTING["genetic_code"]._replace(
        help="NCBI's translation table: 11 for most bacteria and archaea, 4 for Mycoplasma."
    )
}
ADDING_UP = {
    "multi_ko": Field(
        Str % Choices(MULTI_KO_RULES),
        "For a gene with several KOs: 'split' its reads evenly among them, or give all to the "
        "'best'. Both keep the total. 'each' gives all to every KO, which inflates it.",
    ),
    "keep_unannotated": Field(
        Bool,
        "Add a feature, 'unannotated', for the genes without a KO. Shares are then of all genes, "
        "not only of those with a KO.",
    ),
}


def register(plugin: Plugin) -> None:
    register_stored_types(plugin, formats.STORED_TYPES)
    plugin.register_formats(*formats.EXCHANGE_FORMATS)
    transformer.register(plugin)
    _register_quantifying(plugin)
    _register_profiling(plugin)
    _register_modules(plugin)
    _register_pathways(plugin)
    _register_summary(plugin)


def _register_quantifying(plugin: Plugin) -> None:
    inputs = {"assignments": ko.ASSIGNMENTS, "table": GENE_COUNTS}
    register_action(
        plugin,
        quantify_actions.quantify_kos,
        "Add up gene counts by KO",
        inputs={
            **inputs,
            "read_stats": profiling.STATS._replace(
                help="The statistics behind the table, for each sample's unaligned reads."
            ),
        },
        parameters={
            **ADDING_UP,
            "table_holds": Field(
                Str % Choices(TABLE_KINDS),
                "'counts' are divided by each gene's length for ko_abundance; 'per-length' values, "
                "such as TPM or coverage, are not. Needed unless the table is of whole numbers, "
                "which are taken for counts.",
            ),
        },
        outputs={"ko_table": KO_TABLE, "ko_abundance": KO_ABUNDANCE, "stats": KO_STATS},
        examples=(examples.count_each_gene_for_its_best_ko,),
    )
    register_action(
        plugin,
        quantify_actions.stratify_kos,
        "Add up gene counts by KO and taxon",
        inputs={
            **inputs,
            "catalog": profiling.CATALOG,
            "taxonomy": Field(
                FeatureData[Taxonomy], "Each gene's lineage, in place of a catalogue."
            ),
        },
        parameters={
            **ADDING_UP,
            "rank": Field(Str % Choices(MAIN_RANKS), "The rank of the taxonomy to divide by."),
            "genus_level": Field(
                COUNT, "For labels without prefixes that do not show it: the genus's level, from 1."
            ),
        },
        outputs={"stratified_table": Field(FeatureTable[Frequency], "Reads on each 'KO|taxon'.")},
        examples=(examples.divide_kos_among_species,),
    )
    register_action(
        plugin,
        quantify_actions.quantify_genome_kos,
        "Add up KOs over the genomes of a community",
        inputs={
            "ko_table": Field(
                FeatureTable[Frequency], "The copies of each KO, with genomes as its samples."
            ),
            "table": Field(
                FeatureTable[Frequency | RelativeFrequency],
                "The abundance of each genome. A MAG may go by its bare UUID.",
            ),
        },
        parameters={},
        outputs={
            # q2cli would lose an output that had an input's name.
            "community_ko_table": Field(
                FeatureTable[Frequency], "Each KO, in the unit of the abundances."
            ),
            "stratified_table": Field(FeatureTable[Frequency], "The same for each 'KO|genome'."),
        },
        examples=(examples.weigh_genomes_by_abundance,),
    )


def _register_profiling(plugin: Plugin) -> None:
    register_action(
        plugin,
        quantify_actions.profile_functions,
        "Profile reads by KEGG Orthology",
        inputs={
            "reads": profiling.READS,
            "genes": GENES,
            "db": ko.DB,
            "index": profiling.INDEX._replace(
                help="The genes' index, from build-read-index. Unless given, it is built."
            ),
        },
        parameters={
            "annotate_all": Field(Bool, "Also annotate the genes that received no reads."),
            "search": ko.SEARCH,
            "keep_top_hits": ko.KEEP_TOP_HITS,
            "rule": ko.RULE["rule"],
            **GENETIC_CODE,
            **ADDING_UP,
            **profiling.GENE_FILTERS,
            "min_mapq": Field(
                WHOLE,
                "Lowest mapping quality. The default keeps a read that fits several genes equally, "
                "once, since such genes do the same job; 6 drops it, as profile-genes does.",
            ),
            "preset": profiling.BOWTIE2["preset"],
            **profiling.ALIGNER,
            **profiling.AS_PAIRS,
            **profiling.CHUNK_SIZE,
            "gene_chunk_size": ko.SPLITTING["chunk_size"],
            "threads": THREADS,
        },
        outputs={
            "ko_table": KO_TABLE,
            "gene_counts": GENE_COUNTS,
            "assignments": ko.ASSIGNMENTS,
            "ko_abundance": KO_ABUNDANCE,
            "ko_stats": KO_STATS,
            "read_stats": profiling.STATS,
            "ko_hits": ko.HITS,
            "read_hits": profiling.HITS,
        },
        citations=("langmead2012", "li2018", "aramaki2020", "eddy2011", "larralde2023"),
        examples=(examples.from_reads_to_kos,),
    )
    register_action(
        plugin,
        quantify_actions._describe_genes,
        "Checking step of profile-functions",
        inputs={"genes": GENES},
        parameters=GENETIC_CODE,
        outputs={"catalog": profiling.CATALOG},
    )
    register_action(
        plugin,
        quantify_actions._select_genes,
        "Selecting step of profile-functions",
        inputs={"genes": GENES, "table": GENE_COUNTS},
        parameters={},
        outputs={"selected": Field(GeneSets, "The genes with reads.")},
    )
    register_action(
        plugin,
        quantify_actions._gene_depths,
        "Depth step of profile-functions",
        inputs={
            "table": GENE_COUNTS,
            "hits": profiling.HITS,
            "catalog": profiling.CATALOG,
            "stats": profiling.STATS,
        },
        parameters={},
        outputs={"depths": Field(FeatureTable[Frequency], "Reads for each place on each gene.")},
    )


def _register_modules(plugin: Plugin) -> None:
    register_action(
        plugin,
        kegg_actions.fetch_kegg_definitions,
        "Download KEGG's modules and pathways",
        inputs={},
        parameters={"url": Field(Str, "The address of KEGG's REST API, or of a mirror.")},
        outputs={"definitions": DEFINITIONS},
        citations=("kanehisa2000",),
        examples=(examples.download_the_definitions,),
    )
    register_action(
        plugin,
        kegg_actions.score_modules,
        "Score the completeness of KEGG modules",
        inputs={
            "ko_table": Field(
                FeatureTable[Frequency | RelativeFrequency | PresenceAbsence],
                "The KOs of each sample or genome.",
            ),
            "definitions": DEFINITIONS,
            "db": Field(
                ko.DB.type | ko.ASSIGNMENTS.type,
                "The database or the assignments behind the table, which tell the KOs that could "
                "not be assessed from those that are absent.",
            ),
        },
        parameters={
            "min_count": Field(
                NOT_NEGATIVE,
                "The least value at which a KO is present. With reads, try 5 or more, so that a "
                "stray one completes no module.",
            )
        },
        outputs={"completeness": COMPLETENESS},
        citations=("kanehisa2000",),
        examples=(examples.score_two_samples,),
    )
    register_action(
        plugin,
        kegg_actions.quantify_modules,
        "Work out the abundance of KEGG modules",
        inputs={
            "ko_table": Field(
                FeatureTable[Frequency | RelativeFrequency],
                "KO abundances that allow for gene length, such as ko_abundance.",
            ),
            "definitions": DEFINITIONS,
        },
        parameters={},
        outputs={"module_table": Field(FeatureTable[Frequency], "Each module, in the KOs' unit.")},
        citations=("kanehisa2000",),
        examples=(examples.find_each_modules_scarcest_step,),
    )
    register_action(
        plugin,
        kegg_actions.summarize_modules,
        "Draw a heatmap of module completeness",
        inputs={"completeness": COMPLETENESS},
        parameters={
            "min_completeness": Field(
                FRACTION, "Draw the modules that reach this in at least one sample."
            ),
            "metadata": SAMPLE_METADATA,
        },
        examples=(examples.draw_the_modules,),
    )


def _register_pathways(plugin: Plugin) -> None:
    # Shares that are counted more than once would no longer sum to 1.
    given, rule, made = TypeMap(
        {
            (Frequency, Str % Choices("split", "each")): Frequency,
            (RelativeFrequency, Str % Choices("split")): RelativeFrequency,
        }
    )
    register_action(
        plugin,
        kegg_actions.collapse_pathways,
        "Collapse a KO table to KEGG pathways",
        inputs={
            "ko_table": Field(FeatureTable[given], "Counts or shares of KOs."),
            "definitions": DEFINITIONS,
        },
        parameters={
            "multi_pathway": Field(
                rule,
                "For a KO in several pathways: 'split' it evenly, which keeps the total, or count "
                "it in 'each' (counts only).",
            ),
            "exclude_categories": Field(
                List[Str], "Categories of pathway to leave out, such as 'Human Diseases'."
            ),
        },
        outputs={
            "pathway_table": Field(
                FeatureTable[made], "Each pathway; 'no_pathway' has the KOs that are in none."
            ),
            "pathway_names": Field(
                FeatureData[Taxonomy], "Each pathway's categories and name, for q2-taxa."
            ),
        },
        citations=("kanehisa2000",),
        examples=(examples.add_up_by_pathway,),
    )


def _register_summary(plugin: Plugin) -> None:
    register_action(
        plugin,
        kegg_actions.summarize_functions,
        "Compare samples by their KOs, pathways or modules",
        inputs={
            "table": Field(
                FeatureTable[Frequency | RelativeFrequency],
                "KOs, pathways or modules. For KOs, ko_abundance allows for gene length.",
            ),
            "definitions": DEFINITIONS._replace(
                help="KEGG's modules and pathways, for names and for broader levels to choose."
            ),
        },
        parameters={"metadata": SAMPLE_METADATA},
        citations=("anderson2001",),
        examples=(examples.compare_two_habitats,),
    )
